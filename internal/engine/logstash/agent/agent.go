// Package agent is Logstash's parent in its pod. It hands Logstash the pipelines,
// proves which revision runs, empties queues, and guards the API. It knows
// nothing of Kubernetes but the files that are mounted.
package agent

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"holdfast.dev/holdfast/internal/agent/volumestats"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// A Pod is where an agent runs.
type Pod struct {
	// Root is put before every path of the pod's layout.
	Root string
	// Env is the container's environment.
	Env []string
	// LoopbackPort is where Logstash is to serve its API.
	LoopbackPort int
	// Second is the unit of every wait. Tests shorten it.
	Second time.Duration
	// Output takes what Logstash prints.
	Output io.Writer
	Log    *slog.Logger
}

func (p Pod) path(elem ...string) string { return filepath.Join(p.Root, filepath.Join(elem...)) }

// Waits, in seconds.
const (
	// reloadInterval is how often Logstash reads pipelines.yml.
	reloadInterval = 2
	// leaveDelay lets a pod leave the Service before its inputs close.
	leaveDelay = 4
	// stopPatience is how long a pipeline may take to finish the events in hand.
	stopPatience = 30
	// hangPatience is how long Logstash may ignore a change, or not answer.
	hangPatience = 600
	// blindPatience is how long Logstash's last answer counts.
	blindPatience = 30
	// lastDrain is how long a pod that is being deleted tries to empty its queues.
	lastDrain = 60
	// firstRetry and lastRetry bound the pause after a revision has failed.
	firstRetry, lastRetry = 15, 600
	// countInterval spaces out the changes of a count, each of which reaches the claim.
	countInterval = 10
)

// An Agent runs one Logstash.
type Agent struct {
	Pod

	status    atomic.Pointer[logstashpod.Status]
	freeBytes func(dir string) (int64, error)
	output    *scrubber

	now       time.Time
	home      string // Empty until the plugins are in place.
	process   *process
	pipelines map[string]*pipeline
	offers    int
	// unflushed says that the volume does not write dead letters through.
	unflushed bool

	drain string
	// leaving is since when the pod is to take no events, and ending since when
	// it is being deleted.
	leaving, ending time.Time
	version         string
	// counted is when the status last changed, and measured is when the dead letters were last measured.
	counted, measured time.Time

	meter volumestats.Meter
}

// New returns an agent that has not started Logstash.
func New(p Pod) *Agent {
	a := &Agent{Pod: p, freeBytes: freeBytes, output: &scrubber{out: p.Output}, pipelines: map[string]*pipeline{}}
	a.status.Store(&logstashpod.Status{})
	return a
}

// Status returns what the agent last knew.
func (a *Agent) Status() logstashpod.Status { return *a.status.Load() }

// over reports whether that many seconds have passed since a moment. It is false for the zero time.
func (a *Agent) over(seconds int, since time.Time) bool {
	return !since.IsZero() && a.now.Sub(since) >= time.Duration(seconds)*a.Second
}

func (a *Agent) sorted() []*pipeline {
	var out []*pipeline
	for _, id := range slices.Sorted(maps.Keys(a.pipelines)) {
		out = append(out, a.pipelines[id])
	}
	return out
}

func (a *Agent) any(is func(*pipeline) bool) bool { return slices.ContainsFunc(a.sorted(), is) }

// Run keeps Logstash running. When ctx ends, it drains what it can and stops it.
func (a *Agent) Run(ctx context.Context) error {
	err := a.run(ctx)
	if a.process != nil {
		a.process.kill()
	}
	if err == nil {
		return nil
	}
	// The provider shows this message on the claim.
	message := err.Error()
	for _, p := range a.sorted() {
		if p.listed != nil && p.listed.Confidential {
			message = hideValues(message, p.listed.Text)
		}
	}
	message = logstashpod.ExitPrefix + a.redact(message, nil)
	return errors.Join(errors.New(message), os.WriteFile(a.path("/dev/termination-log"), []byte(message), 0o644))
}

func (a *Agent) run(ctx context.Context) error {
	if err := a.readVolume(); err != nil {
		return err
	}
	tick := time.NewTicker(a.Second)
	defer tick.Stop()
	for ; ; <-tick.C {
		a.now = time.Now()
		if ctx.Err() != nil && a.ending.IsZero() {
			a.ending = a.now
		}
		if err := errors.Join(a.reap(), a.readOrders()); err != nil {
			return err
		}
		if err := a.observe(context.WithoutCancel(ctx)); err != nil {
			return err
		}
		a.countQueues()
		a.measureDeadLetters(context.WithoutCancel(ctx))
		if a.process == nil && !a.ending.IsZero() {
			a.sayWhatIsLeft()
			return nil
		}
		if err := a.act(ctx); err != nil {
			return err
		}
		a.publish()
	}
}

func (a *Agent) act(ctx context.Context) error {
	switch p := a.process; {
	case p == nil && a.drained():
		return nil
	case p == nil:
		return a.start(ctx)
	case !p.stopping.IsZero():
		if a.over(stopPatience, p.stopping) {
			a.Log.Warn("Killing Logstash, which does not stop. Its queues keep their events")
			p.kill()
		}
		return nil
	case a.over(hangPatience, p.answered), a.any(a.stuck):
		// One pipeline whose output is down keeps Logstash from reloading any
		// other, and from stopping. The next one starts on the new pipelines.
		a.Log.Warn("Killing Logstash, which does not take a change or does not answer. Its queues keep their events")
		p.kill()
		return nil
	case a.over(lastDrain, a.ending), a.inputsOff() && a.empty() && !a.any((*pipeline).takesEvents):
		p.stop(a.now)
		return nil
	case a.drain != "" && a.inputsOff() && a.oldVariables():
		// The drain may be waiting for a new password, and no restart comes before its end.
		a.Log.Info("Restarting Logstash, to drain with the variables that have changed")
		p.stop(a.now)
		return nil
	}
	return a.offerPipelines()
}

// inputsOff reports whether the whole pod is to run without its inputs.
func (a *Agent) inputsOff() bool {
	if a.leaving.IsZero() {
		return false
	}
	wasInService := a.process != nil && a.process.served
	return !wasInService || a.over(leaveDelay, a.leaving)
}

func (a *Agent) empty() bool { return !a.any((*pipeline).holdsEvents) }

// drained reports whether a drain is complete. It trusts only the queues' files, read
// while no Logstash can write to them.
func (a *Agent) drained() bool { return a.drain != "" && a.process == nil && a.empty() }

// stuck reports whether Logstash has had its time to take a change to p.
func (a *Agent) stuck(p *pipeline) bool {
	cannotStop := a.over(stopPatience, p.halting) && p.holdsEvents()
	return a.over(hangPatience, p.behind) || cannotStop
}

func (a *Agent) sayWhatIsLeft() {
	for _, p := range a.sorted() {
		if p.holdsEvents() {
			a.Log.Warn("Events stay on the volume until this member starts again", "pipeline", p.id, "events", p.queue.events)
		}
	}
}
