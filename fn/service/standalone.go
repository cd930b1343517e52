package service

import (
	corev1 "k8s.io/api/core/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// A StandaloneVolume replaces the claim template of a pool that has one member. It is
// a managed resource of its own, so that a Job can mount it too.
type StandaloneVolume struct {
	// Part names the volume.
	Part string
	// Adopt takes over an existing PersistentVolumeClaim of that name.
	Adopt bool
}

// useStandaloneVolume adds m's volume, and mounts it in p's pod.
func (c *Cluster) useStandaloneVolume(m *Members, p *managed.StatefulSetParameters) {
	part := m.standalone.Part
	volume := c.add(part, &managed.PersistentVolumeClaim{Spec: managed.PersistentVolumeClaimSpec{ForProvider: managed.PersistentVolumeClaimParameters{
		PersistentVolumeClaimSpec: c.ClaimTemplate(DataVolume, m.Size, m.class).Spec,
		SizeIsMinimum:             m.maxSize != nil,
		Labels:                    c.Labels(),
		Annotations:               c.Annotations(),
		ReclaimPolicy:             c.ReclaimPolicy,
		Adopt:                     m.standalone.Adopt,
	}}}, nil)
	p.VolumeClaimTemplates = nil
	p.Template.Spec.Volumes = append(p.Template.Spec.Volumes, corev1.Volume{
		Name:         DataVolume,
		VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: c.ObjectName(part)}},
	})

	// A pod mounts any claim that has the right name, even someone else's. So start no
	// pod until the volume's resource has confirmed once that the claim is its own.
	confirmed := volume.observed.current() && !volume.observed.isFalse(wellknown.ConditionAccepted)
	if !LastNonZero(c, "owns/"+part, confirmed || m.Pods() > 0) {
		p.Replicas = new(int32(0))
	}
}
