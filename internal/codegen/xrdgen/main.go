// Command xrdgen writes two XRDs for each service of the package in the working
// directory: one for its namespaced kind, and one for its claim. The schema of
// both is the one that controller-gen derives from the Go type.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	xrdv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"github.com/gobuffalo/flect"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
)

const header = "# Generated from apis/service by `make generate`. Do not edit.\n"

// An xrd is a CompositeResourceDefinition with no status. The spec of v1 is a
// superset of v2's.
type xrd struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta                     `json:"metadata"`
	Spec            xrdv1.CompositeResourceDefinitionSpec `json:"spec"`
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: xrdgen DIRECTORY")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(dir string) error {
	cmd := exec.Command("go", "tool", "controller-gen", "crd", "paths=.", "output:stdout") //nolint:noctx // A generator is never cancelled.
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("cannot run controller-gen: %w", err)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for crds := kyaml.NewYAMLToJSONDecoder(bytes.NewReader(out)); ; {
		var crd extv1.CustomResourceDefinition
		if err := crds.Decode(&crd); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read controller-gen's output: %w", err)
		}
		if err := write(dir, crd); err != nil {
			return fmt.Errorf("cannot write the XRDs of %s: %w", crd.Spec.Names.Kind, err)
		}
	}
}

func write(dir string, crd extv1.CustomResourceDefinition) error {
	stem, ok := strings.CutSuffix(crd.Spec.Names.Kind, "Instance")
	if !ok {
		return errors.New("name the type <Service>Instance")
	}
	service, version := v1alpha1.Service(stem), crd.Spec.Versions[0]
	explainErrors(version.Schema.OpenAPIV3Schema)
	schema, err := json.Marshal(version.Schema.OpenAPIV3Schema)
	if err != nil {
		return err
	}
	versions := []xrdv1.CompositeResourceDefinitionVersion{{
		Name:                     version.Name,
		Served:                   true,
		Referenceable:            true,
		Schema:                   &xrdv1.CompositeResourceValidation{OpenAPIV3Schema: runtime.RawExtension{Raw: schema}},
		AdditionalPrinterColumns: version.AdditionalPrinterColumns,
	}}
	if s := version.Subresources; s != nil && s.Scale != nil {
		versions[0].Subresources = &xrdv1.CompositeResourceDefinitionVersionSubresources{Scale: s.Scale}
	}

	instance := define("v2", xrdv1.CompositeResourceScopeNamespaced, service.InstanceKind(), versions)
	// Only v1 of the XRD offers claims.
	claim := define("v1", xrdv1.CompositeResourceScopeLegacyCluster, service.CompositeKind(), versions)
	claim.Spec.ClaimNames = new(names(service.ClaimKind()))

	for _, d := range []xrd{instance, claim} {
		b, err := yaml.Marshal(d)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, d.Metadata.Name+".yaml"), append([]byte(header), b...), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func define(apiVersion string, scope xrdv1.CompositeResourceScope, kind string, versions []xrdv1.CompositeResourceDefinitionVersion) xrd {
	n := names(kind)
	name := n.Plural + "." + v1alpha1.GroupVersion.Group
	return xrd{
		TypeMeta: metav1.TypeMeta{APIVersion: xrdv1.Group + "/" + apiVersion, Kind: xrdv1.CompositeResourceDefinitionKind},
		Metadata: metav1.ObjectMeta{Name: name},
		Spec: xrdv1.CompositeResourceDefinitionSpec{
			Group: v1alpha1.GroupVersion.Group,
			Scope: &scope,
			Names: n,
			// Without a default, Crossplane picks at random once a platform
			// adds a Composition of its own.
			DefaultCompositionRef: &xrdv1.CompositionReference{Name: name},
			Versions:              versions,
		},
	}
}

func names(kind string) extv1.CustomResourceDefinitionNames {
	singular := strings.ToLower(kind)
	return extv1.CustomResourceDefinitionNames{Kind: kind, Singular: singular, Plural: flect.Pluralize(singular), Categories: []string{"holdfast"}}
}
