package ca

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"strings"

	"holdfast.dev/holdfast/internal/engine/fabric/msp"
)

// csr leaves the hosts to the message, and the OUs to the CA.
func (r Request) csr() (string, error) {
	key, err := msp.ParseKey(r.Key)
	if err != nil {
		return "", fmt.Errorf("the stored key %w", err)
	}
	der, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: pkix.Name{CommonName: r.ID}}, key)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: der})), err
}

// token proves to the CA that the holder of a certificate sends this very request.
func token(with msp.Credential, req *http.Request, body []byte) (string, error) {
	signer, _ := msp.ParseKey(with.Key)
	key, ok := signer.(*ecdsa.PrivateKey)
	if !ok {
		return "", errors.New("the present certificate has no ECDSA key")
	}
	b64 := base64.StdEncoding.EncodeToString
	cert := b64([]byte(with.Cert))
	digest := sha256.Sum256([]byte(strings.Join([]string{req.Method, b64([]byte(req.URL.RequestURI())), b64(body), cert}, ".")))
	r, s, err := ecdsa.Sign(rand.Reader, key, digest[:])
	if err != nil {
		return "", err
	}
	// Of the two values of S that verify, Fabric takes only the lower.
	if other := new(big.Int).Sub(key.Params().N, s); other.Cmp(s) < 0 {
		s = other
	}
	signature, err := asn1.Marshal(struct{ R, S *big.Int }{r, s})
	return cert + "." + b64(signature), err
}
