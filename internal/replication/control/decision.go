package control

import (
	"fmt"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/record"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A Decision is the one thing to do next, or the reason to wait.
type Decision = topology.Decision[Action]

// An Action is a write. One that has a Plan or a Record has nothing else.
type Action struct {
	// Plan is to be recorded, in one write with the tokens that it answers.
	Plan    *wire.Plan
	Handled map[wellknown.Action]string
	// Record is to be written, with the plan as it is.
	Record *record.Record

	// Task is a write that needs no arguments.
	Task Task

	// Deliver names the members to send the orders to.
	Deliver []string
	// Routes are to be put in force.
	Routes *Routes
	// Roles are pod labels to set.
	Roles map[string]string
}

// A Task is one of the writes below.
type Task int

// The tasks.
const (
	MakeOwnKey Task = iota + 1
	LaunchDrill
	DeleteDrillPod
)

func wait(reason, format string, args ...any) Decision {
	return topology.Wait[Action](reason, format, args...)
}

// recordPlan is the decision to record a plan, with an event.
func recordPlan(name string, plan *wire.Plan, format string, args ...any) Decision {
	return Decision{Name: name, Event: fmt.Sprintf(format, args...), Action: Action{Plan: plan}}
}

func asWarning(d Decision) Decision {
	d.Warning = true
	return d
}

// answering has d mark a token as handled, unless the token is empty.
func answering(a wellknown.Action, token string, d Decision) Decision {
	if token != "" {
		d.Action.Handled = map[wellknown.Action]string{a: token}
	}
	return d
}

// noticeFor is how long most notices stay on the claim.
const noticeFor = 10 * time.Minute

// withNotice makes the event of d, which records a plan, a warning that also shows in Degraded.
func (s Snapshot) withNotice(reason string, lasts time.Duration, d Decision) Decision {
	d.Action.Plan.Notice = &wire.Notice{Reason: reason, Message: d.Event, Until: stamp(s.Now.Add(lasts))}
	return asWarning(d)
}

// stamp is a time as it reads back from the record.
func stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }
