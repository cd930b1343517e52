// Package monitor turns what the provider's resources say of themselves into
// metrics. It reads the cache at each scrape, so what is deleted leaves no series.
// It knows the API's kinds, and no engine's protocol.
package monitor

import (
	"context"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/prometheus/client_golang/prometheus"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	fleet "holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
)

// listTimeout bounds the wait for a cache that is still being filled.
const listTimeout = 5 * time.Second

// Setup returns what adds the metrics to r, for as long as a manager leads. A
// standby has no cache to read, and would double every series if it had.
func Setup(r prometheus.Registerer) func(ctrl.Manager, adapter.Options) error {
	return func(mgr ctrl.Manager, o adapter.Options) error {
		c := &collector{cache: mgr.GetCache(), log: o.Logger}
		if c.log == nil {
			c.log = logging.NewNopLogger()
		}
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
}

// lists returns an empty list of each managed kind.
func lists() map[string]resource.ManagedList {
	return map[string]resource.ManagedList{
		v1alpha1.MariaDBTopologyKind:       &v1alpha1.MariaDBTopologyList{},
		v1alpha1.OpenSearchTopologyKind:    &v1alpha1.OpenSearchTopologyList{},
		v1alpha1.LogstashTopologyKind:      &v1alpha1.LogstashTopologyList{},
		v1alpha1.FabricPeerTopologyKind:    &v1alpha1.FabricPeerTopologyList{},
		v1alpha1.OpenSearchUserKind:        &v1alpha1.OpenSearchUserList{},
		v1alpha1.StatefulSetKind:           &v1alpha1.StatefulSetList{},
		v1alpha1.PersistentVolumeClaimKind: &v1alpha1.PersistentVolumeClaimList{},
		v1alpha1.PodDisruptionBudgetKind:   &v1alpha1.PodDisruptionBudgetList{},
		v1alpha1.CredentialsKind:           &v1alpha1.CredentialsList{},
		v1alpha1.CertificateSetKind:        &v1alpha1.CertificateSetList{},
	}
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, d := range descriptions {
		out <- d
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	whole := true
	read := func(list client.ObjectList) {
		// An error would fail the scrape, and take the process's own metrics with it.
		if err := c.cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			whole = false
			c.log.Info("Cannot read the cache for metrics", "error", err)
		}
	}
	for kind, list := range lists() {
		read(list)
		for _, mg := range list.GetItems() {
			series{out, []string{kind, mg.GetNamespace(), mg.GetName()}}.resource(mg)
		}
	}
	updates := &fleet.FleetUpdateList{}
	read(updates)
	for i := range updates.Items {
		series{out, []string{updates.Items[i].Name}}.fleetUpdate(updates.Items[i].Status)
	}
	series{out: out}.put(leader, one(whole))
}
