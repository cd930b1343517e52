package controller

import (
	"fmt"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
)

// gate lets a member restart with whatever its queues hold, since they come back
// with it. A drain is a guard and no part of an operation: it may last for days,
// and must not keep another member from being repaired.
type gate struct{ Snapshot }

type candidate struct {
	Snapshot

	m topology.Member
}

var guards = map[disruption.Action][]disruption.Guard[candidate]{
	disruption.Restart: {{Name: "EveryOtherMemberIsUp", Holds: everyOtherMemberIsUp}},
	disruption.Remove:  {{Name: "AMemberThatStaysIsUp", Holds: aMemberThatStaysIsUp}, {Name: "QueuesAreEmpty", Holds: queuesAreEmpty}},
}

func (g gate) Down(m topology.Member) bool     { return !g.Pods[m.Name].Ready }
func (gate) Rank(topology.Member) int          { return 0 }
func (gate) Unprepared(topology.Member) string { return "" }
func (g gate) Back(m topology.Member) bool     { return g.serves(m) }

func (g gate) Block(m topology.Member) *disruption.Block {
	return disruption.Check(guards[m.Mark.Action], candidate{g.Snapshot, m})
}

func everyOtherMemberIsUp(c candidate) (bool, string) {
	for _, other := range c.Members {
		if other.Name != c.m.Name && !other.Leaving && !c.serves(other) {
			return false, other.Name + " is not ready."
		}
	}
	return true, ""
}

func aMemberThatStaysIsUp(c candidate) (bool, string) {
	return c.Pods[c.m.Name].Order != "" || c.othersServe(c.m), "no member that stays is ready to take its place."
}

func queuesAreEmpty(c candidate) (bool, string) {
	pod, hasPod := c.Pods[c.m.Name]
	volume, hasVolume := c.Volumes[c.m.Name]
	switch {
	case !hasVolume:
		// A pod that starts after all does so with its inputs off.
		takesNoEvents := pod.Order != "" && !c.m.Started
		return !hasPod || takesNoEvents, "its volume is being bound."
	case !hasPod:
		return volume.Drained != nil, "it has no pod, and its volume may hold events. Let the pod start."
	case volume.Drained != nil && volume.Drained.Order == pod.Order:
		return true, ""
	case pod.Status == nil:
		return false, fmt.Sprintf("it does not answer, and its volume may hold events. Let the pod start. Or, to leave the events on the volume, annotate the pod with %s=%s.",
			wellknown.AnnotationReleased, disruption.Remove)
	}
	var waiting int64
	for _, p := range pod.Status.Pipelines {
		waiting += p.Waiting
	}
	if waiting == 0 {
		return false, "it is stopping its inputs."
	}
	return false, fmt.Sprintf("%s in its queues. If that lasts, mend the output, or raise replicas again.", eventsWait(waiting))
}

func eventsWait(events int64) string {
	if events == 1 {
		return "1 event waits"
	}
	return fmt.Sprintf("%d events wait", events)
}
