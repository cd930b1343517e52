package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/engine/opensearch/pod/descriptor"
)

func TestMembersGoInTheHandshakesOrder(t *testing.T) {
	type set struct {
		name                string
		replicas, partition int32
		revision            string
	}
	// A member is "name roles", with a * if it leads and a ! if it is not ready.
	cases := map[string]struct {
		reason  string
		members []string
		sets    []set
		want    string
	}{
		"Quiet": {"The same revision restarts nothing.", []string{"a-0 *", "a-1"}, []set{{"a", 2, 0, "old"}}, ""},
		"Roll":  {"The leader is last.", []string{"a-0", "a-1 *", "a-2"}, []set{{"a", 3, 0, "new"}}, "restart a-2, restart a-0, restart a-1"},
		"Shrink": {
			"A repair comes before a removal, and that before a restart.", []string{"a-0 *", "a-1 !", "a-2", "a-3"}, []set{{"a", 2, 0, "new"}},
			"restart a-1, remove a-3, remove a-2, restart a-0",
		},
		"Grow":      {"A new member needs no restart.", []string{"a-0 *"}, []set{{"a", 2, 0, "new"}}, "add a-1, restart a-0"},
		"Partition": {"The lowest are kept.", []string{"a-0", "a-1", "a-2"}, []set{{"a", 3, 2, "new"}}, "restart a-2"},
		"Pools": {
			"Data nodes go before managers.", []string{"d-0 data", "e-0 ingest", "m-0 cluster_manager", "m-1 cluster_manager *", "x-0 cluster_manager,data"},
			[]set{{"m", 2, 0, "new"}, {"x", 1, 0, "new"}, {"e", 1, 0, "new"}, {"d", 1, 0, "new"}}, "restart d-0, restart e-0, restart x-0, restart m-0, restart m-1",
		},
		"HighestFirst": {"A set shrinks from its top, whoever leads.", []string{"a-0", "a-1", "a-2 *"}, []set{{"a", 1, 0, "old"}}, "remove a-2, remove a-1"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			f := &planner{Plan: &Plan{}, service: &live.Service{}, parts: &live.Parts{}}
			if name == "Pools" {
				f.service.Descriptor = descriptor.OpenSearch
			}
			at := &f.parts.Topology.Status.AtProvider
			for _, m := range tc.members {
				words := append(strings.Fields(m), "")
				set, _ := live.Ordinal(words[0])
				pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{
					Name: words[0], Labels: map[string]string{wellknown.LabelStatefulSet: set}, Annotations: map[string]string{wellknown.AnnotationRevision: "old"},
				}}
				if !strings.Contains(m, "!") {
					pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
				}
				if strings.Contains(m, "*") {
					f.parts.Topology.Observation.Leader = pod.Name
				}
				f.parts.Pods, at.Members = append(f.parts.Pods, pod), append(at.Members, managed.Member{Name: pod.Name, Role: words[1]})
			}
			after := rendering{sets: map[string]managed.StatefulSetParameters{}}
			for _, s := range tc.sets {
				after.topology.StatefulSets = append(after.topology.StatefulSets, managed.MemberSet{Name: s.name, Replicas: s.replicas})
				after.sets[s.name] = managed.StatefulSetParameters{Revision: s.revision, Partition: s.partition}
			}
			f.members(rendering{}, after)
			got := lines(f.Steps, "", func(s Step) string { return fmt.Sprint(s.Verb, " ", s.Member) })
			if diff := cmp.Diff(tc.want, strings.Join(got, ", ")); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
			if diff := cmp.Diff(f.carriedOut(after), f.Steps); diff != "" {
				t.Errorf("The provider would take another order.\n-provider, +plan:\n%s", diff)
			}
		})
	}
}
