package certificate

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/util/keyutil"
)

// A pair is a certificate and its private key.
type pair struct {
	cert *x509.Certificate
	key  crypto.Signer
}

var pemBlock = regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]+-----.*?-----END [A-Z0-9 ]+-----`)

// blocks reads PEM as people save it. pem.Decode alone skips a block after a
// byte order mark, and both of two files that were joined with no line break.
func blocks(data []byte) []*pem.Block {
	var out []*pem.Block
	for _, text := range pemBlock.FindAll(data, -1) {
		if b, _ := pem.Decode(text); b != nil {
			out = append(out, b)
		}
	}
	return out
}

// decodeCertificates and decodeKey word their errors to follow the name of a
// Secret's key. They never quote its value.
func decodeCertificates(data []byte) ([]*x509.Certificate, error) {
	var out []*x509.Certificate
	for _, b := range blocks(data) {
		if b.Type != "CERTIFICATE" {
			continue
		}
		c, err := x509.ParseCertificate(b.Bytes)
		if err != nil {
			return nil, fmt.Errorf("has a certificate that cannot be read (%w)", err)
		}
		out = append(out, c)
	}
	if len(out) == 0 {
		return nil, errors.New(`holds no certificate: it needs PEM, starting with "-----BEGIN CERTIFICATE-----"`)
	}
	return out, nil
}

func decodeKey(data []byte) (crypto.Signer, error) {
	for _, b := range blocks(data) {
		if b.Type == "ENCRYPTED PRIVATE KEY" || strings.Contains(b.Headers["Proc-Type"], "ENCRYPTED") {
			return nil, errors.New("is encrypted: remove its passphrase with `openssl pkey`")
		}
		key, err := keyutil.ParsePrivateKeyPEM(pem.EncodeToMemory(b))
		if signer, ok := key.(crypto.Signer); ok && err == nil {
			return signer, nil
		}
	}
	return nil, errors.New("holds no private key: it needs an RSA, ECDSA or Ed25519 key as PEM")
}

// decodePair returns the key with its certificate, wherever in a chain that is,
// and the whole chain.
func decodePair(data map[string][]byte, certName, keyName string) (*pair, []*x509.Certificate, error) {
	chain, err := decodeCertificates(data[certName])
	if err != nil {
		return nil, nil, fmt.Errorf("%s %w", certName, err)
	}
	key, err := decodeKey(data[keyName])
	if err != nil {
		return nil, nil, fmt.Errorf("%s %w", keyName, err)
	}
	i := slices.IndexFunc(chain, func(c *x509.Certificate) bool {
		public, ok := c.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
		return ok && public.Equal(key.Public())
	})
	if i < 0 {
		return nil, nil, fmt.Errorf("%s is not the key of any certificate in %s", keyName, certName)
	}
	return &pair{cert: chain[i], key: key}, chain, nil
}

func encodeCertificates(certs ...*x509.Certificate) []byte {
	var out bytes.Buffer
	for _, c := range certs {
		out.Write(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Raw}))
	}
	return out.Bytes()
}

func encodeKey(key crypto.Signer) ([]byte, error) {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, fmt.Errorf("cannot encode a private key: %w", err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), nil
}
