package backup

import (
	"testing"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

func TestWhenADrillIsDueAndLate(t *testing.T) {
	drilled := func(failure string) func(*View) {
		return func(v *View) { v.do(v.BeginDrill()); v.do(v.EndDrill("b", time.Minute, failure)) }
	}
	unscheduled := func(v *View) { v.Policy.DrillSchedule = "" }
	ask := func(v *View) { v.Spec.Tokens[wellknown.ActionDrill] = v1alpha1.Token{Value: "now"} }
	backUp := func(v *View) { v.Now = v.Now.Add(time.Minute); v.do(v.Begin("", "")); v.do(v.Succeed()) }
	for reason, tc := range map[string]struct {
		steps   []func(*View)
		now     string
		due     bool
		trouble string
	}{
		"None is asked for.":                   {[]func(*View){unscheduled}, "9 12:00:00", false, ""},
		"A token needs no schedule.":           {[]func(*View){unscheduled, ask}, "1 12:10:00", true, ""},
		"It is answered once.":                 {[]func(*View){ask, drilled("")}, "1 12:11:00", false, ""},
		"The first follows the first backup.":  {nil, "1 12:10:00", true, ""},
		"The next goes by the backups' zone.":  {[]func(*View){drilled("")}, "2 04:00:00", true, ""},
		"It is late.":                          {[]func(*View){drilled("")}, "2 10:02:01", true, reasonDrillLate},
		"So is one that hangs.":                {[]func(*View){func(v *View) { v.do(v.BeginDrill()) }}, "1 18:10:01", false, reasonDrillLate},
		"A failure is not tried in a loop.":    {[]func(*View){drilled("damaged")}, "1 13:00:00", false, wellknown.ReasonDrillFailed},
		"A new backup is, and clears nothing.": {[]func(*View){unscheduled, drilled("damaged"), backUp}, "1 13:00:00", true, wellknown.ReasonDrillFailed},
		"A drill that passes does.":            {[]func(*View){drilled("damaged"), backUp, drilled("")}, "1 13:00:00", false, ""},
	} {
		v := backedUp()
		v.Policy.DrillSchedule = "0 5 * * *"
		for _, step := range tc.steps {
			step(v)
		}
		v.Now = at(tc.now)
		var trouble string
		if f := v.drillTrouble(v.Current()); f != nil {
			trouble = f.Reason
		}
		if due, _ := v.DrillDue(); due != tc.due || trouble != tc.trouble {
			t.Errorf("%s Got due %t and %q, want %t and %q.", reason, due, trouble, tc.due, tc.trouble)
		}
	}
}
