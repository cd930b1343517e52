// Package shell is the part of a member's agent that every replicated engine shares. It
// keeps the member's identity and plan on the volume, restarts the server, gives it the
// role of the newest plan, enforces the lease, and reports to the provider. An engine
// supplies a Driver. The shell decides nothing about other members, and knows neither
// Kubernetes nor SQL.
package shell

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"holdfast.dev/holdfast/internal/agent/podhttp"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A Shell runs one member. F and O are the engine's own facts and orders.
type Shell[F comparable, O any] struct {
	Log    *slog.Logger
	Volume *Volume

	config Config
	driver Driver

	// taking makes orders arrive one at a time, without holding mu over a disk
	// write, which may hang.
	taking sync.Mutex
	// ordered wakes the supervisor.
	ordered chan struct{}
	// watchers counts the open status streams.
	watchers atomic.Int32

	// These time a ping of the server, one turn of Serve, and a write to the disk.
	ping, work, disk stopwatch
	failedRestore    failedRestore

	lease *lease
	// admitted is the serial of the last plan that the primary is known to have carried out.
	admitted atomic.Int64

	mu      sync.Mutex
	status  wire.EngineStatus[F]
	orders  wire.EngineOrders[O]
	process *Process
	changed chan struct{}
	// steppedDown says that the last run of the server ended in a switchover.
	steppedDown bool
	// heard is when the primary's agent last said that its server answers.
	heard time.Time
	// promised is when the last lease that this member granted has surely run out.
	promised time.Time
}

// Open locks the member's volume and reads its state.
func Open[F comparable, O any](log *slog.Logger, c Config, d Driver) (*Shell[F, O], error) {
	v, err := openVolume(c)
	if err != nil {
		return nil, err
	}
	s := &Shell[F, O]{
		Log: log, Volume: v, config: c, driver: d, lease: newLease(c.Traits.Acks),
		ordered: make(chan struct{}, 1), changed: make(chan struct{}),
	}
	stored := v.State()
	s.status.Status = wire.Status{Run: rand.Text(), Plan: stored.Plan, Facts: wire.Facts{
		Identity: wire.Identity{Name: c.Member, Volume: stored.Volume},
		State:    wire.Starting, Seeded: stored.Seeded, Cloned: stored.Cloned, StoppedCleanly: stored.WasPrimary == 0,
		KnowsLineage: true, Disk: new(volumestats.Meter).Measure(v.Dir),
		FollowFacts:  wire.FollowFacts{KnowsFollowing: true, Copied: stored.Copied},
		PrimaryFacts: wire.PrimaryFacts{Unacked: stored.unacked()},
		BackupFacts:  wire.BackupFacts{KnowsKeys: true},
		LeaseFacts:   wire.LeaseFacts{KnowsLeases: true},
	}}
	if c.Traits.WitnessSurvivesRestart {
		// A failover will trust this agent for its predecessor, which may just have granted a lease.
		s.Update(s.promise)
	}
	return s, nil
}

// Run runs the member until ctx ends and it is safe to stop. api has the engine's own
// routes, and beside is what else the engine's agent runs.
func (s *Shell[F, O]) Run(ctx context.Context, api *http.ServeMux, beside ...func(context.Context) error) error {
	// These outlive ctx: a stopping primary is still switched over by orders.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	g, life := errgroup.WithContext(life)
	for _, run := range beside {
		g.Go(func() error { return run(life) })
	}
	g.Go(func() error { return podhttp.Run(life, s.APIServer(api)) })
	g.Go(func() error { s.watchDisk(life); return nil })
	g.Go(func() error { s.grantLeases(life); return nil })
	g.Go(func() error { s.runBackupJobs(life); return nil })
	g.Go(func() error { defer end(); s.supervise(life); return nil })

	stop := context.AfterFunc(ctx, func() {
		s.Log.Info("Asked to stop")
		s.Update(func(st *wire.Status) { st.Terminating = true })
		s.Wake()
	})
	defer stop()
	return g.Wait()
}

// Wake has the server looked at now.
func (s *Shell[F, O]) Wake() {
	select {
	case s.ordered <- struct{}{}:
	default:
	}
}

// ProviderListens reports whether anyone follows the status.
func (s *Shell[F, O]) ProviderListens() bool { return s.watchers.Load() > 0 }

// take accepts orders, unless they are older than those that it has had. A new plan is on
// the volume before anything acts on it, other than by killing a deposed primary.
func (s *Shell[F, O]) take(o wire.EngineOrders[O]) error {
	s.taking.Lock()
	defer s.taking.Unlock()

	held := s.Volume.State().Plan
	if held == nil && o.Plan == nil && o.Digest != "" {
		// A search, a restore or a copy, or the end of one.
		s.Update(func(st *wire.Status) { s.orders, st.Orders = o, o.Digest })
		s.Wake()
		return nil
	}
	if err := wire.Admit(held, o.Plan); err != nil {
		return err
	}
	s.killIfDeposed(o.Plan)
	if held != nil && !held.Precedes(o.Plan) {
		o.Plan = held
	} else if err := s.Volume.Change(func(m *State) { m.Plan = o.Plan }); err != nil {
		return err
	}
	s.Update(func(st *wire.Status) { s.orders, st.Plan, st.Orders = o, o.Plan, o.Digest })
	s.Wake()
	return nil
}

// killIfDeposed ends a primary that the plan has replaced while it might still
// have commits waiting. Any gentler way would report them as successes.
func (s *Shell[F, O]) killIfDeposed(plan *wire.Plan) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.process
	if p == nil || plan.IsPrimary(s.status.Identity) {
		return
	}
	if fenced := plan.Phase == wire.Fencing && plan.Primary == s.status.Identity; fenced || p.MayCommit.Load() {
		s.Log.Warn("Killing the server: it is no longer the primary", "epoch", plan.Epoch)
		p.Kill()
	}
}
