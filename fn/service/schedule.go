package service

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

func schedule(spec *corev1.PodSpec, own v1alpha1.Scheduling, members *metav1.LabelSelector, pod Pod) {
	if pod.Spread != nil {
		members = &metav1.LabelSelector{MatchLabels: pod.Spread}
	}
	s := own.DeepCopy()
	spec.NodeSelector, spec.Tolerations, spec.PriorityClassName = s.NodeSelector, s.Tolerations, string(s.PriorityClassName)
	spec.Affinity, spec.TopologySpreadConstraints = s.Affinity, s.TopologySpreadConstraints
	for i, constraint := range s.TopologySpreadConstraints {
		if constraint.LabelSelector == nil {
			spec.TopologySpreadConstraints[i].LabelSelector = members
		}
	}
	if !decidesOnNodes(own) {
		spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, spreadOverNodes(withPools(members, pod.SpreadWith)))
	}
	if antiAffinity(own) != nil || len(own.TopologySpreadConstraints) > 0 {
		return
	}
	// Use anti-affinity for zones, not a spread constraint. The scheduler skips nodes that
	// lack a constraint's label, and a cluster with no zones has only such nodes.
	if spec.Affinity == nil {
		spec.Affinity = &corev1.Affinity{}
	}
	spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
		{Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: members}},
		{Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelTopologyZone, LabelSelector: members}},
	}}
}

func antiAffinity(s v1alpha1.Scheduling) *corev1.PodAntiAffinity {
	if s.Affinity == nil {
		return nil
	}
	return s.Affinity.PodAntiAffinity
}

// decidesOnNodes reports whether the owner has a spread over nodes, or has turned it off.
func decidesOnNodes(s v1alpha1.Scheduling) bool {
	if own := antiAffinity(s); own != nil && own.Size() == 0 {
		return true
	}
	return slices.ContainsFunc(s.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool { return c.TopologyKey == corev1.LabelHostname })
}

// withPools widens a pool's selector to the members of several.
func withPools(members *metav1.LabelSelector, pools []*Members) *metav1.LabelSelector {
	if len(pools) < 2 {
		return members
	}
	sets := metav1.LabelSelectorRequirement{Key: wellknown.LabelStatefulSet, Operator: metav1.LabelSelectorOpIn}
	for _, m := range pools {
		sets.Values = append(sets.Values, m.name)
	}
	wider := members.DeepCopy()
	delete(wider.MatchLabels, sets.Key)
	wider.MatchExpressions = append(wider.MatchExpressions, sets)
	return wider
}

// spreadOverNodes gives no node a second member while another has none. Unlike a
// required anti-affinity, it admits more members than there are nodes.
func spreadOverNodes(members *metav1.LabelSelector) corev1.TopologySpreadConstraint {
	counted := members.DeepCopy()
	counted.MatchExpressions = append(counted.MatchExpressions,
		metav1.LabelSelectorRequirement{Key: wellknown.LabelUncounted, Operator: metav1.LabelSelectorOpDoesNotExist})
	return corev1.TopologySpreadConstraint{
		TopologyKey:       corev1.LabelHostname,
		MaxSkew:           1,
		WhenUnsatisfiable: corev1.DoNotSchedule,
		LabelSelector:     counted,
		// Otherwise a control-plane, cordoned or dead node would count as one that has none.
		NodeTaintsPolicy: new(corev1.NodeInclusionPolicyHonor),
	}
}
