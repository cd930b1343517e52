package certificate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// skew is how far certificates are backdated, for peers whose clock is behind.
const skew = 5 * time.Minute

// maxCommonName is X.509's limit.
const maxCommonName = 64

// newCA gives every CA of a set the same subject, because some servers refuse
// to reload a certificate whose issuer has another name. Verifiers tell them
// apart by key identifier. The organization keeps it from being a leaf's.
func newCA(name string, now time.Time, life time.Duration) (*pair, error) {
	return sign(&x509.Certificate{
		Subject:               pkix.Name{Organization: []string{"Holdfast"}, CommonName: name[:min(len(name), maxCommonName)]},
		NotBefore:             now.Add(-skew),
		NotAfter:              now.Add(life),
		KeyUsage:              x509.KeyUsageCertSign,
		BasicConstraintsValid: true,
		IsCA:                  true,
		MaxPathLenZero:        true,
	}, nil)
}

func newLeaf(c v1alpha1.Certificate, ca *pair, now time.Time, life time.Duration) (*pair, error) {
	t := leafTemplate(c)
	t.NotBefore, t.NotAfter = now.Add(-skew), earliest(now.Add(life), ca.cert.NotAfter)
	return sign(t, ca)
}

func leafTemplate(c v1alpha1.Certificate) *x509.Certificate {
	t := &x509.Certificate{
		Subject:               pkix.Name{CommonName: c.CommonName},
		DNSNames:              sets.List(sets.New(c.DNSNames...)),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		BasicConstraintsValid: true,
	}
	for _, ip := range sets.List(sets.New(c.IPAddresses...)) {
		t.IPAddresses = append(t.IPAddresses, net.ParseIP(ip))
	}
	for _, u := range usages(c) {
		t.ExtKeyUsage = append(t.ExtKeyUsage, extKeyUsages[u])
	}
	return t
}

var extKeyUsages = map[v1alpha1.CertificateUsage]x509.ExtKeyUsage{
	v1alpha1.UsageServer: x509.ExtKeyUsageServerAuth,
	v1alpha1.UsageClient: x509.ExtKeyUsageClientAuth,
}

func usages(c v1alpha1.Certificate) []v1alpha1.CertificateUsage {
	if len(c.Usages) == 0 {
		return []v1alpha1.CertificateUsage{v1alpha1.UsageServer}
	}
	return slices.Sorted(slices.Values(c.Usages))
}

// describes reports whether cert has the names and usages that c asks for.
func describes(c v1alpha1.Certificate, cert *x509.Certificate) bool {
	t := leafTemplate(c)
	sameHosts := slices.Equal(cert.DNSNames, t.DNSNames) && slices.EqualFunc(cert.IPAddresses, t.IPAddresses, net.IP.Equal)
	return cert.Subject.String() == t.Subject.String() && sameHosts && slices.Equal(cert.ExtKeyUsage, t.ExtKeyUsage)
}

// sign gives template a new key. With no ca, that key signs it.
func sign(template *x509.Certificate, ca *pair) (*pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("cannot generate a key: %w", err)
	}
	if ca == nil {
		ca = &pair{cert: template, key: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, ca.cert, key.Public(), ca.key)
	if err != nil {
		return nil, fmt.Errorf("cannot sign a certificate for %q: %w", template.Subject.CommonName, err)
	}
	cert, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, fmt.Errorf("cannot read the new certificate for %q: %w", template.Subject.CommonName, err)
	}
	return &pair{cert: cert, key: key}, nil
}

func issuedAt(c *x509.Certificate) time.Time { return c.NotBefore.Add(skew) }

// renewAt is two thirds through c's life, or through wanted if that is shorter.
func renewAt(c *x509.Certificate, wanted time.Duration) time.Time {
	life := min(c.NotAfter.Sub(issuedAt(c)), wanted)
	return issuedAt(c).Add(life / 3 * 2).Truncate(time.Second)
}

func expired(c *x509.Certificate, now time.Time) bool { return !now.Before(c.NotAfter) }

func validAt(c *x509.Certificate, now time.Time) bool {
	return !now.Before(c.NotBefore) && !expired(c, now)
}

func earliest(first time.Time, more ...time.Time) time.Time {
	return slices.MinFunc(append(more, first), time.Time.Compare)
}
