// Package tracing sends spans to an OpenTelemetry collector, if the standard
// environment names one. It does not know what is traced.
package tracing

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

const (
	service  = "provider-holdfast"
	protocol = "http/protobuf"
	// flushPatience keeps a collector that is down from delaying an exit.
	flushPatience = 5 * time.Second
)

// Start returns a tracer, or nil if tracing is off. Call flush before exiting; it
// is never nil.
func Start(ctx context.Context, log logr.Logger) (tracer trace.Tracer, flush func(), err error) {
	flush = func() {}
	if otlp("ENDPOINT") == "" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none" {
		return nil, flush, nil
	}
	if p := otlp("PROTOCOL"); p != "" && p != protocol {
		return nil, flush, fmt.Errorf("cannot send spans by %q: use the protocol %s, whose port is usually 4318", p, protocol)
	}
	self, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", service)), resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		return nil, flush, fmt.Errorf("cannot read OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, flush, fmt.Errorf("cannot create the exporter: %w", err)
	}
	report := func(err error) { log.Error(err, "Cannot send spans") }
	otel.SetErrorHandler(otel.ErrorHandlerFunc(report))
	// The batcher drops spans when it is full, and so never holds up a reconcile.
	provider := sdktrace.NewTracerProvider(sdktrace.WithResource(self), sdktrace.WithBatcher(exporter))
	return provider.Tracer("holdfast.dev/holdfast"), func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushPatience)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			report(err)
		}
	}, nil
}

// otlp returns a setting of the exporter. The one for traces alone wins.
func otlp(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}
