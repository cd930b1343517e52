package topology

import (
	"cmp"
	"slices"

	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/record"
)

// A Gate is an engine's judgement of which member may go down. It does no I/O.
type Gate interface {
	// Down reports whether a member does no work and holds nothing that a
	// restart would lose. Its restart waits for nothing, since the edit may be
	// the one that repairs it.
	Down(m Member) bool
	// Rank orders members for restart, lowest first.
	Rank(m Member) int
	// Block returns the guard that keeps a member up, or nil.
	Block(m Member) *disruption.Block
	// Unprepared says what the engine has yet to do for a member that is being
	// disrupted, or nothing when it may go.
	Unprepared(m Member) string
	// Back reports whether a restarted member does its job again.
	Back(m Member) bool
}

// A MoveKind is one of the gate's steps in the handshake.
type MoveKind string

// The moves.
const (
	Begin       MoveKind = "BeginDisruption"
	CloseBudget MoveKind = "CloseBudget"
	Release     MoveKind = "ReleaseMember"
	Finish      MoveKind = "FinishDisruption"
	OpenBudget  MoveKind = "OpenBudget"
)

// A Move is the next step in the handshake.
type Move struct {
	Kind      MoveKind
	Operation record.Operation
	// Why is shown on a budget that is closed for another cause than an operation.
	Why string
}

// NextMove returns the gate's next step, or what it waits for, or neither.
func NextMove(s State, g Gate) (*Move, *condition.Finding) {
	if s.Record.Operation != nil {
		return continueOperation(s, g, *s.Record.Operation)
	}
	var wait *condition.Finding
	if m, ok := pick(s, g); ok {
		wait = whyNotBegin(s, g, m)
		if wait == nil {
			return &Move{Kind: Begin, Operation: record.Operation{Kind: string(m.Mark.Action), Pod: m.Name, UID: m.UID}}, nil
		}
	}
	if s.BudgetHeld {
		return &Move{Kind: OpenBudget}, nil
	}
	return nil, wait
}

// pick returns the marked member that should go first.
func pick(s State, g Gate) (Member, bool) {
	marked := slices.DeleteFunc(slices.Clone(s.Members), func(m Member) bool {
		// A StatefulSet resource may ask for fewer members than the topology does. It may
		// have got an edit first, or not yet have adopted a member's volume.
		stillWanted := m.Mark.Action == disruption.Remove && !m.Leaving
		alreadyRestarting := m.Mark.Action == disruption.Restart && m.Terminating
		return m.Mark.State != disruption.Marked || stillWanted || alreadyRestarting
	})
	if len(marked) == 0 {
		return Member{}, false
	}
	slices.Reverse(marked)
	return slices.MinFunc(marked, func(a, b Member) int {
		return cmp.Or(cmp.Compare(urgencyOf(b, g), urgencyOf(a, g)), cmp.Compare(g.Rank(a), g.Rank(b)))
	}), true
}

// An urgency orders the marked members. The highest goes first.
type urgency int

const (
	ordinaryRestart urgency = iota
	// A removal may make a restart needless.
	removal
	// A repair restarts a member that is down, which a removal may be waiting for.
	repair
)

func urgencyOf(m Member, g Gate) urgency {
	switch {
	case isRepair(m, g):
		return repair
	case m.Mark.Action == disruption.Remove:
		return removal
	}
	return ordinaryRestart
}

// isRepair is false for a move: a member that is down may still have the only copy of some data.
func isRepair(m Member, g Gate) bool {
	return m.Mark.Action == disruption.Restart && !m.Moves() && g.Down(m)
}

// whyNotBegin returns what keeps a marked member's operation from beginning, or nil.
func whyNotBegin(s State, g Gate, m Member) *condition.Finding {
	if urgencyOf(m, g) == ordinaryRestart && s.Marking != "" {
		return s.awaitsMarks()
	}
	if isRepair(m, g) {
		return nil
	}
	if wait := s.awaitsProof(m); wait != nil {
		return wait
	}
	b := g.Block(m)
	if b == nil {
		return nil
	}
	return condition.Findingf(b.Guard, "Waiting to %s %s: %s", m.Mark.Action, m.Name, b.Why)
}

func (s State) awaitsMarks() *condition.Finding {
	if s.Marking == "" {
		return nil
	}
	return condition.Findingf("Restarting", "Restarting the members, as StatefulSet %s marks their pods.", s.Marking)
}

func continueOperation(s State, g Gate, op record.Operation) (*Move, *condition.Finding) {
	isRemoval := op.Kind == string(disruption.Remove)
	reason, outcome := "Restarting", "come back"
	if isRemoval {
		reason, outcome = "Removing", "stop"
	}
	move := func(k MoveKind) (*Move, *condition.Finding) { return &Move{Kind: k, Operation: op}, nil }
	wait := func(format string, args ...any) (*Move, *condition.Finding) {
		return nil, condition.Findingf(reason, format, args...)
	}
	m, isMember := s.Member(op.Pod)
	next, isMarked := pick(s, g)
	// Another member's repair or removal need not wait for this member to come back.
	overtaken := isMarked && !s.Disrupting(next) && urgencyOf(next, g) > ordinaryRestart
	replaced := m.UID != op.UID
	// A new volume that does not work is given up by moving again.
	superseded := overtaken || m.Moves()
	isOver := func() bool { return isRemoval || g.Back(m) || superseded }
	everyBudgetAsked := s.BudgetHeld && !s.budgetSkipped

	switch {
	case !isMember, replaced && isOver():
		return move(Finish)
	case replaced, m.Terminating, m.Mark.State >= disruption.Released:
		if overtaken && isRepair(next, g) {
			// A pod on a lost node never finishes terminating.
			return move(Finish)
		}
		return wait("Waiting for %s to %s.", m.Name, outcome)
	case string(m.Mark.Action) != op.Kind, s.awaitsProof(m) != nil:
		return move(Finish)
	case isRepair(m, g):
		return move(Release)
	case g.Block(m) != nil:
		// The member is needed after all, and returns to its work.
		return move(Finish)
	case !s.BudgetClosed && !everyBudgetAsked:
		return move(CloseBudget)
	case !s.BudgetClosed:
		return wait("Waiting to %s %s: the disruption budget is closing.", op.Kind, m.Name)
	case g.Unprepared(m) != "":
		return wait("Waiting to %s %s: %s", op.Kind, m.Name, g.Unprepared(m))
	}
	return move(Release)
}

// Relieved reports whether the engine should take a member's work from it, and
// give it none.
func (s State) Relieved(m Member) bool {
	beingPrepared := s.Disrupting(m) && s.BudgetClosed
	return m.Mark.State >= disruption.Released || beingPrepared
}
