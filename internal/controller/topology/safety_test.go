package topology

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"holdfast.dev/holdfast/internal/controller/condition"
)

func TestLacksSafetyFixes(t *testing.T) {
	fixes := []SafetyFix{{Level: 1, Risk: "a is lost"}, {Level: 2, Risk: "b is lost"}}
	const advice = " Set the annotation holdfast.dev/restart to a new value."
	cases := map[string]struct {
		members []Member
		want    string
	}{
		"AllHaveThem":        {members: []Member{{Name: "m-0", UID: "u", SafetyLevel: 2}}},
		"NoPodLacksNothing":  {members: []Member{{Name: "m-0"}}},
		"OnlyWhatIsLacking":  {[]Member{{Name: "m-0", UID: "u", SafetyLevel: 1}, {Name: "m-1", UID: "v", SafetyLevel: 2}}, "A restart brings a safety fix to m-0. Until then, b is lost." + advice},
		"EachIsSaidJustOnce": {[]Member{{Name: "m-0", UID: "u"}, {Name: "m-1", UID: "v"}}, "A restart brings a safety fix to m-0, m-1. Until then, a is lost; and b is lost." + advice},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var want *condition.Finding
			if tc.want != "" {
				want = &condition.Finding{Reason: "RestartForSafety", Message: tc.want}
			}
			if diff := cmp.Diff(want, State{Members: tc.members}.lacksSafetyFixes(fixes)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
