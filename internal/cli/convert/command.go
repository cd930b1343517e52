// Package convert turns native StatefulSets into Holdfast's resource of that name.
package convert

import (
	"maps"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/printers"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/manifest"
	"holdfast.dev/holdfast/internal/cli/screen"
)

// Command returns the verb convert.
func Command(s *screen.Screen) *cobra.Command {
	return &cobra.Command{
		Use:   "convert [FILE...]",
		Short: "Turn native StatefulSets into resources that adopt them",
		Long: `Turn native StatefulSets into resources that adopt them.
Other objects pass through, so it also serves as Helm's post-renderer. With no
FILE it reads standard input. It needs no cluster.`,
		Example: "  kubectl get statefulset cache -o yaml | kubectl holdfast convert",
		RunE: func(_ *cobra.Command, files []string) error {
			if len(files) == 0 {
				files = []string{"-"}
			}
			docs, err := manifest.ReadAsKubectl(s.In, files...)
			if err != nil {
				return err
			}
			for _, d := range docs {
				if err := Convert(d.Unstructured); err != nil {
					return exit.Refused.Errorf("%s: %w", d, err)
				}
			}
			printer := &printers.YAMLPrinter{}
			for _, d := range docs {
				if err := printer.PrintObj(d.Unstructured, s.Out); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// Convert changes u, if it is a native StatefulSet. Its spec stays as it is written.
func Convert(u *unstructured.Unstructured) error {
	// Helm makes and deletes a hook on its own, and waits for it.
	if u.GroupVersionKind() != appsv1.SchemeGroupVersion.WithKind("StatefulSet") || u.GetAnnotations()["helm.sh/hook"] != "" {
		return nil
	}
	spec, _, err := unstructured.NestedMap(u.Object, "spec")
	if err != nil {
		return err
	}
	// A member that is scaled back in starts on its old volume, as a chart expects.
	forProvider := map[string]any{"adopt": true, "staleVolumePolicy": string(managed.StaleVolumeReuse)}
	maps.Copy(forProvider, spec)
	metadata, _ := u.Object["metadata"].(map[string]any)
	for _, field := range []string{"labels", "annotations"} {
		entries, _ := metadata[field].(map[string]any)
		entries = maps.Clone(entries)
		// Helm notes on each object which file it came from, and looks for that afterwards.
		maps.DeleteFunc(entries, func(key string, _ any) bool {
			return isBookkeeping(key) || strings.HasPrefix(key, "postrenderer.helm.sh/")
		})
		if len(entries) > 0 {
			forProvider[field] = entries
		}
	}
	if metadata["annotations"] != nil {
		// Keep the other annotations on the resource too: a deployment tool may use them to order its work.
		annotations := u.GetAnnotations()
		maps.DeleteFunc(annotations, func(key, _ string) bool { return isBookkeeping(key) })
		u.SetAnnotations(annotations)
	}
	// Otherwise one run of Helm without this post-renderer would delete the resource, and
	// the StatefulSet with it.
	meta.AddAnnotations(u, map[string]string{"helm.sh/resource-policy": "keep"})
	delete(metadata, "ownerReferences")
	u.SetGroupVersionKind(managed.GroupVersion.WithKind(managed.StatefulSetKind))
	u.Object["spec"] = map[string]any{"forProvider": forProvider}
	return nil
}

// isBookkeeping reports whether a key is one that a tool writes on the objects it manages.
func isBookkeeping(key string) bool {
	if key == corev1.LastAppliedConfigAnnotation || key == "argocd.argoproj.io/tracking-id" {
		return true
	}
	return strings.HasPrefix(key, "meta.helm.sh/") || strings.HasPrefix(key, "holdfast.dev/")
}
