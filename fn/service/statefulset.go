package service

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// safetyLevel is not part of the revision, so raising it restarts nothing.
var safetyLevel = map[string]string{wellknown.AnnotationSafetyLevel: strconv.Itoa(wellknown.SafetyLevel)}

func (c *Cluster) selectorOf(m *Members) map[string]string {
	return merge(c.selector(), map[string]string{wellknown.LabelStatefulSet: m.name})
}

// PodSelector returns the label selector of m's pods, as text.
func (c *Cluster) PodSelector(m *Members) string {
	return metav1.FormatLabelSelector(&metav1.LabelSelector{MatchLabels: c.selectorOf(m)})
}

// addStatefulSet adds the StatefulSet resource of one pool, and its ConfigMap.
func (c *Cluster) addStatefulSet(s StatefulSet) {
	m, pod := s.Members, s.Pod
	if pod.Files != nil {
		pod.Volumes = withConfigMap(pod.Volumes, c.addMemberFiles(m, pod.Files))
	}
	selector := c.selectorOf(m)
	env, mounts := c.admitExtras(pod)

	// The revision covers only what the owner wrote, so that a new Holdfast or a new
	// catalog restarts nothing. A field added here must be omitted while it is unset.
	m.revision = c.hash(struct {
		Version    string                  `json:"version"`
		Restart    string                  `json:"restart,omitempty"`
		Env        []v1alpha1.EnvVar       `json:"env,omitempty"`
		Mounts     []v1alpha1.Mount        `json:"mounts,omitempty"`
		Metadata   v1alpha1.CommonMetadata `json:"metadata,omitzero"`
		Resources  v1alpha1.Resources      `json:"resources,omitzero"`
		Scheduling v1alpha1.Scheduling     `json:"scheduling,omitzero"`
		EmptyDir   *v1alpha1.EmptyDir      `json:"emptyDir,omitempty"`
		Engine     any                     `json:"engine,omitempty"`
	}{
		string(c.Release.Version), c.token(wellknown.ActionRestart).Value, env, mounts,
		c.spec.CommonMetadata, m.spec.Resources, m.spec.Scheduling, m.emptyDir, pod.Restarts,
	})

	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels:      merge(c.Labels(), pod.Labels, selector),
			Annotations: merge(map[string]string{"kubectl.kubernetes.io/default-container": c.Engine}, c.Annotations(), safetyLevel),
		},
		Spec: c.podSpec(m, pod, env, mounts, selector),
	}
	excludeFromMesh(template.Annotations, pod.Unmeshed)
	allowScaleDown(&template)

	set := &managed.StatefulSet{Spec: managed.StatefulSetSpec{ForProvider: managed.StatefulSetParameters{
		Replicas:             &m.replicas,
		ServiceName:          c.ObjectName(membersPart),
		Selector:             metav1.LabelSelector{MatchLabels: selector},
		Template:             template,
		VolumeClaimTemplates: append(c.claimTemplates(m), s.ExtraClaims...),
		Partition:            s.Partition,
		RevisionHistoryLimit: s.RevisionHistoryLimit,
		StaleVolumePolicy:    s.StaleVolumePolicy,
		Gated:                true,
		SizeIsMinimum:        m.maxSize != nil && m.standalone == nil,
		MoveVolumes:          m.move.underWay,
		Revision:             m.revision,
		SkipChecks:           c.skippedChecks(),
		Labels:               c.Labels(),
		Annotations:          c.Annotations(),
		ReclaimPolicy:        c.ReclaimPolicy,
	}}}
	m.object = c.add(m.part, set, nil)
	c.sets = append(c.sets, m)

	p := &set.Spec.ForProvider
	if m.standalone != nil {
		c.useStandaloneVolume(m, p)
	}
	m.protectFromPruning(p)
	// The platform's patches see the pod as it would otherwise run.
	c.patchPod(&p.Template, c.Catalog.PodPatch, c.Catalog.MemberPatch)
}

func (c *Cluster) claimTemplates(m *Members) []managed.VolumeClaimTemplate {
	if m.emptyDir != nil {
		return nil
	}
	return []managed.VolumeClaimTemplate{c.ClaimTemplate(DataVolume, m.Size, m.class)}
}

// rolledOut reports whether every member runs the revision that is rendered now.
func (m *Members) rolledOut() bool {
	at := m.observed.Status.AtProvider
	return m.object.observed.current() && m.observed.Spec.ForProvider.Revision == m.revision && at.Revision == m.revision
}
