package statefulset

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// remountAfter is how long a node gets to grow a mounted file system. A claim
// looks the same whether its driver can do that or not, and a kubelet may take
// more than a minute to notice.
const remountAfter = 3 * time.Minute

// revision is the one in force, which is the spec's unless that is refused.
func (s *snapshot) revision() string {
	return s.native.Spec.Template.Annotations[wellknown.AnnotationRevision]
}

func (s *snapshot) runsNewest(m member) bool {
	return s.observed() && m.Labels[appsv1.StatefulSetRevisionLabel] == s.native.Status.UpdateRevision
}

// differs reports whether a restart would change the pod.
func (s *snapshot) differs(m member) bool {
	same := s.runsNewest(m) || sameTemplate(s.templates[m.Labels[appsv1.StatefulSetRevisionLabel]], &s.native.Spec.Template)
	otherVolumes := s.keepsVolume(m) || s.lacksVolume(m)
	return !same || m.Spec.Subdomain != s.native.Spec.ServiceName || otherVolumes
}

// lacksVolume reports whether the pod predates a claim template.
func (s *snapshot) lacksVolume(m member) bool {
	return slices.ContainsFunc(s.native.Spec.VolumeClaimTemplates, func(t corev1.PersistentVolumeClaim) bool {
		return !volume.Mounts(m.Pod, t.Name+"-"+m.Name)
	})
}

// keepsVolume reports whether the pod has outlived a claim template.
func (s *snapshot) keepsVolume(m member) bool {
	return slices.ContainsFunc(m.Spec.Volumes, func(v corev1.Volume) bool {
		fromTemplate := v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == v.Name+"-"+m.Name
		if !fromTemplate || templateNamed(s.native, v.Name) != nil {
			return false
		}
		return !slices.ContainsFunc(s.native.Spec.Template.Spec.Volumes, func(own corev1.Volume) bool {
			return own.Name == v.Name && own.PersistentVolumeClaim != nil && own.PersistentVolumeClaim.ClaimName == v.PersistentVolumeClaim.ClaimName
		})
	})
}

func (s *snapshot) outdated(m member) bool {
	if runs := m.Annotations[wellknown.AnnotationRevision]; s.revision() != "" && runs != "" {
		return runs != s.revision() || s.lacksVolume(m)
	}
	return s.differs(m)
}

// firstLackingVolume returns the lowest member that predates a claim template.
// The StatefulSet controller fails on that pod in every pass, and gets to few
// of the members above it: one that goes down may not come back before it has.
func (s *snapshot) firstLackingVolume() (int32, bool) {
	for _, m := range s.pods {
		if s.current().has(m.ordinal) && s.lacksVolume(m) {
			return m.ordinal, true
		}
	}
	return 0, false
}

// restartReason says why a member should restart now, if it should.
func (s *snapshot) restartReason(m member) disruption.Reason {
	// A pod that someone deleted for a template that then failed still goes back.
	if s.restartsByHand() && !s.specFailed() {
		return ""
	}
	if first, ok := s.firstLackingVolume(); ok && m.ordinal >= first {
		if m.ordinal == first {
			return disruption.VolumeChange
		}
		return ""
	}
	outdated := s.outdated(m) && m.ordinal >= s.current().start+min(s.partition(), s.current().size())
	// A pod that died got the bad template whatever the partition and the revision said.
	// So neither may keep the corrected template from it.
	if s.longDown(m) && s.differs(m) {
		outdated = true
	}
	switch {
	case s.specFailed():
		// Members that work with the failed template are left alone.
		down := !m.hasWorked() || s.longDown(m)
		outdated = down && s.differs(m)
	case s.gateHalted():
		// The member may yet start.
		outdated = false
	}
	switch {
	case outdated && s.keepsVolume(m):
		return disruption.VolumeChange
	case outdated:
		return disruption.Outdated
	case s.needsRemount(m):
		return disruption.Remount
	case s.mustMove(m):
		return disruption.VolumeMove
	}
	return ""
}

func (s *snapshot) needsRemount(m member) bool {
	return m.Status.Phase == corev1.PodRunning && slices.ContainsFunc(s.claimsOf(m.ordinal), func(c claim) bool {
		since, _ := volume.AwaitsNodeSince(c.PersistentVolumeClaim)
		waitsForPod := volume.Observe(c.PersistentVolumeClaim).State == v1alpha1.VolumeAwaitingNode && volume.Mounts(m.Pod, c.Name)
		// A pod that is younger than the wait has mounted the volume anew, and that did not help.
		alreadyRemounted := m.CreationTimestamp.After(since)
		return waitsForPod && !alreadyRemounted && s.now.Sub(since) >= remountAfter
	})
}

// stampRevisions gives the revision to pods from before there was one, if they
// are what it describes.
func stampRevisions(s *snapshot) []step {
	var steps []step
	for _, m := range s.pods {
		if s.revision() != "" && m.Annotations[wellknown.AnnotationRevision] == "" && !s.differs(m) {
			steps = append(steps, edit("StampRevision", m.Pod, func(pod *corev1.Pod) {
				pod.Annotations[wellknown.AnnotationRevision] = s.revision()
			}))
		}
	}
	return steps
}
