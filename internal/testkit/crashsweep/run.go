package crashsweep

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// errDead is the answer to everything that a process does after it has died.
var errDead = errors.New("the process has died")

// A Controller is a reconciler and the one resource that it is driven for.
type Controller struct {
	// Name is the resource's name.
	Name string
	// New starts the controller, and is called again after each crash.
	New func(*Run, adapter.Clients) (crreconcile.Reconciler, error)
}

// A Run drives a controller pass by pass in a namespace of its own.
type Run struct {
	controlplane.T

	Plane     *controlplane.Plane
	Namespace string

	ctx        context.Context
	close      context.CancelFunc
	controller Controller
	reconciler crreconcile.Reconciler
	cache      *laggingCache
	fault      fault
	changeMind func()
	dead       bool
	writes     []string
	// requests counts all attempts to write, of status and dry runs too.
	requests int
}

// NewRun returns a Run with no faults, for a test that is not a sweep. Call
// stop when the test ends.
func NewRun(t controlplane.T, p *controlplane.Plane, c Controller) (r *Run, stop func()) {
	r = &Run{T: t, Plane: p, controller: c}
	r.open()
	return r, r.close
}

func (r *Run) open() {
	r.ctx, r.close = context.WithCancel(context.Background())
	r.Namespace = r.Plane.Namespace(r)
}

// Context lasts as long as the run.
func (r *Run) Context() context.Context { return r.ctx }

// Key returns the key of an object in the run's namespace.
func (r *Run) Key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: r.Namespace, Name: name}
}

// Must fails the run on an error.
func (r *Run) Must(err error) {
	r.Helper()
	if err != nil {
		r.Fatalf("%v", err)
	}
}

// Writes returns the controller's successful writes, without those of status.
func (r *Run) Writes() []string { return r.writes }

// Pass reconciles once, starting the controller first if it is not running.
func (r *Run) Pass() error {
	if r.reconciler == nil || r.dead {
		r.dead, r.cache = false, &laggingCache{run: r}
		var err error
		r.reconciler, err = r.controller.New(r, r.clients())
		r.Must(err)
	}
	_, err := r.reconciler.Reconcile(r.ctx, crreconcile.Request{NamespacedName: r.Key(r.controller.Name)})
	return err
}

// Until reconciles until done returns nil.
func (r *Run) Until(done func(*Run) error) {
	r.Helper()
	controlplane.Eventually(r, func() error {
		err := r.Pass()
		if waiting := done(r); waiting != nil {
			return errors.Join(waiting, err)
		}
		return nil
	})
}

// Settle reconciles until done returns nil and the controller has stopped
// writing, for as long as it takes a stale cache to catch up.
func (r *Run) Settle(done func(*Run) error) {
	r.Helper()
	quiet, needed := 0, 1
	if r.fault.staleReads {
		needed += maxLag
	}
	controlplane.Eventually(r, func() error {
		before := len(r.writes)
		err := r.Pass()
		quiet++
		if waiting := done(r); waiting != nil || err != nil || r.dead || len(r.writes) > before {
			quiet = 0
			return errors.Join(waiting, err, fmt.Errorf("the last pass wrote %q", r.writes[before:]))
		}
		if quiet < needed {
			return errors.New("the cache has not caught up")
		}
		return nil
	})
}

// Quiet reconciles once, and fails the run if the controller tries to write
// anything at all.
func (r *Run) Quiet() {
	r.Helper()
	before := r.requests
	r.Must(r.Pass())
	if n := r.requests - before; n > 0 {
		r.Fatalf("a pass that should be quiet sent %d writes; so far: %q", n, r.writes)
	}
}

// Write makes do a write that the sweep counts and dies around. The clients do
// that for Kubernetes; call it for writes to anything else, such as an engine.
func (r *Run) Write(what string, do func() error) error {
	n := len(r.writes) + 1
	if n == r.fault.dieBefore {
		r.fault.dieBefore, r.dead = 0, true
	}
	if err := r.request(do); err != nil {
		return err
	}
	r.writes = append(r.writes, what)
	switch n {
	case r.fault.dieAfter:
		r.dead = true
		return errDead
	case r.fault.changeAfter:
		r.changeMind()
	}
	return nil
}

// request is a write that is not a step of the operation.
func (r *Run) request(do func() error) error {
	r.requests++
	return r.alive(do)
}

func (r *Run) alive(do func() error) error {
	if r.dead {
		return errDead
	}
	return do()
}
