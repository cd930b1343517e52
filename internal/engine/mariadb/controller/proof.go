package controller

import (
	"fmt"
	"slices"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// witnesses returns the members that still run the process that was seated.
func (s Snapshot) witnesses() []member {
	return s.membersWhere(func(m member) bool {
		seat, ok := s.Plan.Seat(m.Name)
		return ok && m.running() && seat.Identity == m.Identity
	})
}

// missingProof says why a failover now could lose an acknowledged write.
func (s Snapshot) missingProof() string {
	if s.Plan.Unproven {
		return "it acknowledged writes without a replica"
	}
	if s.Plan.Vouched != 0 && !s.primary().Answers {
		return "it went on serving reads while its replicas were away, and may be serving them still"
	}
	for _, seat := range s.Plan.Seats {
		switch m := s.member(seat.Name); {
		case !m.Answers:
			return fmt.Sprintf("%s may hold the only copy of a write, and does not answer", seat.Name)
		case m.Identity != seat.Identity:
			return fmt.Sprintf("%s may have held the only copy of a write, and has restarted since", seat.Name)
		}
	}
	if need := s.needed(); !slices.ContainsFunc(s.members(), func(m member) bool { return s.isHeir(m) && m.Received.Seq >= need }) {
		return "no other member has received all that it acknowledged"
	}
	return ""
}

// needed is the sequence number that covers every acknowledged write, once all
// witnesses are fenced.
func (s Snapshot) needed() uint64 {
	need := s.floor()
	for _, m := range s.witnesses() {
		need = max(need, m.Received.Seq)
	}
	return need
}

// floor is the plan's, or more if the primary has let commits escape since.
func (s Snapshot) floor() uint64 {
	if p := s.primary(); p.Volume == s.Plan.Primary.Volume {
		return max(s.Plan.Floor, p.Escaped)
	}
	return s.Plan.Floor
}

// isHeir reports whether a member other than the old primary could reign.
func (s Snapshot) isHeir(m member) bool {
	return s.onHistory(m) && (m.Seeded || s.seated(m)) && !s.cloning(m) && m.Volume != s.Plan.Primary.Volume
}

// mayResume reports whether the old primary could reign again. Its binary log
// has every acknowledged write, so that needs no proof from the replicas.
func (s Snapshot) mayResume() bool {
	p := s.primary()
	if !p.Answers || p.Volume != s.Plan.Primary.Volume || p.Stalled || p.stopping() {
		return false
	}
	if p.running() && p.Process != s.Plan.Primary.Process {
		// A volume that was put back from a snapshot has the name and not the data.
		ahead := func(m member) bool { return s.onHistory(m) && m.Received.Seq > p.Applied.Seq }
		if !s.onHistory(p) || slices.ContainsFunc(s.members(), ahead) {
			return false
		}
	}
	// If the record is an old one, any of its seats knows better.
	return len(s.Plan.Seats) == 0 || s.BestEffort ||
		slices.ContainsFunc(s.Plan.Seats, func(seat wire.Seat) bool { return s.member(seat.Name).Answers })
}

// awaitsComparison reports whether the only replicas that could show the old
// primary to be out of date are still starting.
func (s Snapshot) awaitsComparison() bool {
	replicas := s.membersWhere(func(m member) bool { return s.hasSeat(m) && m.Answers })
	return len(replicas) > 0 && !slices.ContainsFunc(replicas, func(m member) bool { return m.State != wire.Starting })
}
