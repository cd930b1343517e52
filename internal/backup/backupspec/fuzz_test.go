package backupspec

import (
	"strconv"
	"testing"
	"time"
)

func FuzzSchedule(f *testing.F) {
	f.Add("0 3 * * *", "", uint32(1_800_000_000))
	f.Add("30 2 * 3 SUN", "Europe/Berlin", uint32(1_806_000_000))
	f.Add("@weekly", "America/Santiago", uint32(0))
	f.Add("0 0 29 2 *", "Pacific/Apia", uint32(1_325_000_000))
	f.Add("TZ=UTC", "../zone", uint32(1))
	f.Fuzz(func(t *testing.T, spec, zone string, second uint32) {
		s, err := ParseSchedule(spec, zone)
		if err != nil {
			return
		}
		// The year 2100 has no leap day.
		now := time.Unix(int64(second%4_000_000_000), 0)
		next := s.Next(now)
		if !next.After(now) {
			t.Fatalf("after %s, the next backup is at %s", now, next)
		}
	})
}

func FuzzRetention(f *testing.F) {
	for _, seed := range []string{"14d", "9999w", "1m", "0h", "014d", "14d\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseRetention(text)
		if err != nil {
			return
		}
		// One that overflowed would expire every backup.
		unit := map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 168 * time.Hour}[text[len(text)-1]]
		if d <= 0 || strconv.Itoa(int(d/unit)) != text[:len(text)-1] {
			t.Fatalf("%q is read as %s", text, d)
		}
	})
}
