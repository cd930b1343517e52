package topology

import (
	"context"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
	"holdfast.dev/holdfast/internal/record"
)

const reasonMoving = "MovingVolumes"

// fitsUpTo is how full the data may make a smaller volume.
const fitsUpTo = 0.75

// Moves reports whether a member is marked to come back with an empty volume.
func (m Member) Moves() bool { return m.Mark.Reason == disruption.VolumeMove }

// IsTemporary reports whether a member was added only for a move.
func (s State) IsTemporary(m Member) bool { return slices.Contains(s.Record.Temporary, m.Name) }

// Permanent is Wanted without the members that are added for a move.
func (s State) Permanent() int {
	n := s.Wanted()
	for _, set := range s.Spec.StatefulSets {
		n -= int(set.Temporary)
	}
	return n
}

// temporary returns what the record should name. A member stays there while it leaves.
func (s State) temporary() []string {
	names := slices.DeleteFunc(slices.Clone(s.Record.Temporary), func(name string) bool {
		m, isMember := s.Member(name)
		return isMember && !m.Leaving
	})
	for _, set := range s.Spec.StatefulSets {
		for n := set.Replicas - set.Temporary; n < set.Replicas; n++ {
			names = append(names, fmt.Sprintf("%s-%d", set.Name, n))
		}
	}
	slices.Sort(names)
	return names
}

// awaitsProof keeps a member from moving while another's new volume is unproved.
func (s State) awaitsProof(m Member) *condition.Finding {
	if old := s.Record.OldVolume; m.Moves() && old != nil && old.Member != m.Name {
		return unproved(old)
	}
	return nil
}

func unproved(old *record.OldVolume) *condition.Finding {
	return condition.Findingf(reasonMoving, "Waiting for %s to have all the data on its new volume. Until then its PersistentVolume %s is kept.", old.Member, old.Name)
}

// awaitsMoveMark reports whether a StatefulSet resource has yet to mark a member for a move.
func (c *Cluster) awaitsMoveMark(mr *v1alpha1.StatefulSet, m Member) bool {
	p, claim := mr.Spec.ForProvider, c.dataClaims[m.Name]
	mayMove := p.MoveVolumes && claim != nil
	stays := !m.Terminating && !m.Leaving
	if !mayMove || !stays || m.Mark.Action != "" {
		return false
	}
	if condition.IsRefused(mr) || mr.GetCondition(wellknown.ConditionProgressing).Reason == wellknown.ReasonPodWouldNotStart {
		return false
	}
	return slices.ContainsFunc(p.VolumeClaimTemplates, func(t v1alpha1.VolumeClaimTemplate) bool {
		return t.Metadata.Name == wellknown.DataVolume && volume.Misfit(claim, t.Spec, p.SizeIsMinimum)
	})
}

// giveUpVolume lets a member's claim be deleted with its pod, and keeps the volume behind it.
func (c *Cluster) giveUpVolume(ctx context.Context, m Member) error {
	claim := c.dataClaims[m.Name]
	if claim == nil {
		return nil
	}
	// If there is one, it is this member's, and the present volume was never proved.
	if r := c.Record; r.OldVolume == nil {
		r.OldVolume = &record.OldVolume{Name: claim.Spec.VolumeName, Member: m.Name}
		if err := c.Save(ctx, r); err != nil {
			return err
		}
	}
	if c.Record.OldVolume.Name == claim.Spec.VolumeName {
		if err := c.retain(ctx, claim); err != nil {
			return err
		}
	}
	return c.annotateData(ctx, m, wellknown.AnnotationGivenUp, m.UID)
}

// finishMoves returns the step that lets an old volume go, or that of a temporary member.
func (c *Cluster) finishMoves(v *Verdict) *Step {
	canTell := v.Proved != nil && !v.Unsure
	proved := func(m Member) bool {
		stays := !m.Terminating && m.Mark.State < disruption.Released
		return canTell && stays && v.Proved(m)
	}
	idle := c.Record.Operation == nil && !c.Spec.Paused
	allProved := !slices.ContainsFunc(c.Members, func(m Member) bool { return !proved(m) })
	if old := c.Record.OldVolume; old != nil {
		if m, isMember := c.Member(old.Member); idle && (allProved || isMember && proved(m)) {
			return &Step{Name: "ReleaseOldVolume", Do: c.releaseOldVolume}
		}
		v.Waits.Add(unproved(old))
	}
	for _, name := range c.Record.Temporary {
		if _, isMember := c.Member(name); isMember {
			continue
		}
		if idle && allProved {
			return &Step{Name: "DeleteTemporaryVolume", Event: "Deleted the volume of the temporary member " + name + ".", Do: func(ctx context.Context) error {
				return c.deleteTemporaryVolume(ctx, name)
			}}
		}
		v.Waits.Addf(reasonMoving, "The volume of the temporary member %s is deleted once all members work.", name)
	}
	return nil
}

// releaseOldVolume gives the volume its own reclaim policy back. If the move was called off, it is still bound, and stays.
func (c *Cluster) releaseOldVolume(ctx context.Context) error {
	r := c.Record
	old, err := kube.Find[corev1.PersistentVolume](ctx, c.Live, client.ObjectKey{Name: r.OldVolume.Name})
	if err != nil {
		return err
	}
	// A tenant can write the record, and must not reach another's volume that way.
	if old != nil && old.Labels[labelLeftBehind] == c.Key.Namespace {
		if err := kube.Edit(ctx, c.Client, old, c.undoRetain); err != nil {
			return err
		}
	}
	r.OldVolume = nil
	return c.Save(ctx, r)
}

func (c *Cluster) undoRetain(v *corev1.PersistentVolume) {
	if v.Annotations[annotationRetainedBy] == c.owner.Kind+"/"+c.owner.Name {
		v.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
		meta.RemoveAnnotations(v, annotationRetainedBy)
	}
	meta.RemoveLabels(v, labelLeftBehind)
}

func (c *Cluster) deleteTemporaryVolume(ctx context.Context, member string) error {
	claim, err := kube.Find[corev1.PersistentVolumeClaim](ctx, c.Live, c.key(wellknown.DataVolume+"-"+member))
	if err != nil {
		return err
	}
	if claim != nil && c.set(claim.Labels[wellknown.LabelStatefulSet]).Name != "" {
		if err := kube.DeleteUnchanged(ctx, c.Client, claim); err != nil {
			return err
		}
	}
	r := c.Record
	r.Temporary = slices.DeleteFunc(slices.Clone(r.Temporary), func(name string) bool { return name == member })
	return c.Save(ctx, r)
}

// judgeSmallerSizes returns the smaller sizes that the data fits in. The others are refused, or waited for.
func (c *Cluster) judgeSmallerSizes(v *Verdict) (fitsIn map[string]resource.Quantity) {
	for _, set := range c.Spec.StatefulSets {
		if set.SmallerVolumeSize == nil {
			continue
		}
		switch refusal, unknown := c.whyNoFit(set, v.Disks); {
		case refusal != "":
			v.Refusals.Addf(volume.ReasonCannotShrink, "The volumes cannot shrink to %s: %s.", set.SmallerVolumeSize, refusal)
		case unknown:
			v.Waits.Addf(reasonMoving, "The volumes shrink once every member has said how much it holds.")
		default:
			if fitsIn == nil {
				fitsIn = map[string]resource.Quantity{}
			}
			fitsIn[set.Name] = *set.SmallerVolumeSize
		}
	}
	return fitsIn
}

func (c *Cluster) whyNoFit(set v1alpha1.MemberSet, d Disks) (refusal string, unknown bool) {
	for _, m := range c.Members {
		u, answers := d.Usage[m.Name]
		switch claim := c.dataClaims[m.Name]; {
		case m.Set != set.Name || m.Leaving:
		case !answers || claim == nil:
			unknown = true
		case u.Size() == 0:
			return "the agent of " + m.Name + " is too old to measure its data. Restart the service first", false
		case sharesFileSystem(u, claim):
			return "the volume of " + m.Name + " is a directory on a larger disk, so the size of its data is unknown. Write the old size again", false
		case float64(u.Used) > fitsUpTo*d.usable(set.SmallerVolumeSize.Value()):
			const step = 256 << 20
			least := int64(float64(u.Used)/fitsUpTo/d.usable(step))*step + step
			return fmt.Sprintf("the data of %s would not fit with room to spare. Write %s or more", m.Name, binary(least)), false
		}
	}
	return "", unknown
}
