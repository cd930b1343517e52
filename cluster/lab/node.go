//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// maxNodes keeps a node's number to the one digit that its addresses have room for.
const maxNodes = 9

// A node is known by its number, from 1.
type node int

func (n node) name() string { return fmt.Sprintf("node%d", n) }
func (n node) ip() string   { return fmt.Sprintf("10.99.0.1%d", n) }
func (n node) pods() string { return fmt.Sprintf("10.244.%d.0/24", n) }
func (n node) zone() string { return fmt.Sprintf("zone-%c", 'a'+rune(n-1)%3) }

// nodes returns the lab's nodes, running or not.
func (l *lab) nodes() []node {
	var all []node
	for n := node(1); l.pid1(n.name()).pid != 0; n++ {
		all = append(all, n)
	}
	return all
}

func (l *lab) addNode(ctx context.Context, n node) error {
	if err := ip(ctx, "route add "+n.pods()+" via "+n.ip()); err != nil {
		return err
	}
	return l.startNode(ctx, n)
}

// startNode boots a node and plugs it into the bridge.
func (l *lab) startNode(ctx context.Context, n node) error {
	p, err := l.boot(ctx, n.name(), "run-node", strconv.Itoa(int(n)))
	if err != nil {
		return err
	}
	// The same hardware address each time, or neighbours would send to the last one for a while.
	return ip(ctx,
		fmt.Sprintf("link add %s type veth peer name eth0 address 02:00:00:00:00:0%d netns %d", n.name(), n, p.pid),
		"link set "+n.name()+" master "+bridge+" up",
	)
}

type runNodeCmd struct {
	Node node `arg:""`
}

// Run is a node: containerd, the kubelet, kube-proxy and the enforcer of NetworkPolicies.
func (c *runNodeCmd) Run(ctx context.Context, l *lab) error {
	n := c.Node
	if err := l.nodeMounts(n); err != nil {
		return err
	}
	if err := await(ctx, time.Minute, func() error { return ip(ctx, "link set eth0 up") }); err != nil {
		return err
	}
	if err := ip(ctx, "link set lo up", "addr add "+n.ip()+"/24 dev eth0", "route add default via "+controlIP); err != nil {
		return err
	}
	if err := route("1"); err != nil {
		return err
	}
	for _, name := range []string{"containerd.toml", "kubelet.yaml", "cni/pods.conflist"} {
		if err := l.writeConfig(filepath.Base(name), "/run/lab/"+name, map[string]string{"PODS": n.pods()}); err != nil {
			return err
		}
	}
	if err := writeRegistryHosts("/run/lab/hosts"); err != nil {
		return err
	}

	l.supervise(ctx, n.name(), "containerd", "--config", "/run/lab/containerd.toml")
	if err := await(ctx, time.Minute, func() error { _, err := os.Stat("/run/containerd/containerd.sock"); return err }); err != nil {
		return err
	}
	l.supervise(ctx, n.name(), "kubelet", "--config=/run/lab/kubelet.yaml", "--kubeconfig="+l.kubeconfig(),
		"--node-ip="+n.ip(), "--node-labels=topology.kubernetes.io/zone="+n.zone())
	l.startProxy(ctx, n.name(), "--cluster-cidr=10.244.0.0/16")
	// Tests stand in for apps from the control machine. kube-router takes this mark for a policy's consent.
	if err := run(ctx, "iptables", "--wait", "--table", "mangle", "--append", "PREROUTING", "--source", controlIP, "--jump", "MARK", "--or-mark", "0x10000"); err != nil {
		return err
	}
	l.supervise(ctx, n.name(), "netpol", l.kubeconfig(), n.name())
	<-ctx.Done()
	return nil
}

// nodeMounts gives a node its own /run, and its own /var/lib and /var/log, which survive a power cut.
func (l *lab) nodeMounts(n node) error {
	if err := l.rootCgroups(n.name()); err != nil {
		return err
	}
	if err := mount("tmpfs", "/run", "tmpfs", 0); err != nil {
		return err
	}
	for _, dir := range []string{"/var/lib", "/var/log"} {
		if err := os.MkdirAll(l.state(n.name(), dir), 0o755); err != nil {
			return err
		}
		if err := bind(l.state(n.name(), dir), dir); err != nil {
			return err
		}
	}
	// The kubelet would write these settings on the host. It is shown the values that it wants instead.
	for name, value := range map[string]string{
		"vm/overcommit_memory": "1", "vm/panic_on_oom": "0", "kernel/panic": "10", "kernel/panic_on_oops": "1",
		"kernel/keys/root_maxkeys": "1000000", "kernel/keys/root_maxbytes": "25000000",
	} {
		if err := writeFile("/run/lab/sys/"+name, value+"\n"); err != nil {
			return err
		}
		if err := bind("/run/lab/sys/"+name, "/proc/sys/"+name); err != nil {
			return err
		}
	}
	return nil
}
