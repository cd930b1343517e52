//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
	"holdfast.dev/holdfast/internal/cli/plan"
)

// An edit is merged into the file of the last one that was not refused. steps and
// refused keep the table from agreeing about nothing.
type edit struct {
	spec    string
	steps   int
	refused bool
}

// agreesWithPlan plans each edit, applies it, and compares what then happens.
func agreesWithPlan(t *testing.T, p *Plugin, c *Claim, manifest string, edits []edit) {
	t.Helper()
	ctx := t.Context()
	for _, e := range edits {
		edited := Got(p.Kubectl(ctx, manifest, "patch", "--local", "-f", "-", "-o", "yaml", "--type", "merge", "-p", `{"spec":`+e.spec+`}`))(t)
		screen, _, _ := p.Try(edited, "plan", "-")
		t.Logf("%s\n%s", e.spec, screen)
		var plans []plan.Plan
		code := p.JSON(&plans, edited, "plan", "-")
		said := plans[0]
		if refused := said.Rejected != "" || len(said.Refused) > 0; refused != e.refused || (code == 3) != refused || len(said.Steps) != e.steps {
			t.Fatalf("got the exit code %d and %d steps, want %+v", code, len(said.Steps), e)
		}

		steps, sizes := watchMembers(t, p), volumeSizes(t, p)
		if err := p.Apply(ctx, edited); (err != nil) != (said.Rejected != "") {
			t.Fatalf("kubectl apply says %v", err)
		}
		for _, why := range said.Refused {
			Got(c.AwaitCondition(ctx, wellknown.ConditionAccepted, corev1.ConditionFalse, why))(t)
		}
		if !e.refused {
			manifest = edited
		}
		// After a refusal this is the file as it was, which must cost nothing.
		Must(t, p.Apply(ctx, manifest))
		awaitLive(t, c)

		var grown []plan.Growth
		for name, size := range volumeSizes(t, p) {
			if was, ok := sizes[name]; ok && !was.Equal(size) {
				grown = append(grown, plan.Growth{Volume: name, From: was, To: size})
			}
		}
		slices.SortFunc(grown, func(a, b plan.Growth) int { return strings.Compare(a.Volume, b.Volume) })
		for i, step := range said.Steps {
			// To a watch of the pods, a move is a restart.
			if step.Verb == plan.Move {
				said.Steps[i].Verb = plan.Restart
			}
		}
		options := cmp.Options{cmpopts.IgnoreFields(plan.Step{}, "Note")}
		if crowdsThePrimary(t, p, said.Steps) {
			t.Log("The new member shares the primary's node, so the order is open")
			options = append(options, cmpopts.SortSlices(func(a, b plan.Step) bool { return a.Member < b.Member }))
		}
		if diff := cmp.Diff(plan.Plan{Steps: said.Steps, Grows: said.Grows}, plan.Plan{Steps: steps(), Grows: grown}, options); diff != "" {
			t.Errorf("%s: -plan, +what happened:\n%s", e.spec, diff)
		}
		if version, _, _ := unstructured.NestedString(Got(c.Object(ctx))(t).Object, "status", "version"); said.Version != nil && said.Version.To != version {
			t.Errorf("%s: it runs %s, and the plan said %+v", e.spec, version, said.Version)
		}
	}
}

// crowdsThePrimary reports whether the scheduler has put a new member beside the one that was
// to restart last. The primary then moves away, which no plan can know.
func crowdsThePrimary(t *testing.T, p *Plugin, steps []plan.Step) bool {
	t.Helper()
	if len(steps) < 2 || steps[0].Verb != plan.Add {
		return false
	}
	node := func(s plan.Step) string {
		return Got(p.Kubectl(t.Context(), "", "get", "pod", s.Member, "-o", "jsonpath={.spec.nodeName}"))(t)
	}
	return node(steps[0]) == node(steps[len(steps)-1])
}

func awaitLive(t *testing.T, c *Claim) {
	t.Helper()
	Must(t, Within(t.Context(), 8*time.Minute, func() error {
		o := Got(c.Object(t.Context()))(t)
		spec, _ := o.Object["spec"].(map[string]any)
		settled := o.GetCondition(wellknown.ConditionAccepted).Status == corev1.ConditionTrue && o.GetCondition(wellknown.ConditionProgressing).Status == corev1.ConditionFalse
		if !settled || c.SpecHash(t.Context()) != Got(v1alpha1.SpecHash(spec))(t) {
			return fmt.Errorf("the spec is not live: %+v", o.GetConditions())
		}
		return nil
	}))
}

func volumeSizes(t *testing.T, p *Plugin) map[string]resource.Quantity {
	list, sizes := &corev1.PersistentVolumeClaimList{}, map[string]resource.Quantity{}
	Must(t, p.List(t.Context(), list, client.InNamespace(p.Namespace)))
	for _, claim := range list.Items {
		sizes[claim.Name] = *claim.Status.Capacity.Storage()
	}
	return sizes
}

// watchMembers returns a function that says which members came, and then in what
// order others went.
func watchMembers(t *testing.T, p *Plugin) func() []plan.Step {
	pods := func() (names []string, version string) {
		list := &corev1.PodList{}
		Must(t, p.List(t.Context(), list, client.InNamespace(p.Namespace), client.HasLabels{wellknown.LabelStatefulSet}))
		for _, pod := range list.Items {
			names = append(names, pod.Name)
		}
		return names, list.ResourceVersion
	}
	before, version := pods()
	// The bed's own client would time a watch out.
	c := Got(client.NewWithWatch(Got(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))(t), client.Options{}))(t)
	w := Got(c.Watch(t.Context(), &corev1.PodList{}, client.InNamespace(p.Namespace), client.HasLabels{wellknown.LabelStatefulSet}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: version}}))(t)
	gone := make(chan []string, 1)
	go func() {
		var names []string
		for e := range w.ResultChan() {
			if e.Type == watch.Deleted {
				names = append(names, e.Object.(*corev1.Pod).Name)
			}
		}
		gone <- names
	}()
	return func() (steps []plan.Step) {
		after, _ := pods()
		w.Stop()
		for _, name := range after {
			if !slices.Contains(before, name) {
				steps = append(steps, plan.Step{Verb: plan.Add, Member: name})
			}
		}
		for _, name := range <-gone {
			if slices.Contains(after, name) {
				steps = append(steps, plan.Step{Verb: plan.Restart, Member: name})
			} else {
				steps = append(steps, plan.Step{Verb: plan.Remove, Member: name})
			}
		}
		return steps
	}
}

func TestPlanAgreesWithMariaDB(t *testing.T) {
	long(t)
	p, claim := plugin(t), Got(Example("mariadb-claim.yaml"))(t)
	m := p.MariaDB("MariaDBClaim", "orders")
	Must(t, p.Apply(t.Context(), claim))
	Must(t, m.AwaitApplied(t.Context()))
	agreesWithPlan(t, p, m.Claim, claim, []edit{
		{spec: `{}`},
		{spec: `{"config": {"max_connections": 300}, "users": [{"name": "etl"}]}`},
		{spec: `{"replicas": 4, "env": [{"name": "TZ", "value": "UTC"}]}`, steps: 4},
		{spec: `{"replicas": 3, "env": null}`, steps: 4},
		{spec: `{"version": "99"}`, refused: true},
		{spec: `{"storage": {"storageClassName": "fixed"}}`, steps: 3},
		{spec: `{"replicas": 2}`, refused: true},
	})
}

func TestPlanAgreesWithOpenSearch(t *testing.T) {
	long(t)
	p, claim := plugin(t), Got(Example("opensearch-pools.yaml"))(t)
	c := p.Claim("OpenSearchInstance", "logs", "opensearch")
	Must(t, p.Apply(t.Context(), claim))
	awaitLive(t, c)
	p.Says(0, "status logs", "3 of 3 members ready, green", "elected")
	p.Says(0, "connect logs --account admin -- /_cat/nodes?h=name", "logs-opensearch-hot-1")
	p.Says(0, `connect logs -- /a/_doc -d {}`, "created")
	p.Says(0, `connect logs -- /a/_doc -H Content-Type:application/json -d {}`, "created")
	p.Says(1, "connect logs -- /_plugins/_security/api/internalusers", "403")
	reportHasNoSecret(t, p, c, "", "-admin")
	agreesWithPlan(t, p, c, claim, []edit{
		{spec: `{"env": [{"name": "TZ", "value": "UTC"}]}`, steps: 3},
		{spec: `{"pools": [{"name": "manager", "roles": ["cluster_manager"], "replicas": 1, "storage": {"size": "1Gi"}},
			{"name": "hot", "roles": ["data", "ingest"], "replicas": 2, "storage": {"size": "2Gi"}}]}`},
	})
}

func TestPlanAgreesWithLogstash(t *testing.T) {
	long(t)
	p, pipelines := plugin(t), func(more string) string {
		return `[` + Pipeline("main", HTTPInput, NewSink(t).Output(), more) + `]`
	}
	l := p.Logstash("LogstashClaim")
	claim := "{apiVersion: holdfast.dev/v1alpha1, kind: LogstashClaim, metadata: {name: ingest}, spec: {replicas: 3, storage: {size: 1Gi}, pipelines: " + pipelines("") + "}}"
	Must(t, p.Apply(t.Context(), claim))
	awaitLive(t, l.Claim)
	p.Says(0, "status ingest", "main Running")
	p.Says(0, "connect ingest -- /", `"version"`)
	agreesWithPlan(t, p, l.Claim, claim, []edit{
		{spec: `{"pipelines": ` + pipelines("# hunter2") + `}`},
		{spec: `{"replicas": 2, "env": [{"name": "TZ", "value": "UTC"}]}`, steps: 3},
	})
	reportHasNoSecret(t, p, l.Claim, "")
}

func TestPlanAgreesWithFabric(t *testing.T) {
	long(t)
	org := StartFabricOrg(t, "24h")
	org.SetPassword("peer0", PeerPassword)
	peer, p := org.Peer("peer0", ""), NewPlugin(t, org.Bed, InstallPlugin(t, Root()))
	peer.AwaitLive()
	p.Says(0, "status peer0", "Certificates: signing", "left, tls")
	agreesWithPlan(t, p, peer.Claim, Got(Example("fabricpeer-claim.yaml"))(t), []edit{
		{spec: `{"storage": {"size": "2Gi"}}`},
		{spec: `{"tls": {"dnsNames": ["peer.example.org"]}}`, steps: 1},
		{spec: `{"version": "2.5"}`, refused: true},
	})
	reportHasNoSecret(t, p, peer.Claim)
}
