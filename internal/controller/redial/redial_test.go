package redial

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"holdfast.dev/holdfast/apis/wellknown"
)

func TestOneRedialForEachSilence(t *testing.T) {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "system", Name: "f", Labels: map[string]string{wellknown.LabelName: wellknown.RepositoryFunction}},
		Status:     corev1.PodStatus{Phase: corev1.PodRunning, PodIP: "192.0.2.1"},
	}
	// A dot is an answer, s a silence, and f a silence in which a redial would fail.
	const probes, want = ".s.ssss.sfss", "....r....rr."
	got, now := []byte("............"), 0
	w := &watcher{
		pods: fake.NewClientBuilder().WithObjects(pod).Build(), namespace: "system", log: logging.NewNopLogger(),
		silent: func(context.Context, string) bool { return probes[now] != '.' },
		redial: func(context.Context, string) error {
			if got[now] = 'r'; probes[now] == 'f' {
				return errors.New("refused")
			}
			return nil
		},
	}
	for now = range len(probes) {
		w.probe(t.Context())
	}
	if string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Crossplane is a stand-in here, which answers each composite as it is made.
func TestARedialLeavesOnlyTheOwnersPause(t *testing.T) {
	for _, paused := range []bool{false, true} {
		revision := object(revisionKind, "f")
		revision.Object["spec"], revision.Object["status"] = map[string]any{"desiredState": "Active"}, map[string]any{"endpoint": "dns:///f.system:9443"}
		if paused {
			meta.AddAnnotations(revision, map[string]string{meta.AnnotationKeyReconciliationPaused: "true"})
		}
		var seen string
		kinds := runtime.NewScheme()
		kinds.AddKnownTypeWithName(callerKind.GroupVersion().WithKind(callerKind.Kind+"List"), &unstructured.UnstructuredList{})
		api := fake.NewClientBuilder().WithScheme(kinds).WithObjects(revision).WithStatusSubresource(revision).WithInterceptorFuncs(interceptor.Funcs{
			Create: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.CreateOption) error {
				err := c.Get(ctx, client.ObjectKey{Name: "f"}, revision)
				seen = fmt.Sprint(meta.IsPaused(revision), revision.Object["status"])
				o.(*unstructured.Unstructured).Object["status"] = map[string]any{"claimConditionTypes": []any{"Accepted"}}
				return errors.Join(err, c.Create(ctx, o, opts...))
			},
		}).Build()
		callers := &unstructured.UnstructuredList{}
		callers.SetGroupVersionKind(callerKind.GroupVersion().WithKind(callerKind.Kind + "List"))
		ctx := t.Context()
		if err := errors.Join(redialer{api, api}.redial(ctx, "f"), api.Get(ctx, client.ObjectKey{Name: "f"}, revision), api.List(ctx, callers)); err != nil {
			t.Fatal(err)
		}
		if seen != "true map[endpoint:f.system:9443]" || meta.IsPaused(revision) != paused || len(callers.Items) > 0 {
			t.Errorf("paused %t: the call saw %s, and there remain %v and %v", paused, seen, revision, callers.Items)
		}
	}
}

func TestAPodThatHasRestartedIsRedialledOnceItIsReady(t *testing.T) {
	t.Parallel()
	redials := 0
	w := &watcher{log: logging.NewNopLogger(), redial: func(context.Context, string) error { redials++; return nil }}
	for i, c := range []struct {
		restarts int32
		ready    bool
		age      time.Duration
		want     int
	}{{0, true, 0, 0}, {1, true, time.Hour, 0}, {2, false, 0, 0}, {2, true, 0, 1}, {2, true, 0, 1}, {3, true, 0, 2}} {
		running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(time.Now().Add(-c.age))}}
		pod := corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{RestartCount: c.restarts, Ready: c.ready, State: running}}}}
		if w.redialAfterRestarts(t.Context(), []corev1.Pod{pod}); redials != c.want {
			t.Fatalf("after look %d there are %d redials", i, redials)
		}
	}
}
