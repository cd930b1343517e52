package controller

import (
	"fmt"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
	apirecord "holdfast.dev/holdfast/internal/record"
)

// A Step is the one thing to do next. With no Name there is nothing, and Wait
// may say what for.
type Step struct {
	Name    string
	Event   string
	Warning bool

	// Plan is to be recorded, in one write with the tokens that it answers.
	Plan    *wire.Plan
	Handled map[wellknown.Action]string
	// Deliver names the members to send the orders to.
	Deliver []string
	// Routes are to be put in force.
	Routes *Routes
	// Roles are pod labels to set.
	Roles map[string]string
	// Move is a step in the disruption handshake.
	Move *topology.Move
	// Record is to be written, with the plan as it is.
	Record *apirecord.Record

	Wait *condition.Finding
	// Recheck is when time alone, or a position, could change the decision.
	Recheck time.Duration
}

func (st Step) acts() bool { return st.Name != "" }

// or returns st if it acts, and otherwise next, with st's reason to wait first.
func (st Step) or(next func() Step) Step {
	if st.acts() {
		return st
	}
	out := next()
	if st.Wait != nil {
		out.Wait = st.Wait
	}
	if st.Recheck > 0 && (out.Recheck == 0 || st.Recheck < out.Recheck) {
		out.Recheck = st.Recheck
	}
	return out
}

func (st Step) after(d time.Duration) Step {
	st.Recheck = max(d, time.Millisecond)
	return st
}

func wait(reason, format string, args ...any) Step {
	return Step{Wait: &condition.Finding{Reason: reason, Message: fmt.Sprintf(format, args...)}}
}

func record(name string, plan *wire.Plan, format string, args ...any) Step {
	return Step{Name: name, Plan: plan, Event: fmt.Sprintf(format, args...)}
}

func (st Step) handling(a wellknown.Action, token string) Step {
	if token != "" {
		st.Handled = map[wellknown.Action]string{a: token}
	}
	return st
}

// noticeFor is how long a notice stays on the claim.
const noticeFor = 10 * time.Minute

// noticed makes the step's event a warning that also shows on the claim.
func (st Step) noticed(now time.Time, lasts time.Duration) Step {
	st.Warning, st.Plan.Notice = true, &wire.Notice{Reason: st.Name, Message: st.Event, Until: stamp(now.Add(lasts))}
	return st
}

// stamp is a time as it reads back from the record.
func stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// Decide returns the one thing to do next for the cluster in s.
func Decide(s Snapshot) Step {
	if s.Spec.Paused {
		return wait("Paused", "The cluster is paused: nothing fails over, rejoins or restarts. Remove spec.paused to go on.").or(s.vouchWhilePaused)
	}
	if st := reconcileRecord(s); st.acts() || st.Wait != nil {
		return st
	}
	// In the order in which clients wait for them.
	return govern(s).or(s.publish).or(s.maintain).or(s.label).or(s.disrupt).or(s.backUp)
}

// govern returns the next step towards a primary that takes writes.
func govern(s Snapshot) Step {
	if s.Plan == nil {
		return bootstrap(s)
	}
	if s.Plan.Phase == wire.Fencing {
		return chooseSuccessor(s)
	}
	if why := s.primaryLost(); why != "" {
		return fence(s, why)
	}
	switch {
	case !s.primaryLeads():
		return awaitPrimary(s)
	case s.Plan.Phase == wire.HandingOver:
		return completeHandover(s)
	}
	return Step{}
}

// maintain returns the next change to the plan of a cluster that has its primary.
func (s Snapshot) maintain() Step {
	if !s.primaryLeads() || s.Plan.Phase != wire.Serving || s.primaryLost() != "" {
		return Step{}
	}
	return keepAckSet(s).or(s.switchOver).or(s.cloneMembers).or(s.dropNeedlessConsent)
}
