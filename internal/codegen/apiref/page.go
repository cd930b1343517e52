package main

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type schema = extv1.JSONSchemaProps

func page(k kind) string {
	scope := "cluster-scoped"
	if k.namespaced {
		scope = "namespaced"
	}
	text := fmt.Sprintf("# %s\n\n`%s`, %s. %s\n", k.title(), k.apiVersion, scope, prose(k.schema.Description))
	text += list("Rules on the whole object, in the words that refuse it:", rules(k.schema))
	for _, part := range [][2]string{{"spec", "forProvider"}, {"status", "atProvider"}} {
		path, s := part[0], k.schema.Properties[part[0]]
		// The rest of a managed resource is Crossplane's.
		if inner, ok := s.Properties[part[1]]; ok {
			path, s = path+"."+part[1], inner
		}
		t := table{written: part[0] == "spec"}
		t.fields("", s)
		text += fmt.Sprintf("\n## %s\n\n%s", path, &t) + list("Rules across these fields:", rules(s))
	}
	return text
}

func list(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "\n" + title + "\n\n- " + strings.Join(items, "\n- ") + "\n"
}

// A table has a row for each field, nested ones included.
type table struct {
	// written is false for a status, whose defaults and limits concern no reader.
	written bool
	rows    []string
	shown   []expansion
}

type expansion struct {
	path   string
	fields map[string]schema
}

func (t *table) String() string {
	head := "| Field | Type | Description |\n|---|---|---|\n"
	if t.written {
		head = "| Field | Type | Default | Description | Limits |\n|---|---|---|---|---|\n"
	}
	return head + strings.Join(t.rows, "")
}

func (t *table) fields(prefix string, parent schema) {
	for _, name := range slices.Sorted(maps.Keys(parent.Properties)) {
		s := parent.Properties[name]
		path, element := prefix+name, s
		if s.Items != nil {
			path, element = path+"[]", *s.Items.Schema
		}
		typ, expand := typeOf(s), len(element.Properties) > 0 && named(element) == ""
		if i := slices.IndexFunc(t.shown, func(e expansion) bool { return reflect.DeepEqual(e.fields, element.Properties) }); expand && i >= 0 {
			typ, expand = "as `"+t.shown[i].path+"`", false
		}
		t.row(path, typ, s, slices.Contains(parent.Required, name))
		if expand {
			t.shown = append(t.shown, expansion{path, element.Properties})
			t.fields(path+".", element)
		}
	}
}

func (t *table) row(path, typ string, s schema, required bool) {
	about := prose(s.Description)
	// Kubernetes starts a description with the field's name as it is in JSON, and goes on at length.
	if about != "" && unicode.IsLower(rune(about[0])) {
		about = "As in Kubernetes."
	}
	cells := []string{"`" + path + "`", typ, about}
	if t.written {
		var preset string
		switch {
		case s.Default != nil:
			preset = "`" + strings.Trim(string(s.Default.Raw), `"`) + "`"
		case required:
			preset = "required"
		}
		cells = []string{cells[0], typ, preset, cells[2], strings.Join(limits(s), "; ")}
	}
	for i := range cells {
		cells[i] = strings.ReplaceAll(cells[i], "|", `\|`)
	}
	t.rows = append(t.rows, "| "+strings.Join(cells, " | ")+" |\n")
}

// kubernetesTypes are known by fields that no type of Holdfast's has together.
var kubernetesTypes = []struct{ name, fields string }{
	{"Affinity", "nodeAffinity podAffinity"},
	{"Condition", "lastTransitionTime reason"},
	{"LabelSelector", "matchExpressions matchLabels"},
	{"NetworkPolicyPeer", "ipBlock podSelector"},
	{"ObjectMeta", "finalizers labels"},
	{"PersistentVolumeClaimSpec", "accessModes dataSourceRef"},
	{"PodSpec", "containers initContainers"},
	{"Toleration", "effect tolerationSeconds"},
	{"TopologySpreadConstraint", "maxSkew topologyKey"},
	{"TypedObjectReference", "apiGroup kind"},
}

// named returns the name of a type that Kubernetes documents, or else nothing.
func named(s schema) string {
	for _, k := range kubernetesTypes {
		if !slices.ContainsFunc(strings.Fields(k.fields), func(f string) bool { _, ok := s.Properties[f]; return !ok }) {
			return "Kubernetes " + k.name
		}
	}
	return ""
}

func typeOf(s schema) string {
	switch {
	case len(s.Enum) > 0:
		var values []string
		for _, v := range s.Enum {
			values = append(values, "`"+strings.Trim(string(v.Raw), `"`)+"`")
		}
		return strings.Join(values, ", ")
	case s.Items != nil:
		return "list of " + typeOf(*s.Items.Schema)
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return "map of " + typeOf(*s.AdditionalProperties.Schema)
	case s.XIntOrString && strings.Contains(s.Pattern, "KMGTPE"):
		return "quantity"
	case s.XIntOrString:
		return "integer or string"
	case s.Format == "date-time":
		return "time"
	}
	return cmp.Or(named(s), s.Type, "any")
}

// prose makes one line of a comment, in which Markdown finds no markup.
func prose(comment string) string {
	comment, _, _ = strings.Cut(comment, "More info:")
	spans := strings.Split(strings.Join(strings.Fields(comment), " "), "`")
	for i := 0; i < len(spans); i += 2 {
		spans[i] = strings.NewReplacer("<", `\<`, "*", `\*`, "[", `\[`, "$", `\$`).Replace(spans[i])
	}
	return strings.Join(spans, "`")
}
