package agent

import (
	"context"
	"net"
	"strconv"
	"time"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// slowPing is how late a replica's server may answer its agent, and still count
// as able to acknowledge.
const slowPing = 250 * time.Millisecond

// leaseHolder returns the primary to which a member grants leases, if there is one.
// The plan on the volume will do: a fence is stored before it is obeyed.
func leaseHolder(s wire.Status) (process wire.Process, address string) {
	if s.Plan == nil || s.Plan.Phase == wire.Fencing {
		return 0, ""
	}
	if _, hasSeat := s.Plan.Seat(s.Name); !hasSeat {
		return 0, ""
	}
	return s.Plan.Primary.Process, s.Plan.Address
}

// grantLeases is a replica's side of the lease. It goes on while the member's
// own server is down, for that does not put the primary in doubt.
func (a *Agent) grantLeases(ctx context.Context) {
	for ctx.Err() == nil {
		_, status := a.current()
		primary, address := leaseHolder(status)
		same, cancel := a.while(ctx, func(_ wire.Orders, s wire.Status) bool {
			now, _ := leaseHolder(s)
			return now == primary
		})
		if primary != 0 {
			a.grantTo(same, status.Name, address)
		}
		<-same.Done()
		cancel()
	}
}

func (a *Agent) grantTo(ctx context.Context, self, address string) {
	for began := time.Now(); ; {
		// A new client each time: a connection that has fallen silent is no use.
		c := wire.NewClient(net.JoinHostPort(address, strconv.Itoa(mariadbpod.AgentPort)), memberTLS)
		_ = c.GrantLeases(ctx, self, func(r wire.LeaseRequest) (wire.LeaseGrant, bool) {
			began = time.Now()
			return a.grant(r)
		}) // The primary reports a lease that is not renewed.
		c.Close()
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(20*time.Millisecond+time.Since(began)/30, time.Second)):
		}
	}
}

// grant makes its promise under the lock by which a fence is taken, so a status
// that shows the fence also shows every lease given before it.
func (a *Agent) grant(r wire.LeaseRequest) (g wire.LeaseGrant, granted bool) {
	a.update(func(s *wire.Status) {
		if primary, _ := leaseHolder(*s); primary == 0 || primary != r.Process {
			return
		}
		if !s.Granting {
			time.AfterFunc(wire.LeasePromise, a.endPromise)
		}
		s.Granting, a.promised, granted = true, time.Now().Add(wire.LeasePromise), true
		attached := s.Connected && !s.Silent
		g = wire.LeaseGrant{Asked: r.Asked, Receiving: attached && !a.server.overdue(slowPing)}
	})
	return g, granted
}

func (a *Agent) endPromise() {
	a.update(func(s *wire.Status) {
		left := time.Until(a.promised)
		s.Granting = left > 0
		if s.Granting {
			time.AfterFunc(left, a.endPromise)
		}
	})
}
