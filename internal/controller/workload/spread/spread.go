// Package spread keeps the rule that spreads members over nodes from stranding
// one. The scheduler counts a node as free for a member even if the member's
// volume cannot follow it there, and a pod's rule cannot be changed. But the rule
// does not count pods that carry wellknown.LabelUncounted, and this package sets
// that label until the member has a node. It knows no engine.
package spread

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
)

// recheck is how often a namespace is looked at while a member of it waits.
const recheck = 5 * time.Second

// Setup adds the controller to mgr.
func Setup(mgr ctrl.Manager, _ adapter.Options) error {
	toNamespace := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []ctrl.Request {
		pod, ok := o.(*corev1.Pod)
		if !ok {
			return nil
		}
		if isUncounted(pod) || refusal(pod) != nil {
			return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: pod.Namespace}}}
		}
		return nil
	})
	return ctrl.NewControllerManagedBy(mgr).Named("spread").Watches(&corev1.Pod{}, toNamespace).Complete(labeller{mgr.GetClient(), mgr.GetAPIReader()})
}

type labeller struct {
	client.Client

	// live reads volumes, which no cache holds.
	live client.Reader
}

// Reconcile labels the pods of a namespace, since a rule may count those of several sets.
func (l labeller) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	pods, claims := &corev1.PodList{}, &corev1.PersistentVolumeClaimList{}
	for _, list := range []client.ObjectList{pods, claims} {
		if err := l.List(ctx, list, client.InNamespace(req.Namespace), client.UnsafeDisableDeepCopy); err != nil {
			return ctrl.Result{}, fmt.Errorf("cannot list pods and claims: %w", err)
		}
	}
	s := snapshot{now: time.Now(), pods: pods.Items, bound: map[string]bool{}, tied: map[string]bool{}}
	for i := range claims.Items {
		s.bound[claims.Items[i].Name] = claims.Items[i].Spec.VolumeName != ""
	}

	var errs []error
	for i := range s.pods {
		if refused := refusal(&s.pods[i]); refused != nil && someNodeIsFull(refused) {
			tied, err := l.isTied(ctx, &s.pods[i], claims.Items)
			s.tied[s.pods[i].Name], errs = tied, append(errs, err)
		}
	}

	uncounted := s.uncounted()
	var result ctrl.Result
	for i := range s.pods {
		pod := &s.pods[i]
		if want := uncounted[pod.Name]; want != isUncounted(pod) {
			errs = append(errs, l.label(ctx, pod, want))
		}
		if uncounted[pod.Name] || refusal(pod) != nil {
			result.RequeueAfter = recheck
		}
	}
	if err := errors.Join(errs...); err != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}

func (l labeller) label(ctx context.Context, pod *corev1.Pod, uncounted bool) error {
	before, next := pod.DeepCopy(), pod.DeepCopy()
	if uncounted {
		metav1.SetMetaDataLabel(&next.ObjectMeta, wellknown.LabelUncounted, "true")
	} else {
		delete(next.Labels, wellknown.LabelUncounted)
	}
	// Naming the UID makes it a precondition, so that no successor gets the label.
	before.UID = ""
	if err := client.IgnoreNotFound(l.Patch(ctx, next, client.MergeFrom(before))); err != nil {
		return fmt.Errorf("cannot label pod %s: %w", pod.Name, err)
	}
	return nil
}
