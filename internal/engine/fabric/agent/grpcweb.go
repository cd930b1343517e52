package agent

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

const (
	grpcWebType = "application/grpc-web"
	// trailerFlag marks the frame that holds what gRPC sends as HTTP trailers.
	trailerFlag = 0x80
)

func (w *watcher) serveGRPCWeb(ctx context.Context) error {
	l, err := (&net.ListenConfig{}).Listen(ctx, "tcp", fmt.Sprintf(":%d", fabricpod.GRPCWebPort))
	if err != nil {
		return err
	}
	server := w.grpcWebServer()
	go func() { _ = server.ServeTLS(l, "", "") }()
	return nil
}

func (w *watcher) grpcWebServer() *http.Server {
	f := w.peer.Load()
	return &http.Server{
		// With no certificate, a caller gains nothing by coming this way.
		Handler:   grpcWeb(w.peerAddress, &http.Transport{TLSClientConfig: f.pinned(tls.Certificate{}), ForceAttemptHTTP2: true}),
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{f.own}, MinVersion: tls.VersionTLS12}, ReadHeaderTimeout: time.Minute,
	}
}

// grpcWeb serves gRPC-Web in its binary form. Any origin may call, since a
// request is authorised by its signature and by nothing that a browser adds.
func grpcWeb(peer string, transport http.RoundTripper) http.Handler {
	proxy := &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "https", Host: peer})
			r.Out.Header.Set("Content-Type", "application/grpc")
			r.Out.Header.Set("Te", "trailers")
		},
		ModifyResponse: func(rsp *http.Response) error {
			rsp.Header.Set("Content-Type", grpcWebType+"+proto")
			rsp.Header.Del("Content-Length")
			rsp.Body = struct {
				io.Reader
				io.Closer
			}{io.MultiReader(rsp.Body, &trailerFrame{rsp: rsp}), rsp.Body}
			return nil
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		w.Header().Set("Access-Control-Expose-Headers", "*")
		switch kind := strings.TrimSuffix(r.Header.Get("Content-Type"), "+proto"); {
		case r.Method == http.MethodOptions:
			w.WriteHeader(http.StatusNoContent)
		case r.Method != http.MethodPost || kind != grpcWebType:
			http.Error(w, "POST "+grpcWebType+"+proto. The text form and WebSockets are not served.", http.StatusUnsupportedMediaType)
		default:
			proxy.ServeHTTP(w, r)
		}
	})
}

// A trailerFrame is read once the body has been, when the trailers are known.
type trailerFrame struct {
	rsp   *http.Response
	frame bytes.Buffer
}

func (t *trailerFrame) Read(p []byte) (int, error) {
	if len(t.rsp.Trailer) > 0 {
		var text []byte
		for name, values := range t.rsp.Trailer {
			for _, value := range values {
				text = fmt.Appendf(text, "%s: %s\r\n", strings.ToLower(name), value)
			}
		}
		t.frame.Write(append(binary.BigEndian.AppendUint32([]byte{trailerFlag}, uint32(len(text))), text...))
		t.rsp.Trailer = nil
	}
	return t.frame.Read(p)
}
