package main

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/fntest"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

const everyField = `version: "10", exactVersion: 10.11.18, replicas: 2, durability: BestEffort, paused: true, failover: {automatic: false},
	storage: {size: 1.5Gi, storageClassName: fast, reclaimPolicy: Delete},
	resources: {requests: {cpu: 1, ephemeral-storage: 1Gi}, limits: {cpu: "1.5", memory: 1G}},
	scheduling: {nodeSelector: {a: b}, tolerations: [{operator: Exists}],
		topologySpreadConstraints: [{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule}]},
	env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}], mounts: [{name: data, mountPath: /mnt/a, configMapName: c}],
	commonMetadata: {labels: {team: a}, annotations: {note: b}}, service: {type: NodePort, port: 4000, annotations: {lb: x}},
	networkPolicy: {allowFrom: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}, {namespaceSelector: {}}]},
	disruptionBudget: {maxUnavailable: 2}, tls: {required: false, dnsNames: ["*.example.com"], ipAddresses: ["fd00::1"]},
	config: {max_connections: 10, sql_mode: ""}, databases: [{name: A$b, characterSet: latin1, collation: latin1_bin}],
	users: [{name: a_b, passwordSecretRef: {name: s, key: k}, grants: [{database: A$b, access: ReadWrite}]}]`

func render(t *testing.T, manifest string) *fntest.World {
	t.Helper()
	w := fntest.New(t, fn.New("registry.example.com/agent:v1", logging.NewNopLogger()), manifest)
	w.Reconcile()
	if got := w.Condition("Accepted"); !strings.HasPrefix(got, "True") {
		t.Fatalf("Accepted is %s", got)
	}
	return w
}

// The function gets each spec as the API server stores it, and the API server
// gets each object that is rendered, the pod and the status.
func TestRenderedObjectsAreValid(t *testing.T) {
	longest := strings.Repeat("n", 40)
	cases := map[string]string{
		"Instance":       controlplane.ReadFile(t, "examples", "mariadb.yaml"),
		"EveryField":     manifest("MariaDBInstance", longest, everyField),
		"OwnCertificate": manifest("MariaDBClaim", "db", "replicas: 1, tls: {secretName: own}"),
		"LargestLists":   manifest("MariaDBInstance", longest, largestLists()),

		"OpenSearchEveryField": manifest("OpenSearchInstance", longest[:35], everyOpenSearchField),

		"LogstashEveryField": manifest("LogstashInstance", longest, everyLogstashField),

		"FabricEveryField": manifest("FabricPeerInstance", longest, everyFabricField),
	}
	for _, e := range fn.Engines() {
		claim := controlplane.ReadFile(t, "examples", fntest.ClaimExample(e))
		// With this reference, the service would wait for an OpenSearch.
		cases[e.Service.ClaimKind()] = strings.Replace(claim, "  openSearchRef:\n    name: catalog\n", "", 1)
	}
	for name, text := range cases {
		t.Run(name, func(t *testing.T) {
			p, ctx := plane(t), t.Context()
			must := func(what string, err error) {
				t.Helper()
				if err != nil {
					t.Fatalf("%s: %v", what, err)
				}
			}
			apply := func(u *unstructured.Unstructured) error {
				return p.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(u), client.FieldOwner("crossplane"))
			}
			ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "objects-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}}}
			must("namespace", p.Client.Create(ctx, ns))
			stored := parse(t, text)
			stored.SetNamespace(ns.Name)
			must("spec", apply(stored))
			b, err := stored.MarshalJSON()
			must("spec", err)

			w := render(t, string(b))
			w.Converge()
			// A pod with a volume of its own comes only once that is accepted.
			w.Converge()
			for key, r := range w.Response.GetDesired().GetResources() {
				u := &unstructured.Unstructured{Object: r.GetResource().AsMap()}
				must(key, apply(u))
				switch u.GetKind() {
				case managed.StatefulSetKind:
					startSet(t, p, fntest.As[managed.StatefulSet](w, u))
				case "Deployment":
					d := fntest.As[appsv1.Deployment](w, u)
					pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: d.Name}, Spec: d.Spec.Template.Spec}
					must("pod of "+key, p.Client.Create(ctx, pod, client.DryRunAll))
					w.Patch("Deployment/"+d.Name, fmt.Sprintf("status: {observedGeneration: 1, updatedReplicas: %d, availableReplicas: %[1]d}", *d.Spec.Replicas))
				}
			}

			w.Reconcile()
			want, err := v1alpha1.SpecHash(stored.Object["spec"].(map[string]any))
			must("hash", err)
			stored.Object["status"] = w.XR.Object["status"]
			must("status", p.Client.Status().Update(ctx, stored, client.FieldValidation("Strict")))
			if got, _, _ := unstructured.NestedString(stored.Object, "status", "applied", "specHash"); got != want {
				t.Errorf("status.applied.specHash is %q, and the stored spec hashes to %q", got, want)
			}
		})
	}
}

// startSet has Kubernetes make a pod from a StatefulSet resource's template.
func startSet(t *testing.T, p *controlplane.Plane, mr *managed.StatefulSet) {
	t.Helper()
	set := mr.Spec.ForProvider
	native := &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: mr.Namespace, Name: mr.Name},
		Spec:       appsv1.StatefulSetSpec{ServiceName: set.ServiceName, Selector: &set.Selector, Template: set.Template},
	}
	for _, claim := range set.VolumeClaimTemplates {
		native.Spec.VolumeClaimTemplates = append(native.Spec.VolumeClaimTemplates, corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: claim.Metadata.Name}, Spec: claim.Spec})
	}
	if err := p.Client.Create(t.Context(), native); err != nil {
		t.Fatalf("native StatefulSet %s: %v", mr.Name, err)
	}
	controlplane.Eventually(t, func() error {
		return p.Client.Get(t.Context(), client.ObjectKey{Namespace: mr.Namespace, Name: mr.Name + "-0"}, &corev1.Pod{})
	})
}

// The schema names paths and variables by hand, and must keep up with the pod.
func TestSchemaGuardsThePod(t *testing.T) {
	for kind, set := range map[string]string{"MariaDBClaim": "db-mariadb", "OpenSearchClaim": "db-opensearch-nodes"} {
		t.Run(kind, func(t *testing.T) { checkPodIsGuarded(t, kind, set) })
	}
}

func checkPodIsGuarded(t *testing.T, kind, set string) {
	t.Helper()
	p := plane(t)
	ns := p.Namespace(t)
	c := fntest.Get[managed.StatefulSet](render(t, manifest(kind, "db", "")), set).Spec.ForProvider.Template.Spec.Containers[0]

	var specs []string
	for _, e := range c.Env {
		specs = append(specs, fmt.Sprintf("env: [{name: %s}]", e.Name))
	}
	for _, m := range c.VolumeMounts {
		if isFile := m.SubPath != ""; isFile {
			// Nobody mounts a directory there. The function would refuse it.
			continue
		}
		for dir := m.MountPath + "/inside"; dir != "/"; dir = path.Dir(dir) {
			specs = append(specs, fmt.Sprintf("mounts: [{name: m, mountPath: %s, secretName: s}]", dir))
		}
	}
	for _, spec := range specs {
		if err := p.Apply(t.Context(), ns, manifest(kind, "db", spec)); err == nil || !strings.Contains(err.Error(), "choose another") {
			t.Errorf("%s shadows the pod's own: got %v, want a refusal", spec, err)
		}
	}
}
