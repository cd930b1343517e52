// Package opensearch renders an OpenSearch cluster: its pools, pods, settings,
// accounts, companions and topology. Whatever other engines have too is in service.
package opensearch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// Engine renders OpenSearchInstances and the composites of OpenSearchClaims.
var Engine = service.Engine{
	Name:         opensearchpod.Engine,
	Service:      v1alpha1.OpenSearch,
	TopologyKind: managed.OpenSearchTopologyKind,
	Port:         opensearchpod.HTTPPort,
	Actions:      map[wellknown.Action][]string{wellknown.ActionRestart: nil, wellknown.ActionBackup: nil, wellknown.ActionStartEmpty: nil},
	Catalog: catalog.Builtin{
		Repository: "docker.io/opensearchproject/opensearch",
		Check:      checkVersion,
		Engine: catalog.Engine{
			DefaultVersion: "3.5",
			Versions:       []catalog.Release{{Version: "2.19.1"}, {Version: "2.19.6"}, {Version: "3.5.0"}, {Version: "3.8.0"}},
			StorageSize:    new(resource.MustParse("10Gi")),
			Resources:      catalog.Requests("100m", "1Gi"),
			Images: map[string]string{
				dashboardsPart: "docker.io/opensearchproject/opensearch-dashboards",
				metricsPart:    "quay.io/prometheuscommunity/elasticsearch-exporter:v1.11.0",
				// Nobody publishes OpenSearch with this plugin.
				opensearchpod.S3Plugin: "",
			},
		},
	},
	CheckUpgrade: checkUpgrade,
	Render:       render,
}

func checkVersion(v catalog.Version) error {
	if v.Compare("2.19.1") < 0 {
		return errors.New("write 2.19.1 or later: others cannot reload a renewed certificate")
	}
	return nil
}

func checkUpgrade(from, to catalog.Version) error {
	switch {
	case to.Major() > from.Major()+1:
		return fmt.Errorf("version %s cannot follow %s, for no major version may be skipped: write \"%d\" first", to, from, from.Major()+1)
	case to.Major() > from.Major() && from.Compare("2.19") < 0:
		return fmt.Errorf("version %s cannot follow %s: write \"2.19\" first", to, from)
	}
	return nil
}

// upgradeTo holds an upgrade back while a file has a setting that the next version
// would stop on. The preflight sees only those that are set through the REST API.
func upgradeTo(c *service.Cluster, pools []pool) string {
	for _, p := range pools {
		for _, name := range slices.Sorted(maps.Keys(p.Settings)) {
			if opensearchpod.IsRemovedIn3(name) && c.UpgradeTo.Compare("3") >= 0 {
				c.Refuse(fmt.Errorf("spec.version cannot become %s, which does not know the setting %s of the pool %q: remove it from config", c.UpgradeTo, name, p.Name))
				return ""
			}
		}
	}
	return string(c.UpgradeTo)
}

const adminTLSPart = "admin-tls"

func render(c *service.Cluster) any {
	var xr v1alpha1.OpenSearchInstance
	c.Decode(&xr)
	spec := xr.Spec
	c.ReclaimPolicy = cmp.Or(spec.Storage.ReclaimPolicy, managed.ReclaimRetain)
	var observed managed.OpenSearchTopology
	c.ReadTopology(&observed)
	at := observed.Status.AtProvider
	status := &v1alpha1.OpenSearchStatus{Health: cmp.Or(at.Health, "unknown"), ClusterUUID: service.LastNonZero(c, "clusterUUID", at.ClusterUUID)}
	status.BackupObservation = at.BackupObservation

	backups := addBackups(c, spec.BackupSpec)
	topology := managed.OpenSearchTopologyParameters{
		BackupParameters: backups.Parameters,
		AdminSecretName:  c.ObjectName(adminTLSPart),
		ServerSecretName: c.ServerSecret(),
		RebuildIfLost:    spec.RebuildIfLost,
	}
	pools, keystore := resolvePools(c, spec), string(ptr.Deref(spec.SecureSettings, v1alpha1.SecureSettings{}).SecretName)
	topology.UpgradeTo = upgradeTo(c, pools)
	services := []string{c.ObjectName()}
	for _, p := range pools {
		c.AddMembers(p.members, pod(c, p, pools, keystore, backups))
		c.AddPoolService(p.members, httpPort)
		services = append(services, c.ObjectName(p.Name))
		topology.Pools = append(topology.Pools, managed.OpenSearchPool{Name: c.ObjectName(p.Name), Roles: p.roleNames()})
		s := p.members.Status()
		s.Departing = p.departing
		status.Pools = append(status.Pools, s)
	}
	addBudgets(c, spec, pools)
	c.AddService(httpPort, servingLabels)
	c.AddCertificates(spec.TLS, services, certificates(c, spec)...)
	addAccounts(c, spec)

	running := cluster{uuid: status.ClusterUUID, version: catalog.Version(service.LastNonZero(c, "running", at.Version))}
	if hasDashboards(spec) {
		addDashboards(c, spec, running)
	}
	if spec.Monitoring.On() {
		status.ServiceMonitor = addMonitoring(c, spec, running)
	}
	c.AddNetwork(ports)

	topology.TopologyParameters = c.ReplicatedTopology(spec.ReplacementSpec)
	c.Add("", &managed.OpenSearchTopology{Spec: managed.OpenSearchTopologySpec{ForProvider: topology}}, nil)
	return status
}

// certificates returns all but the one that clients see.
func certificates(c *service.Cluster, spec v1alpha1.OpenSearchSpec) []managed.Certificate {
	certs := []managed.Certificate{c.MemberCertificate(opensearchpod.MemberName), {
		SecretName: c.ObjectName(adminTLSPart),
		CommonName: opensearchpod.AdminName,
		Usages:     []managed.CertificateUsage{managed.UsageClient},
	}}
	if hasDashboards(spec) {
		name := c.ObjectName(dashboardsPart)
		certs = append(certs, managed.Certificate{
			SecretName: c.ObjectName(dashboardsTLSPart),
			CommonName: name,
			DNSNames:   c.DNSNames(name),
			Usages:     []managed.CertificateUsage{managed.UsageServer},
		})
	}
	return certs
}

// addBudgets adds one budget for the cluster or one for each pool, never both.
func addBudgets(c *service.Cluster, spec v1alpha1.OpenSearchSpec, pools []pool) {
	if !slices.ContainsFunc(spec.Pools, func(p v1alpha1.OpenSearchPool) bool { return p.DisruptionBudget != nil }) {
		c.AddBudget()
		return
	}
	for _, p := range pools {
		c.AddPoolBudget(p.members, cmp.Or(p.MaxUnavailable, 1))
	}
}
