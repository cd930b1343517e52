package control

import (
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A Member is a pod together with its agent's report. Without a report the
// status is zero, which claims nothing.
type Member struct {
	topology.Member

	Answers bool
	wire.Status
	Contact Contact
}

// storedPlan is the plan on the member's volume.
func (m Member) storedPlan() *wire.Plan { return m.Plan }

// stopping asks both Kubernetes and the agent, since either may learn of it first.
func (m Member) stopping() bool { return m.Terminating || m.Facts.Terminating }

func (m Member) running() bool { return m.Answers && m.State == wire.Running }

// responsive reports whether the server answers its own agent.
func (m Member) responsive() bool { return !m.Unresponsive && !m.Stalled }

// sound reports whether the server answers its agent, and its replication has not failed.
func (m Member) sound() bool { return m.responsive() && m.Broken == "" }

// unreachable reports whether the provider has tried the agent in vain.
func (m Member) unreachable() bool { return !m.Answers && m.Contact.Failure != "" }

// untried reports whether the provider's first attempt at the agent is still under way.
func (m Member) untried() bool { return !m.Answers && m.Contact.Failure == "" }

func (m Member) silent() bool { return !m.Answers }

// unheardFor is how long its agent has been known not to answer.
func (m Member) unheardFor(now time.Time) time.Duration {
	if m.Answers {
		return 0
	}
	return now.Sub(m.Contact.Since)
}

// writesWait reports whether a primary has had no acknowledgement for a while.
func (m Member) writesWait() bool { return m.CommitsBlocked || m.CommitsHeld || m.Suspended }

// prefer compares two things by a property: the one that has it sorts first.
func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// all is false if there are no members.
func all(members []Member, holds func(Member) bool) bool {
	return len(members) > 0 && !slices.ContainsFunc(members, func(m Member) bool { return !holds(m) })
}
