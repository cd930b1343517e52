package control

import (
	"slices"

	"holdfast.dev/holdfast/internal/replication/wire"
)

// A primary that loses its lease stops answering, since it may have been replaced. If its
// replicas are merely down, that would stop reads for nothing. So the provider then records
// an exemption, and in return replaces that primary only once it is seen to have stopped.
// The primary renounces the exemption as soon as a replica renews its lease.

// adjustExemption grants or ends the exemption, and says so if it grants one.
func (s Snapshot) adjustExemption(next *wire.Plan) string {
	p := s.Primary()
	if next.LeaseExemption <= p.RenouncedExemption {
		next.LeaseExemption = 0
	}
	needsLease := p.KnowsLeases && !next.Mode.Async() && !waivesLease(next)
	if next.LeaseExemption != 0 || !needsLease || s.couldHaveLease(next) {
		return ""
	}
	next.LeaseExemption = next.Serial
	return "The primary goes on serving reads while its replicas are away."
}

// couldHaveLease reports whether the primary has a lease, or enough replicas are up to grant
// one. If they are up and no lease arrives, the primary is in doubt and gets no exemption.
func (s Snapshot) couldHaveLease(next *wire.Plan) bool {
	replicas := next.StayingReplicas()
	if s.Primary().LeaseNotRenewed {
		replicas = slices.DeleteFunc(replicas, func(r wire.SyncReplica) bool { return !s.couldGrant(s.member(r.Name)) })
	}
	return len(replicas) >= s.Driver.Acks
}

// couldGrant reports whether a replica may be up, and knows that it is to grant leases.
func (s Snapshot) couldGrant(m Member) bool {
	if !m.Answers {
		return m.untried()
	}
	if !s.inEpoch(m) || m.storedPlan().Phase == wire.Fencing {
		return false
	}
	// A replica is told of its listing only after the primary has admitted it. If the
	// primary is suspended, that never happens.
	_, knows := m.storedPlan().SyncReplica(m.Name)
	return knows
}

// exemptWhilePaused is all that is done for a paused cluster, so that its reads go on.
func (s Snapshot) exemptWhilePaused() Decision {
	if !s.primaryRuns() || s.Plan.Precedes(s.Primary().storedPlan()) {
		return Decision{}
	}
	p, next := s.Primary(), s.Plan.Next()
	if said := s.adjustExemption(next); next.LeaseExemption != s.Plan.LeaseExemption {
		return recordPlan(stepChangedAckSet, next, "%s", said)
	}
	if p.storedPlan().LeaseExemption < s.Plan.LeaseExemption && p.Contact.Sending != s.Orders.Digest {
		return Decision{Name: stepPublish, Action: Action{Deliver: []string{p.Name}}}
	}
	return Decision{}
}

// waivesLease reports whether a replica's agent is too old to grant a lease.
func waivesLease(plan *wire.Plan) bool {
	return plan != nil && slices.ContainsFunc(plan.StayingReplicas(), func(r wire.SyncReplica) bool { return !r.GrantsLeases })
}
