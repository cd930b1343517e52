package statefulset

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

func TestFrozenAnnotations(t *testing.T) {
	frozen.Format[*record]{
		Name: "recreate",
		Read: func(b []byte) (*record, error) {
			meta := metav1.ObjectMeta{Namespace: "shop", Name: "db", Annotations: map[string]string{"holdfast.dev/recreate": string(b)}}
			return recordOf(&v1alpha1.StatefulSet{ObjectMeta: meta}), nil
		},
	}.Check(t, &record{Predecessor: "set-uid", Successor: &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "db", ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "holdfast", Operation: metav1.ManagedFieldsOperationApply}}},
		Spec:       appsv1.StatefulSetSpec{Replicas: new(int32(3)), ServiceName: "db-members"},
	}})

	frozen.Format[*fallback]{
		Name: "fallback",
		Read: func(b []byte) (*fallback, error) {
			return fallbackOf(&appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"holdfast.dev/fallback": string(b)}}}), nil
		},
	}.Check(t, &fallback{
		Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "db:1"}}}},
		Claims:   []string{"data"}, Upgraded: true, RefusedSince: new(metav1.NewTime(noon)), Failure: &failure{Edit: "b", Cause: "db-0 did not start"},
	})

	stopped := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"holdfast.dev/stopped-replicas": "3"}}}
	if n, ok := stoppedSize(stopped); n != 3 || !ok {
		t.Errorf("A set that was stopped with 3 members comes back with %d.", n)
	}
	frozen.Words(t, map[string]any{"holdfast.dev/adopting": annotationAdopting, "holdfast.dev/created-from": annotationCreatedFrom, "holdfast-recreate": recreateManager})
}
