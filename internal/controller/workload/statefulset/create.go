package statefulset

import (
	"context"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// create makes the native set from the spec, on whatever pods and claims a
// predecessor left.
func create(s *snapshot, p plan, d *decision) []step {
	want := s.wanted()
	for _, other := range s.strangers {
		if want.has(other.ordinal) {
			d.refusals.Add(&other.refusal)
			return nil
		}
	}
	if p.desired == nil {
		return nil
	}
	set := p.desired.DeepCopy()
	if steps := prepareFor(s, set); len(steps) > 0 {
		return steps
	}

	// Pods that run are kept, and leave through the handshake if they must.
	// Members that cannot start yet are added by the next decision.
	r, running := s.orphans()
	switch {
	case s.record != nil:
		r = s.current()
	case running:
	case s.hold() != "":
		r = span{want.start, want.start}
		set.Annotations[annotationStoppedReplicas] = strconv.Itoa(int(want.size()))
	default:
		r = reach(s, span{want.start, want.start}, want, d)
	}
	setSpan(set, r)
	left := s.claimsWhere(func(c claim) bool { return r.size() > 0 && !r.has(c.ordinal) && !want.has(c.ordinal) })
	return append(s.markStale(left), createSet(set))
}

// orphans returns the ordinals that cover the pods which outlived their set.
func (s *snapshot) orphans() (r span, found bool) {
	for _, m := range s.pods {
		if m.stopping() || len(m.OwnerReferences) > 0 {
			continue
		}
		if !found {
			r.start, found = min(m.ordinal, s.wanted().start), true
		}
		r.end = m.ordinal + 1
	}
	return r, found
}

func createSet(set *appsv1.StatefulSet) step {
	return step{name: "CreateStatefulSet", object: set.Name, subject: subjectSpec, do: func(ctx context.Context, e *external) error {
		return createNative(ctx, e.Client, set)
	}}
}

// prepareFor readies what the old set left for the new one. It runs while there
// is neither, so that no controller disowns a pod or makes a claim meanwhile.
func prepareFor(s *snapshot, set *appsv1.StatefulSet) []step {
	var steps []step
	for _, m := range s.pods {
		if m.stopping() {
			continue
		}
		steps = append(steps, editIfChanged("RelabelPod", m.Pod, func(pod *corev1.Pod) {
			relabel(pod, set)
			// The garbage collector may have missed a pod that was born as its
			// set was deleted, and would now collect it.
			if s.record != nil {
				pod.OwnerReferences = s.foreignOwners(pod)
			}
		})...)
	}
	for _, rev := range s.revisions {
		steps = append(steps, editIfChanged("RelabelRevision", rev, func(rev *appsv1.ControllerRevision) { relabel(rev, set) })...)
	}
	for _, c := range s.claims {
		t := templateNamed(set, c.template)
		mayDelete := c.DeletionTimestamp == nil && s.owner().Owns(c)
		if t != nil && mayDelete && volume.Unobtainable(c.PersistentVolumeClaim, t.Spec, s.classes, s.now) {
			steps = append(steps, deleteUnchanged("DeleteEmptyClaim", c.PersistentVolumeClaim).
				withEvent("Deleted claim %q, which never had a volume, to create it as the spec says", c.Name))
		}
	}
	return steps
}

// relabel changes no more of o's labels than it takes to match set's selector.
func relabel(o client.Object, set *appsv1.StatefulSet) {
	selector, err := metav1.LabelSelectorAsSelector(set.Spec.Selector)
	if err != nil {
		return // The API server rejects the set, and says why.
	}
	requirements, _ := selector.Requirements()
	have := labels.Set(kube.Merge(o.GetLabels()))
	for _, r := range requirements {
		if r.Matches(have) {
			continue
		}
		delete(have, r.Key())
		if v, ok := set.Spec.Template.Labels[r.Key()]; ok {
			have[r.Key()] = v
		}
	}
	o.SetLabels(have)
}
