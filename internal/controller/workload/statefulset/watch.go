package statefulset

import (
	"context"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/podstatus"
)

// Setup adds the controller of StatefulSet resources to mgr.
func Setup(mgr ctrl.Manager, o adapter.Options) error {
	for _, member := range []client.Object{&corev1.Pod{}, &corev1.PersistentVolumeClaim{}} {
		if err := mgr.GetFieldIndexer().IndexField(context.Background(), member, wellknown.LabelStatefulSet, func(o client.Object) []string {
			return []string{o.GetLabels()[wellknown.LabelStatefulSet]}
		}); err != nil {
			return fmt.Errorf("cannot index %T by its set: %w", member, err)
		}
	}
	k, owner := kind(decide, time.Now), kube.ToOwner(v1alpha1.StatefulSetKind)
	external := k.External
	k.External = func(c adapter.Clients) managed.TypedExternalClient[*v1alpha1.StatefulSet] {
		c.Client = indexed{c.Client}
		return external(c)
	}
	// A watch reports the end of these waits, and any timeout during them is a minute or more.
	k.Watched = []xpv2.ConditionReason{"Provisioning", "WaitingForPods"}
	news := []predicate.Predicate{predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return isNews(e.ObjectOld, e.ObjectNew) }}}
	k.Watches = []adapter.Watch{
		{Object: &appsv1.StatefulSet{}, Map: owner, Predicates: news},
		{Object: &corev1.Pod{}, Map: owner, Predicates: news},
		{Object: &corev1.PersistentVolumeClaim{}, Map: owner},
		{Object: &storagev1.StorageClass{}, Map: kube.ToAll(mgr.GetClient(), k.List, condition.IsRefused)},
	}
	return adapter.Setup(mgr, o, k)
}

// isNews is false for the two changes that no snapshot reads: a set's counts of
// pods, and a pod's way to a node while nothing is in it.
func isNews(old, now client.Object) bool {
	switch was := old.(type) {
	case *appsv1.StatefulSet:
		is, ok := now.(*appsv1.StatefulSet)
		if !ok || !sameMeta(was.ObjectMeta, is.ObjectMeta) {
			return true
		}
		return was.Status.ObservedGeneration != is.Status.ObservedGeneration || was.Status.UpdateRevision != is.Status.UpdateRevision
	case *corev1.Pod:
		is, ok := now.(*corev1.Pod)
		if !ok || !sameMeta(was.ObjectMeta, is.ObjectMeta) {
			return true
		}
		pending := was.Status.Phase == corev1.PodPending && is.Status.Phase == corev1.PodPending
		return !pending || podstatus.Obstacle(was) != podstatus.Obstacle(is)
	}
	return true
}

func sameMeta(a, b metav1.ObjectMeta) bool {
	a.ResourceVersion, a.ManagedFields = b.ResourceVersion, nil
	b.ManagedFields = nil
	return equality.Semantic.DeepEqual(a, b)
}

// indexed finds a set's members without going through its whole namespace.
type indexed struct{ client.Client }

func (c indexed) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	if selector := new(client.ListOptions).ApplyOptions(opts).LabelSelector; selector != nil {
		if set, ok := selector.RequiresExactMatch(wellknown.LabelStatefulSet); ok {
			opts = append(opts, client.MatchingFields{wellknown.LabelStatefulSet: set})
		}
	}
	return c.Client.List(ctx, list, opts...)
}
