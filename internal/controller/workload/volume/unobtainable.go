package volume

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// bindPatience is how long a claim counts as about to get its volume.
const bindPatience = time.Minute

// annotationBindCompleted is written by Kubernetes before the claim's phase is.
const annotationBindCompleted = "pv.kubernetes.io/bind-completed"

// Unobtainable reports whether c holds no data and will not become what want
// describes, so that the way there is to make the claim again.
func Unobtainable(c *corev1.PersistentVolumeClaim, want corev1.PersistentVolumeClaimSpec, classes Classes, now time.Time) bool {
	overdue := now.Sub(c.CreationTimestamp.Time) >= bindPatience
	if !Empty(c) {
		// A claim that names its volume gets it at once, if it can.
		neverBound := c.Status.Phase == corev1.ClaimPending && c.Annotations[annotationBindCompleted] == ""
		wantsOtherVolume := want.VolumeName != "" && want.VolumeName != c.Spec.VolumeName
		return overdue && neverBound && wantsOtherVolume
	}
	have, class := Size(c.Spec), ptr.Deref(c.Spec.StorageClassName, "")
	switch {
	case CheckKind(c, want) != nil, checkOrigin(c, want) != nil, have.Cmp(Size(want)) > 0:
		return true
	case want.StorageClassName == nil && class != "" && classes[class] == nil:
		return startsBlank(c.Spec) || !startsBlank(want)
	case have.Cmp(Size(want)) < 0:
		willGrowOnceBound := !overdue && classes.CanGrow(c)
		// A claim with a source stays: a copy may be under way, from a source that is gone once it ends.
		return startsBlank(c.Spec) && !willGrowOnceBound
	}
	return false
}

// startsBlank reports whether a spec asks for a volume with nothing on it.
func startsBlank(s corev1.PersistentVolumeClaimSpec) bool {
	return s.DataSource == nil && s.DataSourceRef == nil && s.Selector == nil
}
