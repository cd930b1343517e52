package modeltest

import (
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/replication/wire"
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
		if _, listed := plan.SyncReplica(n.name); listed && w.linked(n, p) && p.process == plan.Primary.Process {
			p.granted[n.name], n.promised = w.now, w.now.Add(wire.LeasePromise)
		}
	}
	for _, n := range w.nodes {
		if !n.writable {
			continue
		}
		if w.leasedWithin(n, renewal) {
			n.renounced = max(n.renounced, n.orders.Plan.LeaseExemption)
		}
		replaced := w.plan != nil && w.plan.Epoch > n.orders.Plan.Epoch && w.plan.Primary != n.identity()
		if replaced && !w.suspended(n) && !w.plan.LostSince(n.process) {
			w.violate("%s answers clients, and %s has replaced it", n.name, w.plan.Primary.Name)
		}
	}
}

const renewal = 300 * time.Millisecond

func (w *world) leasedWithin(p *node, d time.Duration) bool {
	granting := slices.DeleteFunc(p.orders.Plan.StayingReplicas(), func(r wire.SyncReplica) bool { return w.now.Sub(p.granted[r.Name]) >= d })
	return p.orders.Plan.Mode.Async() || len(granting) >= w.traits.Acks
}

func (w *world) suspended(n *node) bool {
	return n.writable && !w.leasedWithin(n, wire.LeaseTerm) && n.orders.Plan.LeaseExemption <= n.renounced
}

func (w *world) leaseFacts(n *node) wire.LeaseFacts {
	return wire.LeaseFacts{
		KnowsLeases: true, Granting: w.now.Before(n.promised) && !w.brokenPromises, RenouncedExemption: n.renounced,
		LeaseNotRenewed: n.writable && !w.leasedWithin(n, renewal), Suspended: w.suspended(n),
	}
}
