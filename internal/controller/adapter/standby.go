package adapter

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// A Standby is the pass over a resource in a provider that does not lead.
type Standby func(ctx context.Context, c Clients, key client.ObjectKey) error

// MayUpdate reports whether the managed reconciler would call Update for a resource.
// A Standby must ask this itself.
func MayUpdate(mg resource.Managed) bool {
	if meta.WasDeleted(mg) || meta.IsPaused(mg) || checkProviderConfig(mg) != nil {
		return false
	}
	return managed.NewManagementPoliciesResolver(true, mg.GetManagementPolicies()).ShouldUpdate()
}

// untilElected runs the standby's pass, and from the election on the leader's. They share
// one queue, so two passes over a resource never overlap.
func (s Standby) untilElected(elected <-chan struct{}, c Clients, o Options, leader crreconcile.Reconciler) crreconcile.Reconciler {
	return crreconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		select {
		case <-elected:
			return leader.Reconcile(ctx, req)
		default:
		}
		ctx, cancel := context.WithTimeout(ctx, o.Timeout)
		defer cancel()
		return ctrl.Result{}, s(ctx, c, req.NamespacedName)
	})
}

// onElection has a new leader look at every resource of a kind, behind any that has news.
func onElection(mgr ctrl.Manager, empty resource.ManagedList) source.Source {
	return source.Func(func(ctx context.Context, q workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		go func() {
			select {
			case <-ctx.Done():
				return
			case <-mgr.Elected():
			}
			list, _ := empty.DeepCopyObject().(resource.ManagedList)
			// The cache fails only as the provider stops.
			_ = mgr.GetCache().List(ctx, list, client.UnsafeDisableDeepCopy)
			for _, mg := range list.GetItems() {
				q.(priorityqueue.PriorityQueue[ctrl.Request]).AddWithOpts(
					priorityqueue.AddOpts{Priority: new(handler.LowPriority)}, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(mg)})
			}
		}()
		return nil
	})
}
