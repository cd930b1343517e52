package spread

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// isTied reports whether one of a pod's volumes can be reached from one node alone.
func (l labeller) isTied(ctx context.Context, pod *corev1.Pod, claims []corev1.PersistentVolumeClaim) (bool, error) {
	nodes := &corev1.NodeList{}
	if err := l.List(ctx, nodes, client.UnsafeDisableDeepCopy); err != nil {
		return false, fmt.Errorf("cannot list nodes: %w", err)
	}
	for i := range claims {
		claim := &claims[i]
		mounted := slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
			return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim.Name
		})
		if !mounted || claim.Spec.VolumeName == "" {
			continue
		}
		volume := &corev1.PersistentVolume{}
		if err := l.live.Get(ctx, client.ObjectKey{Name: claim.Spec.VolumeName}, volume); err != nil {
			return false, fmt.Errorf("cannot read volume %s: %w", claim.Spec.VolumeName, err)
		}
		if reach(volume, nodes.Items) == 1 {
			return true, nil
		}
	}
	return false, nil
}

// reach counts the nodes that a volume's affinity admits.
func reach(volume *corev1.PersistentVolume, nodes []corev1.Node) int {
	affinity := volume.Spec.NodeAffinity
	if affinity == nil || affinity.Required == nil {
		return len(nodes)
	}
	selector, n := nodeaffinity.NewLazyErrorNodeSelector(affinity.Required), 0
	for i := range nodes {
		// To the scheduler too, a term that does not parse matches nothing.
		if matches, _ := selector.Match(&nodes[i]); matches {
			n++
		}
	}
	return n
}
