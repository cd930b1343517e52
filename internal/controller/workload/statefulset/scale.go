package statefulset

import (
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
)

// annotationStoppedReplicas, on a native set that is held stopped, is how many
// members it had. They all come back, for none has been through the handshake.
const annotationStoppedReplicas = "holdfast.dev/stopped-replicas"

func stoppedSize(set *appsv1.StatefulSet) (int32, bool) {
	n, err := strconv.ParseInt(set.Annotations[annotationStoppedReplicas], 10, 32)
	return int32(n), err == nil && n >= 0
}

// checkOrdinals refuses a move that no single range of ordinals could bridge.
func checkOrdinals(s *snapshot) *condition.Finding {
	have, want := s.current(), s.wanted()
	touch := want.start <= have.end && have.start <= want.end
	if have.size() == 0 || want.size() == 0 || touch {
		return nil
	}
	return &condition.Finding{Reason: "OrdinalsTooFar", Message: fmt.Sprintf(
		"Members %d to %d cannot become members %d to %d one at a time. Move ordinals.start in steps of at most replicas, or scale to zero first.",
		have.start, have.end-1, want.start, want.end-1)}
}

// goal is the wanted ordinals, unless they are refused.
func (s *snapshot) goal() span {
	if checkOrdinals(s) != nil {
		return s.current()
	}
	return s.wanted()
}

func scale(s *snapshot, to span) step {
	return edit("Scale", s.native, func(set *appsv1.StatefulSet) { setSpan(set, to) }).
		withEvent("Scaled StatefulSet %q from %d to %d replicas", s.name(), s.current().size(), to.size())
}

// scaleUp adds members, all at once, and stops or resumes a held set.
func scaleUp(s *snapshot, _ plan, d *decision) []step {
	have, want := s.current(), s.goal()
	stopped, wasHeld := stoppedSize(s.native)
	isStopped := wasHeld && have.size() == 0
	switch {
	case s.hold() != "" && !isStopped:
		return []step{edit("Stop", s.native, func(set *appsv1.StatefulSet) {
			if !wasHeld {
				set.Annotations[annotationStoppedReplicas] = strconv.Itoa(int(have.size()))
			}
			setSpan(set, span{have.start, have.start})
		}).withEvent("Stopped StatefulSet %q: %s", s.name(), s.hold())}
	case s.hold() == wellknown.HoldServiceStopped:
		// That is as its owner wants it, and no wait.
		return nil
	case s.hold() != "":
		d.wait("HeldStopped", "The set is held stopped: %s.", s.hold())
		return nil
	case wasHeld:
		return []step{edit("Resume", s.native, func(set *appsv1.StatefulSet) {
			delete(set.Annotations, annotationStoppedReplicas)
			setSpan(set, span{have.start, have.start + stopped})
		}).withEvent("Resumed StatefulSet %q with %d replicas", s.name(), stopped)}
	}

	// A new member would get no pod yet, and a gate would wait for it to be up.
	if _, stuck := s.firstLackingVolume(); stuck {
		return nil
	}
	if have.size() == 0 {
		have = span{want.start, want.start}
	}
	joining := s.claimsWhere(func(c claim) bool {
		return want.has(c.ordinal) && !have.has(c.ordinal) && templateNamed(s.native, c.template) != nil
	})
	if steps := replaceStaleClaims(s, joining, d); len(steps) > 0 {
		return steps
	}
	if to := reach(s, have, want, d); to != s.current() {
		return []step{scale(s, to)}
	}
	return nil
}

// reach widens have towards want, as far as members can start.
func reach(s *snapshot, have, want span, d *decision) span {
	if want.size() == 0 {
		return have
	}
	for have.end < want.end && canJoin(s, have.end, d) {
		have.end++
	}
	for have.start > want.start && canJoin(s, have.start-1, d) {
		have.start--
	}
	return have
}

func canJoin(s *snapshot, ordinal int32, d *decision) bool {
	if slices.ContainsFunc(s.strangers, func(o stranger) bool { return o.ordinal == ordinal }) {
		return false
	}
	// A removal is final: the member that comes back is a new pod.
	if m, ok := s.pod(ordinal); ok && s.native != nil && disruption.MarkOf(m.Pod).State == disruption.Taken {
		d.wait("ScalingUp", "Waiting for the removed pod %s to stop before its member starts again.", m.Name)
		return false
	}
	for _, c := range s.claimsOf(ordinal) {
		switch {
		case s.native != nil && templateNamed(s.native, c.template) == nil:
		case c.DeletionTimestamp != nil, s.mustReplace(c):
			d.wait("ScalingUp", "Waiting for the old claim %q to go before %s starts.", c.Name, s.podName(ordinal))
			return false
		case s.mustAsk(c):
			d.waits.Add(s.staleVolume(c))
			return false
		}
	}
	return true
}

// leaving returns the next member to remove: the highest of those above the
// goal, or else the lowest of those below it. None leaves before all that are
// wanted have joined, for they may never.
func (s *snapshot) leaving() (int32, bool) {
	have, want := s.current(), s.goal()
	switch {
	case have.size() == 0 || s.hold() != "":
		return 0, false
	case want.size() == 0:
		return have.end - 1, true
	case want.start < have.start || want.end > have.end:
		return 0, false
	case have.end > want.end:
		return have.end - 1, true
	}
	return have.start, have.start < want.start
}

// removeMember takes an edge member out of the set. Its claims are marked
// first: a crash in between must not leave them looking current.
func removeMember(s *snapshot, ordinal int32) []step {
	to := s.current()
	if ordinal == to.end-1 {
		to.end--
	} else {
		to.start++
	}
	var steps []step
	if to.size() > 0 {
		steps = s.markStale(s.claimsOf(ordinal))
	}
	return append(steps, scale(s, to))
}

// finishRemovals removes a member that is taken, whatever the spec says now.
func finishRemovals(s *snapshot, _ plan, _ *decision) []step {
	have := s.current()
	for _, ordinal := range []int32{have.end - 1, have.start} {
		m, ok := s.pod(ordinal)
		mark := disruption.MarkOf(m.Pod)
		removalIsFinal := mark.State == disruption.Taken && mark.Action == disruption.Remove
		if ok && have.has(ordinal) && removalIsFinal {
			return removeMember(s, ordinal)
		}
	}
	return nil
}
