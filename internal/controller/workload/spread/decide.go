package spread

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"holdfast.dev/holdfast/apis/wellknown"
)

// The scheduler names the first test that each node fails. It tests the spread
// after room and volumes, so a node that fails on the spread could run the pod.
const (
	saysSpread = "didn't match pod topology spread constraints"
	saysNoRoom = "Insufficient "
	saysNoSlot = "Too many pods"
)

// roomPatience is how long an autoscaler has to add a node, where some are full.
const roomPatience = 2 * time.Minute

// A snapshot is one namespace.
type snapshot struct {
	now  time.Time
	pods []corev1.Pod
	// bound says, by name, which claims have a volume.
	bound map[string]bool
	// tied says, by name, which pods have a volume that only one node can reach.
	// It is known for those that the rule refuses while a node is full.
	tied map[string]bool
}

// uncounted returns the pods that the rule must not count now.
//
// The rule admits a pod to a node if count(node) + self - min(count) <= 1, where
// self is 1 for a pod that is counted itself. So a stranded pod fits anywhere once
// it is not counted and each node counts one member at most. A node with members
// still counts one, so any other pod still has to take an empty node first.
func (s snapshot) uncounted() map[string]bool {
	out := map[string]bool{}
	for i := range s.pods {
		pod := &s.pods[i]
		if !s.stranded(pod) {
			continue
		}
		out[pod.Name] = true
		for _, names := range s.membersByNode(pod) {
			slices.Sort(names)
			for _, name := range names[1:] {
				out[name] = true
			}
		}
	}
	return out
}

// stranded reports whether the rule must give way to a pod. It never does for a
// member whose volume is yet to be made, for that may tie it to its node for good.
func (s snapshot) stranded(pod *corev1.Pod) bool {
	if pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil {
		return false
	}
	if isUncounted(pod) {
		return true
	}
	refused := refusal(pod)
	if refused == nil || !s.hasItsVolumes(pod) {
		return false
	}
	roomCouldHelp := someNodeIsFull(refused) && !s.tied[pod.Name]
	return !roomCouldHelp || s.now.Sub(refused.LastTransitionTime.Time) >= roomPatience
}

func someNodeIsFull(refused *corev1.PodCondition) bool {
	return strings.Contains(refused.Message, saysNoRoom) || strings.Contains(refused.Message, saysNoSlot)
}

func (s snapshot) hasItsVolumes(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil && !s.bound[v.PersistentVolumeClaim.ClaimName]
	})
}

// membersByNode returns the names of the pods that pod's rule is about.
func (s snapshot) membersByNode(pod *corev1.Pod) map[string][]string {
	members, byNode := membersOf(pod), map[string][]string{}
	if members == nil {
		return nil
	}
	for i := range s.pods {
		other := &s.pods[i]
		holdsNode := other.Spec.NodeName != "" && other.DeletionTimestamp == nil
		if holdsNode && members.Matches(labels.Set(other.Labels)) {
			byNode[other.Spec.NodeName] = append(byNode[other.Spec.NodeName], other.Name)
		}
	}
	return byNode
}

// membersOf selects the pods of pod's rule, counted or not. It is nil if pod has
// no rule that can give way, as when its owner wrote the constraints.
func membersOf(pod *corev1.Pod) labels.Selector {
	isOurs := func(r metav1.LabelSelectorRequirement) bool { return r.Key == wellknown.LabelUncounted }
	for _, rule := range pod.Spec.TopologySpreadConstraints {
		if rule.LabelSelector == nil || !slices.ContainsFunc(rule.LabelSelector.MatchExpressions, isOurs) {
			continue
		}
		all := rule.LabelSelector.DeepCopy()
		all.MatchExpressions = slices.DeleteFunc(all.MatchExpressions, isOurs)
		if selector, err := metav1.LabelSelectorAsSelector(all); err == nil {
			return selector
		}
	}
	return nil
}

// refusal returns the scheduler's word that the rule keeps pod off a node, if it does.
func refusal(pod *corev1.Pod) *corev1.PodCondition {
	i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && strings.Contains(c.Message, saysSpread)
	})
	if i < 0 || membersOf(pod) == nil {
		return nil
	}
	return &pod.Status.Conditions[i]
}

func isUncounted(pod *corev1.Pod) bool {
	return metav1.HasLabel(pod.ObjectMeta, wellknown.LabelUncounted)
}
