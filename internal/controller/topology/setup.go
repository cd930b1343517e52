package topology

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/kube"
)

type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// A Waker asks for a pass from outside the controller, under no rate limit.
type Waker struct{ queue atomic.Pointer[queue] }

// Wake asks for a pass over a cluster after the given time.
func (w *Waker) Wake(key client.ObjectKey, after time.Duration) {
	if q := w.queue.Load(); q != nil {
		(*q).AddAfter(ctrl.Request{NamespacedName: key}, after)
	}
}

// A Kind is an engine's topology.
type Kind[T Resource] struct {
	Name   string
	Object T
	List   resource.ManagedList
	Engine Engine[T]
	Waker  *Waker
	// Secrets names the Secrets that the engine reads for a resource.
	Secrets func(T) []string
	// Minor, if set, clears the engine's own fields of a status that can wait.
	Minor func(T)
}

// Controller returns the kind for adapter.Setup. It finds the clusters that an
// object concerns through cache.
func (k Kind[T]) Controller(cache client.Reader) adapter.Kind[T] {
	w := watches[T]{Kind: k, cache: cache}
	byName := w.toCluster(func(mg T, o client.Object) bool { return hasSet(mg, o.GetName()) })
	byLabel := w.toCluster(func(mg T, o client.Object) bool { return hasSet(mg, o.GetLabels()[wellknown.LabelStatefulSet]) })
	budget := w.toCluster(func(mg T, o client.Object) bool {
		spec, _ := mg.Topology()
		return slices.Contains(budgets(*spec), o.GetName())
	})
	var standbyPass adapter.Standby
	if engine, ok := k.Engine.(Standby[T]); ok {
		standbyPass = (&standby[T]{Kind: k, engine: engine}).pass
	}
	return adapter.Kind[T]{
		Object: k.Object, List: k.List, Standby: standbyPass,
		External: func(c adapter.Clients) managed.TypedExternalClient[T] {
			return &external[T]{Clients: c, kind: k.Name, engine: k.Engine, waker: k.Waker}
		},
		Minor: func(mg T) {
			_, status := mg.Topology()
			status.Members, status.ReadyMembers = nil, 0
			if k.Minor != nil {
				k.Minor(mg)
			}
		},
		Finalize: func(_ context.Context, _ adapter.Clients, mg T) error {
			k.Engine.Forget(client.ObjectKeyFromObject(mg))
			return nil
		},
		Watches: []adapter.Watch{
			{Object: &corev1.Pod{}, Map: byLabel},
			{Object: &corev1.Pod{}, Map: kube.ToOwner(k.Name)},
			{Object: &corev1.PersistentVolumeClaim{}, Map: byLabel, Predicates: []predicate.Predicate{predicate.AnnotationChangedPredicate{}}},
			{Object: &v1alpha1.StatefulSet{}, Map: byName},
			{Object: &appsv1.StatefulSet{}, Map: byName, Predicates: []predicate.Predicate{predicate.GenerationChangedPredicate{}}},
			{Object: &v1alpha1.PodDisruptionBudget{}, Map: budget},
			{Object: &policyv1.PodDisruptionBudget{}, Map: budget, Predicates: []predicate.Predicate{predicate.GenerationChangedPredicate{}}},
			{Object: &corev1.Service{}, Map: kube.ToOwner(k.Name)},
			{Object: &corev1.ConfigMap{}, Map: kube.ToOwner(k.Name)},
			{Object: &corev1.Secret{}, Map: w.toCluster(func(mg T, o client.Object) bool { return slices.Contains(k.Secrets(mg), o.GetName()) })},
			{Object: &corev1.Node{}, Map: w.fromNode(byLabel), Predicates: []predicate.Predicate{nodeChanged()}},
		},
		Sources: []source.Source{source.Func(func(_ context.Context, q queue) error {
			k.Waker.queue.Store(&q)
			return nil
		})},
	}
}

type watches[T Resource] struct {
	Kind[T]

	cache client.Reader
}

// toCluster maps an object to the clusters in its namespace that it concerns.
func (w watches[T]) toCluster(concerns func(T, client.Object) bool) handler.MapFunc {
	return func(ctx context.Context, o client.Object) []ctrl.Request {
		list, _ := w.List.DeepCopyObject().(resource.ManagedList)
		if err := w.cache.List(ctx, list, client.InNamespace(o.GetNamespace()), client.UnsafeDisableDeepCopy); err != nil {
			return nil
		}
		var out []ctrl.Request
		for _, item := range list.GetItems() {
			if mg, ok := item.(T); ok && concerns(mg, o) {
				out = append(out, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(mg)})
			}
		}
		return out
	}
}

func (w watches[T]) fromNode(fromPod handler.MapFunc) handler.MapFunc {
	return func(ctx context.Context, node client.Object) []ctrl.Request {
		pods := &corev1.PodList{}
		if err := w.cache.List(ctx, pods, client.HasLabels{wellknown.LabelStatefulSet}, client.UnsafeDisableDeepCopy); err != nil {
			return nil
		}
		var out []ctrl.Request
		for i := range pods.Items {
			// One with no node may be waiting for this one.
			if on := pods.Items[i].Spec.NodeName; on == node.GetName() || on == "" {
				out = append(out, fromPod(ctx, &pods.Items[i])...)
			}
		}
		return out
	}
}

func hasSet(mg Resource, name string) bool {
	spec, _ := mg.Topology()
	return slices.ContainsFunc(spec.StatefulSets, func(s v1alpha1.MemberSet) bool { return s.Name == name })
}
