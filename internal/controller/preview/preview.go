// Package preview asks the composition function, inside the provider, whether it
// would take an edit. It is the provider's only use of the function's code.
package preview

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/compose"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
)

// No refusal depends on the agent's image.
var function = fn.New(wellknown.RepositoryAgent, logging.NewNopLogger())

// Refusal returns what the function would newly refuse in an edited claim or instance,
// compared with the stored one. It is empty for any other kind.
func Refusal(ctx context.Context, cache client.Client, live client.Reader, stored, edited *unstructured.Unstructured) (string, error) {
	engines := fn.Engines()
	i := slices.IndexFunc(engines, func(e service.Engine) bool {
		return stored.GetKind() == e.Service.ClaimKind() || stored.GetKind() == e.Service.InstanceKind()
	})
	if i < 0 || stored.GroupVersionKind().Group != v1alpha1.GroupVersion.Group {
		return "", nil
	}
	v := view{cache: cache, live: live, engine: engines[i], found: map[string]*unstructured.Unstructured{}}
	after, err := v.refusals(ctx, edited)
	if err != nil || len(after) == 0 {
		return "", err
	}
	before, err := v.refusals(ctx, stored)
	added := slices.DeleteFunc(after, func(refusal string) bool { return slices.Contains(before, refusal) })
	return strings.TrimSuffix(strings.Join(added, " "), "."), err
}

// A recorder runs the function, and keeps the refusals of the last call.
type recorder struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	refusals []string
}

func (r *recorder) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp, refusals := function.Evaluate(req)
	r.refusals = refusals
	return rsp, nil
}

// A view gives both renderings the same cluster.
type view struct {
	cache  client.Client
	live   client.Reader
	engine service.Engine
	found  map[string]*unstructured.Unstructured
}

func (v view) refusals(ctx context.Context, claim *unstructured.Unstructured) ([]string, error) {
	xr, err := compose.Composite(claim, claim.GetName())
	if err != nil {
		return nil, err
	}
	name := service.Identity{Name: claim.GetName(), Engine: v.engine.Name}.ObjectName()
	topology, err := v.lookup(ctx, managed.GroupVersion.WithKind(v.engine.Topology.Kind), claim.GetNamespace(), name)
	if err != nil {
		return nil, err
	}
	if topology != nil && metav1.GetControllerOf(topology) != nil {
		xr.SetUID(metav1.GetControllerOf(topology).UID)
	}
	rec := &recorder{}
	w := &compose.World{XR: xr, Function: rec, Lookup: v.lookup, Serves: func(kind schema.GroupVersionKind) bool {
		_, err := v.cache.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		return err == nil
	}}
	if err := w.Call(ctx); err != nil {
		return nil, err
	}
	return rec.refusals, nil
}

// lookup reads the catalog and the managed resources, which hold every accepted value.
// It assumes that no other object exists.
func (v view) lookup(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	id, key := kind.Kind+"/"+name, client.ObjectKey{Namespace: namespace, Name: name}
	if u, ok := v.found[id]; ok {
		return u, nil
	}
	u := &unstructured.Unstructured{}
	var err error
	switch {
	case kind == catalog.Kind:
		u.SetGroupVersionKind(kind)
		err = v.live.Get(ctx, key, u)
	case kind.Group == managed.GroupVersion.Group:
		err = v.readManaged(ctx, kind, key, u)
	default:
		return nil, nil
	}
	if client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("cannot read %s: %w", id, err)
	}
	if err != nil {
		u = nil
	}
	v.found[id] = u
	return u, nil
}

// readManaged goes by way of the Go type, which is what the cache holds.
func (v view) readManaged(ctx context.Context, kind schema.GroupVersionKind, key client.ObjectKey, into *unstructured.Unstructured) error {
	typed, err := v.cache.Scheme().New(kind)
	o, ok := typed.(client.Object)
	if !ok {
		return err
	}
	if err := v.cache.Get(ctx, key, o); err != nil {
		return err
	}
	o.SetManagedFields(nil)
	into.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(o)
	into.SetGroupVersionKind(kind)
	return err
}
