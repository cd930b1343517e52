package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	fleet "holdfast.dev/holdfast/apis/fleet/v1alpha1"
	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// Each of these fits some loose schema, and not the Go type behind it.
var awkward = []any{
	"", "soon", "30d", "999999h999999h999999h", "1e1.5", int64(1) << 40, -int64(1) << 40, 1.5,
	"2027-01-12t09:30:00z", "2027-01-12T09:30:00+99:99", "2027-01-12T09:30:00x5Z", "2027-01-12T09:30:00",
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// One stored object that fails to decode stops the informer for every namespace.
func TestWhatTheAPIServerAdmitsCanBeDecoded(t *testing.T) {
	scheme := runtime.NewScheme()
	must(t, managed.AddToScheme(scheme))
	must(t, fleet.AddToScheme(scheme))
	files, err := filepath.Glob("../../../package/provider/crds/*.yaml")
	must(t, err)
	undecodable := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		var crd extv1.CustomResourceDefinition
		must(t, yaml.Unmarshal(text, &crd))
		v, kind := crd.Spec.Versions[0], crd.Spec.Names.Kind
		inSpec := func(value any) any { return map[string]any{"spec": value} }
		leaves(v.Schema.OpenAPIV3Schema.Properties["spec"], inSpec, func(leaf extv1.JSONSchemaProps, wrap func(any) any) {
			for _, value := range awkward {
				object, err := scheme.New(schema.GroupVersionKind{Group: crd.Spec.Group, Version: v.Name, Kind: kind})
				must(t, err)
				text, err := json.Marshal(wrap(value))
				must(t, err)
				if err := json.Unmarshal(text, object); err != nil {
					undecodable++
					if admits(t, leaf, value) {
						t.Errorf("%s admits %s: %v", kind, text, err)
					}
				}
			}
		})
	}
	if undecodable == 0 {
		t.Error("No value was awkward for any field.")
	}
}

// leaves visits each scalar below s, with what puts a value in its place.
func leaves(s extv1.JSONSchemaProps, wrap func(any) any, visit func(extv1.JSONSchemaProps, func(any) any)) {
	switch {
	case s.Items != nil:
		leaves(*s.Items.Schema, func(v any) any { return wrap([]any{v}) }, visit)
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		leaves(*s.AdditionalProperties.Schema, func(v any) any { return wrap(map[string]any{"key": v}) }, visit)
	case s.Type == "object":
		for name, p := range s.Properties {
			leaves(p, func(v any) any { return wrap(map[string]any{name: v}) }, visit)
		}
	default:
		visit(s, wrap)
	}
}

// admits runs the API server's own validation.
func admits(t *testing.T, leaf extv1.JSONSchemaProps, value any) bool {
	t.Helper()
	var props apiextensions.JSONSchemaProps
	must(t, extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&leaf, &props, nil))
	validator, _, err := validation.NewSchemaValidator(&props)
	must(t, err)
	if !validator.Validate(value).IsValid() {
		return false
	}
	s, err := structural.NewStructural(&props)
	must(t, err)
	errs, _ := cel.NewValidator(s, false, celconfig.PerCallLimit).Validate(t.Context(), nil, s, value, nil, celconfig.RuntimeCELCostBudget)
	return len(errs) == 0
}
