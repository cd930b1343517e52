package statefulset

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// The native set is always OnDelete and retains its claims. These read what the
// spec asks for, which the provider then does itself.

func (s *snapshot) podManagement() appsv1.PodManagementPolicyType {
	switch {
	case s.spec().PodManagementPolicy != "":
		return s.spec().PodManagementPolicy
	case s.spec().Gated:
		// A gate may release a pod while a lower one is down.
		return appsv1.ParallelPodManagement
	case s.running() != nil:
		return s.running().Spec.PodManagementPolicy
	}
	return appsv1.OrderedReadyPodManagement
}

// restartsByHand reports whether pods keep their template until someone deletes them.
func (s *snapshot) restartsByHand() bool {
	return s.spec().UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
}

// onDeleteNote names the pods that only a person will restart.
func (s *snapshot) onDeleteNote() string {
	if !s.restartsByHand() || !s.observed() {
		return ""
	}
	var names []string
	for _, m := range s.pods {
		if s.outdated(m) || s.needsRemount(m) {
			names = append(names, m.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("With updateStrategy OnDelete, the spec reaches a pod when you delete it: %s.", listed(names))
}

func (s *snapshot) partition() int32 {
	return max(s.spec().Partition, s.spec().UpdateStrategy.RollingUpdate.Partition)
}

// maxUnavailable rounds a percentage down, as Kubernetes' controller does.
func (s *snapshot) maxUnavailable() int {
	limit := ptr.Deref(s.spec().UpdateStrategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
	n, _ := intstr.GetScaledValueFromIntOrPercent(&limit, int(s.current().size()), false) // The schema has checked it.
	return max(n, 1)
}

func (s *snapshot) deletesClaims() bool {
	return s.spec().ReclaimPolicy == v1alpha1.ReclaimDelete || s.spec().Retention.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
}
