package topology

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"holdfast.dev/holdfast/internal/controller/condition"
)

// A Decision is the one thing to do next for a cluster, or else the reason to wait.
// A is the engine's own description of what to do.
type Decision[A any] struct {
	// Name is empty if there is nothing to do. It is counted in metrics, and is the
	// reason of the event.
	Name string
	// Event, if not empty, is recorded when the step is done.
	Event   string
	Warning bool

	Action A
	// Move is a step in the disruption handshake. It takes the place of Action.
	Move *Move

	Wait *condition.Finding
	// Recheck is when time alone could change the decision.
	Recheck time.Duration
}

// Acts reports whether there is something to do.
func (d Decision[A]) Acts() bool { return d.Name != "" }

// After returns d, to be made again after the given time at the latest.
func (d Decision[A]) After(t time.Duration) Decision[A] {
	d.Recheck = max(t, time.Millisecond)
	return d
}

// WithEvent returns d with an event to record, if d acts.
func (d Decision[A]) WithEvent(format string, args ...any) Decision[A] {
	if d.Acts() {
		d.Event = fmt.Sprintf(format, args...)
	}
	return d
}

// Step returns the step that carries d out, or nil if there is nothing to do. act is
// called for anything but a move in the handshake.
func (d Decision[A]) Step(c *Cluster, act func(context.Context, A) error) *Step {
	if !d.Acts() {
		return nil
	}
	return &Step{Name: d.Name, Event: d.Event, Warning: d.Warning, Do: func(ctx context.Context) error {
		if d.Move != nil {
			return c.Apply(ctx, *d.Move)
		}
		return act(ctx, d.Action)
	}}
}

// Wait returns the decision to wait, for a reason that the claim shows.
func Wait[A any](reason, format string, args ...any) Decision[A] {
	return Decision[A]{Wait: condition.Findingf(reason, format, args...)}
}

// First asks each decider in turn until one acts. A decider that waits does not stop
// the later ones. The result has the first reason to wait and the soonest recheck.
func First[A any](deciders ...func() Decision[A]) Decision[A] {
	var earlier Decision[A]
	for _, decide := range deciders {
		d := decide()
		d.Wait = cmp.Or(earlier.Wait, d.Wait)
		d.Recheck = sooner(earlier.Recheck, d.Recheck)
		if d.Acts() {
			return d
		}
		earlier = Decision[A]{Wait: d.Wait, Recheck: d.Recheck}
	}
	return earlier
}

// sooner returns the shorter of two rechecks, of which zero means never.
func sooner(a, b time.Duration) time.Duration {
	if a > 0 && b > 0 {
		return min(a, b)
	}
	return cmp.Or(b, a)
}
