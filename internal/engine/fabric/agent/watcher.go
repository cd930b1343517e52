package agent

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"holdfast.dev/holdfast/internal/agent/podhttp"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

const patience = 2 * time.Second

// A watcher asks the peer how it is.
type watcher struct {
	peerAddress, operationsURL string
	// cert lets the agent read the metrics, also when the peer's own has expired.
	cert    tls.Certificate
	certPEM string

	peer atomic.Pointer[followed]
	// started says that the peer has taken a connection.
	started atomic.Bool

	measuring sync.Mutex
	meter     volumestats.Meter
}

// followed is the peer that was started.
type followed struct {
	id         string
	notAfter   time.Time
	own        tls.Certificate
	operations *http.Client
}

func newWatcher() (*watcher, error) {
	text, err := msp.NewKey()
	if err != nil {
		return nil, err
	}
	key, err := msp.ParseKey(text)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{NotAfter: time.Now().AddDate(100, 0, 0), ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	template.Subject.CommonName = "holdfast-agent"
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return &watcher{
		peerAddress:   fmt.Sprintf("127.0.0.1:%d", fabricpod.PeerPort),
		operationsURL: fmt.Sprintf("https://127.0.0.1:%d", fabricpod.OperationsPort),
		cert:          tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key},
		certPEM:       msp.Encode(&x509.Certificate{Raw: der}),
	}, err
}

func (w *watcher) follow(id msp.Identity) error {
	own, err := tls.X509KeyPair([]byte(id.Files()[msp.TLSCertFile]), []byte(id.TLS.Key))
	if err != nil {
		return fmt.Errorf("cannot load the TLS certificate: %w", err)
	}
	f := &followed{id: id.ID(), notAfter: id.NotAfter(), own: own}
	f.operations = &http.Client{Timeout: patience, Transport: &http.Transport{TLSClientConfig: f.pinned(w.cert)}}
	w.peer.Store(f)
	return nil
}

// pinned accepts the peer's own certificate alone, which need not name loopback.
func (f *followed) pinned(client tls.Certificate) *tls.Config {
	return &tls.Config{
		Certificates: []tls.Certificate{client}, InsecureSkipVerify: true,
		VerifyConnection: func(s tls.ConnectionState) error {
			if !bytes.Equal(s.PeerCertificates[0].Raw, f.own.Certificate[0]) {
				return errors.New("this is not the peer's certificate")
			}
			return nil
		},
	}
}

func (w *watcher) get(ctx context.Context, path string) ([]byte, error) {
	f := w.peer.Load()
	if f == nil {
		return nil, errors.New("the peer has not started")
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, w.operationsURL+path, nil)
	if err != nil {
		return nil, err
	}
	rsp, err := f.operations.Do(req)
	if err != nil {
		return nil, fmt.Errorf("%s does not answer", path)
	}
	defer rsp.Body.Close()
	body, err := io.ReadAll(rsp.Body)
	if err == nil && rsp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answers with status %d", path, rsp.StatusCode)
	}
	return body, err
}

// health says why the peer takes no requests.
func (w *watcher) health(ctx context.Context) error {
	f := w.peer.Load()
	switch {
	case f == nil:
		return errors.New("it has no identity yet")
	case time.Now().After(f.notAfter):
		return errors.New("its certificate has expired")
	case !w.started.Load():
		// /healthz answers from the start, and a handshake once the ledgers are open.
		dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: patience / 2}, Config: f.pinned(f.own)}
		dialer.Config.NextProtos = []string{"h2"}
		conn, err := dialer.DialContext(ctx, "tcp", w.peerAddress)
		if err != nil {
			return errors.New("it is starting")
		}
		w.started.Store(true)
		_ = conn.Close()
	}
	_, err := w.get(ctx, "/healthz")
	return err
}

var (
	// The ledger's own metrics show a channel whose blocks opened and whose state
	// did not. Gossip has a channel only once all of it is loaded.
	channelMetric = regexp.MustCompile(`(?m)^gossip_membership_total_peers_known\{channel="([^"]+)"\}`)
	versionMetric = regexp.MustCompile(`(?m)^fabric_version\{version="([^"]+)"\}`)
)

func (w *watcher) status(ctx context.Context) fabricpod.Status {
	w.measuring.Lock()
	s := fabricpod.Status{Disk: w.meter.Measure(fabricpod.LedgerDir)}
	w.measuring.Unlock()
	if f := w.peer.Load(); f != nil {
		s.Identity = f.id
	}
	var metrics []byte
	err := w.health(ctx)
	if err == nil {
		metrics, err = w.get(ctx, fabricpod.MetricsPath)
	}
	s.Serving = err == nil
	if err != nil {
		s.Why = err.Error()
	}
	if m := versionMetric.FindSubmatch(metrics); m != nil {
		s.Version = strings.TrimPrefix(string(m[1]), "v")
	}
	for _, m := range channelMetric.FindAllSubmatch(metrics, -1) {
		s.Channels = append(s.Channels, string(m[1]))
	}
	slices.Sort(s.Channels)
	return s
}

func (w *watcher) handler() http.Handler {
	mux, volume := http.NewServeMux(), prometheus.NewRegistry()
	volume.MustRegister(volumestats.Collector(fabricpod.LedgerDir))
	mux.HandleFunc("GET "+fabricpod.ReadyPath, func(rw http.ResponseWriter, r *http.Request) {
		if err := w.health(r.Context()); err != nil {
			http.Error(rw, err.Error(), http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET "+fabricpod.StatusPath, func(rw http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(rw).Encode(w.status(r.Context()))
	})
	mux.HandleFunc("GET "+fabricpod.MetricsPath, func(rw http.ResponseWriter, r *http.Request) {
		metrics, err := w.get(r.Context(), fabricpod.MetricsPath)
		if err != nil {
			http.Error(rw, err.Error(), http.StatusServiceUnavailable)
			return
		}
		rw.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = rw.Write(metrics)
		families, _ := volume.Gather() // The collector leaves out what it cannot measure.
		for _, family := range families {
			_, _ = expfmt.MetricFamilyToText(rw, family)
		}
	})
	return mux
}

func (w *watcher) serve(ctx context.Context) error {
	// If this ends, the probe fails.
	return podhttp.Start(ctx, podhttp.NewServer(fabricpod.MetricsPort, w.handler(), nil), func(error) {})
}
