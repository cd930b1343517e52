package adapter

import (
	"context"
	"fmt"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// NewReconciler returns the reconciler that Setup runs. It needs no manager,
// so a test can drive it pass by pass.
func NewReconciler[T resource.Managed](c Clients, o Options, k Kind[T]) (crreconcile.Reconciler, error) {
	o = o.withDefaults()
	gvk, err := c.Client.GroupVersionKindFor(k.Object)
	if err != nil {
		return nil, fmt.Errorf("cannot find the kind of %T: %w", k.Object, err)
	}
	if c.Events == nil {
		c.Events = event.NewNopRecorder()
	}
	own := resourceClient{Client: c.Client, live: c.Live}
	if k.ReadFromCache {
		own.versions = &sync.Map{}
	}

	opts := []managed.ReconcilerOption{
		managed.WithTypedExternalConnector(connector(c, o, k)),
		managed.WithFinalizer(finalizer(c, own, k)),
		managed.WithManagementPolicies(),
		// NativeKey needs no external name, so none is written.
		managed.WithInitializers(),
		// Names are fixed and reads are consistent, so a crash during Create
		// leaks nothing and a new object needs no time to show up.
		managed.WithDeterministicExternalName(true),
		managed.WithCreationGracePeriod(0),
		managed.WithTimeout(o.Timeout),
		managed.WithPollInterval(o.PollInterval),
		managed.WithPollIntervalHook(k.pollSooner(o.ProgressInterval)),
		managed.WithLogger(o.Logger),
		managed.WithRecorder(specificEvents{c.Events}),
	}
	if o.Metrics != nil {
		opts = append(opts, managed.WithMetricRecorder(o.Metrics.lifecycle))
	}
	r := managed.NewReconciler(clientOnly{client: own}, resource.ManagedKind(gvk), append(opts, k.Options...)...)
	return Traced(o.Tracer, gvk.Kind, crreconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		p := &pass{}
		result, err := r.Reconcile(context.WithValue(ctx, passKey{}, p), req)
		if p.gone {
			c.Metrics.Forget(gvk.Kind, req.NamespacedName)
		}
		if own.versions != nil && p.gone {
			own.versions.Delete(req.NamespacedName)
		} else if own.versions != nil {
			own.versions.Store(req.NamespacedName, p.version)
		}
		return result, err
	})), nil
}

func connector[T resource.Managed](c Clients, o Options, k Kind[T]) managed.TypedExternalConnector[T] {
	return managed.TypedExternalConnectorFn[T](func(_ context.Context, mg T) (managed.TypedExternalClient[T], error) {
		// A resource with a finalizer acted on this cluster, and must be able
		// to clean up whatever it refers to now.
		if err := checkProviderConfig(mg); err != nil && !meta.WasDeleted(mg) {
			return nil, err
		}
		return traceExternal(o.Tracer, k.External(c)), nil
	})
}

// checkProviderConfig refuses a reference that suggests another cluster.
func checkProviderConfig(mg resource.Managed) error {
	r, ok := mg.(resource.TypedProviderConfigReferencer)
	if !ok {
		return nil
	}
	ref := r.GetProviderConfigReference()
	if ref == nil || (ref.Kind == "ClusterProviderConfig" && ref.Name == "default") {
		return nil
	}
	return fmt.Errorf("providerConfigRef names %s %q, but Holdfast acts only on the cluster that it runs in: remove providerConfigRef", ref.Kind, ref.Name)
}

func finalizer[T resource.Managed](c Clients, own client.Client, k Kind[T]) resource.Finalizer {
	f := resource.NewAPIFinalizer(own, managed.FinalizerName)
	return resource.FinalizerFns{
		AddFinalizerFn: f.AddFinalizer,
		RemoveFinalizerFn: func(ctx context.Context, o resource.Object) error {
			if mg, ok := o.(T); ok && k.Finalize != nil {
				if err := k.Finalize(ctx, c, mg); err != nil {
					return err
				}
			}
			return f.RemoveFinalizer(ctx, o)
		},
	}
}

// NoDisconnect completes an external client that holds no connection.
type NoDisconnect struct{}

// Disconnect does nothing.
func (NoDisconnect) Disconnect(context.Context) error { return nil }

// clientOnly is as much of a manager as the managed reconciler uses.
type clientOnly struct {
	ctrl.Manager

	client client.Client
}

func (m clientOnly) GetClient() client.Client   { return m.client }
func (m clientOnly) GetScheme() *runtime.Scheme { return m.client.Scheme() }

// specificEvents drops the runtime's event for each call of Update and Delete.
// An operation takes many calls, and external clients say what they did.
type specificEvents struct{ event.Recorder }

func (r specificEvents) Event(o runtime.Object, e event.Event) {
	if e.Reason != "UpdatedExternalResource" && e.Reason != "DeletedExternalResource" {
		r.Recorder.Event(o, e)
	}
}

func (r specificEvents) WithAnnotations(kv ...string) event.Recorder {
	return specificEvents{r.Recorder.WithAnnotations(kv...)}
}
