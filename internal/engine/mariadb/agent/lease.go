package agent

import (
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// renewEvery is how often a primary asks each replica for its lease.
const renewEvery = 100 * time.Millisecond

// A lease is what replicas have granted to this member, as a primary.
type lease struct {
	// origin is the zero of the clock in requests.
	origin time.Time

	mu     sync.Mutex
	grants map[string]grant
	// hurry closes to have every replica asked now, and renewed with each grant.
	hurry, renewed chan struct{}
}

// A grant holds when the last requests that one replica answered were made.
type grant struct{ any, receiving time.Time }

func newLease() *lease {
	return &lease{origin: time.Now(), grants: map[string]grant{}, hurry: make(chan struct{}), renewed: make(chan struct{})}
}

func (l *lease) note(member string, g wire.LeaseGrant) {
	l.mu.Lock()
	defer l.mu.Unlock()
	held, asked := l.grants[member], l.origin.Add(g.Asked)
	held.any = later(held.any, asked)
	if g.Receiving {
		held.receiving = later(held.receiving, asked)
	}
	l.grants[member] = held
	close(l.renewed)
	l.renewed = make(chan struct{})
}

// newest counts only the seats that stay: a failover need not wait for any other.
func (l *lease) newest(plan *wire.Plan) (newest grant, renewed <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, seat := range plan.Seats {
		if g := l.grants[seat.Name]; !seat.Leaving {
			newest = grant{later(newest.any, g.any), later(newest.receiving, g.receiving)}
		}
	}
	return newest, l.renewed
}

// confirm reports whether a replica that can acknowledge answers a request that
// is made now.
func (l *lease) confirm(plan *wire.Plan) bool {
	asked, timeout := time.Now(), time.After(renewEvery)
	l.mu.Lock()
	close(l.hurry)
	l.hurry = make(chan struct{})
	l.mu.Unlock()
	for {
		g, renewed := l.newest(plan)
		if !g.receiving.Before(asked) {
			return true
		}
		select {
		case <-renewed:
		case <-timeout:
			return false
		}
	}
}

func (l *lease) hurried() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.hurry
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// askForLeases serves one replica's stream. It needs nothing of the server,
// which may be suspended for want of the very answer.
func (a *Agent) askForLeases(w http.ResponseWriter, r *http.Request) {
	member, ended := r.URL.Query().Get("member"), make(chan struct{})
	go func() {
		defer close(ended)
		for dec := json.NewDecoder(r.Body); ; {
			var g wire.LeaseGrant
			if dec.Decode(&g) != nil {
				return
			}
			a.lease.note(member, g)
		}
	}()
	for enc, rc := json.NewEncoder(w), http.NewResponseController(w); ; {
		hurried := a.lease.hurried()
		_, status := a.current()
		if enc.Encode(wire.LeaseRequest{Process: status.Process, Asked: time.Since(a.lease.origin)}) != nil || rc.Flush() != nil {
			return
		}
		select {
		case <-ended:
			return
		case <-hurried:
		case <-time.After(renewEvery):
		}
	}
}
