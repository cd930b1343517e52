package opensearch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
)

const (
	// shortPool is the pool that a spec with no pools stands for.
	shortPool = "nodes"
	// poolsKey is where the pools are kept with the data.
	poolsKey = "pools"
	// maxPools, departing ones included, is what a topology takes.
	maxPools = 32
	// maxPoolsBytes keeps the pools, as JSON, inside the limit on annotations.
	maxPoolsBytes = 64 << 10
)

// leastMemory leaves as much beside the heap as the smallest heap that starts.
var leastMemory = resource.MustParse("512Mi")

// A pool holds the accepted values for a set of identical nodes. Its exported fields
// are persisted, so that it can still be rendered after it leaves the spec.
type pool struct {
	Name           string                    `json:"name"`
	Roles          []v1alpha1.OpenSearchRole `json:"roles"`
	Replicas       int32                     `json:"replicas"`
	EmptyDir       *v1alpha1.EmptyDir        `json:"emptyDir,omitempty"`
	Resources      v1alpha1.Resources        `json:"resources,omitzero"`
	Scheduling     v1alpha1.Scheduling       `json:"scheduling,omitzero"`
	Settings       settings                  `json:"settings,omitempty"`
	MaxUnavailable int32                     `json:"maxUnavailable,omitempty"`

	members   *service.Members
	departing bool
}

// roleNames is never nil, for an absent node.roles means the default roles.
func (p pool) roleNames() []string {
	names := []string{}
	for _, r := range p.Roles {
		names = append(names, string(r))
	}
	return names
}

func (p pool) hasRoles(roles []v1alpha1.OpenSearchRole) bool {
	return !slices.ContainsFunc(roles, func(r v1alpha1.OpenSearchRole) bool { return !slices.Contains(p.Roles, r) })
}

// storesState reports whether a node stores something for a role, which it would
// have to hand over before it starts without.
func storesState(r v1alpha1.OpenSearchRole) bool {
	return r == v1alpha1.RoleData || r == v1alpha1.RoleClusterManager
}

// listedPools returns spec.pools, or the single pool that a spec without them stands for.
func listedPools(spec v1alpha1.OpenSearchSpec) []v1alpha1.OpenSearchPool {
	if len(spec.Pools) > 0 {
		return spec.Pools
	}
	return []v1alpha1.OpenSearchPool{{
		Name:     shortPool,
		Roles:    []v1alpha1.OpenSearchRole{v1alpha1.RoleClusterManager, v1alpha1.RoleData, v1alpha1.RoleIngest},
		Replicas: new(cmp.Or(spec.Replicas, 3)),
	}}
}

// resolvePools returns the pools to render, sorted by name. They are the listed ones,
// and those that have left the list and still have members.
func resolvePools(c *service.Cluster, spec v1alpha1.OpenSearchSpec) []pool {
	earlier := map[string]pool{}
	for _, p := range service.Persisted[[]pool](c, poolsKey) {
		earlier[p.Name] = p
	}
	common := settings(c.AdmitSettings(service.SpecPath.Child("config"), spec.Config, nodeRules))

	pools, unlisted, complete := []pool(nil), maps.Clone(earlier), true
	for _, want := range listedPools(spec) {
		last, exists := earlier[want.Name]
		delete(unlisted, want.Name)
		var p pool
		// A new pool is created only if all of it is accepted. Falling back to defaults
		// could give it volumes that can never be changed.
		nameIsUsable := exists || c.PoolIsFree(want.Name)
		accepted := nameIsUsable && c.Accepts(func() { p = resolvePool(c, spec, want, common, last) })
		if accepted || exists {
			pools = append(pools, p)
		}
		runsItsRoles := exists && p.hasRoles(want.Roles)
		if !accepted && !runsItsRoles {
			complete = false
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unlisted)) {
		p := unlisted[name]
		// Keep this pool if another pool or role was refused: that may have been meant to replace it.
		if complete || p.Replicas == 0 {
			if c.PoolIsGone(name) {
				continue
			}
			p.Replicas, p.departing = 0, true
		}
		pools = append(pools, p.fromPersisted(c))
	}

	if err := checkPoolLimits(pools); err != nil {
		c.Refuse(err)
		pools = nil
		for _, p := range earlier {
			pools = append(pools, p.fromPersisted(c))
		}
	}
	slices.SortFunc(pools, func(a, b pool) int { return cmp.Compare(a.Name, b.Name) })
	c.Persist(poolsKey, pools)
	return pools
}

func checkPoolLimits(pools []pool) error {
	if len(pools) > maxPools {
		return fmt.Errorf("spec.pools and the departing pools are more than %d: wait for those to go", maxPools)
	}
	if b, err := json.Marshal(pools); err != nil || len(b) > maxPoolsBytes {
		return fmt.Errorf("spec.pools is too large: keep it under %d KiB, with the config and scheduling that each pool inherits", maxPoolsBytes>>10)
	}
	return nil
}

// fromPersisted resolves a pool's members from its persisted values.
func (p pool) fromPersisted(c *service.Cluster) pool {
	p.members = c.ResolvePool(service.Pool{
		Part:     p.Name,
		Path:     service.SpecPath.Child("pools").Key(p.Name),
		Replicas: p.Replicas,
		Spec:     v1alpha1.MemberSpec{Resources: p.Resources, Scheduling: p.Scheduling},
		EmptyDir: p.EmptyDir,
		Unlisted: true,
	})
	return p
}

// resolvePool is given the pool as it last was, which is zero for a new one.
func resolvePool(c *service.Cluster, spec v1alpha1.OpenSearchSpec, want v1alpha1.OpenSearchPool, common settings, last pool) pool {
	ask := inherit(spec, want)
	p := pool{
		Name:           want.Name,
		Roles:          slices.Sorted(slices.Values(want.Roles)),
		EmptyDir:       want.EmptyDir,
		Settings:       common.with(c.ParseSettings(ask.Path.Child("config"), want.Config, last.Settings, nodeRules)),
		MaxUnavailable: ptr.Deref(want.DisruptionBudget, v1alpha1.PoolBudget{}).MaxUnavailable,
	}
	if i := slices.IndexFunc(last.Roles, func(r v1alpha1.OpenSearchRole) bool { return storesState(r) && !slices.Contains(p.Roles, r) }); i >= 0 {
		c.Refuse(field.Forbidden(ask.Path.Child("roles"), fmt.Sprintf("a node cannot give up the role %s: rename the pool too, so that new nodes replace these", last.Roles[i])))
		p.Roles = last.Roles
	}
	if last.Name != "" && last.EmptyDir == nil && p.EmptyDir != nil {
		c.Refuse(field.Forbidden(ask.Path.Child("emptyDir"), "the pool has volumes, and cannot move to emptyDir: rename it too, so that new nodes replace these"))
		// Also keep the volumes from growing to spec.storage.size, which was meant for other pools.
		p.EmptyDir, ask.Spec.Storage = nil, v1alpha1.Storage{}
	}
	ask.EmptyDir, ask.Stateless = p.EmptyDir, !slices.ContainsFunc(p.Roles, storesState)
	if !c.Accepts(func() { p.members = c.ResolvePool(ask) }) && last.EmptyDir != nil && p.EmptyDir == nil {
		// Moving to volumes cannot be undone, so wait until the whole pool is accepted.
		p.EmptyDir, ask.EmptyDir = last.EmptyDir, last.EmptyDir
		p.members = c.ResolvePool(ask)
	}
	p.Resources, p.Scheduling = p.members.InForce()
	p.Replicas = p.members.Permanent()
	return p
}

// inherit fills in what a pool leaves to the top of the spec.
func inherit(spec v1alpha1.OpenSearchSpec, want v1alpha1.OpenSearchPool) service.Pool {
	p := service.Pool{
		Part:        want.Name,
		Path:        service.SpecPath.Child("pools").Key(want.Name),
		Replicas:    ptr.Deref(want.Replicas, 1),
		Spec:        spec.MemberSpec,
		LeastMemory: leastMemory,
		MovesWith:   2,
	}
	if len(spec.Pools) == 0 {
		p.Path = service.SpecPath
	}
	for _, other := range spec.Pools {
		if other.Name != want.Name {
			p.Others += ptr.Deref(other.Replicas, 1)
		}
	}
	storage := ptr.Deref(want.Storage, v1alpha1.PoolStorage{})
	p.Spec.Storage.Size = cmp.Or(storage.Size, spec.Storage.Size)
	p.Spec.Storage.StorageClassName = cmp.Or(storage.StorageClassName, spec.Storage.StorageClassName)
	p.Spec.Storage.AutoGrow = cmp.Or(storage.AutoGrow, spec.Storage.AutoGrow)
	p.Spec.Resources = ptr.Deref(want.Resources, spec.Resources)
	p.Spec.Scheduling = ptr.Deref(want.Scheduling, spec.Scheduling)
	p.Inherited = map[string]bool{"storage": storage.Size == nil, "resources": want.Resources == nil, "scheduling": want.Scheduling == nil}
	return p
}
