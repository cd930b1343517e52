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

// accounts are a cluster's users.
type accounts struct {
	secrets []service.Account
	// inCluster are the OpenSearchUser resources.
	inCluster []service.Resource
}

// An account is one user, and how the service depends on it.
type account struct {
	part     string
	rights   rights
	password *v1alpha1.KeyRef
	policy   managed.ReclaimPolicy
	// essential says that the service is not Ready without the user.
	essential bool
}

func resolveAccounts(c *service.Cluster, spec v1alpha1.OpenSearchSpec) accounts {
	wanted := append([]account{
		{rights: appRights, policy: c.ReclaimPolicy, essential: true},
		{part: "admin", rights: adminRights, password: spec.Admin.PasswordSecretRef, policy: c.ReclaimPolicy, essential: true},
	}, listedUsers(c, spec.Users)...)
	// A companion's user is deleted with the companion.
	if hasDashboards(spec) {
		wanted = append(wanted, account{part: dashboardsPart, rights: dashboardsRights, policy: managed.ReclaimDelete})
	}
	if spec.Monitoring.On() {
		wanted = append(wanted, account{part: metricsPart, rights: metricsRights, policy: managed.ReclaimDelete})
	}

	var out accounts
	for _, a := range wanted {
		if c.AccountIsFree(a.part) {
			out.secrets = append(out.secrets, a.secret(c))
			out.inCluster = append(out.inCluster, a.user(c))
		}
	}
	return out
}

func (a account) secret(c *service.Cluster) service.Account {
	return service.Account{Part: a.part, Parameters: managed.CredentialsParameters{
		Username:          a.rights.Username,
		PasswordSecretRef: service.PasswordRef(a.password),
		TrustStore:        true,
		Binding:           &managed.Binding{Type: "opensearch", Provider: "holdfast", Scheme: "https", Host: c.Host(c.ObjectName()), Port: c.ClientPort()},
	}}
}

func (a account) user(c *service.Cluster) service.Resource {
	p := a.rights
	p.Topology, p.PasswordSecretRef, p.ReclaimPolicy = c.ObjectName(), managed.SecretKeyRef{Name: c.ObjectName(a.part)}, a.policy
	return service.Resource{Part: a.part, Essential: a.essential, Object: &managed.OpenSearchUser{Spec: managed.OpenSearchUserSpec{ForProvider: p}}}
}
