package controller

import (
	"cmp"
	"slices"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// best returns the member that has most and, among equals, is likeliest to stay.
func (s Snapshot) best(members []member) member {
	return slices.MinFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(b.Applied.Seq, a.Applied.Seq), s.likelierToStay(a, b))
	})
}

func (s Snapshot) likelierToStay(a, b member) int {
	return cmp.Or(
		order(!a.stopping(), !b.stopping()),
		order(!s.Relieved(a.Member), !s.Relieved(b.Member)),
		order(!a.Leaving, !b.Leaving),
		order(!a.Cordoned, !b.Cordoned),
		order(s.aloneOnItsNode(a), s.aloneOnItsNode(b)),
		// One that has been restarted already need not hand over again.
		cmp.Compare(a.Mark.State, b.Mark.State),
	)
}

// promote records a new reign, with a seat for every member fit for one.
func (s Snapshot) promote(name string, heir member, lossy bool, format string, args ...any) Step {
	plan := s.Plan.Next()
	if plan.Phase == wire.HandingOver {
		plan.Epoch++
	} else if heir.Volume != plan.Primary.Volume && plan.Consent == "" {
		plan.Failovers = append(plan.Failovers[max(0, len(plan.Failovers)-dampingCount+1):], stamp(s.Now))
	}
	s.crown(plan, heir, lossy)

	after := s
	after.Plan = plan
	for _, m := range s.members() {
		if m.Name != heir.Name && after.fitForSeat(m, s.seated(m)) {
			from := heir.Applied.Seq
			if old, _ := s.Plan.Seat(m.Name); s.seated(m) {
				// It stays in the read Service through the change.
				from = min(old.From, from)
			}
			seat(plan, m, from)
		}
	}
	s.settleAlone(plan)
	return record(name, plan, format, args...)
}

// crown makes m the primary. Every older seat ends here, and the floor takes
// over what they vouched for.
func (s Snapshot) crown(plan *wire.Plan, m member, lossy bool) {
	plan.Phase, plan.Began = wire.Serving, stamp(s.Now)
	plan.Primary, plan.Address = m.Identity, m.IP
	plan.History = plan.History.Then(wire.Reign{Epoch: plan.Epoch, Process: m.Process, After: m.Applied.Seq, Lossy: lossy})
	plan.Floor, plan.Seats, plan.Alone, plan.Unproven = m.Applied.Seq, nil, false, false
	plan.Handover, plan.Resume, plan.Consent, plan.Vouched = nil, false, "", 0
	plan.Clones = slices.DeleteFunc(plan.Clones, func(c wire.Clone) bool { return c.Name == m.Name })
}

// settleAlone lets a new primary go on without a replica where it has none and may.
func (s Snapshot) settleAlone(plan *wire.Plan) {
	plan.Lone = len(plan.Seats) == 0 && (s.Wanted() == 1 || plan.Lone)
	plan.Alone = plan.Lone || len(plan.Seats) == 0 && s.BestEffort
	plan.Unproven = plan.Alone
}
