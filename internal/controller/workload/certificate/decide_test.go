package certificate

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
)

func reasons(fs ...condition.Findings) (out []string) {
	for _, f := range fs {
		for _, x := range f {
			out = append(out, x.Reason)
		}
	}
	return out
}

// Certificates live 30 hours and CAs 90, so a CA's stages start at 60, 70 and 80.
func TestDecide(t *testing.T) {
	const h = time.Hour
	type causes = map[string]issueCause
	both := func(c issueCause) causes { return causes{"server": c, "client": c} }
	supply := func(w *world) {
		w.secrets["mine"] = &corev1.Secret{Data: newChain(start, 60*h).data()}
		w.certificates = []v1alpha1.Certificate{{SecretName: "server", FromSecretRef: &v1alpha1.SecretRef{Name: "mine"}}}
		w.caDuration = 900 * h
	}
	type want struct {
		CA                        caStep
		Issue                     causes
		Writes, Deletes, Findings []string
		Unready                   bool
		// Next is compared only when there is nothing to do.
		Next time.Duration
	}
	cases := map[string]struct {
		reason string
		given  func(*world)
		want   want
	}{
		"New": {
			reason: "The CA is stored before it signs anything.",
			given:  func(*world) {},
			want:   want{CA: caCreate, Writes: []string{"db-ca"}, Unready: true},
		},
		"CAStored": {
			reason: "All certificates follow at once.",
			given:  func(w *world) { w.step() },
			want:   want{Issue: both(causeMissing), Writes: []string{"server", "client"}, Unready: true},
		},
		"Converged": {
			reason: "Nothing happens before two thirds of a certificate's life.",
			given:  func(w *world) { w.runUntil(20*h - time.Second) },
			want:   want{Next: 20 * h},
		},
		"Due": {
			reason: "At two thirds it is issued again.",
			given:  func(w *world) { w.runUntil(20 * h) },
			want:   want{Issue: both(causeDue), Writes: []string{"server", "client"}},
		},
		"Expired": {
			reason: "One that expired while the provider was away is replaced.",
			given:  func(w *world) { w.settle(); w.now = start.Add(30 * h) },
			want:   want{Issue: both(causeMissing), Writes: []string{"server", "client"}, Unready: true},
		},
		"ShorterDuration": {
			reason: "A shorter duration applies to certificates that exist.",
			given:  func(w *world) { w.settle(); w.duration = 3 * h },
			want:   want{Next: 2 * h},
		},
		"NamesChanged": {
			reason: "Only the certificate whose names changed is issued again.",
			given:  func(w *world) { w.settle(); w.certificates[0].DNSNames = []string{"db"} },
			want:   want{Issue: causes{"server": causeChanged}, Writes: []string{"server"}},
		},
		"NamesReordered": {
			reason: "Order and repeats are no change.",
			given:  func(w *world) { w.settle(); w.certificates[0].DNSNames = []string{"*.db", "db", "db"} },
			want:   want{Next: 20 * h},
		},
		"WrongKey": {
			reason: "A key that is not the certificate's makes it unusable.",
			given:  func(w *world) { w.settle(); w.secrets["server"].Data["tls.key"] = w.secrets["client"].Data["tls.key"] },
			want:   want{Issue: causes{"server": causeMissing}, Writes: []string{"server"}, Unready: true},
		},
		"BundleRemoved": {
			reason: "ca.crt comes back with no new certificate.",
			given:  func(w *world) { w.settle(); delete(w.secrets["server"].Data, "ca.crt") },
			want:   want{Writes: []string{"server"}, Unready: true},
		},
		"CAUnreadable": {
			reason: "It comes back from the spare, and no certificate changes.",
			given: func(w *world) {
				w.settle()
				w.secrets["db-ca"].Data = map[string][]byte{keySignerKey: []byte("x")}
			},
			want: want{Writes: []string{"db-ca"}},
		},
		"CAReplaced": {
			reason: "A key that has leaked is trusted no longer.",
			given:  func(w *world) { w.settle(); w.secrets["db-ca"].Annotations[annotationReplace] = "true"; w.step() },
			want:   want{Issue: both(causeNewCA), Writes: []string{"server", "client"}},
		},
		"CADue": {
			reason: "At two thirds of its life the CA gets a successor.",
			given:  func(w *world) { w.runUntil(60 * h); w.step() },
			want:   want{CA: caAddNext, Writes: []string{"db-ca"}},
		},
		"Trusting": {
			reason: "The successor is only trusted, for a ninth of a life.",
			given:  func(w *world) { w.runUntil(61 * h) },
			want:   want{Next: 70 * h},
		},
		"AwayBeforePublishing": {
			reason: "A stage's time runs from when the Secrets have it, not from when it began.",
			given:  func(w *world) { w.runUntil(60 * h); w.step(); w.step(); w.now = start.Add(75 * h); w.settle() },
			want:   want{Next: 80 * h},
		},
		"Switched": {
			reason: "Certificates move to the new CA as soon as it signs.",
			given:  func(w *world) { w.runUntil(70 * h); w.step() },
			want:   want{Issue: both(causeNewCA), Writes: []string{"server", "client"}},
		},
		"Retired": {
			reason: "The old CA goes before it expires.",
			given:  func(w *world) { w.runUntil(80 * h) },
			want:   want{CA: caDropOld, Writes: []string{"db-ca"}},
		},
		"SignerExpiredWhileTrusting": {
			reason: "A successor that peers already trust is better than a new CA.",
			given:  func(w *world) { w.runUntil(61 * h); w.now = start.Add(95 * h) },
			want:   want{CA: caSwitch, Writes: []string{"db-ca"}, Unready: true},
		},
		"ClockBehind": {
			reason: "A clock that jumped back destroys nothing.",
			given:  func(w *world) { w.settle(); w.now = start.Add(-h) },
			want:   want{Findings: []string{"ClockIsBehind"}, Unready: true, Next: -skew},
		},
		"StrangerHasTheCAName": {
			reason: "Nothing is issued from, or written over, someone else's Secret.",
			given:  func(w *world) { w.secrets["db-ca"] = &corev1.Secret{} },
			want:   want{Findings: []string{"NotOwned"}, Unready: true},
		},
		"StrangerHasOneName": {
			reason: "The other certificates go ahead.",
			given:  func(w *world) { w.secrets["server"] = &corev1.Secret{}; w.step() },
			want:   want{Issue: causes{"client": causeMissing}, Writes: []string{"client"}, Findings: []string{"NotOwned"}, Unready: true},
		},
		"RenamedToTheCAName": {
			reason: "The CA's key is not overwritten, and the old Secret stays meanwhile.",
			given:  func(w *world) { w.settle(); w.certificates[0].SecretName = "db-ca" },
			want:   want{Findings: []string{"NameIsReserved"}, Unready: true, Next: 20 * h},
		},
		"Departed": {
			reason: "The Secret of a certificate that left goes, and someone's backup of it stays.",
			given: func(w *world) {
				w.settle()
				w.certificates = w.certificates[:1]
				w.secrets["backup"] = w.secrets["client"].DeepCopy()
				w.secrets["backup"].Name = "backup"
			},
			want: want{Deletes: []string{"client"}},
		},
		"SuppliedMissing": {
			reason: "Nothing stands in for a supplied certificate.",
			given:  func(w *world) { supply(w); delete(w.secrets, "mine"); w.settle() },
			want:   want{Findings: []string{"WaitingForCertificate"}, Unready: true, Next: 600 * h},
		},
		"SuppliedCopied": {
			reason: "The next check is when a sixth of its life is left.",
			given:  func(w *world) { supply(w); w.settle() },
			want:   want{Next: 50 * h},
		},
		"SuppliedTurnsBad": {
			reason: "The last good copy stays, and both Progressing and Degraded say why.",
			given:  func(w *world) { supply(w); w.settle(); w.secrets["mine"].Data["tls.key"] = nil },
			want:   want{Findings: []string{"InvalidCertificate", "InvalidCertificate"}, Next: 50 * h},
		},
		"SuppliedExpiring": {
			reason: "It is Degraded while it still works.",
			given:  func(w *world) { supply(w); w.runUntil(50 * h) },
			want:   want{Findings: []string{"CertificateExpiring"}, Next: 60 * h},
		},
		"SuppliedExpired": {
			reason: "It is no longer Ready.",
			given:  func(w *world) { supply(w); w.runUntil(60 * h) },
			want:   want{Findings: []string{"InvalidCertificate", "CertificateExpired", "InvalidCertificate"}, Unready: true, Next: 600 * h},
		},
		"SuppliedEarly": {
			reason: "One that is not valid yet is looked at again when it is.",
			given: func(w *world) {
				supply(w)
				w.secrets["mine"].Data = newChain(start.Add(h), 60*h).data()
				w.settle()
			},
			want: want{Findings: []string{"InvalidCertificate"}, Unready: true, Next: h},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 30*h, 90*h)
			tc.given(w)
			d, p := w.decide(), w.plan()

			got := want{CA: d.CAStep, Issue: causes{}, Findings: reasons(d.Refused, d.Waiting, d.Degraded), Unready: d.Unready != ""}
			for _, l := range d.Leaves {
				if l.Issue != "" {
					got.Issue[l.SecretName] = l.Issue
				}
			}
			for _, write := range p.Writes {
				got.Writes = append(got.Writes, write.Secret.Name)
			}
			for _, s := range p.Deletes {
				got.Deletes = append(got.Deletes, s.Name)
			}
			if p.Empty() && d.Status.NextCheck != nil {
				got.Next = d.Status.NextCheck.Sub(start)
			}
			if diff := cmp.Diff(tc.want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s\n-want +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestIssuedCertificate(t *testing.T) {
	w := newWorld(t, 30*time.Hour, 10*time.Hour)
	w.certificates[0].CommonName = w.caName
	w.settle()
	s := w.secrets["server"]
	c := leafOf(s)

	got := []any{
		c.Subject.String(), c.Issuer.String(), c.NotBefore, c.NotAfter, c.IsCA,
		c.VerifyHostname("db-0.db"), c.VerifyHostname("fd00::1"),
		bytes.HasPrefix(s.Data["tls.key"], []byte("-----BEGIN PRIVATE KEY-----")), s.Type,
	}
	want := []any{
		"CN=db-ca", "CN=db-ca,O=Holdfast", start.Add(-skew), start.Add(10 * time.Hour), false,
		nil, nil,
		true, corev1.SecretTypeTLS,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestALostKeyLocksNoClientOutBeforeRenewal(t *testing.T) {
	const h = time.Hour
	w := newWorld(t, 30*h, 90*h)
	w.settle()
	copied := w.secrets["client"]
	delete(w.secrets, "db-ca")
	delete(w.secrets, "db-ca.spare")

	w.runUntil(20*h - time.Second)
	warned := w.secrets["client"]
	if err := errors.Join(verifies(w.secrets["server"], copied, w.now), verifies(copied, w.secrets["server"], w.now)); err != nil {
		t.Errorf("a client with the old ca.crt is locked out: %v", err)
	}
	if diff := cmp.Diff([]string{"CAKeyLost", "CAKeyLost"}, reasons(w.decide().Degraded)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}

	w.runUntil(21 * h)
	if err := errors.Join(verifies(w.secrets["server"], warned, w.now), verifies(warned, w.secrets["server"], w.now)); err != nil {
		t.Errorf("a client that took the new ca.crt is locked out: %v", err)
	}
	w.runUntil(31 * h)
	if d := w.decide(); len(d.Degraded) > 0 || len(d.CA.trusted()) != 1 || d.CA.previousLost {
		t.Errorf("the lost CA is not done with: %+v", d)
	}
}
