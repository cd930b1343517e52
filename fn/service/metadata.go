package service

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service/catalog"
	"holdfast.dev/holdfast/fn/service/check"
)

// The catalog's fields, for messages.
const (
	allowedLabels      = "allowedLabels"
	allowedAnnotations = "allowedAnnotations"
)

func (c *Cluster) admitCommonMetadata() {
	path := SpecPath.Child("commonMetadata")
	m := admit(c, path, c.spec.CommonMetadata, func(path *field.Path, want, running v1alpha1.CommonMetadata) field.ErrorList {
		return slices.Concat(
			c.checkLabels(path.Child("labels"), want.Labels, running.Labels),
			c.checkAnnotations(path.Child("annotations"), want.Annotations, running.Annotations))
	})
	c.noteForeign(path.Child("labels"), c.Catalog.AllowedLabels.Disallowed(m.Labels), allowedLabels)
	c.noteForeignAnnotations(path.Child("annotations"), m.Annotations)
	c.spec.CommonMetadata = m
}

func (c *Cluster) checkLabels(path *field.Path, want, running map[string]string) field.ErrorList {
	if errs := check.Labels(path, want); len(errs) > 0 {
		return errs
	}
	return c.checkDisallowed(path, want, running, c.Catalog.AllowedLabels, allowedLabels)
}

func (c *Cluster) checkAnnotations(path *field.Path, want, running map[string]string) field.ErrorList {
	if errs := check.Annotations(path, want); len(errs) > 0 {
		return errs
	}
	return c.checkDisallowed(path, want, running, c.Catalog.AllowedAnnotations, allowedAnnotations)
}

// checkDisallowed refuses keys that the catalog does not allow, unless a key is already
// in force with the same value. Dropping such a key would restart the members, and
// could make an internal load balancer public.
func (c *Cluster) checkDisallowed(path *field.Path, want, running map[string]string, allowed catalog.Keys, list string) field.ErrorList {
	if c.assumesSpecRuns(LegacyMetadata) {
		return nil
	}
	keys := slices.DeleteFunc(allowed.Disallowed(want), func(key string) bool {
		value, runs := running[key]
		return runs && value == want[key]
	})
	if len(keys) == 0 {
		return nil
	}
	return field.ErrorList{field.Forbidden(path, fmt.Sprintf(
		"other controllers may act on %s: remove each, or ask the platform team to list it in the catalog's %s", strings.Join(keys, ", "), list))}
}

func (c *Cluster) noteForeignAnnotations(path *field.Path, inForce map[string]string) {
	c.noteForeign(path, c.Catalog.AllowedAnnotations.Disallowed(inForce), allowedAnnotations)
}

func (c *Cluster) noteForeign(path *field.Path, keys []string, list string) {
	if len(keys) > 0 {
		c.KeepLegacy(LegacyMetadata, "")
		c.risks.add(wellknown.ReasonMetadataNotAllowed, fmt.Sprintf(
			"%s keeps %s, which the platform does not allow for a new service. Remove each, or ask the platform team to list it in the catalog's %s.", path, strings.Join(keys, ", "), list))
	}
}

// protectFromPruning keeps Argo CD from pruning pods and volume claims, which it does
// to objects with no owner. A claim never has one, and a pod has none while its
// StatefulSet is recreated. An existing claim template is left unchanged, because a
// change would recreate the StatefulSet. The provider annotates those claims instead.
func (m *Members) protectFromPruning(p *managed.StatefulSetParameters) {
	p.Template.Annotations = wellknown.Unprunable(p.Template.Annotations)
	for i := range p.VolumeClaimTemplates {
		if t := &p.VolumeClaimTemplates[i].Metadata; !m.hasPrunableTemplate(t.Name) {
			t.Annotations = wellknown.Unprunable(t.Annotations)
		}
	}
}

func (m *Members) hasPrunableTemplate(template string) bool {
	return slices.ContainsFunc(m.observed.Spec.ForProvider.VolumeClaimTemplates, func(t managed.VolumeClaimTemplate) bool {
		return t.Metadata.Name == template && !wellknown.IsUnprunable(t.Metadata.Annotations)
	})
}
