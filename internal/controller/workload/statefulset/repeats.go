package statefulset

import (
	"bytes"
	"context"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/kube"
)

// Kubernetes takes a pod template with two variables of one name, or two names
// for one port, and charts have them. Server-side apply does not. So such a
// template is written whole, and marked as an adoption is, for a later apply to
// take its fields over.

func needsOverwrite(live, desired *appsv1.StatefulSet) bool {
	// An apply also leaves the repeats that are there, but someone else may keep adding those.
	editMustDropRepeats := !kube.Appliable(live) && !kube.SameSeal(live, desired)
	return !kube.Appliable(desired) || editMustDropRepeats
}

// overwrite gives set all of desired that can change.
func overwrite(set, desired *appsv1.StatefulSet) {
	set.Labels = kube.Merge(set.Labels, desired.Labels)
	set.Annotations = kube.Merge(set.Annotations, desired.Annotations, map[string]string{annotationAdopting: "true"})
	was := set.Spec.Template
	set.Spec.Template = *desired.Spec.Template.DeepCopy()
	// Such as that of kubectl rollout restart. Dropping one would restart every pod.
	set.Spec.Template.Annotations = kube.Merge(ofOthers(set, was.Annotations), desired.Spec.Template.Annotations)
	set.Spec.Template.Labels = kube.Merge(ofOthers(set, was.Labels), desired.Spec.Template.Labels)
	set.Spec.MinReadySeconds, set.Spec.RevisionHistoryLimit = desired.Spec.MinReadySeconds, desired.Spec.RevisionHistoryLimit
}

// ofOthers returns the labels or annotations that the provider has not written.
func ofOthers(set *appsv1.StatefulSet, entries map[string]string) map[string]string {
	out := maps.Clone(entries)
	for _, m := range set.ManagedFields {
		if m.Manager == kube.FieldManager && m.FieldsV1 != nil {
			maps.DeleteFunc(out, func(key, _ string) bool { return bytes.Contains(m.FieldsV1.Raw, []byte(`"f:`+key+`"`)) })
		}
	}
	return out
}

// preview returns what live would be with desired written to it, if every field could change.
func preview(live, desired *appsv1.StatefulSet) (*appsv1.StatefulSet, error) {
	if !needsOverwrite(live, desired) {
		return kube.Preview(live, keepingScale(live, desired))
	}
	set := live.DeepCopy()
	overwrite(set, desired)
	set.Spec.Selector, set.Spec.PodManagementPolicy = desired.Spec.Selector, desired.Spec.PodManagementPolicy
	return set, nil
}

func createNative(ctx context.Context, c client.Client, desired *appsv1.StatefulSet, dryRun ...string) error {
	if kube.Appliable(desired) {
		return kube.Apply(ctx, c, nil, desired, &client.ApplyOptions{DryRun: dryRun})
	}
	set := desired.DeepCopy()
	overwrite(set, desired)
	return c.Create(ctx, set, &client.CreateOptions{DryRun: dryRun})
}
