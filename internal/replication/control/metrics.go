package control

import (
	"time"

	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// failoverEndedBy returns the failover that d ends, if it ends one. Its start is
// in the record, so it may have been another provider's.
func (s Snapshot) failoverEndedBy(d Decision) (adapter.Failover, bool) {
	if !s.returnsToServing(d) || s.Plan.Phase != wire.Fencing {
		return adapter.Failover{}, false
	}
	if plannedRestart := d.Name == adapter.OutcomeResumed && s.Primary().StoppedCleanly; plannedRestart {
		return adapter.Failover{}, false
	}
	switch d.Name {
	case adapter.OutcomeFailedOver, adapter.OutcomeResumed, adapter.OutcomeAcceptedLoss:
		return adapter.Failover{Outcome: d.Name, Took: max(d.Action.Plan.Began.Sub(s.Plan.Began), 0)}, true
	}
	// A record that is rebuilt from the volumes tells of another provider's work.
	return adapter.Failover{}, false
}

// lastFailover is when the last automatic one ended, or zero.
func (s Snapshot) lastFailover() time.Time {
	if s.Plan == nil || len(s.Plan.Failovers) == 0 {
		return time.Time{}
	}
	return s.Plan.Failovers[len(s.Plan.Failovers)-1]
}

// returnsToServing reports whether d ends a failover or a switchover.
func (s Snapshot) returnsToServing(d Decision) bool {
	if s.Plan == nil || d.Action.Plan == nil {
		return false
	}
	return s.Plan.Phase != wire.Serving && d.Action.Plan.Phase == wire.Serving
}
