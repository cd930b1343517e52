package shell

import (
	"context"
	"os"
	"time"

	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/replication/wire"
)

const (
	// primaryLateAfter is how long a primary's ping may take. That starts a failover only
	// if the replicas hear nothing either.
	primaryLateAfter = 500 * time.Millisecond
	// replicaLateAfter is the same for a replica, which is then taken off the list.
	replicaLateAfter = 1200 * time.Millisecond
	// busyAfter is the same for carrying out a plan, which may wait on locks.
	busyAfter = 4 * time.Second
	// stalledAfter starts a failover whatever the replicas hear.
	stalledAfter = 20 * time.Second
	// hungAfter has the agent restart the server by itself.
	hungAfter = time.Minute
)

// Update changes the status. change runs under a lock, and must not block.
func (s *Shell[F, O]) Update(change func(*wire.Status)) {
	s.update(func() { change(&s.status.Status) })
}

// UpdateEngine is Update for the engine's own facts.
func (s *Shell[F, O]) UpdateEngine(change func(*F)) { s.update(func() { change(&s.status.Engine) }) }

func (s *Shell[F, O]) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.status
	change()
	if s.status != before {
		s.status.Tick++
		close(s.changed)
		s.changed = make(chan struct{})
	}
}

// Current returns the orders and the status. The orders have no plan until one is
// delivered, because the plan on the volume may be long out of date.
func (s *Shell[F, O]) Current() (wire.EngineOrders[O], wire.EngineStatus[F]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.orders, s.status
}

// Report returns the status, and a channel that closes when it has changed. It
// also ends a server that hangs, since the probes call it whatever else is stuck.
func (s *Shell[F, O]) Report() (wire.EngineStatus[F], <-chan struct{}) {
	s.Update(func(st *wire.Status) {
		lateAfter := replicaLateAfter
		if st.Writable {
			lateAfter = primaryLateAfter
		}
		late := s.ping.overdue(lateAfter) || s.work.overdue(busyAfter)
		diskHangs := !st.DiskFull && s.disk.overdue(stalledAfter)
		st.Unresponsive = late && !st.Suspended
		st.Stalled = diskHangs || s.serverHangs(st, stalledAfter)
		if s.process != nil && s.serverHangs(st, hungAfter) {
			s.process.Kill()
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status, s.changed
}

func (s *Shell[F, O]) serverHangs(st *wire.Status, after time.Duration) bool {
	if excused := st.DiskFull || st.Suspended; excused {
		return false
	}
	if s.ping.overdue(after) {
		return true
	}
	// A replica may rightly take long to stop in a large transaction.
	isPrimary := st.Plan != nil && st.Plan.IsPrimary(st.Identity)
	return isPrimary && s.work.overdue(after)
}

// TimePings calls ping until ctx ends, and reports a server that is slow to answer. The
// ping needs a connection of its own, since a hang may catch any other in a statement.
func (s *Shell[F, O]) TimePings(ctx context.Context, ping func()) {
	for ctx.Err() == nil {
		end := s.ping.begin()
		late := time.AfterFunc(primaryLateAfter+time.Millisecond, func() { s.Report() })
		ping()
		if end(); !late.Stop() {
			s.Report()
		}
		AwaitBeat(ctx, CalmPoll)
	}
}

// Ready reports whether the server runs in a role. That does not depend on the
// primary, so that reads go on through a failover.
func (s *Shell[F, O]) Ready() bool {
	st, _ := s.Report()
	answers := st.State == wire.Running && !st.Stalled && !st.Suspended
	return answers && st.AppliedSerial > 0 && st.Plan.HasRole(st.Identity)
}

// While returns a context that ends when something no longer holds.
func (s *Shell[F, O]) While(ctx context.Context, holds func(wire.Orders, wire.Status) bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for {
			_, changed := s.Report()
			if !s.holds(holds) {
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-changed:
			}
		}
	}()
	return ctx, cancel
}

func (s *Shell[F, O]) holds(condition func(wire.Orders, wire.Status) bool) bool {
	o, st := s.Current()
	return condition(o.Orders, st.Status)
}

// ShowError reports why the member cannot do as it should, or with nil that it can.
func (s *Shell[F, O]) ShowError(err error) { s.Update(func(st *wire.Status) { s.setError(st, err) }) }

func (s *Shell[F, O]) setError(st *wire.Status, err error) {
	if err == nil {
		st.Error = ""
		return
	}
	if st.Error != err.Error() {
		// The caller holds the lock that the lease needs, and the log may block.
		go s.Log.Warn("Cannot follow the plan", "error", err)
	}
	st.Error = err.Error()
}

// watchDisk writes to the volume now and then, since a server whose disk hangs
// still answers and still sends heartbeats.
func (s *Shell[F, O]) watchDisk(ctx context.Context) {
	var meter volumestats.Meter
	for {
		end := s.disk.begin()
		err := Overwrite(s.Volume.Own("probe"), []byte(time.Now().UTC().Format(time.RFC3339)))
		full, usage := s.Volume.NearlyFull(), meter.Measure(s.Volume.Dir)
		kept, _ := os.ReadDir(s.Volume.Kept())
		if err == nil || full {
			end()
		}
		s.Update(func(st *wire.Status) {
			st.DiskFull, st.Disk, st.Kept = full, usage, ""
			if len(kept) > 0 {
				st.Kept = s.Volume.Kept()
			}
		})
		select {
		case <-ctx.Done():
			return
		case <-Beat(time.Second):
		}
	}
}
