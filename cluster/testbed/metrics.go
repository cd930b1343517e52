package testbed

import (
	"context"
	"fmt"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Samples are a page of Prometheus metrics.
type Samples model.Vector

// Scrape reads metrics from a path of the API server.
func (b *Bed) Scrape(ctx context.Context, path string) (Samples, error) {
	page, err := b.Kubectl(ctx, "", "get", "--raw", path)
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(page + "\n"))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	var all Samples
	for _, f := range families {
		samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, f)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", f.GetName(), err)
		}
		all = append(all, samples...)
	}
	return all, nil
}

// ScrapePod reads a pod's metrics.
func (b *Bed) ScrapePod(ctx context.Context, pod *corev1.Pod, port int) (Samples, error) {
	return b.Scrape(ctx, MetricsPath(pod, port))
}

// MetricsPath is where the API server passes a pod's metrics on.
func MetricsPath(pod *corev1.Pod, port int) string {
	return fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:%d/proxy/metrics", pod.Namespace, pod.Name, port)
}

// Sum adds up the series of a name that keep accepts, or all of them if it is nil.
func (s Samples) Sum(name string, keep func(model.Metric) bool) (sum float64) {
	for _, sample := range s {
		if string(sample.Metric[model.MetricNameLabel]) == name && (keep == nil || keep(sample.Metric)) {
			sum += float64(sample.Value)
		}
	}
	return sum
}

// BreakerOpens returns how often Crossplane has stopped watching a composite
// because its parts changed too often, and how many changes it has counted.
func (b *Bed) BreakerOpens(ctx context.Context) (opens, events float64, err error) {
	pods := &corev1.PodList{}
	if err := b.List(ctx, pods, client.InNamespace("crossplane-system"), client.MatchingLabels{"app": "crossplane"}); err != nil {
		return 0, 0, err
	}
	for _, pod := range pods.Items {
		samples, err := b.ScrapePod(ctx, &pod, 8080)
		if err != nil {
			return 0, 0, err
		}
		opens += samples.Sum("circuit_breaker_opens_total", nil)
		events += samples.Sum("circuit_breaker_events_total", nil)
	}
	return opens, events, nil
}
