package adapter

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"go.opentelemetry.io/otel/trace"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// A failed pass is retried quickly, and under no limit shared with other
// resources: it may be a failover.
const (
	firstRetry = 10 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// Options tune every controller of the provider. The zero value works.
type Options struct {
	// Logger defaults to one that discards.
	Logger logging.Logger
	// PollInterval is how often a settled resource is looked at, besides its
	// watches. The default is a minute.
	PollInterval time.Duration
	// SpreadPolls gives each resource its own moment in PollInterval.
	SpreadPolls bool
	// ProgressInterval replaces PollInterval while the Progressing condition is
	// true and has changed lately. The default is two seconds.
	ProgressInterval time.Duration
	// StatusDelay is how long a status that only reports progress is held back.
	StatusDelay time.Duration
	// Timeout bounds the external calls of one pass. The default is a minute.
	Timeout time.Duration
	// Workers is how many resources of one kind are reconciled at once. The
	// default is 16.
	Workers int
	// Metrics may be nil.
	Metrics *Metrics
	// Tracer may be nil.
	Tracer trace.Tracer
	// Namespace is the provider's own, which tenants cannot write to.
	Namespace string
}

func (o Options) withDefaults() Options {
	if o.Logger == nil {
		o.Logger = logging.NewNopLogger()
	}
	o.PollInterval = cmp.Or(o.PollInterval, time.Minute)
	o.ProgressInterval = cmp.Or(o.ProgressInterval, 2*time.Second)
	o.Timeout = cmp.Or(o.Timeout, time.Minute)
	o.Workers = cmp.Or(o.Workers, 16)
	return o
}

// Clients are what an external client reaches Kubernetes with.
type Clients struct {
	// Client writes, and reads from the label-filtered cache.
	Client client.Client
	// Live reads from the API server. Use it before a destructive step, and to
	// see objects that lack the watched label.
	Live client.Reader
	// Events records events on the managed resource.
	Events event.Recorder
	// Metrics may be nil.
	Metrics *Metrics
}

// A Watch wakes resources when objects of another kind change.
type Watch struct {
	Object     client.Object
	Map        handler.MapFunc
	Predicates []predicate.Predicate
}

// A Kind is what differs between the controllers of managed kinds.
type Kind[T resource.Managed] struct {
	// Object and List are empty values of the kind and of its list.
	Object T
	List   resource.ManagedList
	// External returns the external client for one pass over one resource, so
	// Observe may leave things in it for Create, Update and Delete.
	External func(Clients) managed.TypedExternalClient[T]
	// Finalize, if set, runs before the finalizer is removed, even when the
	// management policies orphan the external resource. An error retries it.
	Finalize func(context.Context, Clients, T) error
	// Minor, if set, clears the fields of a status that only report progress,
	// and that nothing waits on.
	Minor func(T)
	// Watched lists the reasons for Progressing whose end a watch reports. They
	// keep PollInterval, which counts when a thousand resources start together.
	Watched []xpv2.ConditionReason
	// Watches and Sources wake resources between polls.
	Watches []Watch
	Sources []source.Source
	// ReadFromCache spares a pass with nothing to do its read from the API server. The external
	// client must then confirm the resource's version before it acts, if FromCache says so.
	ReadFromCache bool
	// Standby, if set, runs the kind's controller in a provider that does not lead too.
	Standby Standby
	// Options are applied to the managed reconciler last.
	Options []managed.ReconcilerOption
}

// Setup adds the controller of a kind to mgr.
func Setup[T resource.Managed](mgr ctrl.Manager, o Options, k Kind[T]) error {
	o = o.withDefaults()
	gvk, err := mgr.GetClient().GroupVersionKindFor(k.Object)
	if err != nil {
		return fmt.Errorf("cannot find the kind of %T: %w", k.Object, err)
	}
	name := managed.ControllerName(strings.ToLower(gvk.GroupKind().String()))
	o.Logger = o.Logger.WithValues("controller", name)

	paced := &pacer[T]{Client: mgr.GetClient(), delay: o.StatusDelay, minor: k.Minor}
	c := Clients{
		Client:  paced,
		Live:    limitLists(mgr.GetAPIReader()),
		Events:  event.NewAPIRecorder(mgr.GetEventRecorderFor(name)), // Crossplane grants providers core Events only.
		Metrics: o.Metrics,
	}
	r, err := NewReconciler(c, o, k)
	if err != nil {
		return err
	}
	if o.Metrics != nil {
		if err := mgr.Add(o.Metrics.stateRecorder(mgr.GetClient(), o.Logger, k.List)); err != nil {
			return fmt.Errorf("cannot add the state metrics of %s: %w", gvk.Kind, err)
		}
	}

	// The predicate is on For alone: as an event filter it would also drop
	// the status changes of watched objects.
	b := ctrl.NewControllerManagedBy(mgr).
		Named(name).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: o.Workers,
			NewQueue:                newFairQueue(o.Workers),
			NeedLeaderElection:      new(k.Standby == nil),
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](firstRetry, lastRetry),
		}).
		For(k.Object, builder.WithPredicates(resource.DesiredStateChanged()))
	for _, w := range k.Watches {
		b = b.Watches(w.Object, handler.EnqueueRequestsFromMapFunc(w.Map), builder.WithPredicates(w.Predicates...))
	}
	for _, s := range k.Sources {
		b = b.WatchesRawSource(s)
	}
	if o.SpreadPolls {
		r = spreadPolls(o.PollInterval, r)
	}
	r = paced.around(pollLast(r))
	if k.Standby != nil {
		b, r = b.WatchesRawSource(onElection(mgr, k.List)), k.Standby.untilElected(mgr.Elected(), c, o, r)
	}
	return b.Complete(r)
}
