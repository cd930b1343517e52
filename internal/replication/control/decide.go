package control

import (
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A ClusterState says what a cluster needs first. docs/replication.md defines each.
type ClusterState int

// The states.
const (
	// Forming has no plan yet.
	Forming ClusterState = iota
	// FailingOver has the old primary fenced, and no successor yet.
	FailingOver
	// PrimaryLost has a primary that is known to be unable to serve.
	PrimaryLost
	// SwitchingOver has the Service moving to a replica, and then the primary closing for writes.
	SwitchingOver
	// PrimaryUnreachable has a primary that does not answer, and may still be serving.
	PrimaryUnreachable
	// Serving has a working primary.
	Serving
)

// ClusterState returns the state that the cluster is in.
func (s Snapshot) ClusterState() ClusterState {
	switch {
	case s.Plan == nil:
		return Forming
	case s.Plan.Phase == wire.Fencing:
		return FailingOver
	case s.whyPrimaryIsLost() != "":
		return PrimaryLost
	case !s.primaryRuns():
		return PrimaryUnreachable
	case s.Plan.Switchover != nil:
		return SwitchingOver
	}
	return Serving
}

// Decide returns the one thing to do next for the cluster in s.
func Decide(s Snapshot) Decision {
	if s.Spec.Paused {
		paused := func() Decision {
			return wait("Paused", "The cluster is paused: nothing fails over, rejoins or restarts. Remove spec.paused to go on.")
		}
		return topology.First(paused, s.exemptWhilePaused)
	}
	if d := s.checkRecord(); d.Acts() || d.Wait != nil {
		return d
	}
	// These are in the order in which clients wait for them.
	return topology.First(s.securePrimary, s.publish, s.maintain, s.label, s.disrupt, s.backUp, s.drill)
}

// securePrimary returns the next step towards a primary that takes writes.
func (s Snapshot) securePrimary() Decision {
	switch s.ClusterState() {
	case Forming:
		return s.bootstrap()
	case FailingOver:
		if s.site().State == wire.Recopying {
			return s.continueRecopy()
		}
		if s.lastUpgrade().Converting {
			return s.continueConversion()
		}
		return s.chooseSuccessor()
	case PrimaryLost:
		return topology.First(func() Decision { return s.fence(s.whyPrimaryIsLost()) }, s.abandonSwitchover)
	case PrimaryUnreachable:
		return topology.First(s.awaitPrimary, s.abandonSwitchover)
	case SwitchingOver:
		return s.continueSwitchover()
	default:
		return Decision{}
	}
}

// maintain returns the next change to the plan of a cluster that has its primary.
func (s Snapshot) maintain() Decision {
	if s.ClusterState() != Serving {
		return Decision{}
	}
	return topology.First(s.keepSyncReplicas, s.switchOver, s.cloneMembers, s.follow, s.dropNeedlessConsent, s.upgrade)
}
