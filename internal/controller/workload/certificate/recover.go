package certificate

import (
	"crypto/x509"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
)

// annotationReplace, on the CA's Secret, has the CA replaced at once. It goes in
// the same write.
const annotationReplace = "holdfast.dev/replace"

// storedAuthority reads the CA's Secret or, if that has no signer, its spare.
func (s snapshot) storedAuthority() (a authority, fromSpare bool) {
	a = readAuthority(s.secrets[s.caName])
	if spare := readAuthority(s.writer.Spare(s.secrets, s.caName)); a.signer == nil && spare.signer != nil {
		return spare, true
	}
	return a, false
}

func (s snapshot) asksForNewCA() bool {
	ca := s.secrets[s.caName]
	return ca != nil && ca.Annotations[annotationReplace] == "true"
}

// lostCA returns the CA that signed the certificates in use, if any. It is for
// when that CA's key is nowhere, and clients still trust nothing else.
func (s snapshot) lostCA(now time.Time) *x509.Certificate {
	for _, c := range s.certificates {
		held := s.secrets[c.SecretName]
		if c.FromSecretRef != nil || held == nil || !s.writer.Owner.Owns(held) {
			continue
		}
		// What cannot be read has no certificates.
		chain, _ := decodeCertificates(held.Data[corev1.TLSCertKey])
		trusted, _ := decodeCertificates(held.Data[wellknown.KeyCA])
		for _, ca := range trusted {
			if len(chain) == 1 && validAt(ca, now) && chain[0].CheckSignatureFrom(ca) == nil {
				return ca
			}
		}
	}
	return nil
}

// signedByLostCA reports whether a certificate is one to keep for as long as can be.
func (a authority) signedByLostCA(c *x509.Certificate) bool {
	return a.previousLost && c.CheckSignatureFrom(a.previous) == nil
}

func caKeyLost(secretName string, due time.Time) condition.Finding {
	return condition.Finding{Reason: "CAKeyLost", Message: fmt.Sprintf(
		"The CA's key was lost, and a new CA signs the certificate in Secret %q from %s. Before then, give the new ca.crt to each client that keeps a copy.",
		secretName, stamp(due))}
}
