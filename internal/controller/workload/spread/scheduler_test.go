package spread

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/fntest"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

// rendered returns the pod that the function gives a claim that says nothing of scheduling.
func rendered(t *testing.T) corev1.PodTemplateSpec {
	t.Helper()
	w := fntest.New(t, fn.New("agent", logging.NewNopLogger()), "{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim, metadata: {name: db}, spec: {}}")
	w.Converge()
	return fntest.Get[managed.StatefulSet](w, "db-mariadb").Spec.ForProvider.Template
}

// A site is a namespace with nodes of its own. No kubelet runs on them.
type site struct {
	*testing.T

	plane     *controlplane.Plane
	namespace string
	template  corev1.PodTemplateSpec
}

const labelSite = "test.holdfast.dev/site"

func (s site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) nodeName(name string) string { return s.namespace + "-" + name }

func (s site) addNode(name, cpu string, taints ...corev1.Taint) {
	s.Helper()
	room := corev1.ResourceList{"cpu": resource.MustParse(cpu), "memory": resource.MustParse("64Gi"), "pods": resource.MustParse("110")}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: s.nodeName(name), Labels: map[string]string{labelSite: s.namespace, corev1.LabelHostname: s.nodeName(name)}},
		Status:     corev1.NodeStatus{Capacity: room, Allocatable: room},
	}
	s.must(s.plane.Client.Create(s.Context(), node))
	// This also removes the taint with which the API server admits a node.
	node.Spec.Taints = taints
	s.must(s.plane.Client.Update(s.Context(), node))

	// The scheduler must know the node before it is given members.
	probe := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "probe-" + name, Annotations: map[string]string{controlplane.AnnotationIgnore: "true"}},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{{Name: "main", Image: "pause"}}, NodeSelector: node.Labels,
			Tolerations: []corev1.Toleration{{Key: "none"}},
		},
	}
	for _, taint := range taints {
		probe.Spec.Tolerations = append(probe.Spec.Tolerations, corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists})
	}
	s.must(s.plane.Client.Create(s.Context(), probe))
	s.awaitNode(probe.Name)
}

// addVolume gives a member a claim. With no node, it has no volume until the member has a node.
func (s site) addVolume(member string, nodes ...string) {
	s.Helper()
	size := corev1.ResourceList{"storage": resource.MustParse("1Gi")}
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.namespace, Name: "data-" + member,
			Labels: map[string]string{wellknown.LabelWatched: "true"}, Annotations: map[string]string{controlplane.AnnotationIgnore: "true"},
		},
		Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: new(controlplane.ClassLate), AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{Requests: size},
		},
	}
	if len(nodes) > 0 {
		reach := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn}
		for _, name := range nodes {
			reach.Values = append(reach.Values, s.nodeName(name))
		}
		claim.Spec.VolumeName, claim.Annotations["pv.kubernetes.io/bind-completed"] = s.namespace+"-"+member, "yes"
		s.must(s.plane.Client.Create(s.Context(), &corev1.PersistentVolume{
			ObjectMeta: metav1.ObjectMeta{Name: claim.Spec.VolumeName},
			Spec: corev1.PersistentVolumeSpec{
				Capacity: size, AccessModes: claim.Spec.AccessModes, PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/data"}},
				NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{reach}}}}},
			},
		}))
	}
	s.must(s.plane.Client.Create(s.Context(), claim))
}

// start creates a member's pod, with the labels and the rules that the function renders.
func (s site) start(member string, withVolume bool) {
	s.Helper()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: member, Labels: maps.Clone(s.template.Labels), Annotations: map[string]string{controlplane.AnnotationIgnore: "true"}},
		Spec: corev1.PodSpec{
			Containers:   []corev1.Container{{Name: "main", Image: "pause", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("1")}}}},
			NodeSelector: map[string]string{labelSite: s.namespace},
			// Not the preferences, which would hide what the hard rule does.
			TopologySpreadConstraints: slices.Clone(s.template.Spec.TopologySpreadConstraints),
		},
	}
	pod.Labels[wellknown.LabelWatched] = "true"
	if withVolume {
		pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data-" + member}}}}
	}
	s.must(s.plane.Client.Create(s.Context(), pod))
}

func (s site) restart(member string) {
	s.Helper()
	s.must(s.plane.Client.Delete(s.Context(), s.pod(member), client.GracePeriodSeconds(0)))
	s.start(member, true)
}

func (s site) pod(name string) *corev1.Pod {
	s.Helper()
	pod := &corev1.Pod{}
	s.must(s.plane.Client.Get(s.Context(), client.ObjectKey{Namespace: s.namespace, Name: name}, pod))
	return pod
}

func (s site) await(name, what string, is func(*corev1.Pod) bool) {
	s.Helper()
	controlplane.Eventually(s, func() error {
		if pod := s.pod(name); !is(pod) {
			return fmt.Errorf("%s is not %s: on %q, labels %v, conditions %v", name, what, pod.Spec.NodeName, pod.Labels, pod.Status.Conditions)
		}
		return nil
	})
}

func (s site) awaitNode(name string) string {
	s.Helper()
	s.await(name, "on a node and counted", func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" && !isUncounted(pod) })
	return strings.TrimPrefix(s.pod(name).Spec.NodeName, s.namespace+"-")
}

func (s site) awaitRefusal(name string) {
	s.Helper()
	s.await(name, "refused by the rule", func(pod *corev1.Pod) bool { return refusal(pod) != nil })
}

func (s site) wantNodes(want string, members ...string) {
	s.Helper()
	var nodes []string
	for _, m := range members {
		nodes = append(nodes, s.awaitNode(m))
	}
	slices.Sort(nodes)
	if got := strings.Join(nodes, " "); got != want {
		s.Errorf("the members are on %q, want %q", got, want)
	}
}

// wantNew starts as many members as want names nodes.
func (s site) wantNew(want string) {
	s.Helper()
	var members []string
	for i := range strings.Fields(want) {
		members = append(members, fmt.Sprint("db-", i))
		s.start(members[i], false)
	}
	s.wantNodes(want, members...)
}

func noSchedule(key string) corev1.Taint {
	return corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule}
}

var sites = map[string]func(site){
	"Members spread, although one node is far roomier": func(s site) {
		s.addNode("a", "1000")
		s.addNode("b", "1")
		s.addNode("c", "1")
		s.wantNew("a b c")
	},
	"One node takes them all": func(s site) {
		s.addNode("a", "8")
		s.wantNew("a a a")
	},
	"More members than nodes share evenly": func(s site) {
		s.addNode("a", "1000")
		s.addNode("b", "2")
		s.wantNew("a a b b")
	},
	"A control-plane, a cordoned and a dead node are not waited for": func(s site) {
		s.addNode("a", "8")
		s.addNode("control", "8", noSchedule("node-role.kubernetes.io/control-plane"))
		s.addNode("cordoned", "8", noSchedule(corev1.TaintNodeUnschedulable))
		s.addNode("dead", "8", noSchedule(corev1.TaintNodeUnreachable), corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute})
		s.wantNew("a a a")
	},
	"Members whose volumes share a node return to it, though another is empty": func(s site) {
		members := []string{"db-0", "db-1", "db-2"}
		s.addNode("a", "8")
		for _, m := range members {
			s.addVolume(m, "a")
			s.start(m, true)
		}
		s.wantNodes("a a a", members...)
		s.addNode("b", "8")
		s.restart("db-0")
		s.awaitRefusal("db-0")

		s.plane.Run(s.T, s.namespace, Setup)
		s.wantNodes("a a a", members...)
		for _, m := range members {
			s.restart(m)
			s.wantNodes("a a a", members...)
		}
		for _, m := range members {
			s.restart(m)
		}
		s.wantNodes("a a a", members...)
		s.start("db-3", false)
		s.wantNodes("b", "db-3")
	},
	"A member whose volume can follow it takes the empty node": func(s site) {
		s.plane.Run(s.T, s.namespace, Setup)
		s.addNode("a", "1000")
		for _, m := range []string{"db-0", "db-1"} {
			s.addVolume(m, "a", "b")
			s.start(m, true)
		}
		s.wantNodes("a a", "db-0", "db-1")
		s.addNode("b", "1")
		s.restart("db-1")
		s.wantNodes("a b", "db-0", "db-1")
	},
	"A member that is tied to its node does not wait for room elsewhere": func(s site) {
		s.addNode("a", "8")
		s.addNode("full", "500m")
		s.addNode("empty", "8")
		for _, m := range []string{"db-0", "db-1"} {
			s.addVolume(m, "a")
			s.start(m, true)
			if m == "db-0" {
				s.wantNodes("a", m)
			}
		}
		s.awaitRefusal("db-1")
		controlplane.Eventually(s, func() error {
			// So that no wait could end within the test.
			pod := s.pod("db-1")
			refusal(pod).LastTransitionTime.Time = pod.CreationTimestamp.Add(100 * roomPatience)
			return s.plane.Client.Status().Update(s.Context(), pod)
		})
		s.plane.Run(s.T, s.namespace, Setup)
		s.wantNodes("a a", "db-0", "db-1")
	},
	"Beside a full node, a new member waits, and one with a volume only for a while": func(s site) {
		s.plane.Run(s.T, s.namespace, Setup)
		s.addNode("a", "8")
		s.addNode("full", "500m")
		s.wantNew("a")
		s.addVolume("db-1", "a", "full")
		s.addVolume("db-2")
		for _, m := range []string{"db-2", "db-1"} {
			s.start(m, true)
			s.awaitRefusal(m)
			controlplane.Eventually(s, func() error {
				pod := s.pod(m)
				refusal(pod).LastTransitionTime.Time = pod.CreationTimestamp.Add(-roomPatience)
				return s.plane.Client.Status().Update(s.Context(), pod)
			})
		}
		s.wantNodes("a", "db-1")
		if pod := s.pod("db-2"); isUncounted(pod) || refusal(pod) == nil {
			s.Errorf("the new member does not wait: labels %v, conditions %v", pod.Labels, pod.Status.Conditions)
		}
	},
}

func TestWithTheRealScheduler(t *testing.T) {
	plane, template := controlplane.Get(t), rendered(t)
	plane.RunScheduler(t)
	for name, test := range sites {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(site{T: t, plane: plane, namespace: plane.Namespace(t), template: template})
		})
	}
}
