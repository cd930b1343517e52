package service

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

var statefulSetKind = managed.GroupVersion.WithKind(managed.StatefulSetKind)

// PoolIsGone reports whether a pool that has left the spec has no members left. Until
// then, the engine must render it with no replicas. Leaving it out would delete it
// without a drain.
func (c *Cluster) PoolIsGone(part string) bool {
	if c.isVacant(c.ObjectName(part)) {
		return true
	}
	c.pending.add(reasonPoolDeparting, fmt.Sprintf("The pool %q is no longer listed, and will be deleted once its members have been removed.", part))
	return false
}

// isVacant reports whether a StatefulSet has no member, and the topology is done
// with its last one.
func (c *Cluster) isVacant(name string) bool {
	_, r, _ := c.readRecord() // The topology reports one that cannot be read.
	if r.Replicas[name] > 0 || r.Stop != nil && c.ownObject(statefulSetKind, name) != nil {
		return false
	}
	if op := r.Operation; op != nil && setOf(op.Pod) == name {
		return false
	}
	u := c.ownObject(statefulSetKind, name)
	if u == nil || u.GetDeletionTimestamp() != nil {
		return true
	}
	var o observation
	var set managed.StatefulSet
	c.read(u, &o)
	c.read(u, &set)
	want := set.Spec.ForProvider.Replicas
	scaledToZero := want != nil && *want == 0
	return o.current() && scaledToZero && set.Status.AtProvider.Replicas == 0
}

// setOf returns the StatefulSet in a pod's name.
func setOf(pod string) string { return pod[:max(strings.LastIndex(pod, "-"), 0)] }

// blockIfPoolUnknown blocks a rendering that would leave out a StatefulSet that has
// members. That can happen when the pool's persisted settings are lost.
func (c *Cluster) blockIfPoolUnknown() {
	names := slices.Collect(maps.Keys(c.recorded.Replicas))
	for _, u := range c.world.observed {
		if u.GroupVersionKind() == statefulSetKind {
			names = append(names, u.GetName())
		}
	}
	slices.Sort(names)
	for _, name := range names {
		part, isPool := strings.CutPrefix(name, c.ObjectName()+"-")
		if isPool && !slices.ContainsFunc(c.sets, func(m *Members) bool { return m.name == name }) && !c.isVacant(name) {
			c.block(reasonPoolUnknown, fmt.Errorf("the pool %q has members, but its stored settings are lost: list it in spec.pools as it was, and remove it afterwards", part))
		}
	}
}
