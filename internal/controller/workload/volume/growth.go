// Package volume manages claims that stand alone, and holds the rules for
// growing any claim, which the StatefulSet resource shares. It knows no engine.
package volume

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// Reasons for refusing a change to a claim.
const (
	ReasonCannotShrink   = "CannotShrink"
	ReasonCannotGrow     = "ClassCannotGrow"
	ReasonImmutableField = "ImmutableField"
)

// Classes are the cluster's storage classes by name.
type Classes map[string]*storagev1.StorageClass

// ListClasses reads the storage classes.
func ListClasses(ctx context.Context, r client.Reader) (Classes, error) {
	list := &storagev1.StorageClassList{}
	if err := r.List(ctx, list); err != nil {
		return nil, fmt.Errorf("cannot list storage classes: %w", err)
	}
	classes := Classes{}
	for i, c := range list.Items {
		classes[c.Name] = &list.Items[i]
	}
	return classes, nil
}

// CanGrow reports whether a claim's class allows expansion.
func (cs Classes) CanGrow(c *corev1.PersistentVolumeClaim) bool {
	class := cs[ClassOf(c)]
	return class != nil && ptr.Deref(class.AllowVolumeExpansion, false)
}

// ClassOf returns the name of a claim's class.
func ClassOf(c *corev1.PersistentVolumeClaim) string {
	if name, ok := c.Annotations[corev1.BetaStorageClassAnnotation]; ok {
		return name
	}
	return ptr.Deref(c.Spec.StorageClassName, "")
}

// Size returns the size that a claim's spec asks for.
func Size(spec corev1.PersistentVolumeClaimSpec) resource.Quantity {
	return *spec.Resources.Requests.Storage()
}

// Empty reports whether a claim has never had a volume, and so holds no data.
func Empty(c *corev1.PersistentVolumeClaim) bool {
	return c.Spec.VolumeName == "" && c.Status.Phase != corev1.ClaimBound && c.Status.Phase != corev1.ClaimLost
}

// Observe returns a claim's state.
func Observe(c *corev1.PersistentVolumeClaim) v1alpha1.VolumeObservation {
	o := v1alpha1.VolumeObservation{Requested: new(Size(c.Spec)), StorageClassName: ClassOf(c)}
	if capacity, ok := c.Status.Capacity[corev1.ResourceStorage]; ok {
		o.Capacity = &capacity
	}
	failure, failed := growthFailure(c)
	_, awaitsNode := AwaitsNodeSince(c)
	switch {
	case c.DeletionTimestamp != nil:
		o.State = v1alpha1.VolumeDeleting
	case c.Status.Phase == corev1.ClaimLost:
		o.State = v1alpha1.VolumeLost
	case c.Status.Phase != corev1.ClaimBound:
		o.State = v1alpha1.VolumePending
	case c.Status.Capacity.Storage().Cmp(*o.Requested) >= 0:
		o.State = v1alpha1.VolumeReady
	case failed:
		o.State, o.Message = v1alpha1.VolumeGrowthFailed, failure
	case awaitsNode:
		o.State = v1alpha1.VolumeAwaitingNode
	default:
		o.State = v1alpha1.VolumeGrowing
	}
	return o
}

// AwaitsNodeSince returns when a claim began to wait for a node to grow its
// file system.
func AwaitsNodeSince(c *corev1.PersistentVolumeClaim) (time.Time, bool) {
	for _, cond := range c.Status.Conditions {
		if cond.Type == corev1.PersistentVolumeClaimFileSystemResizePending && cond.Status == corev1.ConditionTrue {
			return cond.LastTransitionTime.Time, true
		}
	}
	return time.Time{}, false
}

func growthFailure(c *corev1.PersistentVolumeClaim) (string, bool) {
	for _, cond := range c.Status.Conditions {
		isResizeError := cond.Type == corev1.PersistentVolumeClaimControllerResizeError || cond.Type == corev1.PersistentVolumeClaimNodeResizeError
		if isResizeError && cond.Status == corev1.ConditionTrue {
			return cond.Message, true
		}
	}
	s := c.Status.AllocatedResourceStatuses[corev1.ResourceStorage]
	return "the storage driver cannot provide that size",
		s == corev1.PersistentVolumeClaimControllerResizeInfeasible || s == corev1.PersistentVolumeClaimNodeResizeInfeasible
}

// CheckSize says whether to write the size want into a claim now, or why that
// size is refused. A claim that is not bound yet gets neither: it cannot change.
func CheckSize(c *corev1.PersistentVolumeClaim, want resource.Quantity, classes Classes) (write bool, refusal *condition.Finding) {
	o := Observe(c)
	bound := c.Status.Phase == corev1.ClaimBound && c.DeletionTimestamp == nil
	switch want.Cmp(*o.Requested) {
	case 0:
		return false, nil
	case 1:
		if !classes.CanGrow(c) {
			return false, &condition.Finding{Reason: ReasonCannotGrow, Message: fmt.Sprintf(
				"Claim %q cannot grow to %s: its storage class %q does not allow expansion. Set allowVolumeExpansion on the class, or write %s again.",
				c.Name, &want, o.StorageClassName, o.Requested)}
		}
		return bound, nil
	}

	unmet := o.State == v1alpha1.VolumeGrowthFailed || o.State == v1alpha1.VolumeGrowing
	switch {
	case !bound:
		return false, nil
	case unmet && want.Cmp(*c.Status.Capacity.Storage()) > 0:
		return true, nil
	case unmet:
		return false, &condition.Finding{Reason: ReasonCannotShrink, Message: fmt.Sprintf(
			"Claim %q asks for %s, and Kubernetes lowers a request only to a size above the volume's %s. Write a size a little above that.",
			c.Name, o.Requested, c.Status.Capacity.Storage())}
	}
	return false, &condition.Finding{Reason: ReasonCannotShrink, Message: fmt.Sprintf(
		"Claim %q cannot shrink from %s to %s. Write %s or more.", c.Name, o.Requested, &want, o.Requested)}
}

// Resize writes a size into a claim.
func Resize(ctx context.Context, w client.Writer, c *corev1.PersistentVolumeClaim, size resource.Quantity) error {
	return kube.Edit(ctx, w, c, func(c *corev1.PersistentVolumeClaim) {
		c.Spec.Resources.Requests[corev1.ResourceStorage] = size
	})
}

// CheckKind refuses a spec for another kind of volume than c has: another
// class, access mode or volume mode. A spec with no class accepts any.
func CheckKind(c *corev1.PersistentVolumeClaim, want corev1.PersistentVolumeClaimSpec) *condition.Finding {
	switch {
	case want.StorageClassName != nil && *want.StorageClassName != ClassOf(c):
		return immutable(c, "storageClassName", fmt.Sprintf("%q", ClassOf(c)))
	case !slices.Equal(slices.Sorted(slices.Values(want.AccessModes)), slices.Sorted(slices.Values(c.Spec.AccessModes))):
		return immutable(c, "accessModes", fmt.Sprint(c.Spec.AccessModes))
	case modeOf(want) != modeOf(c.Spec):
		return immutable(c, "volumeMode", string(modeOf(c.Spec)))
	}
	return nil
}

// Progress says what a claim waits for, if anything.
func Progress(c *corev1.PersistentVolumeClaim, classes Classes) *condition.Finding {
	switch o := Observe(c); o.State {
	case v1alpha1.VolumePending:
		return &condition.Finding{Reason: "Provisioning", Message: whyPending(c, classes)}
	case v1alpha1.VolumeGrowing, v1alpha1.VolumeAwaitingNode, v1alpha1.VolumeGrowthFailed:
		return &condition.Finding{Reason: "GrowingVolumes", Message: fmt.Sprintf(
			"Waiting for claim %q to grow to %s.", c.Name, o.Requested)}
	default:
		return nil
	}
}

// Risk says what is wrong with a claim, if anything.
func Risk(c *corev1.PersistentVolumeClaim) *condition.Finding {
	switch o := Observe(c); o.State {
	case v1alpha1.VolumeGrowthFailed:
		return &condition.Finding{Reason: "GrowthFailed", Message: fmt.Sprintf(
			"Claim %q did not grow to %s (%s). Ask for less, but for more than its %s.", c.Name, o.Requested, o.Message, c.Status.Capacity.Storage())}
	case v1alpha1.VolumeLost:
		return &condition.Finding{Reason: "VolumeLost", Message: fmt.Sprintf(
			"Claim %q has lost its volume %q. Restore the PersistentVolume, or delete the claim to start empty.", c.Name, c.Spec.VolumeName)}
	case v1alpha1.VolumeDeleting:
		return &condition.Finding{Reason: "VolumeDeleting", Message: fmt.Sprintf(
			"Claim %q is being deleted, and goes when no pod uses it. Copy out what you need first.", c.Name)}
	default:
		return nil
	}
}

func modeOf(s corev1.PersistentVolumeClaimSpec) corev1.PersistentVolumeMode {
	return ptr.Deref(s.VolumeMode, corev1.PersistentVolumeFilesystem)
}

func immutable(c *corev1.PersistentVolumeClaim, field, is string) *condition.Finding {
	return &condition.Finding{Reason: ReasonImmutableField, Message: fmt.Sprintf(
		"The %s of claim %q cannot change. Write %s again, or copy the data to a new volume.", field, c.Name, is)}
}

// whyPending leaves a claim's name out where the class is the cause, so that a set says it once.
func whyPending(c *corev1.PersistentVolumeClaim, classes Classes) string {
	advice := "Create one."
	if len(classes) > 0 {
		advice = fmt.Sprintf("The cluster has %s.", strings.Join(slices.Sorted(maps.Keys(classes)), ", "))
	}
	switch class := c.Spec.StorageClassName; {
	case c.Spec.VolumeName != "":
		return fmt.Sprintf("Waiting for claim %q to get the volume %q. If this lasts, see the claim's events.", c.Name, c.Spec.VolumeName)
	case class == nil:
		return "No volume can be made, because the cluster has no default storage class: write storageClassName. " + advice
	case *class != "" && classes[*class] == nil:
		return fmt.Sprintf("No volume can be made, because the storage class %q does not exist. %s", *class, advice)
	default:
		return fmt.Sprintf("Waiting for claim %q to get a volume of class %q. If this lasts, see the claim's events.", c.Name, *class)
	}
}
