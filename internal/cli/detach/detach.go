package detach

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/claim"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/live"
)

// annotationDetaching marks a service that has passed the checks. A half-detached
// service would fail them, so a second run skips them.
const annotationDetaching = "holdfast.dev/detaching"

// composerPrefix starts the field manager of a composite, which ends in a hash of its name.
const composerPrefix = "apiextensions.crossplane.io/composed"

type detachment struct {
	*live.Cluster

	service *live.Service
}

// check refuses to detach a service in the middle of an operation.
func (d detachment) check(ctx context.Context) error {
	s := d.service
	// Check the rights first. A user who can only pause the claim would leave it stuck.
	xr, err := d.composite(ctx, s.Object)
	if err != nil {
		return fmt.Errorf("detaching needs a cluster administrator: %w", err)
	}
	if s.Object.GetAnnotations()[annotationDetaching] != "" {
		return nil
	}
	switch owner := metav1.GetControllerOf(s.Object); {
	case meta.WasDeleted(s.Object):
		return exit.Refused.Errorf("%s is being deleted", s)
	case owner != nil:
		return exit.Refused.Errorf("%s belongs to %s %s, which would create it again: delete that with --cascade=orphan first", s, owner.Kind, owner.Name)
	case s.Spec.DeletionProtection:
		return exit.Refused.Errorf("%s is protected: set spec.deletionProtection to false first", s)
	case xr == nil || !s.Is(xpv2.TypeReady, corev1.ConditionTrue) || !s.Is(wellknown.ConditionProgressing, corev1.ConditionFalse):
		return exit.Refused.Errorf("%s is not ready, or a change is under way: see %s", s, d.Suggest("status", s))
	case !s.Is(wellknown.ConditionAccepted, corev1.ConditionTrue):
		return exit.Refused.Errorf("a part of the spec of %s is refused, so it would not be adopted as it runs: %s", s, s.Message(wellknown.ConditionAccepted, corev1.ConditionFalse))
	}
	parts, err := d.Parts(ctx, s)
	if err != nil || len(parts.Managed) == 0 {
		return cmp.Or(err, exit.Refused.Errorf("%s has no managed resources", s))
	}
	if err := d.Patch(ctx, parts.Managed[0], client.MergeFrom(parts.Managed[0]), client.DryRunAll); err != nil {
		return fmt.Errorf("detaching needs a cluster administrator: %w", err)
	}
	return nil
}

// composite returns an instance itself, or a claim's composite while there is one.
func (d detachment) composite(ctx context.Context, u *unstructured.Unstructured) (*composite.Unstructured, error) {
	if !strings.HasSuffix(u.GetKind(), "Claim") {
		return &composite.Unstructured{Unstructured: *u, Schema: composite.SchemaModern}, nil
	}
	ref := (&claim.Unstructured{Unstructured: *u}).GetResourceReference()
	if ref == nil {
		return nil, nil
	}
	xr, err := d.GetKind(ctx, schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind), "", ref.Name)
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	bound := &composite.Unstructured{Unstructured: *xr, Schema: composite.SchemaLegacy}
	// The claim's author can point the reference at any composite, and this runs with an
	// administrator's rights.
	if !refersTo(bound, u) {
		return nil, exit.Refused.Errorf("%s names the composite %s, which is not its own", d.service, ref.Name)
	}
	return bound, nil
}

// refersTo reports whether a composite's claimRef names the given claim.
func refersTo(xr *composite.Unstructured, u *unstructured.Unstructured) bool {
	ref := xr.GetClaimReference()
	if ref == nil {
		return false
	}
	return ref.Namespace == u.GetNamespace() && ref.Name == u.GetName() && ref.Kind == u.GetKind()
}

// advance takes the next step. It keeps no state, so it can be cut short anywhere.
func (d detachment) advance(ctx context.Context) (live.Progress, error) {
	s, err := d.Reload(ctx, d.service)
	replaced := err == nil && s.Object.GetUID() != d.service.Object.GetUID()
	if apierrors.IsNotFound(err) || replaced {
		return live.Progress{Done: true}, nil
	}
	if err != nil {
		return live.Progress{}, err
	}
	xr, err := d.composite(ctx, s.Object)
	if err != nil {
		return live.Progress{}, err
	}
	leaving := live.Progress{Message: "Waiting for Crossplane to remove it."}
	switch {
	case xr == nil:
		return leaving, d.remove(ctx, s.Object)
	case meta.WasDeleted(xr):
		return leaving, d.remove(ctx, &xr.Unstructured)
	case !hasStopped(s.Object):
		return live.Progress{Message: "Waiting for Crossplane to pause it."}, d.pause(ctx, s.Object)
	case !hasStopped(&xr.Unstructured):
		return live.Progress{Message: "Waiting for Crossplane to pause it."}, d.pause(ctx, &xr.Unstructured)
	}
	if left, err := d.releaseParts(ctx, xr); left || err != nil {
		return live.Progress{Message: "Waiting for the provider to release its managed resources."}, err
	}
	return leaving, d.remove(ctx, &xr.Unstructured)
}

// hasStopped reports whether Crossplane has seen the pause. A pass that began
// before it would put the owner references back.
func hasStopped(u *unstructured.Unstructured) bool {
	synced := (&composite.Unstructured{Unstructured: *u}).GetCondition(xpv2.TypeSynced)
	return u.GetAnnotations()[annotationDetaching] != "" && meta.IsPaused(u) && synced.Reason == xpv2.ReasonReconcilePaused
}

func (d detachment) pause(ctx context.Context, u *unstructured.Unstructured) error {
	return d.edit(ctx, u, func() {
		meta.AddAnnotations(u, map[string]string{meta.AnnotationKeyReconciliationPaused: "true", annotationDetaching: "true"})
	})
}

// remove deletes an object, and then ends any pause so that its finalizer goes.
func (d detachment) remove(ctx context.Context, u *unstructured.Unstructured, opts ...client.DeleteOption) error {
	if !meta.WasDeleted(u) {
		return client.IgnoreNotFound(d.Delete(ctx, u, append(opts, client.Preconditions{UID: new(u.GetUID())})...))
	}
	return d.edit(ctx, u, func() { meta.RemoveAnnotations(u, meta.AnnotationKeyReconciliationPaused) })
}

// releaseParts orphans all that xr composed, and reports whether a managed resource is left.
func (d detachment) releaseParts(ctx context.Context, xr *composite.Unstructured) (left bool, err error) {
	for _, ref := range xr.GetResourceReferences() {
		u, err := d.GetKind(ctx, ref.GroupVersionKind(), cmp.Or(xr.GetNamespace(), ref.Namespace), ref.Name)
		switch {
		case err != nil:
			err = client.IgnoreNotFound(err)
		case !metav1.IsControlledBy(u, xr):
		case ref.GroupVersionKind().Group == managed.GroupVersion.Group:
			left, err = true, d.abandon(ctx, u)
		default:
			err = d.disown(ctx, u, xr)
		}
		if err != nil {
			return left, fmt.Errorf("cannot release %s %s: %w", ref.Kind, ref.Name, err)
		}
	}
	return left, nil
}

// abandon deletes a managed resource and not what it manages.
func (d detachment) abandon(ctx context.Context, u *unstructured.Unstructured) error {
	if !meta.WasDeleted(u) {
		observe := client.RawPatch("application/merge-patch+json", []byte(`{"spec": {"managementPolicies": ["Observe"]}}`))
		if err := d.Patch(ctx, u, observe); err != nil {
			return err
		}
	}
	return d.remove(ctx, u, client.PropagationPolicy(metav1.DeletePropagationOrphan))
}

// disown frees a plain object. The composite's field manager goes too: the next
// composite has another, and could never remove a field that the two shared.
func (d detachment) disown(ctx context.Context, u *unstructured.Unstructured, xr metav1.Object) error {
	return d.edit(ctx, u, func() {
		u.SetOwnerReferences(slices.DeleteFunc(u.GetOwnerReferences(), func(o metav1.OwnerReference) bool { return o.UID == xr.GetUID() }))
		managers := u.GetManagedFields()
		for i := range managers {
			// Empty the entry instead of removing it: the API server ignores an empty list of managers.
			if strings.HasPrefix(managers[i].Manager, composerPrefix) {
				managers[i].FieldsV1 = &metav1.FieldsV1{Raw: []byte(`{"f:metadata": {"f:labels": {"f:` + wellknown.LabelManagedBy + `": {}}}}`)}
			}
		}
		u.SetManagedFields(managers)
	})
}

func (d detachment) edit(ctx context.Context, u *unstructured.Unstructured, change func()) error {
	before := u.DeepCopy()
	change()
	return client.IgnoreNotFound(d.Patch(ctx, u, client.MergeFrom(before)))
}
