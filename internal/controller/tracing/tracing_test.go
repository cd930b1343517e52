package tracing

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-logr/logr"
)

func TestStart(t *testing.T) {
	const endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT"
	cases := map[string]struct {
		// The value "url" stands for the collector's.
		env map[string]string
		// want is the service that a span arrives from, if one does.
		want, wantErr string
	}{
		"OffByDefault": {},
		"On":           {env: map[string]string{endpoint: "url"}, want: "provider-holdfast"},
		"Named":        {env: map[string]string{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "url", "OTEL_SERVICE_NAME": "holdfast-east"}, want: "holdfast-east"},
		"Disabled":     {env: map[string]string{endpoint: "url", "OTEL_SDK_DISABLED": "true"}},
		"GRPC":         {env: map[string]string{endpoint: "url", "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, wantErr: "use the protocol http/protobuf"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			bodies := make(chan string, 1)
			// A stand-in for a collector.
			collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				b, _ := io.ReadAll(r.Body)
				bodies <- string(b)
			}))
			defer collector.Close()
			t.Setenv(endpoint, "")
			t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "")
			for key, value := range tc.env {
				t.Setenv(key, strings.Replace(value, "url", collector.URL, 1))
			}

			tracer, flush, err := Start(t.Context(), logr.Discard())
			if (err != nil) != (tc.wantErr != "") || err != nil && !strings.Contains(err.Error(), tc.wantErr) {
				t.Fatalf("got the error %v, want %q", err, tc.wantErr)
			}
			if (tracer != nil) != (tc.want != "") {
				t.Fatalf("tracing is on: %t", tracer != nil)
			}
			if tracer == nil {
				flush()
				return
			}
			_, span := tracer.Start(t.Context(), "Reconcile Something")
			span.End()
			flush()
			if got := <-bodies; !strings.Contains(got, "Reconcile Something") || !strings.Contains(got, tc.want) {
				t.Errorf("the collector got %q, want the span from %s", got, tc.want)
			}
		})
	}
}
