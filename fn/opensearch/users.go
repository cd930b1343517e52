package opensearch

import (
	"slices"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
)

var (
	// Clients ask for the version and the health as they start. Scrolls and
	// requests over several indices are checked here first, and then for each index.
	clusterReads  = []string{"cluster:monitor/main", "cluster:monitor/health", "cluster_composite_ops_ro", "indices:data/read/*"}
	clusterWrites = []string{"cluster_composite_ops"}

	indexReads = []string{
		"read", "indices:admin/get", "indices:admin/mappings/get", "indices:admin/aliases/get", "indices:admin/validate/query*", "indices:admin/analyze*",
		"indices:admin/data_stream/get", "indices:monitor/settings/get", "indices:monitor/stats",
	}
	indexActions = map[managed.Access][]string{
		managed.AccessReadOnly:  indexReads,
		managed.AccessReadWrite: slices.Concat(indexReads, []string{"write", "create_index", "indices:admin/mapping/auto_put", "indices:admin/refresh*", "indices:admin/aliases"}),
		managed.AccessOwner:     {"indices_all"},
	}
)

// listedUsers returns the spec's users. Their policy is always Delete, because one
// that leaves the list must lose its access even if the data is retained.
func listedUsers(c *service.Cluster, users []v1alpha1.OpenSearchUser) (out []account) {
	var listed []service.User
	for _, u := range users {
		listed = append(listed, service.User{Name: u.Name, SecretSuffix: u.SecretSuffix})
	}
	parts := c.UserParts(listed)
	for _, u := range users {
		// An OpenSearchUser cannot be renamed. Leaving it out once deletes the old user.
		if part, ok := parts[u.Name]; ok && !c.HasOtherUser(part, u.Name) {
			out = append(out, account{
				part: part, rights: rights{Username: u.Name, Permissions: permissions(u.Grants)},
				password: u.PasswordSecretRef, policy: managed.ReclaimDelete, essential: true,
			})
		}
	}
	return out
}

func permissions(grants []v1alpha1.OpenSearchGrant) *managed.OpenSearchPermissions {
	p := &managed.OpenSearchPermissions{Cluster: clusterReads}
	for _, g := range grants {
		if g.Access != managed.AccessReadOnly {
			p.Cluster = slices.Concat(clusterReads, clusterWrites)
		}
		p.Indices = append(p.Indices, managed.OpenSearchIndexPermission{Patterns: []string{g.Index}, Actions: indexActions[g.Access]})
	}
	return p
}
