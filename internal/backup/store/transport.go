package store

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// silence is how long a connection may move nothing.
	silence = 30 * time.Second
	// Attempts is how often a request is made before its error counts.
	Attempts = 3
)

// Transport returns the way to a bucket's server. ca is as in a Bucket, and dial as for OpenBucket.
func Transport(endpoint, ca string, dial Dial) (*http.Transport, error) {
	secure := strings.HasPrefix(endpoint, "https:")
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, fmt.Errorf("cannot set up HTTP: %w", err)
	}
	if dial == nil {
		dial = (&net.Dialer{Timeout: 5 * time.Second}).DialContext
	} else {
		transport.Proxy = nil
	}
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		c, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatient{c}, nil
	}
	if secure {
		transport.RegisterProtocol("http", noPlainHTTP{})
	}
	if secure && ca != "" {
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(ca)) {
			return nil, errors.New("caSecretRef holds no PEM certificate")
		}
	}
	return transport, nil
}

// IssuerClient calls a token service. That may have a public certificate where the bucket has a private one.
func IssuerClient(ca string) *http.Client {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM([]byte(ca))
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}
	transport.RegisterProtocol("http", noPlainHTTP{})
	return &http.Client{Timeout: silence, Transport: transport}
}

// noPlainHTTP keeps a redirect, or an upload's address, from taking data and tokens out of TLS.
type noPlainHTTP struct{}

func (noPlainHTTP) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		_ = r.Body.Close() // As any RoundTripper must.
	}
	return nil, errors.New("it refers to an address with no TLS, at " + r.URL.Host)
}

// An impatient connection fails when it stalls. A deadline for the whole of a
// request would have to guess its size and the link's speed.
type impatient struct{ net.Conn }

func (c impatient) Read(b []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(silence)) // The read reports a closed one.
	return c.Conn.Read(b)
}

func (c impatient) Write(b []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(silence))
	return c.Conn.Write(b)
}

// NetworkCause leaves URLs and ports out of an error. They would make each attempt's message new, and a URL may hold a key.
func NetworkCause(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if e, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the name " + e.Name + " does not resolve")
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return errors.New("the server does not answer")
	}
	if e, ok := errors.AsType[*net.OpError](err); ok {
		return e.Err
	}
	return err
}
