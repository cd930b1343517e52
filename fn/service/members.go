package service

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service/check"
)

// DataVolume is the name under which a container mounts its member's volume.
const DataVolume = wellknown.DataVolume

// A Pool is a set of identical members, as the owner asks for it.
type Pool struct {
	// Part tells the pool's objects from the other pools', if there are any.
	Part string
	// Path is where in the spec its fields are.
	Path     *field.Path
	Replicas int32
	Spec     v1alpha1.MemberSpec
	// Inherited names the fields of Spec that come from the top of the spec, not from Path.
	Inherited map[string]bool
	// EmptyDir, if set, takes the place of the volume.
	EmptyDir *v1alpha1.EmptyDir
	// Standalone, if set, takes the place of the claim template.
	Standalone *StandaloneVolume
	// Others is how many members the other pools ask for.
	Others int32
	// Unlisted says that the pool has left the spec, and Spec holds its last accepted
	// values. Nothing in it is refused, because the owner could not correct it.
	Unlisted bool
	// LeastMemory is the lowest limit under which the engine starts.
	LeastMemory resource.Quantity
	// MovesWith is how many members the pool needs for one to move to a new volume while it serves. A smaller
	// pool gets a temporary one. It is zero for an engine that cannot fill a new volume.
	MovesWith int32
	// Stateless says that the members hold nothing that must outlive their pods.
	Stateless bool
}

func (p Pool) path(name string) *field.Path {
	if p.Inherited[name] {
		return SpecPath.Child(name)
	}
	return p.Path.Child(name)
}

// admitField is admit for a pool's field. It stores the value under the pool's name,
// because the field can move between the pool and the top of the spec.
func admitField[T any](c *Cluster, p Pool, name string, want T, validate func(path *field.Path, want, running T) field.ErrorList) T {
	key := p.path(name).String()
	if p.Part != "" {
		key = "pool/" + p.Part + "/" + name
	}
	if p.Unlisted {
		c.inForce.put(key, want)
		return want
	}
	return admitAs(c, key, p.path(name), want, validate)
}

// Members are a pool after ResolvePool has applied the defaults and the limits.
type Members struct {
	// Size is the size of volume to ask for.
	Size resource.Quantity
	// Resources are those of each pod, with the defaults filled in.
	Resources corev1.ResourceRequirements

	part, name string
	standalone *StandaloneVolume
	// spec is the owner's, with the last accepted value of each refused field.
	spec     v1alpha1.MemberSpec
	replicas int32
	// resuming says that replicas comes from the record, and is higher than the spec's.
	resuming bool
	class    string
	// maxSize is nil unless the volumes grow by themselves.
	maxSize  *resource.Quantity
	move     move
	emptyDir *v1alpha1.EmptyDir
	revision string
	observed managed.StatefulSet // Zero until it exists.
	object   *object
}

// ResolvePool accepts or refuses a pool's size, storage, resources and scheduling.
func (c *Cluster) ResolvePool(p Pool) *Members {
	m := &Members{part: p.Part, name: c.ObjectName(p.Part), spec: p.Spec, emptyDir: p.EmptyDir, standalone: p.Standalone}
	c.read(c.ownObject(statefulSetKind, m.name), &m.observed)
	c.resolveReplicas(m, p)
	if p.EmptyDir == nil {
		c.resolveStorage(m, p)
	} else if !p.Stateless {
		c.refuseStop(p)
	}
	c.resolveResources(m, p)
	m.spec.Scheduling = admitField(c, p, "scheduling", p.Spec.Scheduling, func(path *field.Path, want, _ v1alpha1.Scheduling) field.ErrorList {
		return check.Affinity(path.Child("affinity"), want.Affinity)
	})
	return m
}

func (c *Cluster) resolveReplicas(m *Members, p Pool) {
	recorded := c.recorded.Replicas[m.name]
	m.replicas = admitField(c, p, "replicas", p.Replicas, func(path *field.Path, want, running int32) field.ErrorList {
		switch limit := c.Catalog.Limits.Replicas; {
		case limit == 0 || want <= max(limit-p.Others, running, recorded):
			return nil
		case p.Others > 0:
			return field.ErrorList{field.Invalid(path, want, fmt.Sprintf("write at most %d in all pools together, the platform's limit", limit))}
		default:
			return field.ErrorList{field.Invalid(path, want, fmt.Sprintf("write at most %d, the platform's limit", limit))}
		}
	})

	// A service that is applied again over retained data starts every recorded member,
	// because any of them may hold the only copy of some data. This ends permanently once
	// the topology is Ready. Otherwise every later outage would undo a scale-down.
	key, resuming := "resuming/"+m.name, !c.topology.exists()
	c.inForce.get(key, &resuming)
	if resuming && !c.topology.ready() && recorded > 0 {
		c.inForce.put(key, true)
		m.resuming = recorded > m.replicas
		m.replicas = max(m.replicas, recorded)
	}
}

func (c *Cluster) resolveResources(m *Members, p Pool) {
	m.spec.Resources = admitField(c, p, "resources", p.Spec.Resources, func(path *field.Path, want, running v1alpha1.Resources) field.ErrorList {
		errs := c.checkResources(path, want, running)
		if memory := want.Limits.Memory; memory != nil && memory.Cmp(p.LeastMemory) < 0 {
			errs = append(errs, field.Invalid(path.Child("limits", "memory"), memory.String(), "write at least "+p.LeastMemory.String()))
		}
		return errs
	})
	m.Resources = withDefaults(m.spec.Resources, c.Catalog.Resources)
}

// withDefaults never puts a default limit below the owner's request.
func withDefaults(own, defaults v1alpha1.Resources) corev1.ResourceRequirements {
	requests, limits := own.Requests.List(), own.Limits.List()
	fill := func(into, from corev1.ResourceList) {
		for name, q := range from {
			if _, ok := into[name]; !ok {
				into[name] = q
			}
		}
	}
	fill(requests, limits)
	fill(requests, defaults.Requests.List())
	fill(limits, defaults.Limits.List())
	fill(requests, limits)
	for name, limit := range limits {
		if request := requests[name]; request.Cmp(limit) > 0 {
			limits[name] = request
		}
	}
	return corev1.ResourceRequirements{Requests: requests, Limits: limits}
}

// VolumeBytes returns the size of the smallest member's volume. It differs from Size
// while a resize is under way or refused.
func (m *Members) VolumeBytes() int64 {
	var sizes []int64
	for _, v := range m.observed.Status.AtProvider.Volumes {
		if v.Template == DataVolume && !v.Retained && v.Requested != nil {
			sizes = append(sizes, v.Requested.Value(), cmp.Or(v.Capacity, v.Requested).Value())
		}
	}
	if len(sizes) == 0 {
		return m.Size.Value()
	}
	return slices.Min(sizes)
}

// InForce returns the resources and scheduling that were last accepted.
func (m *Members) InForce() (v1alpha1.Resources, v1alpha1.Scheduling) {
	return m.spec.Resources, m.spec.Scheduling
}

// Status returns the pool's part of the service's status.
func (m *Members) Status() v1alpha1.PoolStatus {
	return v1alpha1.PoolStatus{Name: m.part, Members: m.replicas, ReadyMembers: m.observed.Status.AtProvider.ReadyReplicas}
}

// Permanent returns how many members m has without a temporary one.
func (m *Members) Permanent() int32 { return m.replicas - m.move.temporary }

// Pods returns how many pods m has now, those that are leaving included.
func (m *Members) Pods() int32 { return m.observed.Status.AtProvider.Replicas }
