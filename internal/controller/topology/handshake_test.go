package topology

import (
	"slices"
	"testing"

	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/record"
)

// fakeGate is an engine whose judgements are lists of names.
type fakeGate struct{ down, last, blocked, unprepared, away []string }

func (g fakeGate) Down(m Member) bool { return slices.Contains(g.down, m.Name) }
func (g fakeGate) Back(m Member) bool { return !slices.Contains(g.away, m.Name) }
func (g fakeGate) Rank(m Member) int  { return slices.Index(g.last, m.Name) }

func (g fakeGate) Block(m Member) *disruption.Block {
	if slices.Contains(g.blocked, m.Name) {
		return &disruption.Block{Guard: "Guard"}
	}
	return nil
}

func (g fakeGate) Unprepared(m Member) string {
	if slices.Contains(g.unprepared, m.Name) {
		return "not yet"
	}
	return ""
}

func TestNextMove(t *testing.T) {
	t.Parallel()
	restart := disruption.Mark{State: disruption.Marked, Action: disruption.Restart}
	remove := disruption.Mark{State: disruption.Marked, Action: disruption.Remove}
	released := disruption.Mark{State: disruption.Released, Action: disruption.Restart}
	none, b := disruption.Mark{}, []string{"b"}
	onB, onOldB := &record.Operation{Kind: "restart", Pod: "b", UID: "1"}, &record.Operation{Kind: "restart", Pod: "b", UID: "0"}

	for reason, c := range map[string]struct {
		a, b         disruption.Mark
		op           *record.Operation
		held, closed bool
		marking      string
		gate         fakeGate
		want         string
	}{
		"Nothing is marked.":                           {},
		"The highest ordinal goes first.":              {a: restart, b: restart, want: "BeginDisruption b"},
		"The engine's order outranks that.":            {a: restart, b: restart, gate: fakeGate{last: b}, want: "BeginDisruption a"},
		"So no restart begins before all are marked.":  {b: restart, marking: "db", want: "Restarting"},
		"A repair does.":                               {b: restart, marking: "db", gate: fakeGate{down: b}, want: "BeginDisruption b"},
		"A removal outranks a restart.":                {a: restart, b: remove, gate: fakeGate{last: b}, want: "BeginDisruption b"},
		"A repair outranks it, and passes the guards.": {a: restart, b: remove, gate: fakeGate{down: []string{"a"}, blocked: []string{"a"}}, want: "BeginDisruption a"},
		"A removal of a member that is down does not.": {b: remove, gate: fakeGate{down: b, blocked: b}, want: "Guard"},
		"A member that is wanted is not removed.":      {a: remove},
		"The budget closes first.":                     {b: restart, op: onB, want: "CloseBudget b"},
		"It must be in force.":                         {b: restart, op: onB, held: true, want: "Restarting"},
		"Then the engine prepares.":                    {b: restart, op: onB, held: true, closed: true, gate: fakeGate{unprepared: b}, want: "Restarting"},
		"Then the member is released.":                 {b: restart, op: onB, held: true, closed: true, want: "ReleaseMember b"},
		"A guard that fails half way cancels.":         {b: restart, op: onB, held: true, closed: true, gate: fakeGate{blocked: b}, want: "FinishDisruption b"},
		"So does a mark that is withdrawn.":            {b: none, op: onB, held: true, closed: true, want: "FinishDisruption b"},
		"No second member goes meanwhile.":             {a: restart, b: released, op: onB, held: true, closed: true, want: "Restarting"},
		"Nor before the first is back.":                {a: restart, op: onOldB, gate: fakeGate{away: b}, want: "Restarting"},
		"A revert reaches one that never comes back.":  {b: restart, op: onOldB, gate: fakeGate{away: b, down: b}, want: "FinishDisruption b"},
		"The operation ends when it is back.":          {a: restart, op: onOldB, want: "FinishDisruption b"},
		"The budget opens while a roll is held up.":    {a: restart, held: true, gate: fakeGate{blocked: []string{"a"}}, want: "OpenBudget "},
	} {
		s := State{
			Members: []Member{{Name: "a", UID: "1", Mark: c.a}, {Name: "b", UID: "1", Mark: c.b, Leaving: c.b == remove}},
			Record:  record.Record{Operation: c.op}, BudgetHeld: c.held, BudgetClosed: c.closed, Marking: c.marking,
		}
		var got string
		if move, wait := NextMove(s, c.gate); move != nil {
			got = string(move.Kind) + " " + move.Operation.Pod
		} else if wait != nil {
			got = wait.Reason
		}
		if got != c.want {
			t.Errorf("%s Got %q, want %q.", reason, got, c.want)
		}
	}
}
