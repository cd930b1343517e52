package controller

import (
	"time"

	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// failoverEndedBy returns the failover that st ends, if it ends one. Its start is
// in the record, so it may have been another provider's.
func (s Snapshot) failoverEndedBy(st Step) (adapter.Failover, bool) {
	if s.Plan == nil || s.Plan.Phase != wire.Fencing || st.Plan == nil || st.Plan.Phase != wire.Serving {
		return adapter.Failover{}, false
	}
	if restarted := st.Name == adapter.OutcomeResumed && s.primary().StoppedCleanly; restarted {
		return adapter.Failover{}, false
	}
	switch st.Name {
	case adapter.OutcomeFailedOver, adapter.OutcomeResumed, adapter.OutcomeAcceptedLoss:
		return adapter.Failover{Outcome: st.Name, Took: max(st.Plan.Began.Sub(s.Plan.Began), 0)}, true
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

// movesPrimary reports whether st ends a failover or a switchover.
func (s Snapshot) movesPrimary(st Step) bool {
	return s.Plan != nil && s.Plan.Phase != wire.Serving && st.Plan != nil && st.Plan.Phase == wire.Serving
}
