package controller

import (
	"fmt"
	"slices"

	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// A candidate is a member that is marked, in its cluster.
type candidate struct {
	Snapshot

	it member
}

// Each guard may rely on those before it.
var (
	clusterGuards = []disruption.Guard[candidate]{
		{Name: "TheClusterAnswers", Holds: theClusterAnswers},
		{Name: "EveryOtherMemberIsUp", Holds: everyOtherMemberIsUp},
		{Name: "ItsStateIsKnown", Holds: itsStateIsKnown},
		{Name: "TheLastOperationIsCleanedUp", Holds: theLastOperationIsCleanedUp},
		{Name: "NoSnapshotIsUnderWay", Holds: noSnapshotIsUnderWay},
		{Name: "AnotherManagerCanTakeOver", Holds: anotherManagerCanTakeOver},
		{Name: "AllocationIsEnabled", Holds: allocationIsEnabled},
		{Name: "TheRestCanTakeItsShards", Holds: theRestCanTakeItsShards},
	}
	shardGuards = []disruption.Guard[candidate]{
		{Name: "NoLostShardMayBeOnIt", Holds: noLostShardMayBeOnIt},
		{Name: "ShardsHaveRecovered", Holds: shardsHaveRecovered},
		{Name: "EachShardHasAnotherCopy", Holds: eachShardHasAnotherCopy},
	}
)

func (c candidate) removal() bool { return c.it.Mark.Action == disruption.Remove }

// holdsNothing is true of a member that may leave whatever state the cluster is in.
func (c candidate) holdsNothing() bool {
	return c.removal() && c.hasNothingToLose(c.it)
}

func theClusterAnswers(c candidate) (bool, string) {
	if c.View == nil {
		return false, c.whyNoView() + "."
	}
	return true, ""
}

func everyOtherMemberIsUp(c candidate) (bool, string) {
	// The others must be ready only if the candidate is: otherwise clients lose nothing by its stop.
	readinessCounts := c.it.Ready && c.View.hasUsers()
	above := false
	for _, m := range c.members {
		if m.Name == c.it.Name {
			above = true
			continue
		}
		// Until the candidate has its new volume, no pod of a higher ordinal is made or repaired.
		waitsForIt := above && m.Set == c.it.Set && c.it.changesVolume()
		cannotRun := m.UID == "" || c.failing(m)
		if waitsForIt && cannotRun {
			continue
		}
		unready := readinessCounts && !m.Ready
		down := !m.Joined || !m.Started || unready
		missed := down && !m.Leaving
		if m.stopping() || missed {
			return false, c.whyNotUp(m)
		}
	}
	return true, ""
}

// itsStateIsKnown keeps a node that has just been killed from looking drained.
func itsStateIsKnown(c candidate) (bool, string) {
	if c.it.Joined && !c.it.Terminating {
		return true, ""
	}
	outOfTheCluster := c.it.ID == "" && c.removal()
	knownToStayAway := c.failing(c.it) || c.goneUnmissed()
	if outOfTheCluster && knownToStayAway {
		return true, ""
	}
	return false, c.whyNotUp(c.it)
}

// goneUnmissed reports whether the candidate has no pod, and the cluster lacks no shard
// and no vote that could be the candidate's.
func (c candidate) goneUnmissed() bool {
	if c.it.UID != "" || c.View.health() != "green" {
		return false
	}
	absentVoter := slices.ContainsFunc(c.View.Voting.Committed, func(id string) bool { _, in := c.View.Nodes[id]; return !in })
	return !c.it.manages() || !absentVoter
}

func theLastOperationIsCleanedUp(c candidate) (bool, string) {
	if c.Disrupting(c.it.Member) {
		return true, ""
	}
	return c.leftOver() == "", c.leftOver()
}

// leftOver says what an operation has changed in the cluster and has yet to undo.
func (s Snapshot) leftOver() string {
	if _, held := s.View.hold(); held {
		return "shard allocation is being resumed."
	}
	if s.Recorded.ExcludedVoter != "" {
		return "a voting exclusion is being cleared."
	}
	return ""
}

func anotherManagerCanTakeOver(c candidate) (bool, string) {
	takesClusterState := c.it.Joined && c.it.manages() && c.it.losesState()
	return !takesClusterState || c.hasOtherVoter(c.it),
		"the cluster's state would go with it, and no other cluster manager can take its vote. Add one in another pool."
}

func allocationIsEnabled(c candidate) (bool, string) {
	limit := c.View.ownersLimit()
	return limit == "" || !c.it.holdsShards() || c.onlyDataNode(c.it),
		fmt.Sprintf("%s is %q, so its replicas could not be rebuilt. Reset that setting.", settingEnable, limit)
}

func theRestCanTakeItsShards(c candidate) (bool, string) {
	switch {
	case !c.it.holdsShards() || !c.it.losesState():
		return true, ""
	case !c.removal():
		return !c.onlyDataNode(c.it), "its data would go with its pod, and it is the only data node. Add one in another pool."
	case !c.takesRoomAway(c.it):
		return len(c.dataStayers()) > 0, "no data node would be left."
	}
	if _, hasShards := c.View.find(has(on(c.it.ID))); !hasShards && c.View.health() == "green" && len(c.dataStayers()) > 0 {
		return true, ""
	}
	if why := c.noRoom(); why != "" {
		return false, why
	}
	if q, stalled := c.View.stalled(c.it.ID); stalled {
		e, advice := c.View.Why[q], "Make room for it, or keep the node."
		if slices.Contains(e.Deciders, "awareness") {
			advice = `Keep a data node in its zone, or give the zone up. To give it up, set ` + settingAwareness + ` to "" through the REST API until the node has gone.`
		}
		return false, fmt.Sprintf("no other node takes a shard of index %q: %s. %s", q.Index, obstacle(e), advice)
	}
	return true, ""
}

// noLostShardMayBeOnIt allows for a copy that is too old for the server to use
// by itself, and still better than none.
func noLostShardMayBeOnIt(c candidate) (bool, string) {
	sh, red := c.View.red()
	mayHoldIt := red && c.it.holdsShards() && c.it.losesState()
	// While the shard may be on its way, the next guard has better advice.
	return !mayHoldIt || c.View.recovering(),
		fmt.Sprintf("index %q has a shard with no started copy, and this node may hold the last one. Recover, restore or delete the index.", sh.Index)
}

func shardsHaveRecovered(c candidate) (bool, string) {
	if c.View.recovering() {
		return false, "shards are still recovering."
	}
	if sh, short := c.View.find(has(inState(rest.Unassigned))); short && c.takesRoomAway(c.it) {
		return false, c.missingCopy(sh.Index) + " Lower its replicas, or keep the node."
	}
	return true, ""
}

// eachShardHasAnotherCopy leaves a shard with no replicas to the drain.
func eachShardHasAnotherCopy(c candidate) (bool, string) {
	sh, lone := c.View.find(func(sh rest.Shard) bool { return wantedCopies(sh) > 1 && onlyOn(c.it.ID)(sh) })
	if !lone || c.onlyDataNode(c.it) {
		return true, ""
	}
	why := fmt.Sprintf("index %q has no other started copy", sh.Index)
	if e, ok := c.View.whyUnassigned(sh.Index); ok {
		why += ", because " + obstacle(e)
	}
	return false, why + "."
}

// shardsToMove says which of a member's shards must first be elsewhere.
func (s Snapshot) shardsToMove(m member) string {
	if b := disruption.Check(shardGuards, candidate{Snapshot: s, it: m}); b != nil {
		return b.Why
	}
	_, hasShards := s.View.find(has(on(m.ID)))
	q, stalled := s.View.stalled(m.ID)
	sh, lone := s.View.find(onlyOn(m.ID))
	// The copies that no other node takes may be left behind, unless one is the last.
	mayLeaveCopies := stalled && !lone && !s.takesRoomAway(m)
	switch {
	case !m.holdsShards() || s.onlyDataNode(m):
		return ""
	case lone && stalled && m.Mark.Action == disruption.Restart:
		return fmt.Sprintf("index %q has no other started copy, and no other node takes one: %s. Raise its replicas, or delete the pod and do without the index meanwhile.",
			sh.Index, obstacle(s.View.Why[q]))
	case lone && !m.losesState():
		return fmt.Sprintf("index %q has no other started copy. Raise its replicas, or wait for the drain (%s).", sh.Index, s.View.shardsLeft(m.ID))
	case !m.losesState():
		return ""
	case m.Joined && !slices.Contains(s.View.draining(), m.Name):
		// Or a new shard could land on it.
		return "its drain has yet to begin."
	case hasShards && !mayLeaveCopies:
		return fmt.Sprintf("its shards are moving to the other nodes (%s).", s.View.shardsLeft(m.ID))
	}
	return ""
}
