package controller

import (
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// keepBudget closes the cluster's budget while an eviction would do harm, and
// opens every budget when neither that nor an operation needs it closed.
func (s Snapshot) keepBudget() Step {
	if s.Record.Operation != nil || !s.Heard {
		return Step{}
	}
	var why string
	if s.Spec.Budget != "" {
		why = s.unevictable()
	}
	switch {
	// With no pod ready, it allows no eviction as it is.
	case why != "" && !s.BudgetHeld && !s.BudgetClosed && s.some(func(m member) bool { return m.Ready }):
		return Step{Name: string(topology.CloseBudget), Move: &topology.Move{Kind: topology.CloseBudget, Why: why}}
	case why == "" && s.BudgetHeld:
		return Step{Name: string(topology.OpenBudget), Move: &topology.Move{Kind: topology.OpenBudget}}
	}
	return Step{}
}

// unevictable says why the loss of one more pod could cost data or the quorum.
// What no waiting would mend, such as a single manager on a volume, is no reason:
// that would block every drain of its Kubernetes node.
func (s Snapshot) unevictable() string {
	switch {
	case len(s.Members) == 1, s.Memory.UUID == "":
		return ""
	case s.View == nil, s.View.recovering(), s.some(func(m member) bool { return !m.Joined && !m.Leaving }):
		return "the cluster is not whole"
	}
	for _, m := range s.members {
		_, last := s.View.find(func(sh rest.Shard) bool {
			return onlyOn(m.ID)(sh) && (m.Ephemeral || wantedCopies(sh) > 1 && !s.onlyDataNode(m))
		})
		if last || m.Ephemeral && !s.View.quorumWithout(m.ID) {
			return "a member holds the last copy of something"
		}
	}
	return ""
}
