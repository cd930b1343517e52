package user

import (
	"maps"
	"slices"
	"strings"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// An inventory is what a cluster holds, and what Kubernetes then said of its users.
type inventory struct {
	accounts map[string]*account
	roles    map[string]role
	// resources are the topology's, those being deleted too.
	resources  []v1alpha1.OpenSearchUser
	tombstones map[string]tombstone
}

// resourceOf returns the resource that a user is marked for, if it exists.
func (c inventory) resourceOf(name, username string) *v1alpha1.OpenSearchUser {
	i := slices.IndexFunc(c.resources, func(mg v1alpha1.OpenSearchUser) bool {
		return mg.Name == name && mg.Spec.ForProvider.Username == username
	})
	if i < 0 {
		return nil
	}
	return &c.resources[i]
}

// orphans returns the users whose resource is gone, each with the policy that it
// went under. A role that is left alone counts as its user.
func (c inventory) orphans() []snapshot {
	usernames := slices.Collect(maps.Keys(c.accounts))
	for name := range c.roles {
		if username, own := strings.CutPrefix(name, opensearchpod.UserRolePrefix); own {
			usernames = append(usernames, username)
		}
	}
	slices.Sort(usernames)

	var out []snapshot
	for _, username := range slices.Compact(usernames) {
		s := snapshot{spec: v1alpha1.OpenSearchUserParameters{Username: username}, account: c.accounts[username], roles: c.roles}
		s.name = s.holder()
		if s.name == "" || c.resourceOf(s.name, username) != nil {
			continue
		}
		s.policy = s.markedPolicy()
		if stone, buried := c.tombstones[tombstone{Resource: s.name, Username: username}.key()]; buried {
			s.policy = stone.Policy
		}
		out = append(out, s)
	}
	return out
}

// nextForOrphan returns the one write to make for a user whose resource is gone.
func nextForOrphan(s snapshot) step {
	switch {
	case s.policy == v1alpha1.ReclaimDelete:
		return nextRemoval(s)
	case s.ownRole().goesWithHolder():
		return retainRole
	case s.account.goesWithHolder(s.spec.Username):
		return retainUser
	default:
		return none
	}
}

// spent reports whether a tombstone can be removed once the orphans have been handled. That
// of a resource which is being deleted cannot: it was written just before the resource goes.
func (c inventory) spent(stone tombstone) bool {
	mg := c.resourceOf(stone.Resource, stone.Username)
	return mg == nil || mg.DeletionTimestamp == nil
}
