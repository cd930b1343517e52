package fleet

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// Lengths in bytes.
const (
	maxPrevious = 64
	maxPin      = 120
	maxFailure  = 250
	maxMessage  = 1000
)

// summarise derives the counts, the phase and the conditions.
func (d *decision) summarise() {
	st := &d.status
	var all []v1alpha1.Target
	for i := range st.Stages {
		st.Stages[i].Counts = count(st.Stages[i].Targets)
		all = append(all, st.Stages[i].Targets...)
	}
	st.Counts, st.Stage = count(all), ""
	if i := d.current(); i >= 0 {
		st.Stage = st.Stages[i].Name
	}
	st.Phase, d.wait = d.phase()
	st.WaitingFor, st.ObservedGeneration = d.wait.column, d.update.Generation

	d.condition(wellknown.ConditionAccepted, st.PlanHash != "", d.wait.onlyIf(st.PlanHash == "", "Planned"))
	d.condition(wellknown.ConditionProgressing, st.Phase == v1alpha1.PhaseRunning, d.wait)
	d.condition(wellknown.ConditionDegraded, st.Phase == v1alpha1.PhaseHalted, d.wait.onlyIf(st.Phase == v1alpha1.PhaseHalted, "NotHalted"))
	d.condition("Ready", st.Phase == v1alpha1.PhaseSucceeded, wait{reason: string(st.Phase)})
	stalled := d.stalled()
	retriesPlan := st.Phase == v1alpha1.PhaseRefused && !stalled
	reconciling := st.Phase == v1alpha1.PhaseRunning || retriesPlan
	d.condition(wellknown.ConditionReconciling, reconciling, d.wait.onlyIf(reconciling, string(st.Phase)))
	d.condition(wellknown.ConditionStalled, stalled, d.wait.onlyIf(stalled, string(st.Phase)))

	if st.Phase != d.update.Status.Phase && st.Phase != v1alpha1.PhaseRunning && st.Phase != v1alpha1.PhasePlanned {
		d.events = append(d.events, event{
			reason: string(st.Phase), message: d.wait.message,
			warning: st.Phase != v1alpha1.PhaseSucceeded && st.Phase != v1alpha1.PhasePaused,
		})
	}
}

// stalled reports whether the update has ended short of success, or is stopped
// by something that its spec did not ask for and no retry will mend.
func (d *decision) stalled() bool {
	switch d.status.Phase {
	case v1alpha1.PhaseHalted, v1alpha1.PhaseRejected, v1alpha1.PhaseAborted:
		return true
	case v1alpha1.PhaseRefused:
		return d.wait.reason != reasonCannotPlan
	}
	return false
}

func (d *decision) phase() (v1alpha1.Phase, wait) {
	st, state := &d.status, d.update.Spec.State
	counts := describe(st.Counts)
	switch {
	case st.Phase == v1alpha1.PhaseSucceeded:
		return st.Phase, wait{"Succeeded", "", fmt.Sprintf("Every stage is over: %s.", counts)}
	case st.Phase == v1alpha1.PhaseAborted:
		return st.Phase, wait{"Aborted", "", fmt.Sprintf("Aborted: %s. Nothing is rolled back.", counts)}
	case st.Phase == v1alpha1.PhaseRejected:
		by := d.rejection()
		return st.Phase, wait{"Rejected", "", fmt.Sprintf("%s rejected it %s: %s. Nothing is rolled back.", by.Approver, place(by.Gate), counts)}
	case st.PlanHash == "":
		return v1alpha1.PhaseRefused, d.wait
	case st.Halt != nil:
		return v1alpha1.PhaseHalted, wait{st.Halt.Reason, "resume", fmt.Sprintf(
			"%s Nothing is rolled back. To go on: kubectl annotate --overwrite fleetupdate %s %s=$(date +%%s)", st.Halt.Message, d.update.Name, v1alpha1.AnnotationResume)}
	case state == v1alpha1.StatePlan:
		return v1alpha1.PhasePlanned, wait{"Planned", "state: Run", fmt.Sprintf("The plan has %s. Write state: Run to start it.", counts)}
	case state == v1alpha1.StatePause:
		return v1alpha1.PhasePaused, wait{"Paused", "state: Run", "No target is started. Write state: Run to go on."}
	case d.writeErr != nil:
		return v1alpha1.PhaseRunning, wait{"CannotWrite", "API server", sentence(d.writeErr)}
	}
	return v1alpha1.PhaseRunning, d.wait
}

func (w wait) onlyIf(holds bool, otherwise string) wait {
	if holds {
		return w
	}
	return wait{reason: otherwise}
}

func (d *decision) condition(kind string, holds bool, w wait) {
	meta.SetStatusCondition(&d.status.Conditions, metav1.Condition{
		Type: kind, Status: truth(holds), Reason: cmp.Or(w.reason, "Running"), Message: clip(w.message, maxMessage),
		ObservedGeneration: d.update.Generation, LastTransitionTime: *d.stamp(),
	})
}

func truth(holds bool) metav1.ConditionStatus {
	if holds {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}

func count(targets []v1alpha1.Target) v1alpha1.Counts {
	var n v1alpha1.Counts
	of := map[v1alpha1.TargetState]*int32{
		v1alpha1.TargetPending: &n.Pending, v1alpha1.TargetStarting: &n.Updating, v1alpha1.TargetUpdating: &n.Updating,
		v1alpha1.TargetUpdated: &n.Updated, v1alpha1.TargetPinned: &n.Pinned, v1alpha1.TargetFailed: &n.Failed,
		v1alpha1.TargetSkipped: &n.Skipped, v1alpha1.TargetGone: &n.Gone,
	}
	for _, t := range targets {
		n.Total++
		*of[t.State]++
	}
	return n
}

// describe leaves out the counts that are zero.
func describe(n v1alpha1.Counts) string {
	var parts []string
	names := []string{"updated", "updating", "pending", "pinned", "failed", "skipped", "gone"}
	for i, number := range []int32{n.Updated, n.Updating, n.Pending, n.Pinned, n.Failed, n.Skipped, n.Gone} {
		if number > 0 {
			parts = append(parts, fmt.Sprint(number, " ", names[i]))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no targets")
}

func sentence(err error) string {
	s := strings.TrimSuffix(err.Error(), ".") + "."
	return strings.ToUpper(s[:1]) + s[1:]
}

func clip(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most-3], "") + "..."
}
