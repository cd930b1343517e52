package fleet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	xpmeta "github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

// An outcome is the state of a target after a try: Pending if it has yet to be
// written, Updating, Pinned, Gone, or Failed if the change is refused.
type outcome struct {
	state v1alpha1.TargetState
	why   string
	// object is as the try left it, and replaced as it was, if the try wrote it.
	object, replaced *object
}

// get reads a target from the API server. It is nil if the target is gone.
func (r *Reconciler) get(ctx context.Context, t v1alpha1.Target) (*unstructured.Unstructured, error) {
	m, err := mappingOf(r.Client.RESTMapper(), t.Kind)
	if err != nil {
		return nil, err
	}
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(m.GroupVersionKind)
	if err := r.Live.Get(ctx, client.ObjectKey{Namespace: t.Namespace, Name: t.Name}, u); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if u.GetUID() != t.UID || u.GetDeletionTimestamp() != nil {
		return nil, nil
	}
	return u, nil
}

// try dry-runs the change on a target, and writes it if nothing is in the way
// and may says so. may is nil for a dry run alone.
func (r *Reconciler) try(ctx context.Context, t v1alpha1.Target, c change, may func(*object) bool) (out outcome, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := r.get(ctx, t)
		if live == nil {
			out = outcome{state: v1alpha1.TargetGone}
			return err
		}
		if out, err = r.tryOn(ctx, live, c, may); !refused(err) {
			return err
		}
		out.state, out.why = v1alpha1.TargetFailed, "the API server refuses the change: "+err.Error()
		return nil
	})
	if err != nil {
		return out, fmt.Errorf("cannot try the change on %s: %w", t.Ref(), err)
	}
	return out, nil
}

// tryOn has the API server merge the change, in a dry run that also shows whose
// fields it would take, and writes the result if the target is still the same.
// A real apply would drop what earlier updates have set, and cannot empty a map.
func (r *Reconciler) tryOn(ctx context.Context, live *unstructured.Unstructured, c change, may func(*object) bool) (outcome, error) {
	o, owner := newObject(live), client.FieldOwner(v1alpha1.FieldManager)
	out := outcome{state: v1alpha1.TargetPinned, why: c.pin(o), object: o}
	if out.why != "" {
		return out, nil
	}
	merged := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(c.fields(o))}
	merged.SetGroupVersionKind(live.GroupVersionKind())
	merged.SetNamespace(o.Namespace)
	merged.SetName(o.Name)
	merged.SetResourceVersion(o.ResourceVersion)
	err := r.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(merged), owner, client.DryRunAll, client.ForceOwnership)
	if err != nil {
		return out, err
	}
	next := live.DeepCopy()
	next.Object["spec"] = merged.Object["spec"]
	for _, path := range c.unset {
		next.Object["spec"] = without(next.Object["spec"], path)
	}
	if c.restart != "" {
		xpmeta.AddAnnotations(next, map[string]string{annotationRestart: c.restart})
	}
	if !c.kept(newObject(next), false) {
		return outcome{state: v1alpha1.TargetFailed, why: "its schema or an admission webhook drops a part of the change"}, nil
	}
	if equal(next.Object, live.Object) {
		return outcome{state: v1alpha1.TargetUpdating, object: o}, nil
	}
	if out.why, err = c.conflictingOwner(o, live, merged); out.why != "" || err != nil {
		return out, err
	}

	if edited := !equal(next.Object["spec"], live.Object["spec"]); edited && r.Judge != nil {
		why, err := r.Judge(ctx, r.Client, r.Live, live, next)
		if err != nil {
			// Not wrapped: a read that fails is no refusal of the change.
			return out, errors.New(err.Error())
		}
		if why != "" {
			return outcome{state: v1alpha1.TargetFailed, why: why, object: o}, nil
		}
	}
	patch := client.MergeFromWithOptions(live, client.MergeFromWithOptimisticLock{})
	if may != nil && may(o) {
		err = r.Client.Patch(ctx, next, patch, owner)
		return outcome{state: v1alpha1.TargetUpdating, object: newObject(next), replaced: o}, err
	}
	// The apply has tried the rest.
	if len(c.unset) > 0 {
		err = r.Client.Patch(ctx, next, patch, owner, client.DryRunAll)
	}
	return outcome{state: v1alpha1.TargetPending, object: o}, err
}

// refused reports whether the API server would answer the same again.
func refused(err error) bool {
	status, ok := errors.AsType[*kerrors.StatusError](err)
	if !ok {
		return false
	}
	switch status.ErrStatus.Code {
	case http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	}
	// An apply with an unknown field, or a value of the wrong type, gets a 500.
	return strings.Contains(status.ErrStatus.Message, "failed to create typed patch object")
}
