package preflight

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// requiredTerms returns the pod affinity and anti-affinity that a node must meet.
func requiredTerms(pod *corev1.Pod) (affinity, antiAffinity []corev1.PodAffinityTerm) {
	a := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
	return ptr.Deref(a.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution,
		ptr.Deref(a.PodAntiAffinity, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution
}

func crossesNamespaces(term corev1.PodAffinityTerm) bool {
	return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
}

// isJudged is false for a term that needs more than the namespace's pods and
// their present labels.
func isJudged(term corev1.PodAffinityTerm) bool {
	return term.LabelSelector != nil && !crossesNamespaces(term) && len(term.MatchLabelKeys)+len(term.MismatchLabelKeys) == 0
}

// neighboursRefuse says which pod affinity or anti-affinity keeps p off a node.
func (s *schedule) neighboursRefuse(ctx context.Context, node *corev1.Node, p placement) (string, error) {
	affinity, antiAffinity := requiredTerms(s.pod)
	for i, term := range slices.Concat(affinity, antiAffinity) {
		if !isJudged(term) {
			continue
		}
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		if err != nil {
			continue // The API server refuses the pod, and says why.
		}
		taken, err := s.domainsOf(ctx, selector, term.TopologyKey, p)
		if err != nil {
			return "", err
		}
		domain, labelled := node.Labels[term.TopologyKey]
		near := labelled && slices.Contains(taken, domain)
		// The first of the pods that want to be together may go to any node that has the label.
		first := labelled && len(taken) == 0 && selector.Matches(labels.Set(s.pod.Labels))
		met := near || first
		switch attracts := i < len(affinity); {
		case attracts && !met:
			return fmt.Sprintf("no pod with %s in the same %s, as the pod affinity asks", selector, term.TopologyKey), nil
		case !attracts && near:
			return fmt.Sprintf("a pod with %s in the same %s, which the pod anti-affinity forbids", selector, term.TopologyKey), nil
		}
	}
	return "", nil
}

// domainsOf returns a label's values on the nodes that would have a selected pod.
func (s *schedule) domainsOf(ctx context.Context, selector labels.Selector, key string, p placement) ([]string, error) {
	id := selector.String()
	if _, listed := s.selected[id]; !listed {
		list := &corev1.PodList{}
		if err := s.Live.List(ctx, list, client.InNamespace(s.Set.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
			return nil, fmt.Errorf("cannot list pods: %w", err)
		}
		s.selected[id] = list.Items
	}
	var domains []string
	add := func(name string) {
		if node := s.named[name]; node != nil && metav1.HasLabel(node.ObjectMeta, key) {
			domains = append(domains, node.Labels[key])
		}
	}
	for _, pod := range s.staying(s.selected[id], p) {
		add(pod.Spec.NodeName)
	}
	if selector.Matches(labels.Set(s.pod.Labels)) {
		for _, node := range s.moved {
			add(node)
		}
	}
	return domains, nil
}
