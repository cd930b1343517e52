package preflight

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/podstatus"
)

// Each function here says why one node would not take the new pod, or nothing.

func volumeRefuses(node *corev1.Node, volumes []*corev1.PersistentVolume) string {
	for _, v := range volumes {
		affinity := ptr.Deref(v.Spec.NodeAffinity, corev1.VolumeNodeAffinity{}).Required
		if affinity == nil {
			continue
		}
		if reaches, err := corev1helpers.MatchNodeSelectorTerms(node, affinity); err == nil && !reaches {
			return "out of its volume's reach"
		}
	}
	return ""
}

func (s *schedule) labelsRefuse(node *corev1.Node) string {
	spec := s.pod.Spec
	if spec.NodeName != "" && spec.NodeName != node.Name {
		return "not its nodeName"
	}
	if !labels.SelectorFromSet(spec.NodeSelector).Matches(labels.Set(node.Labels)) {
		return "no match for the nodeSelector " + labels.Set(spec.NodeSelector).String()
	}
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(s.pod).Match(node); !matches {
		return "no match for the node affinity"
	}
	// A constraint's skew is not judged: it changes with every pod that moves.
	for _, c := range spec.TopologySpreadConstraints {
		if _, has := node.Labels[c.TopologyKey]; !has && c.WhenUnsatisfiable == corev1.DoNotSchedule {
			return "no label " + c.TopologyKey + " to spread over"
		}
	}
	return ""
}

func (s *schedule) taintsRefuse(node *corev1.Node) string {
	taints := node.Spec.Taints
	if node.Spec.Unschedulable {
		taints = slices.Concat([]corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}, taints)
	}
	taint, found := corev1helpers.FindMatchingUntoleratedTaint(logr.Discard(), taints, s.pod.Spec.Tolerations, s.keepsOut, true)
	switch {
	case !found:
		return ""
	case taint.Key == corev1.TaintNodeUnschedulable:
		return "cordoned"
	}
	return "the taint " + taint.ToString() + " is not tolerated"
}

func (s *schedule) keepsOut(t *corev1.Taint) bool {
	// Kubernetes' own taints are for a node's conditions and for a cordon.
	if !s.Now && strings.HasPrefix(t.Key, "node.kubernetes.io/") {
		return false
	}
	// A pod that names its node goes past the scheduler.
	schedulerRefuses := t.Effect == corev1.TaintEffectNoSchedule && s.pod.Spec.NodeName == ""
	return t.Effect == corev1.TaintEffectNoExecute || schedulerRefuses
}

func (s *schedule) sizeRefuses(node *corev1.Node) string {
	asked := requests(s.pod)
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		if want, has := asked[name], node.Status.Allocatable[name]; want.Cmp(has) > 0 {
			return fmt.Sprintf("%s allocatable %s, for a request of %s", &has, name, &want)
		}
	}
	return ""
}

// loadRefuses counts the pods that the new one could not preempt. It gives no
// figure for what is free, which would tick in a status.
func (s *schedule) loadRefuses(ctx context.Context, node *corev1.Node, p placement) (string, error) {
	asked := requests(s.pod)
	growing := slices.DeleteFunc(slices.Sorted(maps.Keys(asked)), func(name corev1.ResourceName) bool {
		want := asked[name]
		if p.old == nil || p.old.Spec.NodeName != node.Name {
			return want.IsZero()
		}
		return want.Cmp(requests(p.old)[name]) <= 0
	})
	if len(growing) == 0 {
		return "", nil
	}
	others, err := s.podsOn(ctx, node.Name, p)
	if err != nil {
		return "", err
	}
	others = slices.DeleteFunc(others, s.canPreempt)
	for _, name := range growing {
		free := node.Status.Allocatable[name].DeepCopy()
		for _, other := range others {
			free.Sub(requests(other)[name])
		}
		if want := asked[name]; want.Cmp(free) > 0 {
			return fmt.Sprintf("too little %s left beside its other pods, for a request of %s", name, &want), nil
		}
	}
	return "", nil
}

func (s *schedule) canPreempt(other *corev1.Pod) bool {
	if ptr.Deref(s.pod.Spec.PreemptionPolicy, "") == corev1.PreemptNever {
		return false
	}
	// A pod that admission has not finished with has its class, but no number yet.
	if s.pod.Spec.Priority == nil && s.pod.Spec.PriorityClassName != "" {
		return other.Spec.PriorityClassName != s.pod.Spec.PriorityClassName
	}
	return corev1helpers.PodPriority(other) < corev1helpers.PodPriority(s.pod)
}

// podsOn returns the pods that a node would have beside p.
func (s *schedule) podsOn(ctx context.Context, node string, p placement) ([]*corev1.Pod, error) {
	if _, listed := s.tenants[node]; !listed {
		list := &corev1.PodList{}
		if err := s.Live.List(ctx, list, client.MatchingFields{"spec.nodeName": node}); err != nil {
			return nil, fmt.Errorf("cannot list the pods of node %s: %w", node, err)
		}
		s.tenants[node] = list.Items
	}
	pods := s.staying(s.tenants[node], p)
	for _, to := range s.moved {
		if to == node {
			pods = append(pods, s.pod)
		}
	}
	return pods, nil
}

// staying leaves out the pods that would have gone when p looks for its node.
func (s *schedule) staying(pods []corev1.Pod, p placement) (out []*corev1.Pod) {
	for i := range pods {
		pod := &pods[i]
		_, moved := s.moved[pod.Name]
		down := slices.ContainsFunc(s.Down, func(d *corev1.Pod) bool { return d.Name == pod.Name })
		replaced := moved || down || pod.Name == p.name
		if replaced && pod.Namespace == s.Set.Namespace {
			continue
		}
		if pod.DeletionTimestamp == nil && !podstatus.Ended(pod) {
			out = append(out, pod)
		}
	}
	return out
}
