package service

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

var volumeKind = managed.GroupVersion.WithKind(managed.PersistentVolumeClaimKind)

// A storedVolume is what is persisted of a pool's volumes.
type storedVolume struct {
	Size  *resource.Quantity `json:"size"`
	Class string             `json:"class,omitempty"`
	// Moving says that the volumes are being replaced by ones of this size and class.
	Moving bool `json:"moving,omitempty"`
	// Fits says that this size is lower than theirs, and that the data was found to fit in it.
	Fits bool `json:"fits,omitempty"`
	// Owed are the ordinals of volumes that a move has passed over. Each moves when a member uses it again.
	Owed []int32 `json:"owed,omitempty"`
}

// resolveStorage persists the size and the class with the data. The catalog's defaults
// apply only to new volumes, so changing them does not affect existing ones.
func (c *Cluster) resolveStorage(m *Members, p Pool) {
	key := "volume/" + m.name
	var last storedVolume
	if !c.persisted.get(key, &last) || last.Size == nil {
		last = storedVolume{Size: c.Catalog.StorageSize, Class: c.Catalog.StorageClassName}
	}
	// The persisted values may be the very ones that the provider refuses. A spec that
	// omits them then falls back to what the volumes have.
	if own, ok := c.refusingVolume(m); ok {
		last.Size = own.Requested
		if last.Class != "" {
			last.Class = own.StorageClassName
		}
	}
	// Volumes that have grown by themselves keep that size too.
	if has, _ := m.volumeSizes(); has != nil && has.Cmp(*last.Size) > 0 && !last.Moving {
		last.Size = has
	}

	size := cmp.Or(p.Spec.Storage.Size, last.Size)
	if err := c.CheckSize(p.path("storage").Child("size"), *size, *last.Size); err != nil {
		c.Refuse(err)
		size = last.Size
	}
	m.Size, m.class = *size, cmp.Or(string(p.Spec.Storage.StorageClassName), last.Class)
	c.resolveGrowth(m, p)
	// For any other pool, the resource refuses a shrink or another class.
	if p.MovesWith > 0 {
		c.resolveMove(m, p, last)
	}
	c.persisted.put(key, storedVolume{Size: &m.Size, Class: m.class, Moving: m.move.underWay, Fits: m.move.underWay && m.move.fits, Owed: m.move.owed})
}

func (c *Cluster) resolveGrowth(m *Members, p Pool) {
	grow := p.Spec.Storage.AutoGrow
	if grow == nil {
		return
	}
	m.maxSize = &grow.MaxSize
	if limit := c.Catalog.Limits.StorageSize; limit != nil && limit.Cmp(grow.MaxSize) < 0 {
		m.maxSize = limit
		c.Note(fmt.Sprintf("The volumes of %s grow to %s at most, the platform's limit.", m.name, limit))
	}
	if m.maxSize.Cmp(m.Size) < 0 {
		c.Note(fmt.Sprintf("The volumes of %s do not grow, since they are larger than autoGrow.maxSize.", m.name))
	}
}

// refusingVolume returns m's largest volume, and whether its managed resource refuses
// part of its spec.
func (c *Cluster) refusingVolume(m *Members) (largest managed.VolumeObservation, ok bool) {
	accepted, volumes := m.observed.GetCondition(wellknown.ConditionAccepted), m.observed.Status.AtProvider.Volumes
	if m.standalone != nil {
		var claim managed.PersistentVolumeClaim
		c.read(c.ownObject(volumeKind, c.ObjectName(m.standalone.Part)), &claim)
		accepted = claim.GetCondition(wellknown.ConditionAccepted)
		volumes = []managed.MemberVolume{{Template: DataVolume, VolumeObservation: claim.Status.AtProvider.VolumeObservation}}
	}
	for _, v := range volumes {
		if v.Template != DataVolume || v.Requested == nil {
			continue
		}
		if largest.Requested == nil || v.Requested.Cmp(*largest.Requested) > 0 {
			largest = v.VolumeObservation
		}
	}
	return largest, largest.Requested != nil && accepted.Status == corev1.ConditionFalse
}

// CheckSize refuses a volume that is to grow beyond the platform's limit.
func (c *Cluster) CheckSize(path *field.Path, size, running resource.Quantity) error {
	if limit := c.Catalog.Limits.StorageSize; limit != nil && size.Cmp(*limit) > 0 && size.Cmp(running) > 0 {
		return field.Invalid(path, size.String(), fmt.Sprintf("write at most %s, the platform's limit", limit))
	}
	return nil
}

// ClaimTemplate describes a volume that each member has.
func (c *Cluster) ClaimTemplate(name string, size resource.Quantity, class string) managed.VolumeClaimTemplate {
	claim := managed.VolumeClaimTemplate{
		Metadata: managed.VolumeClaimMetadata{Name: name, Labels: c.Labels(), Annotations: c.Annotations()},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
		},
	}
	if class != "" {
		claim.Spec.StorageClassName = &class
	}
	return claim
}
