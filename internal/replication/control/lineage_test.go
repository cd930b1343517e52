package control

import (
	"slices"
	"testing"
)

func TestMembersOfAnotherLineageAreClonedInTurn(t *testing.T) {
	for reason, tc := range map[string]struct {
		change func(*scene)
		want   string
	}{
		"No member has crashed.":              {func(*scene) {}, ""},
		"A replica has.":                      {func(s *scene) { s.status("m-2").Lineage = 7 }, "m-2"},
		"The primary has: one goes first.":    {func(s *scene) { s.status("m-0").Lineage = 7 }, "m-1"},
		"Then the other.":                     {func(s *scene) { s.status("m-0").Lineage, s.status("m-1").Lineage = 7, 7 }, "m-2"},
		"The last replica goes on following.": {func(s *scene) { s.status("m-2").Lineage = 7; s.unreachable("m-1") }, ""},
		"An older primary does not tell.":     {func(s *scene) { s.status("m-2").Lineage, s.status("m-0").KnowsLineage = 7, false }, ""},
	} {
		s := healthy()
		for _, m := range s.Members {
			s.status(m.Name).KnowsLineage = true
		}
		tc.change(s)
		var got string
		for _, m := range s.membersWhere(s.isNextToCloneForLineage) {
			got += m.Name
			if slices.ContainsFunc(s.switchoverTargets(), func(target Member) bool { return target.Name == m.Name }) {
				t.Errorf("%s A switchover could promote %s.", reason, m.Name)
			}
			listed, _ := s.Plan.SyncReplica(m.Name)
			if why, _ := s.whyUnlist(listed); why == "" {
				t.Errorf("%s %s stays listed.", reason, m.Name)
			}
		}
		if got != tc.want {
			t.Errorf("%s Got %q.", reason, got)
		}
	}
}
