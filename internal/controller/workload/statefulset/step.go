package statefulset

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// The subjects of a rejection, besides those of single claims.
const (
	subjectSpec      = "/spec"
	subjectSuccessor = "/successor"
	subjectPull      = "/pull"
)

// A step is one write. Each is conditional on what the snapshot saw, so that a
// change in between makes it fail and not misfire.
type step struct {
	// name and object say what the step is. The name is the reason of its event
	// and its label in metrics.
	name, object string
	// event, if any, is recorded when the step succeeds.
	event string
	// subject, if any, is what a rejection by the API server refuses. Without
	// one, a rejection is an error.
	subject string
	do      func(context.Context, *external) error
}

func (st step) String() string { return st.name + " " + st.object }

func (st step) withEvent(format string, args ...any) step {
	st.event = fmt.Sprintf(format, args...)
	return st
}

func edit[P client.Object](name string, o P, change func(P)) step {
	return step{name: name, object: o.GetName(), do: func(ctx context.Context, e *external) error {
		return kube.Edit(ctx, e.Client, o, change)
	}}
}

// editIfChanged returns an edit, unless it would change nothing.
func editIfChanged[P client.Object](name string, o P, change func(P)) []step {
	next, _ := o.DeepCopyObject().(P)
	change(next)
	if equality.Semantic.DeepEqual(o, next) {
		return nil
	}
	return []step{edit(name, o, change)}
}

func deleteUnchanged(name string, o client.Object, opts ...client.DeleteOption) step {
	return step{name: name, object: o.GetName(), do: func(ctx context.Context, e *external) error {
		return kube.DeleteUnchanged(ctx, e.Client, o, opts...)
	}}
}

// deletePod deletes by UID, and so never the pod that replaced m.
func deletePod(m member) step {
	return step{name: "DeletePod", object: m.Name, do: func(ctx context.Context, e *external) error {
		return e.Client.Delete(ctx, m.Pod, client.Preconditions{UID: &m.UID})
	}}
}

func resizeClaim(c claim, size resource.Quantity) step {
	return step{name: "ResizeClaim", object: c.Name, subject: c.Name, do: func(ctx context.Context, e *external) error {
		return volume.Resize(ctx, e.Client, c.PersistentVolumeClaim, size)
	}}.withEvent("Changed the request of claim %q from %s to %s", c.Name, c.Spec.Resources.Requests.Storage(), &size)
}

func applySet(live, desired *appsv1.StatefulSet) step {
	return step{name: "ApplyStatefulSet", object: live.Name, subject: subjectSpec, do: func(ctx context.Context, e *external) error {
		if needsOverwrite(live, desired) {
			return kube.Edit(ctx, e.Client, live, func(set *appsv1.StatefulSet) { overwrite(set, desired) })
		}
		set := keepingScale(live, desired)
		// These mean the same in both, but must be the same to the letter.
		set.Spec.Selector, set.Spec.VolumeClaimTemplates = live.Spec.Selector, live.Spec.VolumeClaimTemplates
		set.Spec.ServiceName, set.Spec.PodManagementPolicy = live.Spec.ServiceName, live.Spec.PodManagementPolicy
		return kube.Apply(ctx, e.Client, live, set)
	}}.withEvent("Applied the spec to StatefulSet %q", live.Name)
}
