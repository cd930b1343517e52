// Package compose is a stand-in for Crossplane and the provider around the
// function, in memory. It serves previews and tests, and writes to no cluster.
package compose

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
)

// maxCalls is how often Crossplane calls a function whose requirements change.
const maxCalls = 6

// A World is one composite resource and all that exists beside it.
type World struct {
	// XR is the composite resource.
	XR *unstructured.Unstructured
	// Objects are by ID.
	Objects map[string]*unstructured.Unstructured
	// Composed has the ID of each composed resource, by the function's key.
	Composed map[string]string
	// Function renders the composite.
	Function fnv1.FunctionRunnerServiceServer
	// Serves reports whether a kind that a cluster may lack is installed.
	Serves func(schema.GroupVersionKind) bool
	// Lookup, if set, is asked for what Objects lacks. It returns nil for none.
	Lookup func(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error)
	// List, if set, answers in place of Objects when all of a kind are required.
	List func(ctx context.Context, kind schema.GroupVersionKind, namespace string) ([]*unstructured.Unstructured, error)
	// Earlier is what an earlier step of the pipeline produces.
	Earlier *fnv1.State
	// Response is the last one, and Calls how many calls it took.
	Response *fnv1.RunFunctionResponse
	Calls    int
}

// ID returns "Kind/name".
func ID(u *unstructured.Unstructured) string { return u.GetKind() + "/" + u.GetName() }

// Composite returns the resource that the function is called with for a claim
// or an instance. A claim's is given the name.
func Composite(service *unstructured.Unstructured, name string) (*unstructured.Unstructured, error) {
	xr := service.DeepCopy()
	stem, ok := strings.CutSuffix(xr.GetKind(), "Claim")
	if !ok {
		return xr, nil
	}
	xr.SetKind(v1alpha1.Service(stem).CompositeKind())
	xr.SetName(name)
	xr.SetNamespace("")
	return xr, unstructured.SetNestedStringMap(xr.Object, map[string]string{"name": service.GetName(), "namespace": service.GetNamespace()}, "spec", "claimRef")
}

// Request returns the first request of a reconcile, with no required resources.
func (w *World) Request() (req *fnv1.RunFunctionRequest, err error) {
	req = &fnv1.RunFunctionRequest{
		Meta: &fnv1.RequestMeta{Capabilities: []fnv1.Capability{
			fnv1.Capability_CAPABILITY_CAPABILITIES, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES, fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS,
		}},
		Observed: &fnv1.State{Resources: map[string]*fnv1.Resource{}},
		Desired:  proto.CloneOf(w.Earlier),
	}
	for key, id := range w.Composed {
		if u, ok := w.Objects[id]; ok {
			req.Observed.Resources[key], err = pack(u)
			if err != nil {
				return nil, err
			}
		}
	}
	req.Observed.Composite, err = pack(w.XR)
	return req, err
}

// Fetch answers a response's requirements in a request.
func (w *World) Fetch(ctx context.Context, req *fnv1.RunFunctionRequest, requirements *fnv1.Requirements) error {
	req.RequiredResources = map[string]*fnv1.Resources{}
	req.RequiredSchemas = map[string]*fnv1.Schema{}
	for name, s := range requirements.GetSchemas() {
		req.RequiredSchemas[name] = &fnv1.Schema{}
		if w.Serves(schema.FromAPIVersionAndKind(s.GetApiVersion(), s.GetKind())) {
			req.RequiredSchemas[name].OpenapiV3 = &structpb.Struct{Fields: map[string]*structpb.Value{"type": structpb.NewStringValue("object")}}
		}
	}
	for name, s := range requirements.GetResources() {
		req.RequiredResources[name] = &fnv1.Resources{}
		found, err := w.findAll(ctx, s)
		if err != nil {
			return err
		}
		for _, u := range found {
			r, err := pack(u)
			if err != nil {
				return err
			}
			req.RequiredResources[name].Items = append(req.RequiredResources[name].Items, r)
		}
	}
	return nil
}

func (w *World) findAll(ctx context.Context, s *fnv1.ResourceSelector) (found []*unstructured.Unstructured, err error) {
	switch {
	case s.GetMatchName() != "":
		u, err := w.find(ctx, s)
		if u == nil {
			return nil, err
		}
		return []*unstructured.Unstructured{u}, err
	case w.List != nil:
		return w.List(ctx, schema.FromAPIVersionAndKind(s.GetApiVersion(), s.GetKind()), s.GetNamespace())
	}
	for _, id := range slices.Sorted(maps.Keys(w.Objects)) {
		if u := w.Objects[id]; u.GetKind() == s.GetKind() && u.GetNamespace() == s.GetNamespace() {
			found = append(found, u)
		}
	}
	return found, nil
}

func (w *World) find(ctx context.Context, s *fnv1.ResourceSelector) (*unstructured.Unstructured, error) {
	u := w.Objects[s.GetKind()+"/"+s.GetMatchName()]
	switch {
	case u != nil && u.GetNamespace() == s.GetNamespace() && u.GetAPIVersion() == s.GetApiVersion():
		return u, nil
	case w.Lookup == nil:
		return nil, nil
	}
	return w.Lookup(ctx, schema.FromAPIVersionAndKind(s.GetApiVersion(), s.GetKind()), s.GetNamespace(), s.GetMatchName())
}

// Call calls the function until its requirements are stable, and applies nothing.
func (w *World) Call(ctx context.Context) error {
	req, err := w.Request()
	if err != nil {
		return err
	}
	var last *fnv1.Requirements
	for w.Calls = 1; w.Calls <= maxCalls; w.Calls++ {
		w.Response, err = w.Function.RunFunction(ctx, proto.CloneOf(req))
		if err != nil {
			return err
		}
		if w.Fatal() || proto.Equal(w.Response.GetRequirements(), last) {
			return nil
		}
		last = w.Response.GetRequirements()
		if err := w.Fetch(ctx, req, last); err != nil {
			return err
		}
	}
	return errors.New("the function's requirements did not become stable")
}

// Reconcile is Call and then, unless the result is fatal, what Crossplane does:
// it applies what is desired and deletes what is not.
func (w *World) Reconcile(ctx context.Context) error {
	if err := w.Call(ctx); err != nil || w.Fatal() {
		return err
	}
	desired, err := w.Desired()
	if err != nil {
		return err
	}
	for key, id := range w.Composed {
		if _, ok := desired[key]; !ok {
			delete(w.Objects, id)
		}
	}
	w.Composed = map[string]string{}
	for key, u := range desired {
		w.apply(key, u)
	}
	w.XR.Object["status"] = w.Response.GetDesired().GetComposite().GetResource().AsMap()["status"]
	return nil
}

func (w *World) apply(key string, u *unstructured.Unstructured) {
	xcrd.SetCompositionResourceName(u, key)
	u.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(w.XR, w.XR.GroupVersionKind())})
	u.SetGeneration(1)
	if old, ok := w.Objects[ID(u)]; ok {
		u.SetGeneration(old.GetGeneration())
		if !reflect.DeepEqual(old.Object["spec"], u.Object["spec"]) {
			u.SetGeneration(old.GetGeneration() + 1)
		}
		if status, ok := old.Object["status"]; ok {
			u.Object["status"] = status
		}
	}
	w.Objects[ID(u)], w.Composed[key] = u, ID(u)
}

// Desired returns the last response's resources, by the function's key.
func (w *World) Desired() (map[string]*unstructured.Unstructured, error) {
	out := map[string]*unstructured.Unstructured{}
	for key, r := range w.Response.GetDesired().GetResources() {
		// By way of JSON, whole numbers become integers again.
		data, err := r.GetResource().MarshalJSON()
		if err != nil {
			return nil, err
		}
		out[key] = &unstructured.Unstructured{}
		if err := out[key].UnmarshalJSON(data); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// Fatal reports whether the last response had a fatal result.
func (w *World) Fatal() bool {
	return slices.ContainsFunc(w.Response.GetResults(), func(r *fnv1.Result) bool { return r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL })
}

// Message returns the message of a condition that the last response gave the claim,
// if it has that status.
func (w *World) Message(condition string, status bool) string {
	for _, c := range w.Response.GetConditions() {
		if c.GetType() == condition && (c.GetStatus() == fnv1.Status_STATUS_CONDITION_TRUE) == status {
			return c.GetMessage()
		}
	}
	return ""
}

func pack(u *unstructured.Unstructured) (*fnv1.Resource, error) {
	s, err := structpb.NewStruct(u.Object)
	return &fnv1.Resource{Resource: s}, err
}
