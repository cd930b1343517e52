package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

// replan is how long a refusal stands, for its cause may be outside the spec.
const replan = time.Minute

const reasonCannotPlan = "CannotPlan"

// A Reconciler carries out FleetUpdates, and judges the approvals that name them.
type Reconciler struct {
	// Client writes, and reads from the cache.
	Client client.Client
	Live   client.Reader
	Events events.EventRecorder
	Now    func() time.Time
	// Judge may be nil.
	Judge Judge

	watch watcher
	// trustFrom is the snapshot's.
	trustFrom func() time.Time
	// patience is how long the targets' progress may go unstored.
	patience time.Duration
	drafts   sync.Map
	// holding lets one update at a time see what is free, and take it.
	holding sync.Mutex
}

// Reconcile takes the next step of one FleetUpdate.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	wake, err := r.pass(ctx, req.Name)
	switch {
	case kerrors.IsConflict(err):
		return ctrl.Result{RequeueAfter: time.Nanosecond}, nil
	case err != nil || wake.IsZero():
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: max(wake.Sub(r.Now()), time.Nanosecond)}, nil
}

func (r *Reconciler) pass(ctx context.Context, name string) (wake time.Time, err error) {
	dr, err := r.open(ctx, name)
	if err != nil {
		return wake, err
	}
	s := snapshot{update: dr.working(), now: r.Now(), trustFrom: r.trustFrom()}
	// The cache only says whether to look: it may not show a verdict yet.
	if s.approvals, err = unjudged(ctx, r.Client, name); len(s.approvals) > 0 {
		s.approvals, err = unjudged(ctx, r.Live, name)
	}
	switch fu := s.update; {
	case err != nil:
		return wake, err
	case fu.UID == "":
		r.forget(name)
		d := &decision{snapshot: s}
		d.judgeApprovals()
		return wake, r.writeVerdicts(ctx, d.verdicts, false)
	case fu.Status.Phase.Final() || fu.Spec.State == v1alpha1.StateAbort:
		if err = r.commit(ctx, dr, decide(s)); err == nil {
			r.forget(name)
		}
		return wake, err
	case fu.Status.StartTime == nil && fu.Status.SpecHash != specHash(fu.Spec):
		return r.replan(ctx, dr, s)
	}
	return r.run(ctx, dr, s)
}

func (r *Reconciler) forget(name string) {
	r.watch.forget(name)
	r.drafts.Delete(name)
}

func unjudged(ctx context.Context, from client.Reader, update string) ([]v1alpha1.FleetApproval, error) {
	all := &v1alpha1.FleetApprovalList{}
	if err := from.List(ctx, all, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("cannot list the approvals: %w", err)
	}
	return slices.DeleteFunc(all.Items, func(a v1alpha1.FleetApproval) bool {
		return a.Spec.FleetUpdate != update || len(a.Status.Conditions) > 0
	}), nil
}

// replan stores a plan or a refusal, in place of any earlier one.
func (r *Reconciler) replan(ctx context.Context, dr *draft, s snapshot) (time.Time, error) {
	r.watch.forget(s.update.Name)
	d := &decision{snapshot: s}
	d.judgeApprovals()
	plan, err := r.plan(ctx, s.update)
	d.now = r.Now()
	wake := d.now
	if no, ok := errors.AsType[refusalError](err); ok {
		d.wait, wake, err = wait{no.reason, "", no.message}, d.now.Add(replan), nil
	} else if err != nil {
		d.wait = wait{reasonCannotPlan, "API server", sentence(err)}
	} else {
		d.status = plan
	}
	d.status.Conditions = slices.Clone(s.update.Status.Conditions)
	d.summarise()
	if d.status.PlanHash != "" {
		d.note("Planned", "Plan %s has %d stages: %s.", plan.PlanHash, len(plan.Stages), describe(d.status.Counts))
	}
	return wake, errors.Join(err, r.commit(ctx, dr, d))
}

// run decides, and writes the one target that this starts, if any.
func (r *Reconciler) run(ctx context.Context, dr *draft, s snapshot) (wake time.Time, err error) {
	if s.rollout, err = parse(s.update, s.now); err != nil {
		return wake, err
	}
	// A crash or an error has left it open whether these were written. One that
	// was not must pass the gates again.
	for _, t := range targets(&dr.status) {
		if t.State == v1alpha1.TargetStarting && s.writeErr == nil && !slices.Contains(s.update.Spec.Skip, t.Ref()) {
			s.writeErr = r.attempt(ctx, dr, s, t, nil)
		}
	}
	d, err := r.step(ctx, dr, s)
	switch {
	case err != nil:
		return wake, err
	case d.status.Phase.Final():
		r.forget(s.update.Name)
		return wake, nil
	case d.next == nil:
		return d.wake, errors.Join(d.readErr, d.writeErr)
	}
	// An error comes up again in the next pass, which shows it.
	return s.now, r.attempt(ctx, dr, s, d.next, d.mayWrite)
}

// attempt tries a target of the draft, and notes the outcome there.
func (r *Reconciler) attempt(ctx context.Context, dr *draft, s snapshot, t *v1alpha1.Target, may func(*object) bool) error {
	out, err := r.try(ctx, *t, s.change, may)
	s.now = r.Now()
	if err == nil {
		d := &decision{snapshot: s}
		d.record(t, out)
		dr.events = append(dr.events, d.events...)
	}
	return err
}

// step observes, decides and commits.
func (r *Reconciler) step(ctx context.Context, dr *draft, s snapshot) (d *decision, err error) {
	look := func(from client.Reader, live bool) error {
		all := &v1alpha1.FleetUpdateList{}
		if s.update.Status.StartTime == nil {
			if err := from.List(ctx, all, client.UnsafeDisableDeepCopy); err != nil {
				return fmt.Errorf("cannot list the FleetUpdates: %w", err)
			}
		}
		s.objects, s.namespaces, s.readErr = r.observe(ctx, s, live)
		s.others, s.now = all.Items, r.Now()
		d = decide(s)
		return nil
	}
	if err := look(r.Client, false); err != nil {
		return nil, err
	}
	if d.needsLiveRead() {
		if s.update.Status.StartTime == nil {
			r.holding.Lock()
			defer r.holding.Unlock()
		}
		if s.approvals, err = unjudged(ctx, r.Live, s.update.Name); err != nil {
			return nil, err
		}
		if err := look(r.Live, true); err != nil {
			return nil, err
		}
	}
	return d, r.commit(ctx, dr, d)
}
