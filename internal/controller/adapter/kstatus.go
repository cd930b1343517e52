package adapter

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
)

// setKstatus derives Reconciling and Stalled, which kstatus reads, from the other
// conditions. Each is present only while it is true. That keeps an idle resource
// small, since the function receives it in every call.
func setKstatus(o client.Object) {
	r, ok := o.(v1alpha1.Reporter)
	if !ok {
		return
	}
	status := r.CommonStatus()
	status.ObservedGeneration = o.GetGeneration()
	t, cause := kstatus(status)
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c xpv2.Condition) bool {
		isKstatus := c.Type == wellknown.ConditionReconciling || c.Type == wellknown.ConditionStalled
		return isKstatus && c.Type != t
	})
	if t != "" {
		status.SetConditions(condition.New(t, corev1.ConditionTrue, string(cause.Reason), cause.Message).WithObservedGeneration(o.GetGeneration()))
	}
}

// kstatus returns Stalled, Reconciling or neither, and the condition that says why.
func kstatus(s *xpv2.ManagedResourceStatus) (xpv2.ConditionType, xpv2.Condition) {
	synced, accepted, progress := s.GetCondition(xpv2.TypeSynced), s.GetCondition(wellknown.ConditionAccepted), s.GetCondition(wellknown.ConditionProgressing)
	progressing := progress.Status == corev1.ConditionTrue
	switch {
	case accepted.Status == corev1.ConditionFalse && accepted.ObservedGeneration == s.ObservedGeneration:
		return wellknown.ConditionStalled, accepted
	case synced.Status == corev1.ConditionFalse:
		return wellknown.ConditionReconciling, synced
	case progress.ObservedGeneration != s.ObservedGeneration:
		// A reconcile may leave the conditions unchanged until the members have answered.
		return wellknown.ConditionReconciling, xpv2.Condition{Reason: "Applying", Message: "The provider has not yet reconciled this spec."}
	case progressing && progress.Reason == wellknown.ReasonHalted:
		return wellknown.ConditionStalled, progress
	case progressing && progress.Reason != wellknown.ReasonPaused:
		return wellknown.ConditionReconciling, progress
	}
	return "", xpv2.Condition{}
}
