//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "holdfast.dev/holdfast/cluster/testbed"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

func wantAssignedIDs(t *testing.T, pod *corev1.Pod, program string) {
	t.Helper()
	status := string(Got(os.ReadFile(fmt.Sprintf("/proc/%d/status", Got(Process(pod, program))(t))))(t))
	if !strings.Contains(status, "\nUid:\t1000680000\t") || !strings.Contains(status, "\nGid:\t0\t") || !strings.HasPrefix(pod.Name, pod.Spec.ServiceAccountName) {
		t.Errorf("%s runs with the account %q, and as\n%s", pod.Name, pod.Spec.ServiceAccountName, status)
	}
}

// greeting reports whether a MariaDB's port speaks to a process in another pod.
func greeting(ctx context.Context, from int, to *corev1.Pod, port int) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	conn, err := DialFrom(ctx, from, net.JoinHostPort(to.Status.PodIP, fmt.Sprint(port)))
	if err != nil {
		return err
	}
	defer conn.Close()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	_, err = conn.Read(make([]byte, 1))
	return err
}

func bystander(t *testing.T, b *Bed) int {
	t.Helper()
	Must(t, b.Apply(t.Context(), `{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {terminationGracePeriodSeconds: 0,
		securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
		containers: [{name: app, image: "registry.k8s.io/pause:3.10", securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`))
	Got(b.Kubectl(t.Context(), "", "wait", "pod/app", "--for=condition=Ready", "--timeout", Patience.String()))(t)
	// Its own egress is not what is to stop it.
	Must(t, b.Apply(t.Context(), `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: app}, spec: {policyTypes: [Egress], egress: [{}],
		podSelector: {matchExpressions: [{key: app.kubernetes.io/managed-by, operator: DoesNotExist}]}}}`))
	pod := &corev1.Pod{}
	Must(t, b.Get(t.Context(), b.Key("app"), pod))
	return Got(Process(pod, "pause"))(t)
}

func TestMariaDBOnAStrictPlatform(t *testing.T) {
	ctx, m := t.Context(), StartMariaDB(t, "{replicas: 3, storage: {size: 1Gi}}")
	load := StartLoad(t, m)

	t.Run("OnlyItsNamespaceConnects", func(t *testing.T) {
		primary, _, err := m.Roles(ctx)
		Must(t, err)
		neighbour, stranger := bystander(t, m.Bed), bystander(t, For(t))
		Must(t, Eventually(ctx, func() error { return greeting(ctx, neighbour, &primary, mariadbpod.SQLPort) }))
		if greeting(ctx, stranger, &primary, mariadbpod.SQLPort) == nil || greeting(ctx, neighbour, &primary, mariadbpod.ReplicationPort) == nil {
			t.Error("another namespace reaches the server, or an app its replication port")
		}
	})
	t.Run("ItsDataOpensUnderAssignedIDs", func(t *testing.T) {
		m.AssignIDs(t)
		Must(t, m.Annotate(ctx, "holdfast.dev/restart=now"))
		Got(m.Kubectl(ctx, "", "wait", m.Ref(), "--for=jsonpath={.status.handled.restart}=now", "--timeout", Patience.String()))(t)
		Must(t, m.AwaitWhole(ctx))
		for _, pod := range Got(m.Pods(ctx))(t) {
			wantAssignedIDs(t, &pod, "mariadbd")
		}
		Got(load.Outage(ctx, LoseVolume))(t)
	})

	pods := Got(m.Pods(ctx))(t)
	for i := range pods {
		Mesh(t, &pods[i])
	}
	Got(load.Outage(ctx, Kill))(t)
	Must(t, load.Verify(ctx))

	// The stand-in does stop a port that is not excluded.
	from, to := Got(Process(&pods[0], "agent"))(t), &pods[1]
	Must(t, greeting(ctx, from, to, mariadbpod.ReplicationPort))
	clear(to.Annotations)
	Mesh(t, to)
	if greeting(ctx, from, to, mariadbpod.ReplicationPort) == nil {
		t.Error("the stand-in for a sidecar lets the server speak first")
	}
}
