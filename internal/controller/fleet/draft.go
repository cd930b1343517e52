package fleet

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// A draft is an update's status, with what its targets have done since that was
// stored. Storing a large plan costs the API server as much as ten targets do.
// A draft can be lost, for a target shows whether it was written.
type draft struct {
	stored   *v1alpha1.FleetUpdate
	storedAt time.Time
	// mayBeStale says that a write has failed, so stored may be out of date.
	mayBeStale bool

	status v1alpha1.FleetUpdateStatus
	events []event
}

// open returns an update's draft. That of one which does not exist has no UID.
func (r *Reconciler) open(ctx context.Context, name string) (*draft, error) {
	key, fu := client.ObjectKey{Name: name}, &v1alpha1.FleetUpdate{}
	v, _ := r.drafts.LoadOrStore(name, &draft{stored: fu.DeepCopy(), mayBeStale: true})
	dr, _ := v.(*draft)
	if err := r.Client.Get(ctx, key, fu); err == nil && dr.isCurrent(fu) {
		return dr, nil
	}

	fu = &v1alpha1.FleetUpdate{}
	if err := client.IgnoreNotFound(r.Live.Get(ctx, key, fu)); err != nil {
		return nil, fmt.Errorf("cannot read the FleetUpdate: %w", err)
	}
	if fu.UID != dr.stored.UID || !equality.Semantic.DeepEqual(fu.Status, dr.stored.Status) {
		*dr = draft{status: *fu.Status.DeepCopy()}
		active := fu.Status.EndTime == nil && fu.Spec.State != v1alpha1.StateAbort
		for i, t := range targets(&dr.status) {
			// A stage's start is stored before its first write.
			if t.State == v1alpha1.TargetPending && dr.status.Stages[i].StartTime != nil && active {
				t.State, t.Since = v1alpha1.TargetStarting, roundUp(r.Now())
			}
		}
	}
	dr.stored, dr.mayBeStale = fu, false
	return dr, nil
}

// isCurrent reports whether the draft is of the update that the cache has.
func (dr *draft) isCurrent(cached *v1alpha1.FleetUpdate) bool {
	sameSpec := cached.UID == dr.stored.UID && cached.Generation == dr.stored.Generation
	sameToken := cached.Annotations[v1alpha1.AnnotationResume] == dr.stored.Annotations[v1alpha1.AnnotationResume]
	return !dr.mayBeStale && sameSpec && sameToken
}

// working returns the update with the draft's status, whose targets it shares.
func (dr *draft) working() *v1alpha1.FleetUpdate {
	fu := *dr.stored
	fu.Status = dr.status
	return &fu
}

// commit makes a decision the draft, and stores that unless it can wait. An
// approval is refused before the status could open its gate, and accepted only
// once the status has it.
func (r *Reconciler) commit(ctx context.Context, dr *draft, d *decision) error {
	if err := r.writeVerdicts(ctx, d.verdicts, false); err != nil {
		return err
	}
	events, was := slices.Concat(dr.events, d.events), dr.stored.Status
	moved := d.status.Phase != was.Phase || d.status.ObservedGeneration != was.ObservedGeneration
	gateChanged := !equality.Semantic.DeepEqual(d.status.AwaitedApproval, was.AwaitedApproval)
	// What is worth an event on the update is worth storing.
	hasOwnEvent := slices.ContainsFunc(events, func(e event) bool { return e.target == nil })
	urgent := moved || gateChanged || hasOwnEvent
	unchanged := d.status.Counts == was.Counts && equality.Semantic.DeepEqual(d.status, was)
	// This is asked only of a change, because due sets the time to wake.
	cannotWait := func() bool { return urgent || d.due(dr.storedAt.Add(r.patience)) }
	if !unchanged && cannotWait() {
		fu := dr.stored.DeepCopy()
		fu.Status = *d.status.DeepCopy()
		if err := r.Client.Status().Update(ctx, fu); err != nil {
			dr.mayBeStale = true
			return fmt.Errorf("cannot write the status: %w", err)
		}
		dr.stored, dr.storedAt = fu, r.Now()
	}
	dr.status, dr.events = d.status, nil
	for _, e := range events {
		r.emit(dr.stored, e)
	}
	return r.writeVerdicts(ctx, d.verdicts, true)
}

// writeVerdicts writes the verdicts that count, or those that do not.
func (r *Reconciler) writeVerdicts(ctx context.Context, verdicts []verdict, counts bool) error {
	for _, v := range verdicts {
		if v.counts != counts {
			continue
		}
		status, c := &v.approval.Status, metav1.Condition{Reason: v.reason, Message: v.message, ObservedGeneration: v.approval.Generation}
		status.ObservedGeneration = v.approval.Generation
		c.Type, c.Status = wellknown.ConditionAccepted, truth(counts)
		meta.SetStatusCondition(&status.Conditions, c)
		c.Type, c.Status = wellknown.ConditionStalled, truth(!counts)
		meta.SetStatusCondition(&status.Conditions, c)
		if err := client.IgnoreNotFound(r.Client.Status().Update(ctx, v.approval)); err != nil {
			return fmt.Errorf("cannot write the verdict on %s: %w", v.approval.Name, err)
		}
	}
	return nil
}

func (r *Reconciler) emit(fu *v1alpha1.FleetUpdate, e event) {
	var about, related runtime.Object = fu, nil
	if t := e.target; t != nil {
		m, err := mappingOf(r.Client.RESTMapper(), t.Kind)
		if err != nil {
			return
		}
		apiVersion, kind := m.GroupVersionKind.ToAPIVersionAndKind()
		about, related = &corev1.ObjectReference{APIVersion: apiVersion, Kind: kind, Namespace: t.Namespace, Name: t.Name, UID: t.UID}, fu
	}
	kind := corev1.EventTypeNormal
	if e.warning {
		kind = corev1.EventTypeWarning
	}
	// Events that differ only in their note are folded into one, so the action does too.
	r.Events.Eventf(about, related, kind, e.reason, e.reason+"-"+hash(e.message)[:6], "%s", clip(e.message, maxMessage))
}
