package controlplane

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xrdv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"
)

// CRDsOf returns the CRDs that Crossplane makes of an XRD.
func CRDsOf(t T, manifest string) []*extv1.CustomResourceDefinition {
	t.Helper()
	var crds []*extv1.CustomResourceDefinition
	add := func(crd *extv1.CustomResourceDefinition, err error) {
		if err != nil {
			t.Fatalf("cannot make a CRD: %v", err)
		}
		crd.OwnerReferences = nil
		crds = append(crds, crd)
	}
	var xrd xrdv1.CompositeResourceDefinition
	if err := yaml.UnmarshalStrict([]byte(manifest), &xrd); err != nil {
		t.Fatalf("cannot read an XRD: %v", err)
	}
	add(xcrd.ForCompositeResource(&xrd))
	if xrd.OffersClaim() {
		add(xcrd.ForCompositeResourceClaim(&xrd))
	}
	return crds
}

// InstallCRDs returns once they are served.
func (p *Plane) InstallCRDs(crds ...*extv1.CustomResourceDefinition) error {
	_, err := envtest.InstallCRDs(p.Config, envtest.CRDInstallOptions{CRDs: crds, MaxTime: Patience})
	return err
}

// Install applies every document of a manifest.
func (p *Plane) Install(ctx context.Context, manifest string) error {
	for documents := kyaml.NewYAMLToJSONDecoder(strings.NewReader(manifest)); ; {
		u := &unstructured.Unstructured{}
		if err := documents.Decode(u); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := p.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(u), client.FieldOwner("kubectl")); err != nil {
			return err
		}
	}
}

// As returns the same control plane with the rights of a user. It is for Config,
// Client, Apply and Run.
func (p *Plane) As(t T, user string) *Plane {
	t.Helper()
	cfg := rest.CopyConfig(p.Config)
	cfg.Impersonate.UserName = user
	c, err := client.NewWithWatch(cfg, client.Options{Scheme: p.Client.Scheme(), Mapper: p.Client.RESTMapper()})
	if err != nil {
		t.Fatalf("cannot create a client: %v", err)
	}
	return &Plane{Config: cfg, Client: c}
}
