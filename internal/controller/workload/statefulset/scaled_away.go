package statefulset

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// annotationScaledAway is on a claim that is to go once its pod has. As in
// Kubernetes, whenScaled spares the claims that an earlier scale-down left.
const annotationScaledAway = "holdfast.dev/scaled-away"

// deleteScaledAway carries out whenScaled: Delete.
func deleteScaledAway(s *snapshot, _ plan, _ *decision) []step {
	var steps []step
	for _, c := range s.claims {
		_, hasPod := s.pod(c.ordinal)
		marked := c.Annotations[annotationScaledAway] != ""
		unwanted := s.spec().Retention.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType && !s.goal().has(c.ordinal) && templateNamed(s.native, c.template) != nil
		switch {
		case c.DeletionTimestamp != nil:
		case marked && !unwanted:
			steps = append(steps, edit("SpareClaim", c.PersistentVolumeClaim, func(c *corev1.PersistentVolumeClaim) { meta.RemoveAnnotations(c, annotationScaledAway) }))
		case !unwanted:
		case !marked && hasPod:
			steps = append(steps, edit("MarkClaimScaledAway", c.PersistentVolumeClaim, func(c *corev1.PersistentVolumeClaim) {
				meta.AddAnnotations(c, map[string]string{annotationScaledAway: "true"})
			}))
		case marked && !hasPod && !s.current().has(c.ordinal):
			steps = append(steps, deleteUnchanged("DeleteClaim", c.PersistentVolumeClaim).withEvent("Deleted claim %q, as whenScaled says", c.Name))
		}
	}
	return steps
}
