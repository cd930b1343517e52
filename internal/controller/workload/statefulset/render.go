package statefulset

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// annotationCreatedFrom is a hash of the immutable fields as we asked for them.
// Without it, a webhook that alters one would have the set recreated for ever.
const annotationCreatedFrom = "holdfast.dev/created-from"

// annotationTemplate is a hash of the pod template as we asked for it. The native
// one has the API server's defaults, and cannot be compared with the spec's.
const annotationTemplate = "holdfast.dev/template"

// retainClaims keeps Kubernetes from deleting any claim on its own.
var retainClaims = appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
	WhenDeleted: appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
	WhenScaled:  appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
}

// render returns the native set, sealed, without replicas and ordinals: those
// move a member at a time.
func (s *snapshot) render(templates []corev1.PersistentVolumeClaim) *appsv1.StatefulSet {
	p := s.spec().DeepCopy()
	set := &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.resource.Namespace, Name: s.name(), Labels: p.Labels, Annotations: p.Annotations},
		Spec: appsv1.StatefulSetSpec{
			ServiceName:                          p.ServiceName,
			Selector:                             &p.Selector,
			Template:                             p.Template,
			VolumeClaimTemplates:                 templates,
			RevisionHistoryLimit:                 p.RevisionHistoryLimit,
			MinReadySeconds:                      p.MinReadySeconds,
			PodManagementPolicy:                  s.podManagement(),
			UpdateStrategy:                       appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
			PersistentVolumeClaimRetentionPolicy: new(retainClaims),
		},
	}
	s.owner().Stamp(set)
	s.stamp(&set.Spec.Template)
	if p.Revision != "" {
		set.Spec.Template.Annotations[wellknown.AnnotationRevision] = p.Revision
	}
	set.Annotations[annotationCreatedFrom] = kube.Hash(immutableFields(set))
	set.Annotations[annotationTemplate] = s.templateHash()
	kube.Seal(set)
	return set
}

func (s *snapshot) templateHash() string {
	return kube.Hash([]any{s.spec().Template, s.spec().Revision})
}

func (s *snapshot) renderClaimTemplate(t v1alpha1.VolumeClaimTemplate) corev1.PersistentVolumeClaim {
	c := corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: t.Metadata.Name, Labels: t.Metadata.Labels, Annotations: t.Metadata.Annotations, Finalizers: t.Metadata.Finalizers},
		Spec:       *t.Spec.DeepCopy(),
	}
	s.stamp(&c)
	return c
}

// stamp marks a pod, a claim or a template of either as the set's.
func (s *snapshot) stamp(o metav1.Object) {
	s.owner().Stamp(o)
	o.GetLabels()[wellknown.LabelStatefulSet] = s.name()
}

// immutableFields returns the part of a spec that only a recreate changes, with
// the API server's defaults.
func immutableFields(set *appsv1.StatefulSet) appsv1.StatefulSetSpec {
	out := appsv1.StatefulSetSpec{ServiceName: set.Spec.ServiceName, Selector: set.Spec.Selector, PodManagementPolicy: set.Spec.PodManagementPolicy}
	for _, t := range set.Spec.VolumeClaimTemplates {
		t.Spec.VolumeMode = new(ptr.Deref(t.Spec.VolumeMode, corev1.PersistentVolumeFilesystem))
		out.VolumeClaimTemplates = append(out.VolumeClaimTemplates, corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Name: t.Name, Labels: t.Labels, Annotations: t.Annotations},
			Spec:       t.Spec,
		})
	}
	return out
}

func needsRecreate(live, desired *appsv1.StatefulSet) bool {
	return live.Annotations[annotationCreatedFrom] != desired.Annotations[annotationCreatedFrom] &&
		!equality.Semantic.DeepEqual(immutableFields(live), immutableFields(desired))
}

// keepingScale returns desired with live's replicas and ordinals where the last
// apply set them: leaving them out would reset the set to one member.
func keepingScale(live, desired *appsv1.StatefulSet) *appsv1.StatefulSet {
	out := desired.DeepCopy()
	if kube.Applies(live, "spec", "replicas") {
		out.Spec.Replicas = live.Spec.Replicas
	}
	if kube.Applies(live, "spec", "ordinals", "start") {
		out.Spec.Ordinals = live.Spec.Ordinals
	}
	if kube.Applies(live, "metadata", "annotations", annotationStoppedReplicas) {
		out.Annotations[annotationStoppedReplicas] = live.Annotations[annotationStoppedReplicas]
	}
	return out
}

func setSpan(set *appsv1.StatefulSet, r span) {
	set.Spec.Replicas, set.Spec.Ordinals = new(r.size()), nil
	if r.start != 0 {
		set.Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: r.start}
	}
}
