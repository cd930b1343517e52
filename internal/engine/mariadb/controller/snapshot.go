// Package controller is the MariaDBTopology controller. It keeps a stream open to
// each member's agent, decides from a snapshot with no I/O, records the plan,
// and only then hands it to the agents. It runs no SQL, and knows no other
// engine and nothing of claims.
package controller

import (
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// A Snapshot is all that a decision rests on.
type Snapshot struct {
	topology.State

	BestEffort     bool
	ManualFailover bool
	// Plan is the recorded one. It is nil before bootstrap, or if the record is lost.
	Plan *wire.Plan
	// Orders are what every agent should hold: Plan, and the spec's part.
	Orders wire.Orders
	Agents map[string]Contact
	// Routes are the ones in force.
	Routes Routes
	// Backups are the spec's part in backups and restores.
	Backups Backups
	// ShownRisks is the message that the condition Degraded already has.
	ShownRisks string
}

// A Contact is what is known of one agent.
type Contact struct {
	// Status is nil unless its stream is live.
	Status *wire.Status
	// Failure says why there is none. It is empty during the first attempt.
	Failure string
	// Since is when the stream last broke.
	Since time.Time
	// Sending is the digest of orders that are on their way, or have just failed.
	Sending string
	// Refusal is why the last orders were not taken.
	Refusal string
}

// Routes say where the Services lead.
type Routes struct {
	// Primary is a pod's name, or empty for none.
	Primary string
	// ReadPrimary has the read Service lead there too.
	ReadPrimary bool
	// Drifted says that something else about a Service is not as it should be.
	Drifted bool
}

// A member is a pod together with its agent's report. Without a report the
// status is zero, which claims nothing.
type member struct {
	topology.Member

	Answers bool
	wire.Status
	Contact Contact
}

// held is the plan on the member's volume.
func (m member) held() *wire.Plan { return m.Plan }

// stopping asks both, for either may learn of it first.
func (m member) stopping() bool { return m.Terminating || m.Facts.Terminating }

func (m member) running() bool { return m.Answers && m.State == wire.Running }

// unheardFor is how long its agent has been known not to answer.
func (m member) unheardFor(now time.Time) time.Duration {
	if m.Answers {
		return 0
	}
	return now.Sub(m.Contact.Since)
}

func (s Snapshot) member(name string) member {
	pod, _ := s.Member(name)
	m := member{Member: pod, Contact: s.Agents[name]}
	if m.Contact.Status != nil {
		m.Answers, m.Status = true, *m.Contact.Status
	}
	return m
}

func (s Snapshot) members() []member {
	out := make([]member, len(s.Members))
	for i, m := range s.Members {
		out[i] = s.member(m.Name)
	}
	return out
}

func (s Snapshot) membersWhere(keep func(member) bool) []member {
	return slices.DeleteFunc(s.members(), func(m member) bool { return !keep(m) })
}

func (s Snapshot) primary() member { return s.member(s.Plan.Primary.Name) }

func (s Snapshot) isPrimary(m member) bool { return s.Plan != nil && s.Plan.Primary.Name == m.Name }

// primaryLeads reports whether the recorded primary is there, in its role.
func (s Snapshot) primaryLeads() bool {
	return s.Plan != nil && s.primary().running() && s.Plan.Leads(s.primary().Identity)
}

// obeyed reports whether a member has carried out the plan as it now stands.
func (s Snapshot) obeyed(m member) bool {
	return m.running() && m.Obeyed == s.Plan.Serial && m.held() != nil && m.held().Epoch == s.Plan.Epoch
}

// foreign reports whether a member's volume is another cluster's.
func (s Snapshot) foreign(m member) bool {
	return s.Plan != nil && m.held() != nil && m.held().Cluster != s.Plan.Cluster
}

// onHistory reports whether a member holds the cluster's data and nothing else.
func (s Snapshot) onHistory(m member) bool {
	h := s.Plan.History
	return m.running() && !s.foreign(m) && h.Contains(m.Applied) && h.Contains(m.Received)
}

// seated reports whether a member's present process has a seat to keep.
func (s Snapshot) seated(m member) bool {
	return s.Plan != nil && m.running() && s.Plan.Seated(m.Identity)
}

// inEpoch reports whether a member's facts are about this epoch's primary.
func (s Snapshot) inEpoch(m member) bool {
	return m.held() != nil && m.held().Epoch == s.Plan.Epoch
}

// following reports whether a member is a replica in good order.
func (s Snapshot) following(m member) bool {
	return s.seated(m) && s.inEpoch(m) && m.Connected && m.Broken == "" && !m.Unresponsive && !m.Stalled && !m.stopping()
}

// caughtUp reports whether a seated member has what it was seated for.
func (s Snapshot) caughtUp(m member) bool {
	seat, _ := s.Plan.Seat(m.Name)
	return m.Applied.Seq >= seat.From
}
