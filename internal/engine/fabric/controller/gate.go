package controller

import (
	"fmt"
	"strings"

	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
)

// An Organisation is what the other peers of one say.
type Organisation struct {
	// Holder names another peer that has the turn.
	Holder string
	// Down says of each peer that serves nothing why, and Impaired of each that has
	// lost a channel. A peer that has never served is in neither.
	Down, Impaired []string
	// Nodes are those of the pods that have one, by pod.
	Nodes map[string]string
}

const (
	guardOthersUp = "EveryOtherPeerIsUp"
	guardTurn     = "ItIsThisPeersTurn"
)

// stopGuards hold before a peer that serves is stopped, for whatever reason.
var stopGuards = []disruption.Guard[Snapshot]{
	{Name: "NoMoreChangesAreComing", Holds: func(s Snapshot) (bool, string) {
		return !s.Now.Before(s.Vault.Changed.Add(s.Settle)), "its identity has just changed, and an edit may have come with it."
	}},
	{Name: "ItWouldComeBack", Holds: func(s Snapshot) (bool, string) {
		if s.NoReturn != "" {
			return false, s.NoReturn + "."
		}
		if s.Vault.Current == nil {
			return false, "there is no identity to start with."
		}
		lacking := s.Vault.Current.Lacks(s.Params.RequiredHosts)
		return len(lacking) == 0, fmt.Sprintf("its TLS certificate is not yet valid for %s.", strings.Join(lacking, ", "))
	}},
	{Name: guardOthersUp, Holds: everyOtherPeerIsUp},
	{Name: guardTurn, Holds: func(s Snapshot) (bool, string) {
		return s.HasTurn, fmt.Sprintf("it is the turn of %s.", s.Organisation.Holder)
	}},
}

func everyOtherPeerIsUp(s Snapshot) (bool, string) {
	const remedy = "%s. Mend that peer or delete its claim; or, to go on regardless, delete this peer's pod."
	switch o := s.Organisation; {
	case o == nil:
		return false, ""
	case len(o.Down) > 0:
		return false, fmt.Sprintf(remedy, o.Down[0])
	// Two peers that have each lost a channel would wait for each other.
	case len(o.Impaired) > 0 && len(s.lostChannels()) == 0:
		return false, fmt.Sprintf(remedy+" If that peer is to do without the channel, set holdfast.dev/forget-channels on its claim.", o.Impaired[0])
	}
	return true, ""
}

// clearTheWay returns the step that lifts a block, where there is one.
func clearTheWay(s Snapshot, b *disruption.Block) (Step, bool) {
	switch {
	case b == nil:
	case b.Guard == guardOthersUp && s.Organisation == nil:
		return Step{Consult: true}, true
	case b.Guard == guardTurn && s.Organisation.Holder == "":
		return Step{Name: stepTakeTurn}, true
	}
	return Step{}, false
}

// needed reports whether an eviction would take a second peer of the organisation down.
func (s Snapshot) needed() bool { return s.OtherDown && s.Peer.Ready }

// shield closes the budget of a peer that is needed. The handshake opens it again.
func shield(s Snapshot) Step {
	if !s.needed() || s.BudgetHeld || s.BudgetClosed {
		return Step{}
	}
	return Step{Name: string(topology.CloseBudget), Move: &topology.Move{Kind: topology.CloseBudget, Why: "another peer of the organisation is down"}}
}

// gate judges the one member.
type gate struct{ s Snapshot }

func (g gate) Down(topology.Member) bool               { return g.s.Peer.down() }
func (gate) Rank(topology.Member) int                  { return 0 }
func (gate) Unprepared(topology.Member) string         { return "" }
func (g gate) Back(topology.Member) bool               { return g.s.Peer.up() }
func (g gate) Block(topology.Member) *disruption.Block { return disruption.Check(stopGuards, g.s) }

// restart runs the handshake. A new identity is no part of the pod's template, so
// the peer is taken for marked when it runs an old one: whichever reason comes
// first, the one new pod has both.
func restart(s Snapshot) Step {
	state, m := s.State, s.member()
	if m.Mark.State == disruption.Unmarked && s.runsOldIdentity() {
		m.Mark = disruption.Mark{State: disruption.Marked, Action: disruption.Restart, Reason: disruption.Outdated}
	}
	state.Members, state.Marking = []topology.Member{m}, ""
	if s.needed() && s.Record.Operation == nil {
		// The hold is the shield's, and not one that an operation has left.
		state.BudgetHeld = false
	}

	if m.Mark.State == disruption.Marked && !m.Terminating {
		if !s.TemplateCurrent {
			return wait("Restarting", "Waiting to restart %s until all of the edit has arrived.", m.Name)
		}
		if !s.Peer.down() {
			if st, ok := clearTheWay(s, gate{s}.Block(m)); ok {
				return st
			}
		}
	}
	move, waiting := topology.NextMove(state, gate{s})
	if move == nil {
		return Step{Wait: waiting}
	}
	st := Step{Name: string(move.Kind), Move: move}
	if move.Kind == topology.Release {
		st.Event = fmt.Sprintf("Restarting %s.", m.Name)
	}
	return st
}
