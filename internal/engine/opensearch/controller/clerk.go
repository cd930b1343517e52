package controller

import (
	"context"
	"maps"
	"reflect"
	"sync"
	"time"

	"holdfast.dev/holdfast/internal/engine/opensearch/archive"
)

// Errands is what the clerk is doing, and has done since the provider started.
type Errands struct {
	// Running is under way at the pod with the UID Through.
	Running archive.Errand
	Through string
	// Done has the last of each type that ended.
	Done map[reflect.Type]Outcome
}

// An Outcome is how an errand ended.
type Outcome struct {
	archive.Result

	Errand archive.Errand
	At     time.Time
}

// A line is a connection for errands.
type line interface {
	archive.Node
	Close()
}

// A clerk runs one errand at a time, outside the workers and apart from the
// watcher: a repository that hangs must not blind the gate.
type clerk struct {
	life context.Context
	wake func()

	mu      sync.Mutex
	errands Errands
	cancel  context.CancelFunc
}

func (c *clerk) snapshot() Errands {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.errands
	e.Done = maps.Clone(e.Done)
	return e
}

// start drops the errand that is under way, and returns at once.
func (c *clerk) start(e archive.Errand, pod string, node line) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancel != nil {
		c.cancel()
	}
	ctx, cancel := context.WithCancel(c.life)
	c.errands.Running, c.errands.Through, c.cancel = e, pod, cancel
	go func() {
		defer node.Close()
		result, err := archive.Run(ctx, node, e)
		if err != nil {
			select {
			case <-ctx.Done():
			case <-time.After(retryAfter):
			}
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		if ctx.Err() != nil {
			return
		}
		if c.errands.Running = nil; err == nil {
			if c.errands.Done == nil {
				c.errands.Done = map[reflect.Type]Outcome{}
			}
			c.errands.Done[reflect.TypeOf(e)] = Outcome{Result: result, Errand: e, At: time.Now()}
		}
		c.wake()
	}()
}

// outcome returns how an errand ended, if it has.
func (s Snapshot) outcome(e archive.Errand) (Outcome, bool) {
	o := s.Errands.Done[reflect.TypeOf(e)]
	return o, o.Errand == e
}

// run has an errand run, unless that is under way at a node that still answers.
func (s Snapshot) run(e archive.Errand) Step {
	through := s.where(member.up)
	if len(through) == 0 || s.Errands.Running == e && s.some(func(m member) bool { return m.Joined && m.UID == s.Errands.Through }) {
		return Step{}
	}
	return Step{Name: reflect.TypeOf(e).Name(), Errand: e, Through: through[0].Name}
}
