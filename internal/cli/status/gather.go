package status

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/engine"
)

// scrapeTimeout keeps one silent member from holding up the report.
const scrapeTimeout = 2 * time.Second

// Gather reports all that it can read of a service, and says what it could not.
func Gather(ctx context.Context, c *live.Cluster, s *live.Service) *Report {
	parts, err := c.Parts(ctx, s)
	r := Describe(s, parts)
	if err != nil {
		r.Unknown = append(r.Unknown, "Some parts are left out: "+err.Error())
	}
	if source := s.Descriptor.MemberMetrics; source != nil {
		r.measure(ctx, c, parts, *source)
	}
	r.Hints = hints(s, r, c.ConnectionFlags)
	return r
}

// measure reads lag and disk use from the members. They change too often to be in a status.
func (r *Report) measure(ctx context.Context, c *live.Cluster, parts *live.Parts, source engine.MemberMetrics) {
	gauges, errs := make([]map[string]float64, len(r.Members)), make([]error, len(r.Members))
	var wg sync.WaitGroup
	for i, m := range r.Members {
		if pod := parts.Pod(m.Name); pod != nil && pod.Status.Phase == corev1.PodRunning {
			wg.Go(func() { gauges[i], errs[i] = scrape(ctx, c, pod, source) })
		}
	}
	wg.Wait()
	for i, m := range r.Members {
		if lag, ok := gauges[i][source.Lag]; ok {
			r.Members[i].LagSeconds = &lag
		}
		at := slices.IndexFunc(r.Volumes, func(v Volume) bool { return v.Name == "data-"+m.Name })
		if used, ok := gauges[i][wellknown.MetricVolumeUsed]; ok && at >= 0 {
			r.Volumes[at].Used = resource.NewQuantity(int64(used), resource.BinarySI)
			r.Volumes[at].Available = resource.NewQuantity(int64(gauges[i][wellknown.MetricVolumeFree]), resource.BinarySI)
		}
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		r.Unknown = append(r.Unknown, fmt.Sprintf("The lag and disk use of %s are unknown: %v", r.Members[i].Name, errs[i]))
	}
}

func scrape(ctx context.Context, c *live.Cluster, pod *corev1.Pod, source engine.MemberMetrics) (map[string]float64, error) {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	tunnel, err := c.Forward(ctx, pod, 0, source.Port)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d%s", tunnel.Port, source.Path), nil)
	if err != nil {
		return nil, err
	}
	req.Close = true
	rsp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, errors.New("it does not answer")
	}
	defer rsp.Body.Close()
	if rsp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answers %s", rsp.Status)
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(rsp.Body)
	gauges := map[string]float64{}
	for name, family := range families {
		for _, m := range family.GetMetric() {
			gauges[name] = m.GetGauge().GetValue()
		}
	}
	return gauges, err
}
