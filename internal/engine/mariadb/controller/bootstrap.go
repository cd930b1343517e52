package controller

import (
	"slices"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// reconcileRecord takes over a plan that the members' volumes have and the
// record has not, as after the control plane was restored from a backup.
func reconcileRecord(s Snapshot) Step {
	holders := s.membersWhere(func(m member) bool { return m.held() != nil && !s.foreign(m) })
	if len(holders) == 0 {
		return doubtRestoredRecord(s)
	}
	newest := slices.MaxFunc(holders, func(a, b member) int {
		return order(a.held().Precedes(b.held()), b.held().Precedes(a.held()))
	})
	latest := newest.held()
	if s.Plan != nil && !s.Plan.Precedes(latest) {
		latest = s.Plan
	}
	for _, m := range holders {
		if !latest.Follows(m.held()) {
			return wait("HistoriesDisagree", "The volume of %s has known a primary that the rest of the cluster has not, so nothing is changed. "+
				"Decide which side has the right data, and delete the other's volumes and pods.", m.Name)
		}
	}
	switch {
	case s.Plan == nil:
		// The one that does not answer may hold a newer plan than any that does.
		if m, ok := first(s.members(), func(m member) bool { return !m.Answers }); ok {
			return wait("RebuildingRecord", "The record is missing, and is rebuilt once every member has answered. %s", s.trouble(m)).or(s.disrupt)
		}
	case latest != s.Plan:
	case !latest.Precedes(newest.held()) && !newest.held().Precedes(latest) && !latest.Matches(newest.held()):
		// Two plans have one serial. The members have acted on theirs.
		latest = newest.held()
	default:
		return doubtRestoredRecord(s)
	}
	st := record("RebuiltRecord", latest.Next(), "The record was missing or out of date. Took epoch %d, with primary %s, from the volume of %s.",
		latest.Epoch, latest.Primary.Name, newest.Name)
	st.Warning = true
	return st
}

// doubtRestoredRecord makes nobody the primary on the word of a record from a
// backup, while a member that may know of a later one has not answered.
func doubtRestoredRecord(s Snapshot) Step {
	if !s.Restored || s.Plan == nil || s.primaryLeads() {
		return Step{}
	}
	consent, _, _ := s.consent()
	m, silent := first(s.members(), func(m member) bool { return !m.Answers })
	if !silent || consent == wire.ConsentLoss || s.Plan.Consent == wire.ConsentLoss {
		return Step{}
	}
	return wait("RebuildingRecord", "The record was restored, and is trusted once every member has answered. %s%s", s.trouble(m), s.override()).or(s.disrupt)
}

// bootstrap forms a cluster, once every member has shown that it has never
// been in one.
func bootstrap(s Snapshot) Step {
	if st := s.awaitData(); st.Wait != nil {
		return st
	}
	members := s.members()
	for _, m := range members {
		if !m.running() {
			if trouble := s.fault(m); trouble != "" {
				return wait("Starting", "%s", trouble)
			}
			return wait("Starting", "Waiting for every member to start.")
		}
	}
	if len(members) == 0 {
		return Step{}
	}
	primary := members[0]
	plan := &wire.Plan{Cluster: primary.Volume, Epoch: 1, Serial: 1}
	if primary.Restored.ID != "" {
		return s.formRestored(plan, primary)
	}
	s.crown(plan, primary, false)
	for _, m := range members[1:] {
		if !m.Leaving && !m.stopping() && !s.Relieved(m.Member) {
			seat(plan, m, 0)
		}
	}
	s.settleAlone(plan)
	return record("Bootstrapped", plan, "Formed the cluster, with %s as the primary.", primary.Name)
}

func first(members []member, match func(member) bool) (member, bool) {
	if i := slices.IndexFunc(members, match); i >= 0 {
		return members[i], true
	}
	return member{}, false
}

// order compares two things by a property: the one that has it sorts first.
func order(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
