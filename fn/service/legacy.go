package service

import (
	"encoding/json"
	"maps"
	"slices"

	"holdfast.dev/holdfast/apis/wellknown"
)

// AnnotationInherited lists the LegacyDefaults that a service still has. It is on the
// topology, and on the StatefulSets in case the topology is deleted. A running service
// without it comes from an earlier release, and has them all. It is not in the record,
// because a tenant can write that.
const AnnotationInherited = "holdfast.dev/inherited"

// A LegacyDefault is something that earlier releases left open and that is now closed
// by default. An existing service keeps it, so that its clients keep working, until
// the spec or the catalog makes a choice. After that it never returns.
type LegacyDefault string

// The legacy defaults. Their values are stored.
const (
	LegacyExposure   LegacyDefault = "exposure"
	LegacyMetrics    LegacyDefault = "metrics"
	LegacyOperations LegacyDefault = "operations"
	LegacyMetadata   LegacyDefault = "metadata"
	LegacyPlainHTTP  LegacyDefault = "plain-http"
)

// HasLegacy reports whether the service had a LegacyDefault when it was last rendered.
func (c *Cluster) HasLegacy(o LegacyDefault) bool {
	annotations, runs := c.runningAnnotations()
	text, listed := annotations[AnnotationInherited]
	if !listed {
		return runs
	}
	var kept []LegacyDefault
	return json.Unmarshal([]byte(text), &kept) == nil && slices.Contains(kept, o)
}

func (c *Cluster) runningAnnotations() (annotations map[string]string, runs bool) {
	if c.topology.exists() {
		return c.topology.Annotations, true
	}
	for _, key := range slices.Sorted(maps.Keys(c.world.observed)) {
		if u := c.world.observed[key]; u.GroupVersionKind() == statefulSetKind {
			return u.GetAnnotations(), true
		}
	}
	return nil, false
}

// assumesSpecRuns reports whether to treat the spec as already accepted. That is so if
// the service has the LegacyDefault and its topology was deleted, along with the last
// accepted values. A refusal would then keep the topology from being recreated, and so
// stop failover and backups.
func (c *Cluster) assumesSpecRuns(o LegacyDefault) bool { return !c.inForce.loaded() && c.HasLegacy(o) }

// KeepLegacy carries a LegacyDefault on to the next rendering. The message, if there
// is one, tells the owner how to close it.
func (c *Cluster) KeepLegacy(o LegacyDefault, message string) {
	if !slices.Contains(c.legacyDefaults, o) {
		c.legacyDefaults = append(c.legacyDefaults, o)
	}
	if message != "" {
		c.risks.add(wellknown.ReasonLeftOpen, message)
	}
}

func (c *Cluster) annotateLegacyDefaults() {
	text, _ := json.Marshal(append([]LegacyDefault{}, c.legacyDefaults...)) // Strings always encode.
	for _, o := range c.objects {
		if o.kind.Kind == c.engine.Topology.Kind || o.kind == statefulSetKind {
			o.desired.SetAnnotations(merge(o.desired.GetAnnotations(), map[string]string{AnnotationInherited: string(text)}))
		}
	}
}
