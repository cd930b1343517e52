package controller

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"holdfast.dev/holdfast/internal/controller/disruption"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

const (
	// settingDrain filters on an attribute that is Holdfast's own, so the owner's
	// exclusions by name, address or host are never read or written.
	settingDrain      = "cluster.routing.allocation.exclude." + opensearchpod.AttributeMember
	settingAwareness  = "cluster.routing.allocation.awareness.attributes"
	settingAutoExpand = "index.auto_expand_replicas"
)

// draining names the members that shards are told to leave.
func (v *View) draining() []string {
	return strings.FieldsFunc(v.Settings.Persistent[settingDrain], func(r rune) bool { return r == ',' })
}

// reconcileDrains makes the exclusion name exactly the members that must shed their shards.
func (s Snapshot) reconcileDrains() Decision {
	if s.View == nil {
		return Decision{}
	}
	is, want := s.View.draining(), names(s.where(s.mustDrain))
	_, shadowed := s.View.Settings.Transient[settingDrain]
	if slices.Equal(is, want) && !shadowed {
		return Decision{}
	}
	c := Command{Settings: &rest.Settings{Persistent: rest.Values{settingDrain: strings.Join(want, ",")}, Transient: rest.Values{settingDrain: ""}}}
	if added := slices.DeleteFunc(want, func(name string) bool { return slices.Contains(is, name) }); len(added) > 0 {
		return s.send("Drain", c).WithEvent("Moving the shards off %s.", strings.Join(added, ", "))
	}
	return s.send("EndDrain", c)
}

// drainIsOver reports whether the exclusion names only members that need it no more, or whose pods have gone.
func (s Snapshot) drainIsOver() bool {
	return len(s.View.draining()) > 0 && !s.some(func(m member) bool { return m.UID != "" && s.mustDrain(m) })
}

func (s Snapshot) mustDrain(m member) bool {
	if !m.holdsShards() {
		return false
	}
	begun := slices.Contains(s.View.draining(), m.Name)
	if begun && m.Mark.State >= disruption.Released {
		return true
	}
	return s.drainsForRestart(m, begun) || s.drainsForRemoval(m, begun)
}

// drainsForRestart is true of a member whose restart would lose its shards, or would take
// the only copy of one away.
func (s Snapshot) drainsForRestart(m member, begun bool) bool {
	restarting := s.Disrupting(m.Member) && m.Mark.Action == disruption.Restart
	if !restarting || s.onlyDataNode(m) {
		return false
	}
	if begun {
		return true
	}
	_, unreplicated := s.View.find(func(sh rest.Shard) bool { return wantedCopies(sh) == 1 && onlyOn(m.ID)(sh) })
	shardsAtStake := m.losesState() || unreplicated
	return s.preparing(m) && m.Joined && shardsAtStake
}

// drainsForRemoval is true of all leaving members together, or a shard could move twice.
func (s Snapshot) drainsForRemoval(m member, begun bool) bool {
	if !m.Leaving || s.Spec.Paused {
		return false
	}
	stayers := s.dataStayers()
	if begun {
		// A drain goes on through the restart of a member that stays, but not with nowhere to go.
		knownTooFew := s.View.Indices != nil && s.tooFewNodes() != ""
		return slices.ContainsFunc(stayers, func(o member) bool { return o.Joined }) && !knownTooFew
	}
	if s.upgrading() || s.awaitsVersion() {
		return false
	}
	return s.noRoom() == "" && !slices.ContainsFunc(stayers, func(o member) bool { return !o.up() })
}

func (s Snapshot) dataStayers() []member {
	return s.where(func(m member) bool { return m.holdsShards() && !m.Leaving })
}

// takesRoomAway is true of a member that leaves only once the others have a place for every copy.
// A temporary node is not one: the others had no place for its copies before it came either.
func (s Snapshot) takesRoomAway(m member) bool {
	leaves := m.Leaving || m.Mark.Action == disruption.Remove
	return leaves && m.holdsShards() && !s.IsTemporary(m.Member)
}

func (s Snapshot) shrinks() bool {
	return s.some(func(m member) bool { return m.Leaving && s.takesRoomAway(m) })
}

func (s Snapshot) onlyDataNode(m member) bool {
	return !s.some(func(o member) bool { return o.Name != m.Name && o.holdsShards() })
}

// noRoom says why the members that stay cannot hold every shard, as far as can be
// told before any is moved.
func (s Snapshot) noRoom() string {
	if s.View.Indices == nil {
		return "the indices have yet to be read."
	}
	if why := s.tooFewNodes(); why != "" {
		return why
	}
	var spare int64
	for _, m := range s.members {
		disk, known := s.View.Disks[m.Name]
		switch {
		case m.Leaving:
			spare -= disk.Shards
		case !known && m.holdsShards():
			// The server's own watermarks still apply.
			return ""
		default:
			spare += disk.Free
		}
	}
	if spare < 0 && s.shrinks() {
		return "the disks of the data nodes that stay have no room for its shards. Raise their storage size, or delete indices."
	}
	return ""
}

// tooFewNodes looks at every index, wherever it is now: the copies of a leaving
// node that has just been killed are on none.
func (s Snapshot) tooFewNodes() string {
	stay := len(s.dataStayers())
	if stay == 0 {
		return "no data node would be left."
	}
	if !s.shrinks() {
		return ""
	}
	if sh, short := s.tooManyCopies(false); short {
		return fmt.Sprintf("index %q keeps %d copies of each shard, and the data nodes that stay can hold %d. Lower its replicas, or keep more nodes.",
			sh.Index, s.View.leastCopies(sh), stay)
	}
	if sh, short := s.tooManyCopies(true); short {
		return fmt.Sprintf("the replicas of index %q, which a plugin keeps, are being set to follow the number of data nodes.", sh.Index)
	}
	return ""
}

// tooManyCopies finds a shard that the members that stay cannot hold, among the
// plugins' indices or among the others.
func (s Snapshot) tooManyCopies(ofPlugin bool) (rest.Shard, bool) {
	stay := len(s.dataStayers())
	return s.View.find(func(sh rest.Shard) bool {
		return opensearchpod.IsPluginIndex(sh.Index) == ofPlugin && s.View.leastCopies(sh) > stay
	})
}

// fitPluginIndices lets the replicas of a plugin's index follow the number of data
// nodes, once none of the owner's indices blocks a scale-down. The owner cannot do this,
// because no user may change a system index. The index has as many replicas as before
// whenever there are nodes for them.
func (s Snapshot) fitPluginIndices() Decision {
	shrinking := s.shrinks() && len(s.dataStayers()) > 0
	if !shrinking || s.View == nil || s.View.Indices == nil {
		return Decision{}
	}
	_, held := s.tooManyCopies(false)
	sh, short := s.tooManyCopies(true)
	if held || !short {
		return Decision{}
	}
	_, most, follows := strings.Cut(s.View.Indices[sh.Index].Settings[settingAutoExpand], "-")
	if !follows {
		most = strconv.Itoa(wantedCopies(sh) - 1)
	}
	return s.send("FitPluginIndex", Command{Index: sh.Index, IndexSettings: rest.Values{settingAutoExpand: "0-" + most}}).
		WithEvent("The replicas of index %q, which a plugin keeps, now follow the number of data nodes.", sh.Index)
}

// leastCopies allows for an index whose replicas follow the number of nodes.
func (v *View) leastCopies(sh rest.Shard) int {
	least, _, _ := strings.Cut(v.Indices[sh.Index].Settings[settingAutoExpand], "-")
	if replicas, err := strconv.Atoi(least); err == nil {
		return replicas + 1
	}
	return wantedCopies(sh)
}

// shardsLeft is rounded up, since a count that ticks would flood the claim.
func (v *View) shardsLeft(id string) string {
	n := 0
	for _, sh := range v.Shards {
		n += count(sh, on(id))
	}
	bound := 10
	for bound < n {
		bound *= 10
	}
	return fmt.Sprintf("at most %d shards left", bound)
}

// obstacles explain the server's allocation deciders. The server's own sentences hold
// numbers that change all the time, and each change would be a write of the status.
var obstacles = map[string]string{
	"awareness":      "its copies must stay spread over the zones or nodes",
	"disk_threshold": "a disk is above its watermark",
	"enable":         settingEnable + " forbids it",
	"filter":         "an allocation filter rules nodes out",
	"max_retry":      "it has failed too often (POST /_cluster/reroute?retry_failed=true tries again)",
	"node_version":   "a copy cannot move to an older version",
	"same_shard":     "a node holds one copy of a shard at most",
	"shards_limit":   "a limit on the shards of a node is reached",
}

func obstacle(e rest.Explanation) string {
	if e.Lost {
		return "no node has a current copy"
	}
	var out []string
	for _, d := range e.Deciders {
		// It is true of some node for nearly every copy.
		if d == "same_shard" && len(e.Deciders) > 1 {
			continue
		}
		if text, ok := obstacles[d]; ok {
			out = append(out, text)
		} else {
			out = append(out, "the decider "+d+" refuses")
		}
	}
	if len(out) == 0 {
		return "there is no other data node"
	}
	return strings.Join(out, ", and ")
}
