package control

// A failover needs its witnesses to answer. So it may be impossible when a replica
// is lost together with the primary, and the primary is best alone on its node.

func (s Snapshot) aloneOnItsNode(m Member) bool { return len(s.MembersOn(m.Node)) <= 1 }

// betterPlaced reports whether the primary's node is a reason to hand over to m.
func (s Snapshot) betterPlaced(m Member) bool {
	if m.Cordoned || m.Leaving {
		return false
	}
	p := s.Primary()
	endsSharing := !s.aloneOnItsNode(p) && s.aloneOnItsNode(m)
	return p.Cordoned || endsSharing
}

// nodeRisk says what the loss of a node with several members would cost.
func (s Snapshot) nodeRisk(node string) string {
	lost := len(s.MembersOn(node))
	switch {
	case s.Plan == nil:
		return ""
	case lost == s.Wanted():
		return "stop the service and take every copy of the data"
	case s.Primary().Node == node:
		return "stop the service, and could take the only copies of the latest writes"
	case lost == s.Wanted()-1 && !s.Want.BestEffort:
		return "stop writes, for no replica would be left to acknowledge them"
	}
	return ""
}
