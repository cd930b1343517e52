package disruption

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// HoldStopped stops every pod of the StatefulSet resource at key, unasked and
// all at once, until Resume. The volumes stay. The pods themselves say when
// they are gone.
func HoldStopped(ctx context.Context, c client.Client, key client.ObjectKey, why string) error {
	return annotate(ctx, c, key, &v1alpha1.StatefulSet{}, wellknown.AnnotationHoldStopped, cmp.Or(why, "maintenance"))
}

// Resume starts again the members that HoldStopped stopped.
func Resume(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return client.IgnoreNotFound(annotate(ctx, c, key, &v1alpha1.StatefulSet{}, wellknown.AnnotationHoldStopped, ""))
}

// Halt stops the roll of the StatefulSet resource at key to a revision. An empty
// revision lets it go on.
func Halt(ctx context.Context, c client.Client, key client.ObjectKey, revision string) error {
	return client.IgnoreNotFound(annotate(ctx, c, key, &v1alpha1.StatefulSet{}, wellknown.AnnotationHalted, revision))
}

// ReleaseAbsent releases for removal members that have no pod, as when a quota
// keeps it from being created. The resource clears it once its scale-down ends.
func ReleaseAbsent(ctx context.Context, c client.Client, key client.ObjectKey, pods ...string) error {
	return annotate(ctx, c, key, &v1alpha1.StatefulSet{}, wellknown.AnnotationReleasedAbsent, strings.Join(pods, ","))
}

// ReasonCannotClose is why a PodDisruptionBudget resource is not accepted when
// the API server rejects the closure itself, as an admission policy may.
const ReasonCannotClose = "CannotClose"

// CloseBudget asks the PodDisruptionBudget resource at key to allow no eviction,
// and reports whether that is in force. Call it until it is. A budget that can
// never close counts as closed: one that is absent, switched off, someone else's,
// only observed, or forbidden to. A paused one closes when the pause ends.
func CloseBudget(ctx context.Context, c client.Client, key client.ObjectKey, why string) (bool, error) {
	mr := &v1alpha1.PodDisruptionBudget{}
	if err := annotate(ctx, c, key, mr, wellknown.AnnotationHoldClosed, cmp.Or(why, "maintenance")); err != nil {
		err = client.IgnoreNotFound(err)
		return err == nil, err
	}
	// An empty list of policies is a pause.
	never := func(a xpv2.ManagementAction) bool {
		return len(mr.Spec.ManagementPolicies) > 0 && !kube.Allows(mr, a)
	}
	switchedOff := !ptr.Deref(mr.Spec.ForProvider.Enabled, true) || meta.WasDeleted(mr)
	forbidden := never(xpv2.ManagementActionUpdate) || mr.GetCondition(wellknown.ConditionAccepted).Reason == ReasonCannotClose
	if switchedOff || forbidden {
		return true, nil
	}
	native, err := kube.Find[policyv1.PodDisruptionBudget](ctx, c, kube.NativeKey(mr))
	switch owner := (kube.Owner{Kind: v1alpha1.PodDisruptionBudgetKind, Name: mr.Name}); {
	case err != nil:
		return false, err
	case native == nil:
		return condition.IsRefused(mr) || never(xpv2.ManagementActionCreate), nil
	case !owner.Owns(native) && condition.IsRefused(mr):
		return true, nil
	}
	// The spec is enough: evictions are refused until the status has caught up.
	// The reason tells this closure from an earlier one that is being undone.
	return ptr.Equal(native.Spec.MaxUnavailable, new(intstr.FromInt32(0))) &&
		native.Annotations[wellknown.AnnotationHoldClosed] == mr.Annotations[wellknown.AnnotationHoldClosed], nil
}

// OpenBudget undoes CloseBudget. It writes nothing if the budget is open.
func OpenBudget(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return client.IgnoreNotFound(annotate(ctx, c, key, &v1alpha1.PodDisruptionBudget{}, wellknown.AnnotationHoldClosed, ""))
}

// IsStale reports whether the cluster ran on while this claim's member was scaled away.
// A gate must not let its member serve before it has caught up.
func IsStale(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Annotations[wellknown.AnnotationStale] != ""
}

// ClearStale clears the stale mark from a claim whose member has caught up.
func ClearStale(ctx context.Context, c client.Writer, claim *corev1.PersistentVolumeClaim) error {
	if !IsStale(claim) {
		return nil
	}
	return swap(ctx, c, claim, map[string]string{wellknown.AnnotationStale: ""})
}

// annotate sets one annotation, or removes it if value is empty.
func annotate(ctx context.Context, c client.Client, key client.ObjectKey, mr client.Object, name, value string) error {
	if err := c.Get(ctx, key, mr); err != nil {
		return fmt.Errorf("cannot get %s: %w", key.Name, err)
	}
	if mr.GetAnnotations()[name] == value {
		return nil
	}
	before, _ := mr.DeepCopyObject().(client.Object)
	meta.AddAnnotations(mr, map[string]string{name: value})
	if value == "" {
		meta.RemoveAnnotations(mr, name)
	}
	if err := c.Patch(ctx, mr, client.MergeFrom(before)); err != nil {
		return fmt.Errorf("cannot annotate %s: %w", key.Name, err)
	}
	return nil
}
