package plan

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/cli/live"
)

// Apply holds the flags of kubectl apply that decide what a file leaves out.
type Apply struct {
	ServerSide, ForceConflicts bool
	FieldManager               string
}

// dryRun returns what the API server would store. stored is nil for a new object.
func (a Apply) dryRun(ctx context.Context, c *live.Cluster, stored, file *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	out, strict := file.DeepCopy(), client.FieldValidation(metav1.FieldValidationStrict)
	if stored == nil {
		return out, c.Create(ctx, out, client.DryRunAll, strict)
	}
	patch, err := file.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if a.ServerSide {
		return out, c.Patch(ctx, out, client.RawPatch(types.ApplyPatchType, patch), client.DryRunAll, strict, client.FieldOwner(a.FieldManager), &client.PatchOptions{Force: &a.ForceConflicts})
	}
	current, err := stored.MarshalJSON()
	if err != nil {
		return nil, err
	}
	// kubectl always sends this annotation. Without it, a file with no annotations would
	// remove the others.
	annotations := map[string]string{}
	maps.Copy(annotations, file.GetAnnotations())
	annotations[corev1.LastAppliedConfigAnnotation] = string(patch)
	out.SetAnnotations(annotations)
	patch, err = out.MarshalJSON()
	if err != nil {
		return nil, err
	}
	patch, err = jsonmergepatch.CreateThreeWayJSONMergePatch([]byte(stored.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), patch, current)
	if err != nil {
		return nil, err
	}
	return out, c.Patch(ctx, out, client.RawPatch(types.MergePatchType, patch), client.DryRunAll, strict)
}
