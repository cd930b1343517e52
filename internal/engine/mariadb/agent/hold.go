package agent

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// A commitHold keeps new commits out of the binary log, by the lock that a backup
// takes. Reads go on, and a commit that is cancelled there gets an honest error.
// The lock works also while it is only queued behind a commit that waits.
type commitHold struct {
	mu sync.Mutex
	// yields counts those who need the lock out of their way.
	yields int
	// end is nil unless the lock has been asked for.
	end     func()
	granted *atomic.Bool
}

// take asks for the lock, unless it has or must yield, and reports whether the
// lock is held. control is a connection that never waits for it.
func (h *commitHold) take(control conn) (held bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.yields > 0 {
		return false, nil
	}
	if h.end != nil {
		return h.granted.Load(), nil
	}
	c, err := openSideSession(control.ctx)
	if err != nil {
		return false, fmt.Errorf("cannot hold commits: %w", err)
	}
	granted := &atomic.Bool{}
	go func() {
		granted.Store(c.run("SET lock_wait_timeout = 31536000", "BACKUP STAGE START", "BACKUP STAGE BLOCK_COMMIT") == nil)
	}()
	h.granted, h.end = granted, func() { c.end(control) }
	return false, nil
}

func (h *commitHold) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.end != nil {
		h.end()
		h.end = nil
	}
}

// yield releases the lock, and keeps it released until done is called.
func (h *commitHold) yield() (done func()) {
	h.mu.Lock()
	h.yields++
	held := h.end != nil && h.granted.Load()
	h.mu.Unlock()
	if held {
		// The gate has shut. Those who came through it cancel while that is still safe.
		time.Sleep(cancelsWithin)
	}
	h.release()
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.yields--
	}
}
