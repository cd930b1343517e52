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
	hub     *topology.Hub[*post]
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
	st, own := Decide(s), s.believed()
	wasReady := mg.GetCondition(xpv2.TypeReady).Status == corev1.ConditionTrue
	v := topology.Verdict{
		Recheck: own.recheck(), Newest: own.newest(), Unsure: wasReady && own.unsure() && !s.foreign(),
		Unready: own.unready(wasReady), Waits: own.waits(), Risks: s.risks(), Refusals: own.refusals(),
		CannotStart: names(own.where(func(m member) bool { return m.Failure != "" && !m.Joined })),
		NodeRisk:    own.nodeRisk, Needed: own.neededMember, SafetyFixes: own.safetyFixes(),
	}
	if st.Wait != nil && !slices.Contains(v.Waits, *st.Wait) {
		v.Waits = slices.Insert(v.Waits, 0, *st.Wait)
	}
	if !v.Unsure {
		backups := own.backups().Observation(mg.Status.AtProvider.BackupObservation, own.window())
		mg.Status.AtProvider = own.observation()
		mg.Status.AtProvider.BackupObservation = backups
		own.backups().Show(v1alpha1.OpenSearchTopologyKind, mg, backups, own.troubles())
	}
	if st.acts() {
		v.Step = &topology.Step{Name: st.Name, Event: st.Event, Warning: st.Warning, Do: func(ctx context.Context) error { return e.act(ctx, c, s, st) }}
	}
	return v, nil
}

func (e engine) snapshot(ctx context.Context, p v1alpha1.OpenSearchTopologyParameters, c *topology.Cluster) (Snapshot, error) {
	s := Snapshot{
		State: c.State, Name: c.Key.Name, UpgradeTo: p.UpgradeTo, MayRebuild: p.RebuildIfLost, BackupParameters: p.BackupParameters,
		Roles: map[string][]string{}, Pods: map[string]Pod{},
	}
	if err := c.Recall(&s.Memory); err != nil {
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
	post := e.hub.Of(c.Key)
	s.Contact, s.Errands = post.snapshot(), post.clerk.snapshot()
	post.trust(admin, server)
	post.follow(s.believed())
	return s, nil
}

func (e engine) act(ctx context.Context, c *topology.Cluster, s Snapshot, st Step) error {
	if st.Grave {
		if err := c.Confirm(ctx); err != nil {
			return err
		}
	}
	switch {
	case st.Memory != nil, st.Record != nil:
		return c.Remember(ctx, ptr.Deref(st.Record, c.Record), cmp.Or(st.Memory, &s.Memory))
	case st.Errand != nil:
		m, _ := c.Member(st.Through)
		post := e.hub.Of(c.Key)
		post.clerk.start(st.Errand, m.UID, dialLine(m.IP, post.config))
		return nil
	case st.Move != nil:
		return c.Apply(ctx, *st.Move)
	case st.Command != nil:
		e.hub.Of(c.Key).send(*st.Command)
		return nil
	case st.Vouch != "":
		return c.Vouch(ctx, st.Vouch)
	case st.Reload != "":
		return c.Annotate(ctx, st.Reload, opensearchpod.ReloadAnnotation, s.Pods[st.Reload].Reload)
	case st.Delete != "":
		return c.DeletePod(ctx, st.Delete)
	}
	for _, name := range slices.Sorted(maps.Keys(st.Orders)) {
		text, err := json.Marshal(st.Orders[name])
		if err != nil {
			return fmt.Errorf("cannot encode the start orders: %w", err)
		}
		if err := c.Annotate(ctx, name, opensearchpod.OrdersAnnotation, string(text)); err != nil {
			return err
		}
	}
	return nil
}
