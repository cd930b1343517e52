package certificate

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
)

// A history is every version of the certificates' Secrets that a pod may still
// have mounted: those of the present stage and of the one before.
type history struct {
	*world

	before, during []*corev1.Secret
	// latest is the true time. The provider's clock may be behind it.
	latest time.Time
	// excused are the versions that there was no way to keep working.
	excused  sets.Set[*corev1.Secret]
	verified sets.Set[string]
}

// run makes up to n writes, in any order that plans allow.
func (h *history) run(t *rapid.T, n int) {
	for range n {
		d := h.decide()
		p := must(render(h.snapshot, d, h.now))
		if p.Empty() {
			return
		}
		s := rapid.SampledFrom(slices.Concat(p.Spares, p.Writes)).Draw(t, "write").Secret
		h.secrets[s.Name] = s

		switch {
		case s.Name == secret.SpareName(h.caName), s.Name == h.caName && d.CAStep == caKeep:
		case s.Name != h.caName:
			h.during = append(h.during, s)
			if c, ca := leafOf(s), d.CA.signer.cert; c.NotAfter.After(ca.NotAfter) {
				t.Fatalf("%s outlives its CA", s.Name)
			}
		case d.CAStep == caCreate:
			if d.CA.signer != nil && !expired(d.CA.signer.cert, h.now) {
				t.Fatalf("a CA that works was replaced")
			}
			h.excused.Insert(slices.Concat(h.before, h.during, h.issued())...)
		case d.CAStep != caPublished:
			h.before, h.during = h.during, nil
		}
		h.checkPeers(t)
	}
}

func (h *history) checkPeers(t *rapid.T) {
	peers := slices.DeleteFunc(slices.Concat(h.before, h.during, h.issued()), func(s *corev1.Secret) bool {
		return h.excused.Has(s) || expired(leafOf(s), h.latest)
	})
	for _, s := range peers {
		for _, peer := range peers {
			both := string(s.Data["tls.crt"]) + string(peer.Data["ca.crt"])
			if h.verified.Has(both) {
				continue
			}
			if err := verifies(s, peer, h.latest); err != nil {
				t.Fatalf("at %s, %s does not trust %s: %v", h.latest.Sub(start), peer.Name, s.Name, err)
			}
			h.verified.Insert(both)
		}
	}
}

func (h *history) setClock(now time.Time) {
	if h.now = now; now.After(h.latest) {
		h.latest = now
	}
}

// The provider dies between any two writes and stays away for any time, its
// clock steps back, the CA's Secret is deleted, and the durations are edited.
func TestNeighbouringStagesTrustEachOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seconds := func(label string, lo, hi int) time.Duration {
			return time.Duration(rapid.IntRange(lo, hi).Draw(t, label)) * time.Second
		}
		h := &history{
			world:  newWorld(t, seconds("duration", 60, 400), seconds("caDuration", 60, 400)),
			latest: start, excused: sets.New[*corev1.Secret](), verified: sets.New[string](),
		}
		const enough = 20
		t.Repeat(map[string]func(*rapid.T){
			"crash": func(t *rapid.T) { h.run(t, rapid.IntRange(1, 3).Draw(t, "writes")) },
			"wake": func(t *rapid.T) {
				h.run(t, enough)
				h.setClock(h.decide().Status.NextCheck.Time)
			},
			"delete": func(t *rapid.T) {
				h.run(t, enough)
				delete(h.secrets, h.caName)
			},
			"away": func(*rapid.T) { h.setClock(h.now.Add(seconds("away", 1, 150))) },
			"back": func(*rapid.T) { h.setClock(h.latest.Add(-seconds("back", 0, 30))) },
			"edit": func(*rapid.T) {
				h.duration, h.caDuration = seconds("duration", 60, 400), seconds("caDuration", 60, 400)
			},
		})

		h.setClock(h.latest)
		h.run(t, enough)
		if d := h.decide(); d.Unready != "" || !h.plan().Empty() {
			t.Fatalf("the set does not recover: %+v", d)
		}
		for _, s := range h.issued() {
			for _, ca := range must(decodeCertificates(s.Data["ca.crt"])) {
				if expired(ca, h.now) {
					t.Fatalf("%s trusts an expired CA", s.Name)
				}
			}
		}
	})
}

// A provider that sleeps until the next check misses nothing.
func TestNothingExpiresBetweenChecks(t *testing.T) {
	lives := []time.Duration{61 * time.Second, 2 * time.Minute, defaultDuration, 876000 * time.Hour}
	for _, duration := range lives {
		for _, caDuration := range lives {
			w := newWorld(t, duration, caDuration)
			for range 12 {
				w.settle()
				next := w.decide().Status.NextCheck.Time
				if w.now = next.Add(-time.Second); !w.plan().Empty() {
					t.Fatalf("%s under %s: something was due before the check at %s", duration, caDuration, next)
				}
				if w.now = next; w.decide().Unready != "" || w.plan().Empty() {
					t.Fatalf("%s under %s: the check at %s is too late, or for nothing", duration, caDuration, next)
				}
			}
		}
	}
}

// Both CAs of an overlap have one subject, which OpenSSL must cope with.
func TestOpenSSLVerifiesAcrossTheOverlap(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("needs openssl")
	}
	w := newWorld(t, 30*time.Hour, 90*time.Hour)
	dir := t.TempDir()
	for _, at := range []time.Duration{69 * time.Hour, 71 * time.Hour} {
		w.runUntil(at)
		if stage := w.decide().Status.CAStage; stage == v1alpha1.CASteady {
			t.Fatalf("no overlap at %s", at)
		}
		for name, purpose := range map[string]string{"server": "sslserver", "client": "sslclient"} {
			for key, value := range w.secrets[name].Data {
				if err := os.WriteFile(filepath.Join(dir, key), value, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			cmd := exec.CommandContext(t.Context(), "openssl", "verify", "-x509_strict", "-purpose", purpose,
				"-attime", strconv.FormatInt(w.now.Unix(), 10), "-CAfile", "ca.crt", "tls.crt")
			cmd.Dir = dir
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s at %s: %v\n%s", name, at, err, out)
			}
		}
	}
}
