package certificate

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
)

// A decision is what to write next, and a report on the Secrets as they are
// before that. It never changes the CA and issues from it at once: a key signs
// only after it has been read back from its Secret.
type decision struct {
	// CA is nil when its Secret must be left alone.
	CA     *authority
	CAStep caStep
	// Restored says that CA comes from the spare.
	Restored bool
	Leaves   []leaf
	// Departed are the Secrets to delete.
	Departed []*corev1.Secret

	Status   v1alpha1.CertificateSetObservation
	Refused  condition.Findings
	Waiting  condition.Findings
	Degraded condition.Findings
	// Unready says what a pod that mounts the Secrets would miss.
	Unready string
}

// A leaf is what the Secret of one certificate should hold.
type leaf struct {
	v1alpha1.Certificate

	// Issue, if set, is why it needs a new certificate. Data then has only ca.crt.
	Issue issueCause
	Data  map[string][]byte
	// OfLostCA says that it keeps a certificate which the signer did not sign.
	OfLostCA bool
}

// inStage reports whether a Secret's data has caught up with the CA's stage.
func (l leaf) inStage(held map[string][]byte) bool {
	return l.Issue == "" && !l.OfLostCA && bytes.Equal(l.Data[wellknown.KeyCA], held[wellknown.KeyCA])
}

// An issueCause completes the sentence "Issued a certificate, because".
type issueCause string

const (
	causeMissing issueCause = "there was none that could be used"
	causeNewCA   issueCause = "another CA signs now"
	causeChanged issueCause = "its names or usages changed"
	causeDue     issueCause = "it was due for renewal"
)

func decide(s snapshot, now time.Time) decision {
	var d decision
	d.openAuthority(s, now)

	inStage := true
	for _, c := range s.certificates {
		current := s.secrets[c.SecretName]
		if f := s.refuse(c); f != nil {
			d.Refused, d.Unready = append(d.Refused, *f), cmp.Or(d.Unready, f.Message)
			continue
		}
		held := cmp.Or(current, &corev1.Secret{}).Data
		end := weakestLink(held)
		d.report(c, end, now)
		switch {
		case c.FromSecretRef != nil:
			d.copySupplied(c, s.secrets[c.FromSecretRef.Name], held, now)
			d.warnOfExpiry(c, end, now)
		case d.CA != nil && d.CAStep == caKeep:
			l := d.keepIssued(c, held, now, s.duration)
			inStage = inStage && l.inStage(held)
			d.Leaves = append(d.Leaves, l)
		}
	}
	d.Refused = append(d.Refused, s.writer.Invalid()...)
	// A certificate that is being renamed stays until its successor is there.
	if d.Unready == "" {
		d.Departed = s.departed()
	}

	if d.CA != nil && d.CAStep == caKeep {
		d.Status.CANotAfter, d.Status.CAStage = new(metav1.NewTime(d.CA.signer.cert.NotAfter)), d.CA.stage()
		d.checkAt(now, d.CA.stageEnds(s.caDuration), d.CA.firstExpiry())
		if inStage {
			d.CAStep = d.CA.advance(now, s.caDuration)
		}
	}
	return d
}

func (d *decision) openAuthority(s snapshot, now time.Time) {
	if f := s.writer.Stranger(s.secrets[s.caName]); f != nil {
		d.Refused = append(d.Refused, *f)
		return
	}
	if s.asksForNewCA() {
		d.CA, d.CAStep = &authority{}, caCreate
		return
	}
	a, restored := s.storedAuthority()
	// One of two clocks is wrong. If it is this one, whatever it signed would
	// look old or expired to everybody else.
	if a.signer != nil && now.Before(a.signer.cert.NotBefore) {
		d.Degraded = append(d.Degraded, condition.Finding{Reason: "ClockIsBehind", Message: fmt.Sprintf(
			"The CA is not valid before %s, so nothing is issued. Correct the provider's clock or, if the CA was made under a wrong one, annotate Secret %q with %s=true.",
			stamp(a.signer.cert.NotBefore), s.caName, annotationReplace)})
		d.checkAt(now, a.signer.cert.NotBefore)
		return
	}
	d.CA, d.CAStep, d.Restored = &a, a.repair(now), restored
	if d.CAStep == caCreate && a.signer == nil {
		if lost := s.lostCA(now); lost != nil {
			a.previous, d.CAStep = lost, caSucceed
		}
	}
}

func (s snapshot) refuse(c v1alpha1.Certificate) *condition.Finding {
	if s.holdsCA(c.SecretName) {
		return &condition.Finding{Reason: "NameIsReserved", Message: fmt.Sprintf("Secret %q holds the CA's key: choose another secretName.", c.SecretName)}
	}
	return s.writer.Stranger(s.secrets[c.SecretName])
}

func (d *decision) report(c v1alpha1.Certificate, end *x509.Certificate, now time.Time) {
	if end == nil || !validAt(end, now) {
		d.Unready = cmp.Or(d.Unready, fmt.Sprintf("Secret %q holds no valid certificate.", c.SecretName))
	}
	if end != nil {
		d.Status.Certificates = append(d.Status.Certificates, v1alpha1.CertificateObservation{SecretName: c.SecretName, NotAfter: metav1.NewTime(end.NotAfter)})
		d.checkAt(now, end.NotAfter)
	}
}

func (d *decision) keepIssued(c v1alpha1.Certificate, held map[string][]byte, now time.Time, life time.Duration) leaf {
	l := leaf{Certificate: c, Data: map[string][]byte{wellknown.KeyCA: encodeCertificates(d.CA.trusted()...)}}
	ca := d.CA.signer.cert
	p, chain, err := decodePair(held, corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
	if err != nil || len(chain) > 1 || !validAt(p.cert, now) {
		l.Issue = causeMissing
		return l
	}

	// One that was cut short to end with its CA gains nothing by a renewal. It
	// is replaced when the next CA takes over.
	due := renewAt(p.cert, life)
	if !p.cert.NotAfter.Before(ca.NotAfter) && p.cert.NotAfter.Sub(issuedAt(p.cert)) <= life {
		due = p.cert.NotAfter
	}
	ofLostCA := d.CA.signedByLostCA(p.cert)
	switch {
	case p.cert.CheckSignatureFrom(ca) != nil && !ofLostCA:
		l.Issue = causeNewCA
	case !describes(c, p.cert):
		l.Issue = causeChanged
	case !now.Before(due):
		l.Issue = causeDue
	default:
		l.Data[corev1.TLSCertKey], l.Data[corev1.TLSPrivateKeyKey] = held[corev1.TLSCertKey], held[corev1.TLSPrivateKeyKey]
		d.checkAt(now, due)
		if ofLostCA {
			l.OfLostCA, d.Degraded = true, append(d.Degraded, caKeyLost(c.SecretName, due))
		}
	}
	return l
}

func (d *decision) copySupplied(c v1alpha1.Certificate, from *corev1.Secret, held map[string][]byte, now time.Time) {
	fault := condition.Finding{Reason: "WaitingForCertificate", Message: fmt.Sprintf(
		"Waiting for Secret %q: create it in this namespace, with tls.crt, tls.key and ca.crt.", c.FromSecretRef.Name)}
	if from != nil {
		data, err := checkSupplied(from.Data, c, now)
		if err == nil {
			d.Leaves = append(d.Leaves, leaf{Certificate: c, Data: data})
			return
		}
		if early, ok := errors.AsType[notYetValidError](err); ok {
			d.checkAt(now, early.from)
		}
		fault = condition.Finding{Reason: "InvalidCertificate", Message: fmt.Sprintf("Secret %q cannot be used: %s.", from.Name, err)}
	}

	d.Waiting = append(d.Waiting, fault)
	if len(held) > 0 {
		d.Leaves = append(d.Leaves, leaf{Certificate: c, Data: held})
		fault.Message += fmt.Sprintf(" Secret %q keeps what it holds.", c.SecretName)
		d.Degraded = append(d.Degraded, fault)
	}
}

func (d *decision) warnOfExpiry(c v1alpha1.Certificate, end *x509.Certificate, now time.Time) {
	if end == nil {
		return
	}
	if now.Before(warnAt(end)) {
		d.checkAt(now, warnAt(end))
		return
	}
	reason, verb := "CertificateExpiring", "expires"
	if expired(end, now) {
		reason, verb = "CertificateExpired", "expired"
	}
	d.Degraded = slices.Insert(d.Degraded, 0, condition.Finding{Reason: reason, Message: fmt.Sprintf(
		"The certificate %q in Secret %q %s at %s: put a new one in Secret %q.",
		end.Subject.CommonName, c.SecretName, verb, stamp(end.NotAfter), c.FromSecretRef.Name)})
}

// checkAt brings the next check forward to the first of times that is to come.
func (d *decision) checkAt(now time.Time, times ...time.Time) {
	for _, t := range times {
		sooner := d.Status.NextCheck == nil || t.Before(d.Status.NextCheck.Time)
		if t.After(now) && sooner {
			d.Status.NextCheck = new(metav1.NewTime(t))
		}
	}
}
