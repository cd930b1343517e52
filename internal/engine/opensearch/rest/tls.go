package rest

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
)

var errStranger = errors.New("its certificate is not the cluster's")

// TLS returns the configuration for calling a node as its admin. admin and
// server are the data of two kubernetes.io/tls Secrets: the admin certificate,
// and the certificate that the nodes serve.
//
// A node is called by its pod's address, which no certificate names. So it must
// show one from the server's CA that shares a name with the server's, as an
// earlier or a later issue of it does.
func TLS(admin, server map[string][]byte) (*tls.Config, error) {
	pair, err := tls.X509KeyPair(admin["tls.crt"], admin["tls.key"])
	if err != nil {
		return nil, fmt.Errorf("the admin certificate has not been issued: %w", err)
	}
	roots := x509.NewCertPool()
	block, _ := pem.Decode(server["tls.crt"])
	if block == nil || !roots.AppendCertsFromPEM(server["ca.crt"]) {
		return nil, errors.New("the server certificate has not been issued")
	}
	issued, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil, fmt.Errorf("the server certificate cannot be read: %w", err)
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		// Go would hold the certificate back from a node that names other CAs.
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil },
		InsecureSkipVerify:   true, // VerifyConnection takes its place.
		VerifyConnection:     func(s tls.ConnectionState) error { return verify(s.PeerCertificates, issued, roots) },
	}, nil
}

func verify(chain []*x509.Certificate, issued *x509.Certificate, roots *x509.CertPool) error {
	leaf, intermediates := chain[0], x509.NewCertPool()
	for _, c := range chain[1:] {
		intermediates.AddCert(c)
	}
	if _, err := leaf.Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates}); err != nil {
		return errors.Join(errStranger, err)
	}
	if !leaf.Equal(issued) && !slices.ContainsFunc(leaf.DNSNames, func(name string) bool { return slices.Contains(issued.DNSNames, name) }) {
		return errStranger
	}
	return nil
}
