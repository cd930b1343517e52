package controller

import (
	"cmp"
	"testing"

	"holdfast.dev/holdfast/internal/controller/topology"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// hosted puts a set's members, in order, on the Kubernetes nodes that the letters name.
func hosted(set, nodes string) edit {
	return func(s *Snapshot) {
		next := 0
		each(set, func(m *topology.Member, _ *Pod) {
			m.Node = nodes[next : next+1]
			s.View.Nodes[m.Name].Attributes[opensearchpod.AttributeHost] = m.Node
			next++
		})(s)
	}
}

func attribute(member, name, value string) edit {
	return func(s *Snapshot) { s.View.Nodes[member].Attributes[name] = value }
}

func TestNodeRisk(t *testing.T) {
	spread := all(hosted("m", "abc"), hosted("d", "abc"))
	table{
		"A manager and a data node may share one.":    {spread, "none"},
		"Two of three managers may not.":              {all(spread, hosted("m", "aab")), "leave too few cluster managers"},
		"That is known without a view.":               {all(spread, hosted("m", "aab"), silent), "leave too few cluster managers"},
		"Nor may both copies of a shard.":             {all(spread, hosted("d", "baa")), `take every copy of a shard of index "logs"`},
		"A copy elsewhere is enough.":                 {all(spread, hosted("d", "baa"), index("logs", "d-1", "d-2", "d-0")), "none"},
		"One that is still being built is not.":       {all(spread, hosted("d", "baa"), index("logs", "d-1", "d-2", "d-0~")), "take every copy"},
		"An index with no replica is as it was made.": {all(spread, index("logs", "d-0")), "none"},
	}.check(t, func(s Snapshot) string { return cmp.Or(s.resolved().nodeRisk("a"), "none") })
}

func TestARestartIsAskedForOnlyWhereHostsCouldKeepCopiesApart(t *testing.T) {
	for nodes, want := range map[string]int{"abc": 0, "aab": 1, "aaa": 0} {
		if got := healthy(hosted("d", nodes)).resolved().safetyFixes(); len(got) != want {
			t.Errorf("data nodes on %s: got %v", nodes, got)
		}
	}
}

func TestKeepingCopiesApart(t *testing.T) {
	shared, aware := hosted("d", "aab"), persistent(settingAwareness, awareOfHosts)
	old := attribute("d-1", opensearchpod.AttributeHost, "")
	const on, off = "SpreadOverHosts {persistent:{awareness.attributes:zone,holdfast_host}}", "IgnoreHosts {persistent:{awareness.attributes:null}}"
	table{
		"A host each needs nothing.":                    {hosted("d", "abc"), "nothing"},
		"Nor does one host for all.":                    {hosted("d", "aaa"), "nothing"},
		"A shared host does.":                           {shared, on},
		"Once.":                                         {all(shared, aware), "nothing"},
		"Not where zones keep copies apart.":            {all(shared, attribute("d-2", opensearchpod.ZoneAttribute, "east")), "nothing"},
		"Not while a node lacks the attribute.":         {all(shared, old), "nothing"},
		"When such a node joins, it is undone.":         {all(shared, aware, old, absent("d-0")), off},
		"The owner's awareness stays.":                  {all(shared, persistent(settingAwareness, "")), "nothing"},
		"A restart changes nothing.":                    {all(shared, aware, absent("d-2")), "nothing"},
		"The last data node of a host can be drained.":  {all(shared, aware, leaving("d-2")), off},
		"Any other is drained with the copies apart.":   {all(hosted("d", "abb"), aware, leaving("d-2")), "nothing"},
		"It is undone once each has a host of its own.": {all(hosted("d", "abc"), aware), off},
	}.check(t, func(s Snapshot) string { return describe(s.resolved().keepCopiesApart()) })
}
