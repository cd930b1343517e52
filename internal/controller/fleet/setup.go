package fleet

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	crevent "sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
)

// catchUp is how long a new leader gives the engines' controllers and Crossplane
// to report what happened to the targets while there was none.
const catchUp = 20 * time.Second

type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// A Judge says what the composition of a target would refuse of an edit, if it knows the kind.
type Judge func(ctx context.Context, cache client.Client, live client.Reader, stored, edited *unstructured.Unstructured) (string, error)

// Setup returns what adds the FleetUpdate controller to a manager.
func Setup(judge Judge) func(ctrl.Manager, adapter.Options) error {
	return func(mgr ctrl.Manager, o adapter.Options) error { return setup(mgr, o, judge, catchUp) }
}

func setup(mgr ctrl.Manager, o adapter.Options, judge Judge, catchUp time.Duration) error {
	dyn, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return fmt.Errorf("cannot create a client for the targets: %w", err)
	}
	w := &informers{client: dyn, mapper: mgr.GetRESTMapper(), kinds: map[schema.GroupVersionKind]*informer{}}
	r := &Reconciler{
		Client: mgr.GetClient(), Live: mgr.GetAPIReader(), Events: mgr.GetEventRecorder("holdfast-fleet"), Now: time.Now, Judge: judge,
		watch: w, patience: 2 * time.Second, trustFrom: sync.OnceValue(func() time.Time { return time.Now().Add(catchUp) }),
	}
	return ctrl.NewControllerManagedBy(mgr).
		Named("fleetupdate").
		WithOptions(controller.Options{
			MaxConcurrentReconciles: 4,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](100*time.Millisecond, 30*time.Second),
		}).
		For(&v1alpha1.FleetUpdate{}, builder.WithPredicates(predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}))).
		Watches(&v1alpha1.FleetUpdate{}, handler.EnqueueRequestsFromMapFunc(toWaiting(mgr.GetCache())), builder.WithPredicates(mayLetGo)).
		Watches(&v1alpha1.FleetApproval{}, handler.EnqueueRequestsFromMapFunc(toApproved), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(source.Func(func(ctx context.Context, q queue) error {
			// Sources start with the leadership, and before the first pass.
			r.trustFrom()
			w.life, w.wake = ctx, func(update string) { q.Add(request(update)) }
			return nil
		})).
		Complete(adapter.Traced(o.Tracer, "FleetUpdate", r))
}

func request(update string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Name: update}}
}

func toApproved(_ context.Context, o client.Object) []ctrl.Request {
	if a, ok := o.(*v1alpha1.FleetApproval); ok && len(a.Status.Conditions) == 0 {
		return []ctrl.Request{request(a.Spec.FleetUpdate)}
	}
	return nil
}

// mayLetGo passes the changes of one update that could free a target for another.
var mayLetGo = predicate.Funcs{UpdateFunc: func(e crevent.UpdateEvent) bool {
	was, _ := e.ObjectOld.(*v1alpha1.FleetUpdate)
	is, _ := e.ObjectNew.(*v1alpha1.FleetUpdate)
	held := func(n v1alpha1.Counts) int32 { return n.Total - n.Pinned - n.Skipped - n.Gone }
	return was.Status.Phase != is.Status.Phase || was.Status.PlanHash != is.Status.PlanHash || held(was.Status.Counts) != held(is.Status.Counts)
}}

func toWaiting(cache client.Reader) handler.MapFunc {
	return func(ctx context.Context, _ client.Object) []ctrl.Request {
		all := &v1alpha1.FleetUpdateList{}
		if err := cache.List(ctx, all, client.UnsafeDisableDeepCopy); err != nil {
			return nil
		}
		var out []ctrl.Request
		for _, fu := range all.Items {
			if fu.Status.StartTime == nil && !fu.Status.Phase.Final() && fu.Status.Phase != v1alpha1.PhaseRefused {
				out = append(out, request(fu.Name))
			}
		}
		return out
	}
}
