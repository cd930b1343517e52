package controller

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// absentAfter is how long a replica may be out of reach before it loses its seat.
const absentAfter = time.Second

// keepAckSet shrinks and grows the ack set. A seat is recorded before it can
// acknowledge, and forgotten only when the floor covers all that it did.
func keepAckSet(s Snapshot) Step {
	plan := s.Plan.Next()
	var news []string
	var recheck time.Duration
	changed := raiseFloor(s, plan)

	for i, seat := range plan.Seats {
		if seat.Leaving {
			continue
		}
		// A plan that was rebuilt from an older agent's copy has lost this.
		if m := s.member(seat.Name); s.seated(m) && m.Leases != seat.Grants {
			plan.Seats[i].Grants, changed = m.Leases, true
		}
		why, after := s.unseat(seat)
		if why != "" {
			plan.Seats[i].Leaving = true
			news = append(news, fmt.Sprintf("%s no longer acknowledges writes: %s.", seat.Name, why))
		}
		recheck = max(recheck, after)
	}
	for _, m := range s.members() {
		if _, taken := plan.Seat(m.Name); !taken && s.mayJoin(m) {
			seat(plan, m, s.primary().Applied.Seq)
			news = append(news, m.Name+" now acknowledges writes.")
		}
	}
	if said := s.adjustAlone(plan); said != "" {
		news = append(news, said)
	}
	if said := s.adjustVouched(plan); said != "" {
		news = append(news, said)
	}
	changed = changed || plan.Vouched != s.Plan.Vouched
	if plan.Notice != nil && !s.Now.Before(plan.Notice.Until) {
		plan.Notice, changed = nil, true
	}

	if changed || len(news) > 0 {
		return record("ChangedAckSet", plan, "%s", strings.Join(news, " "))
	}
	if (s.Plan.Alone || s.primary().Blocked) && len(s.Plan.Seats) > 0 {
		recheck = catchUpPoll
	}
	return Step{Recheck: recheck}
}

// catchUpPoll is how often a position is looked at while something waits for
// it. Positions move with every write, so they wake nobody.
const catchUpPoll = 200 * time.Millisecond

// raiseFloor puts under the floor whatever no remaining seat vouches for.
func raiseFloor(s Snapshot, plan *wire.Plan) bool {
	p := s.primary()
	plan.Floor = s.floor()
	if !s.obeyed(p) {
		return plan.Floor != s.Plan.Floor
	}
	// The primary has shut the leavers out, and waits for replicas again, so
	// its position bounds what was acknowledged otherwise.
	plan.Seats = slices.DeleteFunc(plan.Seats, func(seat wire.Seat) bool { return seat.Leaving })
	plan.Unproven = plan.Alone
	if len(plan.Seats) == len(s.Plan.Seats) && plan.Unproven == s.Plan.Unproven {
		return plan.Floor != s.Plan.Floor
	}
	plan.Floor = max(plan.Floor, p.Applied.Seq)
	return true
}

// unseat says why a seat should go, or when to look again.
func (s Snapshot) unseat(seat wire.Seat) (string, time.Duration) {
	m := s.member(seat.Name)
	switch {
	case s.Relieved(m.Member) && m.UID != "", m.stopping():
		return "it is being stopped", 0
	case m.UID == "":
		return "its pod is gone", 0
	case m.Answers && m.Identity != seat.Identity:
		return "it has restarted", 0
	case m.running() && !s.onHistory(m):
		return "it has diverged", 0
	case m.Broken != "" && s.inEpoch(m):
		return "its replication has failed", 0
	case s.dueForItsLineage(m):
		return "it is to be cloned", 0
	case m.Answers && !m.Unresponsive && !m.Stalled && !m.Behind, m.Answers && m.Connected && !m.Unresponsive && !m.Stalled:
		return "", 0
	case !m.Answers && (m.Contact.Failure == "" || m.unheardFor(s.Now) < absentAfter):
		return "", absentAfter - m.unheardFor(s.Now)
	}
	// It may be working, out of the provider's sight. The last one is kept,
	// unless writes are known to be waiting and may go on without it.
	p := s.primary()
	anotherFollows := slices.ContainsFunc(s.members(), s.following)
	unacknowledged := p.writesWait() || !p.Followed
	if anotherFollows || s.mayGoAlone() && unacknowledged {
		return "it does not answer", 0
	}
	return "", 0
}

func (s Snapshot) mayGoAlone() bool { return s.BestEffort || s.Wanted() == 1 }

func (s Snapshot) mayJoin(m member) bool {
	return !s.isPrimary(m) && s.fitForSeat(m, false) && !s.dueForItsLineage(m)
}

// fitForSeat reports whether a member is to follow the primary as it is.
func (s Snapshot) fitForSeat(m member, hadSeat bool) bool {
	return s.couldFollow(m, hadSeat) && !m.stopping() && !s.Relieved(m.Member)
}

// couldFollow leaves aside whether the member is on its way down.
func (s Snapshot) couldFollow(m member, hadSeat bool) bool {
	return s.onHistory(m) && (m.Seeded || hadSeat) && !s.cloning(m) && m.Broken == "" && !m.Unresponsive && !m.Stalled
}

func seat(plan *wire.Plan, m member, from uint64) {
	plan.LastSeat++
	plan.Seats = append(plan.Seats, wire.Seat{ID: plan.LastSeat, Identity: m.Identity, From: from, Grants: m.Leases})
}

// adjustAlone decides whether the primary waits for a replica, and says what changed.
func (s Snapshot) adjustAlone(plan *wire.Plan) string {
	empty := !slices.ContainsFunc(plan.Seats, func(seat wire.Seat) bool { return !seat.Leaving })
	// Until a replica is near the head, waiting for it would stop writes.
	backed := slices.ContainsFunc(s.members(), func(m member) bool {
		seat, _ := plan.Seat(m.Name)
		return s.following(m) && plan.Seated(m.Identity) && m.Received.Seq >= seat.From
	})
	lone := s.Wanted() == 1
	switch {
	case empty && s.mayGoAlone() && (!plan.Alone || lone && !plan.Lone):
		plan.Alone, plan.Unproven, plan.Lone = true, true, lone
		return "The primary goes on without a replica."
	case plan.Alone && (backed || !plan.Lone && !s.mayGoAlone()):
		plan.Alone, plan.Lone = false, false
		return "Commits wait for a replica again."
	}
	return ""
}
