package certificate

import (
	"crypto/tls"
	"crypto/x509"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// A world is a set with a server and a client certificate, a clock, and a map
// in place of the API server.
type world struct {
	snapshot

	t   controlplane.T
	now time.Time
}

func newWorld(t controlplane.T, duration, caDuration time.Duration) *world {
	w := &world{t: t, now: start, snapshot: newSnapshot(&v1alpha1.CertificateSet{ObjectMeta: metav1.ObjectMeta{Name: "db"}})}
	w.duration, w.caDuration, w.secrets = duration, caDuration, secret.ByName{}
	w.certificates = []v1alpha1.Certificate{
		{SecretName: "server", CommonName: "db", DNSNames: []string{"db", "*.db"}, IPAddresses: []string{"10.0.0.1", "fd00::1"}},
		{SecretName: "client", CommonName: "app", Usages: []v1alpha1.CertificateUsage{v1alpha1.UsageClient}},
	}
	return w
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (w *world) decide() decision { return decide(w.snapshot, w.now) }

func (w *world) plan() secret.Plan { return must(render(w.snapshot, w.decide(), w.now)) }

// step carries out one plan, and reports whether there was one.
func (w *world) step() bool {
	p := w.plan()
	for _, write := range slices.Concat(p.Spares, p.Writes) {
		w.secrets[write.Secret.Name] = write.Secret
	}
	for _, s := range p.Deletes {
		delete(w.secrets, s.Name)
	}
	return !p.Empty()
}

func (w *world) settle() {
	w.t.Helper()
	for range 10 {
		if !w.step() {
			return
		}
	}
	w.t.Fatalf("the set never stops writing")
}

// runUntil wakes the set whenever it asks, and leaves undone what is due at end.
func (w *world) runUntil(end time.Duration) {
	w.t.Helper()
	for w.now.Before(start.Add(end)) {
		w.settle()
		w.now = earliest(w.decide().Status.NextCheck.Time, start.Add(end))
	}
}

func (w *world) issued() []*corev1.Secret {
	all := maps.Clone(w.secrets)
	maps.DeleteFunc(all, func(name string, _ *corev1.Secret) bool { return w.holdsCA(name) })
	return slices.Collect(maps.Values(all))
}

// verifies checks the certificate of one Secret against the ca.crt of another,
// with none of this package's parsing.
func verifies(s, peer *corev1.Secret, now time.Time) error {
	c, err := tls.X509KeyPair(s.Data["tls.crt"], s.Data["tls.key"])
	if err != nil {
		return err
	}
	roots, intermediates := x509.NewCertPool(), x509.NewCertPool()
	roots.AppendCertsFromPEM(peer.Data["ca.crt"])
	intermediates.AppendCertsFromPEM(s.Data["tls.crt"])
	_, err = c.Leaf.Verify(x509.VerifyOptions{
		Roots: roots, Intermediates: intermediates, CurrentTime: now, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	})
	return err
}

func leafOf(s *corev1.Secret) *x509.Certificate {
	return must(decodeCertificates(s.Data["tls.crt"]))[0]
}
