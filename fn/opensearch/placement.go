package opensearch

import (
	"slices"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

func (p pool) manages() bool { return slices.Contains(p.Roles, v1alpha1.RoleClusterManager) }

// spreadWith returns the pools that are spread over nodes together with p. The
// managers of all pools form one quorum.
func spreadWith(p pool, pools []pool) []*service.Members {
	var out []*service.Members
	for _, other := range pools {
		if p.manages() && other.manages() {
			out = append(out, other.members)
		}
	}
	return out
}

// hostAttribute tells a node its Kubernetes node, unless the owner chooses the awareness.
func hostAttribute(pools []pool) settings {
	for _, p := range pools {
		if _, chosen := p.Settings[opensearchpod.SettingAwareness]; chosen {
			return nil
		}
	}
	return settings{"node.attr." + opensearchpod.AttributeHost: "${" + opensearchpod.HostEnv + "}"}
}

// weakness warns if there are too few managers to elect one after losing any.
func weakness(pools []pool) string {
	var managers int32
	for _, p := range pools {
		if p.manages() {
			managers += p.Replicas
		}
	}
	if managers >= 3 {
		return ""
	}
	return "It has fewer than three cluster managers, so losing the node of one can stop it."
}
