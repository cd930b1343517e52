package control

import (
	"slices"

	"holdfast.dev/holdfast/internal/replication/wire"
)

// mayResume reports whether the old primary could be the primary again. Its own log has
// every acknowledged write, so that needs no proof from the replicas.
func (s Snapshot) mayResume() bool {
	p := s.Primary()
	if !p.Answers || p.Volume != s.Plan.Primary.Volume {
		return false
	}
	if p.Stalled || p.stopping() {
		return false
	}
	if restarted := p.running() && p.Process != s.Plan.Primary.Process; restarted && s.lacksData(p) {
		return false
	}
	if len(s.Plan.SyncReplicas) == 0 || s.Want.BestEffort {
		return true
	}
	// The record could be from a backup. Any listed replica that answers would show that.
	return s.anyMember(func(m Member) bool { return s.IsListed(m) && m.Answers })
}

// lacksData finds a primary whose volume was put back from a snapshot. Such a volume has
// the right identity, and not the newest data.
func (s Snapshot) lacksData(p Member) bool {
	isAhead := func(m Member) bool { return s.hasOnlyClusterData(m) && m.Received.Seq > p.Applied.Seq }
	return !s.hasOnlyClusterData(p) || s.anyMember(isAhead)
}

// isReadyToResume reports whether the old primary has restarted and can be promoted now.
func (s Snapshot) isReadyToResume() bool {
	p := s.Primary()
	restarted := s.hasAppliedPlan(p) && p.Process != s.Plan.Primary.Process
	return restarted && s.mayResume() && !s.awaitsComparison()
}

// awaitsComparison reports whether the only replicas that could show the old
// primary to be out of date are still starting.
func (s Snapshot) awaitsComparison() bool {
	replicas := s.membersWhere(func(m Member) bool { return s.IsListed(m) && m.Answers })
	return len(replicas) > 0 && !slices.ContainsFunc(replicas, func(m Member) bool { return m.State != wire.Starting })
}
