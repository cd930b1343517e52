package controller

import (
	"slices"

	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// A primary answers clients on one of two grounds, and a successor is promoted
// only when both have ended:
//
//   - A lease from a replica with a seat. Each of those is fenced first, and
//     reports Granting until its last lease has run out.
//   - Plan.Vouched, for a primary whose replicas are down. It has no term, so it
//     ends only when the primary renounces it or is seen to have exited.

// oldPrimaryMayAnswer is for the phase Fencing, once every witness has obeyed.
func (s Snapshot) oldPrimaryMayAnswer() bool {
	p := s.primary()
	replaced := p.Answers && p.Identity != s.Plan.Primary
	switch {
	case replaced && p.Volume == s.Plan.Primary.Volume:
		return false
	case !replaced && s.Plan.Vouched != 0:
		return true
	}
	return slices.ContainsFunc(s.witnesses(), func(m member) bool { return m.Granting })
}

// adjustVouched lets reads go on while the replicas are down, and says so.
func (s Snapshot) adjustVouched(plan *wire.Plan) string {
	p := s.primary()
	if plan.Vouched <= p.Renounced {
		plan.Vouched = 0
	}
	needsLease := p.Leases && !plan.Alone && !waivesLease(plan)
	if plan.Vouched != 0 || !needsLease {
		return ""
	}
	staying := slices.DeleteFunc(slices.Clone(plan.Seats), func(seat wire.Seat) bool { return seat.Leaving })
	if len(staying) > 0 && (!p.Unleased || slices.ContainsFunc(staying, s.couldGrant)) {
		return ""
	}
	plan.Vouched = plan.Serial
	return "The primary goes on serving reads while its replicas are away."
}

// vouchWhilePaused is all that a paused cluster gets, so that its reads go on.
func (s Snapshot) vouchWhilePaused() Step {
	if !s.primaryLeads() || s.Plan.Precedes(s.primary().held()) {
		return Step{}
	}
	p, plan := s.primary(), s.Plan.Next()
	if said := s.adjustVouched(plan); plan.Vouched != s.Plan.Vouched {
		return record("ChangedAckSet", plan, "%s", said)
	}
	if p.held().Vouched < s.Plan.Vouched && p.Contact.Sending != s.Orders.Digest {
		return Step{Name: "Publish", Deliver: []string{p.Name}}
	}
	return Step{}
}

// couldGrant reports whether a seat's member is up and knows to grant a lease. If
// none arrives all the same, the primary is in doubt.
func (s Snapshot) couldGrant(seat wire.Seat) bool {
	m := s.member(seat.Name)
	if !m.Answers {
		return m.Contact.Failure == ""
	}
	if !s.inEpoch(m) || m.held().Phase == wire.Fencing {
		return false
	}
	// It hears of a new seat only after the primary, which may be suspended.
	_, knows := m.held().Seat(m.Name)
	return knows
}

// leaseWaived reports whether a replica's agent is too old to grant a lease.
func (s Snapshot) leaseWaived() bool {
	return s.Plan != nil && waivesLease(s.Plan)
}

func waivesLease(plan *wire.Plan) bool {
	return slices.ContainsFunc(plan.Seats, func(seat wire.Seat) bool { return !seat.Leaving && !seat.Grants })
}

// writesWait reports whether a primary has had no acknowledgement for a while.
func (m member) writesWait() bool { return m.Blocked || m.Holding || m.Suspended }

func (s Snapshot) safetyFixes() []topology.SafetyFix {
	if s.Wanted() == 1 {
		return nil
	}
	return []topology.SafetyFix{{Level: 1, Risk: "a failover can lose a commit that its client cancelled, and a primary that is cut off can serve stale reads"}}
}
