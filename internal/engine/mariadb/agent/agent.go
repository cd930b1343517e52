// Package agent is mariadbd's parent in a member's pod. It starts the server
// read-only with replication stopped, reports what it sees, and takes the role
// that the newest plan gives it. It decides nothing about other members and
// knows nothing of Kubernetes.
package agent

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// An Agent runs one member.
type Agent struct {
	log    *slog.Logger
	volume *volume

	// taking makes orders arrive one at a time, without holding mu over a disk
	// write, which may hang.
	taking sync.Mutex
	// ordered wakes the supervisor.
	ordered chan struct{}
	// watchers counts the open status streams: with none, no provider is there.
	watchers atomic.Int32
	// lag is a replica's, in seconds.
	lag atomic.Uint64
	// scraping is the last server's connection for metrics.
	scraping atomic.Pointer[conn]

	// The pulses of a ping, of one tick of the session and of a write to disk.
	server, work, disk pulse
	setback            setback

	lease *lease
	hold  commitHold

	mu      sync.Mutex
	status  wire.Status
	orders  wire.Orders
	process *process
	changed chan struct{}
	// promised is when the last lease that this member granted has surely run out.
	promised time.Time
}

// Run runs the member of the given name until ctx ends and it is safe to stop.
func Run(ctx context.Context, log *slog.Logger, name string) error {
	a, err := open(log, name, volumeDir)
	if err != nil {
		return err
	}
	// These outlive ctx: a stopping primary is still switched over by orders.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	g, life := errgroup.WithContext(life)
	g.Go(func() error { return a.serveAPI(life) })
	g.Go(func() error { return a.serveProbes(life) })
	g.Go(func() error { a.watchDisk(life); return nil })
	g.Go(func() error { a.tailLogs(life); return nil })
	g.Go(func() error { a.grantLeases(life); return nil })
	g.Go(func() error { a.runErrands(life); return nil })
	g.Go(func() error { defer end(); a.supervise(life); return nil })

	defer context.AfterFunc(ctx, func() {
		log.Info("Asked to stop")
		a.update(func(s *wire.Status) { s.Terminating = true })
		a.wake()
	})()
	return g.Wait()
}

func open(log *slog.Logger, name, dir string) (*Agent, error) {
	v, err := openVolume(dir)
	if err != nil {
		return nil, err
	}
	m := v.member()
	return &Agent{
		log: log, volume: v, lease: newLease(),
		ordered: make(chan struct{}, 1), changed: make(chan struct{}),
		status: wire.Status{Run: rand.Text(), Plan: m.Plan, Facts: wire.Facts{
			Identity: wire.Identity{Name: name, Volume: m.Volume},
			State:    wire.Starting, Seeded: m.Seeded, Cloned: m.Cloned, StoppedCleanly: m.Led == 0,
			PrimaryFacts: wire.PrimaryFacts{Escaped: m.escaped()},
			LeaseFacts:   wire.LeaseFacts{Leases: true},
			BackupFacts:  wire.BackupFacts{BacksUp: true},
			DataFacts:    wire.DataFacts{Enforces: true},
		}},
	}, nil
}

// update changes the status, and tells those who wait if it is now another.
func (a *Agent) update(change func(*wire.Status)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	before := a.status
	change(&a.status)
	if a.status != before {
		a.status.Tick++
		close(a.changed)
		a.changed = make(chan struct{})
	}
}

// report returns the status, and a channel that closes when it has changed. It
// also ends a server that hangs, for the probes call it whatever else is stuck.
func (a *Agent) report() (wire.Status, <-chan struct{}) {
	a.update(func(s *wire.Status) {
		// A replica may rightly spend long on stopping in a large transaction.
		leads := s.Plan != nil && s.Plan.Leads(s.Identity)
		stuck := func(after time.Duration) bool {
			if excused := s.DiskFull || s.Suspended; excused {
				return false
			}
			return a.server.overdue(after) || leads && a.work.overdue(after)
		}
		late := a.server.overdue(unresponsiveAfter) || a.work.overdue(busyAfter)
		s.Unresponsive = late && !s.Suspended
		s.Stalled = stuck(stalledAfter) || !s.DiskFull && a.disk.overdue(stalledAfter)
		if a.process != nil && stuck(hungAfter) {
			a.process.kill()
		}
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.status, a.changed
}

// current returns the orders and the status. There is no plan in the orders
// until one is delivered: the one on the volume may be long out of date.
func (a *Agent) current() (wire.Orders, wire.Status) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.orders, a.status
}

func (a *Agent) wake() {
	select {
	case a.ordered <- struct{}{}:
	default:
	}
}

// take accepts orders, unless they are older than those that it has had.
func (a *Agent) take(o wire.Orders) error {
	a.taking.Lock()
	defer a.taking.Unlock()

	held := a.volume.member().Plan
	if held == nil && o.Plan == nil && o.Digest != "" {
		// A search or a restore, or the end of one.
		a.update(func(s *wire.Status) { a.orders, s.Orders = o, o.Digest })
		a.wake()
		return nil
	}
	if err := wire.Admit(held, o.Plan); err != nil {
		return err
	}
	a.killIfDeposed(o.Plan)
	if held != nil && !held.Precedes(o.Plan) {
		o.Plan = held
	} else if err := a.volume.change(func(m *member) { m.Plan = o.Plan }); err != nil {
		return err
	}
	a.update(func(s *wire.Status) { a.orders, s.Plan, s.Orders = o, o.Plan, o.Digest })
	a.wake()
	return nil
}

// killIfDeposed ends a primary that the plan has replaced while it might still
// have commits waiting. Any gentler way would report them as successes.
func (a *Agent) killIfDeposed(plan *wire.Plan) {
	a.mu.Lock()
	defer a.mu.Unlock()
	p := a.process
	if p == nil || plan.Leads(a.status.Identity) {
		return
	}
	if fenced := plan.Phase == wire.Fencing && plan.Primary == a.status.Identity; fenced || p.mayCommit.Load() {
		a.log.Warn("Killing mariadbd: it is no longer the primary", "epoch", plan.Epoch)
		p.kill()
	}
}
