package topology

import (
	"context"
	"fmt"
	"sync"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// A Listener hears from one cluster's members, outside the controller's workers.
// Only that cluster's passes call it, and they never overlap.
type Listener interface{ Close() }

// A Listen starts a cluster's listener. life outlasts any one pass, and ends with
// the cluster or the provider. wake asks for a pass after the given time.
type Listen[L Listener] func(life context.Context, wake func(after time.Duration)) L

// A Hub keeps a listener for every cluster of one engine.
type Hub[L Listener] struct {
	// Waker is for the engine's Kind.
	Waker Waker

	life   context.Context
	listen Listen[L]

	mu       sync.Mutex
	clusters map[client.ObjectKey]listening[L]
}

type listening[L Listener] struct {
	listener L
	end      context.CancelFunc
}

// NewHub returns a hub whose listeners end when mgr stops.
func NewHub[L Listener](mgr ctrl.Manager, listen Listen[L]) (*Hub[L], error) {
	life, end := context.WithCancel(context.Background())
	if err := mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { <-ctx.Done(); end(); return nil })); err != nil {
		end()
		return nil, fmt.Errorf("cannot add the clusters' listeners: %w", err)
	}
	return &Hub[L]{life: life, listen: listen, clusters: map[client.ObjectKey]listening[L]{}}, nil
}

// Of returns a cluster's listener, which it starts if there is none.
func (h *Hub[L]) Of(key client.ObjectKey) L {
	h.mu.Lock()
	defer h.mu.Unlock()
	c, ok := h.clusters[key]
	if !ok {
		life, end := context.WithCancel(h.life)
		c = listening[L]{h.listen(life, func(after time.Duration) { h.Waker.Wake(key, after) }), end}
		h.clusters[key] = c
	}
	return c.listener
}

// Forget ends a cluster's listener.
func (h *Hub[L]) Forget(key client.ObjectKey) {
	h.mu.Lock()
	c, ok := h.clusters[key]
	delete(h.clusters, key)
	h.mu.Unlock()
	if ok {
		c.end()
		c.listener.Close()
	}
}
