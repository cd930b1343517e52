// Command tidycrds makes the changes to generated CRDs that markers cannot,
// because they concern types that Kubernetes owns.
package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"
)

// quantityPattern admits only what resource.ParseQuantity reads, and reads
// quickly. The stock pattern also admits "1e1.5" and "1e999999999".
const quantityPattern = `^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$`

// timePattern is Go's RFC 3339. The format date-time also admits "t" and "z".
const timePattern = `^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$`

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: tidycrds DIRECTORY")
	}
	files, err := filepath.Glob(filepath.Join(os.Args[1], "*.yaml"))
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range files {
		if err := tidyFile(f); err != nil {
			log.Fatal(fmt.Errorf("cannot tidy %s: %w", f, err))
		}
	}
}

func tidyFile(path string) error {
	in, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var crd struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta                  `json:"metadata"`
		Spec            extv1.CustomResourceDefinitionSpec `json:"spec"`
	}
	if err := yaml.Unmarshal(in, &crd); err != nil {
		return err
	}
	for _, v := range crd.Spec.Versions {
		walk(v.Schema.OpenAPIV3Schema, func(s *extv1.JSONSchemaProps) {
			keepDecodable(s)
			stripPodSpec(s)
			takeWhatPodsTake(s)
			takeEmptyDataSource(s)
		})
		walk(v.Schema.OpenAPIV3Schema, takeNulls)
	}
	out, err := yaml.Marshal(crd)
	if err != nil {
		return err
	}
	return os.WriteFile(path, out, 0o644)
}

// keepDecodable narrows a schema to what its Go type can hold. One stored
// object that fails to decode stops the informer for every namespace.
func keepDecodable(s *extv1.JSONSchemaProps) {
	if isQuantity := s.XIntOrString && strings.Contains(s.Pattern, "KMGTPE"); isQuantity {
		s.Pattern = quantityPattern
		return
	}
	if s.Format == "date-time" {
		s.Pattern = timePattern
	}
	// The API server does not hold a number to the format int32.
	if s.XIntOrString || s.Format == "int32" {
		s.Minimum, s.Maximum = new(ptr.Deref(s.Minimum, math.MinInt32)), new(ptr.Deref(s.Maximum, math.MaxInt32))
	}
}

// stripPodSpec drops the descriptions inside a pod spec, which would take the
// CRD past the size that a client-side apply can store.
func stripPodSpec(s *extv1.JSONSchemaProps) {
	if _, ok := s.Properties["initContainers"]; !ok {
		return
	}
	walk(s, func(s *extv1.JSONSchemaProps) { s.Description = "" })
	s.Description = "The pod's spec. See `kubectl explain pod.spec`."
}

func walk(s *extv1.JSONSchemaProps, visit func(*extv1.JSONSchemaProps)) {
	if s == nil {
		return
	}
	visit(s)
	for name, p := range s.Properties {
		walk(&p, visit)
		s.Properties[name] = p
	}
	if s.Items != nil {
		walk(s.Items.Schema, visit)
	}
	if s.AdditionalProperties != nil {
		walk(s.AdditionalProperties.Schema, visit)
	}
}
