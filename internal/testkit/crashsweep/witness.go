package crashsweep

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// A History is the harm that a witness has seen done.
type History struct {
	// PodsDeleted counts deletions by the pod's name.
	PodsDeleted map[string]int
	// ClaimsDeleted names the claims that were deleted, in order, also those that
	// a finalizer still holds.
	ClaimsDeleted []string
	// MostDown is the most members of StatefulSets that were down at once. A
	// member is down when it has been ready, is still in its set, and is not ready.
	MostDown int
}

// A Witness sees every change to the pods, claims and StatefulSets of a run.
type Witness struct {
	run *Run

	mu      sync.Mutex
	changes []change
}

type change struct {
	object client.Object
	gone   bool
}

func witnessed() []client.ObjectList {
	return []client.ObjectList{&appsv1.StatefulSetList{}, &corev1.PodList{}, &corev1.PersistentVolumeClaimList{}}
}

// Witness starts to watch.
func (r *Run) Witness() *Witness {
	w := &Witness{run: r}
	for _, list := range witnessed() {
		for _, o := range w.list(list) {
			w.see(change{object: o})
		}
		go w.follow(list, list.GetResourceVersion())
	}
	return w
}

func (w *Witness) list(list client.ObjectList) []client.Object {
	w.run.Must(w.run.Plane.Client.List(w.run.ctx, list, client.InNamespace(w.run.Namespace)))
	var out []client.Object
	w.run.Must(meta.EachListItem(list, func(o runtime.Object) error {
		out = append(out, o.(client.Object))
		return nil
	}))
	return out
}

// follow watches again whenever the API server hangs up, as it does on a
// watcher that a busy machine has kept from reading.
func (w *Witness) follow(list client.ObjectList, version string) {
	for w.run.ctx.Err() == nil {
		stream, err := w.run.Plane.Client.Watch(w.run.ctx, list, &client.ListOptions{
			Namespace: w.run.Namespace, Raw: &metav1.ListOptions{ResourceVersion: version},
		})
		if err != nil {
			return // History then fails, for the witness never catches up.
		}
		for e := range stream.ResultChan() {
			if o, ok := e.Object.(client.Object); ok {
				version = o.GetResourceVersion()
				w.see(change{object: o, gone: e.Type == watch.Deleted})
			}
		}
	}
}

func (w *Witness) see(c change) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.changes = append(w.changes, c)
}

// History waits until the witness has caught up, and returns what it saw.
func (w *Witness) History() History {
	var changes []change
	controlplane.Eventually(w.run, func() error {
		now := map[types.UID]string{}
		for _, list := range witnessed() {
			for _, o := range w.list(list) {
				now[o.GetUID()] = o.GetResourceVersion()
			}
		}
		w.mu.Lock()
		changes = slices.Clone(w.changes)
		w.mu.Unlock()
		seen := map[types.UID]string{}
		for _, c := range changes {
			if seen[c.object.GetUID()] = c.object.GetResourceVersion(); c.gone {
				delete(seen, c.object.GetUID())
			}
		}
		if !maps.Equal(now, seen) {
			return fmt.Errorf("the witness has seen %v of %v", seen, now)
		}
		return nil
	})
	// All three kinds are in one etcd, whose revisions order their changes.
	revision := func(c change) int { n, _ := strconv.Atoi(c.object.GetResourceVersion()); return n }
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(revision(a), revision(b)) })
	return replay(changes)
}

func replay(changes []change) History {
	h := History{PodsDeleted: map[string]int{}}
	members := map[string]map[string]bool{} // by set
	up := map[string]bool{}                 // of the pods that have been ready
	deleted := map[types.UID]bool{}
	for _, c := range changes {
		switch o := c.object.(type) {
		case *corev1.PersistentVolumeClaim:
			if (c.gone || o.DeletionTimestamp != nil) && !deleted[o.UID] {
				deleted[o.UID] = true
				h.ClaimsDeleted = append(h.ClaimsDeleted, o.Name)
			}
		case *appsv1.StatefulSet:
			next := membersOf(o, c.gone, members[o.Name])
			maps.DeleteFunc(up, func(pod string, _ bool) bool { return members[o.Name][pod] != next[pod] && (!next[pod] || !up[pod]) })
			members[o.Name] = next
		case *corev1.Pod:
			if c.gone {
				h.PodsDeleted[o.Name]++
			}
			if _, was := up[o.Name]; was || ready(o) {
				up[o.Name] = !c.gone && ready(o)
			}
		}
		h.MostDown = max(h.MostDown, countDown(members, up))
	}
	return h
}

// membersOf keeps the members of a set that is deleted without its pods.
func membersOf(set *appsv1.StatefulSet, gone bool, before map[string]bool) map[string]bool {
	if set.DeletionTimestamp != nil {
		return before
	}
	members := map[string]bool{}
	if !gone {
		start := ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
		for i := range *set.Spec.Replicas {
			members[fmt.Sprintf("%s-%d", set.Name, start+i)] = true
		}
	}
	return members
}

func countDown(members map[string]map[string]bool, up map[string]bool) int {
	n := 0
	for _, set := range members {
		for pod := range set {
			if isUp, was := up[pod]; was && !isUp {
				n++
			}
		}
	}
	return n
}

func ready(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
