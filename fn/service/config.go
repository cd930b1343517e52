package service

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
)

// FilesVolume returns the volume that shows a Pod's Files.
func FilesVolume(name string) corev1.Volume { return ConfigMapVolume(name, "") }

// withConfigMap returns volumes with the ConfigMap's name filled into each FilesVolume.
func withConfigMap(volumes []corev1.Volume, configMap string) []corev1.Volume {
	volumes = slices.Clone(volumes)
	for i, v := range volumes {
		if v.ConfigMap != nil && v.ConfigMap.Name == "" {
			volumes[i] = ConfigMapVolume(v.Name, configMap)
		}
	}
	return volumes
}

// filesStem starts the part that names a ConfigMap. A hash of the content follows.
func filesStem(part string) string { return strings.TrimPrefix(part+"-config-", "-") }

// addFiles adds an immutable ConfigMap, and returns its name. A pod therefore keeps the
// files that it started with, even when its container restarts.
func (c *Cluster) addFiles(part string, files map[string]string) string {
	part = filesStem(part) + c.hash(files)
	c.add(part, &corev1.ConfigMap{Immutable: new(true), Data: files}, nil)
	return c.ObjectName(part)
}

// addMemberFiles is addFiles for a pool. It keeps the pool's earlier ConfigMaps for as
// long as a pod may still mount one.
func (c *Cluster) addMemberFiles(m *Members, files map[string]string) string {
	name, stem := c.addFiles(m.part, files), filesStem(m.part)
	if m.allPodsMount(name) {
		return name
	}
	for _, key := range slices.Sorted(maps.Keys(c.world.observed)) {
		u := c.world.observed[key]
		if u.GetKind() != configMapKind.Kind || u.GetName() == name {
			continue
		}
		// A suffix with a dash belongs to another pool, whose name starts like this stem.
		suffix, hasStem := strings.CutPrefix(u.GetName(), c.ObjectName(stem))
		if !hasStem || strings.Contains(suffix, "-") {
			continue
		}
		var old corev1.ConfigMap
		c.read(u, &old)
		c.add(stem+suffix, &corev1.ConfigMap{Immutable: new(true), Data: old.Data}, nil)
	}
	return name
}

// allPodsMount reports whether every pod is known to come from a template that mounts a ConfigMap.
func (m *Members) allPodsMount(configMap string) bool {
	var o observation
	o.Meta.Generation, o.Status.Conditions = m.observed.Generation, m.observed.Status.Conditions
	want, at := m.observed.Spec.ForProvider, m.observed.Status.AtProvider
	idle := o.current() && !o.isTrue(wellknown.ConditionProgressing) && !o.isFalse(wellknown.ConditionAccepted)
	podsMatchTemplate := at.Revision == want.Revision && at.DeferredReplicas == 0
	mounts := func(v corev1.Volume) bool { return v.ConfigMap != nil && v.ConfigMap.Name == configMap }
	return idle && podsMatchTemplate && slices.ContainsFunc(want.Template.Spec.Volumes, mounts)
}
