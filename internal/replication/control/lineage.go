package control

// MayDiffer reports whether a member's unlogged data may differ from the primary's, because
// one of the two has crashed with such data. Its logged data is sound, so it may follow and
// acknowledge until it is cloned.
func (s Snapshot) MayDiffer(m Member) bool {
	tells := func(m Member) bool { return m.running() && m.KnowsLineage }
	p := s.Primary()
	return tells(m) && tells(p) && m.Lineage != p.Lineage
}

// isNextToCloneForLineage reports whether such a member is to be cloned now. They take
// turns, so that enough are left to acknowledge.
func (s Snapshot) isNextToCloneForLineage(m Member) bool {
	if !s.MayDiffer(m) || len(s.donors(m)) == 0 {
		return false
	}
	left := s.membersWhere(func(other Member) bool {
		// Among those that may differ, the lowest name goes first.
		stays := !s.MayDiffer(other) || other.Name > m.Name
		return stays && s.isReplicating(other) && s.caughtUp(other)
	})
	return s.mayGoAsync() || len(left) >= s.Driver.Acks
}
