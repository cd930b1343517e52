package controller

import (
	"context"
	"maps"
	"reflect"
	"sync"
	"time"

	"holdfast.dev/holdfast/internal/engine/opensearch/archive"
)

// Jobs is what the job runner is doing, and has done since the provider started.
type Jobs struct {
	// Running is under way at the pod with the UID Through.
	Running archive.Job
	Through string
	// Done has the last of each type that ended.
	Done map[reflect.Type]Outcome
}

// An Outcome is how a job ended.
type Outcome struct {
	archive.Result

	Job archive.Job
	At  time.Time
}

// A jobConnection is a connection for jobs.
type jobConnection interface {
	archive.Node
	Close()
}

// A jobRunner runs one job at a time, outside the workers and apart from the
// watcher: a repository that hangs must not blind the gate.
type jobRunner struct {
	life context.Context
	wake func()

	mu     sync.Mutex
	jobs   Jobs
	cancel context.CancelFunc
}

func (c *jobRunner) snapshot() Jobs {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.jobs
	e.Done = maps.Clone(e.Done)
	return e
}

// start drops the job that is under way, and returns at once.
func (c *jobRunner) start(e archive.Job, pod string, node jobConnection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancel != nil {
		c.cancel()
	}
	ctx, cancel := context.WithCancel(c.life)
	c.jobs.Running, c.jobs.Through, c.cancel = e, pod, cancel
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
		c.jobs.Running = nil
		if err == nil {
			if c.jobs.Done == nil {
				c.jobs.Done = map[reflect.Type]Outcome{}
			}
			c.jobs.Done[reflect.TypeOf(e)] = Outcome{Result: result, Job: e, At: time.Now()}
		}
		c.wake()
	}()
}

// outcome returns how a job ended, if it has.
func (s Snapshot) outcome(e archive.Job) (Outcome, bool) {
	o := s.Jobs.Done[reflect.TypeOf(e)]
	return o, o.Job == e
}

// run starts a job, unless it is already under way at a node that still answers.
func (s Snapshot) run(e archive.Job) Decision {
	through := s.where(member.up)
	underWay := s.Jobs.Running == e && s.some(func(m member) bool { return m.Joined && m.UID == s.Jobs.Through })
	if len(through) == 0 || underWay {
		return Decision{}
	}
	return Decision{Name: reflect.TypeOf(e).Name(), Action: Action{Job: e, Through: through[0].Name}}
}
