package agent

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/agent/membertls/membertlstest"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

func TestTheStatusIsForMembersOnly(t *testing.T) {
	a, cluster := agentWith(t, nil), membertlstest.New(t, logstashpod.MemberName)
	cluster.Mount(a.path(logstashpod.MemberTLSDir))
	srv := a.servers()[logstashpod.AgentPort]
	srv.ErrorLog = log.New(io.Discard, "", 0)
	cluster.WantMembersOnly(cluster.Serve(srv), "GET "+logstashpod.StatusPath)
}

// A password that is missing or empty must not match one that is left out.
func TestTheAPIIsClosedWithNoAccount(t *testing.T) {
	for _, files := range []map[string]string{nil, {logstashpod.AccountDir + "/username": "", logstashpod.AccountDir + "/password": ""}} {
		srv, w := agentWith(t, files).servers()[logstashpod.APIPort], httptest.NewRecorder()
		if srv.Handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/_node", nil)); w.Code != http.StatusUnauthorized || srv.TLSConfig == nil {
			t.Errorf("%v: got %d, with TLS %t", files, w.Code, srv.TLSConfig != nil)
		}
	}
}

func TestThePortsWithNoTLSChangeNothingAndTellNoSecret(t *testing.T) {
	const secret = "swordfish"
	a := agentWith(t, map[string]string{logstashpod.AccountDir + "/password": secret, logstashpod.VariablesDir + "/00/A": secret})
	status := a.status.Load()
	for port, srv := range a.servers() {
		if srv.TLSConfig != nil {
			continue
		}
		call := func(method, path string) int {
			w := httptest.NewRecorder()
			if srv.Handler.ServeHTTP(w, httptest.NewRequest(method, path, nil)); strings.Contains(w.Body.String(), secret) {
				t.Errorf("port %d tells a secret at %s", port, path)
			}
			return w.Code
		}
		for _, path := range []string{logstashpod.LivePath, logstashpod.ReadyPath, "/metrics"} {
			if got := call(http.MethodGet, path); got == http.StatusNotFound && port == logstashpod.ProbePort && path != "/metrics" {
				t.Errorf("the kubelet is not served %s", path)
			}
			if got := call(http.MethodPut, path); got != http.StatusMethodNotAllowed && got != http.StatusNotFound {
				t.Errorf("port %d takes a PUT at %s: %d", port, path, got)
			}
		}
		for _, path := range []string{logstashpod.StatusPath, "/_node/pipelines", "/_node/logging"} {
			if got := call(http.MethodGet, path); got != http.StatusNotFound {
				t.Errorf("port %d serves %s to anyone: %d", port, path, got)
			}
		}
	}
	if a.status.Load() != status {
		t.Error("the status has changed")
	}
}

func TestErrorsShowNoFormOfASecret(t *testing.T) {
	a := agentWith(t, map[string]string{logstashpod.VariablesDir + "/00/A": `p@ss"word`, logstashpod.VariablesDir + "/00/KEY": "first-line\nsecond-line\n"})
	for message, want := range map[string]string{
		`Invalid setting {:value=>"p@ss\"word"}`:       `Invalid setting {:value=>"[hidden]"}`,
		"Cannot reach https://me:p%40ss%22word@db":     "Cannot reach https://me:[hidden]@db",
		"An input keeps failing: no file first-line":   "An input keeps failing: no file [hidden]",
		strings.Repeat("x", 495) + ` p@ss"word is bad`: strings.Repeat("x", 495) + " [hid",
	} {
		if got := a.redact(message, nil); got != want {
			t.Errorf("Got %q, want %q", got, want)
		}
	}
}
