package manual

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	xv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/internal/cli/manifest"
)

type patch struct {
	Type          string `json:"type"`
	PatchSetName  string `json:"patchSetName"`
	FromFieldPath string `json:"fromFieldPath"`
	ToFieldPath   string `json:"toFieldPath"`
}

// patchAndTransform is a stand-in for that function, as far as the example uses it.
type patchAndTransform struct {
	PatchSets []struct {
		Name    string  `json:"name"`
		Patches []patch `json:"patches"`
	} `json:"patchSets"`
	Resources []struct {
		Name    string                    `json:"name"`
		Base    unstructured.Unstructured `json:"base"`
		Patches []patch                   `json:"patches"`
	} `json:"resources"`
}

func (f patchAndTransform) apply(t *testing.T, patches []patch, from, to *fieldpath.Paved) {
	t.Helper()
	for _, p := range patches {
		switch p.Type {
		case "PatchSet":
			for _, set := range f.PatchSets {
				if set.Name == p.PatchSetName {
					f.apply(t, set.Patches, from, to)
				}
			}
		case "FromCompositeFieldPath":
			value, err := from.GetValue(p.FromFieldPath)
			must(t, err)
			must(t, to.SetValue(p.ToFieldPath, value))
		case "ToCompositeFieldPath":
		default:
			t.Fatalf("the stand-in does not know patches of the type %q", p.Type)
		}
	}
}

// composeWebsite returns what the schemas say of the resources of a Composition.
func composeWebsite(t *testing.T, text string) error {
	t.Helper()
	var composition xv1.Composition
	var f patchAndTransform
	var website unstructured.Unstructured
	must(t, yaml.Unmarshal([]byte(text), &composition))
	must(t, json.Unmarshal(composition.Spec.Pipeline[0].Input.Raw, &f))
	must(t, yaml.Unmarshal([]byte(read(t, "examples/composition/website.yaml")), &website))
	var docs []manifest.Document
	for _, r := range f.Resources {
		f.apply(t, r.Patches, fieldpath.Pave(website.Object), fieldpath.Pave(r.Base.Object))
		docs = append(docs, manifest.Document{Unstructured: &r.Base, File: r.Name})
	}
	return rendered(t.Context(), docs...)
}

func TestTheExampleCompositionMakesValidResources(t *testing.T) {
	t.Parallel()
	text := read(t, "examples/composition/composition.yaml")
	must(t, composeWebsite(t, text))
	if err := composeWebsite(t, strings.ReplaceAll(text, "forProvider.replicas", "forProvider.replcias")); err == nil || !strings.Contains(err.Error(), "replcias") {
		t.Errorf("a misspelt patch gives %v", err)
	}
}
