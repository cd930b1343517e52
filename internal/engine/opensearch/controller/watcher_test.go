package controller

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

// A countedNode is the stand-in's API, counted, and made to hang at will.
type countedNode struct {
	simAPI

	uuid          string
	hangs         atomic.Bool
	stamps, reads atomic.Int32
}

func (n *countedNode) Stamp(ctx context.Context) (rest.Stamp, error) {
	if n.stamps.Add(1); n.hangs.Load() {
		<-ctx.Done()
	}
	return rest.Stamp{ClusterUUID: n.uuid, StateUUID: n.settings.Persistent["version"]}, ctx.Err()
}

func (n *countedNode) State(ctx context.Context) (rest.State, error) {
	n.reads.Add(1)
	s, err := n.simAPI.State(ctx)
	s.ClusterUUID = n.uuid
	return s, err
}

// watching runs a watcher, in made-up time, on two nodes of a settled cluster.
func watching(t *testing.T, test func(t *testing.T, w *watcher, a, b *countedNode, wakes *atomic.Int32)) {
	t.Helper()
	t.Parallel()
	sim := newWorld(0)
	sim.settle(t, 0)
	synctest.Test(t, func(t *testing.T) {
		var wakes atomic.Int32
		w := newWatcher(func() { wakes.Add(1) })
		go w.run(t.Context())
		test(t, w, &countedNode{simAPI: simAPI{sim}, uuid: "ours"}, &countedNode{simAPI: simAPI{sim}, uuid: "ours"}, &wakes)
	})
}

func after(d time.Duration) { time.Sleep(d); synctest.Wait() }

func TestAConvergedClusterIsReadOnce(t *testing.T) {
	watching(t, func(t *testing.T, w *watcher, a, _ *countedNode, wakes *atomic.Int32) {
		w.configure(watchConfig{nodes: map[string]api{"a": a}}, true)
		after(time.Minute)
		if a.reads.Load() != 1 || wakes.Load() != 1 || a.stamps.Load() != 13 {
			t.Errorf("In a minute it read %d views, woke %d passes and asked for %d stamps.", a.reads.Load(), wakes.Load(), a.stamps.Load())
		}
	})
}

func TestACommandIsBusyUntilAViewShowsIt(t *testing.T) {
	watching(t, func(t *testing.T, w *watcher, a, _ *countedNode, _ *atomic.Int32) {
		w.configure(watchConfig{nodes: map[string]api{"a": a}}, true)
		after(time.Second)
		w.send(Command{Settings: &rest.Settings{Persistent: rest.Values{settingDrain: "d-2"}}})
		if c := w.snapshot(); !c.Busy && len(c.View.draining()) == 0 {
			t.Error("The old view is offered while the command is under way.")
		}
		synctest.Wait()
		if c := w.snapshot(); c.Busy || len(c.View.draining()) != 1 || !c.Confirmed.Equal(time.Now()) {
			t.Errorf("Afterwards the contact is %+v.", c)
		}
	})
}

func TestAHungNodeIsPassedOver(t *testing.T) {
	watching(t, func(t *testing.T, w *watcher, a, b *countedNode, _ *atomic.Int32) {
		w.configure(watchConfig{nodes: map[string]api{"a": a}}, true)
		after(time.Second)
		a.hangs.Store(true)
		w.configure(watchConfig{nodes: map[string]api{"a": a, "b": b}}, true)
		if after(10 * time.Second); w.snapshot().View == nil || b.stamps.Load() == 0 {
			t.Error("The other node gives no view.")
		}
		b.hangs.Store(true)
		if after(20 * time.Second); w.snapshot().View != nil || len(w.snapshot().Silences) != 2 {
			t.Errorf("With both hung the contact is %+v.", w.snapshot())
		}
	})
}

func TestAStrayNodeDoesNotSpeakForTheCluster(t *testing.T) {
	watching(t, func(t *testing.T, w *watcher, a, b *countedNode, _ *atomic.Int32) {
		a.uuid = "stray"
		for _, tc := range []struct {
			nodes map[string]api
			want  string
		}{{map[string]api{"a": a}, "stray"}, {map[string]api{"a": a, "b": b}, "ours"}} {
			w.configure(watchConfig{nodes: tc.nodes, uuid: "ours"}, true)
			if after(time.Second); w.snapshot().View.ClusterUUID != tc.want {
				t.Errorf("Of %d nodes the view is of %s.", len(tc.nodes), w.snapshot().View.ClusterUUID)
			}
		}
	})
}
