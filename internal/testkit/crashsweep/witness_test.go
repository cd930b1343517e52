package crashsweep

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestReplay(t *testing.T) {
	set := func(n int32) change {
		return change{object: &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db"}, Spec: appsv1.StatefulSetSpec{Replicas: &n}}}
	}
	pod := func(name string, ready corev1.ConditionStatus, gone bool) change {
		return change{gone: gone, object: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Status:     corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}},
		}}
	}
	up := func(name string) change { return pod(name, corev1.ConditionTrue, false) }
	starting := func(name string) change { return pod(name, corev1.ConditionFalse, false) }
	gone := func(name string) change { return pod(name, corev1.ConditionTrue, true) }
	terminating := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data-db-0", UID: "a", DeletionTimestamp: &metav1.Time{}}}

	cases := map[string]struct {
		reason  string
		changes []change
		want    History
	}{
		"OneAtATime": {
			"A roll has one pod down.",
			[]change{set(2), up("db-0"), up("db-1"), gone("db-1"), up("db-1"), gone("db-0"), up("db-0")},
			History{PodsDeleted: map[string]int{"db-0": 1, "db-1": 1}, MostDown: 1},
		},
		"TooSoon": {
			"A member is down until it is ready again.",
			[]change{set(2), up("db-0"), up("db-1"), gone("db-1"), starting("db-1"), gone("db-0")},
			History{PodsDeleted: map[string]int{"db-0": 1, "db-1": 1}, MostDown: 2},
		},
		"ClaimIsHeld": {
			"A claim that only its pod keeps from going is lost already.",
			[]change{{object: terminating}},
			History{ClaimsDeleted: []string{"data-db-0"}},
		},
		"ClaimGoes": {
			"One deletion counts once.",
			[]change{{object: terminating}, {object: terminating, gone: true}},
			History{ClaimsDeleted: []string{"data-db-0"}},
		},
		"Scaling": {
			"Neither a removed member nor a new one is down.",
			[]change{set(2), up("db-0"), up("db-1"), set(1), gone("db-1"), set(2), starting("db-1")},
			History{PodsDeleted: map[string]int{"db-1": 1}},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, replay(tc.changes), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s (-want, +got):\n%s", tc.reason, diff)
			}
		})
	}
}
