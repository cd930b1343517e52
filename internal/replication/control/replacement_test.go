package control

import (
	"slices"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/replication/wire"
)

func TestWhoIsNeededOnALostNode(t *testing.T) {
	for reason, tc := range map[string]struct {
		spoil        func(*scene)
		member, want string
	}{
		"A silent replica that is no longer listed is not.": {func(s *scene) {
			s.unreachable("m-2")
			s.Plan.SyncReplicas = slices.DeleteFunc(s.Plan.SyncReplicas, func(r wire.SyncReplica) bool { return r.Name == "m-2" })
		}, "m-2", ""},
		"Nor is one whose primary gets no lease.":      {(*scene).replicasGone, "m-2", ""},
		"One that may acknowledge out of sight is.":    {func(s *scene) { s.unreachable("m-2") }, "m-2", "acknowledging"},
		"One that only the control plane has lost is.": {func(*scene) {}, "m-2", "may still be working"},
		"So is one that has not been tried yet.":       {func(s *scene) { s.Agents["m-2"] = Contact{} }, "m-2", "may still be working"},
		"The primary is.":                              {(*scene).primaryGone, "m-0", "it is the primary"},
		"With the primary lost too, a replica is.":     {func(s *scene) { s.primaryGone(); s.unreachable("m-2") }, "m-2", "only copy"},
	} {
		s := healthy()
		tc.spoil(s)
		if got := s.whyNeeded(s.member(tc.member).Member); !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
			t.Errorf("%s Got %q.", reason, got)
		}
	}
}
