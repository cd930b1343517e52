package adapter

import (
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/crossplane/crossplane-runtime/v2/pkg/statemetrics"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Metrics are Crossplane's standard metrics of managed resources, and counts of
// what external clients do. Every method does nothing on nil Metrics.
type Metrics struct {
	lifecycle *managed.MRMetricRecorder
	state     *statemetrics.MRStateMetrics
	steps     *prometheus.CounterVec

	failovers        *prometheus.CounterVec
	failoverDuration *prometheus.HistogramVec
	lastDuration     *prometheus.GaugeVec
	lastFailover     *prometheus.GaugeVec
}

// NewMetrics registers the metrics with r. Call it once.
func NewMetrics(r prometheus.Registerer) *Metrics {
	auto, cluster := promauto.With(r), []string{"kind", "namespace", "name"}
	m := &Metrics{
		lifecycle: managed.NewMRMetricRecorder(),
		state:     statemetrics.NewMRStateMetrics(),
		steps: auto.NewCounterVec(prometheus.CounterOpts{
			Name: "holdfast_steps_total",
			Help: "Steps taken on behalf of managed resources.",
		}, []string{"kind", "step", "result"}),
		failovers: auto.NewCounterVec(prometheus.CounterOpts{
			Name: "holdfast_failovers_total",
			Help: "Lost primaries that were replaced or started again.",
		}, []string{"kind", "namespace", "name", "outcome"}),
		// Buckets for each cluster would outnumber all other series.
		failoverDuration: auto.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "holdfast_failover_duration_seconds",
			Help:    "Time from the decision to fence a primary to the decision to promote one.",
			Buckets: []float64{.01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300},
		}, []string{"kind", "outcome"}),
		lastDuration: auto.NewGaugeVec(prometheus.GaugeOpts{
			Name: "holdfast_last_failover_duration_seconds",
			Help: "Duration of the last failover that this provider ended.",
		}, cluster),
		lastFailover: auto.NewGaugeVec(prometheus.GaugeOpts{
			Name: "holdfast_last_failover_timestamp_seconds",
			Help: "When another member last took over by itself from a lost primary, by the record.",
		}, cluster),
	}
	r.MustRegister(m.lifecycle, m.state)
	return m
}

// CountStep counts one attempt at a step.
func (m *Metrics) CountStep(kind, step string, err error) {
	if m == nil {
		return
	}
	result := "success"
	if err != nil {
		result = "error"
	}
	m.steps.WithLabelValues(kind, step, result).Inc()
}

// How a failover can end.
const (
	OutcomeFailedOver   = "FailedOver"
	OutcomeResumed      = "Resumed"
	OutcomeAcceptedLoss = "AcceptedDataLoss"
)

// A Failover is the time that a cluster spent between two primaries.
type Failover struct {
	Outcome string
	Took    time.Duration
}

// KnowCluster starts a cluster's counts at zero, or Prometheus would not see the
// first failover as an increase. The last one is zero if there has been none.
func (m *Metrics) KnowCluster(kind string, key client.ObjectKey, last time.Time) {
	if m == nil {
		return
	}
	for _, outcome := range []string{OutcomeFailedOver, OutcomeResumed, OutcomeAcceptedLoss} {
		m.failovers.WithLabelValues(kind, key.Namespace, key.Name, outcome)
		m.failoverDuration.WithLabelValues(kind, outcome)
	}
	if !last.IsZero() {
		m.lastFailover.WithLabelValues(kind, key.Namespace, key.Name).Set(float64(last.Unix()))
	}
}

// CountFailover counts one whose end is in the record.
func (m *Metrics) CountFailover(kind string, key client.ObjectKey, f Failover) {
	if m == nil {
		return
	}
	m.failovers.WithLabelValues(kind, key.Namespace, key.Name, f.Outcome).Inc()
	m.failoverDuration.WithLabelValues(kind, f.Outcome).Observe(f.Took.Seconds())
	m.lastDuration.WithLabelValues(kind, key.Namespace, key.Name).Set(f.Took.Seconds())
}

// Forget drops the series of a resource that has gone.
func (m *Metrics) Forget(kind string, key client.ObjectKey) {
	if m == nil {
		return
	}
	its := prometheus.Labels{"kind": kind, "namespace": key.Namespace, "name": key.Name}
	m.failovers.DeletePartialMatch(its)
	m.lastDuration.Delete(its)
	m.lastFailover.Delete(its)
}

// stateRecorder counts the resources of a kind. It gets a list of its own, for it
// keeps filling it while the watches copy the empty one.
func (m *Metrics) stateRecorder(c client.Client, log logging.Logger, empty resource.ManagedList) *statemetrics.MRStateRecorder {
	list, _ := empty.DeepCopyObject().(resource.ManagedList)
	return statemetrics.NewMRStateRecorder(uncopied{c}, log, m.state, list, 10*time.Second)
}

// uncopied lists from the cache for reading only. A copy of ten thousand resources would double the cache.
type uncopied struct{ client.Client }

func (c uncopied) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	return c.Client.List(ctx, list, append(opts, client.UnsafeDisableDeepCopy)...)
}
