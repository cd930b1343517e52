package msp

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
)

// blocks returns all of a text's PEM blocks. The decoder passes over a damaged
// one in silence, which would drop a CA or a revocation.
func blocks(text string) ([]*pem.Block, error) {
	var out []*pem.Block
	// Files that were joined may each have had a byte order mark, and no last newline.
	text = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n", "----------BEGIN", "-----\n-----BEGIN").Replace(text)
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		out = append(out, block)
	}
	switch {
	case len(out) != strings.Count(text, "-----BEGIN"):
		return nil, errors.New("has a PEM block that is damaged or cut short")
	case len(out) == 0:
		return nil, errors.New("holds no PEM in ASCII or UTF-8")
	}
	return out, nil
}

// Certificates parses one certificate or more.
func Certificates(text string) ([]*x509.Certificate, error) {
	all, err := blocks(text)
	if err != nil {
		return nil, err
	}
	var out []*x509.Certificate
	for _, block := range all {
		cert, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("holds a block %q that is not a certificate", block.Type)
		}
		out = append(out, cert)
	}
	return out, nil
}

// Encode returns certificates as PEM.
func Encode(certs ...*x509.Certificate) string {
	var b strings.Builder
	for _, cert := range certs {
		b.WriteString(encode("CERTIFICATE", cert.Raw))
	}
	return b.String()
}

func encode(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// NewKey returns a P-256 key, as PEM.
func NewKey() (string, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", err
	}
	return encodeKey(key)
}

func encodeKey(key crypto.Signer) (string, error) {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return encode("PRIVATE KEY", der), err
}

// ParseKey parses a private key. Its errors tell nothing of the content.
func ParseKey(text string) (crypto.Signer, error) {
	all, err := blocks(text)
	if err != nil {
		return nil, err
	}
	for _, block := range all {
		var key any
		switch block.Type {
		case "PRIVATE KEY":
			key, err = x509.ParsePKCS8PrivateKey(block.Bytes)
		case "EC PRIVATE KEY":
			key, err = x509.ParseECPrivateKey(block.Bytes)
		case "RSA PRIVATE KEY":
			key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
		}
		if signer, ok := key.(crypto.Signer); ok && err == nil {
			return signer, nil
		}
	}
	return nil, errors.New("holds no private key, or an encrypted one")
}

func matches(key crypto.Signer, cert *x509.Certificate) bool {
	public, ok := key.Public().(interface{ Equal(crypto.PublicKey) bool })
	return ok && public.Equal(cert.PublicKey)
}

func (c Credential) authorities() (roots, intermediates []*x509.Certificate) {
	all, _ := Certificates(c.CAs) // With none, nothing verifies.
	for _, ca := range all {
		if bytes.Equal(ca.RawIssuer, ca.RawSubject) && ca.CheckSignatureFrom(ca) == nil {
			roots = append(roots, ca)
		} else {
			intermediates = append(intermediates, ca)
		}
	}
	return roots, intermediates
}
