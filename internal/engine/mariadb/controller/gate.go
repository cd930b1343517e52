package controller

import (
	"fmt"
	"slices"

	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// disrupt takes the next step towards restarting or removing a marked member.
func (s Snapshot) disrupt() Step {
	move, waiting := topology.NextMove(s.State, gate{s})
	if move == nil {
		st := Step{Wait: waiting}
		if op := s.Record.Operation; op != nil && s.Disrupting(s.member(op.Pod).Member) {
			st.Recheck = catchUpPoll
		}
		return st
	}
	st := Step{Name: string(move.Kind), Move: move}
	if move.Kind == topology.Release {
		st.Event = fmt.Sprintf("Released %s, to %s it.", move.Operation.Pod, move.Operation.Kind)
	}
	return st
}

// A candidate is a member that is marked, in its cluster.
type candidate struct {
	Snapshot

	it member
}

// others are the replicas that stay and can work, apart from the candidate.
func (c candidate) others() []member {
	return c.membersWhere(func(m member) bool {
		return m.Name != c.it.Name && !m.Leaving && !c.isPrimary(m) && !c.awaitsUpgrade(m)
	})
}

// alone reports whether no other member can take the candidate's work before
// it has gone down. That excuses a restart, and never a removal.
func (c candidate) alone() bool {
	return !slices.ContainsFunc(c.members(), func(m member) bool {
		return m.Name != c.it.Name && (c.it.Mark.Action == disruption.Remove || !c.awaitsUpgrade(m))
	})
}

func guards() []disruption.Guard[candidate] {
	return []disruption.Guard[candidate]{
		{Name: "ItIsNotDowngraded", Holds: itIsNotDowngraded},
		{Name: "ThePrimaryServes", Holds: thePrimaryServes},
		{Name: "EveryOtherMemberIsUp", Holds: everyOtherMemberIsUp},
		{Name: "AReplicaCanTakeOver", Holds: aReplicaCanTakeOver},
		{Name: "NoCloneDependsOnIt", Holds: noCloneDependsOnIt},
	}
}

// itIsNotDowngraded covers a spec and a record that were both restored from
// before an upgrade, when only the members know of it.
func itIsNotDowngraded(c candidate) (bool, string) {
	return c.it.Mark.Action == disruption.Remove || !c.newerThanSpec(c.it),
		fmt.Sprintf("it runs MariaDB %[1]s, and %[2]s cannot open its data. Set version to %[1]s.", c.it.Version, c.Spec.Version)
}

func (s Snapshot) newerThanSpec(m member) bool {
	return s.Spec.Version != "" && compareVersions(m.Version, s.Spec.Version) > 0
}

func thePrimaryServes(c candidate) (bool, string) {
	// With no plan anywhere there is no data, and a member that cannot start
	// must not hold up the bootstrap that waits for it.
	virgin := c.Plan == nil && !slices.ContainsFunc(c.members(), func(m member) bool { return m.held() != nil || m.Started && !m.Answers })
	return virgin || c.primaryLeads(), "the cluster has no working primary."
}

func everyOtherMemberIsUp(c candidate) (bool, string) {
	if c.Plan == nil || !c.hasSeat(c.it) && !c.isPrimary(c.it) && !c.couldFollow(c.it, false) {
		// It does no work that would be missed.
		return true, ""
	}
	for _, m := range c.others() {
		// A replica is attaching to a new primary for a moment after a switchover.
		if !c.seated(m) || !c.caughtUp(m) || m.Cut || m.Behind || m.Unresponsive || m.stopping() {
			return false, c.trouble(m)
		}
	}
	return true, ""
}

func aReplicaCanTakeOver(c candidate) (bool, string) {
	return !c.isPrimary(c.it) || c.alone() || len(c.targets()) > 0 || c.Plan.Phase == wire.HandingOver,
		"it is the primary, and no replica is attached and close enough behind to take over."
}

func noCloneDependsOnIt(c candidate) (bool, string) {
	return c.Plan == nil || !slices.ContainsFunc(c.Plan.Clones, func(cl wire.Clone) bool { return cl.Donor == c.it.Name && !c.member(cl.Name).Leaving }),
		"another member is being cloned from it."
}

// hasSeat reports whether any seat, even one that is leaving, is in a member's name.
func (s Snapshot) hasSeat(m member) bool {
	return s.Plan != nil && slices.ContainsFunc(s.Plan.Seats, func(seat wire.Seat) bool { return seat.Name == m.Name })
}

// gate judges for the handshake.
type gate struct{ s Snapshot }

// Down counts on the volume outliving the pod. What does not is a running
// replica's relay log, so a member that may have one is never down.
func (g gate) Down(pod topology.Member) bool {
	m := g.s.member(pod.Name)
	if m.Answers {
		return !g.s.newerThanSpec(m) && (m.State == wire.Down && !g.s.cloning(m) || g.s.foreign(m) || g.s.onlyARemountHelps(m))
	}
	return m.Contact.Failure != "" && (!m.Started || g.s.Plan != nil && !g.s.hasSeat(m) && !g.s.isPrimary(m) && m.unheardFor(g.s.Now) > absentAfter)
}

// onlyARemountHelps is for a full volume that grows at its next mount. Its
// member can neither catch up nor hand over. The replicas go first, while the
// primary still holds all that their relay logs do.
func (s Snapshot) onlyARemountHelps(m member) bool {
	if !m.fullUntilRemount() || !s.primaryLeads() {
		return false
	}
	if p := s.primary(); !s.isPrimary(m) {
		return !p.stopping() && !s.Relieved(p.Member)
	}
	return len(s.membersWhere(member.fullUntilRemount)) == 1 && (s.Record.Operation == nil || s.Disrupting(m.Member))
}

func (m member) fullUntilRemount() bool { return m.DiskFull && m.Mark.Reason == disruption.Remount }

func (s Snapshot) cloning(m member) bool {
	return s.Plan != nil && slices.ContainsFunc(s.Plan.Clones, func(c wire.Clone) bool { return c.Name == m.Name })
}

func (g gate) Rank(pod topology.Member) int {
	switch m := g.s.member(pod.Name); {
	case g.s.isPrimary(m):
		return 2
	case g.s.seated(m):
		return 1
	}
	return 0
}

func (g gate) Block(pod topology.Member) *disruption.Block {
	return disruption.Check(guards(), candidate{Snapshot: g.s, it: g.s.member(pod.Name)})
}

func (g gate) Unprepared(pod topology.Member) string {
	s, m := g.s, g.s.member(pod.Name)
	c := candidate{Snapshot: s, it: m}
	others := c.others()
	switch {
	case s.Plan == nil, c.alone():
		return ""
	case s.isPrimary(m):
		return "it is handing over to a replica."
	case s.hasSeat(m):
		return "it still acknowledges writes."
	case len(others) > 0 && m.Seeded && s.onHistory(m) && m.Received.Seq >= s.Plan.Floor &&
		!slices.ContainsFunc(others, func(o member) bool { return s.following(o) && o.Received.Seq >= s.Plan.Floor }):
		return "no other replica has yet received all that it acknowledged."
	}
	return ""
}

func (g gate) Back(pod topology.Member) bool {
	s, m := g.s, g.s.member(pod.Name)
	switch {
	case s.Plan == nil:
		return false
	case s.isPrimary(m):
		return s.primaryLeads()
	case s.awaitsUpgrade(m), m.running() && s.primary().fullUntilRemount():
		// It can follow only after another member's restart.
		return true
	}
	return s.following(m) && s.caughtUp(m)
}
