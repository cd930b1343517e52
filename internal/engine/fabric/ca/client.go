// Package ca is a client of the Fabric CA's enrolment API. It stores nothing and
// repeats nothing.
package ca

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"holdfast.dev/holdfast/internal/agent/redact"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
)

const (
	timeout        = 15 * time.Second
	maxAnswerBytes = 128 << 10
)

// ErrNoAnswer is for a request that was sent, and that the CA may have acted on.
var ErrNoAnswer = errors.New("no answer from a Fabric CA")

// An Error is the CA's own refusal.
type Error struct {
	Status  int    `json:"-"`
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string {
	return fmt.Sprintf("the CA answered %.200q (code %d)", e.Message, e.Code)
}

// Denied reports whether err is a CA's refusal of a password or a certificate.
func Denied(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == http.StatusUnauthorized
}

// A Client calls one CA of a server.
type Client struct {
	URL, CAName string
	// Trust holds what the server's certificate is verified with.
	Trust []*x509.Certificate
	Dial  func(ctx context.Context, network, address string) (net.Conn, error)
}

// A Request asks for a certificate.
type Request struct {
	// ID is the enrolment ID, and Key the private key as PEM, which is not sent.
	ID, Key string
	Profile string
	Hosts   []string
}

type message struct {
	CAName  string   `json:"caname,omitempty"`
	CSR     string   `json:"certificate_request,omitempty"`
	Profile string   `json:"profile,omitempty"`
	Hosts   []string `json:"hosts,omitempty"`
}

type info struct {
	CAChain []byte `json:"CAChain"`
}

// Ping shows that the CA exists and answers, with no credentials.
func (c Client) Ping(ctx context.Context) error {
	return c.call(ctx, "cainfo", message{CAName: c.CAName}, &info{}, func(*http.Request, []byte) error { return nil })
}

// Enroll asks with a password. The CA counts each wrong one against the identity.
func (c Client) Enroll(ctx context.Context, r Request, password string) (msp.Credential, error) {
	issued, err := c.issue(ctx, "enroll", r, func(req *http.Request, _ []byte) error {
		req.SetBasicAuth(r.ID, password)
		return nil
	})
	if e, ok := errors.AsType[*Error](err); ok {
		// The pair is what the header holds.
		e.Message = redact.Text(e.Message, password, r.ID+":"+password)
	}
	return issued, err
}

// Reenroll asks with a certificate that the CA issued to the same identity.
func (c Client) Reenroll(ctx context.Context, r Request, with msp.Credential) (msp.Credential, error) {
	return c.issue(ctx, "reenroll", r, func(req *http.Request, body []byte) error {
		t, err := token(with, req, body)
		req.Header.Set("Authorization", t)
		return err
	})
}

func (c Client) issue(ctx context.Context, verb string, r Request, authorize func(*http.Request, []byte) error) (msp.Credential, error) {
	csr, err := r.csr()
	if err != nil {
		return msp.Credential{}, err
	}
	var result struct {
		Cert       []byte `json:"Cert"`
		ServerInfo info   `json:"ServerInfo"`
	}
	if err := c.call(ctx, verb, message{CAName: c.CAName, CSR: csr, Profile: r.Profile, Hosts: r.Hosts}, &result, authorize); err != nil {
		return msp.Credential{}, err
	}
	cert, err := msp.Certificates(string(result.Cert))
	if err != nil {
		return msp.Credential{}, fmt.Errorf("the certificate in the CA's answer %w", err)
	}
	chain, err := msp.Certificates(string(result.ServerInfo.CAChain))
	if err != nil {
		return msp.Credential{}, fmt.Errorf("the chain in the CA's answer %w", err)
	}
	return msp.Credential{Cert: msp.Encode(cert[0]), Key: r.Key, CAs: msp.Encode(chain...)}, nil
}

func (c Client) call(ctx context.Context, verb string, m message, result any, authorize func(*http.Request, []byte) error) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	var connected atomic.Bool
	ctx, cancel := context.WithTimeout(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}), timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(c.URL, "/")+"/api/v1/"+verb, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if err := authorize(req, body); err != nil {
		return err
	}

	rsp, err := c.client().Do(req)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	switch {
	case err != nil && connected.Load():
		return fmt.Errorf("%w: %w", ErrNoAnswer, err)
	case err != nil:
		return err
	}
	defer rsp.Body.Close()

	// A refusal has a result too, of another type.
	var answer struct {
		Success bool            `json:"success"`
		Result  json.RawMessage `json:"result"`
		Errors  []Error         `json:"errors"`
	}
	switch err := json.NewDecoder(io.LimitReader(rsp.Body, maxAnswerBytes)).Decode(&answer); {
	case err == nil && len(answer.Errors) > 0:
		answer.Errors[0].Status = rsp.StatusCode
		return &answer.Errors[0]
	case err != nil || !answer.Success || json.Unmarshal(answer.Result, result) != nil:
		// The body of whatever else answers is not passed on.
		return fmt.Errorf("%w: HTTP status %d", ErrNoAnswer, rsp.StatusCode)
	}
	return nil
}

// client uses no proxy, follows no redirect and reuses no connection, on which
// the transport might send a request twice.
func (c Client) client() *http.Client {
	roots := x509.NewCertPool()
	for _, cert := range c.Trust {
		roots.AddCert(cert)
	}
	return &http.Client{
		Transport:     &http.Transport{DialContext: c.Dial, DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
