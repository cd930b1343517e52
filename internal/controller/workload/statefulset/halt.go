package statefulset

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// halted reports whether the spec's template is kept from the pods, for a member
// did not start with it.
func (s *snapshot) halted() bool { return s.gateHalted() || s.specFailed() }

// gateHalted reports whether the gate doubts that the spec's revision starts.
func (s *snapshot) gateHalted() bool {
	return s.native != nil && s.spec().Revision != "" && s.resource.Annotations[wellknown.AnnotationHalted] == s.spec().Revision
}

// fallBack puts the last good template back. OnDelete would otherwise give the bad
// one to each member that dies.
func fallBack(s *snapshot, _ plan, d *decision) []step {
	if s.specFailed() {
		d.refusals = slices.Insert(d.refusals, 0, condition.Finding{Reason: wellknown.ReasonRolledBack, Message: fmt.Sprintf(
			"The edit is rolled back to the last pod template that worked, because %s.", s.fallback.Failure.Cause)})
	}
	if s.halted() {
		d.wait("Halted", "The roll is halted, because a member did not start with the new spec. Revert the edit, or correct it.")
	}
	var good *corev1.PodTemplateSpec
	switch {
	case s.nativeFailed():
		good = &s.fallback.Template
	case s.gateHalted() && s.revision() == s.spec().Revision:
		good = s.lastGoodTemplate()
	}
	if good == nil || s.rejected[subjectSpec] != "" {
		return nil
	}
	set := s.render(s.native.Spec.VolumeClaimTemplates)
	set.Spec.Template, set.Annotations[annotationCreatedFrom] = *good.DeepCopy(), s.native.Annotations[annotationCreatedFrom]
	s.stamp(&set.Spec.Template)
	set.Annotations[annotationTemplate] = kube.Hash(set.Spec.Template)
	kube.Seal(set)
	return []step{applySet(s.native, set).withEvent("Put the last good pod template back in StatefulSet %q", s.name())}
}

// lastGoodTemplate returns the template of the youngest pod from before the
// roll, a ready one if there is any, that still fits the set.
func (s *snapshot) lastGoodTemplate() *corev1.PodTemplateSpec {
	older := slices.DeleteFunc(slices.Clone(s.pods), func(m member) bool {
		t := s.templateOf(m)
		return !s.selects(t) || t.Annotations[wellknown.AnnotationRevision] == s.spec().Revision || s.keepsVolume(m)
	})
	if slices.ContainsFunc(older, member.ready) {
		older = slices.DeleteFunc(older, func(m member) bool { return !m.ready() })
	}
	if len(older) == 0 {
		return nil
	}
	return s.templateOf(youngest(older))
}
