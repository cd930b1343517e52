package control

import (
	"fmt"
	"slices"

	"holdfast.dev/holdfast/internal/controller/disruption"
)

// A restart is a member that is marked to go down, in its cluster.
type restart struct {
	Snapshot

	it Member
}

var restartGuards = []disruption.Guard[restart]{
	{Name: "ItIsNotDowngraded", Holds: itIsNotDowngraded},
	{Name: "ThePrimaryServes", Holds: thePrimaryServes},
	{Name: "EveryOtherMemberIsUp", Holds: everyOtherMemberIsUp},
	{Name: "TheOthersServeWithoutIt", Holds: theOthersServeWithoutIt},
	{Name: "AReplicaCanTakeOver", Holds: aReplicaCanTakeOver},
	{Name: "NoCloneDependsOnIt", Holds: noCloneDependsOnIt},
}

// otherReplicas are those that stay and can work.
func (r restart) otherReplicas() []Member {
	return r.membersWhere(func(m Member) bool {
		isOtherReplica := m.Name != r.it.Name && !r.IsPrimary(m)
		return isOtherReplica && !m.Leaving && !r.awaitsUpgrade(m)
	})
}

// hasRelief reports whether the member must hand its work to another before it goes down.
// A member that can be cloned only after this one's upgrade cannot take the work, so a
// restart does not wait for it. A removal waits all the same, or the data would go with it.
func (r restart) hasRelief() bool {
	others := r.membersWhere(func(m Member) bool { return m.Name != r.it.Name })
	if r.it.Mark.Action != disruption.Remove {
		others = slices.DeleteFunc(others, r.awaitsUpgrade)
	}
	return len(others) > 0
}

// itIsNotDowngraded covers a spec and a record that were both restored from
// before an upgrade, when only the members know of it.
func itIsNotDowngraded(r restart) (bool, string) {
	return r.it.Mark.Action == disruption.Remove || !r.specCannotOpen(r.it),
		fmt.Sprintf("it runs %[1]s %[2]s, and %[3]s cannot open its data. Set version to %[2]s.", r.Driver.Engine, r.it.Version, r.Spec.Version)
}

func thePrimaryServes(r restart) (bool, string) {
	mayHavePlan := func(m Member) bool {
		mayBeWorking := m.Started && !m.Answers
		return m.storedPlan() != nil || mayBeWorking
	}
	// With no plan anywhere there is no data. A member that cannot start must then be
	// free to restart, since the bootstrap waits for it.
	neverFormed := r.Plan == nil && !r.anyMember(mayHavePlan)
	return neverFormed || r.primaryRuns(), "the cluster has no working primary."
}

func everyOtherMemberIsUp(r restart) (bool, string) {
	if r.Plan == nil || !r.wouldBeMissed() {
		return true, ""
	}
	for _, m := range r.otherReplicas() {
		if !r.works(m) || m.Unresponsive || m.stopping() {
			return false, r.trouble(m)
		}
	}
	return true, ""
}

func (r restart) wouldBeMissed() bool {
	couldJoin := r.it.Seeded && r.couldFollow(r.it)
	return r.IsListed(r.it) || r.IsPrimary(r.it) || couldJoin
}

func aReplicaCanTakeOver(r restart) (bool, string) {
	if !r.IsPrimary(r.it) || !r.hasRelief() {
		return true, ""
	}
	return r.Plan.Switchover != nil || len(r.switchoverTargets()) > 0,
		"it is the primary, and no replica is attached and close enough behind to take over."
}

func noCloneDependsOnIt(r restart) (bool, string) {
	return r.Plan == nil || !r.donatesTo(r.it, func(m Member) bool { return !m.Leaving }), "another member is being cloned from it."
}
