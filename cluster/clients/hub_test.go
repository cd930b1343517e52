//go:build clients

package clients

import (
	"fmt"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	. "holdfast.dev/holdfast/cluster/testbed"
)

// The lab is both workload clusters, each by a link of its own.
func TestAHubPlacesServicesWithProviderKubernetes(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles provider-kubernetes, and starts a second control plane")
	}
	ctx, lab := t.Context(), For(t)
	hub := StartHub(t, lab)
	east, west := hub.AddCluster(t, "east"), hub.AddCluster(t, "west")
	Must(t, hub.Apply(ctx, `{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim, metadata: {name: orders, labels: {holdfast.dev/cluster: east}}, spec: {storage: {size: 1Gi}}}`))
	Must(t, hub.Apply(ctx, `{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim, metadata: {name: stock, labels: {holdfast.dev/cluster: west}}, spec: {replicas: 1, storage: {size: 1Gi}}}`))
	claim, orders, stock := hub.MariaDB("MariaDBClaim", "orders"), lab.MariaDB("MariaDBInstance", "orders"), lab.MariaDB("MariaDBInstance", "stock")

	t.Log("A claim that is Ready has a Secret that works")
	Got(claim.AwaitCondition(ctx, xpv2.TypeReady, corev1.ConditionTrue, ""))(t)
	login := Got(claim.Login(ctx, ""))(t)
	Must(t, lab.AwaitRouted(ctx))
	Got(login.Rows(ctx, "host", "CREATE TABLE from_hub (id INT)"))(t)
	Must(t, Got(SecretsIn(ctx, lab, lab.Namespace))(t).NotIn("the hub", Got(hub.Kubectl(ctx, "", "get", "objects,mariadbclaims,xmariadbs,events", "-o", "json"))(t)))
	Must(t, orders.AwaitApplied(ctx))
	load := StartLoad(t, orders)

	t.Log("A failover needs no hub")
	east.Cut()
	fmt.Printf("FIGURE a crash with the hub cut off: %v\n", Got(load.Outage(ctx, Kill))(t))
	Must(t, claim.Annotate(ctx, "holdfast.dev/note=1"))
	t.Log(Got(claim.AwaitCondition(ctx, wellknown.ConditionDegraded, corev1.ConditionTrue, "cannot read or change"))(t))
	east.Mend()
	primary, _, err := orders.Roles(ctx)
	Must(t, err)
	awaitPrinted(t, hub.Bed, primary.Name, "get", claim.Ref(), "-o", "jsonpath={.status.primary}")
	Got(claim.AwaitCondition(ctx, wellknown.ConditionDegraded, corev1.ConditionFalse, ""))(t)

	t.Log("A FleetUpdate goes cluster by cluster")
	has := func(m *Database) bool { return Got(m.Query(ctx, "SELECT @@max_connections"))(t) == "77" }
	update := StartFleetUpdate(t, hub.Bed, "connections", "kinds: [MariaDBClaim]", `change: {spec: {config: {max_connections: 77}}},
		stages: [{name: east, selector: {matchLabels: {holdfast.dev/cluster: east}}, soak: 10s}, {name: west}]`)
	Got(update.Await(ctx, "Soaking", ""))(t)
	if !has(orders) || has(stock) {
		t.Fatal("only the first stage should have the change")
	}
	west.Cut()
	Pause(ctx, 15*time.Second)
	west.Mend()
	Got(update.Await(ctx, "Succeeded", "2 updated"))(t)
	if !has(stock) {
		t.Fatal("the update has ended before its change was live")
	}
	Must(t, load.Verify(ctx))

	Got(hub.Kubectl(ctx, "", "delete", claim.Ref()))(t)
	awaitPrinted(t, lab, "stock", "get", "mariadbinstances", "-o", "jsonpath={.items[*].metadata.name}")
}
