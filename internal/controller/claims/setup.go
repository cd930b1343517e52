package claims

import (
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"holdfast.dev/holdfast/internal/controller/adapter"
)

var refusedDesc = prometheus.NewDesc("holdfast_service_refused", "1 for each claim or instance whose condition Accepted is false.",
	[]string{"kind", "namespace", "name", "reason"}, nil)

// Setup returns what adds the controller to a manager, and its metric to r.
func Setup(r prometheus.Registerer) func(ctrl.Manager, adapter.Options) error {
	return func(mgr ctrl.Manager, _ adapter.Options) error {
		const name = "holdfast-claims"
		dyn, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
		if err != nil {
			return fmt.Errorf("cannot create a client for the claims: %w", err)
		}
		w, err := newWatch(dyn)
		if err != nil {
			return err
		}
		if err := r.Register(w); err != nil {
			return fmt.Errorf("cannot register the claims' metric: %w", err)
		}
		// A request is for a whole namespace, where few claims ask for a copy.
		request := func(o metav1.Object) ctrl.Request {
			return ctrl.Request{NamespacedName: client.ObjectKey{Namespace: o.GetNamespace()}}
		}
		return ctrl.NewControllerManagedBy(mgr).
			Named(name).
			Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []ctrl.Request {
				return []ctrl.Request{request(o)}
			})).
			WatchesRawSource(source.Func(func(ctx context.Context, q workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
				return w.start(ctx, func(s *service) { q.Add(request(s)) })
			})).
			Complete(copier{client: mgr.GetClient(), live: mgr.GetAPIReader(), events: event.NewAPIRecorder(mgr.GetEventRecorderFor(name)), watch: w})
	}
}

// Describe is part of prometheus.Collector.
func (w watch) Describe(out chan<- *prometheus.Desc) { out <- refusedDesc }

// Collect gives nothing on a standby, whose informers have not started.
func (w watch) Collect(out chan<- prometheus.Metric) {
	for _, s := range w.in(metav1.NamespaceAll) {
		if s.refused != "" {
			out <- prometheus.MustNewConstMetric(refusedDesc, prometheus.GaugeValue, 1, s.Kind, s.Namespace, s.Name, s.refused)
		}
	}
}
