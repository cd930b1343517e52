// Package statefulset manages native StatefulSets: it grows their volumes,
// changes their immutable fields and replaces their pods through the disruption
// handshake. It knows no engine.
//
// A pass reads a snapshot, decides on the next steps without I/O, takes them,
// and reads again until it must wait. What the cluster does not show by itself, a
// recreate and the last template that worked, is recorded before the act.
package statefulset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/preflight"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// A snapshot is all that a decision rests on.
type snapshot struct {
	now      time.Time
	resource *v1alpha1.StatefulSet
	// native is nil when there is none.
	native *appsv1.StatefulSet
	// record is nil unless a recreate is under way.
	record *record
	// pods and claims are the set's, or may be adopted into it. They are in
	// order of ordinal.
	pods   []member
	claims []claim
	// strangers have the name of a pod or a claim of the set, and are not ours.
	strangers []stranger
	// templates are the pod templates that pods were made from, by the name of
	// their ControllerRevision. The set's newest is left out.
	templates map[string]*corev1.PodTemplateSpec
	// revisions are those that no StatefulSet owns. They are read only while
	// there is no native set.
	revisions []*appsv1.ControllerRevision
	classes   volume.Classes
	// rejected holds what the API server said to steps of this pass, by subject.
	rejected map[string]string
	// reports are the answers to this pass's questions, by their keys.
	reports map[string]preflight.Report
	// complaints say, by pod name, why there is no pod or why its node cannot set it up.
	complaints map[string]complaint
	// refusesPod says that the API server refuses the first missing pod now.
	refusesPod bool
	// pull is the pod that has the name of the one that pulls new images, or nil.
	pull *corev1.Pod
	// fallback is nil unless a new template has yet to prove itself.
	fallback *fallback
}

// A member is a pod of the set.
type member struct {
	*corev1.Pod

	ordinal int32
}

// A claim is one volume of one member.
type claim struct {
	*corev1.PersistentVolumeClaim

	template string
	ordinal  int32
}

type stranger struct {
	ordinal int32
	refusal condition.Finding
}

// A span is the ordinals from start up to, and not including, end.
type span struct{ start, end int32 }

func (r span) size() int32            { return r.end - r.start }
func (r span) has(ordinal int32) bool { return r.start <= ordinal && ordinal < r.end }

func spanOf(set *appsv1.StatefulSet) span {
	start := ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
	return span{start, start + ptr.Deref(set.Spec.Replicas, 1)}
}

func (s *snapshot) spec() *v1alpha1.StatefulSetParameters { return &s.resource.Spec.ForProvider }
func (s *snapshot) name() string                          { return kube.NativeKey(s.resource).Name }
func (s *snapshot) podName(ordinal int32) string          { return fmt.Sprintf("%s-%d", s.name(), ordinal) }
func (s *snapshot) hold() string {
	return s.resource.Annotations[wellknown.AnnotationHoldStopped]
}

func (s *snapshot) owner() kube.Owner {
	return kube.Owner{Kind: v1alpha1.StatefulSetKind, Name: s.resource.Name}
}

// running is the native set or, in the middle of a recreate, the one to come.
func (s *snapshot) running() *appsv1.StatefulSet {
	if s.native == nil && s.record != nil {
		return s.record.Successor
	}
	return s.native
}

// current is the ordinals that have, or are about to have, a pod.
func (s *snapshot) current() span {
	if set := s.running(); set != nil {
		return spanOf(set)
	}
	return span{}
}

// wanted is the ordinals that the spec asks for, a hold aside.
func (s *snapshot) wanted() span {
	size := int32(1)
	if set := s.running(); set != nil {
		size = spanOf(set).size()
		if stopped, ok := stoppedSize(set); ok {
			size = stopped
		}
	}
	start := ptr.Deref(s.spec().Ordinals, v1alpha1.StatefulSetOrdinals{}).Start
	return span{start, start + ptr.Deref(s.spec().Replicas, size)}
}

// observed reports whether the StatefulSet controller has seen the native spec.
// Until then it would replace a pod from the old template.
func (s *snapshot) observed() bool {
	return s.native != nil && s.native.Status.ObservedGeneration >= s.native.Generation
}

func (s *snapshot) pod(ordinal int32) (member, bool) {
	i, ok := slices.BinarySearchFunc(s.pods, ordinal, func(m member, o int32) int { return int(m.ordinal - o) })
	if !ok {
		return member{}, false
	}
	return s.pods[i], true
}

func (s *snapshot) claimsWhere(keep func(claim) bool) []claim {
	return slices.DeleteFunc(slices.Clone(s.claims), func(c claim) bool { return !keep(c) })
}

func (s *snapshot) claimsOf(ordinal int32) []claim {
	return s.claimsWhere(func(c claim) bool { return c.ordinal == ordinal })
}

// inUse reports whether a member mounts the claim, or will when it starts.
func (s *snapshot) inUse(c claim) bool {
	if m, ok := s.pod(c.ordinal); ok && volume.Mounts(m.Pod, c.Name) {
		return true
	}
	return s.current().has(c.ordinal) && templateNamed(s.running(), c.template) != nil
}

// stays reports whether an ordinal is in the set now, and is to remain in it.
func (s *snapshot) stays(ordinal int32) bool {
	return s.current().has(ordinal) && s.goal().has(ordinal)
}

func (s *snapshot) wantsTemplate(name string) bool {
	return slices.ContainsFunc(s.spec().VolumeClaimTemplates, func(t v1alpha1.VolumeClaimTemplate) bool { return t.Metadata.Name == name })
}

func templateNamed(set *appsv1.StatefulSet, name string) *corev1.PersistentVolumeClaim {
	if set == nil {
		return nil
	}
	for i, t := range set.Spec.VolumeClaimTemplates {
		if t.Name == name {
			return &set.Spec.VolumeClaimTemplates[i]
		}
	}
	return nil
}

func (m member) stopping() bool { return m.DeletionTimestamp != nil }

// readySince returns when the pod became ready, if it is.
func (m member) readySince() (time.Time, bool) {
	for _, c := range m.Status.Conditions {
		if c.Type == corev1.PodReady {
			return c.LastTransitionTime.Time, c.Status == corev1.ConditionTrue && !m.stopping()
		}
	}
	return time.Time{}, false
}

func (m member) ready() bool {
	_, ready := m.readySince()
	return ready
}

// ordinalAfter reads the ordinal of a name that is prefix, a dash and a number.
func ordinalAfter(prefix, name string) (int32, bool) {
	digits, ok := strings.CutPrefix(name, prefix+"-")
	n, err := strconv.ParseInt(digits, 10, 32)
	canonical := err == nil && n >= 0 && strconv.FormatInt(n, 10) == digits
	return int32(n), ok && canonical
}
