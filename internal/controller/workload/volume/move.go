package volume

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"holdfast.dev/holdfast/apis/wellknown"
)

// Has returns the size that a claim both asks for and has got. It is zero until it is bound.
func Has(c *corev1.PersistentVolumeClaim) resource.Quantity {
	if capacity, request := *c.Status.Capacity.Storage(), Size(c.Spec); request.Cmp(capacity) < 0 {
		return request
	}
	return *c.Status.Capacity.Storage()
}

// GrowTo returns the size that a claim's annotation asks for, or zero.
func GrowTo(c *corev1.PersistentVolumeClaim) resource.Quantity {
	size, _ := resource.ParseQuantity(c.Annotations[wellknown.AnnotationGrowTo])
	return size
}

// AtLeast returns the largest of a size, of what a claim has, and of what it is asked to grow to.
func AtLeast(size resource.Quantity, c *corev1.PersistentVolumeClaim) resource.Quantity {
	for _, other := range []resource.Quantity{Has(c), GrowTo(c)} {
		if other.Cmp(size) > 0 {
			size = other
		}
	}
	return size
}

// Misfit reports whether only a new volume can give a claim with data the class and the size in want.
func Misfit(c *corev1.PersistentVolumeClaim, want corev1.PersistentVolumeClaimSpec, sizeIsMinimum bool) bool {
	if Empty(c) || c.DeletionTimestamp != nil {
		return false
	}
	has := Has(c)
	otherClass := want.StorageClassName != nil && *want.StorageClassName != ClassOf(c)
	tooLarge := !sizeIsMinimum && has.Cmp(Size(want)) > 0
	return otherClass || tooLarge
}
