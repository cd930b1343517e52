package opensearch

import (
	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
)

type rights = managed.OpenSearchUserParameters

var (
	adminRights = rights{Username: "admin", Roles: []string{"all_access"}}

	// appRights are all data, and no users, cluster settings or snapshots.
	appRights = rights{Username: "app", Permissions: &managed.OpenSearchPermissions{
		// Scrolls and requests over several indices are checked here first, and
		// then for each index.
		Cluster: []string{
			"cluster_composite_ops", "indices:data/read/*", "cluster_monitor",
			"cluster_manage_index_templates", "cluster_manage_pipelines", "cluster:admin/script/*",
		},
		Indices: []managed.OpenSearchIndexPermission{{Patterns: []string{"*"}, Actions: []string{"indices_all"}}},
	}}

	// dashboardsRights have the name by which the security plugin knows Dashboards.
	dashboardsRights = rights{Username: "kibanaserver", Roles: []string{"kibana_server"}}

	metricsRights = rights{Username: "holdfast-metrics", Permissions: &managed.OpenSearchPermissions{Cluster: []string{"cluster_monitor"}}}
)

func addAccounts(c *service.Cluster, spec v1alpha1.OpenSearchSpec) {
	for _, a := range []struct {
		part     string
		rights   rights
		password *v1alpha1.KeyRef
	}{{"", appRights, nil}, {"admin", adminRights, spec.Admin.PasswordSecretRef}} {
		if addSecret(c, a.part, a.rights.Username, a.password) {
			c.AddEssential(a.part, user(c, a.part, a.rights, c.ReclaimPolicy))
		}
	}
	addUsers(c, spec.Users)
	// A companion's user goes when the companion does.
	if hasDashboards(spec) && addSecret(c, dashboardsPart, dashboardsRights.Username, nil) {
		c.Add(dashboardsPart, user(c, dashboardsPart, dashboardsRights, managed.ReclaimDelete), nil)
	}
	if spec.Monitoring.On() && addSecret(c, metricsPart, metricsRights.Username, nil) {
		c.Add(metricsPart, user(c, metricsPart, metricsRights, managed.ReclaimDelete), nil)
	}
}

func addSecret(c *service.Cluster, part, username string, password *v1alpha1.KeyRef) bool {
	p := managed.CredentialsParameters{
		Username: username,
		Binding:  &managed.Binding{Type: "opensearch", Provider: "holdfast", Scheme: "https", Host: c.Host(c.ObjectName()), Port: c.ClientPort()},
	}
	p.PasswordSecretRef, p.TrustStore = service.PasswordRef(password), true
	return c.AddAccount(part, p)
}

func user(c *service.Cluster, part string, p rights, policy managed.ReclaimPolicy) *managed.OpenSearchUser {
	p.Topology, p.PasswordSecretRef, p.ReclaimPolicy = c.ObjectName(), managed.SecretKeyRef{Name: c.ObjectName(part)}, policy
	return &managed.OpenSearchUser{Spec: managed.OpenSearchUserSpec{ForProvider: p}}
}
