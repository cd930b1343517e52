package statefulset

import (
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/preflight"
)

// wantedPull returns the pod that pulls a set's new images, or nil if none need be.
func (s *snapshot) wantedPull(set *appsv1.StatefulSet) *corev1.Pod {
	pod := preflight.PullPod(set, s.native.Spec.Template.Spec)
	if pod == nil || s.skips(v1alpha1.CheckImages) {
		return nil
	}
	s.owner().Stamp(pod)
	pod.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.StatefulSetKind, Name: s.resource.Name, UID: s.resource.UID, Controller: new(true),
	}}
	kube.Seal(pod)
	return pod
}

func (s *snapshot) isPulling(want *corev1.Pod) bool {
	if want == nil || s.pull == nil {
		return false
	}
	return s.owner().Owns(s.pull) && kube.SameSeal(s.pull, want)
}

// awaitsPull reports whether the pod that pulls is at work or has failed. The
// kubelet tries again by itself, so the pod stays.
func (s *snapshot) awaitsPull(want *corev1.Pod, d *decision) bool {
	if !s.isPulling(want) {
		return false
	}
	failures, done := preflight.Pulled(s.pull)
	switch {
	case len(failures) > 0:
		d.holdEdit(failures)
	case preflight.NotTried(s.pull, s.now) != "":
		return false
	case !done:
		d.wait("PullingImages", "Pod %s is pulling the new images on node %s. No member is stopped until it has.", s.pull.Name, s.pull.Spec.NodeName)
	}
	return !done
}

// startPull returns no step when the images are pulled, or cannot be tried. Only
// the fallback then guards against one that is missing.
func (s *snapshot) startPull(want *corev1.Pod, node string) []step {
	_, refused := s.rejected[subjectPull]
	switch {
	case want == nil, refused:
		return nil
	case s.isPulling(want) && preflight.NotTried(s.pull, s.now) != "":
		return []step{{name: "GiveUpPull", object: want.Name, do: func(_ context.Context, e *external) error {
			e.giveUpPull(preflight.NotTried(s.pull, s.now))
			return nil
		}}}
	case s.pull != nil, node == "":
		return nil
	}
	return []step{{name: "PullImages", object: want.Name, do: func(ctx context.Context, e *external) error {
		why, err := preflight.StartPull(ctx, e.Client, want, node)
		if why != "" {
			e.giveUpPull(why)
		}
		return err
	}}}
}

func (e *external) giveUpPull(why string) {
	e.rejected[subjectPull] = why
	e.Events.Event(e.resource, event.Warning("ImagesNotTried", fmt.Errorf("the new images are not pulled ahead of the restart: %s", why)))
}

// endPull deletes the pod that pulls, if there is one.
func (s *snapshot) endPull() []step {
	pod := s.pull
	if pod == nil || !s.owner().Owns(pod) || pod.DeletionTimestamp != nil {
		return nil
	}
	return []step{{name: "EndPull", object: pod.Name, do: func(ctx context.Context, e *external) error {
		return e.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID})
	}}}
}
