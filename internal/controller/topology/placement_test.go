package topology

import (
	"strings"
	"testing"
)

func TestSharedNode(t *testing.T) {
	risk := func(node string) string { return map[string]string{"a": "stop writes", "": "be no loss"}[node] }
	for reason, tc := range map[string]struct {
		members []Member
		want    string
	}{
		"A node each is all that can be asked.": {[]Member{{Name: "m-0", Node: "a"}, {Name: "m-1", Node: "b"}}, ""},
		"Pods with no node share none.":         {[]Member{{Name: "m-0"}, {Name: "m-1"}}, ""},
		"A member that leaves does not count.":  {[]Member{{Name: "m-0", Node: "a"}, {Name: "m-1", Node: "a", Leaving: true}}, ""},
		"The engine may not mind.":              {[]Member{{Name: "m-0", Node: "b"}, {Name: "m-1", Node: "b"}}, ""},
		"If it does, the node and the remedy are named.": {
			[]Member{{Name: "m-0", Node: "a"}, {Name: "m-1", Node: "a"}, {Name: "m-2", Node: "a"}},
			"m-0, m-1 and m-2 share the node a, and its loss would stop writes. Add a node",
		},
	} {
		got := State{Members: tc.members}.sharedNode(risk)
		if (got == nil) != (tc.want == "") || got != nil && !strings.HasPrefix(got.Message, tc.want) {
			t.Errorf("%s\n got: %v\nwant: %s", reason, got, tc.want)
		}
	}
}
