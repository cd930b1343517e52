package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/service/catalog"
	"holdfast.dev/holdfast/internal/cli/exit"
)

// ExampleRelease stands in where no release is named.
const ExampleRelease Release = "registry.example.com/holdfast/" + wellknown.RepositoryConfiguration + ":v0.0.0"

// A Release is a flag that names a configuration package, as it is installed.
type Release string

const releaseMark = "/" + wellknown.RepositoryConfiguration + ":"

func (r *Release) String() string { return string(*r) }

// Type names the flag's argument.
func (r *Release) Type() string { return "package" }

// Set takes a reference with a tag, which the release's other images share.
func (r *Release) Set(ref string) error {
	ref, _, _ = strings.Cut(ref, "@")
	if registry, tag, _ := strings.Cut(ref, releaseMark); registry == "" || tag == "" {
		return fmt.Errorf("write the package that you install, such as %s", ExampleRelease)
	}
	*r = Release(ref)
	return nil
}

// Image returns the release's image in one of its repositories.
func (r *Release) Image(repository string) string {
	return strings.Replace(string(*r), releaseMark, "/"+repository+":", 1)
}

// IsCatalog reports whether d is the platform's catalog.
func (d Document) IsCatalog() bool {
	return d.GetKind() == catalog.Kind.Kind && d.GetName() == catalog.Name
}

// Catalog returns what a document that IsCatalog overrides.
func (d Document) Catalog() (catalog.Overrides, error) {
	if d.GetAPIVersion() != catalog.Kind.GroupVersion().String() {
		return catalog.Overrides{}, exit.Refused.Errorf("%s: the apiVersion %q is wrong: write %s", d, d.GetAPIVersion(), catalog.Kind.GroupVersion())
	}
	for name := range d.Object {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "data"}, name) {
			return catalog.Overrides{}, exit.Refused.Errorf("%s: unknown field %q: the catalog goes in data", d, name)
		}
	}
	builtins := map[string]catalog.Builtin{}
	for _, e := range fn.Engines() {
		builtins[e.Name] = e.Catalog
	}
	data, err := json.Marshal(d.Object["data"])
	if err != nil {
		return catalog.Overrides{}, err
	}
	overrides, err := catalog.Parse(data, builtins)
	if err != nil {
		return overrides, exit.Refused.Errorf("%s: %w", d, err)
	}
	return overrides, nil
}
