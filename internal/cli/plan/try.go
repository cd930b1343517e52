package plan

import (
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/podstatus"
	"holdfast.dev/holdfast/internal/controller/preflight"
)

// pullTimeout is how long a pull is waited for.
const pullTimeout = 5 * time.Minute

// tryImages starts a pod that pulls the new images, if the user passed --try. If no
// node has been chosen, that pod also shows whether any node matches the selectors.
func (f *planner) tryImages(ctx context.Context, r preflight.Request, native *appsv1.StatefulSet, node string) ([]string, error) {
	running := native.Spec.Template.Spec
	if f.try && node == "" && !slices.Contains(r.Skip, managed.CheckScheduling) {
		running = corev1.PodSpec{}
	} else if slices.Contains(r.Skip, managed.CheckImages) {
		return nil, nil
	}
	pod := preflight.PullPod(r.Set, running)
	switch {
	case pod == nil:
		return nil, nil
	case !f.try:
		f.noteOnce("Holdfast pulls the new images before it stops a member, and holds the edit if it cannot. --try pulls them now.")
		return nil, nil
	}
	pod.Name, pod.GenerateName = "", pod.Name+"-"
	delete(pod.Labels, wellknown.LabelWatched)
	// If the plugin is killed, the pod is at least deleted with the StatefulSet.
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "StatefulSet", Name: native.Name, UID: native.UID}}
	refused, err := preflight.StartPull(ctx, f.cluster, pod, node)
	if err != nil {
		return nil, err
	}
	if refused != "" {
		f.note("The images are not tried: %s.", refused)
		return nil, nil
	}
	causes, err := f.awaitPull(ctx, pod)
	if why := preflight.NotTried(pod, time.Now()); why != "" {
		f.note("The images are not tried: %s.", why)
	}
	return causes, errors.Join(err, client.IgnoreNotFound(f.cluster.Delete(context.WithoutCancel(ctx), pod)))
}

func (f *planner) awaitPull(ctx context.Context, pod *corev1.Pod) (causes []string, err error) {
	err = wait.PollUntilContextTimeout(ctx, time.Second/2, pullTimeout, false, func(ctx context.Context) (done bool, err error) {
		if err := f.cluster.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return false, err
		}
		causes, done = preflight.Pulled(pod)
		if why := podstatus.Unschedulable(pod); why != "" {
			causes = append(causes, "no node can take it ("+why+")")
		}
		return done || len(causes) > 0, nil
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		f.note("The images were still being pulled after %s.", pullTimeout)
		return nil, nil
	}
	return causes, err
}
