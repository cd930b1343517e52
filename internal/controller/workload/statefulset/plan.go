package statefulset

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// A plan is the part of the spec that is accepted.
type plan struct {
	// desired is nil when a refusal or a halt keeps the native spec as it is.
	// Scaling and the growth of existing claims go on.
	desired  *appsv1.StatefulSet
	resizes  []step
	refusals condition.Findings
}

func newPlan(s *snapshot) plan {
	var p plan
	var templates []corev1.PersistentVolumeClaim
	var blocking condition.Findings
	for _, t := range s.spec().VolumeClaimTemplates {
		rendered := s.renderClaimTemplate(t)
		s.raiseToClaims(&rendered)
		p.acceptKind(s, &rendered)
		p.acceptSize(s, &rendered)
		templates = append(templates, rendered)
		blocking.Add(volume.CheckSource(t.Spec))
	}
	blocking.Add(checkAddedTemplates(s))
	if why, ok := s.rejected[subjectSpec]; ok {
		blocking.Add(kube.Rejected(why))
	}

	switch {
	case s.halted():
	case len(blocking) == 0:
		p.desired = s.render(templates)
	case s.native != nil:
		blocking[len(blocking)-1].Message += " Until then the pod template and the claim templates stay as they are."
	}
	p.refusals = append(blocking, p.refusals...)
	return p
}

// withData returns the claims of a template that hold, or may hold, data.
func (s *snapshot) withData(template string) []claim {
	return s.claimsWhere(func(c claim) bool {
		return c.template == template && c.DeletionTimestamp == nil && !volume.Empty(c.PersistentVolumeClaim)
	})
}

// acceptKind puts the running class and modes back into t if it asks for others
// than its claims have. One odd claim, made by hand, refuses only a change.
func (p *plan) acceptKind(s *snapshot, t *corev1.PersistentVolumeClaim) {
	running := templateNamed(s.running(), t.Name)
	changed := running != nil && volume.CheckKind(running, t.Spec) != nil
	claims := s.withData(t.Name)
	var conflicts condition.Findings
	for _, c := range claims {
		if s.movesTo(t, c) {
			conflicts.Add(s.checkMove(t, c))
		} else {
			conflicts.Add(volume.CheckKind(c.PersistentVolumeClaim, t.Spec))
		}
	}
	conflictCounts := changed || len(conflicts) == len(claims)
	refused := len(conflicts) > 0 && conflictCounts
	if refused {
		p.refusals.Add(&conflicts[0])
	}
	switch {
	case running == nil:
	case refused:
		t.Spec.StorageClassName, t.Spec.AccessModes, t.Spec.VolumeMode = running.Spec.StorageClassName, running.Spec.AccessModes, running.Spec.VolumeMode
	case t.Spec.StorageClassName == nil && len(claims) > 0:
		// New members get the class of the others, whatever the default is now.
		t.Spec.StorageClassName = running.Spec.StorageClassName
	}
}

// acceptSize plans the resizes that t calls for, or puts the running size back
// into it. No claim grows unless all can.
func (p *plan) acceptSize(s *snapshot, t *corev1.PersistentVolumeClaim) {
	want, running := volume.Size(t.Spec), templateNamed(s.running(), t.Name)
	var resizes, recoveries []step
	var cannotGrow, cannotShrink condition.Findings
	for _, c := range s.claimsWhere(func(c claim) bool { return c.template == t.Name && c.DeletionTimestamp == nil }) {
		if volume.Unobtainable(c.PersistentVolumeClaim, t.Spec, s.classes, s.now) {
			continue // The recreate replaces it.
		}
		if s.movesTo(t, c) {
			p.resizes = append(p.resizes, s.growWhileWaiting(t, c)...)
			continue
		}
		write, refusal := volume.CheckSize(c.PersistentVolumeClaim, want, s.classes)
		why, rejected := s.rejected[c.Name]
		switch {
		case rejected:
			cannotGrow.Add(kube.Rejected(why))
		case refusal != nil && refusal.Reason == volume.ReasonCannotShrink:
			cannotShrink.Add(refusal)
		case refusal != nil:
			cannotGrow.Add(refusal)
		case write && volume.Observe(c.PersistentVolumeClaim).State == v1alpha1.VolumeGrowthFailed:
			recoveries = append(recoveries, resizeClaim(c, want))
		case write:
			resizes = append(resizes, resizeClaim(c, want))
		}
	}

	// One claim that was grown by hand is not a request to shrink it.
	lowered := running != nil && want.Cmp(volume.Size(running.Spec)) < 0
	if !lowered && len(cannotShrink) < len(s.withData(t.Name)) {
		cannotShrink = nil
	}
	p.resizes = append(p.resizes, recoveries...)
	refusals := slices.Concat(cannotGrow, cannotShrink)
	if len(refusals) == 0 {
		p.resizes = append(p.resizes, resizes...)
		return
	}
	p.refusals.Add(&refusals[0])
	if running != nil {
		t.Spec.Resources = running.Spec.Resources
	}
}

// addedTemplates returns the names of the claim templates that are new.
func (s *snapshot) addedTemplates() []string {
	var added []string
	for _, t := range s.spec().VolumeClaimTemplates {
		if s.native != nil && templateNamed(s.native, t.Metadata.Name) == nil {
			added = append(added, t.Metadata.Name)
		}
	}
	return added
}

func checkAddedTemplates(s *snapshot) *condition.Finding {
	added := s.addedTemplates()
	if len(added) == 0 {
		return nil
	}
	for _, old := range s.native.Spec.VolumeClaimTemplates {
		if !s.wantsTemplate(old.Name) && len(s.withData(old.Name)) > 0 {
			return &condition.Finding{Reason: "CannotRenameTemplate", Message: fmt.Sprintf(
				"Renaming claim template %q to %q would start every member on an empty volume. Keep the old name or, to leave the data behind, add one template and remove the other in two edits.", old.Name, added[0])}
		}
	}
	if s.partition() > 0 && len(s.pods) > 0 {
		return &condition.Finding{Reason: "PartitionInTheWay", Message: fmt.Sprintf(
			"Claim template %q must reach the lowest member first, or Kubernetes replaces no other. Remove partition.", added[0])}
	}
	for _, name := range added {
		if dir := replacedEmptyDir(s, name); dir != "" && !s.spec().Gated && !slices.Contains(s.spec().DiscardEmptyDirs, dir) {
			return &condition.Finding{Reason: "WouldDiscardEmptyDir", Message: fmt.Sprintf(
				"Claim template %q takes the place of emptyDir %q, whose contents would be lost. Add %q to discardEmptyDirs to agree to that.", name, dir, dir)}
		}
	}
	for _, c := range s.returningClaims() {
		if s.mustAsk(c) {
			return s.staleVolume(c)
		}
	}
	for _, other := range s.strangers {
		if s.current().has(other.ordinal) {
			return &other.refusal
		}
	}
	return nil
}

// replacedEmptyDir returns the emptyDir whose name or mount path a new claim
// template takes over.
func replacedEmptyDir(s *snapshot, template string) string {
	before := s.native.Spec.Template.Spec
	paths := mountPaths(s.spec().Template.Spec, template)
	for _, v := range before.Volumes {
		if v.EmptyDir == nil || len(s.pods) == 0 {
			continue
		}
		if v.Name == template || slices.ContainsFunc(mountPaths(before, v.Name), func(p string) bool { return slices.Contains(paths, p) }) {
			return v.Name
		}
	}
	return ""
}

func mountPaths(pod corev1.PodSpec, volume string) []string {
	var paths []string
	for _, c := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, m := range c.VolumeMounts {
			if m.Name == volume {
				paths = append(paths, c.Name+":"+m.MountPath)
			}
		}
	}
	return paths
}
