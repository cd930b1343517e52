package shell

import (
	"context"
	"errors"
	"time"

	"holdfast.dev/holdfast/internal/replication/wire"
)

const (
	// CalmPoll is how often a settled member is looked at.
	CalmPoll = 200 * time.Millisecond
	// eagerPoll applies for eagerFor after a new plan, while clients wait.
	eagerPoll = 5 * time.Millisecond
	eagerFor  = 3 * time.Second
	// alertPoll applies while a fact may change soon, and through a slow change of primary.
	alertPoll = 40 * time.Millisecond

	// primaryHold and replicaHold are how long a stopping pod waits to be
	// relieved of its role.
	primaryHold = 60 * time.Second
	replicaHold = 3 * time.Second
	// lingerFor is how long it stays for clients whose route is late. An attempt
	// to connect to a pod that has gone would hang until its timeout.
	lingerFor = 30 * time.Second
)

// Adopt puts a server that has just started under the shell's watch. Call release when
// the process has ended.
func (s *Shell[F, O]) Adopt(p *Process) (release func()) {
	s.Update(func(st *wire.Status) {
		s.process, st.Restored, p.wasPrimary = p, s.Volume.State().Restored, s.Volume.State().WasPrimary != 0 || s.steppedDown
		s.steppedDown = false
		if st.State == wire.AwaitingRole {
			st.State = wire.Starting
		}
	})
	return func() { s.update(func() { s.process = nil }) }
}

// A session brings one run of the server to its role, again and again.
type session[F comparable, O any] struct {
	*Shell[F, O]
	server Server[O]
	proc   *Process
	self   wire.Identity

	appliedSerial int64
	serial        Steady[int64]
	stopping      Streak
	warnings      Pace

	door    door
	route   routeWatch
	backlog Backlog
}

func (s *Shell[F, O]) newSession(p *Process, self wire.Identity, server Server[O]) *session[F, O] {
	return &session[F, O]{Shell: s, server: server, proc: p, self: self, door: door{clients: server, routed: p.wasPrimary}}
}

// Serve keeps a server that answers in the role of the newest plan. It returns when the
// server has ended, or must be killed because its data is to be replaced.
func (s *Shell[F, O]) Serve(p *Process, self wire.Identity, server Server[O]) error {
	go s.enforceLease(p, self)
	run := s.newSession(p, self, server)
	for {
		_, cloning := s.cloneOrdered()
		_, restoring := s.restoreOrdered()
		_, copying := s.copyOrdered()
		if cloning || restoring || copying {
			return nil
		}
		if run.mayStop() {
			return server.ShutDown()
		}
		if run.mustStepDown() {
			return run.stepDown()
		}
		select {
		case <-p.Life.Done():
			return context.Cause(p.Life)
		case <-s.ordered:
		case <-Beat(run.turn()):
		}
	}
}

// turn obeys the plan, reports, and returns when to look again.
func (s *session[F, O]) turn() time.Duration {
	end := s.work.begin()
	defer end()
	orders, _ := s.Current()
	plan := orders.Plan
	if !s.observe(plan) {
		return CalmPoll
	}
	var failure error
	if plan != nil {
		var changed bool
		changed, failure = s.obey(orders)
		// AppliedSerial promises positions that were read after the plan was carried out.
		outdated := changed || failure != nil || plan.Serial != s.appliedSerial
		if outdated && !s.observe(plan) {
			return CalmPoll
		}
		if failure == nil {
			s.appliedSerial = plan.Serial
		}
	}
	facts := s.server.Facts(plan)
	if plan != nil && plan.IsPrimary(s.self) {
		// Clients wait for this, so it is not left to the next turn.
		s.warn("Cannot let clients in", s.door.tend(orders.Orders, s.self, facts.Primary.Writable))
	}
	s.publish(orders.Orders, facts, failure)
	s.server.Maintain(orders)
	return s.nextLook(plan, facts)
}

func (s *session[F, O]) nextLook(plan *wire.Plan, f ServerFacts) time.Duration {
	switch {
	case plan == nil:
		return CalmPoll
	case s.clientsWait(plan, f):
		return eagerPoll
	case f.Changing, !plan.IsSettled() && f.Applied != f.Received:
		return alertPoll
	}
	return CalmPoll
}

func (s *session[F, O]) observe(plan *wire.Plan) (ok bool) {
	isPrimary := plan != nil && plan.IsPrimary(s.self)
	err := s.server.Observe(isPrimary || s.proc.MayCommit.Load())
	if err != nil && s.proc.Life.Err() == nil {
		s.ShowError(err)
	}
	return err == nil
}

func (s *session[F, O]) obey(o wire.EngineOrders[O]) (changed bool, err error) {
	_, status := s.Current()
	s.warn("Cannot hold or disconnect clients", s.door.tend(o.Orders, s.self, status.Writable))
	if err := s.server.Configure(o); err != nil {
		return false, err
	}
	if o.Plan.IsPrimary(s.self) {
		if err := s.markPrimary(o.Plan); err != nil {
			return false, err
		}
		return s.server.Lead(o)
	}
	if s.proc.MayCommit.Load() {
		// It was opened under the last plan just as this one arrived.
		s.proc.Kill()
		return false, errors.New("deposed while open for writes")
	}
	if err := s.demote(); err != nil {
		return false, err
	}
	s.warn("Cannot free the applier", s.server.FreeApplier(patienceWithReaders(o.Plan, s.self.Name)))
	switch {
	case o.Plan.Phase != wire.Fencing && o.Plan.IsSyncReplica(s.self):
		return false, s.server.Follow(o.Plan, s.isAdmitted(o.Plan))
	case s.mustDrain(o.Orders):
		return false, ErrNotYet
	}
	return false, s.server.Fence()
}

// warn is for a failure that must not keep the server from its role.
func (s *session[F, O]) warn(message string, err error) {
	if err != nil && s.proc.Life.Err() == nil && s.warnings.Due(10*time.Second) {
		s.Log.Warn(message, "error", err)
	}
}

// markPrimary notes on the volume, before the first write, that a crash from now on may
// leave transactions that no replica has.
func (s *session[F, O]) markPrimary(plan *wire.Plan) error {
	writer := s.self.Process
	if s.config.Traits.FollowsAsReplica && plan.Term().ReadOnly {
		writer = 0
	}
	if stored := s.Volume.State(); stored.WasPrimary == writer && stored.Seeded {
		return nil
	}
	if err := s.Volume.Change(func(m *State) { m.WasPrimary, m.Seeded = writer, true }); err != nil {
		return err
	}
	s.Update(func(st *wire.Status) { st.StoppedCleanly = false })
	return nil
}

func (s *session[F, O]) demote() error {
	if err := s.server.Demote(); err != nil {
		return err
	}
	if s.Volume.State().WasPrimary != 0 {
		if err := s.Volume.Change(func(m *State) { m.WasPrimary = 0 }); err != nil {
			return err
		}
	}
	s.proc.NeedNoLease()
	return nil
}

func (s *session[F, O]) publish(o wire.Orders, f ServerFacts, failure error) {
	plan, moved := o.Plan, s.serviceHasMoved(o)
	if plan != nil && !plan.IsPrimary(s.self) {
		f.Replica.DroppingClients, f.Replica.SlowToApply = s.door.shut, s.backlog.isSlow(f.Applied, f.Received)
	}
	if errors.Is(failure, ErrNotYet) {
		failure = nil
	}
	if _, was := s.Current(); was.AppliedSerial != s.appliedSerial {
		// Replicas wait to hear that they are admitted.
		defer s.lease.askNow()
	}
	s.Update(func(st *wire.Status) {
		st.Process, st.State, st.AppliedSerial, st.Seeded = s.self.Process, wire.Running, s.appliedSerial, s.Volume.State().Seeded
		st.Applied, st.Received, st.Idle = f.Applied, f.Received, f.Idle
		st.PrimaryFacts, st.ReplicaFacts, st.ServiceMoved = f.Primary, f.Replica, moved
		st.Timeline, st.Source, st.Followed = f.Timeline, f.Source, f.Followed
		if plan != nil {
			st.Databases = ""
		}
		s.setError(st, failure)
	})
}

// clientsWait reports whether a new plan has yet to bring writes back.
func (s *session[F, O]) clientsWait(plan *wire.Plan, f ServerFacts) bool {
	switch {
	case s.serial.Lasts(plan.Serial) > eagerFor:
		return false
	case plan.IsPrimary(s.self):
		return !f.Primary.Writable && plan.Phase == wire.Serving
	case plan.Phase != wire.Serving:
		return true
	}
	return plan.IsSyncReplica(s.self) && !f.Replica.Connected
}

// mustStepDown reports whether a primary that can be demoted only by a restart has closed for a switchover.
func (s *session[F, O]) mustStepDown() bool {
	o, _ := s.Current()
	if !s.config.Traits.DemotionRestarts || o.Plan == nil {
		return false
	}
	return o.Plan.Phase == wire.SwitchingOver && o.Plan.IsPrimary(s.self) && s.appliedSerial == o.Plan.Serial
}

// stepDown shuts the server down, and reports where its log ends until the switchover is over.
// It then restarts as any other member.
func (s *session[F, O]) stepDown() error {
	o, _ := s.Current()
	if err := s.server.ShutDown(); err != nil {
		return err
	}
	s.proc.MayCommit.Store(false)
	end := s.server.Facts(o.Plan).Applied
	s.Update(func(st *wire.Status) {
		s.steppedDown = true
		st.Applied, st.Received, st.StoppedCleanly, st.PrimaryFacts = end, end, true, wire.PrimaryFacts{SteppedDown: true}
	})
	underWay, cancel := s.While(context.WithoutCancel(s.proc.Life), func(now wire.Orders, _ wire.Status) bool { return now.Plan.Serial == o.Plan.Serial })
	defer cancel()
	Pause(underWay, primaryHold)
	// Its start would compete with its clients, which are connecting to the new primary, where they share a machine.
	if now, _ := s.Current(); now.Plan.Primary.Name != s.self.Name {
		time.Sleep(time.Second)
	}
	return nil
}

// mayStop reports whether a stopping pod has been relieved, or has waited in vain.
func (s *session[F, O]) mayStop() bool {
	orders, status := s.Current()
	waited := s.stopping.Lasts(status.Terminating)
	switch plan := orders.Plan; {
	case !status.Terminating:
		return false
	case plan == nil:
		return true
	case plan.IsPrimary(s.self):
		return !status.HasReplica || orders.Stopping || waited > primaryHold
	case orders.Stopping:
		return !status.Connected || waited > primaryHold
	case s.door.isStillCalled():
		return waited > lingerFor
	case plan.IsSyncReplica(s.self) && s.ProviderListens():
		return waited > replicaHold
	}
	return true
}
