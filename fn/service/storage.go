package service

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

var volumeKind = managed.GroupVersion.WithKind(managed.PersistentVolumeClaimKind)

// resolveStorage keeps the size and the class with the data. The defaults are for
// new volumes only: changing them must not grow or trouble those that exist.
func (c *Cluster) resolveStorage(m *Members, p Pool) {
	type volume struct {
		Size  *resource.Quantity `json:"size"`
		Class string             `json:"class,omitempty"`
	}
	key := "volume/" + m.name
	var last volume
	if !c.persisted.get(key, &last) || last.Size == nil {
		last = volume{Size: c.Catalog.StorageSize, Class: c.Catalog.StorageClassName}
	}
	// What was written last may be what is refused. Leaving it out then means the volumes' own.
	if own, ok := c.refusingVolume(m); ok {
		if last.Size = own.Requested; last.Class != "" {
			last.Class = own.StorageClassName
		}
	}

	size := cmp.Or(p.Spec.Storage.Size, last.Size)
	if err := c.CheckSize(p.path("storage").Child("size"), *size, *last.Size); err != nil {
		c.Refuse(err)
		size = last.Size
	}
	// The StatefulSet resource refuses a shrink or another class. Only it knows
	// whether a volume has reached the size that was asked for.
	m.Size, m.class = *size, cmp.Or(string(p.Spec.Storage.StorageClassName), last.Class)
	c.persisted.put(key, volume{Size: size, Class: m.class})
}

// refusingVolume returns m's largest volume, while the resource that has it refuses something.
func (c *Cluster) refusingVolume(m *Members) (largest managed.VolumeObservation, ok bool) {
	accepted, volumes := m.observed.GetCondition(wellknown.ConditionAccepted), m.observed.Status.AtProvider.Volumes
	if m.standalone != "" {
		var claim managed.PersistentVolumeClaim
		c.read(c.ownObject(volumeKind, c.ObjectName(m.standalone)), &claim)
		accepted = claim.GetCondition(wellknown.ConditionAccepted)
		volumes = []managed.MemberVolume{{Template: DataVolume, VolumeObservation: claim.Status.AtProvider.VolumeObservation}}
	}
	for _, v := range volumes {
		if v.Template == DataVolume && v.Requested != nil && (largest.Requested == nil || v.Requested.Cmp(*largest.Requested) > 0) {
			largest = v.VolumeObservation
		}
	}
	return largest, largest.Requested != nil && accepted.Status == corev1.ConditionFalse
}
