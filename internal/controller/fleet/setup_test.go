package fleet

import (
	"fmt"
	"slices"
	"testing"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	eventsv1 "k8s.io/api/events/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// The real controller never polls, so each step here is an event or a timer.
func TestWatchesAndTimersDriveAnUpdate(t *testing.T) {
	w := newWorld(t)
	w.now = time.Now().Add(-time.Hour)
	w.claims("dev1", "prod1")
	spans := tracetest.NewSpanRecorder()
	tracer := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)).Tracer("")
	start := func() (stop func()) {
		return w.provider.Run(t, w.ns, func(mgr ctrl.Manager, o adapter.Options) error {
			o.Tracer = tracer
			return setup(mgr, o, nil, 0)
		})
	}
	await := func(waitingFor string) {
		t.Helper()
		controlplane.Eventually(t, func() error {
			if st := w.update().Status; fmt.Sprint(st.Phase, " ", st.WaitingFor) != waitingFor {
				return fmt.Errorf("%+v", st)
			}
			return nil
		})
	}
	answer := func(name string) {
		t.Helper()
		controlplane.Eventually(t, func() error {
			if w.update().Status.PlanHash == "" || w.entry(name).State != v1alpha1.TargetUpdating {
				return fmt.Errorf("%+v", w.update().Status)
			}
			return nil
		})
		w.answer(name)
	}

	stop := start()
	w.begin(upgrade, "stages: [{"+devStage+", soak: 1s}, {name: rest, approval: true, namespaceSelector: {matchExpressions: [{key: a, operator: DoesNotExist}]}}]")
	first := w.name
	answer("dev1")
	await("Running approval before rest")
	w.another("change: {restart: true}", oneStage)
	second := w.name
	await("Running " + first)

	stop()
	start()
	w.name = first
	w.give(w.approval("rest", v1alpha1.Before))
	answer("prod1")
	await("Succeeded ")
	w.name = second
	answer("dev1")
	answer("prod1")
	await("Succeeded ")
	want(t, "a span", spans.Ended()[0].Name(), "Reconcile FleetUpdate")

	controlplane.Eventually(t, func() error {
		list := &eventsv1.EventList{}
		must(t, w.admin.Client.List(w.ctx, list, client.InNamespace(w.ns)))
		if !slices.ContainsFunc(list.Items, func(e eventsv1.Event) bool {
			return e.Regarding.Name == "prod1" && e.Note == "Changed by FleetUpdate "+second+"."
		}) {
			return fmt.Errorf("the owner is not told: %v", list.Items)
		}
		return nil
	})
}
