package controller

import (
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// neededMember says why a member on a lost node must keep its volume. A primary that
// serves has every acknowledged write, so no other member has the only copy of one.
// The member's seat goes with its pod, and the floor rises over what it acknowledged.
func (s Snapshot) neededMember(pod topology.Member) string {
	m := s.member(pod.Name)
	switch {
	case m.Answers, m.Contact.Failure == "" && m.IP != "":
		return "its agent may still be working"
	case s.isPrimary(m):
		return "it is the primary, and no replica has taken over"
	case !s.primaryLeads() || s.Plan.Phase != wire.Serving || s.primaryLost() != "":
		return "there is no working primary, and it may have the only copy of a write"
	case s.hasSeat(m) && s.primary().Followed && !s.primary().Unleased && !s.primary().writesWait():
		return "it may still be acknowledging writes"
	}
	return ""
}
