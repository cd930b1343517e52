package statefulset

import (
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// The values of the annotation on a stale claim say what left it behind.
const (
	staleByScaling  = "true"
	staleByTemplate = "template-removed"
)

func (c claim) stale() bool { return disruption.IsStale(c.PersistentVolumeClaim) }

// mustAsk reports whether a person must agree before c is used.
func (s *snapshot) mustAsk(c claim) bool {
	decidedOtherwise := s.spec().Gated || s.spec().StaleVolumePolicy == v1alpha1.StaleVolumeReuse || s.mustReplace(c)
	return c.stale() && !decidedOtherwise
}

func (s *snapshot) mustReplace(c claim) bool {
	return s.replaceable(c) && s.spec().StaleVolumePolicy == v1alpha1.StaleVolumeReplace
}

// replaceable reports whether c is stale and other members have a newer copy.
// The claims of a template that was removed, perhaps by mistake, are the only one.
func (s *snapshot) replaceable(c claim) bool {
	return c.stale() && c.Annotations[wellknown.AnnotationStale] != staleByTemplate && !slices.Contains(s.addedTemplates(), c.template)
}

func (s *snapshot) staleVolume(c claim) *condition.Finding {
	orReplace := ""
	if s.replaceable(c) {
		orReplace = " or set staleVolumePolicy to Replace"
	}
	return &condition.Finding{Reason: "StaleVolume", Message: fmt.Sprintf(
		"Claim %q was left behind while other members ran on, so its data may be old. To use it, remove its annotation %s or set staleVolumePolicy to Reuse. To start empty, delete the claim%s.",
		c.Name, wellknown.AnnotationStale, orReplace)}
}

// returningClaims are those of current members whose template is added again.
func (s *snapshot) returningClaims() []claim {
	added := s.addedTemplates()
	return s.claimsWhere(func(c claim) bool {
		return slices.Contains(added, c.template) && !s.inUse(c) && s.current().has(c.ordinal)
	})
}

// trackStaleClaims marks the claims that fall behind in ways that removeMember
// does not see: an autoscaler's scale-down, a removed template, or a return from
// zero with fewer members.
func trackStaleClaims(s *snapshot, _ plan, _ *decision) []step {
	want, added := s.goal(), s.addedTemplates()
	_, wasHeld := stoppedSize(s.native)
	if s.hold() != "" || wasHeld || want.size() == 0 {
		return nil
	}
	steps := s.markStale(s.claimsWhere(func(c claim) bool {
		hasTemplate := templateNamed(s.native, c.template) != nil || slices.Contains(added, c.template)
		wanted := want.has(c.ordinal) && hasTemplate
		return !wanted && !s.inUse(c)
	}))
	if s.spec().StaleVolumePolicy != v1alpha1.StaleVolumeReuse {
		return steps
	}
	for _, c := range s.claims {
		if c.stale() && s.stays(c.ordinal) && templateNamed(s.native, c.template) != nil {
			steps = append(steps, reuseClaim(c))
		}
	}
	return steps
}

// keepMountedClaims clears the mark of a claim that an autoscaler put to use
// before it could be replaced. A later scale-up would delete current data.
func keepMountedClaims(s *snapshot, _ plan, _ *decision) []step {
	if s.spec().Gated {
		return nil // The gate clears it.
	}
	var steps []step
	for _, c := range s.claimsWhere(s.mustReplace) {
		m, ok := s.pod(c.ordinal)
		runs := ok && !m.stopping() && s.current().has(c.ordinal)
		if runs && volume.Mounts(m.Pod, c.Name) {
			steps = append(steps, reuseClaim(c))
		}
	}
	return steps
}

func reuseClaim(c claim) step {
	return edit("ReuseClaim", c.PersistentVolumeClaim, func(c *corev1.PersistentVolumeClaim) {
		meta.RemoveAnnotations(c, wellknown.AnnotationStale)
	}).withEvent("Reused claim %q with the data that it had", c.Name)
}

func (s *snapshot) markStale(claims []claim) []step {
	var steps []step
	for _, c := range claims {
		if c.stale() || c.DeletionTimestamp != nil || volume.Empty(c.PersistentVolumeClaim) {
			continue
		}
		cause := staleByScaling
		if set := s.running(); set != nil && templateNamed(set, c.template) == nil {
			cause = staleByTemplate
		}
		steps = append(steps, edit("MarkClaimStale", c.PersistentVolumeClaim, func(c *corev1.PersistentVolumeClaim) {
			meta.AddAnnotations(c, map[string]string{wellknown.AnnotationStale: cause})
		}))
	}
	return steps
}

// replaceStaleClaims deletes those of the claims that the policy says to.
func replaceStaleClaims(s *snapshot, claims []claim, d *decision) []step {
	var steps []step
	for _, c := range claims {
		switch {
		case !s.mustReplace(c):
		case c.DeletionTimestamp != nil || s.inUse(c):
			d.wait("ReplacingVolume", "Waiting for the stale claim %q to go.", c.Name)
		default:
			steps = append(steps, deleteUnchanged("DeleteStaleClaim", c.PersistentVolumeClaim).
				withEvent("Deleted the stale claim %q, as staleVolumePolicy says", c.Name))
		}
	}
	return steps
}
