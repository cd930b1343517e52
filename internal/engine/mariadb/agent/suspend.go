package agent

import (
	"syscall"
	"time"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

const (
	// unleasedAfter leaves the provider most of the term to vouch for a primary
	// whose replicas are down.
	unleasedAfter = 3 * renewEvery
	leasePoll     = 50 * time.Millisecond
)

// A standing is a primary's right to answer clients.
type standing int

const (
	// leased has a replica renewing the lease, or needs none.
	leased standing = iota
	// expiring has what is left of a lease that is not being renewed.
	expiring
	// vouched has the provider's word in place of a lease.
	vouched
	// lapsed may have been replaced.
	lapsed
)

// standingOf judges a primary whose newest lease was asked for age ago.
func standingOf(o wire.Orders, renounced int64, age time.Duration) standing {
	switch {
	case o.Plan.Alone, o.LeaseWaived, age < unleasedAfter:
		return leased
	case o.Plan.Vouched > renounced:
		return vouched
	case age < wire.LeaseTerm:
		return expiring
	}
	return lapsed
}

// standing is for a member that o makes the primary.
func (a *Agent) standing(o wire.Orders) standing {
	_, status := a.current()
	g, _ := a.lease.newest(o.Plan)
	return standingOf(o, status.Renounced, time.Since(g.any))
}

// enforceLease stops a primary with SIGSTOP while it may have been replaced. That
// needs no help from the server, and a lease that returns undoes it with no
// help from the provider.
func (a *Agent) enforceLease(p *process, self wire.Identity) {
	for {
		a.reportStanding(p, self)
		if _, status := a.current(); status.Suspended && status.Terminating {
			a.log.Warn("Killing mariadbd: it could shut down only by answering clients again")
			p.kill()
		}
		rest := leasePoll
		if p.leading.Load() == nil {
			rest = calmPoll
		}
		select {
		case <-p.ctx.Done():
			return
		case <-time.After(rest):
		}
	}
}

// reportStanding suspends or resumes the server.
func (a *Agent) reportStanding(p *process, self wire.Identity) {
	a.update(func(s *wire.Status) {
		o, since := a.orders, p.leading.Load()
		if a.process != p {
			return
		}
		now, suspend := leased, false
		if since != nil && o.Plan.Leads(self) {
			g, _ := a.lease.newest(o.Plan)
			now = standingOf(o, s.Renounced, time.Since(g.any))
			if now == leased {
				s.Renounced = max(s.Renounced, o.Plan.Vouched)
			}
			// Replicas hear of a new primary only once it has taken its role. It opens
			// for writes with a lease, so until then it is no worse than a replica.
			suspend = now == lapsed && (p.mayCommit.Load() || time.Since(*since) > wire.LeaseTerm)
		}
		if suspend != s.Suspended {
			a.suspend(p, suspend)
		}
		s.Unleased, s.Suspended = now != leased, suspend
	})
}

func (a *Agent) suspend(p *process, stop bool) {
	if stop {
		p.signal(syscall.SIGSTOP)
		// The caller holds a lock, and the log may block.
		go a.log.Warn("Suspending mariadbd: no replica renews its lease")
		return
	}
	// The server was not to blame for the calls that have waited.
	a.server.restart()
	a.work.restart()
	p.signal(syscall.SIGCONT)
	go a.log.Info("Resuming mariadbd")
}
