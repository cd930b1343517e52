package user

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// missedTurn wakes a resource that was passed over, as when the one before it
// in the line was deleted or paused.
const missedTurn = 5 * time.Second

// turns let one resource at a time talk to a cluster, while the others wait
// outside the workers. A hung cluster so holds one worker, and writes do not
// collide on the one document in which the plugin keeps all users.
type turns struct {
	mu      sync.Mutex
	queue   workqueue.TypedRateLimitingInterface[ctrl.Request]
	busy    map[client.ObjectKey]bool
	waiting map[client.ObjectKey][]ctrl.Request
}

func newTurns() *turns {
	return &turns{busy: map[client.ObjectKey]bool{}, waiting: map[client.ObjectKey][]ctrl.Request{}}
}

// Start makes it a source of the controller, which calls it before any pass.
func (t *turns) Start(_ context.Context, q workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
	t.queue = q
	return nil
}

// take returns the function that ends the turn, or nil if the resource is to
// be woken later.
func (t *turns) take(cluster, resource client.ObjectKey) (end func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	req := ctrl.Request{NamespacedName: resource}
	if t.busy[cluster] {
		if !slices.Contains(t.waiting[cluster], req) {
			t.waiting[cluster] = append(t.waiting[cluster], req)
		}
		t.queue.AddAfter(req, missedTurn)
		return nil
	}
	t.busy[cluster] = true
	return func() { t.end(cluster) }
}

// takeIfFree is take for one who is no resource, and is not woken.
func (t *turns) takeIfFree(cluster client.ObjectKey) (end func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.busy[cluster] {
		return nil
	}
	t.busy[cluster] = true
	return func() { t.end(cluster) }
}

func (t *turns) end(cluster client.ObjectKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.busy, cluster)
	if line := t.waiting[cluster]; len(line) > 0 {
		t.queue.Add(line[0])
		t.waiting[cluster] = line[1:]
	}
	if len(t.waiting[cluster]) == 0 {
		delete(t.waiting, cluster)
	}
}
