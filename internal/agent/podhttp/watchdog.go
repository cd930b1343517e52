package podhttp

import (
	"sync/atomic"
	"time"
)

// A Watchdog notices that a stream has said nothing for a time.
type Watchdog struct {
	timer *time.Timer
	// most is the time before the last fifth.
	most time.Duration
	fed  atomic.Uint64
}

// NewWatchdog calls bark after each silence, unless it is fed in time.
func NewWatchdog(silence time.Duration, bark func()) *Watchdog {
	// The last fifth is timed by itself. After a pause of this process, that lets
	// the reader see what has arrived meanwhile.
	w := &Watchdog{most: silence - silence/5}
	w.timer = time.AfterFunc(w.most, func() {
		before := w.fed.Load()
		if time.Sleep(silence / 5); w.fed.Load() == before {
			bark()
		}
	})
	return w
}

// Feed starts the time again.
func (w *Watchdog) Feed() {
	w.fed.Add(1)
	w.timer.Reset(w.most)
}

// Stop ends the watch.
func (w *Watchdog) Stop() {
	w.fed.Add(1)
	w.timer.Stop()
}
