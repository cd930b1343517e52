package service

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

var statefulSetKind = managed.GroupVersion.WithKind(managed.StatefulSetKind)

// PoolIsGone reports whether a pool that is no longer listed can be left out, which
// deletes it unasked. Until then, render it with no replicas.
func (c *Cluster) PoolIsGone(part string) bool {
	if c.isVacant(c.ObjectName(part)) {
		return true
	}
	c.pending.add(reasonPoolDeparting, fmt.Sprintf("The pool %q is no longer listed, and goes when its members have left.", part))
	return false
}

// isVacant reports whether a StatefulSet has no member, and the topology is done
// with its last one.
func (c *Cluster) isVacant(name string) bool {
	_, r, _ := c.readRecord() // The topology reports one that cannot be read.
	if op := r.Operation; r.Replicas[name] > 0 || op != nil && op.Pod[:max(strings.LastIndex(op.Pod, "-"), 0)] == name {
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
	return o.current() && want != nil && *want == 0 && set.Status.AtProvider.Replicas == 0
}

// blockIfPoolUnknown stops the rendering if it would leave out a StatefulSet that has
// members, as when what was kept about its pool is lost.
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
			c.block(reasonPoolUnknown, fmt.Errorf("the pool %q has members, and what they are is no longer known: list it in spec.pools as it was, and remove it afterwards", part))
		}
	}
}
