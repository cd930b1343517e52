package service

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup/backupspec"
)

const egressPart = "egress"

var policyKind = networkingv1.SchemeGroupVersion.WithKind("NetworkPolicy")

// addEgress lets the service's pods reach DNS and Holdfast's other pods in the
// namespace. It covers only pods whose egress is already restricted, because a policy
// that allows some egress denies all the rest.
func (c *Cluster) addEgress() {
	selectors := []map[string]string{c.selector()}
	for _, companion := range c.description.Companions {
		selectors = append(selectors, c.companionSelector(companion.Part))
	}
	if c.mayDrill {
		selectors = append(selectors, c.companionSelector(strings.TrimPrefix(backupspec.DrillSuffix, "-")))
	}
	denied := metav1.LabelSelectorRequirement{Key: wellknown.LabelName, Operator: metav1.LabelSelectorOpIn}
	policies := c.egressPolicies()
	for _, selector := range selectors {
		pod := c.labelsOf(selector)
		if c.Catalog.EgressDenied || slices.ContainsFunc(policies, func(s labels.Selector) bool { return s.Matches(pod) }) {
			denied.Values = append(denied.Values, selector[wellknown.LabelName])
		}
	}
	if len(denied.Values) == 0 || !c.nameIsFree(policyKind, egressPart) {
		return
	}

	var dns []networkingv1.NetworkPolicyPort
	// OpenShift's DNS pods listen on 5353. The rule names no peer, because a node-local
	// DNS cache has no labels.
	for _, port := range []int32{53, 5353} {
		for _, protocol := range []corev1.Protocol{corev1.ProtocolUDP, corev1.ProtocolTCP} {
			dns = append(dns, networkingv1.NetworkPolicyPort{Protocol: &protocol, Port: new(intstr.FromInt32(port))})
		}
	}
	own := c.selector()
	delete(own, wellknown.LabelName)
	holdfasts := &metav1.LabelSelector{MatchLabels: map[string]string{wellknown.LabelManagedBy: wellknown.ManagedBy}}
	c.add(egressPart, &networkingv1.NetworkPolicy{Spec: networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: own, MatchExpressions: []metav1.LabelSelectorRequirement{denied}},
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeEgress},
		Egress:      []networkingv1.NetworkPolicyEgressRule{{Ports: dns}, {To: []networkingv1.NetworkPolicyPeer{{PodSelector: holdfasts}}}},
	}}, nil)
}

// labelsOf returns the labels of the members or of a companion, with those that the catalog adds.
func (c *Cluster) labelsOf(selector map[string]string) labels.Set {
	pod := corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: c.Engine, Image: c.Release.Image}}}}
	pod.Labels = merge(c.Labels(), selector)
	// addStatefulSet and addCompanion report a patch that fails.
	_ = c.Catalog.PodPatch.ApplyTo(&pod)
	if selector[wellknown.LabelName] == c.Engine {
		_ = c.Catalog.MemberPatch.ApplyTo(&pod)
	}
	return pod.Labels
}

// egressPolicies returns the pod selectors of other people's egress policies.
func (c *Cluster) egressPolicies() []labels.Selector {
	var out []labels.Selector
	for _, u := range c.world.list(policyKind, c.Namespace) {
		var p networkingv1.NetworkPolicy
		c.read(u, &p)
		if p.Labels[wellknown.LabelManagedBy] == wellknown.ManagedBy || !slices.Contains(p.Spec.PolicyTypes, networkingv1.PolicyTypeEgress) {
			continue
		}
		if selector, err := metav1.LabelSelectorAsSelector(&p.Spec.PodSelector); err == nil {
			out = append(out, selector)
		}
	}
	return out
}
