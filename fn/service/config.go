package service

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
)

// AddConfig adds a ConfigMap for m's pods that is named after its content, and
// returns the name. A pod therefore keeps the files that it started with, also
// when its container restarts.
func (c *Cluster) AddConfig(m *Members, files map[string]string) string {
	stem := strings.TrimPrefix(m.part+"-config-", "-")
	part := stem + c.hash(files)
	c.add(part, &corev1.ConfigMap{Immutable: new(true), Data: files}, nil)
	name := c.ObjectName(part)
	if m.allPodsMount(name) {
		return name
	}

	for _, q := range slices.Sorted(maps.Keys(c.world.observed)) {
		u := c.world.observed[q]
		version, ok := strings.CutPrefix(u.GetName(), c.ObjectName(stem))
		if !ok || u.GetKind() != configMapKind.Kind || u.GetName() == name || strings.Contains(version, "-") {
			continue
		}
		var old corev1.ConfigMap
		c.read(u, &old)
		c.add(stem+version, &corev1.ConfigMap{Immutable: new(true), Data: old.Data}, nil)
	}
	return name
}

// allPodsMount reports whether every pod is known to have been made from a
// template that mounts a ConfigMap.
func (m *Members) allPodsMount(configMap string) bool {
	var o observation
	o.Meta.Generation, o.Status.Conditions = m.observed.Generation, m.observed.Status.Conditions
	want, at := m.observed.Spec.ForProvider, m.observed.Status.AtProvider
	return o.current() && !o.isTrue(wellknown.ConditionProgressing) && !o.isFalse(wellknown.ConditionAccepted) &&
		at.Revision == want.Revision && at.DeferredReplicas == 0 &&
		slices.ContainsFunc(want.Template.Spec.Volumes, func(v corev1.Volume) bool { return v.ConfigMap != nil && v.ConfigMap.Name == configMap })
}
