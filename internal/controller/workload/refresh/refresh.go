// Package refresh has kubelets update a mounted Secret as soon as it changes.
// Left alone they take up to a minute and a half, but they look at a pod's
// volumes whenever the pod changes. It sees only what carries the watched label,
// and knows no engine.
package refresh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// headStart lets a kubelet hear of the Secret before it hears of the pod.
const headStart = time.Second

type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// Setup adds the controller to mgr.
func Setup(mgr ctrl.Manager, _ adapter.Options) error {
	later := func(o client.Object, q queue) {
		q.AddAfter(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(o)}, headStart)
	}
	return ctrl.NewControllerManagedBy(mgr).Named("refresh").Watches(&corev1.Secret{}, handler.Funcs{
		// A provider that has just started cannot tell what its predecessor left undone.
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { later(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { later(e.ObjectNew, q) },
	}).Complete(refresher{mgr.GetClient()})
}

type refresher struct{ client.Client }

// Reconcile annotates the pods that mount a Secret, and may show an older one.
func (r refresher) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	pods := &corev1.PodList{}
	if err := r.List(ctx, pods, client.InNamespace(req.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, fmt.Errorf("cannot list pods: %w", err)
	}
	var errs []error
	for i := range pods.Items {
		if pod := &pods.Items[i]; slices.Contains(mounted(pod), req.Name) && pod.DeletionTimestamp == nil {
			errs = append(errs, r.refresh(ctx, pod))
		}
	}
	return ctrl.Result{}, errors.Join(errs...)
}

func (r refresher) refresh(ctx context.Context, pod *corev1.Pod) error {
	var versions []string
	changed := false
	for _, name := range mounted(pod) {
		s := &corev1.Secret{}
		if err := r.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: name}, s); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("cannot read Secret %s: %w", name, err)
		}
		versions = append(versions, s.ResourceVersion)
		changed = changed || slices.ContainsFunc(s.ManagedFields, func(f metav1.ManagedFieldsEntry) bool { return !f.Time.Before(&pod.CreationTimestamp) })
	}
	// Of versions and not of contents, which a hash would let a reader of pods guess at.
	seen := kube.Hash(versions)
	if !changed || pod.Annotations[wellknown.AnnotationSecretsSeen] == seen {
		return nil
	}
	next := pod.DeepCopy()
	metav1.SetMetaDataAnnotation(&next.ObjectMeta, wellknown.AnnotationSecretsSeen, seen)
	if err := client.IgnoreNotFound(r.Patch(ctx, next, client.MergeFrom(pod))); err != nil {
		return fmt.Errorf("cannot annotate pod %s: %w", pod.Name, err)
	}
	return nil
}

func mounted(pod *corev1.Pod) []string {
	var names []string
	for _, v := range pod.Spec.Volumes {
		if v.Secret != nil {
			names = append(names, v.Secret.SecretName)
		}
		if v.Projected == nil {
			continue
		}
		for _, source := range v.Projected.Sources {
			if source.Secret != nil {
				names = append(names, source.Secret.Name)
			}
		}
	}
	return names
}
