package backup

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
)

var (
	current     = gauge("holdfast_backup_current", "1 while the condition BackupCurrent is true, and 0 while backups are late or failing.")
	lastSuccess = gauge("holdfast_backup_last_success_timestamp_seconds", "When the last backup was completed, or 0.")
	restorable  = gauge("holdfast_backup_restorable_until_timestamp_seconds", "The end of the window that can be restored, or 0.")

	lastDrill    = gauge("holdfast_drill_last_success_timestamp_seconds", "When the last drill that succeeded ended.")
	drillSeconds = gauge("holdfast_drill_duration_seconds", "How long it took to restore and check.")
)

func gauge(name, help string) *prometheus.GaugeVec {
	return promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"kind", "namespace", "name"})
}

// A subject is the label values of one topology.
type subject []string

func (s subject) measure(isCurrent bool, status *v1alpha1.BackupStatus) {
	var ok, last, until int64
	if isCurrent {
		ok = 1
	}
	if status != nil && status.LastSuccess != nil {
		last = status.LastSuccess.Time.Unix()
	}
	if status != nil && status.RestorableUntil != nil {
		until = status.RestorableUntil.Unix()
	}
	if status != nil && status.LastDrill != nil {
		lastDrill.WithLabelValues(s...).Set(float64(status.LastDrill.Time.Unix()))
		drillSeconds.WithLabelValues(s...).Set(float64(status.LastDrill.Seconds))
	}
	current.WithLabelValues(s...).Set(float64(ok))
	lastSuccess.WithLabelValues(s...).Set(float64(last))
	restorable.WithLabelValues(s...).Set(float64(until))
}

func (s subject) forget() {
	for _, g := range []*prometheus.GaugeVec{current, lastSuccess, restorable, lastDrill, drillSeconds} {
		g.DeleteLabelValues(s...)
	}
}

// Forget drops the metrics of a topology that has gone.
func Forget(kind string, key client.ObjectKey) { subject{kind, key.Namespace, key.Name}.forget() }
