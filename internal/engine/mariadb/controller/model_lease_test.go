package controller

import (
	"slices"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// leaseState is the part of a stand-in agent that goes with its pod.
type leaseState struct {
	granted   map[string]time.Time
	promised  time.Time
	renounced int64
}

// renewLeases has every replica that can reach its primary grant a lease, and
// checks that no primary answers clients beside its successor.
func (w *world) renewLeases() {
	for _, n := range w.nodes {
		plan := n.disk.plan
		if n.uid == "" || plan == nil || plan.Phase == wire.Fencing {
			continue
		}
		p := w.node(plan.Primary.Name)
		if _, hasSeat := plan.Seat(n.name); hasSeat && w.linked(n, p) && p.process == plan.Primary.Process {
			p.granted[n.name], n.promised = w.now, w.now.Add(wire.LeasePromise)
		}
	}
	for _, n := range w.nodes {
		if !n.writable {
			continue
		}
		if w.leasedWithin(n, renewal) {
			n.renounced = max(n.renounced, n.orders.Plan.Vouched)
		}
		replaced := w.plan != nil && w.plan.Epoch > n.orders.Plan.Epoch && w.plan.Primary != n.identity()
		if replaced && !w.suspended(n) && !w.plan.LostSince(n.process) {
			w.violate("%s answers clients, and %s has replaced it", n.name, w.plan.Primary.Name)
		}
	}
}

const renewal = 300 * time.Millisecond

func (w *world) leasedWithin(p *node, d time.Duration) bool {
	return p.orders.Plan.Alone || slices.ContainsFunc(p.orders.Plan.Seats, func(s wire.Seat) bool {
		return !s.Leaving && w.now.Sub(p.granted[s.Name]) < d
	})
}

func (w *world) suspended(n *node) bool {
	return n.writable && !w.leasedWithin(n, wire.LeaseTerm) && n.orders.Plan.Vouched <= n.renounced
}

func (w *world) leaseFacts(n *node) wire.LeaseFacts {
	return wire.LeaseFacts{
		Leases: true, Granting: w.now.Before(n.promised) && !w.brokenPromises, Renounced: n.renounced,
		Unleased: n.writable && !w.leasedWithin(n, renewal), Suspended: w.suspended(n),
	}
}

func TestTheModelCatchesAPromotionWithinALease(t *testing.T) {
	t.Parallel()
	if !someHistoryShows("answers clients", 500, func(w *world) { w.brokenPromises = true }) {
		t.Error("no history had a stale primary, though no replica kept its promise")
	}
}
