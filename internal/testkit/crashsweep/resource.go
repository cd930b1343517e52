package crashsweep

import (
	"errors"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// Get returns an object of the run's namespace, or nil if there is none.
func Get[T any, P interface {
	*T
	client.Object
}](r *Run, name string) P {
	r.Helper()
	o, err := kube.Find[T, P](r.ctx, r.Plane.Client, r.Key(name))
	r.Must(err)
	return o
}

// Edit changes an object of the run's namespace, as a user would.
func Edit[T any, P interface {
	*T
	client.Object
}](r *Run, name string, change func(P)) {
	r.Helper()
	backoff := retry.DefaultRetry
	backoff.Steps = 100
	r.Must(retry.RetryOnConflict(backoff, func() error {
		o := P(new(T))
		if err := r.Plane.Client.Get(r.ctx, r.Key(name), o); err != nil {
			return err
		}
		change(o)
		return r.Plane.Client.Update(r.ctx, o, client.FieldOwner("kubectl-edit"))
	}))
}

// Shows returns a check that the run's managed resource, which is of mg's kind,
// has a condition with the given reason for its present spec.
func Shows(mg resource.Managed, t xpv2.ConditionType, reason xpv2.ConditionReason) func(*Run) error {
	return func(r *Run) error {
		now, _ := mg.DeepCopyObject().(resource.Managed)
		if err := r.Plane.Client.Get(r.ctx, r.Key(r.controller.Name), now); err != nil {
			return err
		}
		if c := now.GetCondition(t); c.Reason == reason && c.ObservedGeneration == now.GetGeneration() {
			return nil
		}
		err := fmt.Errorf("%s is not %s at generation %d", t, reason, now.GetGeneration())
		for _, t := range []xpv2.ConditionType{xpv2.TypeSynced, xpv2.TypeReady, wellknown.ConditionAccepted, wellknown.ConditionProgressing, wellknown.ConditionDegraded} {
			if c := now.GetCondition(t); c.Status != corev1.ConditionUnknown {
				err = fmt.Errorf("%w\n  %s=%s at %d: %s %s", err, t, c.Status, c.ObservedGeneration, c.Reason, c.Message)
			}
		}
		return err
	}
}

// Settled returns a check that the run's managed resource is synced and has
// nothing under way.
func Settled(mg resource.Managed) func(*Run) error {
	return All(Shows(mg, wellknown.ConditionProgressing, condition.Settled().Reason), Shows(mg, xpv2.TypeSynced, xpv2.ReasonReconcileSuccess))
}

// Gone returns a check that the run's managed resource no longer exists.
func Gone(mg resource.Managed) func(*Run) error {
	return func(r *Run) error {
		err := Shows(mg, xpv2.TypeReady, "Gone")(r)
		if kerrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(errors.New("the resource still exists"), err)
	}
}

// All returns a check that passes when all the given ones do, in order.
func All(checks ...func(*Run) error) func(*Run) error {
	return func(r *Run) error {
		for _, check := range checks {
			if err := check(r); err != nil {
				return err
			}
		}
		return nil
	}
}
