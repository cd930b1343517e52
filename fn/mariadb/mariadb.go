// Package mariadb renders a replicated MariaDB: its pod, its option file, its
// accounts and its topology. Whatever other engines have too is in service.
package mariadb

import (
	"cmp"
	"errors"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// Engine renders MariaDBInstances and the composites of MariaDBClaims.
var Engine = service.Engine{
	Name:         mariadbpod.Engine,
	Service:      v1alpha1.MariaDB,
	TopologyKind: managed.MariaDBTopologyKind,
	Port:         mariadbpod.SQLPort,
	Actions: map[wellknown.Action][]string{
		wellknown.ActionRestart:        nil,
		wellknown.ActionSwitchover:     {wellknown.ArgumentTo},
		wellknown.ActionAcceptDataLoss: nil,
		wellknown.ActionBackup:         nil,
		wellknown.ActionStartEmpty:     nil,
	},
	Catalog: catalog.Builtin{
		Repository: "docker.io/library/mariadb",
		Check:      checkVersion,
		Engine: catalog.Engine{
			DefaultVersion: "10.11",
			Versions: []catalog.Release{
				{Version: "10.11.18"}, {Version: "10.11.19"}, {Version: "11.4.12"}, {Version: "11.4.13"}, {Version: "11.8.8"}, {Version: "11.8.9"}, {Version: "12.3.2"},
			},
			StorageSize: new(resource.MustParse("10Gi")),
			Resources:   catalog.Requests("100m", "512Mi"),
		},
	},
	Render: render,
}

// checkVersion admits the versions in which the agent can choose whether crash
// recovery drops transactions that no replica acknowledged.
func checkVersion(v catalog.Version) error {
	if v.Compare("11.4.3") >= 0 || catalog.Version("10.11").Covers(v) && v.Compare("10.11.9") >= 0 {
		return nil
	}
	return errors.New("write 10.11.9 or a later 10.11, or 11.4.3 or later: others cannot rejoin safely after a failover")
}

func render(c *service.Cluster) any {
	var xr v1alpha1.MariaDBInstance
	c.Decode(&xr)
	spec := xr.Spec
	c.ReclaimPolicy = cmp.Or(spec.Storage.ReclaimPolicy, managed.ReclaimRetain)

	primary, read := c.RoleService(""), c.RoleService("read")
	c.AddCertificates(spec.TLS, []string{primary.Name, read.Name}, c.MemberCertificate(mariadbpod.MemberName))
	databases, accounts := addAccounts(c, spec, primary, read)

	members := c.ResolvePool(service.Pool{
		Path: service.SpecPath,
		// The schema's default, for a composite that no API server has seen.
		Replicas:    cmp.Or(spec.Replicas, 3),
		Spec:        spec.MemberSpec,
		LeastMemory: resource.MustParse("256Mi"),
	})
	durability := cmp.Or(spec.Durability, managed.DurabilityStrict)
	if spec.Replicas == 2 && durability == managed.DurabilityStrict {
		members.Frailty = "It has two members, so writes wait while either one's node is lost."
	}
	own, live := splitSettings(resolveSettings(c, spec), ptr.Deref(spec.TLS.Required, true), members.VolumeBytes())
	file := own.file(members.Resources.Requests.Memory().Value())
	backups := c.AddBackups(spec.BackupSpec)
	c.AddMembers(members, pod(c, c.AddConfig(members, map[string]string{mariadbpod.ConfigFile: file}), own, backups))
	if spec.Monitoring.On() {
		c.AddMemberMonitor(ports.Metrics[0], *spec.Monitoring)
	}
	c.AddNetwork(ports)
	c.AddBudget()

	var observed managed.MariaDBTopology
	c.Add("", &managed.MariaDBTopology{Spec: managed.MariaDBTopologySpec{ForProvider: managed.MariaDBTopologyParameters{
		TopologyParameters: c.ReplicatedTopology(spec.ReplacementSpec),
		BackupParameters:   backups.Parameters,
		MemberSecretName:   c.MemberSecret(),
		PrimaryService:     primary,
		ReadService:        read,
		Durability:         durability,
		ManualFailover:     !ptr.Deref(spec.Failover.Automatic, true),
		BinlogBytes:        members.VolumeBytes() / 4,
		Settings:           live,
		Databases:          databases,
		Accounts:           accounts,
	}}}, &observed)
	return &v1alpha1.MariaDBStatus{Primary: observed.Status.AtProvider.Primary, BackupObservation: observed.Status.AtProvider.BackupObservation}
}
