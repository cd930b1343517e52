package controller

import (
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
func (s Snapshot) disrupt() Step {
	state, deferred := s.withoutDeferredMarks()
	if state.Record.Operation == nil {
		// Opening it is for keepBudget, which knows the cluster's health.
		state.BudgetHeld = false
	}
	move, waiting := topology.NextMove(state, gate{s})
	if move == nil {
		st := s.confirm()
		if st.Wait = waiting; waiting == nil {
			st.Wait = deferred
		}
		return st
	}
	st := Step{Name: string(move.Kind), Move: move}
	if move.Kind == topology.Release {
		st.Grave = true
		return st.saying("Released %s, to %s it.", move.Operation.Pod, move.Operation.Kind)
	}
	return st
}

// withoutDeferredMarks hides from the handshake what must not slip into an
// upgrade, and a removal that is held: the restart behind it may be its cure.
func (s Snapshot) withoutDeferredMarks() (topology.State, *condition.Finding) {
	state := s.State
	state.Members = slices.Clone(s.Members)
	var waiting *condition.Finding
	for i, m := range s.members {
		if m.Mark.State != disruption.Marked || s.Disrupting(m.Member) {
			continue
		}
		if s.yieldsToUpgrade(m) {
			waiting = finding("Upgrading", "Other restarts and removals wait until the upgrade has finished.")
			state.Members[i].Mark = disruption.Mark{}
		} else if m.Mark.Action != disruption.Remove {
			continue
		} else if b := (gate{s}).Block(m.Member); b != nil {
			waiting = finding(b.Guard, "Waiting to remove %s: %s", m.Name, b.Why)
			state.Members[i].Mark = disruption.Mark{}
		}
	}
	return state, waiting
}

// windDown calls off an operation that a pause has overtaken, or sees it end.
func (s Snapshot) windDown() Step {
	op := s.Record.Operation
	if op == nil {
		return Step{}
	}
	move, _ := topology.NextMove(s.State, gate{s})
	m := s.member(op.Pod)
	if move != nil && move.Kind == topology.Finish || s.Disrupting(m.Member) && m.Mark.State < disruption.Released {
		return Step{Name: string(topology.Finish), Move: &topology.Move{Kind: topology.Finish, Operation: *op}}
	}
	return Step{}
}

// mendLeaver replaces the pod of a leaving member that cannot start on an old
// template. It is marked for removal, so nothing else would, and it may hold
// the last copy of a shard.
func (s Snapshot) mendLeaver() Step {
	for _, m := range s.members {
		stuck := m.Mark.Action == disruption.Remove && m.Mark.State == disruption.Marked && !m.Terminating && m.ID == "" && s.failing(m)
		if stuck && !m.Ephemeral && !m.blank() && s.outdated(m) && s.Now.Sub(m.Since) > time.Minute {
			return Step{Name: "DeletePod", Grave: true, Delete: m.Name}.saying("Restarted %s on the present template, so that it can hand over what it holds.", m.Name)
		}
	}
	return Step{}
}

// hollow reports whether a member neither holds anything nor is about to.
func (s Snapshot) hollow(m member) bool {
	return m.ID == "" && (m.blank() || s.failing(m) && (s.unformed() || m.Ephemeral && !m.Ran))
}

// going reports whether a member is being taken down.
func (s Snapshot) going(m member) bool {
	return m.UID != "" && (s.Disrupting(m.Member) || m.Mark.State >= disruption.Released)
}

// preparing reports whether it is time to take a member's work from it.
func (s Snapshot) preparing(m member) bool {
	return s.Disrupting(m.Member) && s.BudgetClosed && m.Mark.State == disruption.Marked && !m.Terminating
}

// confirm reads the view anew for a member whose shards and vote are taken care of.
func (s Snapshot) confirm() Step {
	if s.View == nil || !s.some(func(m member) bool { return s.preparing(m) && s.unmoved(m) == "" }) {
		return Step{}
	}
	return s.send("Confirm", Command{})
}

// unmoved says which of a member's shards or votes has yet to move.
func (s Snapshot) unmoved(m member) string {
	if why := s.unshed(m); why != "" {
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
	case s.hollow(m):
		return true
	case m.ID != "":
		return false
	case m.forgets():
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
	// A cluster that is merely overloaded is not silent for so long.
	dead := s.Heard && s.Now.Sub(s.Lost) > startPatience && s.failing(m)
	return !m.Ready && m.Failure != "" || dead && (!m.Ready || !s.Silences[m.UID].NoManager.IsZero())
}

// Rank puts data nodes first and the elected manager last. In an upgrade, a
// manager then never leads nodes that are older than itself for long.
func (g gate) Rank(pod topology.Member) int {
	switch m := g.s.member(pod.Name); {
	case !m.up():
		return -1
	case m.changesVolume() && g.s.some(func(o member) bool { return o.Set == m.Set && !o.Joined }):
		// That one may be waiting for this.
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
	if c.Disrupting(pod) && (!c.removal() || c.View != nil && c.View.recovering()) {
		// The rest come and go with every new index. Unprepared waits them out.
		return disruption.Check(clusterGuards, c)
	}
	return disruption.Check(slices.Concat(clusterGuards, shardGuards), c)
}

func (g gate) Unprepared(pod topology.Member) string {
	s, m := g.s, g.s.member(pod.Name)
	if (candidate{Snapshot: s, it: m}).holdsNothing() {
		return ""
	}
	if why := s.unmoved(m); why != "" {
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
	return m.Joined && s.leftOver() == "" && (m.up() || m.Mark.State == disruption.Marked || !s.View.hasUsers())
}
