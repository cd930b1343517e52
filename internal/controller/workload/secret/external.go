package secret

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// maxRounds bounds one pass. Every write wakes the resource again, so nothing
// is lost by stopping.
const maxRounds = 6

// A Planner reads Secrets, reports their state in mg's status, and returns what
// to do next.
type Planner[T resource.Managed] func(ctx context.Context, c adapter.Clients, mg T) (Plan, error)

// External returns the external client of a kind that only writes Secrets.
func External[T resource.Managed](kind string, planner Planner[T]) func(adapter.Clients) managed.TypedExternalClient[T] {
	return func(c adapter.Clients) managed.TypedExternalClient[T] {
		return &external[T]{Clients: c, kind: kind, planner: planner}
	}
}

type external[T resource.Managed] struct {
	adapter.Clients
	adapter.NoDisconnect

	kind    string
	planner Planner[T]
	plan    Plan
}

func (e *external[T]) Observe(ctx context.Context, mg T) (managed.ExternalObservation, error) {
	var err error
	if e.plan, err = e.planner(ctx, e.Clients, mg); err != nil {
		return managed.ExternalObservation{}, err
	}
	// One that waits or is refused counts as existing: Create would be
	// called in a tight loop, and would lose the conditions that say why.
	nothingToCreate := e.plan.Empty() && !meta.WasDeleted(mg)
	return managed.ExternalObservation{
		ResourceExists: e.plan.Exists || nothingToCreate,
		// Adding the finalizer loses the status too. Update sets it again.
		ResourceUpToDate: e.plan.Empty() && meta.FinalizerExists(mg, managed.FinalizerName),
	}, nil
}

func (e *external[T]) Create(ctx context.Context, mg T) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, e.converge(ctx, mg)
}

func (e *external[T]) Update(ctx context.Context, mg T) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, e.converge(ctx, mg)
}

func (e *external[T]) Delete(ctx context.Context, mg T) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, e.act(ctx, mg)
}

// converge ends on a fresh look, so that the status speaks of what was written.
func (e *external[T]) converge(ctx context.Context, mg T) error {
	for range maxRounds {
		err := e.act(ctx, mg)
		if err != nil {
			return err
		}
		if e.plan, err = e.planner(ctx, e.Clients, mg); err != nil || e.plan.Empty() {
			return err
		}
	}
	return nil
}

// act tries every step, so that one Secret that cannot be written lets no other
// expire. Each step applies only to the version that was read.
func (e *external[T]) act(ctx context.Context, mg T) error {
	var errs []error
	done := func(verb, name string, err error, ev event.Event) {
		if kube.Outdated(err) {
			return
		}
		e.Metrics.CountStep(e.kind, string(ev.Reason), err)
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot %s Secret %q: %w", verb, name, err))
			return
		}
		e.Events.Event(mg, ev)
	}
	for _, w := range slices.Concat(e.plan.Spares, e.plan.Writes) {
		if w.Secret.ResourceVersion == "" {
			done("create", w.Secret.Name, e.Client.Create(ctx, w.Secret), w.Event)
		} else {
			done("update", w.Secret.Name, e.Client.Update(ctx, w.Secret), w.Event)
		}
	}
	for _, s := range e.plan.Deletes {
		err := e.Client.Delete(ctx, s, client.Preconditions{UID: &s.UID, ResourceVersion: &s.ResourceVersion})
		done("delete", s.Name, err, event.Normal("DeletedSecret", fmt.Sprintf("Deleted Secret %q.", s.Name)))
	}
	return errors.Join(errs...)
}
