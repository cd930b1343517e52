package controller

import (
	"cmp"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// freshFor is how old a view may be when a member is released on it.
const freshFor = 2 * time.Second

// disrupt takes the next step towards restarting or removing a marked member.
func (s Snapshot) disrupt() Decision {
	if s.Record.Operation != nil && s.unsure() {
		// A moment with no view, as a new provider has, must not call off a long drain.
		return Decision{}
	}
	state, deferred := s.withoutDeferredMarks()
	if state.Record.Operation == nil {
		// Opening it is for reconcileBudget, which knows the cluster's health.
		state.BudgetHeld = false
	}
	move, waiting := topology.NextMove(state, gate{s})
	if move == nil {
		d := s.confirm()
		d.Wait = cmp.Or(waiting, deferred)
		return d
	}
	d := Decision{Name: string(move.Kind), Move: move}
	if move.Kind == topology.Release {
		d.Action.NeedsLiveRead = true
		return d.WithEvent("Released %s, to %s it.", move.Operation.Pod, move.Operation.Kind)
	}
	return d
}

// withoutDeferredMarks hides two kinds of mark from the handshake: those that must wait
// for an upgrade, and removals that are blocked. A blocked removal would hold up every
// restart, and a restart may be what unblocks it.
func (s Snapshot) withoutDeferredMarks() (topology.State, *condition.Finding) {
	state := s.State
	state.Members = slices.Clone(s.Members)
	var waiting *condition.Finding
	for i, m := range s.members {
		if m.Mark.State != disruption.Marked || s.Disrupting(m.Member) {
			continue
		}
		if s.yieldsToUpgrade(m) {
			waiting = condition.Findingf("Upgrading", "Other restarts and removals wait until the upgrade has finished.")
			state.Members[i].Mark = disruption.Mark{}
		} else if m.Mark.Action != disruption.Remove {
			continue
		} else if b := (gate{s}).Block(m.Member); b != nil {
			waiting = condition.Findingf(b.Guard, "Waiting to remove %s: %s", m.Name, b.Why)
			state.Members[i].Mark = disruption.Mark{}
		}
	}
	return state, waiting
}

// windDown ends the operation of a paused cluster. One whose pod has not been released
// is called off, and any other is finished when its member is back.
func (s Snapshot) windDown() Decision {
	op := s.Record.Operation
	if op == nil {
		return Decision{}
	}
	move, _ := topology.NextMove(s.State, gate{s})
	m := s.member(op.Pod)
	isOver := move != nil && move.Kind == topology.Finish
	canBeCalledOff := s.Disrupting(m.Member) && m.Mark.State < disruption.Released
	if isOver || canBeCalledOff {
		return Decision{Name: string(topology.Finish), Move: &topology.Move{Kind: topology.Finish, Operation: *op}}
	}
	return Decision{}
}

// restartStuckLeaver replaces the pod of a leaving member that cannot start on an old
// template. It is marked for removal, so nothing else would, and it may hold
// the last copy of a shard.
func (s Snapshot) restartStuckLeaver() Decision {
	for _, m := range s.members {
		awaitsRemoval := m.Mark.Action == disruption.Remove && m.Mark.State == disruption.Marked && !m.Terminating
		cannotStart := m.ID == "" && s.failing(m) && s.Now.Sub(m.Since) > time.Minute
		mayHoldShards := !m.Ephemeral && !m.knownEmpty()
		stuck := awaitsRemoval && cannotStart
		if stuck && mayHoldShards && s.outdated(m) {
			return Decision{Name: "DeletePod", Action: Action{NeedsLiveRead: true, Delete: m.Name}}.WithEvent("Restarted %s on the present template, so that it can hand over what it holds.", m.Name)
		}
	}
	return Decision{}
}

// hasNothingToLose reports whether a member neither holds anything nor is about to.
func (s Snapshot) hasNothingToLose(m member) bool {
	switch {
	case m.ID != "":
		return false
	case m.knownEmpty():
		return true
	case !s.failing(m):
		return false
	}
	emptyDirUnused := m.Ephemeral && !m.Ran
	return s.unformed() || emptyDirUnused
}

// beingTakenDown reports whether a member is being taken down.
func (s Snapshot) beingTakenDown(m member) bool {
	if m.UID == "" {
		return false
	}
	return s.Disrupting(m.Member) || m.Mark.State >= disruption.Released
}

// preparing reports whether it is time to take a member's work from it.
func (s Snapshot) preparing(m member) bool {
	awaitsRelease := m.Mark.State == disruption.Marked && !m.Terminating
	return s.Disrupting(m.Member) && s.BudgetClosed && awaitsRelease
}

// confirm reads the view anew for a member whose shards and vote are taken care of.
func (s Snapshot) confirm() Decision {
	if s.View == nil || !s.some(func(m member) bool { return s.preparing(m) && s.leftToMove(m) == "" }) {
		return Decision{}
	}
	return s.send("Confirm", Command{})
}

// leftToMove says which of a member's shards or votes has yet to move.
func (s Snapshot) leftToMove(m member) string {
	if why := s.shardsToMove(m); why != "" {
		return why
	}
	if s.stillVotes(m) {
		return "its vote is moving to the other cluster managers."
	}
	return ""
}

// gate judges for the handshake.
type gate struct{ s Snapshot }

// Down never rests on a failed call alone: the fault may be on the provider's side.
func (g gate) Down(pod topology.Member) bool {
	s, m := g.s, g.s.member(pod.Name)
	switch {
	case s.hasNothingToLose(m):
		return true
	case m.ID != "":
		return false
	case m.losesState():
		// What it holds goes with it, so the cluster must be seen to do without.
		if s.View == nil || s.Now.Sub(s.View.At) > freshFor {
			return false
		}
		_, red := s.View.red()
		return !red && s.failing(m)
	case !m.Started:
		return true
	case s.View != nil:
		return s.failing(m)
	}
	if !m.Ready && m.Failure != "" {
		return true
	}
	// A cluster that is merely overloaded is not silent for so long.
	longSilent := s.Heard && s.Now.Sub(s.Lost) > startPatience && s.failing(m)
	knowsNoManager := !s.Silences[m.UID].NoManager.IsZero()
	servesNothing := !m.Ready || knowsNoManager
	return longSilent && servesNothing
}

// Rank puts data nodes first and the elected manager last. In an upgrade, a
// manager then never leads nodes that are older than itself for long.
func (g gate) Rank(pod topology.Member) int {
	switch m := g.s.member(pod.Name); {
	case !m.up():
		return -1
	case m.changesVolume() && g.s.some(func(o member) bool { return o.Set == m.Set && !o.Joined }):
		// The member that has not joined may be waiting for this one's new volume.
		return 0
	default:
		return opensearchpod.RestartRank(m.Roles, m.ID == g.s.View.Manager)
	}
}

func (g gate) Block(pod topology.Member) *disruption.Block {
	c := candidate{Snapshot: g.s, it: g.s.member(pod.Name)}
	if c.holdsNothing() {
		return nil
	}
	recovering := c.View != nil && c.View.recovering()
	canWaitForShards := !c.removal() || recovering
	if c.Disrupting(pod) && canWaitForShards {
		// The shard guards fail for a moment with every new index. That must not call the
		// operation off, so Unprepared waits for them instead.
		return disruption.Check(clusterGuards, c)
	}
	return disruption.Check(slices.Concat(clusterGuards, shardGuards), c)
}

func (g gate) Unprepared(pod topology.Member) string {
	s, m := g.s, g.s.member(pod.Name)
	if (candidate{Snapshot: s, it: m}).holdsNothing() {
		return ""
	}
	if why := s.leftToMove(m); why != "" {
		return why
	}
	if s.Busy || s.Now.Sub(s.Confirmed) > freshFor {
		return "the cluster's state is being confirmed."
	}
	return ""
}

// Back does not wait for a node where that would block its repair or its removal.
func (g gate) Back(pod topology.Member) bool {
	s, m := g.s, g.s.member(pod.Name)
	if m.UID == "" || s.failing(m) {
		// The guards still keep the others up.
		return m.Leaving || s.some(func(o member) bool { return o.Set == m.Set && o.changesVolume() })
	}
	if !m.Joined || s.leftOver() != "" {
		return false
	}
	return m.up() || m.Mark.State == disruption.Marked || !s.View.hasUsers()
}
