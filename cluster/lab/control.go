//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/go-logr/logr/funcr"
	"golang.org/x/sync/errgroup"
	ctrl "sigs.k8s.io/controller-runtime"

	"holdfast.dev/holdfast/cluster/lab/storage"
)

type runControlCmd struct {
	Nodes int `arg:""`
}

// Run is the control machine: the control plane, DNS, the registries and storage.
func (c *runControlCmd) Run(ctx context.Context, l *lab) error {
	ctrl.SetLogger(funcr.New(func(prefix, args string) { log.Println(prefix, args) }, funcr.Options{}))
	if err := l.controlNetwork(ctx); err != nil {
		return err
	}
	if err := l.startAPIServer(ctx); err != nil {
		return err
	}
	if err := l.startControllers(ctx); err != nil {
		return err
	}
	for n := 1; n <= c.Nodes; n++ {
		if err := l.addNode(ctx, node(n)); err != nil {
			return err
		}
	}
	cfg, err := l.restConfig()
	if err != nil {
		return err
	}
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error { return serveRegistries(ctx, l.state("registry")) })
	g.Go(func() error { return storage.Run(ctx, cfg, l.state("volumes")) })
	return g.Wait()
}

func (l *lab) controlNetwork(ctx context.Context) error {
	err := ip(ctx,
		"link set lo up",
		"link add "+bridge+" address 02:00:00:00:00:00 type bridge",
		"addr add "+controlIP+"/24 dev "+bridge,
		"link set "+bridge+" up",
		"route add default dev "+bridge, // It leads nowhere; kubeadm and Services need one.
	)
	if err != nil {
		return err
	}
	if err := route("0"); err != nil {
		return err
	}
	if err := l.writeConfig("resolv.conf", l.state("resolv.conf"), nil); err != nil {
		return err
	}
	return bind(l.state("resolv.conf"), "/etc/resolv.conf")
}

func (l *lab) startAPIServer(ctx context.Context) error {
	config := l.state("kubeadm.yaml")
	if err := l.writeConfig("kubeadm.yaml", config, nil); err != nil {
		return err
	}
	if err := run(ctx, "kubeadm", "init", "phase", "certs", "all", "--config", config); err != nil {
		return err
	}
	if err := run(ctx, "kubeadm", "init", "phase", "kubeconfig", "super-admin", "--config", config, "--kubeconfig-dir", l.state()); err != nil {
		return err
	}

	// etcd lives in memory, so that it does not queue behind the databases for the one disk.
	if err := os.Mkdir(l.state("etcd"), 0o700); err != nil {
		return err
	}
	if err := mount("tmpfs", l.state("etcd"), "tmpfs", 0); err != nil {
		return err
	}
	l.supervise(ctx, control, "etcd", "--data-dir", l.state("etcd", "data"))

	pki := l.state("pki") + "/"
	l.supervise(ctx, control, "kube-apiserver",
		"--etcd-servers=http://127.0.0.1:2379",
		"--advertise-address="+controlIP,
		"--service-cluster-ip-range=10.96.0.0/16",
		"--authorization-mode=Node,RBAC",
		"--client-ca-file="+pki+"ca.crt",
		"--tls-cert-file="+pki+"apiserver.crt",
		"--tls-private-key-file="+pki+"apiserver.key",
		"--service-account-key-file="+pki+"sa.pub",
		"--service-account-signing-key-file="+pki+"sa.key",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--kubelet-preferred-address-types=InternalIP",
		"--kubelet-client-certificate="+pki+"apiserver-kubelet-client.crt",
		"--kubelet-client-key="+pki+"apiserver-kubelet-client.key",
	)
	return await(ctx, 2*time.Minute, func() error {
		return run(ctx, "kubectl", "--kubeconfig", l.kubeconfig(), "--cache-dir", l.state("kubectl"), "get", "--raw", "/readyz")
	})
}

func (l *lab) startControllers(ctx context.Context) error {
	kubeconfig := "--kubeconfig=" + l.kubeconfig()
	l.supervise(ctx, control, "kube-controller-manager", kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--service-account-private-key-file="+l.state("pki", "sa.key"),
		"--root-ca-file="+l.state("pki", "ca.crt"),
		"--use-service-account-credentials",
		"--kube-api-qps=200", "--kube-api-burst=400",
		"--flex-volume-plugin-dir="+l.state("flex"),
	)
	l.supervise(ctx, control, "kube-scheduler", kubeconfig, "--leader-elect=false", "--secure-port=0")
	// For the API server's webhook calls and for lab exec. It waits for a Node of its name, so it borrows one.
	l.startProxy(ctx, control, "--hostname-override="+node(1).name())

	if err := l.writeConfig("Corefile", l.state("Corefile"), nil); err != nil {
		return fmt.Errorf("configure DNS: %w", err)
	}
	l.supervise(ctx, control, "coredns", "-conf", l.state("Corefile"))
	return nil
}

// instantProxy is a file that is there if kube-proxy is to have no least period.
const instantProxy = "instant-proxy"

func (l *lab) startProxy(ctx context.Context, machine string, args ...string) {
	if _, err := os.Stat(l.state(instantProxy)); err == nil {
		args = append(args, "--iptables-min-sync-period=0s")
	}
	l.supervise(ctx, machine, "kube-proxy", append(args,
		"--kubeconfig="+l.kubeconfig(),
		// The defaults would change the host's conntrack table and need CAP_SYS_RESOURCE.
		"--conntrack-max-per-core=0", "--oom-score-adj=0",
	)...)
}
