package testbed

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// Mesh stands in for Istio's sidecar in a running member, until the test ends. It takes
// new inbound connections at the pod's ports, but for those that its annotation
// excludes. At all but 3306 it waits for the client to speak first.
func Mesh(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	pid, enter := Got(Process(pod, "agent"))(t), Got(inNetworkOf(pod))(t)
	excluded := "," + pod.Annotations["traffic.sidecar.istio.io/excludeInboundPorts"] + ","
	for _, p := range pod.Spec.Containers[0].Ports {
		if strings.Contains(excluded, fmt.Sprintf(",%d,", p.ContainerPort)) {
			continue
		}
		l := Got(inNetwork(pid, func() (net.Listener, error) { return new(net.ListenConfig).Listen(t.Context(), "tcp4", ":0") }))(t)
		t.Cleanup(func() { _ = l.Close() })
		_, port, _ := net.SplitHostPort(l.Addr().String())
		rule := fmt.Sprintf("*nat\n-I PREROUTING -p tcp --dport %d -j REDIRECT --to-ports %s\nCOMMIT\n", p.ContainerPort, port)
		Got(run(t.Context(), rule, nil, enter[0], append(enter[1:], "iptables-restore", "--noflush")...))(t)
		go func() {
			for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
				go relayInbound(conn, p.ContainerPort != mariadbpod.SQLPort, func() (net.Conn, error) {
					return DialFrom(t.Context(), pid, net.JoinHostPort(pod.Status.PodIP, fmt.Sprint(p.ContainerPort)))
				})
			}
		}()
	}
}

func relayInbound(client net.Conn, sniffs bool, dial func() (net.Conn, error)) {
	defer client.Close()
	from := bufio.NewReader(client)
	if sniffs {
		if _, err := from.Peek(1); err != nil {
			return
		}
	}
	server, err := dial()
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, from)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
