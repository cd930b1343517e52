package statefulset

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/preflight"
)

// maxRounds bounds a pass. What is left brings another.
const maxRounds = 32

func kind(decide func(*snapshot) decision, now func() time.Time) adapter.Kind[*v1alpha1.StatefulSet] {
	return adapter.Kind[*v1alpha1.StatefulSet]{
		Object:        &v1alpha1.StatefulSet{},
		List:          &v1alpha1.StatefulSetList{},
		ReadFromCache: true,
		External: func(c adapter.Clients) managed.TypedExternalClient[*v1alpha1.StatefulSet] {
			return newExternal(c, decide, now)
		},
		Minor: func(mr *v1alpha1.StatefulSet) {
			at := &mr.Status.AtProvider
			at.Replicas, at.ReadyReplicas, at.UpdatedReplicas = 0, 0, 0
			if mr.GetCondition(wellknown.ConditionProgressing).Status == corev1.ConditionTrue {
				// In a roll this changes with every pod.
				mr.SetConditions(xpv2.Unavailable())
			}
		},
		Finalize: func(ctx context.Context, c adapter.Clients, mr *v1alpha1.StatefulSet) error {
			e := newExternal(c, decideOrphaning, now)
			e.resource = mr
			return e.finishBeforeOrphaning(ctx)
		},
	}
}

// external serves one pass over one resource.
type external struct {
	adapter.Clients
	adapter.NoDisconnect

	decide   func(*snapshot) decision
	now      func() time.Time
	resource *v1alpha1.StatefulSet
	// These keep what the pass has found out, for each of its snapshots.
	rejected   map[string]string
	complaints map[string]complaint
	reports    map[string]preflight.Report

	// seen and next are the last snapshot and what was decided on it.
	seen *snapshot
	next decision
}

func newExternal(c adapter.Clients, decide func(*snapshot) decision, now func() time.Time) *external {
	return &external{
		Clients: c, decide: decide, now: now,
		rejected: map[string]string{}, complaints: map[string]complaint{}, reports: map[string]preflight.Report{},
	}
}

// look takes a snapshot, and decides until the decision has no question left.
func (e *external) look(ctx context.Context, r client.Reader) error {
	s, err := read(ctx, e.Clients, r, e.resource, e.now())
	if err != nil {
		return err
	}
	s.rejected, s.reports = e.rejected, e.reports
	e.readComplaints(ctx, s)
	e.seen, e.next = s, e.decide(s)
	for len(e.next.questions) > 0 {
		for _, q := range e.next.questions {
			e.reports[q.key] = preflight.Checker{Client: e.Client, Live: e.Live}.Check(ctx, q.request)
		}
		e.next = e.decide(s)
	}
	return nil
}

// lookInCache looks without listing from the API server, and reports whether that was
// enough: when there is no step to take, or only a set to create where nothing
// is. A stale cache can thus delay a step until its next event, but never cause one.
func (e *external) lookInCache(ctx context.Context) (enough bool, err error) {
	deleting := e.resource.DeletionTimestamp != nil
	if !isOrdinary(e.resource) {
		if deleting {
			return false, nil
		}
		err := e.look(ctx, e.Client)
		return e.next.settled(), err
	}
	if err := e.look(ctx, e.nearby()); err != nil {
		return false, err
	}
	if deleting {
		// Only the API server can say that nothing is left.
		return len(e.next.steps) == 0 && len(e.next.waits) > 0, nil
	}
	return len(e.next.steps)+len(e.next.refusals) == 0 || e.seen.isBare(), nil
}

// lookAgain looks as closely as it must. After most steps the cache is known to be behind.
func (e *external) lookAgain(ctx context.Context, cacheMayDo bool) error {
	if cacheMayDo {
		if enough, err := e.lookInCache(ctx); enough || err != nil {
			return err
		}
	}
	if e.resource.DeletionTimestamp != nil && isOrdinary(e.resource) {
		return e.look(ctx, byName{e.nearby()})
	}
	return e.look(ctx, e.Live)
}

func (e *external) nearby() nearby {
	return nearby{cache: e.Client, live: e.Live, asked: &snapshot{resource: e.resource}}
}

func (e *external) Observe(ctx context.Context, mr *v1alpha1.StatefulSet) (managed.ExternalObservation, error) {
	e.resource = mr
	if err := e.lookAgain(ctx, true); err != nil {
		return managed.ExternalObservation{}, err
	}
	// Update can create a set where nothing is. It keeps the status, and so needs no dry run.
	updateCreates := e.seen.isBare() && kube.Allows(mr, xpv2.ManagementActionCreate) && kube.Allows(mr, xpv2.ManagementActionUpdate)
	absent := e.seen.running() == nil && !updateCreates
	if absent && mr.DeletionTimestamp == nil && kube.Allows(mr, xpv2.ManagementActionCreate) {
		e.tryCreate(ctx)
	}
	report(mr, e.seen, e.next)

	idle := len(e.next.steps) == 0
	if mr.DeletionTimestamp != nil {
		return managed.ExternalObservation{ResourceExists: !e.next.settled()}, nil
	}
	// A set that is refused counts as existing, or Create would be called in vain.
	return managed.ExternalObservation{ResourceExists: !absent || idle, ResourceUpToDate: idle}, nil
}

// tryCreate finds out in Observe whether the API server takes the set, because
// what Create writes into the status is lost. Other errors show in Create.
func (e *external) tryCreate(ctx context.Context) {
	if len(e.next.steps) == 0 {
		return
	}
	if p := newPlan(e.seen); p.desired != nil {
		if why, rejected := kube.Rejection(createNative(ctx, e.Client, p.desired, metav1.DryRunAll)); rejected {
			e.rejected[subjectSpec] = why
			e.next = e.decide(e.seen)
		}
	}
}

func (e *external) Create(ctx context.Context, _ *v1alpha1.StatefulSet) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, e.run(ctx)
}

func (e *external) Update(ctx context.Context, _ *v1alpha1.StatefulSet) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, e.runAndReport(ctx)
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.StatefulSet) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, e.runAndReport(ctx)
}

func (e *external) runAndReport(ctx context.Context) error {
	err := e.run(ctx)
	report(e.resource, e.seen, e.next)
	return err
}

// run takes steps until there are none, reading from the API server after each
// round, and stops early if the resource has changed.
func (e *external) run(ctx context.Context) error {
	if adapter.FromCache(ctx) && len(e.next.steps) > 0 {
		if current, err := e.isCurrent(ctx); !current {
			return err
		}
	}
	for range maxRounds {
		if len(e.next.steps) == 0 {
			break
		}
		if err := e.take(ctx, e.next.steps); err != nil {
			return err
		}
		if current, err := e.isCurrent(ctx); !current {
			return err
		}
		if err := e.lookAgain(ctx, e.seen.isBare()); err != nil {
			return err
		}
	}
	return nil
}

// isCurrent reports whether the API server has the resource as this pass does.
func (e *external) isCurrent(ctx context.Context) (bool, error) {
	now, err := kube.Find[v1alpha1.StatefulSet](ctx, e.Live, client.ObjectKeyFromObject(e.resource))
	return now != nil && now.ResourceVersion == e.resource.ResourceVersion, err
}

// take takes steps in order, up to the first that does not succeed.
func (e *external) take(ctx context.Context, steps []step) error {
	for _, st := range steps {
		err := st.do(ctx, e)
		if kube.Outdated(err) {
			break
		}
		e.Metrics.CountStep(v1alpha1.StatefulSetKind, st.name, err)
		if why, rejected := kube.Rejection(err); rejected && st.subject != "" {
			e.rejected[st.subject] = why
			break
		}
		if err != nil {
			return fmt.Errorf("step %s failed: %w", st, err)
		}
		if st.event != "" {
			e.Events.Event(e.resource, event.Normal(event.Reason(st.name), st.event))
		}
	}
	return nil
}

// finishBeforeOrphaning completes a recreate when the management policies say
// to leave the set behind: otherwise there would be pods and no set to leave.
func (e *external) finishBeforeOrphaning(ctx context.Context) error {
	if recordOf(e.resource) == nil || kube.Allows(e.resource, xpv2.ManagementActionDelete) {
		return nil
	}
	if err := e.look(ctx, e.Live); err != nil {
		return err
	}
	if err := e.run(ctx); err != nil {
		return err
	}
	if !e.next.settled() {
		return errors.New("a recreate of the StatefulSet must finish before it can be left behind")
	}
	return nil
}

func decideOrphaning(s *snapshot) decision {
	var d decision
	// A set that cannot be created, as in a namespace that is being deleted,
	// must not keep the resource for ever.
	_, rejected := s.rejected[subjectSuccessor]
	foreign := s.native != nil && !s.owner().Owns(s.native)
	if !rejected && !foreign {
		d.steps, _ = resumeRecreate(s, plan{}, &d)
	}
	return d
}
