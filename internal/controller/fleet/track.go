package fleet

import (
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

// Reasons of a halt.
const (
	reasonTargetFailed   = "TargetFailed"
	reasonNothingUpdated = "NothingUpdated"
)

// track brings each target's state up to date, and halts on one that has failed.
func (d *decision) track() {
	for i, t := range targets(&d.status) {
		o := d.objects[t.UID].object
		switch {
		case settled(t):
		case slices.Contains(d.update.Spec.Skip, t.Ref()):
			d.move(t, v1alpha1.TargetSkipped, "")
		case o == nil || o.DeletionTimestamp != nil:
			// Its owner may have deleted it because the change broke it.
			unhealthyWithChange := t.Generation > 0 && t.Since != nil
			if unhealthyWithChange && i < len(d.stages)-1 && d.status.Halt == nil {
				d.status.Halt = &v1alpha1.Halt{Reason: reasonTargetFailed, Message: t.Ref() + " was deleted while it had the change and was not healthy."}
			}
			d.move(t, v1alpha1.TargetGone, "")
		case o.isStopped() && d.isOnTrial(t, i):
			d.move(t, v1alpha1.TargetSkipped, "it was stopped with the change, before its stage had ended")
		case t.State == v1alpha1.TargetStarting && d.overdue(t, d.stages[i].timeout):
			d.move(t, v1alpha1.TargetFailed, fmt.Sprintf("it could not be written in %s", d.stages[i].timeout))
		case t.State == v1alpha1.TargetUpdating || t.State == v1alpha1.TargetUpdated:
			d.follow(t, o, d.stages[i].timeout)
		}
		if t.State == v1alpha1.TargetFailed && d.status.Halt == nil {
			d.status.Halt = &v1alpha1.Halt{Reason: reasonTargetFailed, Message: fmt.Sprintf("%s failed: %s.", t.Ref(), t.Message)}
		}
	}
}

// follow judges a target that has been written.
func (d *decision) follow(t *v1alpha1.Target, o *object, timeout time.Duration) {
	updated := t.State == v1alpha1.TargetUpdated
	why := d.whyUnhealthy(t)
	switch {
	case d.change.takenBack(t, o):
		// Its owner may have done that because the change broke it.
		t.Generation = 0
		d.move(t, v1alpha1.TargetFailed, "something has taken the change back")
	case why == "":
		d.move(t, v1alpha1.TargetUpdated, "")
	case t.Since == nil:
		t.Since = roundUp(d.now)
		d.due(t.Since.Add(timeout))
	case !d.overdue(t, timeout):
	case updated:
		d.move(t, v1alpha1.TargetFailed, fmt.Sprintf("it has been ill for %s: %s", timeout, why))
	default:
		d.move(t, v1alpha1.TargetFailed, fmt.Sprintf("it is not live with the change after %s: %s", timeout, why))
	}
}

func (c change) takenBack(t *v1alpha1.Target, o *object) bool {
	if o.Generation < t.Generation {
		return false // This copy is from before the write.
	}
	return !c.kept(o, t.State == v1alpha1.TargetUpdated) || c.remains(o) != t.Remains
}

// whyUnhealthy says why a target that has been written is no evidence for the change.
func (d *decision) whyUnhealthy(t *v1alpha1.Target) string {
	switch o := d.objects[t.UID].object; {
	case o.Generation < t.Generation:
		return "it has only just been written"
	case t.State == v1alpha1.TargetUpdated && o.isStopped():
		return ""
	case t.State == v1alpha1.TargetUpdated:
		return o.problem
	default:
		return d.change.lag(o)
	}
}

func (d *decision) overdue(t *v1alpha1.Target, timeout time.Duration) bool {
	return d.due(t.Since.Add(timeout)) && d.due(d.trustFrom)
}

// move puts a target in a state, and tells of it.
func (d *decision) move(t *v1alpha1.Target, to v1alpha1.TargetState, why string) {
	from := t.State
	t.State, t.Message, t.Since = to, clip(why, maxFailure), nil
	if to == v1alpha1.TargetStarting || to == v1alpha1.TargetUpdating {
		t.Since = roundUp(d.now)
	}
	worthAnEvent := to == v1alpha1.TargetFailed || settled(t)
	if to != from && worthAnEvent {
		message := fmt.Sprintf("%s is %s.", t.Ref(), to)
		if why != "" {
			message = fmt.Sprintf("%s is %s: %s.", t.Ref(), to, why)
		}
		d.events = append(d.events, event{reason: "Target" + string(to), message: message, warning: to == v1alpha1.TargetFailed})
	}
}

// record notes what a try has found.
func (d *decision) record(t *v1alpha1.Target, out outcome) {
	d.move(t, out.state, out.why)
	switch out.state {
	case v1alpha1.TargetUpdating:
		t.Generation, t.Remains = out.object.Generation, d.change.remains(out.object)
		if out.replaced != nil {
			t.Previous = clip(d.change.previous(out.replaced), maxPrevious)
			// On the target, where its owner looks.
			d.events = append(d.events, event{reason: "FleetUpdate", message: fmt.Sprintf("Changed by FleetUpdate %s.", d.update.Name), target: new(*t)})
		}
	case v1alpha1.TargetPinned:
		t.Message = clip(out.why, maxPin)
	}
}

// resume ends a halt when a person sets a new token.
// What failed is tried again, and its stage soaks again.
func (d *decision) resume() {
	token, halt := d.update.Annotations[v1alpha1.AnnotationResume], d.status.Halt
	token = clip(token, maxPin)
	if token == "" || token == d.status.Resumed {
		return
	}
	d.status.Resumed, d.status.Halt = token, nil
	if halt == nil {
		return
	}
	d.note("Resumed", "Resumed after a halt.")
	if halt.Reason == reasonNothingUpdated {
		d.status.Stages[d.current()].Waived = true
	}
	for i, t := range targets(&d.status) {
		if t.State != v1alpha1.TargetFailed {
			continue
		}
		d.status.Stages[i].EndTime, d.status.Stages[i].HealthySince = nil, nil
		if t.Generation == 0 {
			d.move(t, v1alpha1.TargetPending, "")
		} else {
			d.move(t, v1alpha1.TargetUpdating, "")
		}
	}
}

// isOnTrial reports whether a target has the change, and its stage is still judging it.
func (d *decision) isOnTrial(t *v1alpha1.Target, stage int) bool {
	hasChange := t.Generation > 0 && t.State != v1alpha1.TargetFailed
	return hasChange && d.status.Stages[stage].EndTime == nil
}
