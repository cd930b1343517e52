package user

import (
	"context"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
)

// watches wake a user when its cluster may have begun to answer or is another
// one, and when a resource that may have held its name is gone.
func watches(cache client.Reader) []adapter.Watch {
	return []adapter.Watch{{
		Object: &v1alpha1.OpenSearchTopology{},
		Map: func(ctx context.Context, t client.Object) []ctrl.Request {
			return usersWhere(ctx, cache, t.GetNamespace(), func(mg *v1alpha1.OpenSearchUser) bool {
				return mg.Spec.ForProvider.Topology == t.GetName()
			})
		},
		Predicates: onUpdate(clusterChanged),
	}, {
		Object: &corev1.Pod{},
		Map: func(ctx context.Context, p client.Object) []ctrl.Request {
			return usersWhere(ctx, cache, p.GetNamespace(), func(mg *v1alpha1.OpenSearchUser) bool {
				// One with no status in the cache may be in its first pass.
				waits := mg.GetCondition(wellknown.ConditionProgressing).Status != corev1.ConditionFalse
				t := &v1alpha1.OpenSearchTopology{}
				return waits && cache.Get(ctx, client.ObjectKey{Namespace: mg.Namespace, Name: mg.Spec.ForProvider.Topology}, t) == nil && isMember(t, p)
			})
		},
		Predicates: onUpdate(beganToServe),
	}, {
		Object: &v1alpha1.OpenSearchUser{},
		Map: func(ctx context.Context, o client.Object) []ctrl.Request {
			gone, ok := o.(*v1alpha1.OpenSearchUser)
			return usersWhere(ctx, cache, o.GetNamespace(), func(mg *v1alpha1.OpenSearchUser) bool { return ok && sameUser(mg, gone) })
		},
		Predicates: onDelete(),
	}}
}

func clusterChanged(old, now *v1alpha1.OpenSearchTopology) bool {
	a, b := old.Status.AtProvider, now.Status.AtProvider
	isAnother := a.ClusterUUID != b.ClusterUUID || a.Restoring != b.Restoring
	return isAnother || answers(a) != answers(b) || meta.WasDeleted(old) != meta.WasDeleted(now)
}

func beganToServe(old, now *corev1.Pod) bool { return !serves(old) && serves(now) }

func onDelete() []predicate.Predicate {
	return []predicate.Predicate{predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return false },
		UpdateFunc: func(event.UpdateEvent) bool { return false },
	}}
}

func answers(t v1alpha1.OpenSearchTopologyObservation) bool {
	return t.Health == "green" || t.Health == "yellow"
}

func onUpdate[T client.Object](changed func(old, now T) bool) []predicate.Predicate {
	return []predicate.Predicate{predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		old, _ := e.ObjectOld.(T)
		now, _ := e.ObjectNew.(T)
		return changed(old, now)
	}}}
}

// usersWhere returns a request for each cached resource of a namespace that is affected.
func usersWhere(ctx context.Context, cache client.Reader, namespace string, affected func(*v1alpha1.OpenSearchUser) bool) []ctrl.Request {
	list := &v1alpha1.OpenSearchUserList{}
	// A synced cache fails only for a namespace that it does not cover.
	_ = cache.List(ctx, list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	var out []ctrl.Request
	for i := range list.Items {
		if mg := &list.Items[i]; affected(mg) {
			out = append(out, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(mg)})
		}
	}
	return out
}
