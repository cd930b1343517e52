package agent

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"holdfast.dev/holdfast/internal/agent/volumestats"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

var lagDesc = prometheus.NewDesc(mariadbpod.MetricLag, "How old the oldest transaction is that this replica has received and not applied.", nil, nil)

// metrics has the numbers that tick, and so are in no status.
func (a *Agent) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(volumestats.Collector(a.volume.dir), prometheus.CollectorFunc(a.collectServer), prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		// A replica that hears nothing cannot tell how far behind it is.
		if _, s := a.current(); s.State == wire.Running && s.Connected && !s.Silent && !s.Unapplying && !s.Unresponsive {
			out <- prometheus.MustNewConstMetric(lagDesc, prometheus.GaugeValue, float64(a.lag.Load()))
		}
	}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}
