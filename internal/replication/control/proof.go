package control

import (
	"slices"

	"holdfast.dev/holdfast/internal/replication/wire"
)

// Why a failover loses no acknowledged write.
//
// Let N be the synchronous replicas in the plan, and W (Traits.Acks) the number of them
// that must receive a commit before its client is told of success. Two rules hold at
// all times, and syncreplicas.go keeps them:
//
//  1. The primary admits only replicas that the recorded plan lists.
//  2. A replica is taken off the list only when MinPromotable covers all that it
//     acknowledged. After a time in which the primary did not wait for replicas, the mode
//     returns to Sync only when MinPromotable covers the writes of that time.
//
// So every acknowledged write is at or before MinPromotable, or was received by W of the N.
//
// A witness is a listed replica that answers, and still has all that it received. Let R
// be the witnesses that have been fenced: they have stopped receiving and granting
// leases, and have reported their position since. If
//
//	R + W > N
//
// then any W replicas include a fenced witness. Three things follow:
//
//   - The old primary can acknowledge nothing more.
//   - No acknowledged write lies beyond the furthest that a witness has received, or
//     beyond MinPromotable if that is further. A successor must have applied that much.
//   - The old primary's lease, which also needs W replicas, runs out no later than the
//     witnesses' last promise. After that it answers no reads either.
//
// With W = 1, every listed replica must be a fenced witness.
//
// A server can break the premise: when a waiting commit is cancelled, it may tell the client
// of success with no replica. Its agent guards against that, and reports any that slips
// through as Unacked. Such a commit is safe only once that report has arrived.

// isQuorum reports whether R + W > N.
func (s Snapshot) isQuorum(witnesses []Member) bool {
	return len(witnesses)+s.Driver.Acks > len(s.Plan.SyncReplicas)
}

// isWitness reports whether a member still has all that it received as a synchronous replica.
func (s Snapshot) isWitness(m Member) bool {
	listed, ok := s.Plan.SyncReplica(m.Name)
	if !ok || !m.running() {
		return false
	}
	if s.Driver.WitnessSurvivesRestart {
		return m.Volume == listed.Volume
	}
	return m.Identity == listed.Identity
}

func (s Snapshot) isFencedWitness(m Member) bool { return s.isWitness(m) && s.hasAppliedPlan(m) }

// isFenced reports whether the old primary can neither acknowledge writes nor answer reads.
// It is for the phase Fencing.
func (s Snapshot) isFenced() bool {
	return s.isQuorum(s.membersWhere(s.isFencedWitness)) && !s.oldPrimaryMayAnswer()
}

// oldPrimaryMayAnswer reports whether it may still have a lease, or an exemption from one.
// An exemption has no term, so it ends only when that primary is seen to have stopped.
func (s Snapshot) oldPrimaryMayAnswer() bool {
	p := s.Primary()
	replaced := p.Answers && p.Identity != s.Plan.Primary
	switch {
	case replaced && p.Volume == s.Plan.Primary.Volume:
		// Only one agent can lock a volume, so the old process has exited.
		return false
	case !replaced && s.Plan.LeaseExemption != 0:
		return true
	}
	return s.anyMember(func(m Member) bool { return s.isWitness(m) && m.Granting })
}

// neededPosition is the sequence number that covers every acknowledged write, once the
// old primary is fenced.
func (s Snapshot) neededPosition() uint64 {
	need := s.minPromotable()
	for _, m := range s.membersWhere(s.isWitness) {
		need = max(need, m.Received.Seq)
	}
	return need
}

// minPromotable is the plan's, or more if the primary reports a commit that it may have
// acknowledged with no replica.
func (s Snapshot) minPromotable() uint64 {
	if p := s.Primary(); p.Volume == s.Plan.Primary.Volume {
		return max(s.Plan.MinPromotable, p.Unacked)
	}
	return s.Plan.MinPromotable
}

// missingProof says why a failover could not meet the conditions above, even once the
// witnesses are fenced and have applied what they received.
func (s Snapshot) missingProof() string {
	need := s.neededPosition()
	switch {
	case s.Plan.Mode != wire.Sync:
		return "it acknowledged writes without a replica"
	case s.Plan.LeaseExemption != 0 && !s.Primary().Answers:
		return "it went on serving reads while its replicas were away, and may be serving them still"
	case !s.isQuorum(s.membersWhere(s.isWitness)):
		return s.missingWitness()
	case !s.anyMember(func(m Member) bool { return s.isCandidate(m) && m.Received.Seq >= need }):
		return "no other member has received all that it acknowledged"
	}
	return ""
}

func (s Snapshot) missingWitness() string {
	i := slices.IndexFunc(s.Plan.SyncReplicas, func(r wire.SyncReplica) bool { return !s.isWitness(s.member(r.Name)) })
	m := s.member(s.Plan.SyncReplicas[i].Name)
	if !m.Answers {
		return m.Name + " may hold the only copy of a write, and does not answer"
	}
	return m.Name + " may have held the only copy of a write, and has restarted since"
}

// isCandidate reports whether a member other than the old primary could succeed it, if it
// had the needed position.
func (s Snapshot) isCandidate(m Member) bool {
	if m.Volume == s.Plan.Primary.Volume || s.cloning(m) {
		return false
	}
	hasJoined := m.Seeded || s.isSyncReplica(m)
	return hasJoined && s.hasOnlyClusterData(m)
}
