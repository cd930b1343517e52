package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Affinity refuses rules that reach outside the pod's namespace. The scheduler applies
// a running pod's rules to new pods, so they could keep another tenant off a node.
func Affinity(path *field.Path, a *corev1.Affinity) field.ErrorList {
	var errs field.ErrorList
	terms := func(name string, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		reaches := func(t corev1.PodAffinityTerm) bool { return len(t.Namespaces) > 0 || t.NamespaceSelector != nil }
		if slices.ContainsFunc(required, reaches) || slices.ContainsFunc(preferred, func(w corev1.WeightedPodAffinityTerm) bool { return reaches(w.PodAffinityTerm) }) {
			errs = append(errs, field.Forbidden(path.Child(name), "remove namespaces and namespaceSelector: a service's rules are for its own namespace"))
		}
	}
	if a != nil && a.PodAffinity != nil {
		terms("podAffinity", a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a != nil && a.PodAntiAffinity != nil {
		terms("podAntiAffinity", a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return errs
}
