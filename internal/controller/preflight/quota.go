package preflight

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/podstatus"
)

// The API server gives a quota's numbers only in words.
var exceededQuota = regexp.MustCompile(`forbidden: exceeded quota: \S+, requested: (\S+), used: `)

// requestedOfQuota reads what a pod that is over a quota asks of it, with all
// that admission has added to the pod.
func requestedOfQuota(refusal string) (corev1.ResourceList, bool) {
	match := exceededQuota.FindStringSubmatch(refusal)
	if match == nil {
		return nil, false
	}
	requested := corev1.ResourceList{}
	for pair := range strings.SplitSeq(match[1], ",") {
		name, value, _ := strings.Cut(pair, "=")
		if amount, err := resource.ParseQuantity(value); err == nil {
			requested[corev1.ResourceName(name)] = amount
		}
	}
	return requested, true
}

func (q *inquiry) checkQuotas(ctx context.Context, requested corev1.ResourceList) error {
	quotas := &corev1.ResourceQuotaList{}
	if err := q.Live.List(ctx, quotas, client.InNamespace(q.Set.Namespace)); err != nil {
		return fmt.Errorf("cannot list quotas: %w", err)
	}
	for _, quota := range quotas.Items {
		if !covers(quota.Spec, q.pod) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(quota.Status.Hard)) {
			each, known := requested[name]
			if !known {
				each = usage(q.pod, name)
			}
			if !each.IsZero() {
				q.checkQuota(&quota, name, each)
			}
		}
	}
	return nil
}

// checkQuota needs room for the first pod that is replaced, and for all at the end.
func (q *inquiry) checkQuota(quota *corev1.ResourceQuota, name corev1.ResourceName, each resource.Quantity) {
	old := slices.Concat(q.Working, q.Down)
	var largestOld resource.Quantity
	atEnd := quota.Status.Used[name].DeepCopy()
	for _, pod := range old {
		atEnd.Add(each)
		if podstatus.Ended(pod) || !covers(quota.Spec, pod) {
			continue
		}
		freed := usage(pod, name)
		atEnd.Sub(freed)
		if freed.Cmp(largestOld) > 0 {
			largestOld = freed
		}
	}
	need := quota.Status.Used[name].DeepCopy()
	need.Sub(largestOld)
	need.Add(each)
	if len(old) > 1 && atEnd.Cmp(need) > 0 {
		need = atEnd
	}
	if hard := quota.Status.Hard[name]; need.Cmp(hard) > 0 {
		q.found("ResourceQuota %q allows %s=%s, and with %s for each new pod in place of the old, the namespace would use %s", quota.Name, name, &hard, &each, &need)
	}
}

// usage is what a pod takes of one of a quota's resources.
func usage(pod *corev1.Pod, name corev1.ResourceName) resource.Quantity {
	if name == corev1.ResourcePods || name == "count/pods" {
		return *resource.NewQuantity(1, resource.DecimalSI)
	}
	if limited, ok := strings.CutPrefix(string(name), "limits."); ok {
		return resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{})[corev1.ResourceName(limited)]
	}
	return requests(pod)[corev1.ResourceName(strings.TrimPrefix(string(name), corev1.DefaultResourceRequestsPrefix))]
}

func requests(pod *corev1.Pod) corev1.ResourceList {
	return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
}

// covers reports whether a pod is in all of a quota's scopes.
func covers(quota corev1.ResourceQuotaSpec, pod *corev1.Pod) bool {
	var scopes []corev1.ScopedResourceSelectorRequirement
	for _, name := range quota.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: name, Operator: corev1.ScopeSelectorOpExists})
	}
	if quota.ScopeSelector != nil {
		scopes = append(scopes, quota.ScopeSelector.MatchExpressions...)
	}
	return !slices.ContainsFunc(scopes, func(s corev1.ScopedResourceSelectorRequirement) bool { return !inScope(s, pod) })
}

func inScope(scope corev1.ScopedResourceSelectorRequirement, pod *corev1.Pod) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeNotTerminating:
		// A StatefulSet's pods can have no deadline.
		return true
	case corev1.ResourceQuotaScopeBestEffort:
		return isBestEffort(pod)
	case corev1.ResourceQuotaScopeNotBestEffort:
		return !isBestEffort(pod)
	case corev1.ResourceQuotaScopePriorityClass:
		return selectsClass(scope, pod.Spec.PriorityClassName)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return slices.ContainsFunc(slices.Concat(requiredTerms(pod)), crossesNamespaces)
	}
	return false
}

func isBestEffort(pod *corev1.Pod) bool {
	asked := requests(pod)
	return asked.Cpu().IsZero() && asked.Memory().IsZero()
}

func selectsClass(scope corev1.ScopedResourceSelectorRequirement, class string) bool {
	switch scope.Operator {
	case corev1.ScopeSelectorOpIn:
		return slices.Contains(scope.Values, class)
	case corev1.ScopeSelectorOpNotIn:
		return !slices.Contains(scope.Values, class)
	case corev1.ScopeSelectorOpDoesNotExist:
		return class == ""
	}
	return class != ""
}
