package topology

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/podstatus"
)

// startPatience is how long a pod may take to start its containers before it
// halts a roll. A mount of a Secret that does not exist gives no other sign.
const startPatience = time.Minute

// stillMarking reports whether a StatefulSet resource has yet to mark pods that
// it will. A choice among the first marks would ignore the engine's order.
func stillMarking(set v1alpha1.MemberSet, mr *v1alpha1.StatefulSet, members []Member) bool {
	switch p := mr.Spec.ForProvider; {
	case mr.Name == "", set.Revision == "", condition.IsRefused(mr), p.Partition > 0, mr.Annotations[wellknown.AnnotationHalted] == set.Revision:
		return false
	case p.Revision != set.Revision:
		return true
	case mr.GetCondition(wellknown.ConditionProgressing).Reason == wellknown.ReasonPodWouldNotStart:
		// The restarts that are marked may make room for the one that is held.
		return false
	case slices.ContainsFunc(members, func(m Member) bool { return m.Mark.Reason == disruption.VolumeChange }):
		// These go in an order of the resource's own.
		return false
	}
	return slices.ContainsFunc(members, func(m Member) bool {
		outdated := m.Revision != "" && m.Revision != set.Revision
		goingAnyway := m.Terminating || m.Leaving
		return outdated && !goingAnyway && m.Mark.Action == ""
	})
}

// updateHalts returns the step that halts the roll of a set in which a member
// cannot start on the new template, or that ends such a halt.
func (c *Cluster) updateHalts(cannotStart []string) *Step {
	for _, set := range c.Spec.StatefulSets {
		was, want := c.halts[set.Name], ""
		failed := c.failedOn(set, was == set.Revision, cannotStart)
		if failed != "" {
			want = set.Revision
		}
		if was == want {
			continue
		}
		step := &Step{Name: "ResumedRoll", Do: func(ctx context.Context) error {
			c.halts[set.Name] = want
			return disruption.Halt(ctx, c.Client, c.key(set.Name), want)
		}}
		if failed != "" {
			step.Name, step.Warning = "HaltedRoll", true
			step.Event = fmt.Sprintf("%s does not start with the new spec. Any other member that is replaced gets the last spec that worked.", failed)
		}
		return step
	}
	return nil
}

// failedOn returns a member that does not start on a set's new revision, if
// there is an earlier revision to fall back on. A halt lasts while that member
// is not ready, whatever it tries in between.
func (c *Cluster) failedOn(set v1alpha1.MemberSet, halted bool, cannotStart []string) string {
	var failed string
	var older, newer []*corev1.Pod
	for _, m := range c.Members {
		pod := c.pods[m.Name]
		switch {
		case m.Set != set.Name || m.Revision == "":
		case m.Revision != set.Revision:
			older = append(older, pod)
		default:
			newer = append(newer, pod)
			failing := halted || c.isStuck(m) || slices.Contains(cannotStart, m.Name)
			if failing && !m.Terminating && !PodReady(pod) {
				failed = m.Name
			}
		}
	}
	nothingToGoBackTo := len(older) == 0 && !halted
	if nothingToGoBackTo || c.mayHaveUpgraded(older, newer) {
		return ""
	}
	return failed
}

// isStuck reports whether Kubernetes does not get a member's containers started.
func (c *Cluster) isStuck(m Member) bool {
	pod := c.pods[m.Name]
	age := c.Now.Sub(pod.CreationTimestamp.Time)
	if podstatus.AwaitsSpread(pod) {
		return age > podstatus.SpreadPatience
	}
	overdue := !m.Started && age > startPatience
	return m.Obstacle != "" || overdue
}

// mayHaveUpgraded reports whether going back could start an older engine on
// newer data.
func (c *Cluster) mayHaveUpgraded(older, newer []*corev1.Pod) bool {
	otherImage := func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(pod.Spec.Containers, func(k corev1.Container) bool { return k.Image == c.Spec.Image })
	}
	newVersionHasRun := c.Record.Version == c.Spec.Version || slices.ContainsFunc(newer, hasRun)
	return slices.ContainsFunc(older, otherImage) && newVersionHasRun
}

func hasRun(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, podstatus.HasRun)
}

// PodReady reports whether the pod's Ready condition is true.
func PodReady(pod *corev1.Pod) bool { return podstatus.Ready(pod) }
