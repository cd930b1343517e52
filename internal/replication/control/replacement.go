package control

import "holdfast.dev/holdfast/internal/controller/topology"

// whyNeeded says why a member on a lost node must keep its volume. A primary that serves has
// every acknowledged write, so then no other member has the only copy of one.
func (s Snapshot) whyNeeded(pod topology.Member) string {
	m := s.member(pod.Name)
	switch {
	case m.Answers, m.untried() && m.IP != "":
		return "its agent may still be working"
	case s.IsPrimary(m):
		return "it is the primary, and no replica has taken over"
	case s.ClusterState() != Serving:
		return "there is no working primary, and it may have the only copy of a write"
	case s.IsListed(m) && s.Primary().isAcknowledged():
		return "it may still be acknowledging writes"
	}
	return ""
}

// isAcknowledged reports whether some replica works for a primary.
func (m Member) isAcknowledged() bool { return m.HasReplica && !m.LeaseNotRenewed && !m.writesWait() }
