//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"testing"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "holdfast.dev/holdfast/cluster/testbed"
)

// A FlowSchema that matches nothing is no error, and shows only when a busy leader loses its lease.
func TestTheLeadersRenewalsDoNotQueueWithItsWork(t *testing.T) {
	ctx, b := t.Context(), For(t)
	leader, schema := Got(b.Leader(ctx))(t), &flowcontrolv1.FlowSchema{}
	Must(t, b.Get(ctx, client.ObjectKey{Name: "holdfast-leader-election"}, schema))
	cfg := Got(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))(t)
	cfg.Impersonate.UserName = "system:serviceaccount:" + leader.Namespace + ":" + leader.Spec.ServiceAccountName
	provider := Got(rest.HTTPClientFor(cfg))(t)

	lease := "/apis/coordination.k8s.io/v1/namespaces/" + leader.Namespace + "/leases/provider-holdfast"
	for _, c := range []struct {
		method, path string
		want         bool
	}{
		{http.MethodGet, lease, true},
		// With no body it is sorted into its flow, and then refused.
		{http.MethodPut, lease, true},
		{http.MethodGet, "/api/v1/namespaces/" + b.Namespace + "/pods", false},
	} {
		reply, err := provider.Do(Got(http.NewRequestWithContext(ctx, c.method, cfg.Host+c.path, nil))(t))
		Must(t, err)
		Must(t, reply.Body.Close())
		if got := reply.Header.Get(flowcontrolv1.ResponseHeaderMatchedFlowSchemaUID) == string(schema.UID); got != c.want {
			t.Errorf("%s %s matches the FlowSchema: got %v, want %v", c.method, c.path, got, c.want)
		}
	}
}
