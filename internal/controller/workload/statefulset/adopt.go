package statefulset

import (
	"context"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// annotationAdopting is on a native set whose first owner still shares fields
// with us.
const annotationAdopting = "holdfast.dev/adopting"

// checkOmissions refuses to adopt with a spec that leaves out what the set has
// and an omission would remove, restarting or renumbering every member.
func checkOmissions(s *snapshot) *condition.Finding {
	var missing []string
	if name := s.native.Spec.ServiceName; name != "" && s.spec().ServiceName == "" {
		missing = append(missing, fmt.Sprintf("serviceName %q", name))
	}
	if start := spanOf(s.native).start; start != 0 && s.spec().Ordinals == nil {
		missing = append(missing, fmt.Sprintf("ordinals.start %d", start))
	}
	for _, t := range s.native.Spec.VolumeClaimTemplates {
		if !s.wantsTemplate(t.Name) {
			missing = append(missing, fmt.Sprintf("claim template %q", t.Name))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return &condition.Finding{Reason: "IncompleteSpec", Message: fmt.Sprintf(
		"StatefulSet %q is not adopted, because the spec leaves out its %s. Add that to forProvider; it can be removed after the adoption.",
		s.name(), strings.Join(missing, ", "))}
}

// secure makes the set, its pods and its claims ours, and safe to work on:
// Kubernetes neither rolls the pods nor deletes the claims, and we can find
// both when the set is gone. It serves adoption and repairs drift alike.
func secure(s *snapshot, _ plan, _ *decision) []step {
	set := s.native
	isOurs := s.owner().Owns(set) && set.Labels[wellknown.LabelWatched] == "true"
	rollsNoPod := set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
	keepsClaims := ptr.Deref(set.Spec.PersistentVolumeClaimRetentionPolicy, retainClaims) == retainClaims
	if !isOurs || !rollsNoPod || !keepsClaims {
		return []step{takeOver(s)}
	}
	return stampAll(s)
}

// takeOver is a patch because an apply cannot remove another's rollingUpdate.
func takeOver(s *snapshot) step {
	adopting := !s.owner().Owns(s.native)
	st := edit("SecureStatefulSet", s.native, func(set *appsv1.StatefulSet) {
		s.owner().Stamp(set)
		if adopting {
			set.Annotations[annotationAdopting] = "true"
		}
		set.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType}
		set.Spec.PersistentVolumeClaimRetentionPolicy = new(retainClaims)
	})
	if adopting {
		st.event = fmt.Sprintf("Adopted StatefulSet %q", s.name())
	}
	return st
}

func stampAll(s *snapshot) []step {
	var steps []step
	for _, m := range s.pods {
		steps = append(steps, editIfChanged("LabelPod", m.Pod, func(pod *corev1.Pod) { s.stamp(pod) })...)
	}
	for _, c := range s.claims {
		steps = append(steps, editIfChanged("LabelClaim", c.PersistentVolumeClaim, func(pvc *corev1.PersistentVolumeClaim) {
			s.stamp(pvc)
			pvc.OwnerReferences = s.foreignOwners(pvc)
		})...)
	}
	return steps
}

func finishAdoption(live *appsv1.StatefulSet) step {
	return step{name: "FinishAdoption", object: live.Name, do: func(ctx context.Context, e *external) error {
		fields, err := kube.SoleManagement(live)
		if err != nil {
			return err
		}
		return kube.Edit(ctx, e.Client, live, func(set *appsv1.StatefulSet) {
			set.ManagedFields = fields
			delete(set.Annotations, annotationAdopting)
		})
	}}
}

// sameTemplate compares pod templates without what Holdfast adds to them, so
// that adding it restarts nothing.
func sameTemplate(a, b *corev1.PodTemplateSpec) bool {
	bare := func(t *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
		t = t.DeepCopy()
		delete(t.Labels, wellknown.LabelWatched)
		delete(t.Labels, wellknown.LabelStatefulSet)
		delete(t.Annotations, wellknown.AnnotationOwner)
		delete(t.Annotations, wellknown.AnnotationRevision)
		return t
	}
	return a != nil && b != nil && equality.Semantic.DeepEqual(bare(a), bare(b))
}
