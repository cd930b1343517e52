package topology

import (
	"context"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// A volume grows when it is growAt full, or when it is growEarlyAt full and would fill within growAhead.
const (
	growAt      = 0.8
	growEarlyAt = 0.5
	// overdueAt is how full it may get while it waits for a growth, before that is a risk.
	overdueAt = 0.9
	// growAhead is several times what a cloud's disk takes to grow.
	growAhead = 10 * time.Minute
)

// Disks are how full the members' volumes are.
type Disks struct {
	// Usage has each member that answers. It is zero if the member's agent is too old to measure.
	Usage map[string]volumestats.Usage
	// Crowded has the members that need more room, however empty their volumes are.
	Crowded map[string]bool
	// Reserved is the share of a volume that the engine does not fill.
	Reserved float64
}

func (d Disks) usable(size int64) float64 { return float64(size) * (1 - d.Reserved) }

// fillsWithin reports whether the room would be gone in that time, at the present rate.
func (d Disks) fillsWithin(u volumestats.Usage, t time.Duration) bool {
	return float64(u.Used)+float64(u.Rate)*t.Seconds() >= d.usable(u.Size())
}

func (d Disks) needsRoom(u volumestats.Usage) bool {
	full := float64(u.Used) / d.usable(u.Size())
	return full >= growAt || full >= growEarlyAt && d.fillsWithin(u, growAhead)
}

// nextSize takes large steps, because some drivers allow only a few in a day.
func (d Disks) nextSize(u volumestats.Usage, has, limit int64) int64 {
	size := has + has/2
	if d.fillsWithin(u, 24*time.Hour) {
		size = 2 * has
	}
	// Most drivers give whole GiB.
	unit := int64(1 << 30)
	if size < unit {
		unit = 1 << 20
	}
	return min((size+unit-1)/unit*unit, limit)
}

// sharesFileSystem is true of a volume that is a directory on a larger disk, whose figures are not its own.
func sharesFileSystem(u volumestats.Usage, claim *corev1.PersistentVolumeClaim) bool {
	return u.Size() > 2*max(claim.Status.Capacity.Storage().Value(), claim.Spec.Resources.Requests.Storage().Value())
}

// isGrowing reports whether the last growth has yet to reach the claim, or the file system in it.
func isGrowing(u volumestats.Usage, claim *corev1.PersistentVolumeClaim) bool {
	capacity, asked := claim.Status.Capacity.Storage(), volume.AtLeast(volume.Size(claim.Spec), claim)
	// A file system has up to a fifth less than its volume.
	return asked.Cmp(*capacity) > 0 || u.Size() < capacity.Value()*3/4
}

// growth returns the size that a member's claim should ask for, or zero. risk says why it cannot have the room that it needs.
func (d Disks) growth(member string, claim *corev1.PersistentVolumeClaim, limit int64, canGrow bool) (size int64, risk *condition.Finding) {
	u, answers := d.Usage[member]
	has, asked := claim.Status.Capacity.Storage().Value(), volume.GrowTo(claim)
	switch {
	case asked.Value() > max(limit, has):
		// The limit was lowered, as after a growth that the driver refused.
		return max(limit, has), nil
	case !answers || has == 0:
		return 0, nil
	case u.Size() == 0:
		return 0, condition.Findingf(wellknown.ReasonRestartForSafety, "The volumes do not grow by themselves until the members get a newer agent. "+
			"Set the annotation %s%s to a new value.", wellknown.TokenPrefix, wellknown.ActionRestart)
	case !d.needsRoom(u) && !d.Crowded[member]:
		return 0, nil
	case sharesFileSystem(u, claim):
		return 0, condition.Findingf("VolumeCannotGrow", "The volume of %s is a directory on a larger disk, which is filling. Free some room on that disk.", member)
	case isGrowing(u, claim) && float64(u.Used) >= overdueAt*d.usable(u.Size()):
		return 0, condition.Findingf("VolumeCannotGrow", "The volume of %s is nearly full, and has yet to grow. "+
			"See the condition Accepted, and the events of the PersistentVolumeClaim %s.", member, claim.Name)
	case isGrowing(u, claim):
		return 0, nil
	case has >= limit:
		return 0, condition.Findingf("VolumeAtLimit", "The volume of %s is filling, and may grow no further than %s. "+
			"Raise storage.autoGrow.maxSize, within the platform's limit, or delete data.", member, binary(limit))
	case !canGrow:
		return 0, condition.Findingf("VolumeCannotGrow", "The volume of %s is filling, and its storage class %q does not allow expansion. "+
			"Set allowVolumeExpansion on the class, or move to another.", member, volume.ClassOf(claim))
	}
	return d.nextSize(u, has, limit), nil
}

func binary(bytes int64) *resource.Quantity { return resource.NewQuantity(bytes, resource.BinarySI) }

// growVolumes adds to a verdict the volumes that cannot grow, and returns the step that asks for more
// room. It asks on one claim, and the resource that owns it grows all of the set's.
func (c *Cluster) growVolumes(ctx context.Context, v *Verdict) (step *Step, err error) {
	var classes volume.Classes
	for _, m := range c.Members {
		limit, claim := c.set(m.Set).MaxVolumeSize, c.dataClaims[m.Name]
		if limit == nil || claim == nil || m.Leaving {
			continue
		}
		if classes == nil {
			if classes, err = volume.ListClasses(ctx, c.Client); err != nil {
				return nil, err
			}
		}
		size, risk := v.Disks.growth(m.Name, claim, limit.Value(), classes.CanGrow(claim))
		v.Risks.Add(risk)
		if size > 0 && !c.setIsAskedToGrow(m, size) {
			step = &Step{Name: "GrowVolume", Announce: true, Event: fmt.Sprintf("The volume of %s is filling, so the volumes grow to %s.", m.Name, binary(size)),
				Do: func(ctx context.Context) error {
					return c.annotateData(ctx, m, wellknown.AnnotationGrowTo, binary(size).String())
				}}
		}
	}
	return step, nil
}

// setIsAskedToGrow reports whether another member has just asked for more than m has, which then holds for m too.
func (c *Cluster) setIsAskedToGrow(m Member, size int64) bool {
	own := c.dataClaims[m.Name]
	if asked := volume.GrowTo(own); asked.Value() > size {
		return false
	}
	for _, other := range c.Members {
		if claim := c.dataClaims[other.Name]; claim != nil && other.Set == m.Set {
			if asked := volume.GrowTo(claim); asked.Cmp(*own.Status.Capacity.Storage()) > 0 {
				return true
			}
		}
	}
	return false
}

func (c *Cluster) annotateData(ctx context.Context, m Member, key, value string) error {
	claim := c.dataClaims[m.Name]
	set := func(claim *corev1.PersistentVolumeClaim) { meta.AddAnnotations(claim, map[string]string{key: value}) }
	if err := kube.Edit(ctx, c.Client, claim, set); err != nil {
		return err
	}
	set(claim)
	return nil
}
