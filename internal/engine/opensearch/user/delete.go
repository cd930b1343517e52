package user

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
)

// observeDeleted reports whether there is something to remove, or to wait for.
func (e *external) observeDeleted(ctx context.Context, mg *v1alpha1.OpenSearchUser) (bool, error) {
	if mg.Spec.ForProvider.ReclaimPolicy == v1alpha1.ReclaimRetain {
		return false, nil
	}
	e.snapshot, e.unavailable = e.gather(ctx, mg)
	_, isAway := errors.AsType[awayError](e.unavailable)
	clusterIsGone := e.topology == nil || meta.WasDeleted(e.topology) || !takesUsers(e.topology)
	switch {
	case e.unavailable == nil && nextRemoval(e.snapshot) == none:
		return false, nil
	case e.unavailable != nil && !isAway && !errors.Is(e.unavailable, errNotItsTurn):
		return false, e.unavailable
	case e.unavailable != nil && clusterIsGone:
		return false, e.leaveToSweeper(ctx, mg)
	case time.Since(mg.DeletionTimestamp.Time) < e.deletionPatience || errors.Is(e.unavailable, errNotItsTurn):
		return true, nil
	}
	// A cluster that answers gets one more try: it may be the provider that was away.
	if _, err := e.Delete(ctx, mg); err != nil || e.unavailable != nil {
		e.Events.Event(mg, event.Warning("LeftUser", fmt.Errorf(
			"%s does not answer: user %q is deleted as soon as it does", e.topology.Name, mg.Spec.ForProvider.Username)))
		return false, e.leaveToSweeper(ctx, mg)
	}
	return false, nil
}

// leaveToSweeper writes a tombstone, unless the user is known to be marked for deletion.
func (e *external) leaveToSweeper(ctx context.Context, mg *v1alpha1.OpenSearchUser) error {
	if mg.Status.AtProvider.ReclaimPolicy == v1alpha1.ReclaimDelete {
		return nil
	}
	return writeTombstone(ctx, e.Clients, mg)
}

func (e *external) Delete(ctx context.Context, mg *v1alpha1.OpenSearchUser) (managed.ExternalDelete, error) {
	for e.unavailable == nil && nextRemoval(e.snapshot) != none {
		if err := e.take(ctx, mg, nextRemoval(e.snapshot)); err != nil {
			e.unavailable = e.node.away(err)
		}
	}
	if why, isAway := errors.AsType[awayError](e.unavailable); isAway {
		condition.Set(mg, condition.Progressing(wellknown.ReasonWaitingForCluster, string(why)))
	}
	return managed.ExternalDelete{}, nil
}

func takesUsers(t *v1alpha1.OpenSearchTopology) bool {
	return t.Status.AtProvider.ClusterUUID != "" && !t.Status.AtProvider.Restoring
}
