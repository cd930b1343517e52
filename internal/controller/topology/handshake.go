package topology

import (
	"cmp"
	"fmt"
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
	m, ok := pick(s, g)
	var wait *condition.Finding
	if ok && urgency(m, g) == 0 && s.Marking != "" {
		wait = &condition.Finding{Reason: "Restarting", Message: fmt.Sprintf("Waiting for StatefulSet %s to say which pods must restart.", s.Marking)}
	} else if ok {
		if wait = blocked(m, g); wait == nil {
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
		// A StatefulSet resource may ask for fewer members than the topology: it has an
		// edit first, or has yet to find a volume to be its own.
		wanted := m.Mark.Action == disruption.Remove && !m.Leaving
		return m.Mark.State != disruption.Marked || wanted || m.Terminating && m.Mark.Action == disruption.Restart
	})
	if len(marked) == 0 {
		return Member{}, false
	}
	slices.Reverse(marked)
	return slices.MinFunc(marked, func(a, b Member) int {
		return cmp.Or(cmp.Compare(urgency(b, g), urgency(a, g)), cmp.Compare(g.Rank(a), g.Rank(b)))
	}), true
}

// urgency puts a repair before a removal, which may be waiting for it, and a
// removal before a restart, which it may make needless.
func urgency(m Member, g Gate) int {
	switch {
	case isRepair(m, g):
		return 2
	case m.Mark.Action == disruption.Remove:
		return 1
	}
	return 0
}

func isRepair(m Member, g Gate) bool { return m.Mark.Action == disruption.Restart && g.Down(m) }

func blocked(m Member, g Gate) *condition.Finding {
	if isRepair(m, g) {
		return nil
	}
	b := g.Block(m)
	if b == nil {
		return nil
	}
	return &condition.Finding{Reason: b.Guard, Message: fmt.Sprintf("Waiting to %s %s: %s", m.Mark.Action, m.Name, b.Why)}
}

func continueOperation(s State, g Gate, op record.Operation) (*Move, *condition.Finding) {
	removal := op.Kind == string(disruption.Remove)
	reason, outcome := "Restarting", "come back"
	if removal {
		reason, outcome = "Removing", "stop"
	}
	move := func(k MoveKind) (*Move, *condition.Finding) { return &Move{Kind: k, Operation: op}, nil }
	wait := func(format string, args ...any) (*Move, *condition.Finding) {
		return nil, &condition.Finding{Reason: reason, Message: fmt.Sprintf(format, args...)}
	}
	m, isMember := s.Member(op.Pod)
	next, isMarked := pick(s, g)
	overtaken := isMarked && !s.Disrupting(next) && urgency(next, g) > 0
	replaced := m.UID != op.UID

	switch {
	case !isMember, replaced && (removal || g.Back(m) || overtaken):
		return move(Finish)
	case replaced, m.Terminating, m.Mark.State >= disruption.Released:
		if overtaken && isRepair(next, g) {
			// A pod on a lost node never finishes terminating.
			return move(Finish)
		}
		return wait("Waiting for %s to %s.", m.Name, outcome)
	case string(m.Mark.Action) != op.Kind:
		return move(Finish)
	case isRepair(m, g):
		return move(Release)
	case g.Block(m) != nil:
		// The member is needed after all, and returns to its work.
		return move(Finish)
	case !s.BudgetClosed && (!s.BudgetHeld || s.budgetSkipped):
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
	return m.Mark.State >= disruption.Released || s.Disrupting(m) && s.BudgetClosed
}
