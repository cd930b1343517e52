package controller

import (
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// reconcileBudget closes the cluster's budget while an eviction would do harm, and
// opens every budget when neither that nor an operation needs it closed.
func (s Snapshot) reconcileBudget() Decision {
	if s.Record.Operation != nil || !s.Heard {
		return Decision{}
	}
	var why string
	if s.Spec.Budget != "" {
		why = s.unevictable()
	}
	isOpen := !s.BudgetHeld && !s.BudgetClosed
	switch {
	// With no pod ready, the budget allows no eviction anyway.
	case why != "" && isOpen && s.some(func(m member) bool { return m.Ready }):
		return Decision{Name: string(topology.CloseBudget), Move: &topology.Move{Kind: topology.CloseBudget, Why: why}}
	case why == "" && s.BudgetHeld:
		return Decision{Name: string(topology.OpenBudget), Move: &topology.Move{Kind: topology.OpenBudget}}
	}
	return Decision{}
}

// unevictable says why the loss of one more pod could cost data or the quorum.
// What no waiting would mend, such as a single manager on a volume, is no reason:
// that would block every drain of its Kubernetes node.
func (s Snapshot) unevictable() string {
	switch {
	case len(s.Members) == 1, s.Recorded.UUID == "":
		return ""
	case s.View == nil, s.View.recovering(), s.some(func(m member) bool { return !m.Joined && !m.Leaving }):
		return "the cluster is not whole"
	}
	for _, m := range s.members {
		_, last := s.View.find(func(sh rest.Shard) bool {
			if !onlyOn(m.ID)(sh) {
				return false
			}
			replicaCanFollow := wantedCopies(sh) > 1 && !s.onlyDataNode(m)
			return m.Ephemeral || replicaCanFollow
		})
		quorumWouldBeLost := m.Ephemeral && !s.View.quorumWithout(m.ID)
		if last || quorumWouldBeLost {
			return "a member holds the last copy of something"
		}
	}
	return ""
}
