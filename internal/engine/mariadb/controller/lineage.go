package controller

import "slices"

// otherLineage reports whether a member's tables that are not InnoDB may differ
// from the primary's, because one of the two has crashed with them. Its InnoDB
// tables are sound, so it may follow and acknowledge until it is cloned.
func (s Snapshot) otherLineage(m member) bool {
	p := s.primary()
	bothTell := m.running() && m.Enforces && p.running() && p.Enforces
	return bothTell && m.Lineage != p.Lineage
}

// dueForItsLineage reports whether such a member is to be cloned now. They take
// turns, so that one is left to acknowledge.
func (s Snapshot) dueForItsLineage(m member) bool {
	if !s.otherLineage(m) || len(s.donors(m)) == 0 {
		return false
	}
	return s.mayGoAlone() || slices.ContainsFunc(s.members(), func(other member) bool {
		stays := !s.otherLineage(other) || other.Name > m.Name
		return stays && s.following(other) && s.caughtUp(other)
	})
}
