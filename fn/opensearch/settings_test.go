package opensearch_test

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	"holdfast.dev/holdfast/fn/fntest"
)

func TestRefusedSettings(t *testing.T) {
	cases := map[string]struct{ reason, setting, want string }{
		"Discovery":   {"It could form a second cluster.", "discovery.type: single-node", "Holdfast's to decide"},
		"ListItem":    {"An item of a list is that list.", "discovery.seed_hosts.0: other", "Holdfast's to decide"},
		"Security":    {"It stays on.", "plugins.security.disabled: true", "Holdfast's to decide"},
		"Drain":       {"Holdfast could not take it back.", "cluster.routing.allocation.exclude.holdfast_member: a", "Holdfast's to decide"},
		"Nested":      {"Nesting does not get round the check of names.", "plugins: {security.disabled: true}", "Holdfast's to decide"},
		"InList":      {"OpenSearch takes no mapping in a list.", "a: [{b: 1}]", "write a string"},
		"Null":        {"It is no value.", "a: [null]", "write a string"},
		"Name":        {"A name is no YAML.", `"a: b": 1`, "write the name of a setting"},
		"Variable":    {"OpenSearch would expand it.", `a: "${HOME}"`, "write the value itself"},
		"VariableIn":  {"Also in a list.", `a: [x, "y${z"]`, "write the value itself"},
		"Control":     {"YAML cannot hold it.", `a: "x\0"`, "control character"},
		"LargeNumber": {"It arrives rounded.", "a: 9007199254740993", "add quotes"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := applied(t, "config: {"+tc.setting+"}")
			w.Reconcile()
			fntest.WantNothing(t, w, tc.reason)
			wantCondition(t, w, tc.reason, accepted, "False SpecRefused: spec.config[", tc.want)
		})
	}
}

func TestRefusedSettingKeepsItsValue(t *testing.T) {
	with := func(common, own string) string {
		return "config: {" + common + "}, " + pools(manager, "{name: hot, roles: [data], config: {"+own+"}}")
	}
	w := running(t, with("a: 1, b: 1", "c: 1"))
	edit(w, with(`a: "${A}", b: 2`, `c: "${C}", node.name: x`))
	w.Reconcile()
	wantCondition(t, w, "Each is named.", accepted, "False", "spec.config[a]", "spec.pools[hot].config[c]", "spec.pools[hot].config[node.name]")
	got := settingsOf(t, w, "hot")
	equal(t, "The others go through.", []any{1.0, 2.0, 1.0, nil}, []any{got["a"], got["b"], got["c"], got["node.name"]})
}

func TestValuesStayText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\n", "\t", " ", ": ", "#", "'", `"`, `\`, "- ", "[", "{", "}", "*", "&", "!", "|", "%", "$ ", "~", "é", "😀",
		"on", "null", "1e3", "007", "---", "\nplugins.security.disabled: true\n",
	})
	text := rapid.Custom(func(t *rapid.T) string {
		var s string
		for _, piece := range rapid.SliceOfN(pieces, 0, 5).Draw(t, "pieces") {
			s += piece
		}
		return s
	})
	var values []any
	for seed := range 300 {
		values = append(values, text.Example(seed))
	}
	want := map[string]any{"texts": values, "number": 123456789012.0, "fraction": 0.5, "flag": false}
	config, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	got := settingsOf(t, running(t, "config: "+string(config)), "nodes")
	want["cluster.name"], want["discovery.seed_hosts"], want["node.roles"] = "db", []any{name + "-members"}, []any{"cluster_manager", "data", "ingest"}
	want["node.attr.holdfast_host"] = "${HOLDFAST_HOST}"
	equal(t, "The file says what the owner wrote, and no more.", want, got)
}
