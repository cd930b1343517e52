// Package fleet moves one change across many claims and composite resources, in
// stages. It knows what a claim reports, and no engine.
//
// A FleetUpdate's status is its record: each gate and each stage's start is
// written there, by compare-and-swap, before anything follows from it. Start at decide.
package fleet

import (
	"fmt"
	"iter"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

// A snapshot is all that a decision rests on.
type snapshot struct {
	rollout

	now time.Time
	// trustFrom is when the targets' reports count again after the provider was
	// away, for it is the provider that keeps them current.
	trustFrom time.Time
	update    *v1alpha1.FleetUpdate
	// approvals name this update, and have not been judged.
	approvals []v1alpha1.FleetApproval
	// others are the other updates, while this one has not started.
	others []v1alpha1.FleetUpdate
	// objects are those of the targets' kinds. A target that is not here is gone.
	objects    map[types.UID]found
	namespaces namespaces
	// readErr says why there are no objects.
	readErr error
	// writeErr says why a write did not go through.
	writeErr error
}

type found struct {
	*object

	kind string
}

// A decision is the next status, and what to do around writing it.
type decision struct {
	snapshot

	status v1alpha1.FleetUpdateStatus
	// next points into status, at the target to write. The gates are looked at
	// again before the one after.
	next     *v1alpha1.Target
	verdicts []verdict
	events   []event
	wait     wait
	// wake is when time alone could change the decision, if it could.
	wake time.Time
}

// A wait is what an update waits for, as a reason, a column and a sentence.
type wait struct{ reason, column, message string }

const (
	eventStarted         = "Started"
	eventApprovalAwaited = "ApprovalAwaited"
	eventStageStarted    = "StageStarted"
	eventStageFinished   = "StageFinished"
)

type event struct {
	reason, message string
	warning         bool
	// target, if set, is where the event is shown.
	target *v1alpha1.Target
}

// decide returns the next step of an update that has a plan. It does no I/O.
func decide(s snapshot) *decision {
	d := &decision{snapshot: s, status: *s.update.Status.DeepCopy()}
	d.judgeApprovals()
	switch {
	case d.status.Phase.Final():
		return d
	case d.rejection() != nil:
		d.end(v1alpha1.PhaseRejected)
	case s.update.Spec.State == v1alpha1.StateAbort:
		d.end(v1alpha1.PhaseAborted)
	case s.readErr != nil:
		d.wait = wait{"CannotReadTargets", "API server", sentence(s.readErr)}
	default:
		d.noteDrift()
		d.resume()
		d.track()
		if d.takeHold() && d.status.Halt == nil {
			d.advance()
		}
		if d.status.Halt != nil {
			d.status.AwaitedApproval = nil
		}
	}
	d.summarise()
	return d
}

// needsLiveRead reports whether the decision takes hold of the targets, asks for an approval,
// or starts or ends a stage. Those must not be decided from a cache.
func (d *decision) needsLiveRead() bool {
	return slices.ContainsFunc(d.events, func(e event) bool {
		return slices.Contains([]string{eventStarted, eventApprovalAwaited, eventStageStarted, eventStageFinished}, e.reason)
	})
}

// takeHold reports whether the update holds its targets. It takes all at once,
// after any older update that wants one, so that no two wait for each other.
func (d *decision) takeHold() bool {
	if d.status.StartTime != nil || d.update.Spec.State != v1alpha1.StateRun {
		return d.status.StartTime != nil
	}
	wanted := map[types.UID]bool{}
	for _, t := range targets(&d.status) {
		wanted[t.UID] = !settled(t)
	}
	for _, other := range d.others {
		ahead := other.Spec.State == v1alpha1.StateRun && older(&other, d.update)
		comesFirst := other.Status.StartTime != nil || ahead
		if other.Status.Phase.Final() || !comesFirst {
			continue
		}
		for _, t := range targets(&other.Status) {
			if wanted[t.UID] && !settled(t) {
				d.wait = wait{"TargetHeld", other.Name, fmt.Sprintf("FleetUpdate %s holds %s. This one starts when that has ended or is aborted.", other.Name, t.Ref())}
				return false
			}
		}
	}
	d.status.StartTime = d.stamp()
	d.note(eventStarted, "Took hold of the targets.")
	return true
}

func older(a, b *v1alpha1.FleetUpdate) bool {
	if a.CreationTimestamp.Equal(&b.CreationTimestamp) {
		return a.Name < b.Name
	}
	return a.CreationTimestamp.Before(&b.CreationTimestamp)
}

// settled reports whether the update has nothing more to do with a target.
func settled(t *v1alpha1.Target) bool {
	return slices.Contains([]v1alpha1.TargetState{v1alpha1.TargetPinned, v1alpha1.TargetSkipped, v1alpha1.TargetGone}, t.State)
}

func (d *decision) end(phase v1alpha1.Phase) {
	d.status.Phase, d.status.EndTime, d.status.AwaitedApproval = phase, d.stamp(), nil
}

// targets yields every target with the index of its stage.
func targets(st *v1alpha1.FleetUpdateStatus) iter.Seq2[int, *v1alpha1.Target] {
	return func(yield func(int, *v1alpha1.Target) bool) {
		for i := range st.Stages {
			for j := range st.Stages[i].Targets {
				if !yield(i, &st.Stages[i].Targets[j]) {
					return
				}
			}
		}
	}
}

// due reports whether a time has come, and otherwise wakes the update then.
func (d *decision) due(t time.Time) bool {
	if !d.now.Before(t) {
		return true
	}
	if d.wake.IsZero() || t.Before(d.wake) {
		d.wake = t
	}
	return false
}

func (d *decision) stamp() *metav1.Time { return new(metav1.NewTime(d.now.Truncate(time.Second))) }

// roundUp is for the start of a period, which the API's whole seconds must not shorten.
func roundUp(t time.Time) *metav1.Time {
	return new(metav1.NewTime(t.Add(time.Second - 1).Truncate(time.Second)))
}

func (d *decision) note(reason, format string, args ...any) {
	d.events = append(d.events, event{reason: reason, message: fmt.Sprintf(format, args...)})
}
