package catest

import (
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/engine/fabric/msp"
)

// An Authority signs certificates.
type Authority struct {
	Cert *x509.Certificate
	Key  crypto.Signer
	// Chain is its certificate and those above, as PEM.
	Chain string
}

// A Subject describes a certificate.
type Subject struct {
	Name, OU string
	TLS      bool
	Hosts    []string
	NotAfter time.Time
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// NewAuthority returns a root that is a year old or, given a parent, an intermediate.
func NewAuthority(parent *Authority) *Authority {
	a := &Authority{Key: must(msp.ParseKey(must(msp.NewKey())))}
	a.Cert = &x509.Certificate{
		Subject: pkix.Name{CommonName: "ca-" + rand.Text()}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign, NotBefore: time.Now().AddDate(-1, 0, 0), NotAfter: time.Now().AddDate(10, 0, 0),
	}
	if parent == nil {
		parent = a
	}
	a.Cert = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, a.Cert, parent.Cert, a.Key.Public(), parent.Key))))
	a.Chain = msp.Encode(a.Cert) + parent.Chain
	return a
}

// Sign returns a certificate as PEM. Like the real CA's, it is valid from when the
// CA's own is, and for no longer.
func (a *Authority) Sign(key crypto.PublicKey, s Subject) string {
	cert := &x509.Certificate{
		Subject: pkix.Name{CommonName: s.Name, OrganizationalUnit: []string{s.OU}}, KeyUsage: x509.KeyUsageDigitalSignature, BasicConstraintsValid: true,
		NotBefore: a.Cert.NotBefore, NotAfter: slices.MinFunc([]time.Time{s.NotAfter, a.Cert.NotAfter}, time.Time.Compare),
	}
	if s.TLS {
		cert.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	}
	for _, host := range s.Hosts {
		if ip := net.ParseIP(host); ip != nil {
			cert.IPAddresses = append(cert.IPAddresses, ip)
		} else {
			cert.DNSNames = append(cert.DNSNames, host)
		}
	}
	return msp.Encode(must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, cert, a.Cert, key, a.Key)))))
}

// Issue returns a certificate with a new key.
func (a *Authority) Issue(s Subject) msp.Credential {
	key := must(msp.NewKey())
	return msp.Credential{Cert: a.Sign(must(msp.ParseKey(key)).Public(), s), Key: key, CAs: a.Chain}
}

// Identity returns that of a peer.
func (a *Authority) Identity(name string, notAfter time.Time, hosts ...string) msp.Identity {
	return msp.Identity{
		Sign: a.Issue(Subject{Name: name, OU: "peer", NotAfter: notAfter}),
		TLS:  a.Issue(Subject{Name: name, OU: "peer", NotAfter: notAfter, TLS: true, Hosts: hosts}),
	}
}

// SecretData returns an identity as a user supplies it.
func SecretData(id msp.Identity) map[string][]byte {
	return map[string][]byte{
		msp.KeySignCert: []byte(id.Sign.Cert), msp.KeySignKey: []byte(id.Sign.Key), msp.KeyCA: []byte(id.Sign.CAs),
		msp.KeyTLSCert: []byte(id.TLS.Cert), msp.KeyTLSKey: []byte(id.TLS.Key), msp.KeyTLSCA: []byte(id.TLS.CAs),
	}
}
