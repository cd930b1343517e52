package convert

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/manifest"
	"holdfast.dev/holdfast/internal/controller/workload/statefulset"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

// A bench has the real controller in one namespace of a real API server.
type bench struct {
	*controlplane.Plane

	namespace string
	made      int
}

func newBench(t *testing.T) *bench {
	t.Helper()
	b := &bench{Plane: controlplane.Get(t)}
	b.namespace = b.Namespace(t)
	b.Run(t, b.namespace, statefulset.Setup)
	return b
}

var errNotKubernetes = errors.New("the API server does not take the native set")

// takes requires that a native set is taken as it is written, and as the API server returns it.
func (b *bench) takes(ctx context.Context, t controlplane.T, written *unstructured.Unstructured) error {
	written.SetNamespace(b.namespace)
	returned := written.DeepCopy()
	if err := b.Client.Create(ctx, returned, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict)); err != nil {
		return fmt.Errorf("%w: %w", errNotKubernetes, err)
	}
	var want appsv1.StatefulSet
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(returned.Object, &want); err != nil {
		return err
	}
	for _, form := range []*unstructured.Unstructured{written, returned} {
		b.made++
		u := &unstructured.Unstructured{Object: map[string]any{"spec": form.Object["spec"]}}
		u.SetGroupVersionKind(form.GroupVersionKind())
		u.SetName(fmt.Sprint("set", b.made))
		u.SetNamespace(b.namespace)
		// As Helm and Flux send it. Unlike a create, that keeps the nulls.
		if err := errors.Join(Convert(u), b.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(u), client.FieldOwner("helm"))); err != nil {
			return err
		}
		got, refusal := b.await(ctx, t, client.ObjectKeyFromObject(u))
		if refusal != "" {
			return errors.New(refusal)
		}
		if diff := differs(want.Spec, got.Spec); diff != "" {
			return fmt.Errorf("the set is not what Kubernetes would have made (-want, +got):\n%s", diff)
		}
		if err := b.Client.Delete(ctx, u); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) await(ctx context.Context, t controlplane.T, key client.ObjectKey) (native appsv1.StatefulSet, refusal string) {
	controlplane.Eventually(t, func() error {
		var mr managed.StatefulSet
		if err := b.Client.Get(ctx, key, &mr); err != nil {
			return err
		}
		switch accepted := mr.GetCondition(wellknown.ConditionAccepted); accepted.Status {
		case corev1.ConditionFalse:
			refusal = accepted.Message
			return nil
		case corev1.ConditionTrue:
			return b.Client.Get(ctx, key, &native)
		default:
			return fmt.Errorf("it is not judged yet: %+v", mr.Status.Conditions)
		}
	})
	return native, refusal
}

// differs leaves out Holdfast's marks, and what the provider does in Kubernetes' place.
func differs(want, got appsv1.StatefulSetSpec) string {
	marks := []string{wellknown.LabelWatched, wellknown.LabelStatefulSet, wellknown.AnnotationOwner}
	withoutMarks := cmp.Transformer("", func(m map[string]string) (pairs []string) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !slices.Contains(marks, key) {
				pairs = append(pairs, key+"="+m[key])
			}
		}
		return pairs
	})
	return cmp.Diff(want, got, withoutMarks,
		cmpopts.IgnoreFields(appsv1.StatefulSetSpec{}, "UpdateStrategy", "PersistentVolumeClaimRetentionPolicy"),
		cmpopts.IgnoreFields(metav1.ObjectMeta{}, "Namespace"), cmpopts.IgnoreTypes(metav1.TypeMeta{}),
		cmp.Transformer("", func(o *appsv1.StatefulSetOrdinals) int32 { return ptr.Deref(o, appsv1.StatefulSetOrdinals{}).Start }),
		cmp.Comparer(func(a, b resource.Quantity) bool { return a.Cmp(b) == 0 }))
}

// Public charts are not part of the repository. CONTRIBUTING.md says how to run this.
func TestStatefulSetsOfPublicChartsAreTaken(t *testing.T) {
	dir := os.Getenv("HOLDFAST_CHARTS")
	if dir == "" {
		t.Skip("HOLDFAST_CHARTS names no folder of rendered charts")
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.yaml")) // None is an error below.
	docs, err := manifest.ReadAsKubectl(nil, files...)
	if err != nil {
		t.Fatal(err)
	}
	b, taken := newBench(t), 0
	for _, d := range docs {
		if d.GetKind() != "StatefulSet" {
			continue
		}
		switch err := b.takes(t.Context(), t, d.Unstructured); {
		case errors.Is(err, errNotKubernetes):
			t.Logf("%s: %v", d, err)
		case err != nil:
			t.Errorf("%s: %v", d, err)
		default:
			taken++
		}
	}
	t.Logf("%d are taken in both forms", taken)
	if taken == 0 {
		t.Error("nothing was tried")
	}
}
