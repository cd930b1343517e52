package statefulset

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// raiseToClaims gives t the size of its largest claim, if its own is a minimum.
func (s *snapshot) raiseToClaims(t *corev1.PersistentVolumeClaim) {
	if !s.spec().SizeIsMinimum {
		return
	}
	for _, c := range s.withData(t.Name) {
		t.Spec.Resources.Requests[corev1.ResourceStorage] = volume.AtLeast(volume.Size(t.Spec), c.PersistentVolumeClaim)
	}
}

// movesTo reports whether a claim is to be replaced by one that is made from t.
func (s *snapshot) movesTo(t *corev1.PersistentVolumeClaim, c claim) bool {
	return t != nil && s.spec().MoveVolumes && volume.Misfit(c.PersistentVolumeClaim, t.Spec, s.spec().SizeIsMinimum)
}

// growWhileWaiting gives a claim the room that it needs until its turn to move comes.
func (s *snapshot) growWhileWaiting(t *corev1.PersistentVolumeClaim, c claim) []step {
	size := volume.Size(c.Spec)
	for _, other := range s.withData(t.Name) {
		if asked := volume.GrowTo(other.PersistentVolumeClaim); asked.Cmp(size) > 0 {
			size = asked
		}
	}
	_, rejected := s.rejected[c.Name]
	if write, _ := volume.CheckSize(c.PersistentVolumeClaim, size, s.classes); write && s.spec().SizeIsMinimum && !rejected {
		return []step{resizeClaim(c, size)}
	}
	return nil
}

// checkMove says why a claim cannot be replaced by one that is made from t.
func (s *snapshot) checkMove(t *corev1.PersistentVolumeClaim, c claim) *condition.Finding {
	want := t.Spec
	if class := want.StorageClassName; class != nil && s.classes[*class] == nil {
		return condition.Findingf("NoSuchClass", "The volumes cannot move to the storage class %q, which does not exist.", *class)
	}
	want.StorageClassName = nil
	return volume.CheckKind(c.PersistentVolumeClaim, want)
}

// misfits are a member's claims that differ from the running templates, from which their successors are made.
func (s *snapshot) misfits(m member) []claim {
	return slices.DeleteFunc(s.claimsOf(m.ordinal), func(c claim) bool { return !s.movesTo(templateNamed(s.native, c.template), c) })
}

// mustMove leaves out a member that is about to be removed anyway.
func (s *snapshot) mustMove(m member) bool {
	return s.spec().MoveVolumes && s.stays(m.ordinal) && len(s.misfits(m)) > 0
}

// deleteGivenUp deletes the claims that the gate has given up for a taken pod. They go when the pod has.
func (s *snapshot) deleteGivenUp(m member) []step {
	if disruption.MarkOf(m.Pod).Reason != disruption.VolumeMove {
		return nil
	}
	var steps []step
	for _, c := range s.misfits(m) {
		if c.Annotations[wellknown.AnnotationGivenUp] == string(m.UID) {
			steps = append(steps, deleteUnchanged("DeleteMovedClaim", c.PersistentVolumeClaim).withEvent("Deleted claim %q, so that %s gets a new volume", c.Name, m.Name))
		}
	}
	return steps
}
