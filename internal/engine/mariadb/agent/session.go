package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-sql-driver/mysql"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

const (
	// calmPoll is how often a settled member is looked at.
	calmPoll = 200 * time.Millisecond
	// eagerPoll applies for eagerFor after a new plan, while clients wait.
	eagerPoll = 5 * time.Millisecond
	eagerFor  = 3 * time.Second

	// primaryHold and replicaHold are how long a stopping pod waits to be
	// relieved of its role.
	primaryHold = 60 * time.Second
	replicaHold = 3 * time.Second
)

// A session brings one run of mariadbd to its role, again and again. Only its
// goroutine changes replication, so no two statements race.
type session struct {
	*Agent
	conn

	proc *process
	self wire.Identity

	primary primaryState
	replica replicaState
	chores  chores
	upkeep  upkeep

	obeyed   int64
	plan     steady[int64]
	stopping streak
}

// serve looks after p until it ends, and reports whether it ever answered.
func (a *Agent) serve(p *process) (answered bool, err error) {
	defer func() {
		p.kill()
		<-p.ctx.Done()
	}()
	c, err := connect(p.ctx, false)
	if err != nil {
		return false, err
	}
	_, status := a.current()
	s := &session{Agent: a, conn: c, proc: p, self: status.Identity}
	s.self.Process = p.id
	if err := s.awaitServer(); err != nil {
		return false, err
	}
	if err := s.settleData(status.Version); err != nil {
		return true, err
	}
	if err := s.startUpkeep(); errors.Is(err, errRestart) {
		return true, s.shutDown()
	} else if err != nil {
		return true, err
	}
	if s.primary.accounts, err = newAccountKeeper(a, p); err != nil {
		return true, err
	}
	defer s.primary.accounts.stop()
	pinger, err := connect(p.ctx, false)
	if err != nil {
		return true, err
	}
	// Now, before clients can take every connection.
	guarding, err1 := connectNow(p.ctx)
	scraping, err2 := connectNow(p.ctx)
	if err := cmp.Or(err1, err2); err != nil {
		return true, err
	}
	a.scraping.Store(&scraping)
	go a.ping(pinger)
	go a.enforceLease(p, s.self)
	go a.guardCommits(guarding, p, s.self)
	go a.archive(p.ctx, s.self)
	a.log.Info("mariadbd is up", "serverID", p.id)

	for {
		if _, ok := a.cloneOrdered(); ok {
			return true, nil
		}
		if _, ok := a.restoreOrdered(); ok {
			return true, nil
		}
		if s.mayStop() {
			return true, s.shutDown()
		}
		select {
		case <-p.ctx.Done():
			return true, context.Cause(p.ctx)
		case <-a.ordered:
		case <-time.After(s.tick()):
		}
	}
}

// ping times the server on a connection of its own, since a hang may catch the
// session in any statement.
func (a *Agent) ping(c conn) {
	for c.ctx.Err() == nil {
		end := a.server.begin()
		_ = c.db.PingContext(c.ctx) // A refusal is an answer too.
		end()
		time.Sleep(calmPoll)
	}
}

func (s *session) awaitServer() error {
	for err := s.db.PingContext(s.ctx); err != nil; err = s.db.PingContext(s.ctx) {
		if _, refused := errors.AsType[*mysql.MySQLError](err); refused {
			s.fail(fmt.Errorf("the agent cannot log in: %w", err))
		}
		if _, status := s.current(); status.Terminating {
			s.proc.terminate()
			<-s.ctx.Done()
		}
		select {
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// settleData finishes what a recovery, a clone or a new version began.
func (s *session) settleData(version string) error {
	m := s.volume.member()
	if m.Landing != nil {
		if err := s.land(*m.Landing); err != nil {
			return err
		}
	}
	if m.Landing != nil && m.Plan == nil {
		if err := s.disown(); err != nil {
			return err
		}
	}
	if m.Upgraded != version {
		s.log.Info("Upgrading the system tables", "from", m.Upgraded, "to", version)
		if err := runTool(s.ctx, nil, nil, "mariadb-upgrade", "--no-defaults", noTLS, "--socket="+socket, "--user="+superuser, "--skip-write-binlog"); err != nil {
			return err
		}
	}
	if m.Restored.ID != "" && m.Plan == nil {
		if err := s.listDatabases(); err != nil {
			return err
		}
	}
	s.replica.hadClients = m.Led != 0
	if m.Landing == nil && m.Upgraded == version && m.Led == 0 {
		return nil
	}
	return s.volume.change(func(m *member) { m.Landing, m.Upgraded, m.Led = nil, version, 0 })
}

// tick obeys the plan, reports, and returns when to look again.
func (s *session) tick() time.Duration {
	defer s.work.begin()()
	orders, _ := s.current()
	plan := orders.Plan
	leads := plan != nil && plan.Leads(s.self)

	v, err := s.observe(leads)
	if err != nil {
		s.fail(err)
		return calmPoll
	}
	var failure error
	if plan != nil {
		s.applySettings(orders)
		s.fitForRole(orders, v)
		fresh := plan.Serial != s.obeyed
		if failure = s.obey(orders, v); failure != nil || fresh || s.primary.toggled {
			// Obeyed promises positions that were read afterwards.
			if v, err = s.observe(leads); err != nil {
				s.fail(err)
				return calmPoll
			}
		}
		if failure == nil {
			s.obeyed = plan.Serial
		}
	}
	status := s.publish(plan, v, failure)
	s.doChores(orders)

	if plan == nil || s.plan.lasts(plan.Serial) > eagerFor {
		return calmPoll
	}
	if leads && !status.Writable || !leads && plan.Phase != wire.Serving || plan.Seated(s.self) && !status.Connected {
		return eagerPoll
	}
	return calmPoll
}

func (s *session) observe(leads bool) (view, error) {
	return s.look(leads || s.proc.mayCommit.Load())
}

func (s *session) obey(o wire.Orders, v view) error {
	s.primary.toggled = false
	plan := o.Plan
	if err := s.greetClients(o); err != nil {
		return err
	}
	if plan.Leads(s.self) {
		return s.lead(o, v)
	}
	if s.proc.mayCommit.Load() {
		// It was opened under the last plan just as this one arrived.
		s.proc.kill()
		return errors.New("deposed while open for writes")
	}
	if err := s.standDown(v); err != nil {
		return err
	}
	if plan.Phase != wire.Fencing && plan.Seated(s.self) {
		return s.follow(plan, v)
	}
	return s.stopReceiving(v)
}

func (s *session) publish(plan *wire.Plan, v view, failure error) wire.Status {
	var primary wire.PrimaryFacts
	var replica wire.ReplicaFacts
	received, idle := s.replica.progress(v)
	if plan != nil && plan.Leads(s.self) {
		primary = s.primaryFacts(v)
	} else {
		replica = s.replicaFacts(plan, v, received)
	}
	var out wire.Status
	s.update(func(st *wire.Status) {
		st.Process, st.State, st.Obeyed, st.Seeded = s.self.Process, wire.Running, s.obeyed, s.volume.member().Seeded
		st.Applied, st.Received, st.Idle = v.applied(), received, idle
		if st.PrimaryFacts, st.ReplicaFacts = primary, replica; plan != nil {
			st.Databases = ""
		}
		s.setError(st, failure)
		out = *st
	})
	return out
}

func (s *session) fail(err error) {
	if s.ctx.Err() == nil {
		s.update(func(st *wire.Status) { s.setError(st, err) })
	}
}

func (s *session) setError(st *wire.Status, err error) {
	was := st.Error
	if st.Error = ""; err != nil {
		st.Error = err.Error()
	}
	if st.Error != "" && st.Error != was {
		// The caller holds the lock that the lease needs, and the log may block.
		go s.log.Warn("Cannot follow the plan", "error", err)
	}
}

// markSeeded notes, before the first transaction, that the data is the cluster's.
func (s *session) markSeeded() error {
	if s.volume.member().Seeded {
		return nil
	}
	return s.volume.change(func(m *member) { m.Seeded = true })
}

// mayStop reports whether a stopping pod has been relieved, or has waited in vain.
func (s *session) mayStop() bool {
	orders, status := s.current()
	waited := s.stopping.lasts(status.Terminating)
	switch plan := orders.Plan; {
	case !status.Terminating:
		return false
	case plan == nil:
		return true
	case plan.Leads(s.self):
		return !status.Followed || waited > primaryHold
	case plan.Seated(s.self) && s.watchers.Load() > 0:
		return waited > replicaHold
	}
	return true
}

// shutDown stops the server cleanly, unless that could release a waiting commit.
func (s *session) shutDown() error {
	if s.proc.mayCommit.Load() {
		if err := s.closeForWrites(); err != nil {
			return fmt.Errorf("killed, since commits may be waiting: %w", err)
		}
	}
	s.proc.terminate()
	<-s.ctx.Done()
	if s.proc.cmd.ProcessState.Success() {
		return s.volume.change(func(m *member) { m.Led = 0 })
	}
	return context.Cause(s.ctx)
}
