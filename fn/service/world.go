package service

import (
	"fmt"
	"maps"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/request"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// keyPrefix tells this function's composed resources from other steps'.
const keyPrefix = "holdfast-"

// A world looks up objects in the request. For each that is not a composed resource,
// it records a requirement for Crossplane to fetch.
type world struct {
	required map[string]*fnv1.Resources
	observed map[string]*unstructured.Unstructured // This function's composed resources.

	// composed says that some exist, and would be deleted if they were left out.
	composed bool
	asked    map[string]*fnv1.ResourceSelector

	// schemas is nil where Crossplane cannot fetch any.
	schemas    map[string]*fnv1.Schema
	askedKinds map[string]*fnv1.SchemaSelector

	// incomplete says that Crossplane has not yet fetched some requirement.
	incomplete bool
}

func newWorld(req *fnv1.RunFunctionRequest) *world {
	w := &world{
		required: req.GetRequiredResources(),
		observed: map[string]*unstructured.Unstructured{},
		asked:    map[string]*fnv1.ResourceSelector{},
	}
	if request.HasCapability(req, fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS) {
		w.schemas, w.askedKinds = map[string]*fnv1.Schema{}, map[string]*fnv1.SchemaSelector{}
		maps.Copy(w.schemas, req.GetRequiredSchemas())
	}
	for key, r := range req.GetObserved().GetResources() {
		if strings.HasPrefix(key, keyPrefix) {
			u := unpack(r.GetResource())
			w.observed[requirementKey(u.GetKind(), u.GetName())] = u
			w.composed = true
		}
	}
	return w
}

// requirementKey names a requirement after what it selects. Crossplane sends the last
// call's results again under their keys, so a key must never change meaning.
func requirementKey(kind, name string) string { return kind + "/" + name }

// get returns an object, or nil if there is none.
func (w *world) get(kind schema.GroupVersionKind, namespace, name string) *unstructured.Unstructured {
	q := requirementKey(kind.Kind, name)
	if u, ok := w.observed[q]; ok {
		return u
	}
	selector := &fnv1.ResourceSelector{
		ApiVersion: kind.GroupVersion().String(),
		Kind:       kind.Kind,
		Match:      &fnv1.ResourceSelector_MatchName{MatchName: name},
	}
	if namespace != "" {
		selector.Namespace = &namespace
	}
	w.asked[q] = selector

	answer, ok := w.required[q]
	if !ok {
		w.incomplete = true
	}
	if len(answer.GetItems()) == 0 {
		return nil
	}
	return unpack(answer.GetItems()[0].GetResource())
}

// list returns all objects of a kind in a namespace.
func (w *world) list(kind schema.GroupVersionKind, namespace string) []*unstructured.Unstructured {
	q := requirementKey(kind.Kind, "*")
	w.asked[q] = &fnv1.ResourceSelector{ApiVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: &namespace}
	answer, ok := w.required[q]
	if !ok {
		w.incomplete = true
	}
	var out []*unstructured.Unstructured
	for _, item := range answer.GetItems() {
		out = append(out, unpack(item.GetResource()))
	}
	return out
}

// serves reports whether the API server has a kind. It asks for the schema, which is
// empty for an unknown kind. Requiring a resource of that kind would be an error.
func (w *world) serves(kind schema.GroupVersionKind) bool {
	for _, u := range w.observed {
		if u.GroupVersionKind() == kind {
			return true
		}
	}
	if w.schemas == nil {
		return false
	}
	q := requirementKey(kind.Kind, kind.Version)
	w.askedKinds[q] = &fnv1.SchemaSelector{ApiVersion: kind.GroupVersion().String(), Kind: kind.Kind}
	answer, ok := w.schemas[q]
	if !ok {
		w.incomplete = true
	}
	return answer.GetOpenapiV3() != nil
}

func unpack(s *structpb.Struct) *unstructured.Unstructured {
	// Nothing here reads managed fields, which are most of an object.
	fields := make(map[string]any, len(s.GetFields()))
	for name, value := range s.GetFields() {
		if name != "metadata" {
			fields[name] = value.AsInterface()
		}
	}
	metadata := map[string]any{}
	for name, value := range s.GetFields()["metadata"].GetStructValue().GetFields() {
		if name != "managedFields" {
			metadata[name] = value.AsInterface()
		}
	}
	fields["metadata"] = metadata
	return &unstructured.Unstructured{Object: fields}
}

// decode ignores unknown fields, which a newer provider may have written.
func decode(fields map[string]any, into any) error {
	return runtime.DefaultUnstructuredConverter.FromUnstructured(fields, into)
}

// read decodes an object, if there is one.
func (c *Cluster) read(u *unstructured.Unstructured, into any) {
	if u == nil {
		return
	}
	if err := decode(u.Object, into); err != nil {
		c.Fail(fmt.Errorf("cannot read %s %s: %w", u.GetKind(), u.GetName(), err))
	}
}
