package adapter

import (
	"context"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// Traced gives each pass of r a span, unless t is nil. Spans leave the cluster,
// so they hold names and reasons, and never a message, which could quote a value.
func Traced(t trace.Tracer, kind string, r crreconcile.Reconciler) crreconcile.Reconciler {
	if t == nil {
		return r
	}
	return crreconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		return inSpan(ctx, t, "Reconcile "+kind, req, r.Reconcile,
			attribute.String("holdfast.kind", kind), attribute.String("k8s.namespace.name", req.Namespace), attribute.String("holdfast.name", req.Name))
	})
}

func inSpan[In, Out any](ctx context.Context, t trace.Tracer, name string, in In, do func(context.Context, In) (Out, error), attrs ...attribute.KeyValue) (Out, error) {
	ctx, span := t.Start(ctx, name, trace.WithAttributes(attrs...))
	defer span.End()
	out, err := do(ctx, in)
	if err != nil {
		span.SetStatus(codes.Error, string(kerrors.ReasonForError(err)))
	}
	return out, err
}

// traceStatus notes how a pass left its resource. The managed reconciler puts an
// error in the condition Synced, and does not return it.
func traceStatus(ctx context.Context, o client.Object) {
	span := trace.SpanFromContext(ctx)
	r, ok := o.(v1alpha1.Reporter)
	if !ok || !span.IsRecording() {
		return
	}
	span.SetAttributes(attribute.Int64("holdfast.generation", o.GetGeneration()))
	for _, c := range r.CommonStatus().Conditions {
		span.SetAttributes(attribute.String("holdfast.condition."+string(c.Type), string(c.Status)+" "+string(c.Reason)))
		if c.Type == xpv2.TypeSynced && c.Reason == xpv2.ReasonReconcileError {
			span.SetStatus(codes.Error, string(c.Reason))
		}
	}
}

func traceExternal[T resource.Managed](t trace.Tracer, e managed.TypedExternalClient[T]) managed.TypedExternalClient[T] {
	if t == nil {
		return e
	}
	return tracedExternal[T]{e, t}
}

type tracedExternal[T resource.Managed] struct {
	managed.TypedExternalClient[T]

	tracer trace.Tracer
}

func (e tracedExternal[T]) Observe(ctx context.Context, mg T) (managed.ExternalObservation, error) {
	return inSpan(ctx, e.tracer, "Observe", mg, e.TypedExternalClient.Observe)
}

func (e tracedExternal[T]) Create(ctx context.Context, mg T) (managed.ExternalCreation, error) {
	return inSpan(ctx, e.tracer, "Create", mg, e.TypedExternalClient.Create)
}

func (e tracedExternal[T]) Update(ctx context.Context, mg T) (managed.ExternalUpdate, error) {
	return inSpan(ctx, e.tracer, "Update", mg, e.TypedExternalClient.Update)
}

func (e tracedExternal[T]) Delete(ctx context.Context, mg T) (managed.ExternalDelete, error) {
	return inSpan(ctx, e.tracer, "Delete", mg, e.TypedExternalClient.Delete)
}
