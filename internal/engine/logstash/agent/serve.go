package agent

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/agent/membertls"
	"holdfast.dev/holdfast/internal/agent/podhttp"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// Serve opens the pod's ports, which stay open until the process ends. Certificates
// and the password are read at each use, so a new one needs no restart.
func (a *Agent) Serve(ctx context.Context) error {
	for port, srv := range a.servers() {
		if err := podhttp.Start(ctx, srv, func(err error) { a.Log.Error("Cannot serve", "port", port, "error", err) }); err != nil {
			return err
		}
	}
	return nil
}

// servers are by port.
func (a *Agent) servers() map[int]*http.Server {
	server := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(a.path(logstashpod.ServerTLSDir, "tls.crt"), a.path(logstashpod.ServerTLSDir, "tls.key"))
		return &pair, err
	}
	return map[int]*http.Server{
		logstashpod.ProbePort: podhttp.NewServer(logstashpod.ProbePort, a.probes(), nil),
		logstashpod.APIPort:   podhttp.NewServer(logstashpod.APIPort, a.api(), &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: server}),
		logstashpod.AgentPort: podhttp.NewServer(logstashpod.AgentPort, a.statusStream(), membertls.Server(logstashpod.MemberName, a.path(logstashpod.MemberTLSDir))),
	}
}

func (a *Agent) probes() http.Handler {
	mux := http.NewServeMux()
	// The agent itself restarts a Logstash that hangs.
	mux.HandleFunc("GET "+logstashpod.LivePath, func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET "+logstashpod.ReadyPath, func(w http.ResponseWriter, _ *http.Request) {
		if !a.Status().Serving {
			http.Error(w, "the pipelines take no events", http.StatusServiceUnavailable)
		}
	})
	mux.Handle("GET "+logstashpod.MetricsPath, a.metrics())
	return mux
}

// api passes requests that have the password on to Logstash.
func (a *Agent) api() http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: fmt.Sprintf("127.0.0.1:%d", a.LoopbackPort)})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	is := func(given, key string) bool {
		want, err := os.ReadFile(a.path(logstashpod.AccountDir, key))
		return err == nil && len(want) > 0 && subtle.ConstantTimeCompare([]byte(given), want) == 1
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); !is(user, wellknown.KeyUsername) || !is(password, wellknown.KeyPassword) {
			w.Header().Set("WWW-Authenticate", `Basic realm="logstash-api"`)
			http.Error(w, "a username and a password are needed", http.StatusUnauthorized)
			return
		}
		r.Header.Del("Authorization")
		r.Host = "localhost"
		proxy.ServeHTTP(w, r)
	})
}

// statusStream serves the agent's status.
func (a *Agent) statusStream() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+logstashpod.StatusPath, func(w http.ResponseWriter, r *http.Request) {
		for json.NewEncoder(w).Encode(a.Status()) == nil && http.NewResponseController(w).Flush() == nil {
			select {
			case <-r.Context().Done():
				return
			case <-time.After(logstashpod.Beat):
			}
		}
	})
	return mux
}
