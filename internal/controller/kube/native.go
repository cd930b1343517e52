package kube

import (
	"context"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/condition"
)

// ReasonRejected is the reason for refusing what the API server rejects.
const ReasonRejected = "Rejected"

// Rejected words what Rejection returned for the user.
func Rejected(why string) *condition.Finding {
	return &condition.Finding{Reason: ReasonRejected, Message: "Kubernetes rejects the change: " + why + "."}
}

// Find gets an object, and returns nil if there is none.
func Find[T any, P interface {
	*T
	client.Object
}](ctx context.Context, r client.Reader, key client.ObjectKey) (P, error) {
	// No object has such a name. An error would keep a resource that has it from being deleted.
	if len(rest.IsValidPathSegmentName(key.Name)) > 0 {
		return nil, nil
	}
	o := P(new(T))
	switch err := r.Get(ctx, key, o); {
	case kerrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("cannot get %T %q: %w", o, key.Name, err)
	}
	return o, nil
}

// Edit patches what change does to a copy of o, if o is still what the API
// server holds. Otherwise the error is a conflict.
func Edit[P client.Object](ctx context.Context, c client.Writer, o P, change func(P)) error {
	next, _ := o.DeepCopyObject().(P)
	change(next)
	return c.Patch(ctx, next, client.MergeFromWithOptions(o, client.MergeFromWithOptimisticLock{}), client.FieldOwner(FieldManager))
}

// DeleteUnchanged deletes o if it is still what the API server holds.
// Otherwise the error is a conflict.
func DeleteUnchanged(ctx context.Context, c client.Writer, o client.Object, opts ...client.DeleteOption) error {
	unchanged := client.Preconditions{UID: new(o.GetUID()), ResourceVersion: new(o.GetResourceVersion())}
	return client.IgnoreNotFound(c.Delete(ctx, o, append(opts, unchanged)...))
}

// Outdated reports whether a write failed only because the object changed
// after it was read. The change brings another pass.
func Outdated(err error) bool {
	return kerrors.IsConflict(err) || kerrors.IsAlreadyExists(err) || kerrors.IsNotFound(err)
}

// Allows reports whether mg's management policies include an action.
func Allows(mg resource.Managed, a xpv2.ManagementAction) bool {
	p := mg.GetManagementPolicies()
	return slices.Contains(p, a) || slices.Contains(p, xpv2.ManagementActionAll)
}
