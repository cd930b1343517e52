package main

// These tests need an API server, whose harness the function's own packages
// may not import.

import (
	"os"
	"sync"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

var installed struct {
	once sync.Once
	err  error
}

// plane returns a control plane with the CRDs that Crossplane makes of the XRDs.
func plane(t *testing.T) *controlplane.Plane {
	t.Helper()
	p, crds := controlplane.Get(t), serviceCRDs(t)
	installed.once.Do(func() {
		installed.err = p.InstallCRDs(crds...)
	})
	if installed.err != nil {
		t.Fatal(installed.err)
	}
	return p
}

func serviceCRDs(t *testing.T) []*extv1.CustomResourceDefinition {
	t.Helper()
	var crds []*extv1.CustomResourceDefinition
	files, err := os.ReadDir(controlplane.Path("package", "configuration", "apis"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		crds = append(crds, controlplane.CRDsOf(t, controlplane.ReadFile(t, "package", "configuration", "apis", file.Name()))...)
	}
	return crds
}

func parse(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), u); err != nil {
		t.Fatal(err)
	}
	return u
}
