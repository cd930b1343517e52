package control

import (
	"fmt"
	"slices"

	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// disrupt takes the next step towards restarting or removing a marked member.
func (s Snapshot) disrupt() Decision {
	move, waiting := topology.NextMove(s.State, gate{s})
	if move == nil {
		d := Decision{Wait: waiting}
		if op := s.Record.Operation; op != nil && s.Disrupting(s.member(op.Pod).Member) {
			d.Recheck = catchUpPoll
		}
		return d
	}
	d := Decision{Name: string(move.Kind), Move: move}
	if move.Kind == topology.Release {
		d.Event = fmt.Sprintf("Released %s, to %s it.", move.Operation.Pod, move.Operation.Kind)
	}
	return d
}

// gate is the topology.Gate, which says what member may go down.
type gate struct{ s Snapshot }

// Down reports whether a member may restart at once, past every guard, because it does no
// work. A restart keeps its volume, but may lose what it has received and not applied. So a
// member that could be running as a replica, unseen, does not count as down.
func (g gate) Down(pod topology.Member) bool {
	s, m := g.s, g.s.member(pod.Name)
	switch {
	case m.untried(), s.specCannotOpen(m):
		return false
	case m.Answers:
		failed := m.State == wire.Down && !s.cloning(m)
		return failed || s.isForeign(m) || s.onlyARemountHelps(m)
	case !m.Started:
		return true
	case s.Plan == nil, s.IsListed(m), s.IsPrimary(m):
		return false
	}
	return m.unheardFor(s.Now) > absentAfter
}

// onlyARemountHelps is for a full volume that grows at its next mount. Its member can neither
// catch up nor hand over. The replicas go first, while the primary still has all that they do.
func (s Snapshot) onlyARemountHelps(m Member) bool {
	if !m.fullUntilRemount() || !s.primaryRuns() {
		return false
	}
	if !s.IsPrimary(m) {
		return !s.goingDown(s.Primary())
	}
	noOtherRestart := s.Record.Operation == nil || s.Disrupting(m.Member)
	return noOtherRestart && len(s.membersWhere(Member.fullUntilRemount)) == 1
}

func (m Member) fullUntilRemount() bool { return m.DiskFull && m.Mark.Reason == disruption.Remount }

// Rank has idle members restart first, then the replicas, and the primary last.
func (g gate) Rank(pod topology.Member) int {
	switch m := g.s.member(pod.Name); {
	case g.s.IsPrimary(m):
		return 2
	case g.s.isSyncReplica(m):
		return 1
	}
	return 0
}

func (g gate) Block(pod topology.Member) *disruption.Block {
	return disruption.Check(restartGuards, restart{Snapshot: g.s, it: g.s.member(pod.Name)})
}

// Unprepared says which of its work a member has yet to give up before it may go down.
func (g gate) Unprepared(pod topology.Member) string {
	r := restart{Snapshot: g.s, it: g.s.member(pod.Name)}
	switch {
	case r.Plan == nil, !r.hasRelief():
		return ""
	case r.IsPrimary(r.it):
		return "it is handing over to a replica."
	case r.IsListed(r.it):
		return "it still acknowledges writes."
	case r.isOnlyPromotableReplica():
		return "no other replica has yet received all that it acknowledged."
	}
	return ""
}

// isOnlyPromotableReplica reports whether a failover would have no successor without it,
// while other replicas are on their way there.
func (r restart) isOnlyPromotableReplica() bool {
	hasMinimum := func(m Member) bool { return m.Received.Seq >= r.Plan.MinPromotable }
	if promotable := r.it.Seeded && r.hasOnlyClusterData(r.it) && hasMinimum(r.it); !promotable {
		return false
	}
	others := r.otherReplicas()
	return len(others) > 0 && !slices.ContainsFunc(others, func(m Member) bool { return r.isReplicating(m) && hasMinimum(m) })
}

// Back reports whether a restarted member works again, so that the next may go down.
func (g gate) Back(pod topology.Member) bool {
	s, m := g.s, g.s.member(pod.Name)
	switch {
	case s.Plan == nil:
		return false
	case s.IsPrimary(m):
		return s.primaryRuns()
	case s.awaitsUpgrade(m), m.running() && s.Primary().fullUntilRemount():
		// It can follow only after another member's restart.
		return true
	}
	return s.isReplicating(m) && s.caughtUp(m)
}
