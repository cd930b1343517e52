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

// setKstatus says again what the conditions say, in the terms that kstatus reads.
// Reconciling and Stalled are there only while true, so a settled resource, which
// the function reads at every call, is no larger for them.
func setKstatus(o client.Object) {
	r, ok := o.(v1alpha1.Reporter)
	if !ok {
		return
	}
	status := r.CommonStatus()
	status.ObservedGeneration = o.GetGeneration()
	t, cause := kstatus(status)
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c xpv2.Condition) bool {
		return c.Type != t && (c.Type == wellknown.ConditionReconciling || c.Type == wellknown.ConditionStalled)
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
		// A pass may leave the conditions be, until it has heard from the members.
		return wellknown.ConditionReconciling, xpv2.Condition{Reason: "Applying", Message: "The provider has yet to judge this spec."}
	case progressing && progress.Reason == wellknown.ReasonHalted:
		return wellknown.ConditionStalled, progress
	case progressing && progress.Reason != wellknown.ReasonPaused:
		return wellknown.ConditionReconciling, progress
	}
	return "", xpv2.Condition{}
}
