package manual

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	xv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xv2 "github.com/crossplane/crossplane/apis/v2/apiextensions/v2"
	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	pkgv1beta1 "github.com/crossplane/crossplane/apis/v2/pkg/v1beta1"
	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/internal/cli/manifest"
	"holdfast.dev/holdfast/internal/cli/render"
)

// foreignKinds have no Go type here, so all that is checked is that they are YAML.
var foreignKinds = []string{
	"Shop.example.org",
	"Website.example.org",
}

// bases are the least of each kind. A block with no kind, such as one that
// starts at "spec:", is merged into the one that its page is named after, or
// into the one that <!-- example: name --> names on the line before it.
var bases = map[string]string{
	"mariadb":    `{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim}`,
	"opensearch": `{apiVersion: holdfast.dev/v1alpha1, kind: OpenSearchClaim}`,
	"logstash":   `{apiVersion: holdfast.dev/v1alpha1, kind: LogstashClaim, spec: {pipelines: [{id: main, config: "input { stdin {} }"}]}}`,
	"fabric": `{apiVersion: holdfast.dev/v1alpha1, kind: FabricPeerClaim,
		spec: {mspID: Org1MSP, enrollment: {url: "https://ca:7054", secretRef: {name: login}}}}`,
	"certificateset": `{apiVersion: holdfast.m.crossplane.io/v1alpha1, kind: CertificateSet}`,
	"catalog":        `{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig}`,
}

// baseOf names the base of a page's fragments. Pages about every engine show MariaDB.
func baseOf(file string) string {
	stem, _, _ := strings.Cut(strings.TrimSuffix(path.Base(file), ".md"), "-")
	if _, ok := bases[stem]; ok {
		return stem
	}
	return "mariadb"
}

func TestEveryExampleIsValid(t *testing.T) {
	t.Parallel()
	c := newChecker(t)
	for _, file := range filesIn(t, ".yaml", "examples") {
		if err := c.check(t.Context(), read(t, file), ""); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			switch {
			case b.language == "yaml":
				if err := c.check(t.Context(), b.text, cmp.Or(b.hint, baseOf(p.file))); err != nil {
					t.Errorf("%s: %v", b.at, err)
				}
			case strings.Contains(b.text, "helm plugin install"):
				// It writes Helm's own file, and make clients runs it.
			case b.language == "yml", strings.Contains(b.text, "apiVersion:"), strings.HasPrefix(b.text, "spec:"):
				t.Errorf("%s: put this in a block of its own that starts with ```yaml, so that it is checked", b.at)
			}
		}
	}
}

func TestAWrongExampleIsFound(t *testing.T) {
	t.Parallel()
	c := newChecker(t)
	for example, want := range map[string]string{
		"spec: {replcias: 3}":                      `unknown field "spec.replcias"`,
		"replicas: 3":                              `unknown field "replicas"`,
		"spec: {replicas: 2}":                      "with two members, choose",
		"spec: {config: {sync_binlog: 0}}":         "would be refused",
		"spec: {replicas: 1, replicas: 3}":         "already set",
		"status: {primry: a}":                      `unknown field "status.primry"`,
		"{apiVersion: v1, kind: Pod, spce: {}}":    `unknown field "spce"`,
		"{apiVersion: a.example/v1, kind: Widget}": "foreignKinds",
		"{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: holdfast}, data: {mirror: a}}": "mirror",
	} {
		if err := c.check(t.Context(), example, "mariadb"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", example, err, want)
		}
	}
}

type checker struct{ strict runtime.Decoder }

func newChecker(t *testing.T) checker {
	s := runtime.NewScheme()
	must(t, errors.Join(scheme.AddToScheme(s), xv1.AddToScheme(s), xv2.AddToScheme(s), pkgv1.AddToScheme(s), pkgv1beta1.AddToScheme(s)))
	return checker{serializer.NewCodecFactory(s, serializer.EnableStrict).UniversalDeserializer()}
}

// check judges the objects of one file or block, or the fragment of a base.
func (c checker) check(ctx context.Context, text, base string) error {
	if !strings.Contains("\n"+text, "\napiVersion:") && !strings.HasPrefix(text, "{apiVersion:") {
		return checkFragment(ctx, text, base)
	}
	docs, err := manifest.Read(strings.NewReader(text), "-")
	if err != nil {
		return err
	}
	for _, d := range docs {
		if !d.IsHoldfastKind() && !d.IsCatalog() && !slices.Contains(foreignKinds, d.GroupVersionKind().GroupKind().String()) {
			err = errors.Join(err, c.decode(d))
		}
	}
	return errors.Join(err, rendered(ctx, docs...))
}

func (c checker) decode(d manifest.Document) error {
	data, err := json.Marshal(d.Object)
	if err != nil {
		return err
	}
	_, _, err = c.strict.Decode(data, nil, nil)
	if runtime.IsNotRegisteredError(err) {
		return fmt.Errorf("%s has no Go type here: register one, or list it in foreignKinds", d.GroupVersionKind())
	}
	return err
}

func checkFragment(ctx context.Context, text, base string) error {
	if bases[base] == "" {
		return fmt.Errorf("it has no apiVersion, and there is no base %q to merge it into", base)
	}
	whole := []byte(`{"metadata": {"name": "holdfast"}}`)
	for _, layer := range []string{bases[base], text} {
		patch, err := yaml.YAMLToJSONStrict([]byte(layer))
		if err != nil {
			return err
		}
		whole, err = jsonpatch.MergePatch(whole, patch)
		if err != nil {
			return err
		}
	}
	d := manifest.Document{Unstructured: &unstructured.Unstructured{}, File: "merged into " + base}
	if err := d.UnmarshalJSON(whole); err != nil {
		return err
	}
	// A status is the function's output, so only the schema judges it.
	if _, ok := d.Object["status"]; ok {
		return (&manifest.Validator{Namespace: "default"}).Admit(ctx, d)
	}
	return rendered(ctx, d)
}

// rendered takes Holdfast's objects and the catalog through the schemas, their rules and the function.
func rendered(ctx context.Context, docs ...manifest.Document) error {
	_, err := render.Render(ctx, docs, render.Options{Namespace: "default", Release: manifest.ExampleRelease, Note: func(string, ...any) {}})
	return err
}
