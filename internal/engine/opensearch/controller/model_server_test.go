package controller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// This file is a stand-in for OpenSearch: elections, the voting configuration and
// the allocation of shards, under writes that never stop.

// A simDisk is a volume or an emptyDir. It gives a node its identity.
type simDisk struct{ id, uuid string }

type simShard struct {
	index  string
	copies []rest.Copy
	// everywhere is for an index that expands to every data node.
	everywhere bool
	// inSync are the disks that have every acknowledged write.
	inSync map[string]bool
}

type simCluster struct {
	uuid       string
	formed     int
	manager    string
	joined     map[string]*simPod
	voters     []string
	exclusions []rest.Exclusion
	settings   rest.Settings
	shards     []*simShard
}

func (w *world) live(id string) bool { return w.joined[id] != nil }

func (w *world) sortedNodes() []string { return slices.Sorted(maps.Keys(w.joined)) }

// coordinate forms the cluster, and lets nodes join and leave.
func (w *world) coordinate() {
	running := map[string]*simPod{}
	for _, p := range w.sortedPods() {
		if p.running {
			running[p.disk.id] = p
		}
	}
	w.form(running)
	votes := 0
	for _, id := range w.voters {
		if running[id] != nil {
			votes++
		}
	}
	if 2*votes <= len(w.voters) {
		w.manager, w.joined = "", nil
		if !slices.ContainsFunc(w.sortedPods(), func(p *simPod) bool { return p.running && p.manages() && p.disk.uuid != "" }) {
			w.settings.Transient = rest.Values{}
		}
		return
	}
	w.joined = running
	for _, p := range running {
		p.disk.uuid = w.uuid
		if i := slices.Index(w.exclusions, rest.Exclusion{ID: "_absent_", Name: p.name}); i >= 0 {
			w.exclusions[i].ID = p.disk.id
		}
	}
	w.reconfigure()
	if !w.live(w.manager) || !slices.Contains(w.voters, w.manager) {
		w.manager = w.voters[slices.IndexFunc(w.voters, w.live)]
	}
	w.failCopies()
}

// form makes a cluster wherever most of a bootstrap list runs on empty disks.
func (w *world) form(running map[string]*simPod) {
	var founders []*simPod
	for _, id := range slices.Sorted(maps.Keys(running)) {
		if p := running[id]; p.manages() && p.disk.uuid == "" && slices.Contains(p.startedOn.Bootstrap, p.name) {
			founders = append(founders, p)
		}
	}
	if len(founders) == 0 || 2*len(founders) <= len(founders[0].startedOn.Bootstrap) || w.manager != "" {
		return
	}
	w.formed++
	w.uuid, w.voters = fmt.Sprint("cluster-", w.formed), nil
	for _, p := range founders {
		w.voters = append(w.voters, p.disk.id)
	}
	w.shards = []*simShard{{index: securityIndex, everywhere: true}}
	w.shards[0].copies = newCopies(1)
}

func newCopies(n int) []rest.Copy {
	copies := slices.Repeat([]rest.Copy{{State: rest.Unassigned}}, n)
	copies[0].Primary, copies[0].Source.Type = true, "EMPTY_STORE"
	return copies
}

// reconfigure follows the server: an odd number of voters, live ones first, and
// never fewer than three unless exclusions make it so.
func (w *world) reconfigure() {
	free := func(id string) bool {
		return !slices.ContainsFunc(w.exclusions, func(e rest.Exclusion) bool { return e.ID == id })
	}
	var kept, fresh, dead []string
	for _, id := range w.voters {
		if free(id) && w.live(id) {
			kept = append(kept, id)
		} else if free(id) {
			dead = append(dead, id)
		}
	}
	for _, id := range w.sortedNodes() {
		if w.joined[id].manages() && free(id) && !slices.Contains(w.voters, id) {
			fresh = append(fresh, id)
		}
	}
	alive, least := len(kept)+len(fresh), 1
	if len(kept)+len(dead) >= 3 {
		least = 3
	}
	all := slices.Concat(kept, fresh, dead)
	if size := min(max(alive-(alive+1)%2, least), len(all)); 2*alive > size {
		w.voters = all[:size]
	}
}

func (w *world) failCopies() {
	for _, sh := range w.shards {
		for i := range sh.copies {
			c := &sh.copies[i]
			if c.Target != "" && !w.live(c.Target) {
				c.State, c.Target = rest.Started, ""
			}
			if c.Node != "" && !w.live(c.Node) {
				c.State, c.Node, c.Target = rest.Unassigned, "", ""
			}
		}
		if i := slices.IndexFunc(sh.copies, rest.Copy.Active); i > 0 && !sh.copies[0].Active() {
			sh.copies[0], sh.copies[i] = sh.copies[i], sh.copies[0]
			sh.copies[0].Primary, sh.copies[i].Primary = true, false
		}
		if !sh.copies[0].Active() {
			for i := 1; i < len(sh.copies); i++ {
				sh.copies[i] = rest.Copy{State: rest.Unassigned}
			}
			continue
		}
		sh.inSync = map[string]bool{}
		for _, c := range sh.copies {
			if c.Active() {
				sh.inSync[c.Node] = true
			}
		}
	}
}

func (w *world) drains(id string) bool {
	return slices.Contains(strings.Split(w.settings.Persistent[settingDrain], ","), w.joined[id].name)
}

// target returns a node that takes a copy, or the deciders that refuse it.
func (w *world) target(sh *simShard, c rest.Copy) (string, []string) {
	var refusals []string
	for _, id := range w.sortedNodes() {
		source := w.joined[sh.copies[0].Node]
		switch p := w.joined[id]; {
		case !p.holdsShards():
		case c.Primary && c.State == rest.Unassigned && !c.New():
			if sh.inSync[id] {
				return id, nil
			}
		case slices.ContainsFunc(sh.copies, on(id)):
			refusals = append(refusals, "same_shard")
		case w.drains(id):
			refusals = append(refusals, "filter")
		case !c.Primary && w.settings.Transient[settingEnable] == onlyPrimaries:
			refusals = append(refusals, "enable")
		case !c.Primary && !sh.copies[0].Active():
			refusals = append(refusals, "replica_after_primary_active")
		case source != nil && older(p.version, source.version):
			refusals = append(refusals, "node_version")
		default:
			return id, nil
		}
	}
	return "", refusals
}

// allocate moves each copy on by one state, or leaves it for later.
func (w *world) allocate() {
	if w.manager == "" {
		return
	}
	for _, sh := range w.shards {
		w.expand(sh)
		for i := range sh.copies {
			c := &sh.copies[i]
			switch id, _ := w.target(sh, *c); {
			case w.rand.IntN(2) == 0:
			case c.State == rest.Initializing:
				c.State, c.Source.Type = rest.Started, ""
			case c.State == rest.Relocating:
				c.State, c.Node, c.Target = rest.Started, c.Target, ""
			case id == "":
			case c.State == rest.Unassigned:
				c.State, c.Node = rest.Initializing, id
			case w.drains(c.Node):
				c.State, c.Target = rest.Relocating, id
			}
		}
	}
	w.failCopies()
}

func (w *world) expand(sh *simShard) {
	if !sh.everywhere {
		return
	}
	want := max(1, len(slices.DeleteFunc(w.sortedNodes(), func(id string) bool { return !w.joined[id].holdsShards() || w.drains(id) })))
	for len(sh.copies) < want {
		sh.copies = append(sh.copies, rest.Copy{State: rest.Unassigned})
	}
	for len(sh.copies) > want {
		i := 1 + max(0, slices.IndexFunc(sh.copies[1:], inState(rest.Unassigned)))
		sh.copies = slices.Delete(sh.copies, i, i+1)
	}
}

// A simAPI is the REST API of the stand-in. Any call may fail, and a write may
// fail after it has had its effect.
type simAPI struct{ *world }

var errSim = errors.New("the stand-in fails this call")

func (a simAPI) fails() error {
	if a.manager == "" || a.rand.Float64() < a.errorRate {
		return errSim
	}
	return nil
}

func (a simAPI) write(change func()) error {
	if err := a.fails(); err != nil {
		return err
	}
	change()
	return a.fails()
}

func (simAPI) Close() {}

func (a simAPI) Stamp(context.Context) (rest.Stamp, error) {
	return rest.Stamp{ClusterUUID: a.uuid}, a.fails()
}

func (a simAPI) State(context.Context) (rest.State, error) {
	s := rest.State{Stamp: rest.Stamp{ClusterUUID: a.uuid}, Manager: a.manager, Nodes: map[string]rest.Node{}}
	for id, p := range a.joined {
		s.Nodes[id] = rest.Node{Name: p.name, Run: p.uid, Attributes: map[string]string{opensearchpod.AttributePod: p.uid}}
	}
	for _, sh := range a.shards {
		s.Shards = append(s.Shards, rest.Shard{Index: sh.index, Copies: slices.Clone(sh.copies)})
	}
	return s, a.fails()
}

func (a simAPI) Voting(context.Context) (rest.Voting, error) {
	return rest.Voting{Committed: slices.Clone(a.voters), Accepted: slices.Clone(a.voters), Exclusions: slices.Clone(a.exclusions)}, a.fails()
}

func (a simAPI) Settings(context.Context) (rest.Settings, error) {
	return rest.Settings{Persistent: maps.Clone(a.settings.Persistent), Transient: maps.Clone(a.settings.Transient)}, a.fails()
}

func (a simAPI) RollCall(context.Context) (map[string]rest.NodeInfo, error) {
	info := map[string]rest.NodeInfo{}
	for id, p := range a.joined {
		if p.running {
			info[id] = rest.NodeInfo{Version: p.version, Roles: p.set.roles}
		}
	}
	return info, a.fails()
}

func (a simAPI) Indices(context.Context, []string) (map[string]rest.Index, error) {
	indices := map[string]rest.Index{}
	for _, sh := range a.shards {
		if indices[sh.index] = createdBy2(); sh.everywhere {
			indices[sh.index].Settings[settingAutoExpand] = "0-all"
		}
	}
	return indices, a.fails()
}

func (a simAPI) Disks(context.Context) (map[string]rest.Disk, error) { return nil, a.fails() }

func (a simAPI) Explain(_ context.Context, q rest.Question) (rest.Explanation, error) {
	sh := a.shards[slices.IndexFunc(a.shards, func(sh *simShard) bool { return sh.index == q.Index })]
	c := sh.copies[slices.IndexFunc(sh.copies, func(c rest.Copy) bool { return c.Node == q.Node && c.Primary == q.Primary })]
	id, refusals := a.target(sh, c)
	return rest.Explanation{Stuck: id == "", Deciders: refusals}, a.fails()
}

func (simAPI) PutIndexSettings(context.Context, string, rest.Values) error {
	panic("the model's only plugin index already follows the number of nodes")
}

func (a simAPI) PutSettings(_ context.Context, s rest.Settings) error {
	return a.write(func() {
		maps.Copy(a.settings.Persistent, s.Persistent)
		maps.Copy(a.settings.Transient, s.Transient)
		for _, values := range []rest.Values{a.settings.Persistent, a.settings.Transient} {
			maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
		}
		a.expand(a.shards[0])
	})
}

func (a simAPI) ExcludeVoters(_ context.Context, names []string) error {
	return a.write(func() {
		for _, name := range names {
			e := rest.Exclusion{ID: "_absent_", Name: name}
			for id, p := range a.joined {
				if p.name == name {
					e.ID = id
				}
			}
			a.exclusions = append(a.exclusions, e)
		}
	})
}

func (a simAPI) ClearVoters(context.Context) error { return a.write(func() { a.exclusions = nil }) }
