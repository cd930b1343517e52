package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// moves reports whether a member would get a new volume.
func (f *planner) moves(pod *corev1.Pod, set managed.StatefulSetParameters) bool {
	return set.MoveVolumes && slices.ContainsFunc(set.VolumeClaimTemplates, func(t managed.VolumeClaimTemplate) bool {
		return slices.ContainsFunc(f.parts.Volumes, func(c corev1.PersistentVolumeClaim) bool {
			return c.Name == t.Metadata.Name+"-"+pod.Name && volume.Misfit(&c, t.Spec, set.SizeIsMinimum)
		})
	})
}

// checkMoves drops the moves from the plan if a class that they need does not exist.
func (f *planner) checkMoves(ctx context.Context, before, after rendering) error {
	isMove := func(s Step) bool { return s.Verb == Move }
	if why := f.refusedShrink(before, after); why != "" {
		f.Refused, f.Steps = append(f.Refused, why), slices.DeleteFunc(f.Steps, isMove)
		return nil
	}
	movesLater := (before.topology.Stopped || after.topology.Stopped) &&
		slices.ContainsFunc(slices.Collect(maps.Values(after.sets)), func(s managed.StatefulSetParameters) bool { return s.MoveVolumes })
	if !movesLater && !slices.ContainsFunc(f.Steps, isMove) {
		return nil
	}
	for _, set := range after.topology.StatefulSets {
		for _, t := range after.sets[set.Name].VolumeClaimTemplates {
			class := t.Spec.StorageClassName
			if class == nil || !after.sets[set.Name].MoveVolumes {
				continue
			}
			switch err := f.cluster.Get(ctx, client.ObjectKey{Name: *class}, &storagev1.StorageClass{}); {
			case apierrors.IsNotFound(err):
				f.Refused = append(f.Refused, fmt.Sprintf("The volumes cannot move to the storage class %q, which does not exist.", *class))
				f.Steps = slices.DeleteFunc(f.Steps, isMove)
				return nil
			case apierrors.IsForbidden(err):
				f.note("You may not read the storage classes: the volumes move only if the class %q exists.", *class)
			case err != nil:
				return err
			}
		}
	}
	if movesLater {
		f.note("The members move to new volumes once the service has started.")
	}
	f.note("A member that moves copies its data from the others. If they are too few, a temporary member is added first.")
	if len(after.shrinks) > 0 {
		f.note("The volumes shrink only if the data fits in the new size.")
	}
	return nil
}

// refusedShrink returns the provider's refusal of a smaller size that the file still has.
func (f *planner) refusedShrink(before, after rendering) string {
	if len(after.shrinks) == 0 || !slices.Equal(before.shrinks, after.shrinks) || !f.service.HasReason(wellknown.ConditionAccepted, volume.ReasonCannotShrink) {
		return ""
	}
	return f.service.Message(wellknown.ConditionAccepted, corev1.ConditionFalse)
}
