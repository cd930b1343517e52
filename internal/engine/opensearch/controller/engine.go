package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/opensearch/definition"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// Setup adds the OpenSearchTopology controller to mgr.
func Setup(mgr ctrl.Manager, o adapter.Options) error {
	hub, err := topology.NewHub(mgr, listen)
	if err != nil {
		return err
	}
	return adapter.Setup(mgr, o, topology.Kind[*v1alpha1.OpenSearchTopology]{
		Name: v1alpha1.OpenSearchTopologyKind, Object: &v1alpha1.OpenSearchTopology{}, List: &v1alpha1.OpenSearchTopologyList{},
		Engine: engine{hub, &backup.Secrets{}}, Waker: &hub.Waker,
		Secrets: func(mg *v1alpha1.OpenSearchTopology) []string {
			return []string{mg.Spec.ForProvider.AdminSecretName, mg.Spec.ForProvider.ServerSecretName}
		},
		// Each new index turns it yellow for a moment. A risk is a condition, which does not wait.
		Minor: func(mg *v1alpha1.OpenSearchTopology) { mg.Status.AtProvider.Health = "" },
	}.Controller(mgr.GetCache()))
}

type engine struct {
	hub     *topology.Hub[*clusterClient]
	secrets *backup.Secrets
}

func (e engine) Forget(key client.ObjectKey) {
	e.hub.Forget(key)
	backup.Forget(v1alpha1.OpenSearchTopologyKind, key)
}

func (e engine) Assess(ctx context.Context, mg *v1alpha1.OpenSearchTopology, c *topology.Cluster) (topology.Verdict, error) {
	s, err := e.snapshot(ctx, mg.Spec.ForProvider, c)
	if err != nil {
		return topology.Verdict{}, err
	}
	d, own := Decide(s), s.resolved()
	wasReady := mg.GetCondition(xpv2.TypeReady).Status == corev1.ConditionTrue
	v := topology.Verdict{
		Recheck: own.recheck(), Newest: own.newest(), Unsure: wasReady && own.unsure() && !s.foreign(),
		Unready: own.unready(wasReady), Waits: own.waits(), Risks: s.risks(), Refusals: append(own.refusals(), own.refusedDefinitions()...),
		CannotStart: names(own.where(func(m member) bool { return m.Failure != "" && !m.Joined })),
		NodeRisk:    own.nodeRisk, Needed: own.neededMember, SafetyFixes: own.safetyFixes(),
		Disks: own.disks(), Proved: own.isProved, BeforeStop: own.beforeStop(),
	}
	if d.Wait != nil && !slices.Contains(v.Waits, *d.Wait) {
		v.Waits = slices.Insert(v.Waits, 0, *d.Wait)
	}
	if !v.Unsure {
		backups := own.backups().Observation(mg.Status.AtProvider.BackupObservation, own.window())
		mg.Status.AtProvider = own.observation()
		mg.Status.AtProvider.BackupObservation = backups
		own.backups().Show(v1alpha1.OpenSearchTopologyKind, mg, backups, own.troubles())
	}
	v.Step = d.Step(c, func(ctx context.Context, a Action) error { return e.act(ctx, mg, c, s, a) })
	if d.Acts() && d.Action.NeedsLiveRead {
		v.Step = c.ConfirmFirst(v.Step)
	}
	return v, nil
}

func (e engine) snapshot(ctx context.Context, p v1alpha1.OpenSearchTopologyParameters, c *topology.Cluster) (Snapshot, error) {
	s := Snapshot{
		State: c.State, Name: c.Key.Name, UpgradeTo: p.UpgradeTo, MayRebuild: p.RebuildIfLost, BackupParameters: p.BackupParameters,
		Roles: map[string][]string{}, Pods: map[string]Pod{},
	}
	if err := c.Recall(&s.Recorded); err != nil {
		return s, err
	}
	for _, pool := range p.Pools {
		s.Roles[pool.Name] = pool.Roles
	}
	for _, m := range c.Members {
		if _, known := s.Roles[m.Set]; !known {
			return s, topology.RefusalError{Reason: "PoolMissing", Message: fmt.Sprintf("StatefulSet %s has no entry in pools. Add one with its roles.", m.Set)}
		}
		if pod := c.Pod(m.Name); pod != nil {
			var err error
			if s.Pods[m.Name], err = observePod(ctx, c, pod, p.ZoneLabel); err != nil {
				return s, err
			}
		}
	}

	admin, err := c.Secret(ctx, p.AdminSecretName)
	if err != nil {
		return s, err
	}
	server, err := c.Secret(ctx, p.ServerSecretName)
	if err != nil {
		return s, err
	}
	if p.Backup != nil {
		if _, err := e.secrets.Locate(ctx, c.Live, c.Key.Namespace, p.Backup.Destination); err != nil {
			s.BadSecret = err.Error()
		}
	}
	cluster := e.hub.Of(c.Key)
	s.Contact, s.Jobs, s.Rounds = cluster.snapshot(), cluster.runner.snapshot(), cluster.rounds.snapshot()
	s.Declared = definition.Declared(p.Definitions, s.Recorded.UUID)
	cluster.useCertificates(admin, server)
	cluster.follow(s.resolved())
	return s, nil
}

func (e engine) act(ctx context.Context, mg *v1alpha1.OpenSearchTopology, c *topology.Cluster, s Snapshot, a Action) error {
	switch {
	case a.Recorded != nil, a.Record != nil:
		return c.Remember(ctx, ptr.Deref(a.Record, c.Record), cmp.Or(a.Recorded, &s.Recorded))
	case a.Job != nil:
		m, _ := c.Member(a.Through)
		cluster := e.hub.Of(c.Key)
		cluster.runner.start(a.Job, m.UID, dialForJob(m.IP, cluster.config))
		return nil
	case a.Round != nil:
		return e.startRound(ctx, mg, c, *a.Round, a.Through)
	case a.Command != nil:
		e.hub.Of(c.Key).send(*a.Command)
		return nil
	case a.ClearStale != "":
		return c.ClearStale(ctx, a.ClearStale)
	case a.Reload != "":
		return c.Annotate(ctx, a.Reload, opensearchpod.ReloadAnnotation, s.Pods[a.Reload].Reload)
	case a.Delete != "":
		return c.DeletePod(ctx, a.Delete)
	}
	for _, name := range slices.Sorted(maps.Keys(a.Orders)) {
		text, err := json.Marshal(a.Orders[name])
		if err != nil {
			return fmt.Errorf("cannot encode the start orders: %w", err)
		}
		if err := c.Annotate(ctx, name, opensearchpod.OrdersAnnotation, string(text)); err != nil {
			return err
		}
	}
	return nil
}
