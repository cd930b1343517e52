package msp

import (
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
)

// The keys of a Secret that holds a supplied identity.
const (
	KeySignCert = "sign.crt"
	KeySignKey  = "sign.key"
	KeyCA       = "ca.crt"
	KeyTLSCert  = "tls.crt"
	KeyTLSKey   = "tls.key"
	KeyTLSCA    = "tlsca.crt"
	KeyAdmins   = "admin.crt"
	KeyCRLs     = "crl.pem"
)

// maxSuppliedBytes leaves room in one Secret for the identity before.
const maxSuppliedBytes = 256 << 10

// FromSecret reads a supplied identity. The result is the same however the files
// were saved. It has yet to be checked.
func FromSecret(data map[string][]byte) (Identity, error) {
	var id Identity
	var err error
	if id.Sign, err = credential(data, KeySignCert, KeySignKey, KeyCA); err != nil {
		return id, err
	}
	if _, isRSA := id.Sign.Leaf().PublicKey.(*rsa.PublicKey); isRSA {
		return id, fmt.Errorf("%s has an RSA key, with which Fabric does not sign: use ECDSA", KeySignCert)
	}
	tlsCA := KeyTLSCA
	if _, ok := data[tlsCA]; !ok {
		tlsCA = KeyCA
	}
	if id.TLS, err = credential(data, KeyTLSCert, KeyTLSKey, tlsCA); err != nil {
		return id, err
	}
	if text, ok := data[KeyAdmins]; ok {
		admins, err := Certificates(string(text))
		if err != nil {
			return id, fmt.Errorf("%s %w", KeyAdmins, err)
		}
		id.Admins = Encode(admins...)
	}
	if text, ok := data[KeyCRLs]; ok {
		if id.CRLs, err = revocations(string(text), id.Sign.Leaf()); err != nil {
			return id, fmt.Errorf("%s %w", KeyCRLs, err)
		}
	}
	if len(id.Sign.CAs)+len(id.TLS.CAs)+len(id.Admins)+len(id.CRLs) > maxSuppliedBytes {
		return id, fmt.Errorf("its CAs, admins and revocation lists come to more than %d KiB", maxSuppliedBytes>>10)
	}
	return id, nil
}

func credential(data map[string][]byte, certKey, keyKey, caKey string) (Credential, error) {
	for _, name := range []string{certKey, keyKey, caKey} {
		if len(data[name]) == 0 {
			return Credential{}, fmt.Errorf("the key %s is missing or empty", name)
		}
	}
	chain, err := Certificates(string(data[certKey]))
	if err != nil {
		return Credential{}, fmt.Errorf("%s %w", certKey, err)
	}
	cas, err := Certificates(string(data[caKey]))
	if err != nil {
		return Credential{}, fmt.Errorf("%s %w", caKey, err)
	}
	key, err := ParseKey(string(data[keyKey]))
	if err != nil {
		return Credential{}, fmt.Errorf("%s %w", keyKey, err)
	}
	// A certificate often comes with its chain.
	for _, ca := range chain[1:] {
		if !slices.ContainsFunc(cas, ca.Equal) {
			cas = append(cas, ca)
		}
	}
	c := Credential{Cert: Encode(chain[0]), CAs: Encode(cas...)}
	c.Key, err = encodeKey(key)
	return c, err
}

func revocations(text string, own *x509.Certificate) (string, error) {
	all, err := blocks(text)
	if err != nil {
		return "", err
	}
	var out string
	for _, block := range all {
		list, err := x509.ParseRevocationList(block.Bytes)
		if err != nil {
			return "", fmt.Errorf("holds a block %q that is not a revocation list", block.Type)
		}
		if slices.Equal(list.RawIssuer, own.RawIssuer) &&
			slices.ContainsFunc(list.RevokedCertificateEntries, func(e x509.RevocationListEntry) bool { return e.SerialNumber.Cmp(own.SerialNumber) == 0 }) {
			return "", errors.New("revokes the signing certificate")
		}
		out += encode("X509 CRL", block.Bytes)
	}
	return out, nil
}
