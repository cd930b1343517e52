package certificate

import (
	"crypto/x509"
	"time"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// Keys of the CA's Secret. None is tls.key, so that it cannot be mistaken for a
// certificate to mount or to copy.
const (
	keySignerCert   = "signer.crt"
	keySignerKey    = "signer.key"
	keyNextCert     = "next.crt"
	keyNextKey      = "next.key"
	keyPreviousCert = "previous.crt"
	keyPreviousLost = "previous-lost"
	keyPublished    = "published-at"
)

// An authority is the contents of the CA's Secret, and the only record of how
// far a renewal has come. Each stage trusts the signer of the stage before and
// of the stage after, so peers may be one stage apart:
//
//	stage      signs  trusted
//	Steady     A      A
//	Trusting   A      A, B    B is next
//	Retiring   B      A, B    A is previous
//	Steady     B      B
type authority struct {
	signer   *pair
	next     *pair
	previous *x509.Certificate
	// previousLost says that the signer took over with no Trusting stage, so a
	// client may not trust it yet. What previous signed stays until it is due.
	previousLost bool
	// published is when every certificate's Secret was first seen to be in
	// this stage. The stage's time runs from then, so that a provider that was
	// away does not hurry through it.
	published time.Time
}

// readAuthority leaves out whatever cannot be read.
func readAuthority(s *corev1.Secret) authority {
	var a authority
	if s == nil {
		return a
	}
	a.signer = readCA(s, keySignerCert, keySignerKey)
	a.next = readCA(s, keyNextCert, keyNextKey)
	if certs, err := decodeCertificates(s.Data[keyPreviousCert]); err == nil {
		a.previous, a.previousLost = certs[0], len(s.Data[keyPreviousLost]) > 0
	}
	a.published, _ = time.Parse(time.RFC3339, string(s.Data[keyPublished]))
	return a
}

func readCA(s *corev1.Secret, certName, keyName string) *pair {
	p, _, err := decodePair(s.Data, certName, keyName)
	if err != nil || !p.cert.IsCA {
		return nil
	}
	return p
}

func (a authority) data() (map[string][]byte, error) {
	data := map[string][]byte{}
	for _, ca := range []struct {
		*pair
		certName, keyName string
	}{{a.signer, keySignerCert, keySignerKey}, {a.next, keyNextCert, keyNextKey}} {
		if ca.pair == nil {
			continue
		}
		key, err := encodeKey(ca.key)
		if err != nil {
			return nil, err
		}
		data[ca.certName], data[ca.keyName] = encodeCertificates(ca.cert), key
	}
	if a.previous != nil {
		data[keyPreviousCert] = encodeCertificates(a.previous)
	}
	if a.previousLost {
		data[keyPreviousLost] = []byte("true")
	}
	if !a.published.IsZero() {
		data[keyPublished] = []byte(a.published.UTC().Format(time.RFC3339))
	}
	return data, nil
}

func (a authority) stage() v1alpha1.CAStage {
	switch {
	case a.next != nil:
		return v1alpha1.CATrusting
	case a.previous != nil:
		return v1alpha1.CARetiring
	default:
		return v1alpha1.CASteady
	}
}

// trusted returns the CAs of ca.crt, oldest first.
func (a authority) trusted() []*x509.Certificate {
	var out []*x509.Certificate
	if a.previous != nil {
		out = append(out, a.previous)
	}
	out = append(out, a.signer.cert)
	if a.next != nil {
		out = append(out, a.next.cert)
	}
	return out
}

// firstExpiry is when the first of the trusted CAs expires.
func (a authority) firstExpiry() time.Time {
	end := a.signer.cert.NotAfter
	for _, c := range a.trusted() {
		end = earliest(end, c.NotAfter)
	}
	return end
}

// stageEnds shares the last third of a CA's life equally between Trusting,
// Retiring and the time that peers get to drop it. A late start shortens all.
func (a authority) stageEnds(life time.Duration) time.Time {
	left := a.firstExpiry().Sub(a.published)
	switch a.stage() {
	case v1alpha1.CATrusting:
		return a.published.Add(min(life/9, left/3)).Truncate(time.Second)
	case v1alpha1.CARetiring:
		return a.published.Add(min(life/9, left/2)).Truncate(time.Second)
	default:
		return renewAt(a.signer.cert, life)
	}
}

// A caStep is one write to the CA's Secret. Its value is the reason of an event.
type caStep string

const (
	caKeep      caStep = ""
	caCreate    caStep = "CreatedCA"
	caSucceed   caStep = "SucceededLostCA"
	caAddNext   caStep = "AddedNextCA"
	caDropNext  caStep = "DroppedNextCA"
	caSwitch    caStep = "SwitchedCA"
	caDropOld   caStep = "DroppedPreviousCA"
	caPublished caStep = "PublishedCA"
)

// repair returns the step that cannot wait for the certificates' Secrets,
// because a CA has expired or is lost.
func (a authority) repair(now time.Time) caStep {
	signs := a.signer != nil && !expired(a.signer.cert, now)
	switch {
	case !signs && a.next != nil && validAt(a.next.cert, now):
		return caSwitch
	case !signs:
		return caCreate
	case a.next != nil && expired(a.next.cert, now):
		return caDropNext
	case a.previous != nil && expired(a.previous, now):
		return caDropOld
	default:
		return caKeep
	}
}

// advance returns the step of a renewal that is due, given that every
// certificate's Secret is in the present stage.
func (a authority) advance(now time.Time, life time.Duration) caStep {
	stage := a.stage()
	switch {
	case stage != v1alpha1.CASteady && a.published.IsZero():
		return caPublished
	case now.Before(a.stageEnds(life)):
		return caKeep
	case stage == v1alpha1.CATrusting:
		return caSwitch
	case stage == v1alpha1.CARetiring:
		return caDropOld
	default:
		return caAddNext
	}
}

// after returns a as step leaves it.
func (a authority) after(step caStep, name string, now time.Time, life time.Duration) (authority, error) {
	var err error
	switch step {
	case caKeep:
		return a, nil
	case caPublished:
		a.published = now
		return a, nil
	case caCreate:
		a = authority{}
		a.signer, err = newCA(name, now, life)
	case caSucceed:
		a = authority{previous: a.previous, previousLost: true}
		a.signer, err = newCA(name, now, life)
	case caAddNext:
		a.next, err = newCA(name, now, life)
	case caDropNext:
		a.next = nil
	case caSwitch:
		old := a.signer
		a = authority{signer: a.next}
		if old != nil && !expired(old.cert, now) {
			a.previous = old.cert
		}
	case caDropOld:
		a.previous, a.previousLost = nil, false
	}
	a.published = time.Time{}
	return a, err
}
