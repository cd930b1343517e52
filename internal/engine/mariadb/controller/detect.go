package controller

import (
	"slices"
)

// primaryLost says why the recorded primary can no longer serve, if it cannot.
// The provider's own failure to reach it is never enough.
func (s Snapshot) primaryLost() string {
	p := s.primary()
	switch {
	case !p.Answers && p.Contact.Failure != "" && s.replicasHearNothing():
		return "neither the provider nor its replicas can reach it"
	case !p.Answers:
		return ""
	case p.Volume != s.Plan.Primary.Volume:
		return "its volume is gone"
	case p.Process != s.Plan.Primary.Process:
		return "its mariadbd has exited"
	case p.Stalled:
		return "its server or its disk has stalled"
	case p.Unresponsive && s.replicasHearNothing():
		return "it answers neither its agent nor its replicas"
	case p.Blocked && !p.DiskFull && s.commitsAreStuck():
		return "its commits wait for an acknowledgement that cannot come"
	case (p.Suspended || p.Holding) && s.noReplicaCanAttach():
		return "its replicas cannot reach it"
	}
	return ""
}

func (s Snapshot) replicasHearNothing() bool {
	listeners := s.membersWhere(s.seated)
	return len(listeners) > 0 && !slices.ContainsFunc(listeners, func(m member) bool { return s.inEpoch(m) && !m.Silent })
}

// commitsAreStuck reports whether waiting longer cannot help a blocked primary.
func (s Snapshot) commitsAreStuck() bool {
	p, listeners := s.primary(), s.membersWhere(s.seated)
	if len(listeners) == 0 {
		// Waiting commits hold locks that a backup, or a new seat's account, needs.
		return len(s.Plan.Clones) > 0
	}
	// Either a replica has everything and its acknowledgement was lost with a
	// connection, or none can attach.
	return slices.ContainsFunc(listeners, func(m member) bool { return m.Connected && m.Idle && m.Received == p.Applied }) ||
		s.noReplicaCanAttach()
}

func (s Snapshot) noReplicaCanAttach() bool {
	listeners := s.membersWhere(s.seated)
	return len(listeners) > 0 && !slices.ContainsFunc(listeners, func(m member) bool { return m.Connected || !m.Cut })
}
