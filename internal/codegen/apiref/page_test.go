package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func TestRows(t *testing.T) {
	for name, c := range map[string]struct {
		reason, schema string
		want           []string
	}{
		"Scalar": {
			"A default and the bounds are shown, but not the bound of int32.",
			`{properties: {r: {type: integer, default: 3, minimum: 1, maximum: 2147483647, description: "Of <name>,\nor a|b."}}}`,
			[]string{"| `r` | integer | `3` | Of \\<name>, or a\\|b. | 1 or more |\n"},
		},
		"List": {
			"A list has its own limits and those of its items.",
			`{required: [l], properties: {l: {type: array, maxItems: 4, items: {type: string, x-kubernetes-validations: [{rule: r, message: write a name}]}}}}`,
			[]string{"| `l[]` | list of string | required |  | up to 4 items; each: \"write a name\" |\n"},
		},
		"Kubernetes": {
			"A type of Kubernetes is named, not expanded.",
			`{properties: {s: {type: object, properties: {matchLabels: {}, matchExpressions: {}}}}}`,
			[]string{"| `s` | Kubernetes LabelSelector |  |  |  |\n"},
		},
		"Repeated": {
			"An object is expanded once.",
			`{properties: {a: {type: object, properties: {x: {enum: [A, B]}}}, b: {type: object, properties: {x: {enum: [A, B]}}}}}`,
			[]string{"| `a` | object |  |  |  |\n", "| `a.x` | `A`, `B` |  |  |  |\n", "| `b` | as `a` |  |  |  |\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var s schema
			if err := yaml.UnmarshalStrict([]byte(c.schema), &s); err != nil {
				t.Fatal(err)
			}
			got := table{written: true}
			got.fields("", s)
			if diff := cmp.Diff(c.want, got.rows); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", c.reason, diff)
			}
		})
	}
}
