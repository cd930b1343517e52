package service

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service/catalog"
)

var (
	configMapKind = corev1.SchemeGroupVersion.WithKind("ConfigMap")
	serviceKind   = corev1.SchemeGroupVersion.WithKind("Service")
)

// SpecPath starts the path of every field that a refusal names.
var SpecPath = field.NewPath("spec")

// A Cluster is one service while it is being rendered. Its methods return no
// errors: it collects whatever goes wrong, and the response follows from that.
type Cluster struct {
	Identity

	// Catalog is what the platform offers.
	Catalog catalog.Catalog
	// Release is the version to run.
	Release catalog.Release
	// UpgradeTo is the version that is to follow Release once it is cleared.
	UpgradeTo catalog.Version
	// ReclaimPolicy goes to everything that holds data or a secret. The engine
	// sets it before it adds anything.
	ReclaimPolicy managed.ReclaimPolicy

	engine Engine
	world  *world
	raw    map[string]any // The composite resource as it came.
	xr     composite
	// spec is the composite's, with what runs in place of what is refused.
	spec v1alpha1.ServiceSpec

	topology      topology // Zero until it exists.
	recorded      managed.Recorded
	handledTokens map[wellknown.Action]string // The record's tokens.
	inForce       annotationStore
	persisted     annotationStore

	podIdentity    podIdentity
	budget         string // The one for all members, if any.
	poolBudgets    []string
	companions     []Companion
	monitored      bool // Scrapers may read the members' metrics.
	routed         bool // An Ingress or a Gateway leads to the members.
	sources        sourceFilter
	legacyDefaults []LegacyDefault // Those that are kept.
	// certificates is as observed; zero until it exists.
	certificates managed.CertificateSet

	objects  []*object
	sets     []*Members
	accounts []*managed.Credentials // As observed; zero until they exist.

	refusals findings // These parts of the spec keep their running values.
	blockers findings // These leave nothing that can be rendered.
	notes    findings // These parts of the spec are taken, and have no effect.
	risks    findings
	pending  findings // What the function itself waits for.
	refused  int      // How often Refuse was called.
	err      error
}

// load reads what exists, and settles what all of the service's objects share.
func (c *Cluster) load(f *Function) {
	c.readTopology()
	c.readRecorded()
	c.readCatalog(f)
	c.resolveVersion()

	c.spec = c.xr.Spec.ServiceSpec
	c.admitCommonMetadata()
	c.admitNetwork()
	c.resolvePodIdentity()
}

// Decode reads the composite resource into the engine's own type.
func (c *Cluster) Decode(into any) {
	if err := decode(c.raw, into); err != nil {
		// Rendering goes on, and half a spec breaks the schema's rules, on which it relies.
		reflect.ValueOf(into).Elem().SetZero()
		c.Fail(fmt.Errorf("cannot read the composite resource: %w", err))
	}
}

func (c *Cluster) readCatalog(f *Function) {
	const key = InForceCatalog
	var overrides catalog.Overrides
	if u := c.world.get(catalog.Kind, "", catalog.Name); u != nil {
		data, err := json.Marshal(u.Object["data"])
		if err == nil {
			overrides, err = catalog.Parse(data, f.builtins)
		}
		if err != nil {
			// The built-in catalog is no stand-in: its registry may be out of reach.
			err = fmt.Errorf("the platform team must correct the EnvironmentConfig %s: %w", catalog.Name, err)
			if c.inForce.get(key, &overrides) {
				c.risks.add(reasonCatalogInvalid, sentence(err)+" Until then, its last good content applies.")
			} else {
				c.block(reasonCatalogInvalid, err)
			}
		}
	}
	c.inForce.put(key, overrides.Only(c.Engine))
	c.Catalog = overrides.Over(c.Engine, c.engine.Catalog, f.agentImage)
}

// Refuse reports a part of the spec in whose place the caller renders what is in
// force. A service that has nothing in force yet is not created.
func (c *Cluster) Refuse(err error) {
	c.refused++
	if !c.inForce.loaded() {
		c.block(reasonSpecRefused, err)
		return
	}
	c.refusals.add(reasonSpecRefused, sentence(err))
}

// Note says on the condition Accepted that a part of the spec has no effect.
func (c *Cluster) Note(message string) { c.notes.add(reasonAccepted, message) }

// Accepts calls settle, and reports whether it refused nothing.
func (c *Cluster) Accepts(settle func()) bool {
	before := c.refused
	settle()
	return c.refused == before
}

func (c *Cluster) block(reason string, err error) { c.blockers.add(reason, sentence(err)) }

// Fail ends the rendering with a fatal result, unless err is nil.
func (c *Cluster) Fail(err error) { c.err = errors.Join(c.err, err) }

// Labels returns the labels of all of the service's objects.
func (c *Cluster) Labels() map[string]string {
	return merge(c.spec.CommonMetadata.Labels, c.selector())
}

// Annotations returns the annotations of all of the service's objects.
func (c *Cluster) Annotations() map[string]string { return merge(c.spec.CommonMetadata.Annotations) }
