package controller

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

var (
	ownersSettings = rest.Values{"cluster.routing.allocation.exclude._name": "elsewhere", settingEnable: "all"}
	ownersVoter    = rest.Exclusion{ID: "_absent_", Name: "elsewhere"}
)

// histories is how many seeds each model test runs. HOLDFAST_HISTORIES asks for more.
func histories(usual int) int {
	if n, err := strconv.Atoi(os.Getenv("HOLDFAST_HISTORIES")); err == nil {
		return n
	}
	return usual
}

func newWorld(seed int) *world {
	w := &world{
		rand: rand.New(rand.NewPCG(uint64(seed), 0)), now: time.Unix(1e9, 0), version: "2.19.1",
		pods: map[string]*simPod{}, volumes: map[string]*simDisk{}, stale: map[string]bool{},
	}
	w.settings = rest.Settings{Persistent: maps.Clone(ownersSettings), Transient: rest.Values{}}
	w.exclusions = []rest.Exclusion{ownersVoter}
	if w.rand.IntN(2) == 0 {
		w.addSet(3, roleManager, "data")
	} else {
		w.addSet(3, roleManager)
		w.addSet(3, "data")
	}
	return w
}

func (w *world) addSet(replicas int, roles ...string) {
	w.sets = append(w.sets, &simSet{name: w.fresh("db-pool"), roles: roles, want: replicas, bad: -1, ephemeral: w.rand.IntN(3) == 0})
}

func (w *world) createIndex() {
	if w.manager != "" && w.memory.UUID != "" && len(w.shards) < 6 {
		w.shards = append(w.shards, &simShard{index: w.fresh("index"), copies: newCopies(1 + w.rand.IntN(2))})
	}
}

// edit is what an owner may do at any time.
func (w *world) edit() {
	wanted := slices.DeleteFunc(slices.Clone(w.sets), func(s *simSet) bool { return s.want == 0 })
	set := wanted[w.rand.IntN(len(wanted))]
	what := []string{"scale", "scale", "restart", "bad setting", "rename", "volumes", "upgrade", "pause"}[w.rand.IntN(8)]
	switch w.paused = false; what {
	case "pause":
		w.paused = true
	case "scale":
		set.want = 1 + w.rand.IntN(4)
	case "restart":
		set.revision++
	case "bad setting":
		// The StatefulSet resource's halt is not modelled, so only once.
		if set.bad < 0 {
			set.revision++
			set.bad = set.revision
		}
	case "rename":
		if len(w.sets) < 4 {
			w.addSet(set.want, set.roles...)
			set.want = 0
		}
	case "volumes":
		set.ephemeral = false
	case "upgrade":
		if w.version != "3.5.0" {
			w.upgradeTo = "3.5.0"
		}
	}
	w.notef("-- %s %s (%d)", what, set.name, set.want)
}

// fault is anything that by itself loses no data.
func (w *world) fault() {
	pods := w.sortedPods()
	switch n := w.rand.IntN(10); {
	case n < 4 && len(pods) > 0:
		if p := pods[w.rand.IntN(len(pods))]; p.ephemeral {
			w.notef("-- %s crashes", p.name)
			p.running = false
		} else {
			w.notef("-- %s is killed", p.name)
			p.running, p.terminating = false, true
		}
	case n < 5:
		w.notef("-- every node stops")
		for _, p := range pods {
			p.running, p.terminating = false, p.terminating || !p.ephemeral
		}
	case n < 8:
		w.notef("-- the provider dies")
		w.contact, w.command = Contact{}, nil
	default:
		w.errorRate = []float64{0, 0, 0.1, 1}[w.rand.IntN(4)]
		w.notef("-- the API fails at the rate %v", w.errorRate)
	}
}

// kept reports whether a disk is a member's, or will be again.
func (w *world) kept(id string) bool {
	for _, set := range w.sets {
		for n := range set.size {
			p, volume := w.pods[set.pod(n)], w.volumes[set.pod(n)]
			if p != nil && p.ephemeral && p.disk.id == id && !p.terminating || volume != nil && volume.id == id {
				return true
			}
		}
	}
	return false
}

func (w *world) checkDisks() {
	if w.memory.ReplacedUUID != "" && !w.lost {
		w.breakf("a cluster that had its data was rebuilt")
	}
	if w.memory.UUID == "" || w.lost {
		return
	}
	if w.uuid != w.memory.UUID {
		w.breakf("a second cluster was formed")
	}
	// A node that is stopping may yet be the only one to take a write, if another
	// fails just then. No order of steps prevents that.
	stopping := slices.ContainsFunc(w.sortedPods(), func(p *simPod) bool { return p.mark.State >= disruption.Released })
	for _, sh := range w.shards {
		if len(sh.inSync) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(sh.inSync)), w.kept) && !stopping {
			w.breakf("the last copy of %s is gone", sh.index)
		}
	}
	if left := slices.DeleteFunc(slices.Clone(w.voters), func(id string) bool { return !w.kept(id) }); 2*len(left) <= len(w.voters) {
		w.breakf("the quorum is gone: of %v only %v are kept", w.voters, left)
	}
}

// checkRelease holds a release against the truth, where no fault has just changed it.
func (w *world) checkRelease(p *simPod) {
	if !p.running || !w.live(p.disk.id) || w.memory.UUID == "" || w.contact.View == nil || len(w.contact.View.Info) != len(w.joined) {
		return
	}
	others := slices.DeleteFunc(w.sortedPods(), func(o *simPod) bool { return o == p })
	if slices.ContainsFunc(others, func(o *simPod) bool { return o.mark.State >= disruption.Released && o.running }) {
		w.breakf("%s was released while another node was going down", p.name)
	}
	if !w.closed {
		w.breakf("%s was released with the budget open", p.name)
	}
	for _, sh := range w.shards {
		_, seen := w.contact.View.find(func(s rest.Shard) bool { return s.Index == sh.index })
		if seen && len(sh.inSync) == 1 && sh.inSync[p.disk.id] && slices.ContainsFunc(others, (*simPod).holdsShards) {
			w.breakf("%s was released with the only copy of %s", p.name, sh.index)
		}
	}
}

// unsettled says what is not yet as the owner wants it.
func (w *world) unsettled() string {
	s := w.snapshot().resolved()
	wanted := slices.DeleteFunc(w.sortedPods(), func(p *simPod) bool { return p.revision != p.set.revision || p.ephemeral != p.set.ephemeral })
	switch {
	case s.View == nil || len(wanted) != s.Wanted() || len(w.pods) != s.Wanted() || len(s.where(member.up)) != s.Wanted() || w.upgradeTo != "":
		return "the members are not those wanted"
	case s.View.health() != "green" || s.unready(false) != nil || len(s.waits())+len(s.risks()) > 0:
		return fmt.Sprint("the cluster is not healthy: ", s.waits(), s.risks())
	case !maps.Equal(w.settings.Persistent, ownersSettings) || len(w.settings.Transient) > 0:
		return fmt.Sprint("the settings are not the owner's: ", w.settings)
	case !slices.Equal(slices.Compact(w.exclusions), []rest.Exclusion{ownersVoter}):
		return fmt.Sprint("the voting exclusions are not the owner's: ", w.exclusions)
	case w.held && !s.some(func(m member) bool { return m.Ephemeral }) || w.operation != nil || s.some(func(m member) bool { return m.Stale || len(m.Orders.Bootstrap) > 0 }) || Decide(s).Acts():
		return "an operation has left something behind"
	}
	return ""
}

func (w *world) settle(t *testing.T, seed int) {
	t.Helper()
	for n := 0; n < 4000 && w.broken == "" && w.unsettled() != ""; n++ {
		w.tick()
	}
	if why := w.unsettled(); why != "" {
		w.breakf("it does not converge: %s; %v", why, Decide(w.snapshot()).Wait)
	}
	if w.broken != "" {
		t.Fatalf("Seed %d: %s, after\n%s", seed, w.broken, strings.Join(w.log[max(0, len(w.log)-40):], "\n"))
	}
}

func TestRandomHistoriesLoseNothingAndConverge(t *testing.T) {
	t.Parallel()
	for seed := range histories(80) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { liveThrough(t, seed) })
	}
}

func liveThrough(t *testing.T, seed int) {
	w := newWorld(seed)
	w.mayRebuild = true
	for range 250 {
		switch n := w.rand.IntN(100); {
		case n < 3:
			w.edit()
		case n < 7:
			w.fault()
		case n < 12:
			w.createIndex()
		}
		w.tick()
	}
	w.notef("-- calm")
	w.errorRate, w.paused = 0, false
	for _, set := range w.sets {
		if set.revision == set.bad {
			set.revision++
		}
		if set.want == 1 && (set.ephemeral || slices.Contains(set.roles, "data") || slices.ContainsFunc(w.sortedPods(), func(p *simPod) bool { return p.set == set && p.ephemeral })) {
			// One node takes neither two copies nor its own place.
			set.want = 2
		}
	}
	// Nor does it let its pool grow while it moves to a volume.
	for _, set := range w.sets {
		if p := w.pods[set.pod(0)]; p != nil && p.ephemeral && !set.ephemeral {
			w.addSet(2, set.roles...)
			w.sets[len(w.sets)-1].ephemeral = false
		}
	}
	w.settle(t, seed)
	// The view that looked settled may have been a moment old.
	for range 30 {
		w.tick()
	}
	w.settle(t, seed)

	before := w.steps
	for range 20 {
		w.tick()
	}
	if w.steps != before {
		t.Fatalf("Seed %d: a converged cluster took the steps %q.", seed, w.log[len(w.log)-(w.steps-before):])
	}
}

// TestCrashSweep has the provider die before and after each step of an operation.
func TestCrashSweep(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*world){
		"restart":    func(w *world) { w.sets[0].revision++ },
		"scale-down": func(w *world) { w.sets[0].want = 2 },
		"rename":     func(w *world) { w.addSet(2, w.sets[0].roles...); w.sets[0].want = 0 },
		"volumes":    func(w *world) { w.sets[0].ephemeral = false },
		"upgrade":    func(w *world) { w.upgradeTo = "3.5.0" },
	} {
		run := func(dieAt int, dieAfter bool) (steps, releases int) {
			w := newWorld(0)
			w.sets = nil
			w.addSet(3, roleManager, "data")
			w.sets[0].ephemeral = name == "volumes"
			w.settle(t, 0)
			w.createIndex()
			w.steps, w.dieAt, w.dieAfter = 0, dieAt, dieAfter
			change(w)
			w.settle(t, dieAt)
			return w.steps, w.releases
		}
		steps, want := run(0, false)
		for n := range 2 * steps {
			if _, got := run(1+n/2, n%2 == 1); got != want || want == 0 {
				t.Errorf("A %s that dies at step %d takes %d pods down, and a clean one %d.", name, 1+n/2, got, want)
			}
		}
	}
}

func TestALostRecordIsRebuiltFromTheCluster(t *testing.T) {
	t.Parallel()
	for seed := range histories(20) {
		w := newWorld(seed)
		w.settle(t, seed)
		w.createIndex()
		w.memory, w.contact = ClusterRecord{}, Contact{}
		for _, p := range w.pods {
			p.running, p.terminating = false, !p.ephemeral
		}
		w.tick()
		if w.settle(t, seed); w.formed != 1 || w.memory.UUID != "cluster-1" {
			t.Fatalf("Seed %d: %d clusters were formed, and %q is recorded.", seed, w.formed, w.memory.UUID)
		}
	}
}

func TestOnlyAnOptedInClusterOnEmptyDirIsRebuilt(t *testing.T) {
	t.Parallel()
	for seed := range histories(12) {
		w := newWorld(seed)
		for _, set := range w.sets {
			set.ephemeral = true
		}
		w.settle(t, seed)
		w.lost = true
		// All data nodes where they are a pool of their own, or else most managers.
		set := w.sets[seed%len(w.sets)]
		for n := range set.size {
			w.pods[set.pod(n)].terminating = n > 0 || !slices.Contains(set.roles, roleManager)
			w.pods[set.pod(n)].running = !w.pods[set.pod(n)].terminating
		}
		for range 200 {
			w.tick()
		}
		if risks := w.snapshot().risks(); w.formed != 1 || len(risks) == 0 || risks[0].Reason != "DataLost" {
			t.Fatalf("Seed %d: without consent, %d clusters were formed, and the risks are %v.", seed, w.formed, risks)
		}
		w.mayRebuild = true
		if w.settle(t, seed); w.formed != 2 || w.memory.UUID != "cluster-2" {
			t.Fatalf("Seed %d: %d clusters were formed, and %q is recorded.", seed, w.formed, w.memory.UUID)
		}
	}
}

func createdBy2() rest.Index {
	return rest.Index{Settings: rest.Values{"index.version.created": "136407927"}}
}
