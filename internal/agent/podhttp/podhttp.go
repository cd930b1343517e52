// Package podhttp owns how an agent serves HTTP, and how the provider follows an
// agent's status. It knows no engine.
package podhttp

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"
)

// NewServer returns a server for a port of the pod, with TLS unless config is nil.
// It logs nothing, or any stranger could fill the member's log.
func NewServer(port int, h http.Handler, config *tls.Config) *http.Server {
	return &http.Server{
		Addr: fmt.Sprint(":", port), Handler: h, TLSConfig: config,
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: log.New(io.Discard, "", 0),
	}
}

// Start returns once the port is open, and serves until the process ends. If the
// serving ends before that, it calls failed.
func Start(ctx context.Context, srv *http.Server, failed func(error)) error {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", srv.Addr)
	if err == nil {
		go func() { failed(serve(srv, l)) }()
	}
	return err
}

// Run serves until ctx ends.
func Run(ctx context.Context, srv *http.Server) error {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", srv.Addr)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = srv.Close() })
	if err := serve(srv, l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func serve(srv *http.Server, l net.Listener) error {
	if srv.TLSConfig == nil {
		return srv.Serve(l)
	}
	return srv.ServeTLS(l, "", "")
}

// Follow reports each JSON value of the stream that open returns, until that
// breaks or has said nothing for as long as silence.
func Follow[T any](ctx context.Context, silence time.Duration, open func(context.Context) (io.ReadCloser, error), report func(T)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := NewWatchdog(silence, func() { cancel(errors.New("the agent does not answer")) })
	defer watchdog.Stop()

	body, err := open(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	for dec := json.NewDecoder(body); ; {
		var value T
		if err := dec.Decode(&value); err != nil {
			return fmt.Errorf("the agent's stream ended: %w", err)
		}
		watchdog.Feed()
		report(value)
	}
}
