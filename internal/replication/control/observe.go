package control

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/replication/wire"
)

func observe(ctx context.Context, c *topology.Cluster, d Driver, want Spec, agents map[string]Contact, secrets *backup.Secrets) (Snapshot, error) {
	s := Snapshot{State: c.State, Driver: d, Want: want, Agents: agents, secrets: secrets}
	if err := c.Recall(&s.Plan); err != nil {
		return s, err
	}
	// A demoted cluster still archives its last writes. A standby's are in its source's backups.
	if s.Plan.IsReadOnly() && s.site().State != wire.Demoted {
		s.Want.Backups.Backup, s.defersBackups = nil, want.Backups.Backup != nil
	}
	if s.needsSource() && want.Follow != nil {
		s.Places.Source, s.Places.SourceError = locateSource(ctx, c, *want.Follow, secrets)
	}
	if b := s.Want.Backups.Backup; b != nil {
		s.locateDestination(ctx, c, b)
	}
	if err := s.observeDrill(ctx, c); err != nil {
		return s, err
	}
	if from := want.Backups.RestoreFrom; from != nil && s.Plan == nil {
		s.Places.From, s.Places.FromError = secrets.LocateForReading(ctx, c.Live, c.Key.Namespace, from.Destination)
	}

	primary, err1 := c.Service(ctx, want.PrimaryService.Name)
	read, err2 := c.Service(ctx, want.ReadService.Name)
	if err := cmp.Or(err1, err2); err != nil {
		return s, err
	}
	if primary != nil {
		s.Routes.Primary, s.Routes.Epoch = primary.Spec.Selector[appsv1.StatefulSetPodNameLabel], topology.EpochOf(primary)
		s.ServiceAddress = net.JoinHostPort(primary.Spec.ClusterIP, strconv.Itoa(int(want.PrimaryService.Port)))
	}
	s.Routes.ReadPrimary = read != nil && read.Spec.Selector[appsv1.StatefulSetPodNameLabel] != ""
	s.Routes.Drifted = slices.ContainsFunc(s.services(s.Routes), func(r topology.Route) bool { return !c.Routed(r) })
	s.Orders = s.WantedOrders()
	return s, nil
}

func locateSource(ctx context.Context, c *topology.Cluster, f v1alpha1.FollowSource, secrets *backup.Secrets) (wire.Source, error) {
	if f.Backups != nil {
		backups, err := secrets.LocateForReading(ctx, c.Live, c.Key.Namespace, *f.Backups)
		return wire.Source{Backups: backups}, err
	}
	login, err := secrets.Login(ctx, c.Live, c.Key.Namespace, f.SecretName)
	return wire.Source{Host: f.Host, Port: f.Port, User: login.User, Password: login.Password, CA: login.CA, TLS: wire.TLS(f.TLS)}, err
}

// WantedOrders returns the orders for every agent, with no digests.
func (s Snapshot) WantedOrders() wire.Orders {
	o := wire.Orders{Plan: s.Plan, Settings: s.Want.Settings, LeaseWaived: waivesLease(s.Plan), Backup: s.backupOrders(), Follow: s.followOrders()}
	if s.Plan == nil {
		return o
	}
	o.Stopping = s.Preparing()
	if s.Plan.Switchover != nil {
		o.Service = s.ServiceAddress
	}
	o.DrainFirst = s.Plan.Phase == wire.Fencing && !s.anyMember(s.isReadyToSucceed)
	o.ReplicaServesReads = s.Primary().Role != roleReplica && s.anyMember(func(m Member) bool { return m.Role == roleReplica && s.isSyncReplica(m) })
	return o
}
