package plan

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/fn/compose"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// volumes runs the provider's own checks on the claims that exist.
func (f *planner) volumes(ctx context.Context, after rendering) error {
	classes, err := volume.ListClasses(ctx, f.cluster)
	classesHidden := apierrors.IsForbidden(err)
	if err != nil && !classesHidden {
		return err
	}
	if classesHidden {
		classes = volume.Classes{}
		for _, claim := range f.parts.Volumes {
			classes[volume.ClassOf(&claim)] = &storagev1.StorageClass{AllowVolumeExpansion: new(true)}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(after.objects)) {
		switch u := after.objects[id]; u.GetKind() {
		case managed.StatefulSetKind:
			set := after.sets[u.GetName()]
			for _, t := range set.VolumeClaimTemplates {
				f.check(wantedVolume{t.Spec, set.SizeIsMinimum, set.MoveVolumes}, classes, func(name string) bool {
					stem, _ := live.Ordinal(name)
					return stem == t.Metadata.Name+"-"+u.GetName()
				})
			}
		case managed.PersistentVolumeClaimKind:
			want, err := compose.ForProvider[managed.PersistentVolumeClaimParameters](u)
			if err != nil {
				return err
			}
			f.check(wantedVolume{spec: want.PersistentVolumeClaimSpec, sizeIsMinimum: want.SizeIsMinimum}, classes, func(name string) bool { return name == u.GetName() })
		}
	}
	if classesHidden && len(f.Grows) > 0 {
		f.note("You may not read the storage classes: a volume grows only if its class allows it.")
	}
	return nil
}

// A wantedVolume is a claim template, or a claim that stands alone.
type wantedVolume struct {
	spec                 corev1.PersistentVolumeClaimSpec
	sizeIsMinimum, moves bool
}

// check plans for the claims of one template. None grows unless all can.
func (f *planner) check(want wantedVolume, classes volume.Classes, has func(name string) bool) {
	claims := slices.DeleteFunc(slices.Clone(f.parts.Volumes), func(c corev1.PersistentVolumeClaim) bool { return !has(c.Name) || volume.Empty(&c) })
	var grows []Growth
	var otherKind, cannotGrow, cannotShrink []string
	size := volume.Size(want.spec)
	for _, claim := range claims {
		if want.sizeIsMinimum {
			size = volume.AtLeast(size, &claim)
		}
	}
	for _, claim := range claims {
		if want.moves && volume.Misfit(&claim, want.spec, want.sizeIsMinimum) {
			continue
		}
		if refusal := volume.CheckKind(&claim, want.spec); refusal != nil {
			otherKind = append(otherKind, refusal.Message)
		}
		switch write, refusal := volume.CheckSize(&claim, size, classes); {
		case write:
			grows = append(grows, Growth{claim.Name, volume.Size(claim.Spec), size})
		case refusal == nil:
		case refusal.Reason == volume.ReasonCannotShrink:
			cannotShrink = append(cannotShrink, refusal.Message)
		default:
			cannotGrow = append(cannotGrow, refusal.Message)
		}
	}
	// A single claim that was created or grown by hand does not cause a refusal.
	if len(claims) > 0 && len(otherKind) == len(claims) {
		f.Refused = append(f.Refused, otherKind[0])
	}
	if len(cannotShrink) < len(claims) {
		cannotShrink = nil
	}
	if refusals := slices.Concat(cannotGrow, cannotShrink); len(refusals) > 0 {
		f.Refused = append(f.Refused, refusals[0])
		return
	}
	f.Grows = append(f.Grows, grows...)
}
