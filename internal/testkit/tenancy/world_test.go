//go:build linux

package tenancy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/go-logr/logr/funcr"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"holdfast.dev/holdfast/fn/fntest"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/egress"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/budget"
	"holdfast.dev/holdfast/internal/controller/workload/certificate"
	"holdfast.dev/holdfast/internal/controller/workload/credentials"
	"holdfast.dev/holdfast/internal/controller/workload/refresh"
	"holdfast.dev/holdfast/internal/controller/workload/statefulset"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
	"holdfast.dev/holdfast/internal/engine/all"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

const (
	tenant   = fntest.Namespace
	platform = "platform"
	caPort   = 7054
)

// A journal is a set of lines that any goroutine may add to.
type journal struct{ sync.Map }

func (j *journal) add(line string) { j.Store(line, true) }

func (j *journal) has(line string) bool {
	_, ok := j.Load(line)
	return ok
}

func (j *journal) String() string {
	var b strings.Builder
	for line := range j.Range {
		fmt.Fprintln(&b, line)
	}
	return b.String()
}

// A provider is every controller of a managed kind, over all namespaces and with
// an administrator's rights. Only the code keeps it to one tenant.
type provider struct {
	// trespasses are its requests for what is not the tenant's, and its look-ups of names.
	trespasses, log journal
}

// The victim's own objects have the provider look for the resources that own them.
var victimsOwner = regexp.MustCompile(`^/apis/holdfast\.m\.crossplane\.io/v1alpha1/namespaces/` + victim + `/[a-z]+/[a-z0-9]+-(` + anyEngine() + `)[-a-z]*$`)

func anyEngine() string {
	var names []string
	for _, d := range all.Descriptors() {
		names = append(names, d.Name)
	}
	return strings.Join(names, "|")
}

// Discovery, and the kinds that are in no namespace.
var ofNoTenant = regexp.MustCompile(`^/(api(/v1)?|apis(/[^/]+/[^/]+)?)(/(nodes|persistentvolumes|storageclasses)(/[^/]+)?)?$`)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (v *provider) watch(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		at := path.Clean(r.URL.Path)
		_, below, namespaced := strings.Cut(at, "/namespaces/")
		listsUsersObjects := at == "/api/v1/secrets" || at == "/api/v1/configmaps"
		switch reads := r.Method == http.MethodGet; {
		case strings.HasPrefix(below, tenant+"/"):
		case reads && !namespaced && ofNoTenant.MatchString(at):
		case reads && below == platform+"/configmaps/"+egress.ConfigMap:
		// The watches of users' Secrets and ConfigMaps, which see no data.
		case reads && listsUsersObjects && strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata"):
		case reads && victimsOwner.MatchString(at):
		default:
			v.trespasses.add(r.Method + " " + at)
		}
		return next.RoundTrip(r)
	})
}

// startProvider returns once it is starting. It runs until the test ends.
func startProvider(t *testing.T, p *controlplane.Plane) *provider {
	t.Helper()
	v := &provider{}
	// A stand-in for DNS, so that no name leads anywhere.
	system := net.DefaultResolver
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		v.trespasses.add("a look-up of a name")
		return nil, errors.New("there is no DNS")
	}}

	// The caches fill from all namespaces, so they are not watched.
	unwatched, err := rest.HTTPClientFor(p.Config)
	must(t, err)
	cfg, cache := rest.CopyConfig(p.Config), kube.CacheOptions()
	cache.HTTPClient = unwatched
	cfg.Wrap(v.watch)
	log := funcr.New(func(_, line string) { v.log.add(line) }, funcr.Options{Verbosity: 4})
	mgr, err := ctrl.NewManager(cfg, ctrl.Options{
		Scheme: kube.NewScheme(), Cache: cache, Logger: log,
		Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	})
	must(t, err)
	for _, setup := range []func(ctrl.Manager, adapter.Options) error{
		statefulset.Setup, volume.Setup, budget.Setup, credentials.Setup, certificate.Setup, refresh.Setup,
		all.Setup,
	} {
		must(t, setup(mgr, adapter.Options{Logger: logging.NewLogrLogger(log), Namespace: platform, PollInterval: time.Hour, ProgressInterval: time.Hour, Workers: 2}))
	}
	done := make(chan error)
	go func() { done <- mgr.Start(t.Context()) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
		net.DefaultResolver = system
	})
	return v
}

// A host is a stand-in for whatever has a pod's address. It is on loopback, notes
// the ports that are called, and hangs up.
type host struct {
	ip     string
	called journal
}

// ports are all those at which the provider calls a pod.
var ports = func() []int {
	list := []int{caPort}
	for _, d := range all.Descriptors() {
		list = append(list, int(d.StatusPort))
	}
	slices.Sort(list)
	return slices.Compact(list)
}()

// newHost takes the nth of this process's addresses.
func newHost(t *testing.T, n byte) *host {
	t.Helper()
	pid := os.Getpid()
	h := &host{ip: netip.AddrFrom4([4]byte{127, 128 | byte(pid>>8), byte(pid), n}).String()}
	for _, port := range ports {
		l, err := net.Listen("tcp", net.JoinHostPort(h.ip, strconv.Itoa(port)))
		must(t, err)
		t.Cleanup(func() { l.Close() })
		go func() {
			for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
				h.called.add(strconv.Itoa(port))
				conn.Close()
			}
		}()
	}
	return h
}
