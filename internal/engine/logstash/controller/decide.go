package controller

import (
	"fmt"
	"time"

	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
)

// A Decision is the next step for a Logstash, or what it waits for.
type Decision = topology.Decision[Action]

// An Action is one write. Only one of its fields is set.
type Action struct {
	// WriteBundle brings the Secret with the pipelines up to date.
	WriteBundle bool
	// Order begins a pod's drain or, with no value, ends it.
	Order *Assignment[string]
	// Proof marks a volume as drained or, with no value, removes that mark.
	Proof *Assignment[*Proof]
}

// An Assignment gives a value to a member's pod or volume.
type Assignment[T any] struct {
	Pod   string
	Value T
}

// Decide returns the one thing to do next for the members in s.
func Decide(s Snapshot) Decision {
	if s.Spec.Paused {
		// A pause does not keep a pod from starting, and from filling its queues again.
		return s.withdrawProofs()
	}
	return topology.First(s.withdrawProofs, s.writeBundle, s.advanceDrains, s.handshake)
}

func (s Snapshot) withdrawProofs() Decision {
	for _, m := range s.Members {
		if s.proofIsVoid(m) {
			return Decision{Name: "ReuseVolume", Action: Action{Proof: &Assignment[*Proof]{Pod: m.Name}}}
		}
	}
	return Decision{}
}

func (s Snapshot) writeBundle() Decision {
	if !s.BundleDue {
		return Decision{}
	}
	return Decision{Name: "WritePipelines", Action: Action{WriteBundle: true}}
}

func (s Snapshot) advanceDrains() Decision {
	for _, m := range s.Members {
		if d := s.advanceDrain(m); d.Acts() {
			return d
		}
	}
	return Decision{}
}

func (s Snapshot) handshake() Decision {
	move, wait := topology.NextMove(s.State, gate{s})
	if move != nil {
		return Decision{Name: string(move.Kind), Move: move}
	}
	return Decision{Wait: wait}
}

// stays reports whether both the topology and the StatefulSet resource want a member.
// A mark alone does not tell, because the resource may withdraw one and make it again.
func stays(m topology.Member) bool { return !m.Leaving && m.Mark.Action != disruption.Remove }

// proofIsVoid reports whether a volume that is marked as drained may take events again:
// its member stays, or its pod no longer has the order that led to the proof.
func (s Snapshot) proofIsVoid(m topology.Member) bool {
	proof := s.Volumes[m.Name].Drained
	if proof == nil {
		return false
	}
	pod, hasPod := s.Pods[m.Name]
	orderChanged := hasPod && pod.Order != proof.Order
	return stays(m) || orderChanged
}

// advanceDrain takes a member through its drain, or back out of it.
func (s Snapshot) advanceDrain(m topology.Member) Decision {
	pod, hasPod := s.Pods[m.Name]
	volume, hasVolume := s.Volumes[m.Name]
	toBeRemoved := m.Mark.Action == disruption.Remove && m.Leaving
	switch {
	case !hasPod || m.Terminating:
	case stays(m) && pod.Order != "":
		return Decision{Name: "EndDrain", Event: m.Name + " stays, and takes events again.", Action: Action{Order: &Assignment[string]{Pod: m.Name}}}
	case toBeRemoved && pod.Order == "" && s.othersServe(m):
		order := &Assignment[string]{Pod: m.Name, Value: s.Now.UTC().Format(time.RFC3339Nano)}
		return Decision{Name: "BeginDrain", Event: m.Name + " is to stop its inputs and empty its queues.", Action: Action{Order: order}}
	case hasVolume && volume.Drained == nil && pod.drained():
		proof := &Assignment[*Proof]{Pod: m.Name, Value: &Proof{Order: pod.Order}}
		for _, p := range pod.Status.Pipelines {
			proof.Value.DeadLetterBytes += p.DeadLetterBytes
		}
		return Decision{Name: "Drained", Event: fmt.Sprintf("The queues of %s are empty.", m.Name), Action: Action{Proof: proof}}
	}
	return Decision{}
}

// drained reports whether the agent has finished the drain that the pod is now ordered to do.
func (p Pod) drained() bool {
	if p.Order == "" || p.Status == nil {
		return false
	}
	return p.Status.Drain == p.Order && p.Status.Drained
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

// serves reports whether a member takes events. With no report from its agent, the
// pod's readiness decides.
func (s Snapshot) serves(m topology.Member) bool {
	pod := s.Pods[m.Name]
	agentAgrees := pod.Status == nil || pod.Status.Serving
	return pod.Ready && pod.Order == "" && agentAgrees
}
