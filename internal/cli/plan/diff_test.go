package plan

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func TestAnEditShowsWhatDiffers(t *testing.T) {
	long := strings.Repeat("the same start ", 5)
	for name, tc := range map[string]struct {
		from, to string
		want     []string
	}{
		"Added":   {"[{name: a}, {name: c}]", "[{name: a}, {name: b}, {name: c}]", []string{`x[b]: (unset) -> {"name":"b"}`}},
		"Nested":  {"[{name: a, grants: [{database: d, access: Owner}]}, {name: b}]", "[{name: a, grants: [{database: d, access: ReadOnly}]}]", []string{`x[a].grants[d].access: "Owner" -> "ReadOnly"`, `x[b]: {"name":"b"} -> (unset)`}},
		"Scalars": {"[a, b, c]", "[b, c]", []string{`x[0]: "a" -> (unset)`}},
		"Unnamed": {"[{cidr: a}, {cidr: b}]", "[{cidr: a}, {cidr: c}]", []string{`x[1].cidr: "b" -> "c"`}},
		"Order":   {"[{name: a}, {name: b}]", "[{name: b}, {name: a}]", []string{"x: one order -> another"}},
		"Text":    {long + "one", long + "two", []string{`x: ... same start one" -> ... same start two"`}},
	} {
		var from, to any
		if yaml.Unmarshal([]byte(tc.from), &from) != nil || yaml.Unmarshal([]byte(tc.to), &to) != nil {
			t.Fatalf("%s is not YAML", name)
		}
		if diff := cmp.Diff(tc.want, lines(differences("x", from, to), "", Edit.line)); diff != "" {
			t.Errorf("%s (-want, +got):\n%s", name, diff)
		}
	}
}
