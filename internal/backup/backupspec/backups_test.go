package backupspec

import (
	"strings"
	"testing"
	"time"
)

func TestParseSchedule(t *testing.T) {
	from := time.Date(2027, 7, 1, 12, 0, 0, 0, time.UTC)
	for _, tc := range []struct{ spec, zone, want string }{
		{"0 3 * * *", "", "2027-07-02T03:00:00Z"},
		{" 0  3 * * * ", "Europe/Berlin", "2027-07-02T01:00:00Z"},
		{"@weekly", "Asia/Kathmandu", "2027-07-03T18:15:00Z"},
		{"0 0 29 2 *", "", "2028-02-29T00:00:00Z"},
		{"0 0 30 2 *", "", "never comes"},
		{"0 24 * * *", "", "not understood"},
		{"0 0 3 * * *", "", "not understood"},
		{"", "", "not understood"},
		{"@every 1h", "", "no fixed times"},
		{"TZ=UTC", "", "in timeZone"},
		{"@daily", "Berlin", "is unknown"},
		{"@daily", "Local", "is unknown"},
	} {
		var got string
		if s, err := ParseSchedule(tc.spec, tc.zone); err != nil {
			got = err.Error()
		} else {
			got = s.Next(from).UTC().Format(time.RFC3339)
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("%q in %q: got %s, want %s", tc.spec, tc.zone, got, tc.want)
		}
	}
}

func TestParseRetention(t *testing.T) {
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "14d": 336 * time.Hour, "9999w": 9999 * 168 * time.Hour, "0d": 0, "14": 0, "1y": 0} {
		if got, err := ParseRetention(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %v and %v, want %v", text, got, err, want)
		}
	}
}
