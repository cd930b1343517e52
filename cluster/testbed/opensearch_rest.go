package testbed

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// A REST is a client of a cluster that verifies its certificate. It shares no
// code with the provider's, whose work it checks.
type REST struct {
	// Username, if there is one, and Password are sent with each request.
	Username, Password string
	// Address is where it connects.
	Address string

	http *http.Client
}

// NewREST returns a client with the address, CA and account of a connection Secret.
func NewREST(l Login, certificates ...tls.Certificate) REST {
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM([]byte(l[wellknown.KeyCA]))
	return REST{
		Username: l[wellknown.KeyUsername], Password: l[wellknown.KeyPassword], Address: net.JoinHostPort(l[wellknown.KeyHost], l[wellknown.KeyPort]),
		http: &http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{
			DialContext:     (&net.Dialer{Timeout: time.Second}).DialContext,
			TLSClientConfig: &tls.Config{RootCAs: pool, ServerName: l[wellknown.KeyHost], Certificates: certificates, MinVersion: tls.VersionTLS12},
			IdleConnTimeout: 5 * time.Second,
		}},
	}
}

// As returns the client with another account.
func (r REST) As(username, password string) REST {
	r.Username, r.Password = username, password
	return r
}

// At returns the client for one member, in place of the Service.
func (r REST) At(p *corev1.Pod) REST {
	r.Address = net.JoinHostPort(p.Status.PodIP, strconv.Itoa(opensearchpod.HTTPPort))
	return r
}

// Close ends the connections that are not in use.
func (r REST) Close() { r.http.CloseIdleConnections() }

type statusError struct {
	status int
	text   string
}

func (e statusError) Error() string { return e.text }

// HTTPStatus returns the status of a request that was answered with an error, or 0.
func HTTPStatus(err error) int {
	e, _ := errors.AsType[statusError](err)
	return e.status
}

// Do sends JSON, and decodes the reply into out unless that is nil or a *string.
func (r REST) Do(ctx context.Context, method, path, body string, out any) error {
	req, err := http.NewRequestWithContext(ctx, method, "https://"+r.Address+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if r.Username != "" {
		req.SetBasicAuth(r.Username, r.Password)
	}
	resp, err := r.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		return statusError{resp.StatusCode, fmt.Sprintf("%s %s: %s: %.600s", method, path, resp.Status, reply)}
	}
	switch out := out.(type) {
	case nil:
		return nil
	case *string:
		*out = string(reply)
		return nil
	default:
		return json.Unmarshal(reply, out)
	}
}

// Certificate returns the one that a new connection is shown, verified.
func (r REST) Certificate(ctx context.Context) (*x509.Certificate, error) {
	ctx, cancel := context.WithTimeout(ctx, r.http.Timeout)
	defer cancel()
	conn, err := (&tls.Dialer{Config: r.http.Transport.(*http.Transport).TLSClientConfig}).DialContext(ctx, "tcp", r.Address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.(*tls.Conn).ConnectionState().PeerCertificates[0], nil
}

// Login reads the Secret whose name is Base followed by suffix.
func (o *OpenSearch) Login(ctx context.Context, suffix string) (Login, error) {
	s, l := &corev1.Secret{}, Login{}
	err := o.Get(ctx, o.Key(o.Base()+suffix), s)
	for k, v := range s.Data {
		l[k] = string(v)
	}
	return l, err
}

// App returns a client with the connection Secret as it is now.
func (o *OpenSearch) App(t *testing.T) REST {
	t.Helper()
	return NewREST(Got(o.Login(t.Context(), ""))(t))
}

// AsAdmin sends one request with the admin's Secret as it is now.
func (o *OpenSearch) AsAdmin(ctx context.Context, method, path, body string, out any) error {
	l, err := o.Login(ctx, "-admin")
	if err != nil {
		return err
	}
	r := NewREST(l)
	defer r.Close()
	return r.Do(ctx, method, path, body, out)
}

// Admin sends a request that may be repeated, until it succeeds.
func (o *OpenSearch) Admin(t *testing.T, method, path, body string, out any) {
	t.Helper()
	Must(t, Within(t.Context(), time.Minute, func() error {
		err := o.AsAdmin(t.Context(), method, path, body, out)
		if err != nil {
			Pause(t.Context(), time.Second)
		}
		return err
	}))
}

// CreateIndex creates an index with the given settings, unless it exists.
func (o *OpenSearch) CreateIndex(t *testing.T, name, settings string) {
	t.Helper()
	Must(t, Within(t.Context(), time.Minute, func() error {
		err := o.AsAdmin(t.Context(), http.MethodPut, "/"+name, `{"settings": `+settings+`}`, nil)
		if err != nil && strings.Contains(err.Error(), "resource_already_exists_exception") {
			return nil
		}
		return err
	}))
}

// ClusterHealth is a reply to GET /_cluster/health.
type ClusterHealth struct {
	Status string `json:"status"`
	Nodes  int    `json:"number_of_nodes"`
}

// Green reports whether the cluster is green with a number of nodes.
func (h ClusterHealth) Green(nodes int) bool { return h.Status == "green" && h.Nodes == nodes }
