package statefulset

import (
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/internal/controller/kube"
)

// growClaims comes before the recreate, so that a size which a quota rejects
// never reaches the template.
func growClaims(_ *snapshot, p plan, _ *decision) []step { return p.resizes }

// updateClaims gives existing claims what else their template has gained.
// Kubernetes reads a template only when it creates a claim.
func updateClaims(s *snapshot, _ plan, d *decision) []step {
	var steps []step
	for _, c := range s.claims {
		t, subject := templateNamed(s.native, c.template), "/template/"+c.Name
		if why, rejected := s.rejected[subject]; rejected {
			d.refusals.Add(kube.Rejected(why))
			continue
		}
		if t == nil || c.DeletionTimestamp != nil {
			continue
		}
		for _, st := range editIfChanged("UpdateClaim", c.PersistentVolumeClaim, func(pvc *corev1.PersistentVolumeClaim) {
			pvc.Labels, pvc.Annotations = kube.Merge(pvc.Labels, t.Labels), kube.Merge(pvc.Annotations, t.Annotations)
			s.stamp(pvc) // The template may still name an earlier owner.
			if t.Spec.VolumeAttributesClassName != nil && pvc.Status.Phase == corev1.ClaimBound {
				pvc.Spec.VolumeAttributesClassName = t.Spec.VolumeAttributesClassName
			}
		}) {
			st.subject = subject
			steps = append(steps, st)
		}
	}
	return steps
}
