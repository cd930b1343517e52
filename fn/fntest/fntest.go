// Package fntest lets a test follow a service through several renderings. Only
// tests import it.
package fntest

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/fn/compose"
)

// Namespace is where a service is put that names none.
const Namespace = "shop"

// A World is one composite resource and all that exists beside it.
type World struct {
	compose.World

	// Kinds are those that are installed, of the ones that a cluster may lack.
	Kinds []string

	t testing.TB
}

// New returns a world that holds only a claim or an instance, given as YAML.
func New(t testing.TB, fn fnv1.FunctionRunnerServiceServer, manifest string) *World {
	t.Helper()
	w := &World{t: t, World: compose.World{Function: fn, Objects: map[string]*unstructured.Unstructured{}}}
	w.Serves = func(kind schema.GroupVersionKind) bool { return slices.Contains(w.Kinds, kind.Kind) }
	w.Lookup = func(_ context.Context, kind schema.GroupVersionKind, _, _ string) (*unstructured.Unstructured, error) {
		if kind.Kind == "ServiceMonitor" && !w.Serves(kind) {
			return nil, errors.New("a required resource of an unknown kind is an error to Crossplane")
		}
		return nil, nil
	}
	w.Apply(manifest)
	return w
}

// Request returns the first request of a reconcile, with no required resources.
func (w *World) Request() *fnv1.RunFunctionRequest {
	w.t.Helper()
	req, err := w.World.Request()
	w.must(err)
	return req
}

// Fetch answers a response's requirements in a request.
func (w *World) Fetch(req *fnv1.RunFunctionRequest, requirements *fnv1.Requirements) {
	w.t.Helper()
	w.must(w.World.Fetch(w.t.Context(), req, requirements))
}

// Reconcile does what Crossplane does.
func (w *World) Reconcile() {
	w.t.Helper()
	w.must(w.World.Reconcile(w.t.Context()))
}

// Ready reports whether Crossplane would call the composite Ready.
func (w *World) Ready() bool {
	desired := w.Response.GetDesired()
	if ready := desired.GetComposite().GetReady(); ready != fnv1.Ready_READY_UNSPECIFIED {
		return ready == fnv1.Ready_READY_TRUE
	}
	return !slices.ContainsFunc(slices.Collect(maps.Values(desired.GetResources())), func(r *fnv1.Resource) bool { return r.GetReady() != fnv1.Ready_READY_TRUE })
}

// Condition returns a condition that the last response gave the claim, as
// "Status Reason: message".
func (w *World) Condition(name string) string {
	for _, c := range w.Response.GetConditions() {
		if c.GetType() == name && c.GetTarget() == fnv1.Target_TARGET_COMPOSITE_AND_CLAIM {
			status := map[fnv1.Status]string{fnv1.Status_STATUS_CONDITION_TRUE: "True", fnv1.Status_STATUS_CONDITION_FALSE: "False"}
			return status[c.GetStatus()] + " " + c.GetReason() + ": " + c.GetMessage()
		}
	}
	return ""
}

// Put adds an object, given as YAML, that the function did not compose.
func (w *World) Put(manifest string) {
	w.t.Helper()
	u := w.parse([]byte(manifest))
	if u.GetKind() != "EnvironmentConfig" && u.GetKind() != "Namespace" && u.GetNamespace() == "" {
		u.SetNamespace(Namespace)
	}
	w.Objects[compose.ID(u)] = u
}

// Catalog sets the data of the platform's EnvironmentConfig.
func (w *World) Catalog(data string) {
	w.t.Helper()
	w.Put("{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: holdfast}, data: " + data + "}")
}

// Edit merges a patch, given as YAML, into the composite, and reconciles.
func (w *World) Edit(patch string) {
	w.t.Helper()
	w.XR = w.merge(w.XR, []byte(patch))
	w.XR.SetGeneration(w.XR.GetGeneration() + 1)
	w.Reconcile()
}

// Patch merges a patch, given as YAML, into the object "Kind/name".
func (w *World) Patch(id, patch string) {
	w.t.Helper()
	w.Objects[id] = w.merge(w.find(id), []byte(patch))
}

// Get returns the object of T's kind that has a name.
func Get[T any](w *World, name string) *T {
	w.t.Helper()
	return As[T](w, w.find(reflect.TypeFor[T]().Name()+"/"+name))
}

// As returns an object as a T.
func As[T any](w *World, u *unstructured.Unstructured) *T {
	w.t.Helper()
	out := new(T)
	w.must(runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, out))
	return out
}

func (w *World) find(id string) *unstructured.Unstructured {
	w.t.Helper()
	u, ok := w.Objects[id]
	if !ok {
		w.t.Fatalf("there is no %s; the condition Accepted is %q", id, w.Condition("Accepted"))
	}
	return u
}

func (w *World) merge(u *unstructured.Unstructured, patch []byte) *unstructured.Unstructured {
	w.t.Helper()
	patch, err := yaml.YAMLToJSON(patch)
	w.must(err)
	merged, err := jsonpatch.MergePatch(w.json(u.Object), patch)
	w.must(err)
	return w.parse(merged)
}

func (w *World) parse(manifest []byte) *unstructured.Unstructured {
	w.t.Helper()
	u := &unstructured.Unstructured{}
	w.must(yaml.Unmarshal(manifest, u))
	return u
}

func (w *World) json(v any) []byte {
	b, err := json.Marshal(v)
	w.must(err)
	return b
}

func (w *World) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
