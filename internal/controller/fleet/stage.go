package fleet

import (
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

// longestBackOff is the kubelet's. A target that has been steady for less may be
// between two crashes.
const longestBackOff = 5 * time.Minute

// current is the first stage that is not over, or -1.
func (d *decision) current() int {
	return slices.IndexFunc(d.status.Stages, func(s v1alpha1.StageStatus) bool { return s.EndTime == nil })
}

// advance passes every gate that is open, and starts the targets that may start.
func (d *decision) advance() {
	d.status.AwaitedApproval = nil
	for i := d.current(); i >= 0; i = d.current() {
		s, n := d.stages[i], count(d.status.Stages[i].Targets)
		needsEvidence := !s.AllowEmpty && !d.status.Stages[i].Waived && i < len(d.stages)-1
		switch {
		case s.Approval && !d.approved(s, v1alpha1.Before):
			return
		case n.Pending+n.Updating > 0:
			d.start(i, n)
			return
		case n.Updated == 0 && needsEvidence:
			d.status.Halt = &v1alpha1.Halt{Reason: reasonNothingUpdated, Message: fmt.Sprintf("No target of stage %s has the change, so nothing shows that the change works.", s.Name)}
			return
		case !d.passed(i, n) || !d.updatedAreWell(0) || !d.trusted():
			return
		}
		d.status.Stages[i].EndTime = d.stamp()
		d.note(eventStageFinished, "Stage %s is over: %s.", s.Name, describe(n))
	}
	d.end(v1alpha1.PhaseSucceeded)
}

func (d *decision) trusted() bool {
	if d.due(d.trustFrom) {
		return true
	}
	d.wait = wait{"ProviderStarting", "provider", "The provider has just started, and lets the targets' status catch up."}
	return false
}

// start picks the stage's next target, if a slot is free.
func (d *decision) start(i int, n v1alpha1.Counts) {
	s, st := d.stages[i], &d.status.Stages[i]
	st.HealthySince = nil
	hasFreeSlot := int(n.Updating) < s.concurrency(len(st.Targets))
	running := d.update.Spec.State == v1alpha1.StateRun && d.writeErr == nil
	if n.Pending > 0 && hasFreeSlot && running {
		if !d.trusted() || !d.updatedAreWell(i) || !d.windowIsOpen(s) {
			return
		}
		for j := 0; j < len(st.Targets) && d.next == nil; j++ {
			switch t := &st.Targets[j]; {
			case t.State != v1alpha1.TargetPending:
			case d.objects[t.UID].isStopped():
				// All its members would start on the change at once, with nothing to halt a bad one.
				d.move(t, v1alpha1.TargetSkipped, "it is stopped, so it is not changed")
				d.due(d.now.Add(time.Millisecond))
			case d.mayWrite(d.objects[t.UID].object):
				d.move(t, v1alpha1.TargetStarting, "")
				d.next = t
			default:
				d.wait = wait{"TargetUnhealthy", "health", fmt.Sprintf("%s is not changed while %s. List it in spec.skip to go on without it.", t.Ref(), d.objects[t.UID].problem)}
			}
		}
		if st.StartTime == nil && d.next != nil {
			st.StartTime = d.stamp()
			d.note(eventStageStarted, "Stage %s has started, with %d targets to change.", s.Name, n.Pending)
		}
	}
	if j := slices.IndexFunc(st.Targets, underWay); j >= 0 {
		t, why := &st.Targets[j], "it is being written"
		d.due(t.Since.Add(s.timeout)) // This only sets the time to wake.
		if t.State == v1alpha1.TargetUpdating {
			why = d.whyUnhealthy(t)
		}
		d.wait = wait{"Updating", "targets", fmt.Sprintf("Waiting for %s to go live with the change: %s.", t.Ref(), why)}
	}
}

func underWay(t v1alpha1.Target) bool {
	return t.State == v1alpha1.TargetStarting || t.State == v1alpha1.TargetUpdating
}

// mayWrite leaves an ill target alone, for the change would get the blame, or make it worse.
func (d *decision) mayWrite(o *object) bool {
	return !o.isStopped() && (d.update.Spec.Targets.AllowUnhealthy || o.problem == "")
}

// updatedAreWell reports whether every target that has the change is still healthy.
// Those of the stages before steadyBefore must have been healthy for a while.
func (d *decision) updatedAreWell(steadyBefore int) bool {
	for i, t := range targets(&d.status) {
		if t.State != v1alpha1.TargetUpdated {
			continue
		}
		why := d.whyUnhealthy(t)
		if until := d.objects[t.UID].steadySince.Add(min(d.stages[i].soak, longestBackOff)); why == "" && i < steadyBefore && !d.due(until) {
			why = "it has only just recovered, and must stay well until " + clock(until)
		}
		if why != "" {
			d.wait = wait{"UpdatedTargetIll", "health", fmt.Sprintf("Nothing is started, because of %s in stage %s: %s.", t.Ref(), d.stages[i].Name, why)}
			return false
		}
	}
	return true
}

func (d *decision) windowIsOpen(s stage) bool {
	if s.window == nil || d.due(s.window.opens(d.now)) {
		return true
	}
	opens := clock(s.window.opens(d.now))
	d.wait = wait{"WindowClosed", "window at " + opens, fmt.Sprintf("The window of stage %s opens at %s.", s.Name, opens)}
	return false
}

// passed reports whether the gates after a stage are all open now.
func (d *decision) passed(i int, n v1alpha1.Counts) bool {
	s := d.stages[i]
	approved := func() bool { return !s.ApprovalAfter || d.approved(s, v1alpha1.After) }
	soaked := func() bool { return n.Updated == 0 || d.soaked(i) }
	switch s.Order {
	case v1alpha1.OrderSoakFirst:
		return soaked() && approved()
	case v1alpha1.OrderApprovalFirst:
		return approved() && soaked()
	default:
		// Both run, and what a person can do is shown.
		over := soaked()
		return approved() && over
	}
}

// soaked reports whether the stage's targets have all been well for its soak.
func (d *decision) soaked(i int) bool {
	s, st := d.stages[i], &d.status.Stages[i]
	before := st.HealthySince
	if st.HealthySince == nil && s.soak > 0 {
		st.HealthySince = roundUp(d.now)
	}
	for j := range st.Targets {
		t := &st.Targets[j]
		if t.State != v1alpha1.TargetUpdated {
			continue
		}
		if why := d.whyUnhealthy(t); why != "" {
			d.wait = wait{"UpdatedTargetIll", "health", fmt.Sprintf("Stage %s waits for %s to be well again: %s.", s.Name, t.Ref(), why)}
			st.HealthySince = nil
			if before != nil {
				d.events = append(d.events, event{reason: "SoakBroken", message: d.wait.message, warning: true})
			}
			return false
		}
		if steady := d.objects[t.UID].steadySince; s.soak > 0 && steady.After(st.HealthySince.Time) {
			st.HealthySince = roundUp(steady.Add(1))
		}
	}
	if s.soak == 0 {
		return true
	}
	until := st.HealthySince.Add(s.soak)
	message := fmt.Sprintf("Stage %s soaks until %s.", s.Name, clock(until))
	if !st.HealthySince.Equal(before) {
		d.note("SoakStarted", "%s", message)
	}
	if d.due(until) {
		return true
	}
	d.wait = wait{"Soaking", "soak until " + clock(until), message}
	return false
}

func clock(t time.Time) string { return t.UTC().Format(time.RFC3339) }
