package control

import (
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"holdfast.dev/holdfast/apis/wellknown"
)

func TestADrillsPodCanTouchNothingOfTheService(t *testing.T) {
	members := map[string]string{wellknown.LabelName: "db", wellknown.LabelInstance: "orders"}
	set := &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: members}, VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}}},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: members}, Spec: corev1.PodSpec{
			Containers: []corev1.Container{{Name: "db"}, {Name: "sidecar"}},
			Volumes:    []corev1.Volume{{Name: "backup", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "backups"}}}},
		}},
	}}
	pod := drillPod(set, "orders-db-drill", time.Now())
	if labels.SelectorFromSet(members).Matches(labels.Set(pod.Labels)) || len(pod.Spec.Containers) != 1 {
		t.Errorf("It has the labels %v, and %d containers.", pod.Labels, len(pod.Spec.Containers))
	}
	writable := func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil && !v.PersistentVolumeClaim.ReadOnly }
	throwaway := func(v corev1.Volume) bool { return v.Name == "data" && v.Ephemeral != nil }
	if slices.ContainsFunc(pod.Spec.Volumes, writable) || !slices.ContainsFunc(pod.Spec.Volumes, throwaway) {
		t.Errorf("It has the volumes %v.", pod.Spec.Volumes)
	}
}

func TestOnlyTheAgentsWordPassesADrill(t *testing.T) {
	for reason, tc := range map[string]struct {
		ended corev1.ContainerStateTerminated
		want  string
	}{
		"It passed.":                         {corev1.ContainerStateTerminated{Message: `{"backup": "b"}`}, ""},
		"It failed.":                         {corev1.ContainerStateTerminated{ExitCode: 1, Message: `{"backup": "b", "error": "damaged"}`}, "damaged"},
		"A clean exit alone proves nothing.": {corev1.ContainerStateTerminated{Reason: "Completed"}, "the code 0"},
		"A log's tail may hold data.":        {corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled", Message: "a row"}, "the code 137 (OOMKilled)"},
	} {
		if got := drillResult(&tc.ended).Error; !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") || strings.Contains(got, "a row") {
			t.Errorf("%s Got %q, want %q.", reason, got, tc.want)
		}
	}
}
