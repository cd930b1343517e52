package budget

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// neighbours returns the other budgets of a namespace, by name, for reading only.
// The API server is asked just for those that the cache leaves out: else each of
// n budgets would have it send all n on every poll.
func neighbours(ctx context.Context, c adapter.Clients, own client.ObjectKey) ([]policyv1.PodDisruptionBudget, error) {
	var cached, uncached policyv1.PodDisruptionBudgetList
	if err := cmp.Or(
		c.Client.List(ctx, &cached, client.InNamespace(own.Namespace), client.UnsafeDisableDeepCopy),
		c.Live.List(ctx, &uncached, client.InNamespace(own.Namespace), kube.Uncached()),
	); err != nil {
		return nil, fmt.Errorf("cannot list budgets: %w", err)
	}
	all := slices.DeleteFunc(slices.Concat(cached.Items, uncached.Items), func(b policyv1.PodDisruptionBudget) bool { return b.Name == own.Name })
	slices.SortFunc(all, func(a, b policyv1.PodDisruptionBudget) int { return cmp.Compare(a.Name, b.Name) })
	return all, nil
}

// toNeighbours maps a budget to the resources that could share a pod with it.
// Every operation closes a budget, and each pass lists pods.
func toNeighbours(cache client.Reader) handler.MapFunc {
	return func(ctx context.Context, o client.Object) []ctrl.Request {
		b, ok := o.(*policyv1.PodDisruptionBudget)
		if !ok || b.Spec.Selector == nil {
			return nil
		}
		return kube.ToAll(cache, &v1alpha1.PodDisruptionBudgetList{}, func(mg resource.Managed) bool {
			mr, ok := mg.(*v1alpha1.PodDisruptionBudget)
			return ok && !labels.Conflicts(b.Spec.Selector.MatchLabels, mr.Spec.ForProvider.Selector.MatchLabels)
		})(ctx, o)
	}
}
