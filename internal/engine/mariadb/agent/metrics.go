package agent

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"holdfast.dev/holdfast/internal/agent/volumestats"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/replication/wire"
)

var lagDesc = prometheus.NewDesc(mariadbpod.MetricLag, "How old the oldest transaction is that this replica has received and not applied.", nil, nil)

// metrics has the numbers that tick, and so are in no status.
func (a *Agent) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(volumestats.Collector(a.Volume.Dir), prometheus.CollectorFunc(a.collectServer), prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		// A replica that hears nothing cannot tell how far behind it is.
		_, s := a.Current()
		applies := s.State == wire.Running && !s.ApplierStopped && !s.Unresponsive
		if applies && s.Connected && !s.NoHeartbeat {
			out <- prometheus.MustNewConstMetric(lagDesc, prometheus.GaugeValue, float64(a.lag.Load()))
		}
	}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}
