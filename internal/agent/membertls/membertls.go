// Package membertls secures the connections between the holders of a cluster's
// member certificate: its agents and the provider. It knows no engine.
package membertls

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Config returns the configuration for either end of a connection. name is the
// certificate's DNS name.
func Config(name string, cert, key, ca []byte) (*tls.Config, error) {
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("cannot load the member certificate: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(ca) {
		return nil, errors.New("ca.crt of the member certificate holds no certificate")
	}
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		NextProtos:   []string{"h2"},
		Certificates: []tls.Certificate{pair},
		ServerName:   name,
		RootCAs:      pool,
		ClientCAs:    pool,
		ClientAuth:   tls.RequireAndVerifyClientCert,
		VerifyConnection: func(cs tls.ConnectionState) error {
			// The same CA signs the certificate that the engine shows to clients.
			return cs.PeerCertificates[0].VerifyHostname(name)
		},
	}, nil
}

// FromDir is Config for a mounted Secret.
func FromDir(name, dir string) (*tls.Config, error) {
	cert, err1 := os.ReadFile(filepath.Join(dir, "tls.crt"))
	key, err2 := os.ReadFile(filepath.Join(dir, "tls.key"))
	ca, err3 := os.ReadFile(filepath.Join(dir, "ca.crt"))
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, fmt.Errorf("cannot read the member certificate: %w", err)
	}
	return Config(name, cert, key, ca)
}

// Server is FromDir at each connection, so that a renewal needs no restart.
func Server(name, dir string) *tls.Config {
	return &tls.Config{
		MinVersion:         tls.VersionTLS13,
		GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return FromDir(name, dir) },
	}
}
