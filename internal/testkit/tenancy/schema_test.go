package tenancy

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

// victim is the namespace that the tenant names wherever it can.
const victim = "victim"

// Steps of a path that are no field's name.
const (
	item  = "[]"
	value = "{}"
	key   = "{key}"
)

type schema = extv1.JSONSchemaProps

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// specs returns the schema of the spec of each namespaced kind in a directory of package/.
func specs(t *testing.T, dir ...string) map[string]schema {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(controlplane.Path("package"), filepath.Join(dir...), "*.yaml"))
	must(t, err)
	out := map[string]schema{}
	for _, file := range files {
		text := controlplane.ReadFile(t, "package", filepath.Join(dir...), filepath.Base(file))
		crds := []*extv1.CustomResourceDefinition{{}}
		if dir[0] == "configuration" {
			crds = controlplane.CRDsOf(t, text)
		} else {
			must(t, yaml.Unmarshal([]byte(text), crds[0]))
		}
		for _, crd := range crds {
			if crd.Spec.Scope == extv1.NamespaceScoped {
				out[crd.Spec.Names.Kind] = crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
			}
		}
	}
	if len(out) == 0 {
		t.Fatalf("there is no kind in %v", dir)
	}
	return out
}

// The schemas take a while to read.
var read struct{ services, managed map[string]schema }

// serviceSpecs are those of claims and instances, with the fields that Crossplane adds.
func serviceSpecs(t *testing.T) map[string]schema {
	if read.services == nil {
		read.services = specs(t, "configuration", "apis")
	}
	return read.services
}

func managedSpecs(t *testing.T) map[string]schema {
	if read.managed == nil {
		read.managed = specs(t, "provider", "crds")
	}
	return read.managed
}

// A field is a place in a spec that takes any text, or text of some pattern.
type field struct {
	path   []string
	schema schema
}

func (f field) String() string { return strings.ReplaceAll(strings.Join(f.path, "."), "."+item, item) }

// admits leaves CEL rules aside, so more is tried than an API server lets through.
func (f field) admits(text string) bool {
	return regexp.MustCompile(f.schema.Pattern).MatchString(text)
}

func fieldsOf(s schema, path ...string) []field {
	below := func(s schema, step string) []field { return fieldsOf(s, append(slices.Clone(path), step)...) }
	var out []field
	switch {
	case len(s.Enum) > 0, isAmount(s), s.Format == "date-time":
	case s.Items != nil:
		out = below(*s.Items.Schema, item)
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		out = append(below(*s.AdditionalProperties.Schema, value), below(schema{Type: "string"}, key)...)
	case s.Type == "string", s.Type == "":
		out = []field{{path, s}}
	default:
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			out = append(out, below(s.Properties[name], name)...)
		}
	}
	return out
}

// set returns current with a value at a path. What leads there is made as needed,
// with the fields that it requires.
func set(current any, s schema, path []string, v any) any {
	if len(path) == 0 {
		return v
	}
	if path[0] == item {
		list, _ := current.([]any)
		if len(list) == 0 {
			list = []any{nil}
		}
		list[0] = set(list[0], *s.Items.Schema, path[1:], v)
		return list
	}
	object, ok := current.(map[string]any)
	if !ok {
		object, _ = least(s).(map[string]any)
	}
	switch step := path[0]; step {
	case key:
		object[v.(string)] = least(*s.AdditionalProperties.Schema)
	case value:
		name := append(slices.Sorted(maps.Keys(object)), "plain")[0]
		object[name] = set(object[name], *s.AdditionalProperties.Schema, path[1:], v)
	default:
		object[step] = set(object[step], s.Properties[step], path[1:], v)
		if choices := alternatives(s); slices.Contains(choices, step) {
			maps.DeleteFunc(object, func(name string, _ any) bool { return name != step && slices.Contains(choices, name) })
		}
	}
	return object
}

var (
	onlyOne   = regexp.MustCompile(`^has\(self\.\w+\) != has\(self\.\w+\)$|^\[has\(self\.s3\), `)
	fieldName = regexp.MustCompile(`self\.(\w+)`)
)

// alternatives returns the fields of which a rule allows only one, if any.
func alternatives(s schema) (names []string) {
	for _, v := range s.XValidations {
		if onlyOne.MatchString(v.Rule) {
			for _, m := range fieldName.FindAllStringSubmatch(v.Rule, -1) {
				names = append(names, m[1])
			}
			break
		}
	}
	return names
}

// least returns a value with only what a schema requires or defaults.
func least(s schema) any {
	decoded := func(j extv1.JSON) (v any) {
		_ = json.Unmarshal(j.Raw, &v) // The generator wrote it.
		return v
	}
	switch {
	case s.Default != nil && s.Type != "object":
		return decoded(*s.Default)
	case len(s.Enum) > 0:
		return decoded(s.Enum[0])
	case isAmount(s):
		return "1Gi"
	case s.Type == "integer":
		return int64(1)
	case s.Type == "boolean":
		return true
	case s.Type == "array":
		return []any{least(*s.Items.Schema)}
	case s.Type != "object":
		return "plain"
	}
	object := map[string]any{}
	if _, isSelector := s.Properties["values"]; isSelector && slices.Contains(s.Required, "operator") {
		return map[string]any{"key": "plain", "operator": "In", "values": []any{"plain"}}
	}
	for name, property := range s.Properties {
		if slices.Contains(s.Required, name) || slices.Index(alternatives(s), name) == 0 || property.Default != nil {
			object[name] = least(property)
		}
	}
	return object
}

// with returns a copy of u with a value in a field of its spec.
func with(u *unstructured.Unstructured, spec schema, path []string, v any) *unstructured.Unstructured {
	u = u.DeepCopy()
	u.Object["spec"] = set(u.Object["spec"], spec, path, v)
	return u
}

// A field that names a namespace is added here, with the reason why it is safe.
func TestEveryFieldThatNamesANamespaceIsAccountedFor(t *testing.T) {
	known := map[string]string{
		`^(restoreFrom|follow\.backups)\.namespace$`:                   "It is a directory in a destination that the tenant's own Secret, identity or volume opens.",
		`^(dashboards\.)?expose\.gateway\.namespace$`:                  "The Gateway's allowedRoutes decide.",
		`^networkPolicy\.allowFrom\[\]\.namespaceSelector\.`:           "It lets others in, and the tenant nowhere.",
		`scheduling\.affinity\.pod(Anti)?Affinity\.`:                   "The function refuses it.",
		`^forProvider\.volumeClaimTemplates\[\]\.metadata\.namespace$`: "Kubernetes makes each claim in the set's namespace, whatever it says.",
		`^forProvider\.template\.`:                                     "Kubernetes judges it, as in any StatefulSet.",
		`^forProvider\.(.*\.spec\.)?dataSourceRef\.namespace`:          "Kubernetes demands a ReferenceGrant, as for any claim.",
	}
	unused := maps.Clone(known)
	for _, specs := range []map[string]schema{serviceSpecs(t), managedSpecs(t)} {
		for kind, spec := range specs {
			for _, f := range fieldsOf(spec) {
				explained := !strings.Contains(strings.ToLower(f.String()), "namespace")
				for pattern := range known {
					if !explained && regexp.MustCompile(pattern).MatchString(f.String()) {
						explained = true
						delete(unused, pattern)
					}
				}
				if !explained {
					t.Errorf("%s has spec.%s, which may lead out of its namespace", kind, f)
				}
			}
		}
	}
	if diff := cmp.Diff(map[string]string{}, unused); diff != "" {
		t.Errorf("These fields are gone:\n%s", diff)
	}
}

func isAmount(s schema) bool {
	hasSizeRule := len(s.XValidations) > 0 && strings.Contains(s.XValidations[0].Rule, "quantity(self)")
	return s.XIntOrString || hasSizeRule || strings.HasPrefix(s.Description, "CPU")
}
