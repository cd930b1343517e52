package kube

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

func TestFrozenAnnotations(t *testing.T) {
	frozen.Format[written]{
		Name: "written",
		Read: func(b []byte) (written, error) {
			return writtenOn(&metav1.ObjectMeta{Annotations: map[string]string{"holdfast.dev/written": string(b)}}), nil
		},
	}.Check(t, written{Name: "db", Labels: []string{"team"}, Annotations: []string{"note"}})

	frozen.Words(t, map[string]any{
		"holdfast.dev/owner": wellknown.AnnotationOwner, "Credentials/db": Owner{Kind: "Credentials", Name: "db"},
		"holdfast.dev/watched": wellknown.LabelWatched, "holdfast.dev/applied": annotationApplied, "holdfast": FieldManager,
	})
}
