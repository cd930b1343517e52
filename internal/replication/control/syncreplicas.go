package control

import (
	"fmt"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/replication/wire"
)

const (
	// absentAfter is how long a replica may be out of reach before it is taken off the list.
	absentAfter = time.Second
	// catchUpPoll is how often a position is looked at while something waits for it.
	// Positions move with every write, so their changes cause no pass.
	catchUpPoll = 200 * time.Millisecond
)

// keepSyncReplicas shrinks and grows the list of synchronous replicas, by the two rules in
// proof.go. A replica is recorded before the primary admits it. It goes in two steps: first
// it is marked as leaving, and it is dropped once the primary has shut it out.
func (s Snapshot) keepSyncReplicas() Decision {
	next := s.Plan.Next()
	var news []string
	var recheck time.Duration
	changed := s.raiseMinPromotable(next)

	for i, r := range next.SyncReplicas {
		if r.Leaving {
			continue
		}
		// A plan that was rebuilt from an older agent's copy has lost this.
		if m := s.member(r.Name); s.isSyncReplica(m) && m.KnowsLeases != r.GrantsLeases {
			next.SyncReplicas[i].GrantsLeases, changed = m.KnowsLeases, true
		}
		why, after := s.whyUnlist(r)
		if why != "" {
			next.SyncReplicas[i].Leaving = true
			news = append(news, fmt.Sprintf("%s no longer acknowledges writes: %s.", r.Name, why))
		}
		recheck = max(recheck, after)
	}
	for _, m := range s.AllMembers() {
		if _, listed := next.SyncReplica(m.Name); !listed && s.mayJoin(m) {
			addSyncReplica(next, m, s.Primary().Applied.Seq)
			news = append(news, m.Name+" now acknowledges writes.")
		}
	}
	if said := s.adjustMode(next); said != "" {
		news = append(news, said)
	}
	if said := s.adjustExemption(next); said != "" {
		news = append(news, said)
	}
	changed = changed || next.LeaseExemption != s.Plan.LeaseExemption
	if next.Notice != nil && !s.Now.Before(next.Notice.Until) {
		next.Notice, changed = nil, true
	}

	if changed || len(news) > 0 {
		return recordPlan(stepChangedAckSet, next, "%s", strings.Join(news, " "))
	}
	if awaitsReplica := s.Plan.Mode.Async() || s.Primary().CommitsBlocked; awaitsReplica && len(s.Plan.SyncReplicas) > 0 {
		recheck = catchUpPoll
	}
	return Decision{Recheck: recheck}
}

const stepChangedAckSet = "ChangedAckSet"

// raiseMinPromotable drops the replicas that have left and ends SyncPending. It raises
// MinPromotable over the writes that the remaining replicas may not have. It reports
// whether it changed the plan.
func (s Snapshot) raiseMinPromotable(next *wire.Plan) bool {
	next.MinPromotable = s.minPromotable()
	raised := next.MinPromotable != s.Plan.MinPromotable
	p := s.Primary()
	if !s.hasAppliedPlan(p) {
		return raised
	}
	// The primary has shut out those that leave, and waits for replicas if the mode says so.
	// Its position was read after that, and so covers whatever was acknowledged before.
	next.SyncReplicas = next.StayingReplicas()
	if next.Mode == wire.SyncPending {
		next.Mode = wire.Sync
	}
	if len(next.SyncReplicas) == len(s.Plan.SyncReplicas) && next.Mode == s.Plan.Mode {
		return raised
	}
	next.MinPromotable = max(next.MinPromotable, p.Applied.Seq)
	return true
}

// whyUnlist says why a synchronous replica should go, or else when to look again.
func (s Snapshot) whyUnlist(r wire.SyncReplica) (why string, recheck time.Duration) {
	m := s.member(r.Name)
	switch {
	case s.Relieved(m.Member) && m.UID != "", m.stopping():
		return "it is being stopped", 0
	case m.UID == "":
		return "its pod is gone", 0
	case m.Answers && m.Identity != r.Identity:
		return "it has restarted", 0
	case m.running() && !s.hasOnlyClusterData(m):
		return "it has diverged", 0
	case m.Broken != "" && s.inEpoch(m):
		return "its replication has failed", 0
	case s.isNextToCloneForLineage(m):
		return "it is to be cloned", 0
	case m.showsProgress():
		return "", 0
	case m.untried(), !m.Answers && m.unheardFor(s.Now) < absentAfter:
		return "", absentAfter - m.unheardFor(s.Now)
	case s.canSpareSilentReplica():
		return "it does not answer", 0
	}
	return "", 0
}

func (m Member) showsProgress() bool {
	longDetached := m.FarBehind && !m.Connected
	return m.Answers && m.responsive() && !longDetached
}

// canSpareSilentReplica is for a replica that may be working out of the provider's sight.
// The last ones are kept, unless writes are known to be waiting and may go on without them.
func (s Snapshot) canSpareSilentReplica() bool {
	if len(s.membersWhere(s.isReplicating)) >= s.Driver.Acks {
		return true
	}
	p := s.Primary()
	unacknowledged := p.writesWait() || !p.HasReplica
	return unacknowledged && s.mayGoAsync()
}

func (s Snapshot) mayJoin(m Member) bool {
	if s.IsPrimary(m) || s.isNextToCloneForLineage(m) {
		return false
	}
	return m.Seeded && s.couldFollow(m) && !s.goingDown(m)
}

// couldFollow reports whether a member's data and server let it follow the primary with no clone.
func (s Snapshot) couldFollow(m Member) bool {
	return s.hasOnlyClusterData(m) && m.sound() && !s.cloning(m)
}

func addSyncReplica(next *wire.Plan, m Member, catchUpTo uint64) {
	next.LastID++
	next.SyncReplicas = append(next.SyncReplicas, wire.SyncReplica{ID: next.LastID, Identity: m.Identity, CatchUpTo: catchUpTo, GrantsLeases: m.KnowsLeases})
}
