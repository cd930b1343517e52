package controller

import (
	"fmt"
	"time"

	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
)

// A Step is one act, or else what is waited for, or neither.
type Step struct {
	Name, Event string

	Bundle bool
	// An Order with no value ends a drain, and a Proof with none is withdrawn.
	Order *Assignment[string]
	Proof *Assignment[*Proof]
	Move  *topology.Move

	Wait *condition.Finding
}

// An Assignment gives a value to a member's pod or volume.
type Assignment[T any] struct {
	Pod   string
	Value T
}

// Decide returns the one thing to do next for the members in s.
func Decide(s Snapshot) Step {
	// A pause does not keep a pod from starting, and from filling its queues again.
	for _, m := range s.Members {
		if s.proofIsVoid(m) {
			return Step{Name: "ReuseVolume", Proof: &Assignment[*Proof]{Pod: m.Name}}
		}
	}
	if s.Spec.Paused {
		return Step{}
	}
	if s.BundleDue {
		return Step{Name: "WritePipelines", Bundle: true}
	}
	for _, m := range s.Members {
		if st := s.keepDrain(m); st.Name != "" {
			return st
		}
	}
	move, wait := topology.NextMove(s.State, gate{s})
	if move != nil {
		return Step{Name: string(move.Kind), Move: move}
	}
	return Step{Wait: wait}
}

// stays allows for the StatefulSet resource to withdraw a mark and make it again.
func stays(m topology.Member) bool { return !m.Leaving && m.Mark.Action != disruption.Remove }

// proofIsVoid keeps a proof to the time between the end of a drain and the end of its order.
func (s Snapshot) proofIsVoid(m topology.Member) bool {
	pod, hasPod := s.Pods[m.Name]
	proof := s.Volumes[m.Name].Drained
	return proof != nil && (stays(m) || hasPod && pod.Order != proof.Order)
}

// keepDrain takes a member through its drain, or back out of it.
func (s Snapshot) keepDrain(m topology.Member) Step {
	pod, hasPod := s.Pods[m.Name]
	volume, hasVolume := s.Volumes[m.Name]
	switch {
	case !hasPod || m.Terminating:
	case stays(m) && pod.Order != "":
		return Step{Name: "EndDrain", Event: m.Name + " stays, and takes events again.", Order: &Assignment[string]{Pod: m.Name}}
	case m.Mark.Action == disruption.Remove && m.Leaving && pod.Order == "" && s.othersServe(m):
		order := &Assignment[string]{Pod: m.Name, Value: s.Now.UTC().Format(time.RFC3339Nano)}
		return Step{Name: "BeginDrain", Event: m.Name + " is to stop its inputs and empty its queues.", Order: order}
	case hasVolume && volume.Drained == nil && pod.drained():
		proof := &Proof{Order: pod.Order}
		for _, p := range pod.Status.Pipelines {
			proof.DeadLetterBytes += p.DeadLetterBytes
		}
		return Step{Name: "Drained", Event: fmt.Sprintf("The queues of %s are empty.", m.Name), Proof: &Assignment[*Proof]{Pod: m.Name, Value: proof}}
	}
	return Step{}
}

// drained is the agent's answer to this very order.
func (p Pod) drained() bool {
	return p.Order != "" && p.Status != nil && p.Status.Drain == p.Order && p.Status.Drained
}

// othersServe reports whether m's inputs can close without an outage.
func (s Snapshot) othersServe(m topology.Member) bool {
	for _, other := range s.Members {
		if !other.Leaving && s.serves(other) {
			return true
		}
	}
	return s.Wanted() == 0 || !s.Pods[m.Name].Ready
}

// serves takes Kubernetes' word where the agent has not been heard.
func (s Snapshot) serves(m topology.Member) bool {
	pod := s.Pods[m.Name]
	return pod.Ready && pod.Order == "" && (pod.Status == nil || pod.Status.Serving)
}
