package modeltest

import (
	"slices"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/replication/wire"
)

// An archivist plays the agents' archivers beside a world. Each step of a round
// is a turn of its own, so anything can happen in between.
type archivist struct {
	*world
	// trusting archives without a witness, to show that the checks can fail.
	trusting bool
	rounds   map[*node]*round
	// archived are the transactions in each history, by the epoch that began it with loss.
	archived map[int64][]wire.Position
	made     int
}

type round struct {
	self wire.Identity
	line int64
	// acknowledged is what clients had been told when it began.
	acknowledged, log []wire.Position
	plan              *wire.Plan
}

func line(plan *wire.Plan) int64 { return plan.Terms.LastLossy() }

func isPrefix(a, b []wire.Position) bool { return len(a) <= len(b) && slices.Equal(a, b[:len(a)]) }

func (a *archivist) turn() {
	a.world.turn()
	n, peer := a.nodes[a.rand.IntN(len(a.nodes))], a.nodes[a.rand.IntN(len(a.nodes))]
	switch r := a.rounds[n]; {
	case n.process == 0, n.orders.Plan == nil, r != nil && r.self != n.identity():
		delete(a.rounds, n)
	case r == nil:
		if n.orders.Plan.IsPrimary(n.identity()) {
			a.rounds[n] = &round{self: n.identity(), line: line(n.orders.Plan), log: slices.Clone(n.disk.log)}
			// Accepted loss is a new history, whose writes are not this one's.
			if line(a.plan) == line(n.orders.Plan) {
				a.rounds[n].acknowledged = slices.Clone(a.acknowledged)
			}
		}
	case r.plan == nil:
		r.plan = n.orders.Plan
	case a.trusting, r.plan.NeedsNoConfirmation(r.self), a.linked(n, peer) && r.plan.Confirms(r.self, *a.report(peer), last(r.log)):
		a.store(r)
		delete(a.rounds, n)
	case a.rand.IntN(10) == 0:
		delete(a.rounds, n)
	}

	if p := a.node(a.plan.Primary.Name); p.identity() == a.plan.Primary && !isPrefix(a.archived[line(a.plan)], p.disk.log) {
		a.violate("the archive has %v, and the primary %v", a.archived[line(a.plan)], p.disk.log)
	}
}

func (a *archivist) store(r *round) {
	a.made++
	if !isPrefix(r.acknowledged, r.log) {
		a.violate("the archive calls %v complete, when %v was acknowledged", r.log, r.acknowledged)
	}
	if have := a.archived[r.line]; isPrefix(have, r.log) {
		a.archived[r.line] = r.log
	} else if !isPrefix(r.log, have) {
		a.violate("the archive has %v, and is given %v", have, r.log)
	}
}

func archiveHistory(seed uint64, trusting bool) *archivist {
	a := &archivist{world: newWorld(volatile, seed), trusting: trusting, rounds: map[*node]*round{}, archived: map[int64][]wire.Position{}}
	a.settle()
	for range 12 {
		a.fault()
		for range []int{15, 60, 150, 400}[a.rand.IntN(4)] {
			a.turn()
		}
	}
	return a
}

func TestNoFailoverDiscardsWhatWasArchived(t *testing.T) {
	t.Parallel()
	rounds, failovers := 0, 0
	for seed := range uint64(500) {
		a := archiveHistory(seed, false)
		a.mustHold(t, seed)
		rounds, failovers = rounds+a.made, failovers+a.count["FailedOver"]
	}
	if rounds < 5000 || failovers < 50 {
		t.Errorf("the histories reach only %d rounds and %d failovers", rounds, failovers)
	}
}

func TestTheModelCatchesArchivingWithoutAWitness(t *testing.T) {
	t.Parallel()
	for _, violation := range []string{"and the primary", "complete"} {
		found := false
		for seed := uint64(0); seed < 500 && !found; seed++ {
			found = strings.Contains(archiveHistory(seed, true).violation, violation)
		}
		if !found {
			t.Errorf("no history has the violation %q", violation)
		}
	}
}
