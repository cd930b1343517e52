package control

import (
	"slices"

	"holdfast.dev/holdfast/internal/replication/wire"
)

// Values of the role label.
const (
	rolePrimary = "primary"
	roleReplica = "replica"
)

const stepPublish = "Publish"

// Routes say where the Services lead.
type Routes struct {
	// Primary is a pod's name, or empty for none.
	Primary string
	// ReadPrimary has the read Service lead there too.
	ReadPrimary bool
	// Epoch is that of the term for which they were set. It is stored on the Services.
	Epoch int64
	// Drifted says that something else about a Service is not as it should be.
	Drifted bool
}

// publish hands the recorded plan to the agents and to the Services.
func (s Snapshot) publish() Decision {
	var a Action
	if want := s.wantedRoutes(); want != s.Routes {
		a.Routes = &want
	}
	for _, m := range s.recipients() {
		if m.Orders != s.Orders.Digest && m.Contact.Sending != s.Orders.Digest {
			a.Deliver = append(a.Deliver, m.Name)
		}
	}
	if a.Routes == nil && a.Deliver == nil {
		return Decision{Recheck: s.hurryLeft()}
	}
	return Decision{Name: stepPublish, Action: a}
}

// recipients are the members that should have the orders now.
func (s Snapshot) recipients() []Member {
	if s.Plan == nil {
		return s.founders()
	}
	return s.membersWhere(func(m Member) bool {
		if !m.Answers || s.isForeign(m) {
			return false
		}
		isToldLater := s.awaitsAdmission(m) || s.canWaitForPlan(m)
		return !isToldLater
	})
}

// awaitsAdmission reports whether a member is newly listed, and the primary has yet to
// admit it. The member is told only afterwards. It could not connect sooner, and in trying
// it would drop what it has received and not applied, which matters if the primary fails.
func (s Snapshot) awaitsAdmission(m Member) bool {
	if s.Plan.Phase != wire.Serving || !s.isSyncReplica(m) {
		return false
	}
	if waitsByItself := m.KnowsLeases && s.Primary().KnowsLeases; waitsByItself && m.Applied == m.Received {
		// It has nothing to drop, and gets ready while the primary does.
		return false
	}
	listed, _ := s.Plan.SyncReplica(m.Name)
	knows := func(who Member) bool {
		stored := who.storedPlan()
		return stored != nil && slices.ContainsFunc(stored.SyncReplicas, func(r wire.SyncReplica) bool { return r.ID == listed.ID })
	}
	p := s.Primary()
	admitted := knows(p) && p.AppliedSerial == p.storedPlan().Serial
	return !knows(m) && !admitted
}

// wantedRoutes leave the Service on a lost primary until there is another. The lost one
// cannot acknowledge, and a second change would wait for kube-proxy's next sync.
func (s Snapshot) wantedRoutes() Routes {
	if s.Plan == nil {
		return Routes{Primary: s.Routes.Primary, ReadPrimary: s.Routes.ReadPrimary, Epoch: s.Routes.Epoch}
	}
	r := Routes{Primary: s.Plan.Primary.Name, ReadPrimary: s.Plan.Mode == wire.SingleMember, Epoch: s.Plan.TermEpoch()}
	if s.leadsToTarget() {
		r.Primary = s.Plan.Switchover.To
	}
	return r
}

// leadsToTarget reports whether the Service goes ahead of a switchover. It does once the
// target holds new clients, and has left the read Service.
func (s Snapshot) leadsToTarget() bool {
	if s.Plan.Switchover == nil {
		return false
	}
	to, underWay := s.member(s.Plan.Switchover.To), s.ClusterState() == SwitchingOver
	if s.Routes.Primary == to.Name {
		return underWay || s.Primary().untried()
	}
	holdsClients := to.KnowsLeases && s.hasAppliedPlan(to) && to.DroppingClients
	return underWay && holdsClients && to.Role != roleReplica
}

// role returns the label that a member should have.
func (s Snapshot) role(m Member) string {
	listed, isListed := s.Plan.SyncReplica(m.Name)
	switch {
	case s.IsPrimary(m):
		return rolePrimary
	case !isListed || listed.Leaving, s.Plan.SwitchesOverTo(m.Name):
		return ""
	case !m.Answers && m.Role == roleReplica:
		// It keeps its label for as long as it is listed.
		return roleReplica
	case !s.isSyncReplica(m), !s.caughtUp(m), m.DroppingClients:
		return ""
	case m.FarBehind && s.primaryRuns():
		// Without a primary it stays: old reads are then better than none.
		return ""
	case m.Role != roleReplica && !s.isReplicating(m):
		return ""
	}
	return roleReplica
}

// label keeps the role labels, by which the read Service selects.
func (s Snapshot) label() Decision {
	var d Decision
	if s.Plan == nil || s.isOpening() {
		return d
	}
	roles := map[string]string{}
	for _, m := range s.AllMembers() {
		role := s.role(m)
		// Setting a role also clears the mark of a volume that was left over from a scale-down.
		clearsStale := role != "" && m.Stale
		due := role != m.Role || clearsStale
		if due && m.UID != "" && !m.Terminating {
			roles[m.Name] = role
		}
		if s.isSyncReplica(m) && !s.caughtUp(m) {
			d.Recheck = catchUpPoll
		}
	}
	if len(roles) > 0 {
		d.Name, d.Action.Roles = "Label", roles
	}
	return d
}
