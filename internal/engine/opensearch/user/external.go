package user

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
)

// errNotItsTurn leaves a resource as it is, to be woken.
var errNotItsTurn = errors.New("another resource is talking to the cluster")

// external is the client of one pass.
type external struct {
	adapter.Clients
	*controller

	// topology is nil if there is none.
	topology *v1alpha1.OpenSearchTopology
	endTurn  func()
	node     node
	// The pass has either a snapshot, or the reason why not.
	snapshot    snapshot
	unavailable error
	// progress is the condition Progressing as the pass found it.
	progress xpv2.Condition
}

func (e *external) Observe(ctx context.Context, mg *v1alpha1.OpenSearchUser) (managed.ExternalObservation, error) {
	if meta.WasDeleted(mg) {
		exists, err := e.observeDeleted(ctx, mg)
		return managed.ExternalObservation{ResourceExists: exists}, err
	}
	e.progress = mg.GetCondition(wellknown.ConditionProgressing)
	e.snapshot, e.unavailable = e.gather(ctx, mg)
	if err := e.report(mg); err != nil {
		return managed.ExternalObservation{}, err
	}
	pending := e.unavailable == nil && next(e.snapshot) != none
	return managed.ExternalObservation{
		// Where the policies allow both, Update creates: a refused Create would be
		// called in a tight loop, and would lose the conditions that say why.
		ResourceExists: !pending || e.snapshot.account != nil || mayCreateAndUpdate(mg),
		// Adding the finalizer loses the status. Update sets it again.
		ResourceUpToDate: !pending && meta.FinalizerExists(mg, managed.FinalizerName),
	}, nil
}

func mayCreateAndUpdate(mg *v1alpha1.OpenSearchUser) bool {
	has := func(a xpv2.ManagementAction) bool { return slices.Contains(mg.GetManagementPolicies(), a) }
	both := has(xpv2.ManagementActionCreate) && has(xpv2.ManagementActionUpdate)
	return has(xpv2.ManagementActionAll) || both
}

func (e *external) gather(ctx context.Context, mg *v1alpha1.OpenSearchUser) (s snapshot, err error) {
	key, t := client.ObjectKey{Namespace: mg.Namespace, Name: mg.Spec.ForProvider.Topology}, &v1alpha1.OpenSearchTopology{}
	switch err := e.Live.Get(ctx, key, t); {
	case kerrors.IsNotFound(err):
		return s, away("Waiting for the OpenSearchTopology %q in this namespace.", key.Name)
	case err != nil:
		return s, fmt.Errorf("cannot read the OpenSearchTopology %q: %w", key.Name, err)
	}
	e.topology = t
	if t.Status.AtProvider.ClusterUUID == "" {
		return s, away("Waiting for %s to form a cluster.", t.Name)
	}
	if t.Status.AtProvider.Restoring {
		return s, away("Waiting for %s to be restored.", t.Name)
	}
	e.endTurn = e.turns.take(key, client.ObjectKeyFromObject(mg))
	if e.endTurn == nil {
		return s, errNotItsTurn
	}
	if e.node, err = e.connect(ctx, t); err != nil {
		return s, err
	}
	if s, err = e.look(ctx, mg); err != nil || meta.WasDeleted(mg) {
		return s, err
	}
	return e.withPassword(ctx, mg.Namespace, s)
}

// report sets the status, and returns an error that is the provider's own.
func (e *external) report(mg *v1alpha1.OpenSearchUser) error {
	uuid := cmp.Or(e.topology, &v1alpha1.OpenSearchTopology{}).Status.AtProvider.ClusterUUID
	why, isAway := errors.AsType[awayError](e.unavailable)
	switch unsafe := unsafeText(mg.Spec.ForProvider); {
	case unsafe != nil:
		reportUnsafe(mg, *unsafe)
	case e.unavailable == nil:
		report(mg, uuid, e.snapshot)
	case isAway:
		// A write that fails as it did before keeps its time, by which the poll slows.
		mg.SetConditions(e.progress)
		reportAway(mg, uuid, string(why))
	case !errors.Is(e.unavailable, errNotItsTurn):
		return e.unavailable
	}
	return nil
}

func (e *external) Create(ctx context.Context, mg *v1alpha1.OpenSearchUser) (managed.ExternalCreation, error) {
	_, err := e.Update(ctx, mg)
	return managed.ExternalCreation{}, err
}

func (e *external) Update(ctx context.Context, mg *v1alpha1.OpenSearchUser) (managed.ExternalUpdate, error) {
	for e.unavailable == nil && next(e.snapshot) != none {
		st := next(e.snapshot)
		err := e.take(ctx, mg, st)
		if r := refusal(err); r != nil {
			e.snapshot.refused[st] = strings.TrimSuffix(cmp.Or(r.Reason, r.Type, http.StatusText(r.Status)), ".")
		} else if err != nil {
			e.unavailable = e.node.away(err)
		}
	}
	return managed.ExternalUpdate{}, e.report(mg)
}

// take makes one write, and tells of it in an event on about.
func (e *external) take(ctx context.Context, about client.Object, st step) error {
	err := e.node.write(ctx, st, e.snapshot)
	e.Metrics.CountStep(v1alpha1.OpenSearchUserKind, string(st), err)
	if err == nil {
		e.snapshot = e.snapshot.after(st)
		e.Events.Event(about, event.Normal(event.Reason(st), fmt.Sprintf(eventText[st], e.snapshot.spec.Username)))
	}
	return err
}

var eventText = map[step]string{
	setPassword: "Wrote user %q with its password.",
	setUser:     "Wrote the roles of user %q.",
	setRole:     "Wrote the role that belongs to user %q.",
	deleteUser:  "Deleted user %q.",
	deleteRole:  "Deleted the role that belonged to user %q.",
	retainUser:  "Marked user %q as retained.",
	retainRole:  "Marked the role that belongs to user %q as retained.",
}

func (e *external) Disconnect(context.Context) error {
	if e.node.Client != nil {
		e.node.Close()
	}
	if e.endTurn != nil {
		e.endTurn()
	}
	return nil
}
