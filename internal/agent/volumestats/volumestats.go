// Package volumestats measures the file system of a member's volume, for the
// agents. It knows no engine.
package volumestats

import (
	"github.com/prometheus/client_golang/prometheus"

	"holdfast.dev/holdfast/apis/wellknown"
)

var (
	used = prometheus.NewDesc(wellknown.MetricVolumeUsed, "Bytes in use on the member's file system.", nil, nil)
	free = prometheus.NewDesc(wellknown.MetricVolumeFree, "Bytes that can still be written to it.", nil, nil)
)

// Collector measures the file system that holds dir, at each scrape.
func Collector(dir string) prometheus.Collector {
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		if u, ok := measure(dir); ok {
			out <- prometheus.MustNewConstMetric(used, prometheus.GaugeValue, float64(u.Used))
			out <- prometheus.MustNewConstMetric(free, prometheus.GaugeValue, float64(u.Free))
		}
	})
}
