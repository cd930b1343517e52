// Package mariadb renders a replicated MariaDB: its pod, its option file, its
// accounts and its topology. Whatever other engines have too is in service.
package mariadb

import (
	"errors"

	"k8s.io/apimachinery/pkg/api/resource"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/descriptor"
)

// Engine renders MariaDBInstances and the composites of MariaDBClaims.
var Engine = service.Engine{
	Descriptor: descriptor.MariaDB,
	Catalog: catalog.Builtin{
		Repository: "docker.io/library/mariadb",
		Check:      checkVersion,
		Engine: catalog.Engine{
			DefaultVersion: "10.11",
			Versions: []catalog.Release{
				{Version: "10.11.18"}, {Version: "10.11.19"}, {Version: "11.4.12"}, {Version: "11.4.13"}, {Version: "11.8.8"}, {Version: "11.8.9"}, {Version: "11.8.10"}, {Version: "12.3.2"},
			},
			StorageSize: new(resource.MustParse("10Gi")),
			Resources:   catalog.Requests("100m", "512Mi"),
		},
	},
	AgentsBackUp: true,
	Render:       render,
}

// checkVersion admits the versions in which the agent can choose whether crash
// recovery drops transactions that no replica acknowledged.
func checkVersion(v catalog.Version) error {
	late1011 := catalog.Version("10.11").Covers(v) && v.Compare("10.11.9") >= 0
	if late1011 || v.Compare("11.4.3") >= 0 {
		return nil
	}
	return errors.New("write 10.11.9 or a later 10.11, or 11.4.3 or later: others cannot rejoin safely after a failover")
}

func render(c *service.Cluster) service.Description {
	var xr v1alpha1.MariaDBInstance
	c.Decode(&xr)
	spec := xr.Spec
	var observed managed.MariaDBTopology
	c.ReadTopology(&observed)

	r := c.ResolveReplicated(spec.ReplicationSpec, spec.MemberSpec)
	users := resolveAccounts(c, spec, r.Parameters.PrimaryService, r.Parameters.ReadService)
	own, live := splitSettings(resolveSettings(c, spec), r.TLSRequired, r.Members.VolumeBytes())
	backups := c.ResolveBackups(spec.BackupSpec)
	r.ResolveFollow(c, &backups)

	d := r.Describe(c, pod(c, r.Members, own, backups), ports, spec.ReplacementSpec, spec.Monitoring)
	d.Topology = &managed.MariaDBTopology{Spec: managed.MariaDBTopologySpec{ForProvider: managed.MariaDBTopologyParameters{
		BackupParameters:      backups.Parameters,
		ReplicationParameters: r.Parameters,
		BinlogBytes:           r.Members.VolumeBytes() / 4,
		Settings:              live,
		Databases:             users.databases,
		Accounts:              users.inServer,
	}}}
	d.Accounts = users.secrets
	at := observed.Status.AtProvider
	d.Status = &v1alpha1.MariaDBStatus{Primary: at.Primary, Follow: at.Follow, BackupObservation: at.BackupObservation}
	return d
}
