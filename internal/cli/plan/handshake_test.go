package plan

import (
	"slices"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/controller/disruption"
	provider "holdfast.dev/holdfast/internal/controller/topology"
)

// A standInGate ranks as the plan does, and blocks nothing.
type standInGate struct{ *planner }

func (g standInGate) Down(m provider.Member) bool           { return !live.PodReady(g.parts.Pod(m.Name)) }
func (g standInGate) Rank(m provider.Member) int            { return g.rank(g.parts.Pod(m.Name)) }
func (standInGate) Block(provider.Member) *disruption.Block { return nil }
func (standInGate) Unprepared(provider.Member) string       { return "" }
func (standInGate) Back(provider.Member) bool               { return true }

// carriedOut returns the plan's steps in the order that the provider gives them.
// The plugin does not link the provider, and so has the order a second time.
func (f *planner) carriedOut(after rendering) []Step {
	steps := slices.DeleteFunc(slices.Clone(f.Steps), func(s Step) bool { return s.Verb != Add })
	var left []provider.Member
	for _, set := range after.topology.StatefulSets {
		for _, pod := range f.parts.Pods {
			i := slices.IndexFunc(f.Steps, func(s Step) bool { return s.Member == pod.Name })
			if i >= 0 && pod.Labels[wellknown.LabelStatefulSet] == set.Name {
				action := disruption.Action(f.Steps[i].Verb)
				left = append(left, provider.Member{Name: pod.Name, Set: set.Name, Mark: disruption.Mark{Action: action}, Leaving: action == disruption.Remove})
			}
		}
	}
	for len(left) > 0 {
		for i, m := range left {
			// A StatefulSet resource marks only its highest for removal.
			if m.Mark.Action == disruption.Restart || i == len(left)-1 || left[i+1].Set != m.Set {
				left[i].Mark.State = disruption.Marked
			}
		}
		move, _ := provider.NextMove(provider.State{Members: left}, standInGate{f})
		steps = append(steps, f.Steps[slices.IndexFunc(f.Steps, func(s Step) bool { return s.Member == move.Operation.Pod })])
		left = slices.DeleteFunc(left, func(m provider.Member) bool { return m.Name == move.Operation.Pod })
	}
	return steps
}
