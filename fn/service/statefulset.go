package service

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// safetyLevel is no part of the revision, so raising it restarts nothing.
var safetyLevel = map[string]string{wellknown.AnnotationSafetyLevel: strconv.Itoa(wellknown.SafetyLevel)}

func (c *Cluster) selectorOf(m *Members) map[string]string {
	return merge(c.selector(), map[string]string{wellknown.LabelStatefulSet: m.name})
}

// AddMembers adds the StatefulSet that runs m.
func (c *Cluster) AddMembers(m *Members, pod Pod) {
	selector := c.selectorOf(m)
	env, mounts := c.admitExtras(pod)

	// Only what the owner wrote counts, so that a new Holdfast or a new catalog
	// restarts nothing. A field added here must leave no trace when it is unset.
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

	m.object = c.add(m.part, &managed.StatefulSet{Spec: managed.StatefulSetSpec{ForProvider: managed.StatefulSetParameters{
		Replicas:             &m.replicas,
		ServiceName:          c.ObjectName(membersPart),
		Selector:             metav1.LabelSelector{MatchLabels: selector},
		Template:             template,
		VolumeClaimTemplates: c.claimTemplates(m),
		Gated:                true,
		Revision:             m.revision,
		SkipChecks:           c.skippedChecks(),
		Labels:               c.Labels(),
		Annotations:          c.Annotations(),
		ReclaimPolicy:        c.ReclaimPolicy,
	}}}, nil)
	c.sets = append(c.sets, m)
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
