package control

import (
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/controller/agentlink"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A Snapshot is all that a decision rests on.
type Snapshot struct {
	topology.State

	Driver Driver
	Want   Spec
	// Plan is the recorded one. It is nil before bootstrap, or if the record is lost.
	Plan *wire.Plan
	// Orders are what every agent should hold.
	Orders wire.Orders
	// Agents are by member name.
	Agents map[string]Contact
	// Routes are the ones in force.
	Routes Routes
	// ServiceAddress is the primary's Service's, inside the cluster.
	ServiceAddress string
	// Places are the destinations in Want.Backups, with their Secrets read.
	Places Places
	// ShownUnreachable names the members that the status already shows as not answering.
	ShownUnreachable []string

	// DrillPod is nil while there is none.
	DrillPod *DrillPod

	// secrets is for acting, and no decision reads it.
	secrets *backup.Secrets
	// defersBackups says that the spec has a backup, which Want leaves out until a promotion.
	defersBackups bool
}

// A Contact is what is known of one agent.
type Contact = agentlink.Contact[wire.Status]

// AllMembers returns every member, in order of ordinal.
func (s Snapshot) AllMembers() []Member {
	out := make([]Member, len(s.Members))
	for i, m := range s.Members {
		out[i] = s.withReport(m)
	}
	return out
}

func (s Snapshot) member(name string) Member {
	pod, _ := s.Member(name)
	return s.withReport(pod)
}

func (s Snapshot) withReport(pod topology.Member) Member {
	m := Member{Member: pod, Contact: s.Agents[pod.Name]}
	if m.Contact.Status != nil {
		m.Answers, m.Status = true, *m.Contact.Status
	}
	return m
}

func (s Snapshot) membersWhere(match func(Member) bool) (out []Member) {
	for _, pod := range s.Members {
		if m := s.withReport(pod); match(m) {
			out = append(out, m)
		}
	}
	return out
}

// FirstMember returns the first member that matches.
func (s Snapshot) FirstMember(match func(Member) bool) (Member, bool) {
	for _, pod := range s.Members {
		if m := s.withReport(pod); match(m) {
			return m, true
		}
	}
	return Member{}, false
}

func (s Snapshot) anyMember(match func(Member) bool) bool {
	_, found := s.FirstMember(match)
	return found
}

// Primary returns the member that the plan names. There must be a plan.
func (s Snapshot) Primary() Member { return s.member(s.Plan.Primary.Name) }

// IsPrimary reports whether the plan names m, whether or not m works.
func (s Snapshot) IsPrimary(m Member) bool { return s.Plan != nil && s.Plan.Primary.Name == m.Name }

// primaryRuns reports whether the very process that the plan names runs, and is not fenced.
func (s Snapshot) primaryRuns() bool {
	return s.Plan != nil && s.Primary().running() && s.Plan.IsPrimary(s.Primary().Identity)
}

// hasAppliedPlan reports whether a member has carried out the plan as it now stands.
func (s Snapshot) hasAppliedPlan(m Member) bool {
	return m.running() && s.inEpoch(m) && m.AppliedSerial == s.Plan.Serial
}

// inEpoch reports whether a member's facts are about this epoch's primary.
func (s Snapshot) inEpoch(m Member) bool {
	return m.storedPlan() != nil && m.storedPlan().Epoch == s.Plan.Epoch
}

// isForeign reports whether a member's volume is another cluster's.
func (s Snapshot) isForeign(m Member) bool {
	return s.Plan != nil && m.storedPlan() != nil && m.storedPlan().Cluster != s.Plan.Cluster
}

// hasOnlyClusterData reports whether a member runs and has not diverged. It may be behind, or empty.
func (s Snapshot) hasOnlyClusterData(m Member) bool {
	if !m.running() || s.isForeign(m) || s.hasOtherSeries(m) || s.hasOtherCopy(m) {
		return false
	}
	return s.Plan.Terms.Contains(m.Applied) && s.Plan.Terms.Contains(m.Received)
}

// IsListed reports whether the plan has a synchronous replica in a member's name. That
// one may be leaving, or be an earlier process.
func (s Snapshot) IsListed(m Member) bool {
	if s.Plan == nil {
		return false
	}
	_, listed := s.Plan.SyncReplica(m.Name)
	return listed
}

// isSyncReplica reports whether a member's present process is listed, and is not leaving.
func (s Snapshot) isSyncReplica(m Member) bool {
	return s.Plan != nil && m.running() && s.Plan.IsSyncReplica(m.Identity)
}

// isReplicating reports whether a member is a synchronous replica in good order.
func (s Snapshot) isReplicating(m Member) bool {
	attached := s.isSyncReplica(m) && s.inEpoch(m) && m.Connected
	return attached && m.sound() && !m.stopping()
}

// caughtUp reports whether a listed member has all that the primary had when it was listed.
func (s Snapshot) caughtUp(m Member) bool {
	r, _ := s.Plan.SyncReplica(m.Name)
	return m.Applied.Seq >= r.CatchUpTo
}

func (s Snapshot) cloning(m Member) bool {
	if s.Plan == nil {
		return false
	}
	_, ordered := s.Plan.Clone(m.Name)
	return ordered
}

// goingDown reports whether a member is being stopped, or is about to be.
func (s Snapshot) goingDown(m Member) bool { return m.stopping() || s.Relieved(m.Member) }
