package manifest

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xrdv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/internal/cli/exit"
	definitions "holdfast.dev/holdfast/package"
)

// EngineOf returns the engine of a claim's or an instance's kind.
func EngineOf(kind string) (service.Engine, bool) {
	engines := fn.Engines()
	i := slices.IndexFunc(engines, func(e service.Engine) bool { return slices.Contains(KindsOf(e), kind) })
	if i < 0 {
		return service.Engine{}, false
	}
	return engines[i], true
}

// KindsOf returns the kinds in which app teams write an engine's services.
func KindsOf(e service.Engine) []string {
	return []string{e.Service.ClaimKind(), e.Service.InstanceKind()}
}

// IsService reports whether d is a claim or an instance, or meant as one.
func (d Document) IsService() bool {
	_, ok := EngineOf(d.GetKind())
	return ok
}

// IsHoldfastKind reports whether d has one of Holdfast's API groups, or the kind of a service.
func (d Document) IsHoldfastKind() bool {
	group, _, _ := strings.Cut(d.GetAPIVersion(), "/")
	return d.IsService() || group == v1alpha1.GroupVersion.Group || group == managed.GroupVersion.Group
}

// CheckKind refuses a document that looks like Holdfast's, and has an unknown kind or
// the wrong apiVersion.
func (d Document) CheckKind() error {
	if !d.IsHoldfastKind() {
		return nil
	}
	_, err := d.definition()
	return err
}

// definition returns the CRD that d's kind has in a cluster.
func (d Document) definition() (*extv1.CustomResourceDefinition, error) {
	crd, err := definitionOf(d.GetKind())
	if err != nil {
		return nil, exit.Refused.Errorf("%s: %w", d.File, err)
	}
	if want := crd.Spec.Group + "/" + crd.Spec.Versions[0].Name; d.GetAPIVersion() != want {
		return nil, exit.Refused.Errorf("%s: the apiVersion %q is wrong: write %s", d, d.GetAPIVersion(), want)
	}
	return crd, nil
}

func definitionOf(kind string) (*extv1.CustomResourceDefinition, error) {
	files, err := fs.Glob(definitions.Files, "*/*/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		data, err := definitions.Files.ReadFile(file)
		if err != nil {
			return nil, err
		}
		// Parsing them all would be most of a run.
		if !bytes.Contains(data, []byte("\n    kind: "+kind+"\n")) {
			continue
		}
		if strings.HasPrefix(file, "provider/") {
			crd := &extv1.CustomResourceDefinition{}
			return crd, yaml.Unmarshal(data, crd)
		}
		xrd := &xrdv1.CompositeResourceDefinition{}
		if err := yaml.Unmarshal(data, xrd); err != nil {
			return nil, err
		}
		if xrd.Spec.Names.Kind != kind {
			return xcrd.ForCompositeResourceClaim(xrd)
		}
		if !xrd.OffersClaim() {
			return xcrd.ForCompositeResource(xrd)
		}
	}
	var kinds []string
	for _, e := range fn.Engines() {
		kinds = append(kinds, KindsOf(e)...)
	}
	return nil, fmt.Errorf("the kind %q is unknown, or only Crossplane writes it: the services are %s", kind, strings.Join(kinds, ", "))
}
