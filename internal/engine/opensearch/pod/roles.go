package pod

import "slices"

// RoleManager is the role of a node that can be elected.
const RoleManager = "cluster_manager"

// HoldsShards reports whether a node with these roles is given shards.
func HoldsShards(roles []string) bool {
	return slices.ContainsFunc(roles, func(r string) bool { return r == "data" || r == "warm" || r == "search" })
}

// RestartRank orders the nodes that are up, from 1. Managers go after the others
// and the elected one last, so that a roll takes one election. The provider
// restarts by it, and the plugin foretells by it.
func RestartRank(roles []string, elected bool) int {
	switch manages, holds := slices.Contains(roles, RoleManager), HoldsShards(roles); {
	case elected:
		return 5
	case manages && holds:
		return 3
	case manages:
		return 4
	case holds:
		return 1
	}
	return 2
}
