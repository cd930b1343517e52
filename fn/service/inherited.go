package service

import (
	"encoding/json"
	"maps"
	"slices"

	"holdfast.dev/holdfast/apis/wellknown"
)

// AnnotationInherited lists the Openings that a service still has. It is on the
// topology and, in case that is deleted, on the StatefulSets. A service without it
// is from before they were closed, and has them all. It is not in the record,
// which a tenant can write.
const AnnotationInherited = "holdfast.dev/inherited"

// An LegacyDefault is something that was once open by default. A service from that time
// keeps it, and so its clients, until the spec or the catalog decides. One that
// has closed stays closed.
type LegacyDefault string

// The Openings. Their values are stored.
const (
	LegacyExposure   LegacyDefault = "exposure"
	LegacyMetrics    LegacyDefault = "metrics"
	LegacyOperations LegacyDefault = "operations"
	LegacyMetadata   LegacyDefault = "metadata"
	LegacyPlainHTTP  LegacyDefault = "plain-http"
)

// HasLegacy reports whether the service had an Opening when it was last rendered.
func (c *Cluster) HasLegacy(o LegacyDefault) bool {
	annotations, runs := c.runningAnnotations()
	text, listed := annotations[AnnotationInherited]
	if !listed {
		return runs
	}
	var openings []LegacyDefault
	return json.Unmarshal([]byte(text), &openings) == nil && slices.Contains(openings, o)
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

// assumesSpecRuns reports whether the spec must stand for what runs: the service has
// the Opening, and the values in force have gone with its topology. A refusal
// would keep that topology, and so failover and backups, from coming back.
func (c *Cluster) assumesSpecRuns(o LegacyDefault) bool { return !c.inForce.loaded() && c.HasLegacy(o) }

// KeepLegacy carries an inherited Opening on. The message, if there is one, tells
// the owner how to close it.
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
		if o.kind.Kind == c.engine.TopologyKind || o.kind == statefulSetKind {
			o.desired.SetAnnotations(merge(o.desired.GetAnnotations(), map[string]string{AnnotationInherited: string(text)}))
		}
	}
}
