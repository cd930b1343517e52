package controller

import (
	"fmt"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
	"holdfast.dev/holdfast/internal/record"
)

// A Step is the one thing to do next, or the reason to wait. One with no name
// does nothing.
type Step struct {
	Name    string
	Event   string
	Warning bool
	Wait    *condition.Finding
	// Consult asks for the decision to be made again, with the other peers in it.
	Consult bool

	// These are what the steps that need more than their name are to write.
	Vault   *Vault
	Order   *Order
	Memory  *Memory
	Handled map[wellknown.Action]string
	Move    *topology.Move
}

// The steps that are known by their name.
const (
	stepCallCA     = "CallCA"
	stepPublish    = "PublishConnection"
	stepTakeTurn   = "TakeTurn"
	stepReturnTurn = "ReturnTurn"
	stepHold       = "StopPeer"
	stepResume     = "ResumePeer"
	stepLaunch     = "LaunchMigration"
	stepClearJobs  = "ClearJobs"
)

func (st Step) decided() bool { return st.Name != "" || st.Wait != nil || st.Consult }

func wait(reason, format string, args ...any) Step {
	return Step{Wait: &condition.Finding{Reason: reason, Message: fmt.Sprintf(format, args...)}}
}

// Decide returns the one thing to do next for the peer in s.
func Decide(s Snapshot) Step {
	st := noteChannels(s)
	switch {
	case st.decided():
	case s.Spec.Paused:
		st = wait("Paused", "The peer is paused: nothing is renewed, restarted or migrated.")
	case s.migrating():
		return migrate(s)
	default:
		for _, next := range []func(Snapshot) Step{resume, shield, keepIdentity, publish, takeNote, beginMigration, restart} {
			if st = next(s); st.decided() {
				break
			}
		}
	}
	// A turn is held only while it is used, so that no waiting peer holds up another.
	if st.Name == "" && !st.Consult && s.HasTurn && s.Record.Operation == nil && !s.migrating() {
		st.Name = stepReturnTurn
	}
	return st
}

func publish(s Snapshot) Step {
	if s.Published {
		return Step{}
	}
	return Step{Name: stepPublish}
}

// takeNote records what the peer has been seen to do, and the tokens that are done with.
func takeNote(s Snapshot) Step {
	m, handled := s.Memory, map[wellknown.Action]string{}
	if s.Peer.serving() {
		m.Served = s.Peer.Report.Identity
		if last := m.Migration; last != nil && last.Stuck {
			m.Migration = new(*last)
			m.Migration.Stuck = false
		}
	}
	for _, action := range []wellknown.Action{fabricpod.ActionEnroll, fabricpod.ActionReenroll} {
		t, pending := s.Pending(action)
		done := s.Vault.Answered[action] == t.Value && (s.Vault.Current == nil || m.Served == s.Vault.Current.ID())
		if pending && (done || s.cannotAnswer(action) != "") {
			handled[action] = t.Value
			if why := s.cannotAnswer(action); why != "" {
				return Step{Name: "RefusedToken", Warning: true, Event: why, Memory: &m, Handled: handled}
			}
		}
	}
	if len(handled) == 0 && m.Served == s.Memory.Served && m.Migration == s.Memory.Migration {
		return Step{}
	}
	return Step{Name: "TakeNote", Memory: &m, Handled: handled}
}

// record returns the record as a step leaves it, but for the engine's part.
func (st Step) record(r record.Record) record.Record {
	if m := st.Memory.Migration; m != nil && m.Result == running {
		// The migration takes the pod down, whatever was to.
		r.Operation = nil
	}
	return topology.WithHandled(r, st.Handled)
}
