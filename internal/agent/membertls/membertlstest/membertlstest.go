// Package membertlstest calls an agent's server as a member and as strangers.
// Only tests import it.
package membertlstest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A Cluster is a stand-in for a CertificateSet: a CA and its member certificate.
type Cluster struct {
	t      *testing.T
	name   string
	ca     tls.Certificate
	member tls.Certificate
}

// New returns a cluster whose members have the given DNS name.
func New(t *testing.T, name string) *Cluster {
	t.Helper()
	c := &Cluster{t: t, name: name}
	// Every cluster's CA has one name, so that only its key tells it apart.
	c.ca = c.issue(func(ca *x509.Certificate) {
		ca.Subject.CommonName, ca.DNSNames, ca.ExtKeyUsage, ca.IsCA, ca.BasicConstraintsValid = "ca", nil, nil, true, true
	})
	c.member = c.issue(func(*x509.Certificate) {})
	return c
}

// issue signs a member's certificate, as edit leaves it.
func (c *Cluster) issue(edit func(*x509.Certificate)) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	c.must(err)
	cert := &x509.Certificate{
		Subject: pkix.Name{CommonName: c.name}, DNSNames: []string{c.name}, NotAfter: time.Now().Add(time.Hour),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	edit(cert)
	parent, signer := c.ca.Leaf, c.ca.PrivateKey
	if parent == nil {
		parent, signer = cert, key
	}
	der, err := x509.CreateCertificate(rand.Reader, cert, parent, key.Public(), signer)
	c.must(err)
	leaf, err := x509.ParseCertificate(der)
	c.must(err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

// Mount writes the member certificate as the kubelet shows its Secret.
func (c *Cluster) Mount(dir string) {
	key, err := x509.MarshalPKCS8PrivateKey(c.member.PrivateKey)
	c.must(errors.Join(err, os.MkdirAll(dir, 0o700)))
	for file, block := range map[string]*pem.Block{
		"tls.crt": {Type: "CERTIFICATE", Bytes: c.member.Leaf.Raw},
		"tls.key": {Type: "PRIVATE KEY", Bytes: key},
		"ca.crt":  {Type: "CERTIFICATE", Bytes: c.ca.Leaf.Raw},
	} {
		c.must(os.WriteFile(filepath.Join(dir, file), pem.EncodeToMemory(block), 0o600))
	}
}

// Serve runs a TLS server on loopback until the test ends, and returns its address.
func (c *Cluster) Serve(srv *http.Server) string {
	l, err := new(net.ListenConfig).Listen(c.t.Context(), "tcp", "127.0.0.1:0")
	c.must(err)
	go func() { _ = srv.ServeTLS(l, "", "") }()
	c.t.Cleanup(func() { _ = srv.Close() })
	return l.Addr().String()
}

// WantMembersOnly checks that each route, such as "GET /v1/status", is served to
// a member, and that everybody else fails in the handshake.
func (c *Cluster) WantMembersOnly(address string, routes ...string) {
	c.t.Helper()
	strangers := map[string]tls.Certificate{
		"no certificate":           {},
		"another cluster's member": New(c.t, c.name).member,
		"another name":             c.issue(func(cert *x509.Certificate) { cert.DNSNames = []string{"orders"} }),
		"the name as a subject":    c.issue(func(cert *x509.Certificate) { cert.DNSNames = nil }),
		"an expired member":        c.issue(func(cert *x509.Certificate) { cert.NotAfter = time.Now().Add(-time.Hour) }),
		// An owner may add any name to the certificate that clients see.
		"the engine's certificate": c.issue(func(cert *x509.Certificate) { cert.ExtKeyUsage = cert.ExtKeyUsage[:1] }),
	}
	for _, route := range routes {
		if status, err := c.call("https://"+address, route, c.member); err != nil || status == http.StatusNotFound || status == http.StatusMethodNotAllowed {
			c.t.Errorf("%s as a member: got %d, %v", route, status, err)
		}
		for who, cert := range strangers {
			if status, err := c.call("https://"+address, route, cert); err == nil {
				c.t.Errorf("%s with %s: got %d, want no answer", route, who, status)
			}
		}
		// Go's server answers so before it hangs up.
		if status, err := c.call("http://"+address, route, tls.Certificate{}); err == nil && status != http.StatusBadRequest {
			c.t.Errorf("%s with no TLS: got %d", route, status)
		}
	}
}

// Admits reports whether the server at an address answers this cluster's member.
func (c *Cluster) Admits(address string) bool {
	_, err := c.call("https://"+address, "GET /", c.member)
	return err == nil
}

func (c *Cluster) call(base, route string, cert tls.Certificate) (int, error) {
	transport := &http.Transport{ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{
		// Only the server is to refuse. Go would hold back a certificate that it does not ask for.
		InsecureSkipVerify:   true,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &cert, nil },
	}}
	defer transport.CloseIdleConnections()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(c.t.Context(), method, base+path, nil)
	c.must(err)
	rsp, err := transport.RoundTrip(req)
	if err != nil {
		return 0, err
	}
	_ = rsp.Body.Close()
	return rsp.StatusCode, nil
}

func (c *Cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}
