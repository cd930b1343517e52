package controller

import (
	"cmp"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/internal/controller/topology"
)

func overdue(name string) edit {
	return all(func(s *Snapshot) { s.Spec.ReplaceAfter = &metav1.Duration{} }, each(name, func(m *topology.Member, _ *Pod) { m.Lost = &topology.NodeLoss{Node: "dead"} }))
}

func TestWhoIsNeededOnALostNode(t *testing.T) {
	gone, shunned := all(overdue("d-2"), absent("d-2")), persistent(settingExcludePods, "pod d-2")
	table{
		"One whose shards all have other copies is not.": {all(gone, shunned, index("logs", "d-1", "")), "nothing"},
		"Not before its pod can get no shard.":           {gone, "its pod has yet to be excluded"},
		"One that may have a shard's only copy is.":      {all(gone, shunned, index("lone", "")), "it may have the only copy…lone"},
		"So is one that the other nodes still reach.":    {all(overdue("d-2"), shunned), "it is still in"},
		"With no quorum, any may be.":                    {all(gone, silent), "the cluster does not answer"},
	}.check(t, func(s Snapshot) string {
		s = s.resolved()
		return cmp.Or(s.neededMember(s.member("d-2").Member), "nothing")
	})
}

func TestShunningLostPods(t *testing.T) {
	table{
		"A pod that is to be replaced is added.":    {all(overdue("d-2"), absent("d-2"), persistent(settingExcludePods, "older")), "ShunLostPods…older,pod d-2"},
		"One that was replaced stays, for it runs.": {persistent(settingExcludePods, "older"), "nothing"},
		"One that came back in time gets shards.":   {persistent(settingExcludePods, "pod d-2"), "ShunLostPods"},
	}.check(t, func(s Snapshot) string { return describe(s.resolved().excludeLostPods()) })
}
