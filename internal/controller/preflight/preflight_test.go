package preflight

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

// A scene is a namespace on a real API server, where db-0 and db-1 run with 1Gi
// each on the nodes a and b, and c is tainted. Nodes and volumes are only objects.
type scene struct {
	*controlplane.Plane

	t         *testing.T
	namespace string
	request   Request
}

func newScene(t *testing.T) *scene {
	t.Helper()
	p := controlplane.Get(t)
	s := &scene{Plane: p, t: t, namespace: p.Namespace(t)}
	for _, name := range []string{"a", "b", "c"} {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name}}}
		node.Status.Allocatable = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("4Gi"), corev1.ResourceCPU: resource.MustParse("2")}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		s.must(p.Client.Create(t.Context(), node))
		// The API server taints a new node as not ready.
		if node.Spec.Taints = nil; name == "c" {
			node.Spec.Taints = []corev1.Taint{{Key: "dedicated", Value: "batch", Effect: corev1.TaintEffectNoSchedule}}
		}
		s.must(p.Client.Update(t.Context(), node))
	}
	set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "db"}}
	s.must(yaml.UnmarshalStrict([]byte(`
selector: {matchLabels: {app: db}}
volumeClaimTemplates: [{metadata: {name: data}}]
template:
  metadata: {labels: {app: db, team: shop}}
  spec: {containers: [{name: main, image: "db:1", resources: {requests: {memory: 1Gi}}}]}`), &set.Spec))
	s.request.Set = set
	for i, node := range []string{"a", "b"} {
		pod := newPod(set, fmt.Sprint("db-", i))
		pod.Spec.NodeName = node
		s.must(p.Client.Create(t.Context(), pod))
		s.request.Working = append(s.request.Working, pod)
	}
	return s
}

func (s *scene) close() {
	s.must(s.Client.DeleteAllOf(s.t.Context(), &corev1.Pod{}, client.InNamespace(s.namespace), client.GracePeriodSeconds(0)))
	s.must(s.Client.DeleteAllOf(s.t.Context(), &corev1.Node{}))
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) apply(manifest string) {
	s.t.Helper()
	s.must(s.Apply(s.t.Context(), s.namespace, strings.ReplaceAll(manifest, "NS", s.namespace)))
}

func (s *scene) check(c client.Client) Report {
	return Checker{Client: c, Live: c}.Check(s.t.Context(), s.request)
}

func container(fields string) string {
	return `{containers: [{name: main, image: "db:1", ` + fields + `}]}`
}
func memory(size string) string { return container(`resources: {requests: {memory: ` + size + `}}`) }

func quota(spec string) string {
	return `{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: ` + spec + `}`
}

func neighbour(node, size string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: other-` + node + `, labels: {app: other}}, spec: {nodeName: ` + node +
		`, containers: [{name: m, image: m, resources: {requests: {memory: ` + size + `}}}]}}`
}

// localVolume ties db-0 to the node a.
var localVolume = []string{
	`{apiVersion: v1, kind: PersistentVolume, metadata: {name: NS}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, local: {path: /data},
	  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a]}]}]}}}}`,
	`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-0}, spec: {volumeName: NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`,
}

const (
	secret      = `{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: v}}`
	cordonA     = `{apiVersion: v1, kind: Node, metadata: {name: a}, spec: {unschedulable: true}}`
	apart       = `podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}`
	nearOther   = `{affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: other}}}]}}}`
	limitRange  = `{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, max: {memory: 2Gi}}]}}`
	defaultsCPU = `{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, defaultRequest: {cpu: 3}}]}}`
)

func TestCheck(t *testing.T) {
	cases := map[string]struct {
		// edit is merged into the template's spec.
		edit    string
		objects []string
		now     bool
		skip    []v1alpha1.PreflightCheck
		// want is in the one obstacle, if there is to be one.
		want string
	}{
		"NothingChanges":               {},
		"AFullQuotaGetsTheOldPodsBack": {objects: []string{quota(`{hard: {pods: 2, count/pods: 2, requests.memory: 2Gi}}`)}},
		"GrowthThatJustFitsAQuota":     {edit: memory("1536Mi"), objects: []string{quota(`{hard: {requests.memory: 3Gi}}`)}},
		"AQuotaWithRoomForTheFirstOnly": {
			edit: memory("2Gi"), objects: []string{quota(`{hard: {memory: 3Gi}}`)},
			want: `ResourceQuota "team" allows memory=3Gi, and with 2Gi for each new pod in place of the old, the namespace would use 4Gi`,
		},
		"AQuotaThatWasLowered": {edit: memory("512Mi"), objects: []string{quota(`{hard: {memory: 1Gi}}`)}, want: "would use 1536Mi"},
		"ALimitIsARequest":     {edit: container(`resources: {limits: {memory: 3Gi}, requests: null}`), objects: []string{quota(`{hard: {memory: 5Gi}}`)}, want: "would use 6Gi"},
		"AQuotaOfOtherPods": {edit: memory("2Gi"), objects: []string{
			quota(`{hard: {memory: 1Gi}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}}`),
		}},
		"AQuotaThatWantsLimits": {objects: []string{quota(`{hard: {limits.memory: 9Gi}}`)}, want: "must specify limits.memory"},
		"ALimitRange":           {edit: container(`resources: {limits: {memory: 3Gi}}`), objects: []string{limitRange}, want: `pods "db-0" is forbidden: maximum memory usage per Container is 2Gi`},
		"ALimitRangesDefaults":  {objects: []string{defaultsCPU}, want: "2 allocatable cpu, for a request of 3"},
		"PodSecurity": {
			objects: []string{`{apiVersion: v1, kind: Namespace, metadata: {name: NS, labels: {pod-security.kubernetes.io/enforce: restricted}}}`},
			want:    "violates PodSecurity",
		},
		"APolicy": {want: "no db:1 here", objects: []string{
			`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: NS}, spec: {
			  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]},
			  validations: [{expression: "object.metadata.namespace != 'NS'", message: "no db:1 here"}]}}`,
			`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: NS}, spec: {policyName: NS, validationActions: [Deny]}}`,
		}},
		"AMissingPriorityClass": {edit: `{priorityClassName: none}`, want: "no PriorityClass with name none"},

		"AMissingSecret": {edit: container(`env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]`), want: `Secret "s" does not exist`},
		"ItsKey":         {edit: container(`env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]`), objects: []string{secret}},
		"AMissingKey":    {edit: container(`env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: x}}}]`), objects: []string{secret}, want: `Secret "s" has no key "x"`},
		"AnOptionalOne":  {edit: container(`envFrom: [{secretRef: {name: s, optional: true}}]`)},
		"APullSecret":    {edit: `{imagePullSecrets: [{name: none}]}`},
		"AnInitContainersConfigMap": {
			edit: `{initContainers: [{name: i, image: i, envFrom: [{configMapRef: {name: c}}]}]}`, want: `ConfigMap "c" does not exist`,
		},
		"AProjectedKey": {
			edit: `{volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: x, path: x}]}}]}}]}`, objects: []string{secret}, want: `no key "x"`,
		},
		"AMissingClaim": {edit: `{volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]}`, want: `PersistentVolumeClaim "c" does not exist`},

		"ANodeSelector":        {edit: `{nodeSelector: {disk: nvme}}`, want: "no node can take db-0 (3 nodes: no match for the nodeSelector disk=nvme)"},
		"ASkippedNodeSelector": {edit: `{nodeSelector: {disk: nvme}}`, skip: []v1alpha1.PreflightCheck{v1alpha1.CheckScheduling}},
		"ANodeAffinity": {
			edit: `{affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: Exists}]}]}}}}`,
			want: "no match for the node affinity",
		},
		"ATaint":               {edit: `{nodeSelector: {kubernetes.io/hostname: c}}`, want: "c: the taint dedicated=batch:NoSchedule is not tolerated"},
		"AToleratedTaint":      {edit: `{nodeSelector: {kubernetes.io/hostname: c}, tolerations: [{key: dedicated, operator: Exists}]}`},
		"AnotherNode":          {edit: `{nodeSelector: {kubernetes.io/hostname: b}}`},
		"AwayFromItsVolume":    {edit: `{nodeSelector: {kubernetes.io/hostname: b}}`, objects: localVolume, want: "2 nodes: out of its volume's reach"},
		"ACordonMayEnd":        {objects: append([]string{cordonA}, localVolume...)},
		"ButNotAtOnce":         {objects: append([]string{cordonA}, localVolume...), now: true, want: "a: cordoned"},
		"MoreThanAnyNodeHas":   {edit: memory("5Gi"), want: "2 nodes: 4Gi allocatable memory, for a request of 5Gi"},
		"AllThatANodeHas":      {edit: memory("4Gi")},
		"RoomForOneOnly":       {edit: memory("3Gi"), objects: []string{neighbour("b", "2Gi")}, want: "no node can take db-1 (c: the taint dedicated=batch:NoSchedule is not tolerated; 2 nodes: too little memory left"},
		"AFullNodeKeepsItsPod": {objects: append([]string{neighbour("a", "4Gi")}, localVolume...)},
		"RoomByPreemption": {edit: `{priorityClassName: NS, containers: [{name: main, image: "db:1", resources: {requests: {memory: 3Gi}}}]}`, objects: []string{
			neighbour("b", "2Gi"), `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: NS}, value: 10}`,
		}},
		"ApartAsTheyAre":       {edit: `{affinity: {` + apart + `}}`},
		"ApartOnOneNode":       {edit: `{nodeSelector: {kubernetes.io/hostname: a}, affinity: {` + apart + `}}`, want: "which the pod anti-affinity forbids"},
		"NearNobody":           {edit: nearOther, want: "no pod with app=other in the same kubernetes.io/hostname"},
		"NearSomebody":         {edit: nearOther, objects: []string{neighbour("b", "1Gi")}},
		"SpreadOverNoSuchZone": {edit: `{topologySpreadConstraints: [{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]}`, want: "no label rack"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			defer s.close()
			for _, o := range tc.objects {
				s.apply(strings.ReplaceAll(o, "\t", ""))
			}
			s.must(yaml.UnmarshalStrict([]byte(strings.ReplaceAll(tc.edit, "NS", s.namespace)), &s.request.Set.Spec.Template.Spec))
			s.request.Now, s.request.Skip = tc.now, tc.skip
			s.awaitQuota()
			// The API server hears of a policy or a LimitRange a moment later.
			controlplane.Eventually(t, func() error {
				got := s.check(s.Client)
				passes := len(got.Obstacles) == 0 && got.Node != ""
				fails := len(got.Obstacles) == 1 && strings.Contains(got.Obstacles[0].Cause, tc.want)
				if len(got.Unknown) == 0 && (tc.want == "" && passes || tc.want != "" && fails) {
					return nil
				}
				return fmt.Errorf("got %+v, want %q", got, tc.want)
			})
		})
	}
}

func (s *scene) awaitQuota() {
	controlplane.Eventually(s.t, func() error {
		q := &corev1.ResourceQuota{}
		if err := s.Client.Get(s.t.Context(), client.ObjectKey{Namespace: s.namespace, Name: "team"}, q); err != nil || len(q.Status.Used) > 0 {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("quota %s is not counted yet", q.Name)
	})
}

func TestALackOfRightsIsNoObstacleAndNoConsent(t *testing.T) {
	s := newScene(t)
	defer s.close()
	s.request.Set.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "s"}}}}
	got := s.check(s.As(t, "nobody").Client)
	if len(got.Obstacles) > 0 || len(got.Unknown) != 3 {
		t.Fatalf("got %+v", got)
	}
	for _, u := range got.Unknown {
		if !u.Forbidden() {
			t.Errorf("%s: %v", u.Check, u.Err)
		}
	}
}

func TestAWebhookThatIsDownIsUnknown(t *testing.T) {
	s := newScene(t)
	defer s.close()
	s.apply(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: NS}, webhooks: [{name: down.example.com,
  admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: NS, name: none}},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS}}, rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}]}`)
	controlplane.Eventually(t, func() error {
		if got := s.check(s.Client); len(got.Unknown) != 1 || !strings.Contains(got.Unknown[0].Err.Error(), "down.example.com") {
			return fmt.Errorf("got %+v", got)
		}
		return nil
	})
}

func TestThePullPod(t *testing.T) {
	s := newScene(t)
	defer s.close()
	set := s.request.Set
	running := *set.Spec.Template.Spec.DeepCopy()
	if pod := PullPod(set, running); pod != nil {
		t.Fatalf("an image that runs is pulled: %+v", pod)
	}
	set.Spec.Template.Spec.InitContainers = []corev1.Container{{Name: "init", Image: "init:1", Resources: running.Containers[0].Resources}}
	pod := PullPod(set, running)
	if got := fmt.Sprint(pod.Labels, len(pod.Spec.Containers), pod.Spec.Containers[0].Image); got != "map[team:shop] 1init:1" {
		t.Errorf("got the labels, containers and image %s", got)
	}

	s.apply(`{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, min: {memory: 100Mi}}]}}`)
	if refused, err := StartPull(t.Context(), s.Client, pod, "a"); refused != "" || err != nil {
		t.Errorf("a LimitRange's minimum keeps it out: %s %v", refused, err)
	}
	s.apply(quota(`{hard: {pods: 2}}`))
	s.awaitQuota()
	controlplane.Eventually(t, func() error {
		if refused, err := StartPull(t.Context(), s.Client, PullPod(set, running), "a"); !strings.Contains(refused, "exceeded quota") {
			return fmt.Errorf("under a full quota got %q and %w", refused, err)
		}
		return nil
	})
}
