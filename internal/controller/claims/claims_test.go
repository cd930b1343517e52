package claims

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

func TestAClaimsOwnFieldsAndRefusalAreFollowed(t *testing.T) {
	p, ctx, metrics := controlplane.Get(t), t.Context(), prometheus.NewRegistry()
	ns := p.Namespace(t)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// As in an install, the provider runs before the kinds exist.
	p.Run(t, ns, Setup(metrics))
	must(p.InstallCRDs(controlplane.CRDsOf(t, controlplane.ReadFile(t, "package/configuration/apis/xmariadbs.holdfast.dev.yaml"))...))

	ask := func(name string) {
		must(p.Apply(ctx, ns, "{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim, metadata: {name: orders}, spec: {writeConnectionSecretToRef: {name: "+name+"}}}"))
	}
	write := func(name, labels, password string) {
		must(p.Apply(ctx, ns, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, labels: {%s}}, stringData: {password: %s}}", name, labels, password)))
	}
	await := func(want string) {
		t.Helper()
		controlplane.Eventually(t, func() error {
			secrets, got := &corev1.SecretList{}, []string{}
			err := p.Client.List(ctx, secrets, client.InNamespace(ns))
			for _, s := range secrets.Items {
				got = append(got, s.Name+"="+string(s.Data["password"]))
			}
			if strings.Join(got, " ") != want {
				return errors.Join(err, fmt.Errorf("the Secrets are %q, want %s", got, want))
			}
			return nil
		})
	}
	const watched = `holdfast.dev/watched: "true"`
	write("orders-mariadb", watched, "one")
	write("theirs", "", "own")
	ask("app")
	claim := &unstructured.Unstructured{}
	claim.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("MariaDBClaim"))
	claim.SetNamespace(ns)
	claim.SetName("orders")
	must(p.Client.Status().Patch(ctx, claim, client.RawPatch(types.MergePatchType, []byte(`{"status": {"binding": {"name": "orders-mariadb"},
		"conditions": [{"type": "Accepted", "status": "False", "reason": "SpecRefused", "lastTransitionTime": "2027-01-01T00:00:00Z"}]}}`))))
	await("app=one orders-mariadb=one theirs=own")
	must(testutil.GatherAndCompare(metrics, strings.NewReader(`# HELP holdfast_service_refused 1 for each claim or instance whose condition Accepted is false.
# TYPE holdfast_service_refused gauge
holdfast_service_refused{kind="MariaDBClaim",name="orders",namespace="`+ns+`",reason="SpecRefused"} 1
`)))

	write("orders-mariadb", watched, "two")
	await("app=two orders-mariadb=two theirs=own")
	ask("theirs")
	controlplane.Eventually(t, func() error {
		events := &corev1.EventList{}
		if err := p.Client.List(ctx, events, client.InNamespace(ns), client.MatchingFields{"involvedObject.uid": string(claim.GetUID())}); len(events.Items) == 0 {
			return errors.Join(err, errors.New("the claim has no event"))
		}
		return nil
	})
	await("app=two orders-mariadb=two theirs=own")
	ask("mine")
	await("mine=two orders-mariadb=two theirs=own")
}
