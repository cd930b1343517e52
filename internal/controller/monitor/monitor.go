// Package monitor turns the status of the provider's resources into metrics. It reads
// the cache at each scrape, so a deleted resource leaves no series. It knows engines
// only by their descriptors.
package monitor

import (
	"context"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/prometheus/client_golang/prometheus"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	fleet "holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/engine"
)

// listTimeout bounds the wait for a cache that is still being filled.
const listTimeout = 5 * time.Second

// Setup returns a function that registers the metrics with r while a manager is the
// leader. A standby would duplicate every series.
func Setup(r prometheus.Registerer, engines []engine.Descriptor) func(ctrl.Manager, adapter.Options) error {
	return func(mgr ctrl.Manager, o adapter.Options) error {
		log := o.Logger
		if log == nil {
			log = logging.NewNopLogger()
		}
		c := newCollector(mgr.GetCache(), log, engines)
		return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			if err := r.Register(c); err != nil {
				return fmt.Errorf("cannot register the clusters' metrics: %w", err)
			}
			<-ctx.Done()
			r.Unregister(c)
			return nil
		}))
	}
}

type collector struct {
	cache client.Reader
	log   logging.Logger
	// engines are by the kind of their topology.
	engines map[string]engineMetrics
}

type engineMetrics struct {
	topology engine.Topology
	// health is nil for an engine that has no such metric.
	health *prometheus.Desc
}

func newCollector(cache client.Reader, log logging.Logger, engines []engine.Descriptor) *collector {
	c := &collector{cache: cache, log: log, engines: map[string]engineMetrics{}}
	for _, d := range engines {
		m := engineMetrics{topology: d.Topology}
		if d.HealthMetric != "" {
			m.health = prometheus.NewDesc(d.HealthMetric, "1 for the health that the cluster has.", resourceLabels("health"), nil)
		}
		c.engines[d.Topology.Kind] = m
	}
	return c
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, d := range descriptions {
		out <- d
	}
	for _, e := range c.engines {
		if e.health != nil {
			out <- e.health
		}
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	complete := true
	read := func(list client.ObjectList) {
		// Reporting the error would fail the whole scrape, including the process's own metrics.
		if err := c.cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			complete = false
			c.log.Info("Cannot read the cache for metrics", "error", err)
		}
	}
	for kind, list := range v1alpha1.Lists() {
		read(list)
		for _, mg := range list.GetItems() {
			s := series{out, []string{kind, mg.GetNamespace(), mg.GetName()}}
			s.resource(mg)
			e, isEngine := c.engines[kind]
			if t, isTopology := mg.(v1alpha1.Topology); isTopology && isEngine {
				s.cluster(t, e)
			}
		}
	}
	updates := &fleet.FleetUpdateList{}
	read(updates)
	for i := range updates.Items {
		series{out, []string{updates.Items[i].Name}}.fleetUpdate(updates.Items[i].Status)
	}
	series{out: out}.put(leader, one(complete))
}
