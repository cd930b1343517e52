package controller

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/topology"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// Setup adds the MariaDBTopology controller to mgr.
func Setup(mgr ctrl.Manager, o adapter.Options) error {
	hub, err := topology.NewHub(mgr, dialer(dialAgent).listen)
	if err != nil {
		return err
	}
	return adapter.Setup(mgr, o, kind(engine{func(key client.ObjectKey) agents { return hub.Of(key) }, hub.Forget, &backup.Secrets{}}, &hub.Waker).Controller(mgr.GetCache()))
}

type agents interface {
	contacts(members []topology.Member, certificate map[string][]byte) map[string]Contact
	send(names []string, o wire.Orders) (wait func())
}

func kind(e topology.Engine[*v1alpha1.MariaDBTopology], waker *topology.Waker) topology.Kind[*v1alpha1.MariaDBTopology] {
	return topology.Kind[*v1alpha1.MariaDBTopology]{
		Name: v1alpha1.MariaDBTopologyKind, Object: &v1alpha1.MariaDBTopology{}, List: &v1alpha1.MariaDBTopologyList{},
		Engine: e, Waker: waker,
		Secrets: func(mg *v1alpha1.MariaDBTopology) []string {
			names := []string{mg.Spec.ForProvider.MemberSecretName}
			for _, a := range mg.Spec.ForProvider.Accounts {
				names = append(names, a.SecretName)
			}
			return names
		},
	}
}

type engine struct {
	agents  func(client.ObjectKey) agents
	forget  func(client.ObjectKey)
	secrets *backup.Secrets
}

func (e engine) Forget(key client.ObjectKey) {
	e.forget(key)
	backup.Forget(v1alpha1.MariaDBTopologyKind, key)
}

func (e engine) Assess(ctx context.Context, mg *v1alpha1.MariaDBTopology, c *topology.Cluster) (topology.Verdict, error) {
	s, err := e.snapshot(ctx, mg.Spec.ForProvider, c)
	if err != nil {
		return topology.Verdict{}, err
	}
	c.Metrics.KnowCluster(v1alpha1.MariaDBTopologyKind, c.Key, s.lastFailover())
	s.ShownRisks = mg.GetCondition(wellknown.ConditionDegraded).Message
	st := Decide(s)
	observed, newest := s.observation()
	wasReady := mg.GetCondition(xpv2.TypeReady).Status == corev1.ConditionTrue
	v := topology.Verdict{
		Recheck: st.Recheck, Newest: newest, Unsure: s.unsure(wasReady),
		Unready: s.unready(wasReady), Waits: s.waits(), Risks: s.risks(), Refusals: s.refusals(), Note: s.awaitedTables(),
		NodeRisk: s.nodeRisk, Needed: s.neededMember, SafetyFixes: append(s.safetyFixes(), s.dataFixes()...),
	}
	for _, m := range s.membersWhere(s.cannotStart) {
		v.CannotStart = append(v.CannotStart, m.Name)
	}
	if st.Wait != nil {
		v.Waits = slices.Insert(v.Waits, 0, *st.Wait)
	}
	if !v.Unsure {
		observed.BackupObservation = s.backups().Observation(mg.Status.AtProvider.BackupObservation, s.window())
		mg.Status.AtProvider = observed
		s.backups().Show(v1alpha1.MariaDBTopologyKind, mg, observed.BackupObservation, s.backupTroubles())
	}
	if st.acts() {
		v.Step = &topology.Step{Name: st.Name, Event: st.Event, Warning: st.Warning, Announce: s.movesPrimary(st), Do: func(ctx context.Context) error {
			err := e.act(ctx, mg.Spec.ForProvider, c, s.Orders, st)
			if f, ok := s.failoverEndedBy(st); ok && err == nil {
				c.Metrics.CountFailover(v1alpha1.MariaDBTopologyKind, c.Key, f)
			}
			return err
		}}
	}
	return v, nil
}

func (e engine) snapshot(ctx context.Context, p v1alpha1.MariaDBTopologyParameters, c *topology.Cluster) (Snapshot, error) {
	s := Snapshot{State: c.State, BestEffort: p.Durability == v1alpha1.DurabilityBestEffort, ManualFailover: p.ManualFailover}
	if err := c.Recall(&s.Plan); err != nil {
		return s, err
	}
	certificate, err := c.Secret(ctx, p.MemberSecretName)
	if err != nil {
		return s, err
	}
	s.Agents = e.agents(c.Key).contacts(c.Members, certificate)

	accounts, err := wantedAccounts(ctx, p, c)
	if err != nil {
		return s, err
	}
	s.Backups.BackupParameters = p.BackupParameters
	if p.Backup != nil {
		s.Backups.To, s.Backups.ToError = e.secrets.Locate(ctx, c.Live, c.Key.Namespace, p.Backup.Destination)
	}
	if p.RestoreFrom != nil && s.Plan == nil {
		s.Backups.From, s.Backups.FromError = e.secrets.Locate(ctx, c.Live, c.Key.Namespace, p.RestoreFrom.Destination)
	}
	s.Orders = wire.Orders{
		Plan: s.Plan, Accounts: accounts, BinlogBytes: p.BinlogBytes, Settings: p.Settings,
		LeaseWaived: s.leaseWaived(), OlderAgents: s.olderAgents(), Backup: s.backupOrders(),
	}.Sealed()

	primary, err1 := c.Service(ctx, p.PrimaryService.Name)
	read, err2 := c.Service(ctx, p.ReadService.Name)
	if err := cmp.Or(err1, err2); err != nil {
		return s, err
	}
	if primary != nil {
		s.Routes.Primary = primary.Spec.Selector[appsv1.StatefulSetPodNameLabel]
	}
	s.Routes.ReadPrimary = read != nil && read.Spec.Selector[appsv1.StatefulSetPodNameLabel] != ""
	s.Routes.Drifted = slices.ContainsFunc(services(p, s.Routes), func(r topology.Route) bool { return !c.Routed(r) })
	return s, nil
}

// services returns the two Services for the given routes, the primary's first.
func services(p v1alpha1.MariaDBTopologyParameters, r Routes) []topology.Route {
	set := p.StatefulSets[0].Name
	primary := topology.Route{
		RoleService: p.PrimaryService, PortName: "mysql", TargetPort: mariadbpod.SQLPort, IgnoreReadiness: true,
		// No pod has an empty name.
		Selector: map[string]string{wellknown.LabelStatefulSet: set, appsv1.StatefulSetPodNameLabel: r.Primary},
	}
	read := primary
	read.RoleService = p.ReadService
	if !r.ReadPrimary {
		read.IgnoreReadiness = false
		read.Selector = map[string]string{wellknown.LabelStatefulSet: set, wellknown.LabelRole: roleReplica}
	}
	return []topology.Route{primary, read}
}

func (e engine) act(ctx context.Context, p v1alpha1.MariaDBTopologyParameters, c *topology.Cluster, o wire.Orders, st Step) error {
	switch {
	case st.Plan != nil:
		return c.Remember(ctx, topology.WithHandled(c.Record, st.Handled), st.Plan)
	case st.Record != nil:
		return c.Save(ctx, *st.Record)
	case st.Move != nil:
		return c.Apply(ctx, *st.Move)
	}

	// The Service moves while the agents work.
	defer e.agents(c.Key).send(st.Deliver, o)()
	var errs []error
	if st.Routes != nil {
		for _, r := range services(p, *st.Routes) {
			if !c.Routed(r) {
				errs = append(errs, c.Route(ctx, r))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(st.Roles)) {
		errs = append(errs, c.SetRole(ctx, name, st.Roles[name]))
	}
	return errors.Join(errs...)
}
