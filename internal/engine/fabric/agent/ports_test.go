package agent

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// watching returns an agent beside a stand-in for the peer, and what returns the
// requests that the peer has had since the last call.
func watching(t *testing.T) (*watcher, func() []string) {
	t.Helper()
	requests := make(chan string, 100)
	peer := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		requests <- fmt.Sprintf("%s %s with %d certificates", r.Method, r.URL, len(r.TLS.PeerCertificates))
	}))
	peer.EnableHTTP2, peer.TLS = true, &tls.Config{ClientAuth: tls.RequestClientCert}
	peer.StartTLS()
	t.Cleanup(peer.Close)

	w, err := newWatcher()
	if err != nil {
		t.Fatal(err)
	}
	w.peerAddress, w.operationsURL = peer.Listener.Addr().String(), peer.URL
	f := &followed{id: "id", notAfter: time.Now().Add(time.Hour), own: peer.TLS.Certificates[0]}
	f.operations = &http.Client{Transport: &http.Transport{TLSClientConfig: f.pinned(w.cert)}}
	w.peer.Store(f)
	w.started.Store(true)
	return w, func() (got []string) {
		for len(requests) > 0 {
			got = append(got, <-requests)
		}
		return got
	}
}

// The agent's certificate opens all of the peer's operations service, which can
// also change what is logged.
func TestTheOpenPortLendsTheAgentsCertificateForTwoReadsOnly(t *testing.T) {
	w, requests := watching(t)
	const health, metrics = "GET /healthz with 1 certificates", "GET /metrics with 1 certificates"
	for route, want := range map[string][]string{
		"GET " + fabricpod.ReadyPath:                     {health},
		"GET " + fabricpod.StatusPath:                    {health, metrics},
		"GET " + fabricpod.MetricsPath + "?spec=debug":   {metrics},
		"PUT " + fabricpod.MetricsPath:                   nil,
		"POST " + fabricpod.StatusPath:                   nil,
		"GET " + fabricpod.MetricsPath + "/..%2Flogspec": nil,
		"GET /logspec":                                   nil,
		"PUT /logspec":                                   nil,
	} {
		method, path, _ := strings.Cut(route, " ")
		rsp := httptest.NewRecorder()
		w.handler().ServeHTTP(rsp, httptest.NewRequest(method, path, nil))
		if diff := cmp.Diff(want, requests()); diff != "" {
			t.Errorf("%s: -want, +got:\n%s", route, diff)
		}
		if strings.Contains(rsp.Body.String(), "-----BEGIN") {
			t.Errorf("%s shows a key or a certificate: %s", route, rsp.Body)
		}
	}
}

// The peer authenticates each request itself, so the agent must vouch for nobody.
func TestGRPCWebLendsNoCertificate(t *testing.T) {
	w, requests := watching(t)
	req := httptest.NewRequest(http.MethodPost, "/gossip.Gossip/Ping", nil)
	req.Header.Set("Content-Type", grpcWebType)
	w.grpcWebServer().Handler.ServeHTTP(httptest.NewRecorder(), req)
	if diff := cmp.Diff([]string{"POST /gossip.Gossip/Ping with 0 certificates"}, requests()); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}
