package fleet

import (
	"slices"
	"testing"
	"time"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	service "holdfast.dev/holdfast/apis/service/v1alpha1"
)

// A path that status shows can be written in change.unset.
func FuzzPath(f *testing.F) {
	for _, seed := range []string{"exactVersion", "env[TZ].value", "config[a.b]", "config['a']", "pools[0]", "crossplane.compositionRef", "[spec]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := parsePath(text)
		if err != nil {
			return
		}
		if service.IsCrossplaneField(path[0]) {
			t.Fatalf("%q is Crossplane's", text)
		}
		if again, err := parsePath(dotted(path)); err != nil || !slices.Equal(path, again) {
			t.Fatalf("%q is shown as %q, which is read as %q, %v", path, dotted(path), again, err)
		}
	})
}

func FuzzWindow(f *testing.F) {
	f.Add("0 2 * * TUE", "Europe/Berlin", uint16(90), uint32(1_806_000_000))
	f.Add("*/7 0-3 29 2 *", "", uint16(0), uint32(0))
	f.Add("TZ=UTC", "", uint16(1), uint32(1))
	f.Add("@every 1h", "Local", uint16(1), uint32(1))
	f.Fuzz(func(t *testing.T, schedule, zone string, minutes uint16, second uint32) {
		now, length := time.Unix(int64(second), 0), time.Duration(minutes)*time.Minute+time.Second
		w, err := parseWindow(v1alpha1.Window{Schedule: schedule, TimeZone: zone, Duration: v1alpha1.Duration(length.String())}, now)
		if err != nil {
			return
		}
		opens := w.opens(now)
		if !opens.Add(length).After(now) {
			t.Fatalf("at %s, the window that opened at %s is over", now, opens)
		}
		// Otherwise a stage would wait for a window that moves away.
		if opens.After(now) && w.opens(opens).After(opens) {
			t.Fatalf("at %s, when it is to open, it opens at %s", opens, w.opens(opens))
		}
	})
}
