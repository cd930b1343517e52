package cli_test

// These tests have a real API server. A test
// writes the statuses itself, as a stand-in for Crossplane and the provider.

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/plan"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

var installed sync.Once

type shop struct {
	*controlplane.Plane

	t                     *testing.T
	namespace, kubeconfig string
}

func newShop(t *testing.T) *shop {
	t.Helper()
	p := controlplane.Get(t)
	installed.Do(func() {
		files, err := os.ReadDir(controlplane.Path("package", "configuration", "apis"))
		must(t, err)
		for _, file := range files {
			must(t, p.InstallCRDs(controlplane.CRDsOf(t, controlplane.ReadFile(t, "package", "configuration", "apis", file.Name()))...))
		}
	})
	s := &shop{Plane: p, t: t, namespace: p.Namespace(t), kubeconfig: filepath.Join(t.TempDir(), "config")}
	must(t, clientcmd.WriteToFile(clientapi.Config{
		CurrentContext: "x",
		Contexts:       map[string]*clientapi.Context{"x": {Cluster: "x", AuthInfo: "x", Namespace: s.namespace}},
		Clusters:       map[string]*clientapi.Cluster{"x": {Server: p.Config.Host, CertificateAuthorityData: p.Config.CAData}},
		AuthInfos:      map[string]*clientapi.AuthInfo{"x": {ClientCertificateData: p.Config.CertData, ClientKeyData: p.Config.KeyData}},
	}, s.kubeconfig))
	return s
}

func (s *shop) run(stdin string, args ...string) outcome {
	return run(s.t, stdin, append([]string{"--kubeconfig", s.kubeconfig}, args...)...)
}

func (s *shop) apply(manifests ...string) {
	s.t.Helper()
	for _, m := range manifests {
		must(s.t, s.Apply(s.t.Context(), s.namespace, m))
	}
}

func (s *shop) get(kind, name string) *unstructured.Unstructured {
	s.t.Helper()
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	must(s.t, s.Client.Get(s.t.Context(), client.ObjectKey{Namespace: s.namespace, Name: name}, u))
	return u
}

func (s *shop) say(u *unstructured.Unstructured, status string) {
	s.t.Helper()
	patch, err := yaml.YAMLToJSON([]byte("status: " + status))
	must(s.t, err)
	must(s.t, s.Client.Status().Patch(context.Background(), u, client.RawPatch(types.MergePatchType, patch)))
}

func condition(name, status, message string) string { return because("Because", name, status, message) }

func because(reason, name, status, message string) string {
	return fmt.Sprintf(`{type: %s, status: %q, reason: %s, message: %q, lastTransitionTime: "2026-01-01T00:00:00Z"}`, name, status, reason, message)
}

// composite creates an owner. The garbage collector runs, and would take a part whose owner is made up.
func (s *shop) composite() metav1.OwnerReference {
	s.t.Helper()
	x := &unstructured.Unstructured{}
	must(s.t, yaml.Unmarshal([]byte("{apiVersion: holdfast.dev/v1alpha1, kind: XMariaDB, metadata: {generateName: orders-}, spec: {storage: {size: 1Gi}}}"), x))
	must(s.t, s.Client.Create(s.t.Context(), x))
	return *metav1.NewControllerRef(x, x.GroupVersionKind())
}

// running has the claim orders, with three members of which the first leads.
func (s *shop) running(spec string) {
	s.apply(orders + spec)
	s.say(s.get("MariaDBClaim", "orders"), "{version: 10.11.19, members: 3, readyMembers: 3, primary: orders-mariadb-0, conditions: ["+condition("Ready", "True", "")+"]}")
	for _, u := range decode[unstructured.UnstructuredList](s.t, s.run(orders, "render", "-", "-o", "json", "-n", s.namespace)).Items {
		if u.GetKind() == "MariaDBTopology" {
			u.SetOwnerReferences([]metav1.OwnerReference{s.composite()})
			must(s.t, s.Client.Create(s.t.Context(), &u))
			s.say(&u, `{atProvider: {primary: orders-mariadb-0, members: [
				{name: orders-mariadb-0, role: primary, ready: true}, {name: orders-mariadb-1, role: replica, ready: true}, {name: orders-mariadb-2, role: replica, ready: true}]}}`)
		}
	}
}

// answered runs a verb, and has the topology and then the claim answer once the verb has written a token.
func (s *shop) answered(action, status, topologyStatus string, args ...string) outcome {
	s.t.Helper()
	token := func() string { return s.get("MariaDBClaim", "orders").GetAnnotations()["holdfast.dev/"+action] }
	before, done := token(), make(chan outcome)
	go func() { done <- s.run("", append([]string{action, "orders"}, args...)...) }()
	controlplane.Eventually(s.t, func() error {
		if token() == before {
			return fmt.Errorf("no new token for %s", action)
		}
		return nil
	})
	topology := &unstructured.Unstructured{}
	topology.SetGroupVersionKind(managed.GroupVersion.WithKind(managed.MariaDBTopologyKind))
	must(s.t, s.Client.Get(s.t.Context(), client.ObjectKey{Namespace: s.namespace, Name: "orders-mariadb"}, topology))
	s.say(topology, "{"+topologyStatus+"}")
	s.say(s.get("MariaDBClaim", "orders"), fmt.Sprintf("{handled: {%s: %q}, %s}", action, token(), status))
	return <-done
}

func TestAHandledTokenIsNotYetSuccess(t *testing.T) {
	s := newShop(t)
	s.running("  backup: {schedule: '0 3 * * *', s3: {endpoint: 'https://s3.example.com', bucket: backups, secretRef: {name: s3}}}\n")
	says := func(reason, name, status, message string) string {
		return "conditions: [" + because(reason, name, status, message) + "]"
	}
	s.answered("switchover", "", "atProvider: {primary: orders-mariadb-2}", "--to", "2").want(t, exit.OK, "is now orders-mariadb-2")
	equal(t, "A number becomes a name.", "orders-mariadb-2", s.get("MariaDBClaim", "orders").GetAnnotations()["holdfast.dev/switchover-to"])
	s.answered("switchover", "", says("Because", "Degraded", "True", "No replica has caught up.")).want(t, exit.Refused, "No replica has caught up.")
	equal(t, "The last target does not steer the next.", "", s.get("MariaDBClaim", "orders").GetAnnotations()["holdfast.dev/switchover-to"])
	s.answered("switchover", "", says("FailingOver", "Progressing", "True", "Replacing the primary."), "--timeout", "2s").want(t, exit.TimedOut)

	last := func(name string) string {
		return `backup: {lastSuccess: {name: ` + name + `, time: "2026-01-01T00:00:00Z"}}, `
	}
	failed := says("BackupFailed", "BackupCurrent", "False", "The bucket is full.")
	s.answered("backup", "", failed).want(t, exit.Failed, "The bucket is full.")
	s.answered("backup", last("running-already"), failed).want(t, exit.Failed, "The bucket is full.")
	// The claim's condition is still that of the failure.
	s.answered("backup", last("good")+failed, "conditions: []").want(t, exit.OK, "as good")
	s.say(s.get("MariaDBClaim", "orders"), "{"+says("SecretMissing", "BackupCurrent", "False", "There is no Secret s3.")+"}")
	s.run("", "backup", "orders").want(t, exit.Refused, "There is no Secret s3.")
}

func TestARefusedNamesakeHasNoParts(t *testing.T) {
	s := newShop(t)
	s.running("")
	s.apply(strings.Replace(orders, "MariaDBClaim", "MariaDBInstance", 1))
	s.run("", "status", "mariadbclaim/orders").want(t, exit.OK, "orders-mariadb-0")
	if o := s.run("", "status", "mariadbinstance/orders"); strings.Contains(o.out, "orders-mariadb-0") {
		t.Errorf("it shows the claim's members:\n%s", o.out)
	}
	s.run("", "connect", "mariadbinstance/orders").want(t, exit.Unhealthy, "has yet to start")
	s.run("", "pause", "mariadbinstance/orders").want(t, exit.Refused, "another service has its name")
}

func TestAReportLosesWhatASecretHolds(t *testing.T) {
	s := newShop(t)
	s.running("  users: [{name: etl, passwordSecretRef: {name: etl, key: password}}]\n")
	s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: etl}, stringData: {password: correct-horse}}`,
		`{apiVersion: v1, kind: Event, metadata: {name: slip}, involvedObject: {name: orders, namespace: `+s.namespace+`}, message: sent correct-horse twice}`)
	file := filepath.Join(t.TempDir(), "report.tar.gz")
	s.run("", "report", "orders", "--file", file).want(t, exit.OK)
	f, err := os.Open(file)
	must(t, err)
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	must(t, err)
	all, err := io.ReadAll(unzipped)
	must(t, err)
	equal(t, "The event is there.", true, strings.Contains(string(all), "sent REMOVED twice"))
	equal(t, "The password is not.", false, strings.Contains(string(all), "correct-horse"))
}

func TestActionsThatCannotWorkAreRefusedAtOnce(t *testing.T) {
	s := newShop(t)
	s.running("")
	s.apply("{apiVersion: holdfast.dev/v1alpha1, kind: OpenSearchInstance, metadata: {name: logs}, spec: {storage: {size: 1Gi}}}")
	s.run("", "switchover", "logs").want(t, exit.Refused, "has no switchover")
	s.run("", "restart", "logs").want(t, exit.Refused, "has yet to start")
	s.run("", "backup", "orders").want(t, exit.Refused, "add spec.backup")
	s.run("", "drill", "orders").want(t, exit.Refused, "add spec.backup")
	s.run("", "drill", "logs").want(t, exit.Refused, "has no drill")
	s.run("", "switchover", "orders", "--to", "7").want(t, exit.Usage, "write one of orders-mariadb-0,")
	s.run("", "switchover", "orders", "--to", "0").want(t, exit.OK, "the primary already")
	s.run("", "restart", "order").want(t, exit.Failed, "which has opensearchinstance/logs, mariadbclaim/orders")
	s.run("", "pause", "orders", "--wait=false").want(t, exit.OK)
	s.run("", "restart", "orders").want(t, exit.Refused, "is paused", "resume mariadb/orders -n "+s.namespace+" --kubeconfig")
	equal(t, "None of that left a token.", 0, len(s.get("MariaDBClaim", "orders").GetAnnotations()))

	s.run("", "resume", "orders", "--wait=false").want(t, exit.OK)
	s.run("", "restart", "orders", "--timeout", "300ms").want(t, exit.TimedOut, "the request stands")
	s.apply("{apiVersion: holdfast.dev/v1alpha1, kind: OpenSearchClaim, metadata: {name: orders}, spec: {storage: {size: 1Gi}}}")
	s.run("", "pause", "orders").want(t, exit.Usage, "write one of mariadbclaim/orders, opensearchclaim/orders")
	s.run("", "pause", "opensearch/orders", "--wait=false").want(t, exit.OK)
	s.apply("{apiVersion: holdfast.dev/v1alpha1, kind: LogstashClaim, metadata: {name: ingest}, spec: {storage: {size: 1Gi}, updateStrategy: {type: Manual}, pipelines: [{id: main, config: 'input { stdin {} }'}]}}")
	s.say(s.get("LogstashClaim", "ingest"), "{version: 9.5.2}")
	s.run("", "restart", "ingest").want(t, exit.Refused, "would not end")
	s.run("", "restart", "orders", "--request-timeout", "1ns").want(t, exit.Failed)
	s.run("", "__complete", "status", "").want(t, exit.OK, "logs OpenSearchInstance")
}

func TestStatusShowsWhatALesserRoleMayRead(t *testing.T) {
	s := newShop(t)
	s.running("")
	s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: claims}, rules: [{apiGroups: [holdfast.dev], resources: [mariadbclaims], verbs: [list]}]}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: claims}, subjects: [{kind: User, name: app-team}],
			roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: claims}}`)
	controlplane.Eventually(t, func() error {
		if o := s.run("", "status", "--as", "app-team"); o.code != exit.OK {
			return fmt.Errorf("%+v", o)
		}
		return nil
	})
	s.run("", "status", "orders", "--as", "app-team").want(t, exit.OK, "Healthy, 3 of 3 members ready", "Some parts are left out", "forbidden")
	s.run("", "report", "orders", "--as", "app-team", "--file", filepath.Join(t.TempDir(), "report")).want(t, exit.OK, "Secrets that could not be read")
	s.run("", "status", "--as", "stranger").want(t, exit.Failed, "forbidden")

	s.say(s.get("MariaDBClaim", "orders"), "{conditions: ["+condition("Ready", "False", "")+"]}")
	s.run("", "status").want(t, exit.Unhealthy, "orders mariadb 10.11.19 3/3 NotReady")
	s.run("", "status", "orders").want(t, exit.Unhealthy, "orders-mariadb-0 NoPod primary")
}

func TestRenderAdmitsAsTheAPIServerDoes(t *testing.T) {
	s := newShop(t)
	for _, name := range []string{"statefulset.yaml", "credentials.yaml", "certificateset.yaml", "opensearchuser.yaml", "fleetupdate.yaml"} {
		for _, u := range decode[unstructured.UnstructuredList](t, s.run("", "render", "-o", "json", "-n", s.namespace, example(name))).Items {
			stored := u.DeepCopy()
			must(t, s.Client.Create(t.Context(), stored, client.DryRunAll, client.FieldValidation("Strict")))
			equal(t, name+" has all its defaults.", u.Object["spec"], stored.Object["spec"])
		}
	}
	for _, spec := range []string{
		"replicas: 0", "replicas: many", "users: [{name: a}, {name: a}]", "users: [{name: a, grants: [{database: nowhere, access: Owner}]}]",
		"env: [{name: LD_PRELOAD, value: x}]", "config: {server_id: 3}", "service: {type: Floating}", "resources: {limits: {memory: 1}}",
		"backup: {schedule: daily}", "replicas: 1, durability: null", "databases: [{name: a}]", "commonMetadata: {labels: {a: b}}",
	} {
		claim := "{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim, metadata: {name: a}, spec: {storage: {size: 1Gi}, " + spec + "}}"
		u := &unstructured.Unstructured{}
		must(t, yaml.Unmarshal([]byte(claim), u))
		u.SetNamespace(s.namespace)
		err, o := s.Client.Create(t.Context(), u, client.DryRunAll), s.run(claim, "render", "-")
		equal(t, fmt.Sprintf("%s: the API server says %v, and render %s", spec, err, o.err), err != nil, strings.Contains(o.err, "is not valid"))
	}
}

func TestPlanChangesNothingAndTakesAFileAsApplyDoes(t *testing.T) {
	s := newShop(t)
	s.run(orders, "plan", "-").want(t, exit.OK, "it is new", "1. add orders-mariadb-0", "add MariaDBTopology/orders-mariadb")
	s.run("", "status").want(t, exit.OK, "There are no services.")
	s.run(strings.Replace(orders, "replicas", "replcias", 1), "plan", "-").want(t, exit.Refused, `unknown field "spec.replcias"`)
	s.run(strings.Replace(orders, "10.11", "99", 1), "plan", "-").want(t, exit.Refused, "is not on offer")

	s.apply(orders + "  deletionProtection: true\n")
	stored := s.get("MariaDBClaim", "orders")
	s.run(orders, "plan", "-").want(t, exit.OK, "Edits: none")
	s.run(orders, "plan", "-", "--server-side").want(t, exit.OK, "spec.deletionProtection: true -> (unset)")
	s.run(strings.Replace(orders, "3", "5", 1), "plan", "-", "--server-side", "--field-manager", "flux").want(t, exit.Refused, "conflict")
	s.run(strings.Replace(orders, "replicas", "replcias", 1), "plan", "-").want(t, exit.Refused, `unknown field "spec.replcias"`)
	s.run(strings.Replace(orders, "  name:", "  namespace: other\n  name:", 1), "plan", "-", "-n", s.namespace).want(t, exit.Usage, "is in the namespace other")
	equal(t, "Nothing was written.", stored, s.get("MariaDBClaim", "orders"))

	stored.SetAnnotations(map[string]string{
		"holdfast.dev/restart":                             "1",
		"kubectl.kubernetes.io/last-applied-configuration": `{"metadata": {"annotations": {}}, "spec": {"deletionProtection": true}}`,
	})
	must(t, s.Client.Update(t.Context(), stored))
	equal(t, "What the last file had goes, and a token that it had not stays.",
		[]plan.Edit{{Field: "spec.deletionProtection", From: "true"}}, decode[[]plan.Plan](t, s.run(orders, "plan", "-", "-o", "json"))[0].Edits)
}
