package agent

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"holdfast.dev/holdfast/internal/agent/volumestats"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

var (
	upDesc          = prometheus.NewDesc("holdfast_logstash_up", "1 if Logstash gave its statistics.", nil, nil)
	inDesc          = perPipeline("holdfast_logstash_events_in_total", "Events that the inputs have taken.")
	outDesc         = perPipeline("holdfast_logstash_events_out_total", "Events that the outputs are done with.")
	queueEventsDesc = perPipeline(logstashpod.MetricQueueEvents, "Events that wait in the persistent queue.")
	queueBytesDesc  = perPipeline("holdfast_logstash_queue_bytes", "Size of the persistent queue.")
	queueLimitDesc  = perPipeline("holdfast_logstash_queue_limit_bytes", "Size at which the queue blocks the inputs.")
	deadLettersDesc = perPipeline(logstashpod.MetricDeadLetterBytes, "Size of the entries in the dead-letter queue.")
)

func perPipeline(name, help string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, []string{"pipeline"}, nil)
}

// flowStats are the numbers of Logstash's API that tick. A pipeline that is
// starting lacks some.
type flowStats struct {
	Pipelines map[string]struct {
		Events struct{ In, Out *float64 }
		Queue  struct {
			Events *float64 `json:"events_count"`
			Bytes  *float64 `json:"queue_size_in_bytes"`
			Limit  *float64 `json:"max_queue_size_in_bytes"`
		}
	}
}

// metrics has only numbers and the pipelines' ids, for it asks for no password.
func (a *Agent) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(volumestats.Collector(a.path(logstashpod.DataDir)), flow{a})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

// flow asks Logstash at each scrape.
type flow struct{ agent *Agent }

// Describe promises nothing, so that registering does not call Logstash.
func (flow) Describe(chan<- *prometheus.Desc) {}

func (f flow) Collect(out chan<- prometheus.Metric) {
	put := func(d *prometheus.Desc, t prometheus.ValueType, v *float64, labels ...string) {
		if v != nil {
			out <- prometheus.MustNewConstMetric(d, t, *v, labels...)
		}
	}
	for _, p := range f.agent.Status().Pipelines {
		put(deadLettersDesc, prometheus.GaugeValue, new(float64(deadLetterBytes(f.agent.path(deadLettersDir, p.ID)))), p.ID)
	}
	var stats flowStats
	if f.agent.get(context.Background(), "/_node/stats/pipelines", &stats) != nil {
		put(upDesc, prometheus.GaugeValue, new(0.0))
		return
	}
	put(upDesc, prometheus.GaugeValue, new(1.0))
	for id, p := range stats.Pipelines {
		put(inDesc, prometheus.CounterValue, p.Events.In, id)
		put(outDesc, prometheus.CounterValue, p.Events.Out, id)
		put(queueEventsDesc, prometheus.GaugeValue, p.Queue.Events, id)
		put(queueBytesDesc, prometheus.GaugeValue, p.Queue.Bytes, id)
		put(queueLimitDesc, prometheus.GaugeValue, p.Queue.Limit, id)
	}
}
