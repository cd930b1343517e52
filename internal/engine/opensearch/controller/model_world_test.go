package controller

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/record"
)

// This file is a stand-in for Kubernetes, the StatefulSet resources and the
// function, around the real Decide, readView and Command.send.

type simSet struct {
	name       string
	roles      []string
	want, size int
	revision   int
	// bad is a revision on which a node does not start.
	bad       int
	ephemeral bool
}

type simPod struct {
	name, uid, version   string
	set                  *simSet
	revision             int
	ephemeral            bool
	disk                 *simDisk
	report               *opensearchpod.Report
	orders               *opensearchpod.Orders
	startedOn            opensearchpod.Orders
	running, ran, failed bool
	terminating          bool
	mark                 disruption.Mark
	since                time.Time
}

func (p *simPod) manages() bool     { return slices.Contains(p.set.roles, roleManager) }
func (p *simPod) holdsShards() bool { return slices.Contains(p.set.roles, "data") }

type world struct {
	simCluster

	rand      *rand.Rand
	now       time.Time
	serial    int
	errorRate float64
	log       []string
	// broken is the first promise that was not kept.
	broken string

	sets               []*simSet
	pods               map[string]*simPod
	volumes            map[string]*simDisk
	stale              map[string]bool
	absentReleased     string
	version, upgradeTo string
	mayRebuild, paused bool
	// lost says that the test itself has destroyed data.
	lost bool

	operation    *record.Operation
	memory       ClusterRecord
	held, closed bool
	contact      Contact
	command      *Command
	steps        int
	// dieAt is the step at which the provider dies, having taken it if dieAfter.
	dieAt    int
	dieAfter bool
	releases int
}

func (w *world) notef(format string, args ...any) {
	w.log = append(w.log, fmt.Sprintf(format, args...))
}

func (w *world) breakf(format string, args ...any) {
	if w.broken == "" {
		w.broken = fmt.Sprintf(format, args...)
	}
}

func (w *world) sortedPods() []*simPod {
	var pods []*simPod
	for _, name := range slices.Sorted(maps.Keys(w.pods)) {
		pods = append(pods, w.pods[name])
	}
	return pods
}

func (s *simSet) pod(ordinal int) string { return fmt.Sprintf("%s-%d", s.name, ordinal) }

func (w *world) fresh(prefix string) string { w.serial++; return fmt.Sprint(prefix, w.serial) }

// runSets creates and marks pods, and takes those that are released.
func (w *world) runSets() {
	if w.upgradeTo != "" && w.memory.Cleared == w.upgradeTo {
		w.version, w.upgradeTo = w.upgradeTo, ""
		for _, set := range w.sets {
			set.revision++
		}
	}
	for _, set := range w.sets {
		// Above a pod that lacks a new volume, none is made or marked for a restart.
		lacking := false
		set.size = max(set.size, set.want)
		for n := range set.size {
			leaves := n == set.size-1 && set.size > set.want && w.pods[set.pod(n+1)] == nil
			p := w.pods[set.pod(n)]
			switch {
			case p == nil && leaves && w.absentReleased == set.pod(n):
				set.size--
			case p == nil && !lacking:
				w.createPod(set, set.pod(n))
			case p != nil && !p.terminating:
				w.markPod(p, leaves, lacking)
			}
			lacking = lacking || p != nil && p.ephemeral != set.ephemeral
		}
	}
	w.absentReleased, w.closed = "", w.held
}

func (w *world) createPod(set *simSet, name string) {
	p := &simPod{name: name, uid: w.fresh("pod"), version: w.version, set: set, revision: set.revision, ephemeral: set.ephemeral, since: w.now}
	if p.disk = w.volumes[name]; p.disk == nil || p.ephemeral {
		p.disk = &simDisk{id: w.fresh("node")}
	}
	if !p.ephemeral {
		w.volumes[name] = p.disk
	}
	w.pods[name] = p
}

func (w *world) markPod(p *simPod, leaves, waits bool) {
	var want disruption.Mark
	switch {
	case leaves:
		want = disruption.Mark{State: disruption.Marked, Action: disruption.Remove, Reason: disruption.ScaleDown}
	case waits:
	case p.ephemeral != p.set.ephemeral:
		want = disruption.Mark{State: disruption.Marked, Action: disruption.Restart, Reason: disruption.VolumeChange}
	case p.revision != p.set.revision:
		want = disruption.Mark{State: disruption.Marked, Action: disruption.Restart, Reason: disruption.Outdated}
	}
	if p.mark.Action != want.Action || p.mark.Reason != want.Reason {
		p.mark = want
	} else if p.mark.State == disruption.Released {
		if p.mark.State, p.terminating = disruption.Taken, true; leaves {
			p.set.size--
			w.stale[p.name] = !p.ephemeral
		}
	}
}

// runKubelets moves each pod on by one stage, or leaves it for later.
func (w *world) runKubelets() {
	for _, p := range w.sortedPods() {
		switch {
		case w.rand.IntN(2) == 0:
		case p.terminating && p.running:
			p.running = false
		case p.terminating:
			delete(w.pods, p.name)
		case p.report == nil:
			p.report = &opensearchpod.Report{HasData: p.disk.uuid != ""}
		case p.running, p.orders == nil && p.disk.uuid == "":
		case p.revision == p.set.bad:
			p.ran, p.failed = true, true
		default:
			if p.running, p.ran, p.since = true, true, w.now; p.orders != nil {
				p.startedOn = *p.orders
			}
		}
	}
}

func (w *world) snapshot() Snapshot {
	s := Snapshot{Name: "db", Contact: w.contact, Recorded: w.memory, UpgradeTo: w.upgradeTo, MayRebuild: w.mayRebuild, Roles: map[string][]string{}, Pods: map[string]Pod{}}
	s.Now, s.Record.Operation, s.BudgetHeld, s.BudgetClosed = w.now, w.operation, w.held, w.held && w.closed
	s.Spec = v1alpha1.TopologyParameters{Version: w.version, Image: w.version, Budget: "db", Paused: w.paused}
	for _, set := range w.sets {
		s.Roles[set.name] = set.roles
		s.Spec.StatefulSets = append(s.Spec.StatefulSets, v1alpha1.MemberSet{Name: set.name, Replicas: int32(set.want), Revision: fmt.Sprint(set.revision)})
		for n := 0; n < max(set.size, set.want) || w.pods[set.pod(n)] != nil; n++ {
			m := topology.Member{Name: set.pod(n), Set: set.name, Leaving: n >= set.want, Stale: w.stale[set.pod(n)]}
			if p := w.pods[m.Name]; p != nil {
				m.UID, m.Revision, m.Started, m.Terminating, m.Mark = p.uid, fmt.Sprint(p.revision), p.running, p.terminating, p.mark
				pod := Pod{Scheduled: true, Report: p.report, Orders: p.orders, Ephemeral: p.ephemeral, Image: p.version, Ran: p.ran, Since: p.since}
				if pod.Ready = p.running && p.disk.uuid != ""; p.failed {
					pod.Failure = "unknown setting"
				}
				s.Pods[m.Name] = pod
			} else if m.Leaving && n == set.size-1 {
				if m.Mark = (disruption.Mark{State: disruption.Marked, Action: disruption.Remove}); w.absentReleased == m.Name {
					m.Mark.State = disruption.Released
				}
			}
			s.Members = append(s.Members, m)
		}
	}
	return s
}

// watch is one turn of the watcher.
func (w *world) watch() {
	c, command := &w.contact, w.command
	last, nodes := c.View, 0
	if last != nil {
		nodes = len(last.Info)
	}
	if command != nil {
		_ = command.send(context.Background(), simAPI{w})
		last = nil
	}
	w.command, c.Busy, c.Heard = nil, false, true
	silences := c.Silences
	c.Silences = map[string]Silence{}
	if c.View, _ = readView(context.Background(), simAPI{w}, last, w.snapshot().resolved().needsDetail()); c.View != nil {
		if len(c.View.Info) != nodes {
			// So that a restart of a few ticks counts as a slow one.
			c.Shifted = w.now.Add(-holdAfter)
		}
		if c.View.At = w.now; command != nil {
			c.Confirmed = w.now
		}
		return
	}
	for _, p := range w.pods {
		if s := silences[p.uid]; p.running && w.manager == "" {
			if s.NoManager.IsZero() {
				s.NoManager = w.now
			}
			c.Silences[p.uid] = s
		}
	}
}

// reconcile is one pass, which may end at any step.
func (w *world) reconcile() {
	for range 1 + w.rand.IntN(8) {
		s := w.snapshot()
		st := Decide(s)
		// These must hold up in every state.
		own := s.resolved()
		_, _, _, _ = own.unready(false), own.waits(), s.risks(), own.observation()
		if !st.Acts() {
			return
		}
		if w.steps++; w.steps != w.dieAt || w.dieAfter {
			w.act(st)
		}
		if w.steps == w.dieAt {
			w.watch()
			w.contact = Contact{}
			return
		}
	}
}

func (w *world) act(st Decision) {
	w.notef("%s %s", st.Name, st.Event)
	switch {
	case st.Action.Recorded != nil:
		w.memory = *st.Action.Recorded
	case st.Action.Command != nil:
		w.command, w.contact.Busy = st.Action.Command, true
	case st.Action.ClearStale != "":
		delete(w.stale, st.Action.ClearStale)
	case st.Action.Delete != "":
		w.pods[st.Action.Delete].terminating = true
	case st.Move != nil:
		w.move(*st.Move)
	}
	for name, o := range st.Action.Orders {
		w.pods[name].orders = &o
	}
}

func (w *world) move(mv topology.Move) {
	switch mv.Kind {
	case topology.Begin:
		w.operation = &mv.Operation
	case topology.Finish:
		w.operation = nil
	case topology.CloseBudget:
		w.held = true
	case topology.OpenBudget:
		w.held, w.closed = false, false
	case topology.Release:
		if p := w.pods[mv.Operation.Pod]; p == nil {
			w.absentReleased = mv.Operation.Pod
		} else {
			w.checkRelease(p)
			w.releases++
			p.mark.State = disruption.Released
		}
	}
}

// tick gives each part a turn, in any order, or skips it.
func (w *world) tick() {
	w.now = w.now.Add(500 * time.Millisecond)
	parts := []func(){w.runSets, w.runKubelets, w.coordinate, w.allocate, w.watch, w.reconcile}
	for _, i := range w.rand.Perm(len(parts)) {
		if w.rand.IntN(5) > 0 {
			parts[i]()
		}
	}
	w.checkDisks()
}
