package adapter_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// failing returns the reconciler of a stand-in for an external client, whose
// error quotes a password.
func failing(t *testing.T, p *controlplane.Plane, o adapter.Options) func(client.ObjectKey) {
	t.Helper()
	type mr = *v1alpha1.Credentials
	external := managed.TypedExternalClientFns[mr]{
		ObserveFn: func(context.Context, mr) (managed.ExternalObservation, error) {
			return managed.ExternalObservation{ResourceExists: true}, nil
		},
		UpdateFn: func(context.Context, mr) (managed.ExternalUpdate, error) {
			return managed.ExternalUpdate{}, errors.New("the password hunter2 is wrong")
		},
		DisconnectFn: func(context.Context) error { return nil },
	}
	r, err := adapter.NewReconciler(adapter.Clients{Client: p.Client, Live: p.Client, Metrics: o.Metrics}, o, adapter.Kind[mr]{
		Object: &v1alpha1.Credentials{}, External: func(adapter.Clients) managed.TypedExternalClient[mr] { return external },
	})
	if err != nil {
		t.Fatal(err)
	}
	return func(key client.ObjectKey) {
		t.Helper()
		if _, err := r.Reconcile(t.Context(), ctrl.Request{NamespacedName: key}); err != nil {
			t.Fatal(err)
		}
	}
}

func credentials(t *testing.T, p *controlplane.Plane) client.ObjectKey {
	t.Helper()
	key := client.ObjectKey{Namespace: p.Namespace(t), Name: "app"}
	if err := p.Apply(t.Context(), key.Namespace, "{apiVersion: holdfast.m.crossplane.io/v1alpha1, kind: Credentials, metadata: {name: app}, spec: {forProvider: {username: app}}}"); err != nil {
		t.Fatal(err)
	}
	return key
}

func TestAPassHasSpansWithNoMessage(t *testing.T) {
	p, recorder := controlplane.Get(t), tracetest.NewSpanRecorder()
	key := credentials(t, p)
	failing(t, p, adapter.Options{Tracer: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)).Tracer("")})(key)

	spans := tracetest.SpanStubsFromReadOnlySpans(recorder.Ended())
	root := spans[len(spans)-1]
	var got []string
	for _, s := range spans {
		got = append(got, fmt.Sprint(s.Name, " ", s.Status.Code, " ", s.Parent.Equal(root.SpanContext)))
	}
	for _, a := range root.Attributes {
		got = append(got, string(a.Key)+"="+a.Value.String())
	}
	if diff := cmp.Diff([]string{
		"Observe Unset true", "Update Error true", "Reconcile Credentials Error false",
		"holdfast.kind=Credentials", "k8s.namespace.name=" + key.Namespace, "holdfast.name=app", "holdfast.generation=1",
		"holdfast.condition.Synced=False ReconcileError", "holdfast.condition.Reconciling=True ReconcileError",
	}, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
	if all := fmt.Sprintf("%+v", spans); strings.Contains(all, "hunter2") {
		t.Errorf("a span quotes the error: %s", all)
	}
}

func TestFailoverMetricsGoWithTheResource(t *testing.T) {
	p, registry := controlplane.Get(t), prometheus.NewRegistry()
	m := adapter.NewMetrics(registry)
	there := credentials(t, p)
	gone := client.ObjectKey{Namespace: there.Namespace, Name: "gone"}
	pass := failing(t, p, adapter.Options{Metrics: m})
	for _, key := range []client.ObjectKey{there, gone} {
		m.KnowCluster("Credentials", key, time.Unix(1000, 0))
		m.CountFailover("Credentials", key, adapter.Failover{Outcome: adapter.OutcomeResumed, Took: 250 * time.Millisecond})
		pass(key)
	}

	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	got := map[string][]float64{}
	for _, f := range families {
		for _, s := range f.GetMetric() {
			if strings.HasPrefix(f.GetName(), "holdfast_") {
				got[f.GetName()] = append(got[f.GetName()], s.GetCounter().GetValue()+s.GetGauge().GetValue()+s.GetHistogram().GetSampleSum())
			}
		}
	}
	if diff := cmp.Diff(map[string][]float64{
		"holdfast_failovers_total":                 {0, 0, 1},
		"holdfast_failover_duration_seconds":       {0, 0, .5},
		"holdfast_last_failover_duration_seconds":  {.25},
		"holdfast_last_failover_timestamp_seconds": {1000},
	}, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}

// The first pass also adds the finalizer, and no event brings a second.
func TestWhatTheFirstPassFindsIsShown(t *testing.T) {
	type mr = *v1alpha1.Credentials
	p := controlplane.Get(t)
	key, external := credentials(t, p), managed.TypedExternalClientFns[mr]{
		ObserveFn: func(_ context.Context, mg mr) (managed.ExternalObservation, error) {
			condition.Set(mg, condition.Refused("Rejected", "No."))
			return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, nil
		},
		DisconnectFn: func(context.Context) error { return nil },
	}
	r, err := adapter.NewReconciler(adapter.Clients{Client: p.Client, Live: p.Client}, adapter.Options{}, adapter.Kind[mr]{
		Object: &v1alpha1.Credentials{}, External: func(adapter.Clients) managed.TypedExternalClient[mr] { return external },
	})
	if err == nil {
		_, err = r.Reconcile(t.Context(), ctrl.Request{NamespacedName: key})
	}
	var got v1alpha1.Credentials
	if err := errors.Join(err, p.Client.Get(t.Context(), key, &got)); err != nil || !condition.IsRefused(&got) || len(got.Finalizers) != 1 {
		t.Errorf("got %+v, with the finalizers %q: %v", got.Status.Conditions, got.Finalizers, err)
	}
}
