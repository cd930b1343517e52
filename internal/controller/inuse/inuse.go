// Package inuse notes in one cluster-scoped object whether any managed resource
// exists, for the admission policy that refuses to uninstall Holdfast. It knows
// no kind in particular.
package inuse

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
)

// The note, which package/install/protection.yaml creates and reads.
const (
	noteName = "holdfast-in-use"
	// keyService names one service, and keyResource one managed resource of none.
	keyService  = "service"
	keyResource = "resource"
)

var noteKind = schema.GroupVersionKind{Group: "apiextensions.crossplane.io", Version: "v1beta1", Kind: "EnvironmentConfig"}

// recheck mends a note that was made anew. Watching it would need the right to list every EnvironmentConfig.
const recheck = 30 * time.Second

// Setup adds the controller to mgr.
func Setup(mgr ctrl.Manager, _ adapter.Options) error {
	n := noter{cached: mgr.GetClient(), live: mgr.GetAPIReader(), lists: map[string]resource.ManagedList{}}
	b := ctrl.NewControllerManagedBy(mgr).Named("in-use").WatchesRawSource(source.Func(atStart))
	theNote := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request { return []ctrl.Request{{}} })
	for kind := range mgr.GetScheme().KnownTypes(v1alpha1.GroupVersion) {
		o, _ := mgr.GetScheme().New(v1alpha1.GroupVersion.WithKind(kind))
		l, _ := mgr.GetScheme().New(v1alpha1.GroupVersion.WithKind(kind + "List"))
		if list, ok := l.(resource.ManagedList); ok {
			n.lists[kind] = list
			b.Watches(o.(client.Object), theNote, builder.WithPredicates(predicate.LabelChangedPredicate{}))
		}
	}
	return b.Complete(n)
}

// atStart corrects the note of a cluster that has nothing to cause an event.
func atStart(_ context.Context, q workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
	q.Add(ctrl.Request{})
	return nil
}

type noter struct {
	cached client.Client
	live   client.Reader
	lists  map[string]resource.ManagedList
}

func (n noter) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	users, err := n.users(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	note := &unstructured.Unstructured{}
	note.SetGroupVersionKind(noteKind)
	if err := n.live.Get(ctx, client.ObjectKey{Name: noteName}, note); err != nil {
		return ctrl.Result{}, fmt.Errorf("cannot read EnvironmentConfig %s, which the install manifest has: %w", noteName, err)
	}
	if noted, _, _ := unstructured.NestedStringMap(note.Object, "data"); !maps.Equal(noted, users) {
		if err := unstructured.SetNestedStringMap(note.Object, users, "data"); err != nil {
			return ctrl.Result{}, err
		}
		if err := n.cached.Update(ctx, note); err != nil {
			return ctrl.Result{}, fmt.Errorf("cannot write EnvironmentConfig %s: %w", noteName, err)
		}
	}
	return ctrl.Result{RequeueAfter: recheck}, nil
}

// users names the oldest of each sort, so that the note changes seldom.
func (n noter) users(ctx context.Context) (map[string]string, error) {
	users, since := map[string]string{}, map[string]time.Time{}
	for kind, empty := range n.lists {
		list := empty.DeepCopyObject().(resource.ManagedList)
		if err := n.cached.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, fmt.Errorf("cannot list the kind %s: %w", kind, err)
		}
		for _, mg := range list.GetItems() {
			key, name := describe(kind, mg)
			created := mg.GetCreationTimestamp().Time
			if users[key] == "" || cmp.Or(created.Compare(since[key]), cmp.Compare(name, users[key])) < 0 {
				users[key], since[key] = name, created
			}
		}
	}
	return users, nil
}

func describe(kind string, mg resource.Managed) (key, name string) {
	if l := mg.GetLabels(); l[wellknown.LabelManagedBy] == wellknown.ManagedBy {
		return keyService, fmt.Sprintf("the %s service %s/%s", l[wellknown.LabelName], mg.GetNamespace(), l[wellknown.LabelInstance])
	}
	return keyResource, fmt.Sprintf("the %s %s/%s", kind, mg.GetNamespace(), mg.GetName())
}
