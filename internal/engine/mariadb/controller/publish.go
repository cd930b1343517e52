package controller

import (
	"slices"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// Values of the role label.
const (
	rolePrimary = "primary"
	roleReplica = "replica"
)

// publish hands the recorded plan to the agents and to the Services.
func (s Snapshot) publish() Step {
	var st Step
	if want := s.routes(); want != s.Routes {
		st.Name, st.Routes = "Publish", &want
	}
	if s.Plan == nil {
		if m, ok := s.founder(); ok && m.Orders != s.Orders.Digest && m.Contact.Sending != s.Orders.Digest {
			st.Name, st.Deliver = "Publish", []string{m.Name}
		}
		return st
	}
	for _, m := range s.members() {
		due := m.Answers && !s.foreign(m) && m.Orders != s.Orders.Digest && m.Contact.Sending != s.Orders.Digest
		if due && !s.awaitsAccount(m) {
			st.Name, st.Deliver = "Publish", append(st.Deliver, m.Name)
		}
	}
	return st
}

// awaitsAccount reports whether a member has a new seat that the primary has yet
// to admit. Holding that back also keeps the relay log, should the primary
// never take over.
func (s Snapshot) awaitsAccount(m member) bool {
	seat, _ := s.Plan.Seat(m.Name)
	knows := func(who member) bool {
		return who.held() != nil && slices.ContainsFunc(who.held().Seats, func(held wire.Seat) bool { return held.ID == seat.ID })
	}
	p := s.primary()
	return s.Plan.Phase == wire.Serving && s.seated(m) && !knows(m) && (!knows(p) || p.Obeyed != p.held().Serial)
}

// routes leave the Service on a lost primary until there is another: it cannot
// acknowledge, and a second change would wait for kube-proxy's next sync.
func (s Snapshot) routes() Routes {
	if s.Plan == nil {
		return Routes{Primary: s.Routes.Primary, ReadPrimary: s.Routes.ReadPrimary}
	}
	return Routes{Primary: s.Plan.Primary.Name, ReadPrimary: s.Plan.Lone}
}

// role returns the label that a member should have.
func (s Snapshot) role(m member) string {
	seat, hasSeat := s.Plan.Seat(m.Name)
	switch {
	case s.isPrimary(m):
		return rolePrimary
	case !hasSeat || seat.Leaving:
		return ""
	case !m.Answers && m.Role == roleReplica:
		// It stays for as long as its seat does.
		return roleReplica
	case !s.seated(m), !s.caughtUp(m), m.Shedding:
		return ""
	case m.Behind && s.primaryLeads():
		// With no primary to be behind, old reads are better than none.
		return ""
	case m.Role != roleReplica && !s.following(m):
		return ""
	}
	return roleReplica
}

// label keeps the role labels, by which the read Service selects.
func (s Snapshot) label() Step {
	var st Step
	if s.Plan == nil {
		return st
	}
	for _, m := range s.members() {
		role := s.role(m)
		if m.UID != "" && !m.Terminating && (role != m.Role || role != "" && m.Stale) {
			if st.Roles == nil {
				st.Name, st.Roles = "Label", map[string]string{}
			}
			st.Roles[m.Name] = role
		}
		if s.seated(m) && !s.caughtUp(m) {
			st.Recheck = catchUpPoll
		}
	}
	return st
}
