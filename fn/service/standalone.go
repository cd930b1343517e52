package service

import (
	corev1 "k8s.io/api/core/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// StandAlone gives a lone member a volume that is a resource of its own, in place
// of a claim template, so that a Job can mount it too. Call it after AddMembers.
func (c *Cluster) StandAlone(m *Members, adopt bool) {
	part := m.standalone
	volume := c.add(part, &managed.PersistentVolumeClaim{Spec: managed.PersistentVolumeClaimSpec{ForProvider: managed.PersistentVolumeClaimParameters{
		PersistentVolumeClaimSpec: c.ClaimTemplate(DataVolume, m.Size, m.class).Spec,
		Labels:                    c.Labels(),
		Annotations:               c.Annotations(),
		ReclaimPolicy:             c.ReclaimPolicy,
		Adopt:                     adopt,
	}}}, nil)

	// A pod mounts a claim by its name, whoever's it is. So there is none until
	// the resource has once found the claim to be its own.
	owned := LastNonZero(c, "owns/"+part, m.observed.Status.AtProvider.Replicas > 0 || volume.observed.current() && !volume.observed.isFalse(wellknown.ConditionAccepted))
	m.Tune(func(p *managed.StatefulSetParameters) {
		p.VolumeClaimTemplates = nil
		p.Template.Spec.Volumes = append(p.Template.Spec.Volumes, corev1.Volume{
			Name:         DataVolume,
			VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: c.ObjectName(part)}},
		})
		if !owned {
			p.Replicas = new(int32(0))
		}
	})
}
