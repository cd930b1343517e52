// Package controlplane runs a real etcd, kube-apiserver and
// kube-controller-manager for tests. There is no kubelet and no storage driver:
// a stand-in plays both. Only tests import it.
//
// A test package calls Main from TestMain, and its tests share one control
// plane, each in a namespace of its own.
package controlplane

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"holdfast.dev/holdfast/internal/controller/kube"
)

// controllers are those of kube-controller-manager that run. The ones that
// would notice the missing nodes and volumes do not.
var controllers = []string{
	"clusterrole-aggregation-controller",
	"disruption-controller",
	"garbage-collector-controller",
	"persistentvolumeclaim-protection-controller",
	"resourcequota-controller",
	"serviceaccount-controller",
	"statefulset-controller",
}

// A Plane is a running control plane with the provider's CRDs.
type Plane struct {
	// Config is an administrator's.
	Config *rest.Config
	// Client has no cache.
	Client client.WithWatch

	mu    sync.Mutex
	stops []func() error
}

var shared struct {
	main  bool
	once  sync.Once
	plane Plane
	err   error
}

// Main runs the tests of a package, stops the control plane if one of them
// started it, and exits.
func Main(m *testing.M) {
	shared.main = true
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	flag.Parse()
	go stopWhenCutShort()
	code := m.Run()
	if err := shared.plane.stop(); err != nil {
		fmt.Fprintln(os.Stderr, "cannot stop the control plane:", err)
		code = 1
	}
	os.Exit(code)
}

// stopWhenCutShort stops the control plane on an interrupt, and just before the
// test binary's timeout. Its processes would outlive either.
func stopWhenCutShort() {
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, os.Interrupt, syscall.SIGTERM)
	var timeout <-chan time.Time
	if d, _ := time.ParseDuration(flag.Lookup("test.timeout").Value.String()); d > 0 {
		timeout = time.After(d - d/20)
	}
	select {
	case <-interrupt:
		_ = shared.plane.stop() // The exit status says enough.
		os.Exit(1)
	case <-timeout:
		fmt.Fprintln(os.Stderr, "the tests are about to time out: stopping the control plane")
		_ = shared.plane.stop() // The tests fail without it.
	}
}

// Get returns the package's control plane, which the first call starts. It
// skips the test when the binaries are not set up.
func Get(t testing.TB) *Plane {
	t.Helper()
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		t.Skip("needs a control plane: run `make test`, or point KUBEBUILDER_ASSETS at etcd, kube-apiserver and kube-controller-manager")
	}
	if !shared.main {
		t.Fatal("call controlplane.Main from this package's TestMain")
	}
	shared.once.Do(func() { shared.err = shared.plane.start(assets) })
	if shared.err != nil {
		t.Fatalf("cannot start the control plane: %v", shared.err)
	}
	return &shared.plane
}

// Path returns the path of a file, given from the root of the repository.
func Path(elem ...string) string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}

func (p *Plane) start(assets string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	manager := filepath.Join(assets, "kube-controller-manager")
	if _, err := os.Stat(manager); err != nil {
		return fmt.Errorf("KUBEBUILDER_ASSETS has no kube-controller-manager: add it, or unset the variable and run `make test`: %w", err)
	}
	env := &envtest.Environment{
		UseExistingCluster:       new(false),
		CRDDirectoryPaths:        []string{Path("package", "provider", "crds")},
		ErrorIfCRDPathMissing:    true,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: Patience},
		ControlPlaneStartTimeout: Patience,
		ControlPlaneStopTimeout:  Patience,
	}
	env.ControlPlane.GetAPIServer().Configure().
		// Without these the API server looks for a default route to advertise.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		// A sweep makes Services by the hundred.
		Set("service-cluster-ip-range", "10.0.0.0/16").
		Set("enable-priority-and-fairness", "false")
	// The servers inherit this. Their small heaps are otherwise collected so
	// often that it takes a good part of a sweep's time.
	if err := os.Setenv("GOGC", cmp.Or(os.Getenv("GOGC"), "300")); err != nil {
		return err
	}

	cfg, err := env.Start()
	if err != nil {
		return errors.Join(err, env.Stop())
	}
	p.stops = append(p.stops, env.Stop)
	cfg.QPS = -1
	cfg.WarningHandler = rest.NoWarnings{}
	p.Config = cfg
	if p.Client, err = client.NewWithWatch(cfg, client.Options{Scheme: kube.NewScheme()}); err != nil {
		return err
	}
	if err := p.startControllerManager(manager, env.KubeConfig); err != nil {
		return fmt.Errorf("cannot start kube-controller-manager: %w", err)
	}
	if err := p.startStandIn(); err != nil {
		return fmt.Errorf("cannot start the stand-in: %w", err)
	}
	return nil
}

func (p *Plane) startControllerManager(path string, kubeconfig []byte) error {
	dir, err := os.MkdirTemp("", "holdfast-controlplane-")
	if err != nil {
		return err
	}
	p.stops = append(p.stops, func() error { return os.RemoveAll(dir) })
	file := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(file, kubeconfig, 0o600); err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, path,
		"--kubeconfig="+file,
		"--controllers="+strings.Join(controllers, ","),
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=1000",
		"--kube-api-burst=1000",
	)
	var log strings.Builder
	cmd.Stderr = &log
	cmd.WaitDelay = time.Second
	dieWithParent(cmd)

	started, exited := make(chan error), make(chan struct{})
	go func() {
		// The parent-death signal follows the thread that forked.
		runtime.LockOSThread()
		defer close(exited)
		err := cmd.Start()
		if started <- err; err != nil {
			return
		}
		if err := cmd.Wait(); ctx.Err() == nil {
			fmt.Fprintf(os.Stderr, "kube-controller-manager exited: %v\n%s\n", err, log.String())
		}
	}()
	p.stops = append(p.stops, func() error { cancel(); <-exited; return nil })
	return <-started
}

func (p *Plane) stop() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var errs []error
	for _, stop := range slices.Backward(p.stops) {
		errs = append(errs, stop())
	}
	p.stops = nil
	return errors.Join(errs...)
}
