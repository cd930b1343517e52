package controlplane

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// Patience is how long a test waits for something that must happen. It is far
// beyond any real duration, so that a loaded machine fails no test.
const Patience = 2 * time.Minute

// A T is the part of testing.T that rapid.T has too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Eventually waits until check returns nil, and otherwise fails the test with
// its last error.
func Eventually(t T, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("still, after %s: %v", Patience, err)
		}
		time.Sleep(pause)
	}
}

// Namespace creates a namespace and returns its name. It lasts as long as the
// control plane.
func (p *Plane) Namespace(t T) string {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	if err := p.Client.Create(context.Background(), ns); err != nil {
		t.Fatalf("cannot create a namespace: %v", err)
	}
	return ns.Name
}

// Apply applies one YAML document in a namespace, as kubectl would with
// --server-side, and returns what the API server says.
func (p *Plane) Apply(ctx context.Context, namespace, manifest string) error {
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), u); err != nil {
		return err
	}
	u.SetNamespace(namespace)
	return p.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(u), client.FieldOwner("kubectl"), client.ForceOwnership)
}

// ReadFile returns a file, given from the root of the repository.
func ReadFile(t T, elem ...string) string {
	t.Helper()
	b, err := os.ReadFile(Path(elem...))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(b)
}

// Run runs controllers for one namespace, with the provider's caches, until the
// test ends or stop is called. They never poll a settled resource, so a test
// that passes shows that the watches work.
func (p *Plane) Run(t testing.TB, namespace string, setups ...func(ctrl.Manager, adapter.Options) error) (stop func()) {
	t.Helper()
	caches := kube.CacheOptions()
	caches.DefaultNamespaces = map[string]cache.Config{namespace: {}}
	mgr, err := p.newManager(caches)
	if err != nil {
		t.Fatalf("cannot create a manager: %v", err)
	}
	o := adapter.Options{PollInterval: time.Hour, Metrics: adapter.NewMetrics(prometheus.NewRegistry())}
	for _, setup := range setups {
		if err := setup(mgr, o); err != nil {
			t.Fatalf("cannot set up a controller: %v", err)
		}
	}
	halt := start(mgr)
	stop = func() {
		if err := halt(); err != nil {
			t.Errorf("the manager failed: %v", err)
		}
	}
	t.Cleanup(stop)
	return stop
}

func (p *Plane) newManager(caches cache.Options) (ctrl.Manager, error) {
	return ctrl.NewManager(p.Config, ctrl.Options{
		Scheme:     p.Client.Scheme(),
		Cache:      caches,
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
}

// start runs mgr until stop, which may be called more than once.
func start(mgr ctrl.Manager) (stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() {
		done <- mgr.Start(ctx)
		close(done)
	}()
	return func() error {
		cancel()
		return <-done
	}
}

// LowersRequests reports whether the API server lets a PVC ask for less after a growth has
// failed. Kubernetes does from 1.32.
func (p *Plane) LowersRequests(t T) bool {
	t.Helper()
	v, err := discovery.NewDiscoveryClientForConfigOrDie(p.Config).ServerVersion()
	if err != nil {
		t.Fatalf("cannot read the API server's version: %v", err)
	}
	return v.Minor >= "32"
}
