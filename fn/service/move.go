package service

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// A move replaces a pool's volumes with ones of another class or a lower size.
type move struct {
	underWay bool
	// temporary is how many members are added for it.
	temporary int32
	// smallerSize waits for the topology's word that the data fits.
	smallerSize *resource.Quantity
	// fits says that the topology has given that word for the size that is rendered.
	fits bool
	// owed are the ordinals of the volumes that a move has passed over, since no member was using them.
	owed []int32
}

// dataVolumes returns the bound volumes of the members that stay, and those that a scale-down keeps.
func (m *Members) dataVolumes() (used, kept []managed.MemberVolume) {
	for _, v := range m.observed.Status.AtProvider.Volumes {
		bound := v.Capacity != nil && v.Requested != nil && v.State != managed.VolumeDeleting
		switch {
		case v.Template != DataVolume || !bound:
		case v.Ordinal < m.replicas:
			used = append(used, v)
		default:
			kept = append(kept, v)
		}
	}
	return used, kept
}

// sizeOf is what a volume both asks for and has got.
func sizeOf(v managed.MemberVolume) *resource.Quantity {
	if v.Capacity.Cmp(*v.Requested) < 0 {
		return v.Capacity
	}
	return v.Requested
}

// volumeSizes are nil while there is no volume.
func (m *Members) volumeSizes() (smallest, largest *resource.Quantity) {
	volumes, _ := m.dataVolumes()
	if len(volumes) == 0 {
		return nil, nil
	}
	bySize := func(a, b managed.MemberVolume) int { return sizeOf(a).Cmp(*sizeOf(b)) }
	return sizeOf(slices.MinFunc(volumes, bySize)), sizeOf(slices.MaxFunc(volumes, bySize))
}

func (c *Cluster) resolveMove(m *Members, p Pool, last storedVolume) {
	volumes, kept := m.dataVolumes()
	otherClass := func(v managed.MemberVolume) bool { return m.class != "" && v.StorageClassName != m.class }
	misfit := func(v managed.MemberVolume) bool {
		return otherClass(v) || m.maxSize == nil && sizeOf(v).Cmp(m.Size) > 0
	}
	// One volume that was made by hand is no request to move it.
	noneHasClass := !slices.ContainsFunc(volumes, func(v managed.MemberVolume) bool { return !otherClass(v) })
	last = last.resumed(volumes)
	movesAnyway := last.Moving || m.class != last.Class || noneHasClass
	asked := c.resolveShrink(m, last, movesAnyway) || movesAnyway
	unfinished := last.Moving && (len(volumes) < int(m.replicas) || c.topology.Status.AtProvider.Moving)
	m.move.underWay = unfinished || asked && slices.ContainsFunc(volumes, misfit)
	if nothingSeen := len(volumes)+len(kept) == 0; nothingSeen {
		m.move.owed = last.Owed
	}
	for _, v := range kept {
		if passedOver := m.move.underWay || slices.Contains(last.Owed, v.Ordinal); passedOver && misfit(v) {
			m.move.owed = append(m.move.owed, v.Ordinal)
		}
	}
	if !m.move.underWay {
		return
	}

	// A member is added only once the resource has taken the new template, from which its volume is made.
	accepted := m.observed.GetCondition(wellknown.ConditionAccepted)
	taken := m.observed.Spec.ForProvider.MoveVolumes && accepted.ObservedGeneration == m.observed.Generation && accepted.Reason == reasonAccepted
	runs := taken && !c.spec.Stopped
	hasBegun := LastNonZero(c, "moving/"+m.name, runs)
	tooFew := m.replicas > 0 && m.replicas < p.MovesWith
	if hasBegun && tooFew {
		m.move.temporary = 1
		m.replicas++
	}
	if runs {
		c.pending.add("MovingVolumes", fmt.Sprintf("The members of %s are moving to new volumes, one at a time.", m.name))
	}
}

// resumed takes a move up again once a member uses a volume that it passed over.
func (s storedVolume) resumed(used []managed.MemberVolume) storedVolume {
	isOwed := func(v managed.MemberVolume) bool { return slices.Contains(s.Owed, v.Ordinal) }
	if s.Moving || !slices.ContainsFunc(used, isOwed) {
		return s
	}
	// The data fits if the other members hold theirs in that size.
	grownByHand := func(v managed.MemberVolume) bool { return !isOwed(v) && sizeOf(v).Cmp(*s.Size) > 0 }
	s.Moving, s.Fits = true, !slices.ContainsFunc(used, grownByHand)
	return s
}

// resolveShrink keeps a lower size out of the claim template until the data is known to fit, since any
// new volume gets that size. It reports whether that size is to be rendered.
func (c *Cluster) resolveShrink(m *Members, last storedVolume, movesAnyway bool) bool {
	smallest, largest := m.volumeSizes()
	if smallest == nil || m.maxSize != nil {
		return false
	}
	// One volume that was grown by hand is no request to shrink it.
	if shrinks := m.Size.Cmp(*smallest) < 0 || movesAnyway && m.Size.Cmp(*largest) < 0; !shrinks {
		return false
	}
	cleared, answered := c.topology.Status.AtProvider.FitsIn[m.name]
	fitsNow := answered && cleared.Equal(m.Size)
	fittedInLess := last.Fits && last.Size.Cmp(m.Size) <= 0
	if fitsNow || fittedInLess {
		m.move.fits = true
		return true
	}
	m.move.smallerSize, m.Size, m.move.fits = new(m.Size), *last.Size, last.Fits
	if movesAnyway && !last.Fits {
		m.Size = *largest
	}
	return false
}
