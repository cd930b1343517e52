// Package disruption is the handshake by which a StatefulSet resource and its
// gate agree on which pod may go down. Both sides use it. It knows no engine.
//
// The resource marks a pod, the gate releases it, and the resource takes it.
// Every step is a compare-and-swap on the pod as the caller read it, so a stale
// read ends in a conflict and never in a wrong step.
package disruption

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
)

// An Action is what is to happen to a pod.
type Action string

// The actions.
const (
	// Restart replaces the pod. Its volumes stay.
	Restart Action = "restart"
	// Remove takes the member out of the set.
	Remove Action = "remove"
)

// A Reason says why a pod is marked.
type Reason string

// The reasons.
const (
	// Outdated pods run an old revision, template or service name.
	Outdated Reason = "Outdated"
	// Remount is for a volume that finishes growing only when mounted again.
	Remount Reason = "Remount"
	// VolumeChange pods come back with other volumes. What they hold in an
	// emptyDir, or in a claim that they no longer mount, does not come along.
	VolumeChange Reason = "VolumeChange"
	// VolumeMove pods come back with an empty volume, in place of one that the gate has given up.
	VolumeMove Reason = "VolumeMove"
	// ScaleDown is the reason for every removal.
	ScaleDown Reason = "ScaleDown"
)

// A State is how far the handshake has come.
type State int

// The states, in order.
const (
	Unmarked State = iota
	Marked
	Released
	Taken
)

// A Mark is the handshake as one pod shows it.
type Mark struct {
	State  State
	Action Action
	Reason Reason
}

// Errors for a step that the pod's state does not allow.
var (
	ErrNotMarked   = errors.New("the pod is not marked")
	ErrNotReleased = errors.New("the pod is not released")
	ErrTaken       = errors.New("the pod is already taken")
)

// MarkOf reads a pod's mark. A nil pod is unmarked.
func MarkOf(pod *corev1.Pod) Mark {
	if pod == nil {
		return Mark{}
	}
	a := pod.Annotations
	m := Mark{State: Marked, Action: Action(a[wellknown.AnnotationMarked]), Reason: Reason(a[wellknown.AnnotationMarkedReason])}
	switch {
	case m.Action != Restart && m.Action != Remove:
		return Mark{}
	case a[wellknown.AnnotationTaken] == string(m.Action):
		m.State = Taken
	case a[wellknown.AnnotationReleased] == string(m.Action):
		m.State = Released
	}
	return m
}

// Request marks a pod. It is the resource's step. A release does not carry
// over to another action or reason, for the gate prepared for the old one.
func Request(ctx context.Context, c client.Writer, pod *corev1.Pod, action Action, reason Reason) error {
	switch m := MarkOf(pod); {
	case m.State == Taken:
		return ErrTaken
	case m.Action == action && m.Reason == reason:
		return nil
	}
	return swap(ctx, c, pod, map[string]string{
		wellknown.AnnotationMarked:       string(action),
		wellknown.AnnotationMarkedReason: string(reason),
		wellknown.AnnotationReleased:     "",
		wellknown.AnnotationTaken:        "",
	})
}

// Withdraw removes a mark and its release. It is the resource's step.
func Withdraw(ctx context.Context, c client.Writer, pod *corev1.Pod) error {
	return Request(ctx, c, pod, "", "")
}

// Release lets a marked pod go. It is the gate's step, and does nothing to a
// pod that is already released or taken.
func Release(ctx context.Context, c client.Writer, pod *corev1.Pod) error {
	m := MarkOf(pod)
	if m.State == Unmarked {
		return ErrNotMarked
	}
	if m.State != Marked {
		return nil
	}
	return swap(ctx, c, pod, map[string]string{wellknown.AnnotationReleased: string(m.Action)})
}

// Revoke takes a release back. It is the gate's step. When it returns nil the
// pod stays; after ErrTaken it goes.
func Revoke(ctx context.Context, c client.Writer, pod *corev1.Pod) error {
	if MarkOf(pod).State == Taken {
		return ErrTaken
	}
	// Write even if the pod looks unreleased: only the swap proves that it is.
	return swap(ctx, c, pod, map[string]string{wellknown.AnnotationReleased: ""})
}

// Take makes a release final. It is the resource's step.
func Take(ctx context.Context, c client.Writer, pod *corev1.Pod) error {
	m := MarkOf(pod)
	if m.State < Released {
		return ErrNotReleased
	}
	return swap(ctx, c, pod, map[string]string{wellknown.AnnotationTaken: string(m.Action)})
}

// Seize marks and takes a pod in one write. It is the step of a resource that
// has no gate.
func Seize(ctx context.Context, c client.Writer, pod *corev1.Pod, action Action, reason Reason) error {
	if MarkOf(pod).State == Taken {
		return ErrTaken
	}
	return swap(ctx, c, pod, map[string]string{
		wellknown.AnnotationMarked:       string(action),
		wellknown.AnnotationMarkedReason: string(reason),
		wellknown.AnnotationTaken:        string(action),
	})
}

// swap sets annotations, and removes those with no value, if obj has not
// changed since it was read. It updates obj only when it succeeds.
func swap[T any, P interface {
	*T
	client.Object
}](ctx context.Context, c client.Writer, obj P, annotations map[string]string) error {
	next, _ := obj.DeepCopyObject().(P)
	a := next.GetAnnotations()
	if a == nil {
		a = map[string]string{}
	}
	for k, v := range annotations {
		a[k] = v
		if v == "" {
			delete(a, k)
		}
	}
	next.SetAnnotations(a)
	if err := c.Patch(ctx, next, client.MergeFromWithOptions(obj, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("cannot annotate %s: %w", obj.GetName(), err)
	}
	*obj = *next
	return nil
}
