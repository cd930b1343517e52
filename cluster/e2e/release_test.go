//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "holdfast.dev/holdfast/cluster/testbed"
)

func TestANewHoldfastOrCatalogRestartsNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds and installs the packages twice")
	}
	ctx := t.Context()
	Must(t, Lab(ctx, "load", "--source", OlderBuild(t)))
	m := StartMariaDB(t, "{replicas: 3, storage: {size: 1Gi}}")
	w := StartOpenSearch(t, Got(Example("opensearch-claim.yaml"))(t))
	load, began, nodes := StartLoad(t, m), time.Now(), w.Lives(t)
	pods := func() (all string) {
		for _, p := range Got(m.Pods(ctx))(t) {
			all += fmt.Sprintln(p.UID, Got(Process(&p, "mariadbd"))(t), p.DeletionTimestamp)
		}
		return all
	}
	before := pods()
	await := func(b *Bed, object, path, value string) {
		t.Helper()
		Got(b.Kubectl(ctx, "", "wait", object, "--timeout", Patience.String(), "--for=jsonpath={"+path+"}="+value))(t)
	}

	Must(t, Lab(ctx, "load", "--source", Root()))
	await(m.Bed, m.Ref(), ".status.deferredMembers", "3")
	await(w.Bed, w.Ref(), ".status.deferredMembers", "3")

	m.PatchCatalog(t, "{engines: {mariadb: {resources: {requests: {memory: 600Mi}}}, opensearch: {resources: {requests: {cpu: 123m, memory: 1Gi}}}}}")
	await(m.Bed, "statefulset.apps/"+m.Base(), ".spec.template.spec.containers[0].resources.requests.memory", "600Mi")
	await(w.Bed, "statefulset.apps/"+w.Base()+"-nodes", ".spec.template.spec.containers[0].resources.requests.cpu", "123m")
	Got(m.AwaitCondition(ctx, "Progressing", corev1.ConditionFalse, ""))(t)
	w.Verify(t)
	w.Ended(t, nodes)

	// The new provider directs the old agents.
	Got(load.Outage(ctx, Switchover))(t)
	if after := pods(); after != before {
		t.Errorf("a member was restarted: before\n%safter\n%s", before, after)
	}
	fmt.Printf("FIGURE %s: longest gap %.2f s\n", t.Name(), load.Acks().LongestGap(began).Seconds())

	// A member with the new agent joins them.
	Got(load.Outage(ctx, DeletePod))(t)
	await(m.Bed, m.Ref(), ".status.deferredMembers", "2")
	Must(t, load.Verify(ctx))
	w.KillPod(t, w.Member("nodes", 1))
	await(w.Bed, w.Ref(), ".status.deferredMembers", "2")
	w.Verify(t)
	w.Ended(t, nodes, w.Member("nodes", 1))
}
