package agent

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"net/http"
	"time"

	"holdfast.dev/holdfast/internal/agent/membertls"
	"holdfast.dev/holdfast/internal/agent/podhttp"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// ordersWait is how long an answer waits for the orders to be obeyed. Most are
// by then, which saves the provider a pass.
const ordersWait = 150 * time.Millisecond

// memberTLS reads the mounted certificate, which the kubelet keeps current.
func memberTLS() (*tls.Config, error) {
	return membertls.FromDir(mariadbpod.MemberName, mariadbpod.MemberTLSDir)
}

func (a *Agent) api() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+wire.StatusPath, a.streamStatus)
	mux.HandleFunc("PUT "+wire.OrdersPath, a.takeOrders)
	mux.HandleFunc("GET "+wire.BackupPath, a.streamBackup)
	mux.HandleFunc("GET "+wire.BinlogPath, a.lendBinlog)
	mux.HandleFunc("POST "+wire.LeasePath, a.askForLeases)
	return mux
}

func (a *Agent) serveAPI(ctx context.Context) error {
	return podhttp.Run(ctx, a.apiServer(mariadbpod.MemberTLSDir))
}

func (a *Agent) apiServer(certificateDir string) *http.Server {
	srv := podhttp.NewServer(mariadbpod.AgentPort, a.api(), membertls.Server(mariadbpod.MemberName, certificateDir))
	// Pings end the stream of a provider that has been cut off.
	srv.HTTP2 = &http.HTTP2Config{SendPingTimeout: 2 * time.Second, PingTimeout: 5 * time.Second}
	return srv
}

func (a *Agent) serveProbes(ctx context.Context) error {
	return podhttp.Run(ctx, podhttp.NewServer(mariadbpod.MetricsPort, a.probes(), nil))
}

// probes are open to anyone who reaches the port.
func (a *Agent) probes() http.Handler {
	mux := http.NewServeMux()
	// A restart would mend nothing that the agent cannot.
	mux.HandleFunc("GET "+mariadbpod.LivePath, func(http.ResponseWriter, *http.Request) { a.report() })
	mux.HandleFunc("GET "+mariadbpod.ReadyPath, func(w http.ResponseWriter, _ *http.Request) {
		if s, _ := a.report(); !ready(s) {
			http.Error(w, "the member has no role in the cluster", http.StatusServiceUnavailable)
		}
	})
	mux.Handle("GET "+mariadbpod.MetricsPath, a.metrics())
	return mux
}

// ready is true for a server that runs in a role. It does not depend on the
// primary, so that reads go on through a failover.
func ready(s wire.Status) bool {
	answers := s.State == wire.Running && !s.Stalled && !s.Suspended
	if !answers || s.Obeyed <= 0 {
		return false
	}
	return s.Plan.Leads(s.Identity) || s.Plan.Seated(s.Identity)
}

func (a *Agent) streamStatus(w http.ResponseWriter, r *http.Request) {
	a.watchers.Add(1)
	defer a.watchers.Add(-1)
	var sent *wire.Plan
	for enc, rc := json.NewEncoder(w), http.NewResponseController(w); ; {
		s, changed := a.report()
		if s.Plan == sent {
			s.Plan = nil
		} else {
			sent = s.Plan
		}
		if enc.Encode(s) != nil || rc.Flush() != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-changed:
		case <-time.After(wire.Beat):
		}
	}
}

func (a *Agent) takeOrders(w http.ResponseWriter, r *http.Request) {
	var o wire.Orders
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4<<20)).Decode(&o); err != nil {
		http.Error(w, "cannot read the orders: "+err.Error(), http.StatusBadRequest)
		return
	}
	if err := a.take(o); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	timeout := time.After(ordersWait)
	s, changed := a.report()
	for waiting := true; waiting && o.Plan != nil && s.State == wire.Running && s.Obeyed < o.Plan.Serial; s, changed = a.report() {
		select {
		case <-changed:
		case <-timeout:
			waiting = false
		}
	}
	_ = json.NewEncoder(w).Encode(s) // The stream has it too.
}

func (a *Agent) streamBackup(w http.ResponseWriter, r *http.Request) {
	if s, _ := a.report(); s.State != wire.Running || !s.Seeded {
		http.Error(w, "this member has no running data to give", http.StatusConflict)
		return
	}
	if err := a.backup(r.Context(), w); err != nil {
		a.log.Warn("A backup failed", "error", err)
		// Breaks the stream, so that the receiver cannot take it for whole.
		panic(http.ErrAbortHandler)
	}
}
