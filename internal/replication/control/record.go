package control

import (
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// checkRecord compares the record with the plans on the members' volumes, which outrank it.
// They differ after the record was deleted, or the control plane was restored from a backup.
func (s Snapshot) checkRecord() Decision {
	holders := s.membersWhere(func(m Member) bool { return m.storedPlan() != nil && !s.isForeign(m) })
	if len(holders) == 0 {
		return s.doubtRestoredRecord()
	}
	newest := holders[0]
	for _, m := range holders {
		if newest.storedPlan().Precedes(m.storedPlan()) {
			newest = m
		}
	}
	onVolume := newest.storedPlan()
	latest := onVolume
	if s.Plan != nil && !s.Plan.Precedes(onVolume) {
		latest = s.Plan
	}
	for _, m := range holders {
		if !latest.Continues(m.storedPlan()) {
			return wait("HistoriesDisagree", "The volume of %s has known a primary that the rest of the cluster has not, so nothing is changed. "+
				"Decide which side has the right data, and delete the other's volumes and pods.", m.Name)
		}
	}
	if s.Plan == nil {
		// A member that does not answer may hold a newer plan than any that does.
		if m, ok := s.FirstMember(Member.silent); ok {
			return s.awaitMembers("The record is missing, and is rebuilt once every member has answered. " + s.trouble(m))
		}
	} else if isCurrent(s.Plan, onVolume) {
		return s.doubtRestoredRecord()
	}
	return asWarning(recordPlan("RebuiltRecord", onVolume.Next(), "The record was missing or out of date. Took epoch %d, with primary %s, from the volume of %s.",
		onVolume.Epoch, onVolume.Primary.Name, newest.Name))
}

// isCurrent reports whether the recorded plan is the newest. If two different plans have
// one serial, the volume's counts, since the members have acted on it.
func isCurrent(recorded, onVolume *wire.Plan) bool {
	return onVolume.Precedes(recorded) || recorded.Matches(onVolume)
}

// doubtRestoredRecord holds a failover that would rest on a record from a backup, while a
// member that may know of a later primary has not answered.
func (s Snapshot) doubtRestoredRecord() Decision {
	if !s.Restored || s.Plan == nil || s.primaryRuns() {
		return Decision{}
	}
	m, anySilent := s.FirstMember(Member.silent)
	if !anySilent || s.pendingConsent().allows == wire.ConsentLoss || s.Plan.Consent == wire.ConsentLoss {
		return Decision{}
	}
	return s.awaitMembers("The record was restored, and is trusted once every member has answered. " + s.trouble(m) + s.howToAcceptLoss())
}

// awaitMembers still lets a restart through, which may be what repairs the member.
func (s Snapshot) awaitMembers(message string) Decision {
	return topology.First(func() Decision { return wait("RebuildingRecord", "%s", message) }, s.disrupt)
}
