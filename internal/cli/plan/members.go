package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/live"
)

// members lists the steps in the provider's order. New members start at once. Then
// come restarts of unready members, removals from the highest ordinal down, and the
// remaining restarts. A move takes the place of a restart.
func (f *planner) members(before, after rendering) {
	if after.topology.Stopped {
		f.stop()
		return
	}
	var removals, restarts []*corev1.Pod
	moving := map[string]bool{}
	var held []string
	arrival := Add
	if before.topology.Stopped {
		arrival = Start
	}
	for _, want := range after.topology.StatefulSets {
		set := after.sets[want.Name]
		for n := range int(want.Replicas) {
			if name := fmt.Sprintf("%s-%d", want.Name, n); f.parts.Pod(name) == nil {
				f.Steps = append(f.Steps, Step{Verb: arrival, Member: name})
			}
		}
		for i, pod := range f.parts.Pods {
			switch _, n := live.Ordinal(pod.Name); {
			case pod.Labels[wellknown.LabelStatefulSet] != want.Name:
			case n >= int(want.Replicas):
				removals = append(removals, &f.parts.Pods[i])
			case f.moves(&pod, set):
				restarts, moving[pod.Name] = append(restarts, &f.parts.Pods[i]), true
			case !outdated(&pod, set) && before.restartKey == after.restartKey:
			case n < int(set.Partition):
				held = append(held, pod.Name)
			default:
				restarts = append(restarts, &f.parts.Pods[i])
			}
		}
	}
	rank := func(a, b *corev1.Pod) int { return cmp.Compare(f.rank(a), f.rank(b)) }
	slices.Reverse(restarts)
	slices.SortStableFunc(restarts, rank)
	firstReady := slices.IndexFunc(append(slices.Clone(restarts), nil), func(pod *corev1.Pod) bool { return pod == nil || live.PodReady(pod) })
	f.steps(Restart, restarts[:firstReady])
	f.steps(Remove, orderRemovals(removals, rank))
	f.steps(Restart, restarts[firstReady:])
	for i, step := range f.Steps {
		if moving[step.Member] {
			f.Steps[i].Verb = Move
		}
	}

	if len(held) > 0 {
		f.note("The update strategy keeps these as they are: %s.", strings.Join(held, ", "))
	}
	if len(restarts) > 0 && slices.ContainsFunc(removals, f.leads) {
		f.note("The member that takes over as leader will be restarted last.")
	}
}

func (f *planner) stop() {
	for _, pod := range f.parts.Pods {
		if pod.Labels[wellknown.LabelStatefulSet] != "" {
			f.Steps = append(f.Steps, Step{Verb: Stop, Member: pod.Name})
		}
	}
	f.note("It serves nothing while it is stopped. Its volumes, Secrets and backups are kept.")
}

func outdated(pod *corev1.Pod, set managed.StatefulSetParameters) bool {
	return pod.Annotations[wellknown.AnnotationRevision] != set.Revision || slices.ContainsFunc(set.VolumeClaimTemplates, func(t managed.VolumeClaimTemplate) bool {
		return !slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == t.Metadata.Name && v.PersistentVolumeClaim != nil })
	})
}

// orderRemovals sorts removals by rank. Each StatefulSet can remove only its highest
// ordinal at a time.
func orderRemovals(pods []*corev1.Pod, rank func(a, b *corev1.Pod) int) (out []*corev1.Pod) {
	for len(pods) > 0 {
		highest := map[string]*corev1.Pod{}
		for _, pod := range pods {
			highest[pod.Labels[wellknown.LabelStatefulSet]] = pod
		}
		next := slices.MinFunc(slices.Collect(maps.Values(highest)), func(a, b *corev1.Pod) int {
			return cmp.Or(rank(a, b), cmp.Compare(slices.Index(pods, b), slices.Index(pods, a)))
		})
		out, pods = append(out, next), slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return pod == next })
	}
	return out
}

func (f *planner) leads(pod *corev1.Pod) bool { return pod.Name == f.parts.Topology.Observation.Leader }

// rank gives a member's place in the engine's restart order. Unready members go first.
func (f *planner) rank(pod *corev1.Pod) int {
	if !live.PodReady(pod) {
		return 0
	}
	var role string
	for _, m := range f.parts.Topology.Status.AtProvider.Members {
		if m.Name == pod.Name {
			role = m.Role
		}
	}
	return f.service.Descriptor.Rank(role, f.leads(pod))
}

func (f *planner) steps(verb Verb, pods []*corev1.Pod) {
	for _, pod := range pods {
		step := Step{Verb: verb, Member: pod.Name}
		switch {
		case !live.PodReady(pod):
			step.Note = "not ready now"
		case f.leads(pod):
			step.Note = f.parts.Topology.Observation.LeaderNote
		}
		f.Steps = append(f.Steps, step)
	}
}
