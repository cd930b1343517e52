package control

import (
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// resume has the old primary's server started again, and waits for it.
func (s Snapshot) resume() Decision {
	old := s.Primary()
	if s.Plan.Resume {
		return wait(wellknown.ReasonResuming, "Waiting for the primary to start again. %s", s.trouble(old))
	}
	next := s.Plan.Next()
	next.Resume = true
	return recordPlan("Resuming", next, "Starting %s again, to be the primary.", old.Name)
}

// shouldResume prefers the old primary to any loss. It is given up only if it was told to
// start, is down all the same, and a person has accepted loss.
func (s Snapshot) shouldResume() bool {
	givenUp := s.Plan.Resume && s.Primary().State == wire.Down && s.Plan.Consent == wire.ConsentLoss
	return s.mayResume() && !givenUp
}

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
	// The record could be an old one, from a backup. A listed replica would then hold a newer
	// plan, and checkRecord would have found it. Any Acks of them include one that a later
	// failover has fenced, so that many must answer.
	answering := s.membersWhere(func(m Member) bool { return s.IsListed(m) && m.Answers })
	return len(answering) >= min(s.Driver.Acks, len(s.Plan.SyncReplicas))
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
	return restarted && s.mayResume() && !s.replicasAreAllStarting()
}

// replicasAreAllStarting reports whether the listed replicas that answer are all still
// starting. They have no position yet, and lacksData needs one.
func (s Snapshot) replicasAreAllStarting() bool {
	replicas := s.membersWhere(func(m Member) bool { return s.IsListed(m) && m.Answers })
	return all(replicas, func(m Member) bool { return m.State == wire.Starting })
}
