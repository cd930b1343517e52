package topology

import (
	"context"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

type standInManager struct {
	ctrl.Manager
	added manager.Runnable
}

func (m *standInManager) Add(r manager.Runnable) error { m.added = r; return nil }

type ear struct {
	life   context.Context
	wake   func(time.Duration)
	closed bool
}

func (e *ear) Close() { e.closed = true }

func TestAListenerEndsWithItsClusterOrTheProvider(t *testing.T) {
	mgr := &standInManager{}
	h, err := NewHub(mgr, func(life context.Context, wake func(time.Duration)) *ear { return &ear{life: life, wake: wake} })
	if err != nil {
		t.Fatal(err)
	}
	q := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[ctrl.Request]())
	defer q.ShutDown()
	h.Waker.queue.Store(&q)

	one, other := client.ObjectKey{Namespace: "a", Name: "db"}, client.ObjectKey{Namespace: "b", Name: "db"}
	first, second := h.Of(one), h.Of(other)
	if h.Of(one) != first || first == second {
		t.Fatal("Each cluster has one listener of its own.")
	}
	if second.wake(0); q.Len() != 1 {
		t.Fatal("A listener wakes no cluster.")
	}
	if got, _ := q.Get(); got.NamespacedName != other {
		t.Errorf("%s woke %s.", other, got)
	}
	if h.Forget(one); !first.closed || first.life.Err() == nil || second.life.Err() != nil || h.Of(one) == first {
		t.Error("Forget ends that cluster's listener, and no other.")
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := mgr.added.Start(stopped); err != nil || second.life.Err() == nil {
		t.Errorf("A listener outlives the manager (%v).", err)
	}
}

type hangUp func()

func (f hangUp) Close() { f() }

func TestALinkIsToOnePodAtOneAddress(t *testing.T) {
	var links Links[hangUp]
	var calls []string
	dial := func(m Member) hangUp {
		calls = append(calls, "+"+m.Name+m.UID+m.IP)
		return func() { calls = append(calls, "-"+m.Name+m.UID+m.IP) }
	}
	for _, step := range []struct {
		reason  string
		members []Member
		want    string
	}{
		{"A new member is dialled.", []Member{{Name: "a", UID: "1", IP: "x"}}, "+a1x"},
		{"Its other fields do not count.", []Member{{Name: "a", UID: "1", IP: "x", Role: "primary"}}, ""},
		{"A successor may get the same address.", []Member{{Name: "a", UID: "2", IP: "x"}}, "+a2x -a1x"},
		{"A pod may get another.", []Member{{Name: "a", UID: "2", IP: "y"}, {Name: "b", UID: "3", IP: "x"}}, "+a2y +b3x -a2x"},
		{"A member that has gone is hung up on.", []Member{{Name: "b", UID: "3", IP: "x"}}, "-a2y"},
	} {
		calls = nil
		changed := links.Follow(step.members, dial)
		if got := strings.Join(calls, " "); got != step.want || changed != (got != "") {
			t.Errorf("%s Got %q and %t, want %q.", step.reason, got, changed, step.want)
		}
	}
}
