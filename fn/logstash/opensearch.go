package logstash

import (
	"cmp"
	"fmt"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// An output is how the pipelines reach an OpenSearch. Logstash reads all of it,
// and the password, only as it starts.
type output struct {
	URL      string `json:"url"`
	Rotation string `json:"rotation,omitempty"`

	username, secret string
	// resources are the user and its Secret. The service is Ready without them, as it is when any output is down.
	resources []service.Resource
}

// resolveOutput returns the zero output if there is no reference.
func resolveOutput(c *service.Cluster, ref *v1alpha1.OpenSearchRef) output {
	if ref == nil {
		return output{}
	}
	cluster := service.Identity{Namespace: c.Namespace, Name: ref.Name, Engine: opensearchpod.Engine}
	// A user cannot move to another cluster, so its name has the cluster's in it.
	part := "to-" + ref.Name

	// The resource behind the connection Secret has the address, and no password.
	var connection managed.Credentials
	var port int32
	if c.ReadNeighbor(managed.GroupVersion.WithKind(managed.CredentialsKind), cluster.ObjectName(), &connection) && connection.Spec.ForProvider.Binding != nil {
		port = connection.Spec.ForProvider.Binding.Port
	} else {
		c.Await("WaitingForOpenSearch", fmt.Sprintf("There is no OpenSearchClaim or OpenSearchInstance %q in this namespace: create it, or correct spec.openSearchRef.", ref.Name))
	}
	port = cmp.Or(service.LastNonZero(c, "port/"+ref.Name, port), opensearchpod.HTTPPort)

	out := output{
		URL: fmt.Sprintf("https://%s:%d", cluster.Host(cluster.ObjectName()), port), Rotation: c.RotationToken(),
		username: "logstash-" + c.Name, secret: c.ObjectName(part),
	}
	credentials := &managed.Credentials{Spec: managed.CredentialsSpec{ForProvider: managed.CredentialsParameters{
		Username:      out.username,
		RotationToken: out.Rotation,
		CASecretRef:   &managed.SecretKeyRef{Name: cluster.ObjectName("server-tls")},
		Labels:        c.Labels(),
		Annotations:   c.Annotations(),
		ReclaimPolicy: managed.ReclaimDelete,
	}}}

	indices := ref.Indices
	if len(indices) == 0 {
		indices = []string{"*"}
	}
	user := &managed.OpenSearchUser{Spec: managed.OpenSearchUserSpec{ForProvider: managed.OpenSearchUserParameters{
		Topology:          cluster.ObjectName(),
		Username:          out.username,
		PasswordSecretRef: managed.SecretKeyRef{Name: out.secret},
		ReclaimPolicy:     managed.ReclaimDelete,
		Permissions: &managed.OpenSearchPermissions{
			// The output sends nothing until GET / has told it the version.
			Cluster: []string{"cluster:monitor/main", "indices:data/write/bulk"},
			// Updates are not allowed, because their replies can contain the document.
			Indices: []managed.OpenSearchIndexPermission{{Patterns: indices, Actions: []string{"indices:data/write/index", "indices:data/write/bulk*", "create_index"}}},
		},
	}}}
	out.resources = []service.Resource{{Part: part, Object: credentials}, {Part: part, Object: user}}
	return out
}
