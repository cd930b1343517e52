package fleet

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

// namespaces has each namespace's labels.
type namespaces map[string]labels.Set

type selection struct{ own, namespace labels.Selector }

func parseSelection(path string, in v1alpha1.Selection) (s selection, err error) {
	all := &metav1.LabelSelector{}
	if s.own, err = metav1.LabelSelectorAsSelector(cmp.Or(in.Selector, all)); err != nil {
		return s, fmt.Errorf("%s.selector: %w", path, err)
	}
	if s.namespace, err = metav1.LabelSelectorAsSelector(cmp.Or(in.NamespaceSelector, all)); err != nil {
		return s, fmt.Errorf("%s.namespaceSelector: %w", path, err)
	}
	return s, nil
}

func (s selection) picks(o *object, ns namespaces) bool {
	if !s.own.Matches(labels.Set(o.Labels)) {
		return false
	}
	if s.namespace.Empty() {
		return true
	}
	return o.Namespace != "" && s.namespace.Matches(ns[o.Namespace])
}

// isTarget leaves out the composite of a claim, which the claim would overwrite.
func (r rollout) isTarget(o *object, ns namespaces) bool {
	return o.DeletionTimestamp == nil && o.common.ClaimRef == nil && r.targets.picks(o, ns)
}

// stageOf returns the first stage that picks o, or -1.
func (r rollout) stageOf(o *object, ns namespaces) int {
	return slices.IndexFunc(r.stages, func(s stage) bool { return s.picks(o, ns) })
}

func (r rollout) needsNamespaces() bool {
	return !r.targets.namespace.Empty() || slices.ContainsFunc(r.stages, func(s stage) bool { return !s.namespace.Empty() })
}
