package topology

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/podstatus"
)

// A NodeLoss is a node that a member needs, and that is down or gone.
type NodeLoss struct {
	Node  string
	Since time.Time
	// Tied says that the pod has left the node, and waits for it because of its volume.
	Tied bool
}

// drainTaints are how autoscalers announce a drain. They cordon no node.
var drainTaints = []string{"karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler"}

func cordoned(node *corev1.Node) bool {
	return node.Spec.Unschedulable || slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return slices.Contains(drainTaints, t.Key) })
}

// downSince is zero for a node that is ready, or that has yet to report.
func downSince(node *corev1.Node) time.Time {
	for _, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue {
			return c.LastTransitionTime.Time
		}
	}
	return time.Time{}
}

func nodeChanged() predicate.Predicate {
	return predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return false },
		UpdateFunc: func(e event.UpdateEvent) bool {
			was, ok1 := e.ObjectOld.(*corev1.Node)
			is, ok2 := e.ObjectNew.(*corev1.Node)
			if !ok1 || !ok2 {
				return false
			}
			return cordoned(was) != cordoned(is) || !downSince(was).Equal(downSince(is))
		},
	}
}

// observeNode reads the node that a pod has, or that its volumes make it wait for.
func (c *Cluster) observeNode(ctx context.Context, m *Member, pod *corev1.Pod) (err error) {
	if pod.Spec.NodeName == "" {
		if podstatus.Unschedulable(pod) != "" {
			m.Lost, err = c.awaitedNode(ctx, pod)
		}
		return err
	}
	node := &corev1.Node{}
	if err := client.IgnoreNotFound(c.Client.Get(ctx, client.ObjectKey{Name: pod.Spec.NodeName}, node)); err != nil {
		return err
	}
	m.Cordoned = cordoned(node)
	if since := downSince(node); !since.IsZero() {
		m.Lost = &NodeLoss{Node: node.Name, Since: since}
	}
	return nil
}

// awaitedNode returns a loss if no node that is up can reach one of a pod's volumes.
func (c *Cluster) awaitedNode(ctx context.Context, pod *corev1.Pod) (*NodeLoss, error) {
	nodes := &corev1.NodeList{}
	if err := c.Client.List(ctx, nodes, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("cannot list nodes: %w", err)
	}
	for _, claim := range c.claims[pod.Name] {
		volume, err := c.volumeOf(ctx, claim)
		if err != nil {
			return nil, err
		}
		if volume == nil || volume.Spec.NodeAffinity == nil || volume.Spec.NodeAffinity.Required == nil {
			continue
		}
		// If the node has been deleted, the loss is dated from the pod's creation.
		loss := &NodeLoss{Node: claim.Annotations["volume.kubernetes.io/selected-node"], Since: pod.CreationTimestamp.Time, Tied: true}
		reach, reached := nodeaffinity.NewLazyErrorNodeSelector(volume.Spec.NodeAffinity.Required), false
		var latest time.Time
		for i := range nodes.Items {
			node := &nodes.Items[i]
			if matches, _ := reach.Match(node); !matches {
				continue
			}
			since := downSince(node)
			reached = reached || since.IsZero()
			if since.After(latest) {
				latest, loss.Node, loss.Since = since, node.Name, since
			}
		}
		if !reached {
			return loss, nil
		}
	}
	return nil, nil
}

func (c *Cluster) volumeOf(ctx context.Context, claim *corev1.PersistentVolumeClaim) (*corev1.PersistentVolume, error) {
	if claim.Spec.VolumeName == "" {
		return nil, nil
	}
	return kube.Find[corev1.PersistentVolume](ctx, c.Live, client.ObjectKey{Name: claim.Spec.VolumeName})
}
