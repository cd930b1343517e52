package topology

// Links are a listener's connections, one to each member. A link is to one pod at
// one address, so that nothing heard from a pod is taken to come from its successor.
type Links[L interface{ Close() }] struct{ open map[string]link[L] }

type link[L any] struct {
	uid, ip string
	to      L
}

// Follow dials the members that have no link, and closes every link that is not to
// one of them. It reports whether it did either.
func (ls *Links[L]) Follow(members []Member, dial func(Member) L) (changed bool) {
	next := make(map[string]link[L], len(members))
	for _, m := range members {
		l, ok := ls.open[m.Name]
		if ok && l.uid == m.UID && l.ip == m.IP {
			delete(ls.open, m.Name)
		} else {
			l, changed = link[L]{m.UID, m.IP, dial(m)}, true
		}
		next[m.Name] = l
	}
	changed = changed || len(ls.open) > 0
	ls.Close()
	ls.open = next
	return changed
}

// To returns the link to a member that is followed.
func (ls *Links[L]) To(name string) L { return ls.open[name].to }

// Close closes every link. The next Follow dials anew.
func (ls *Links[L]) Close() {
	for _, l := range ls.open {
		l.to.Close()
	}
	ls.open = nil
}
