package user

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	crcontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
)

const (
	// sweepEvery covers what no event tells, such as a security index that was put back.
	sweepEvery = 10 * time.Minute
	// sweepAgainAfter is the pause for a cluster that does not answer, and turnAgainAfter
	// for one that a resource is talking to.
	sweepAgainAfter = 2 * time.Second
	turnAgainAfter  = 100 * time.Millisecond
)

// A sweeper deletes the users that have outlived their resources, as when the cluster
// was down or its claim deleted. It goes by the marks in the cluster, which are on
// the same volumes as the users.
type sweeper struct {
	adapter.Clients
	*controller
}

func (c *controller) setupSweeper(mgr ctrl.Manager, o adapter.Options) error {
	const name = "opensearchuser-sweeper"
	s := sweeper{controller: c, Clients: adapter.Clients{
		Client: mgr.GetClient(), Live: mgr.GetAPIReader(), Events: event.NewAPIRecorder(mgr.GetEventRecorderFor(name)), Metrics: o.Metrics,
	}}
	return ctrl.NewControllerManagedBy(mgr).
		Named(name).
		WithOptions(crcontroller.Options{MaxConcurrentReconciles: cmp.Or(o.Workers, 16)}).
		For(&v1alpha1.OpenSearchTopology{}, builder.WithPredicates(onUpdate(clusterChanged)...)).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(s.topologiesOfPod), builder.WithPredicates(onUpdate(beganToServe)...)).
		Watches(&v1alpha1.OpenSearchUser{}, handler.EnqueueRequestsFromMapFunc(topologyOfUser), builder.WithPredicates(onDelete()...)).
		Complete(s)
}

func (s sweeper) topologiesOfPod(ctx context.Context, pod client.Object) []ctrl.Request {
	list := &v1alpha1.OpenSearchTopologyList{}
	// A synced cache fails only for a namespace that it does not cover.
	_ = s.Client.List(ctx, list, client.InNamespace(pod.GetNamespace()), client.UnsafeDisableDeepCopy)
	var out []ctrl.Request
	for i := range list.Items {
		if t := &list.Items[i]; isMember(t, pod) {
			out = append(out, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(t)})
		}
	}
	return out
}

func topologyOfUser(_ context.Context, o client.Object) []ctrl.Request {
	mg, ok := o.(*v1alpha1.OpenSearchUser)
	if !ok {
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: mg.Namespace, Name: mg.Spec.ForProvider.Topology}}}
}

func (s sweeper) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	t := &v1alpha1.OpenSearchTopology{}
	if err := s.Client.Get(ctx, req.NamespacedName, t); err != nil || !takesUsers(t) {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	e := &external{Clients: s.Clients, controller: s.controller, topology: t, endTurn: s.turns.takeIfFree(req.NamespacedName)}
	if e.endTurn == nil {
		return ctrl.Result{RequeueAfter: turnAgainAfter}, nil
	}
	err := errors.Join(e.sweep(ctx), e.Disconnect(ctx))
	if _, isAway := errors.AsType[awayError](err); isAway {
		return ctrl.Result{RequeueAfter: sweepAgainAfter}, nil
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: sweepEvery}, nil
}

func (e *external) sweep(ctx context.Context) (err error) {
	if e.node, err = e.connect(ctx, e.topology); err != nil {
		return err
	}
	c, stored, err := e.readInventory(ctx)
	if err != nil {
		return err
	}
	// One that the cluster refuses to change holds no other up.
	var failures error
	for _, orphan := range c.orphans() {
		failures = errors.Join(failures, e.handleOrphan(ctx, orphan))
	}
	if failures != nil {
		return failures
	}
	before := len(stored.Data)
	maps.DeleteFunc(stored.Data, func(key, _ string) bool {
		stone, ours := c.tombstones[key]
		return ours && c.spent(stone)
	})
	switch len(stored.Data) {
	case before:
		return nil
	case 0:
		return e.Client.Delete(ctx, stored, client.Preconditions{ResourceVersion: &stored.ResourceVersion})
	default:
		return e.Client.Update(ctx, stored)
	}
}

// readInventory reads the resources after the cluster, so that a user with none is not a new
// one, and the tombstones last, since each is written before its resource goes.
func (e *external) readInventory(ctx context.Context) (c inventory, stored *corev1.ConfigMap, err error) {
	if c.roles, err = e.node.roles(ctx); err != nil {
		return c, nil, e.node.away(err)
	}
	if c.accounts, err = e.node.accounts(ctx); err != nil {
		return c, nil, e.node.away(err)
	}
	all := &v1alpha1.OpenSearchUserList{}
	if err := e.Live.List(ctx, all, client.InNamespace(e.topology.Namespace)); err != nil {
		return c, nil, fmt.Errorf("cannot list OpenSearchUsers: %w", err)
	}
	c.resources = slices.DeleteFunc(all.Items, func(mg v1alpha1.OpenSearchUser) bool { return mg.Spec.ForProvider.Topology != e.topology.Name })
	stored, c.tombstones, err = readTombstones(ctx, e.Live, client.ObjectKeyFromObject(e.topology))
	return c, stored, err
}

func (e *external) handleOrphan(ctx context.Context, orphan snapshot) error {
	for e.snapshot = orphan; nextForOrphan(e.snapshot) != none; {
		if err := e.take(ctx, e.topology, nextForOrphan(e.snapshot)); err != nil {
			return e.node.away(err)
		}
	}
	if e.snapshot.account != nil {
		// One that an earlier Holdfast failed to delete looks the same as one that is retained.
		e.Events.Event(e.topology, event.Warning("OrphanedUser", fmt.Errorf(
			"user %q can sign in, and its OpenSearchUser %q is gone: unless you retained it, apply that resource again and delete it", orphan.spec.Username, orphan.name)))
	}
	return nil
}
