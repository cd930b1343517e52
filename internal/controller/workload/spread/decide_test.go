package spread

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/wellknown"
)

func TestUncounted(t *testing.T) {
	now, template := time.Unix(1e9, 0), rendered(t)
	type edit = func(*corev1.Pod)
	member := func(name string, edits ...edit) corev1.Pod {
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: maps.Clone(template.Labels)}, Spec: *template.Spec.DeepCopy()}
		pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "bound"}}}}
		for _, e := range edits {
			e(&pod)
		}
		return pod
	}
	on := func(node string) edit { return func(p *corev1.Pod) { p.Spec.NodeName = node } }
	told := func(message string, ago time.Duration) edit {
		return func(p *corev1.Pod) {
			p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Message: message, LastTransitionTime: metav1.NewTime(now.Add(-ago))}}
		}
	}
	refused := told("1 node(s) "+saysSpread, 0)
	const full = "1 Insufficient memory, 1 node(s) " + saysSpread
	labelled := func(p *corev1.Pod) { p.Labels[wellknown.LabelUncounted] = "true" }
	fresh := func(p *corev1.Pod) { p.Spec.Volumes[0].PersistentVolumeClaim.ClaimName = "unbound" }
	ownRule := func(p *corev1.Pod) { p.Spec.TopologySpreadConstraints[0].LabelSelector.MatchExpressions = nil }
	stranger := func(p *corev1.Pod) { p.Labels[wellknown.LabelInstance] = "other" }
	stopping := func(p *corev1.Pod) { p.DeletionTimestamp = &metav1.Time{Time: now} }

	for reason, tc := range map[string]struct {
		pods []corev1.Pod
		want string
	}{
		"Each node goes on counting one member.":       {[]corev1.Pod{member("p", refused), member("a1", on("a")), member("a0", on("a")), member("b0", on("b"))}, "a1 p"},
		"That one is not on its way out.":              {[]corev1.Pod{member("p", refused), member("a0", on("a"), stopping), member("a1", on("a"), labelled)}, "p"},
		"Another service's members are left alone.":    {[]corev1.Pod{member("p", refused), member("a0", on("a")), member("a1", on("a"), stranger)}, "p"},
		"Once all have nodes, all count.":              {[]corev1.Pod{member("a0", on("a"), labelled), member("a1", on("a"), labelled)}, ""},
		"Until then, the scheduler may say otherwise.": {[]corev1.Pod{member("p", labelled, told("1 Too many pods", 0))}, "p"},
		"A pod that waits for another cause counts.":   {[]corev1.Pod{member("p", told("3 Insufficient cpu", time.Hour))}, ""},
		"The rule holds for a volume yet to be made.":  {[]corev1.Pod{member("p", fresh, told(full, time.Hour))}, ""},
		"And so does the owner's own rule.":            {[]corev1.Pod{member("p", refused, ownRule)}, ""},
		"An autoscaler gets its time.":                 {[]corev1.Pod{member("p", told(full, roomPatience-time.Second))}, ""},
		"And no more.":                                 {[]corev1.Pod{member("p", told(full, roomPatience))}, "p"},
	} {
		s := snapshot{now: now, pods: tc.pods, bound: map[string]bool{"bound": true}}
		if got := strings.Join(slices.Sorted(maps.Keys(s.uncounted())), " "); got != tc.want {
			t.Errorf("%s\n got: %q\nwant: %q", reason, got, tc.want)
		}
	}
}
