package disruption

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

// A fixture is a pod's annotations.
func TestFrozenMarks(t *testing.T) {
	frozen.Format[Mark]{
		Name: "mark",
		Read: func(b []byte) (Mark, error) {
			pod := &corev1.Pod{}
			err := json.Unmarshal(b, &pod.Annotations)
			return MarkOf(pod), err
		},
		Write: func(m Mark) ([]byte, error) {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "db-0"}}
			c := fake.NewClientBuilder().WithObjects(pod).Build()
			err := Request(t.Context(), c, pod, m.Action, m.Reason)
			if err == nil && m.State >= Released {
				err = Release(t.Context(), c, pod)
			}
			if err == nil && m.State == Taken {
				err = Take(t.Context(), c, pod)
			}
			if err != nil {
				return nil, err
			}
			return json.Marshal(pod.Annotations)
		},
	}.Check(t, Mark{Marked, Restart, Outdated}, Mark{Released, Restart, Remount}, Mark{Taken, Remove, ScaleDown})

	frozen.Words(t, map[string]any{
		"VolumeChange": VolumeChange, "holdfast.dev/hold-stopped": wellknown.AnnotationHoldStopped, "holdfast.dev/halted": wellknown.AnnotationHalted,
		"holdfast.dev/released-absent": wellknown.AnnotationReleasedAbsent, "holdfast.dev/hold-closed": wellknown.AnnotationHoldClosed,
		"holdfast.dev/stale": wellknown.AnnotationStale, "holdfast.dev/revision": wellknown.AnnotationRevision,
		"holdfast.dev/statefulset": wellknown.LabelStatefulSet, "holdfast.dev/role": wellknown.LabelRole,
	})
}
