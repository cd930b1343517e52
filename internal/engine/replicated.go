package engine

import (
	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// ReplicatedActions are those of a database with one primary and its replicas.
var ReplicatedActions = map[wellknown.Action][]string{
	wellknown.ActionRestart:        nil,
	wellknown.ActionSwitchover:     {wellknown.ArgumentTo},
	wellknown.ActionAcceptDataLoss: nil,
	wellknown.ActionPromote:        nil,
	wellknown.ActionDemote:         nil,
	wellknown.ActionCompare:        nil,
	wellknown.ActionBackup:         nil,
	wellknown.ActionDrill:          nil,
	wellknown.ActionStartEmpty:     nil,
}

// ObserveReplicated reads the status of such a database.
func ObserveReplicated(t managed.TopologyObservation, r managed.ReplicationObservation) Observation {
	o := Observation{Leader: r.Primary}
	if len(t.Members) > 1 {
		o.LeaderNote = "the primary, after a switchover"
	}
	return o
}
