package kube_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
)

func TestStampGuardsObjectsFromPruningAndLeavesTemplates(t *testing.T) {
	meta := metav1.ObjectMeta{Namespace: "shop", Name: "db"}
	for obj, want := range map[metav1.Object]bool{
		&corev1.PersistentVolumeClaim{ObjectMeta: meta}: true,
		&corev1.Secret{ObjectMeta: meta}:                true,
		&corev1.ConfigMap{ObjectMeta: meta}:             true,
		&appsv1.StatefulSet{ObjectMeta: meta}:           true,
		&corev1.PodTemplateSpec{ObjectMeta: meta}:       false,
		&corev1.PersistentVolumeClaim{}:                 false,
	} {
		kube.Owner{Kind: "StatefulSet", Name: "db"}.Stamp(obj)
		if got := wellknown.IsUnprunable(obj.GetAnnotations()); got != want {
			t.Errorf("%T in the namespace %q has %v", obj, obj.GetNamespace(), obj.GetAnnotations())
		}
	}
}
