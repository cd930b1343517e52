package agent

import (
	"sync/atomic"
	"time"
)

const (
	// unresponsiveAfter needs the replicas' word too before it ends a reign.
	unresponsiveAfter = 1200 * time.Millisecond
	// busyAfter is the same for carrying out a plan, which may wait on locks.
	busyAfter = 4 * time.Second
	// stalledAfter does not.
	stalledAfter = 20 * time.Second
	// hungAfter has the agent restart the server by itself.
	hungAfter = time.Minute
)

// A pulse times a call that may never return, for another goroutine to read.
type pulse struct{ began atomic.Pointer[time.Time] }

// begin starts the clock, unless it still runs, and returns what stops it.
func (p *pulse) begin() func() {
	p.began.CompareAndSwap(nil, new(time.Now()))
	return func() { p.began.Store(nil) }
}

// restart sets a running clock back to zero.
func (p *pulse) restart() {
	if t := p.began.Load(); t != nil {
		p.began.CompareAndSwap(t, new(time.Now()))
	}
}

func (p *pulse) overdue(after time.Duration) bool {
	t := p.began.Load()
	return t != nil && time.Since(*t) > after
}

// A streak is how long something has been true without a break.
type streak struct{ since time.Time }

// lasts notes whether it is true now, and returns for how long it has been.
func (s *streak) lasts(holds bool) time.Duration {
	if !holds {
		s.since = time.Time{}
		return 0
	}
	if s.since.IsZero() {
		s.since = time.Now()
	}
	return time.Since(s.since)
}

// A steady is how long a value has stood still.
type steady[T comparable] struct {
	value T
	since time.Time
}

func (s *steady[T]) lasts(v T) time.Duration {
	if v != s.value || s.since.IsZero() {
		s.value, s.since = v, time.Now()
	}
	return time.Since(s.since)
}

// A pace lets something happen once in a while.
type pace struct{ last time.Time }

func (p *pace) due(every time.Duration) bool {
	if time.Since(p.last) < every {
		return false
	}
	p.last = time.Now()
	return true
}
