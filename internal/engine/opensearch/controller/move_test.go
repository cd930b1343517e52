package controller

import (
	"fmt"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/controller/topology"
)

func TestATemporaryNodeLeavesWhateverTheReplicas(t *testing.T) {
	temporary := all(leaving("d-2"), index("logs", "d-0", "d-1", "d-2"), func(s *Snapshot) { s.Record.Temporary = []string{"d-2"} })
	table{
		"Its copies had no place before it came.": {temporary, "Drain"},
		"It may leave them behind.":               {all(temporary, persistent(settingDrain, "d-2"), begun("d-2"), confirmed, stuck("same_shard")), "ReleaseMember d-2"},
	}.check(t, decision)
}

func TestANewVolumeIsProvedByItsCopies(t *testing.T) {
	table{
		"Every copy has its place.":                 {index("logs", "d-0", "d-1"), "true"},
		"It has taken none, for want of room.":      {all(index("logs", "d-0", ""), stuck("disk_threshold")), "false"},
		"More copies than nodes are not its fault.": {all(index("logs", "d-0", "d-1", "d-2", ""), stuck("same_shard")), "true"},
	}.check(t, func(s Snapshot) string { return fmt.Sprint(s.resolved().isProved(topology.Member{Name: "d-1"})) })
}

func TestADrainOutlastsAMomentWithNoView(t *testing.T) {
	draining := all(leaving("d-2"), index("logs", "d-2"), persistent(settingDrain, "d-2"), begun("d-2"), silent)
	table{
		"A new provider has yet to look.": {all(draining, func(s *Snapshot) { s.Heard = false }), "nothing"},
		"The view has just been lost.":    {all(draining, func(s *Snapshot) { s.Lost = s.Now }), "nothing"},
		"The cluster stays silent.":       {all(draining, func(s *Snapshot) { s.Lost = s.Now.Add(-time.Hour) }), "FinishDisruption"},
	}.check(t, decision)
}

func TestARemovalIsNotSettledUntilItsExclusionHasGone(t *testing.T) {
	podGone := each("d-2", func(m *topology.Member, _ *Pod) { m.UID = "" })
	table{
		"The member is still listed.": {all(leaving("d-2"), absent("d-2"), podGone, persistent(settingDrain, "d-2")), "[{CleaningUp"},
	}.check(t, func(s Snapshot) string { return fmt.Sprint(s.resolved().waits()) })
}
