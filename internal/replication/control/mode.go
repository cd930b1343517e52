package control

import "holdfast.dev/holdfast/internal/replication/wire"

func (s Snapshot) mayGoAsync() bool { return s.Want.BestEffort || s.Permanent() == 1 }

// modeWithoutReplicas is the mode for a primary that has too few synchronous replicas.
func (s Snapshot) modeWithoutReplicas(was wire.Mode) wire.Mode {
	switch {
	case s.Permanent() == 1, was == wire.SingleMember:
		return wire.SingleMember
	case s.Want.BestEffort:
		return wire.AsyncDegraded
	}
	return wire.Sync
}

// setFirstMode sets the mode of a new primary's term, once its replicas are listed.
func (s Snapshot) setFirstMode(next *wire.Plan) {
	if len(next.SyncReplicas) >= s.Driver.Acks {
		next.Mode = wire.Sync
		return
	}
	next.Mode = s.modeWithoutReplicas(next.Mode)
}

// adjustMode decides whether a serving primary waits for replicas, and says what changed.
func (s Snapshot) adjustMode(next *wire.Plan) string {
	tooFew := len(next.StayingReplicas()) < s.Driver.Acks
	if without := s.modeWithoutReplicas(next.Mode); tooFew && without.Async() && without != next.Mode {
		next.Mode = without
		return "The primary goes on without a replica."
	}
	// Until enough replicas have caught up, waiting for them would stop writes.
	caughtUp := s.membersWhere(func(m Member) bool {
		r, _ := next.SyncReplica(m.Name)
		return s.isReplicating(m) && next.IsSyncReplica(m.Identity) && m.Received.Seq >= r.CatchUpTo
	})
	noLongerAllowed := next.Mode == wire.AsyncDegraded && !s.mayGoAsync()
	canWait := next.Mode.Async() && len(caughtUp) >= s.Driver.Acks
	if canWait || noLongerAllowed {
		next.Mode = wire.SyncPending
		return "Commits wait for a replica again."
	}
	return ""
}
