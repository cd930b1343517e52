// Package msp is a peer's identity: its certificates and keys, the checks that
// they must pass, and the files that the peer reads. It knows neither Kubernetes
// nor where an identity comes from.
package msp

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Credential is a certificate, its key and the CAs above it, all as PEM.
type Credential struct {
	Cert string `json:"cert"`
	Key  string `json:"key"`
	CAs  string `json:"cas"`
}

// An Identity is all that a peer needs to sign and to be reached.
type Identity struct {
	Sign Credential `json:"sign"`
	TLS  Credential `json:"tls"`
	// Admins and CRLs are PEM.
	Admins string `json:"admins,omitempty"`
	CRLs   string `json:"crls,omitempty"`
}

// ID tells identities apart by their public parts.
func (id Identity) ID() string {
	sum := sha256.Sum256([]byte(strings.Join([]string{id.Sign.Cert, id.Sign.CAs, id.TLS.Cert, id.TLS.CAs, id.Admins, id.CRLs}, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// Leaf returns the certificate, or an empty one, long expired, if there is none.
func (c Credential) Leaf() *x509.Certificate {
	if certs, err := Certificates(c.Cert); err == nil {
		return certs[0]
	}
	return &x509.Certificate{}
}

// NotAfter is when the first of the two certificates expires.
func (id Identity) NotAfter() time.Time {
	return slices.MinFunc([]time.Time{id.Sign.Leaf().NotAfter, id.TLS.Leaf().NotAfter}, time.Time.Compare)
}

// Lacks returns the hosts for which the TLS certificate is not valid.
func (id Identity) Lacks(hosts []string) []string {
	leaf := id.TLS.Leaf()
	return slices.DeleteFunc(slices.Clone(hosts), func(h string) bool { return leaf.VerifyHostname(h) == nil })
}

// isPeer reports whether the organisation tells roles apart by their OU.
func (id Identity) isPeer() bool {
	return slices.Contains(id.Sign.Leaf().Subject.OrganizationalUnit, "peer")
}

// Check says why a peer could not do its job with the identity.
func (id Identity) Check(now time.Time, hosts []string) error {
	if err := id.Sign.check(now, x509.ExtKeyUsageAny); err != nil {
		return fmt.Errorf("the signing certificate %w", err)
	}
	if !id.isPeer() && id.Admins == "" {
		return fmt.Errorf("the signing certificate has the OUs %q, and not peer: register the identity with the type peer", id.Sign.Leaf().Subject.OrganizationalUnit)
	}
	// The peer is a client too, of orderers and of other peers.
	for _, usage := range []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth} {
		if err := id.TLS.check(now, usage); err != nil {
			return fmt.Errorf("the TLS certificate %w", err)
		}
	}
	if lacking := id.Lacks(hosts); len(lacking) > 0 {
		return fmt.Errorf("the TLS certificate is not valid for %s", strings.Join(lacking, ", "))
	}
	return nil
}

// clockSkew is how far ahead a CA's clock may be.
const clockSkew = 5 * time.Minute

func (c Credential) check(now time.Time, usage x509.ExtKeyUsage) error {
	leaf := c.Leaf()
	key, err := ParseKey(c.Key)
	switch {
	case err != nil:
		return fmt.Errorf("has a key that %w", err)
	case !matches(key, leaf):
		return errors.New("is not that of its key")
	case leaf.IsCA:
		return errors.New("is a CA's")
	case now.After(leaf.NotAfter):
		return fmt.Errorf("expired at %s", leaf.NotAfter.UTC().Format(time.RFC3339))
	case now.Add(clockSkew).Before(leaf.NotBefore):
		return fmt.Errorf("is not valid before %s", leaf.NotBefore.UTC().Format(time.RFC3339))
	}
	opts := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{usage}}
	opts.CurrentTime = slices.MaxFunc([]time.Time{now, leaf.NotBefore}, time.Time.Compare)
	roots, intermediates := c.authorities()
	for _, ca := range roots {
		opts.Roots.AddCert(ca)
	}
	for _, ca := range intermediates {
		opts.Intermediates.AddCert(ca)
	}
	_, err = leaf.Verify(opts)
	switch invalid, _ := errors.AsType[x509.CertificateInvalidError](err); {
	case err == nil:
		return nil
	case invalid.Reason == x509.IncompatibleUsage:
		return errors.New("must be for both server and client authentication")
	case invalid.Reason == x509.Expired:
		// The error has the present time in it, which would keep status busy.
		return errors.New("has a CA that has expired, or is not valid yet")
	}
	return fmt.Errorf("does not lead to one of its root CAs: %w", err)
}
