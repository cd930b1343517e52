package service

import (
	"cmp"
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

// A Cluster is one service while it is being rendered. An engine uses it to read what
// exists and to accept or refuse the spec's fields. Its methods return no errors:
// it collects whatever goes wrong, and the response reports that.
type Cluster struct {
	Identity

	// Catalog is what the platform offers.
	Catalog catalog.Catalog
	// Release is the version to run.
	Release catalog.Release
	// UpgradeTo is the version that replaces Release once the topology has cleared it.
	UpgradeTo catalog.Version
	// Written is the release that the record says has written the data. It is zero for a new service.
	Written catalog.Release
	// ReclaimPolicy applies to everything that holds data or a secret.
	ReclaimPolicy managed.ReclaimPolicy

	// What load has read.
	engine Engine
	world  *world
	raw    map[string]any // The composite resource as it came.
	xr     composite
	// spec is the composite's, with the last accepted value of each refused field.
	spec          v1alpha1.ServiceSpec
	topology      topology // Zero until it exists.
	recorded      managed.Recorded
	handledTokens map[wellknown.Action]string
	podIdentity   podIdentity
	sources       sourceFilter

	// What the next rendering will be given.
	inForce        annotationStore
	persisted      annotationStore
	legacyDefaults []LegacyDefault

	// What the engine has described.
	description  Description
	backupVolume *managed.PersistentVolumeClaim
	mayDrill     bool

	// What assemble has made of it.
	objects      []*object
	sets         []*Members
	budget       string // The one for all members, if any.
	poolBudgets  []string
	certificates managed.CertificateSet // As observed; zero until it exists.
	accounts     []*managed.Credentials // As observed; zero until they exist.

	refusals findings // These fields keep their last accepted values.
	blockers findings // These prevent any rendering.
	notes    findings // These fields are accepted, and have no effect.
	risks    findings
	pending  findings // What the function itself waits for.
	refused  int      // How often Refuse was called.
	err      error
}

// load reads what exists, and resolves the fields that all engines share.
func (c *Cluster) load(f *Function) {
	c.readTopology()
	c.readRecorded()
	c.readCatalog(f)
	c.resolveVersion()

	c.spec = c.xr.Spec.ServiceSpec
	c.ReclaimPolicy = cmp.Or(c.xr.Spec.Storage.ReclaimPolicy, managed.ReclaimRetain)
	c.admitCommonMetadata()
	c.admitNetwork()
	c.resolvePodIdentity()
}

// Decode reads the composite resource into the engine's own type.
func (c *Cluster) Decode(into any) {
	if err := decode(c.raw, into); err != nil {
		// Rendering continues after a failure. It can handle an empty spec, but a half-decoded
		// one may break the schema's rules.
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
			// Do not fall back to the built-in catalog, whose registry may be unreachable.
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

// Refuse reports an invalid part of the spec. The caller must render the last accepted
// value instead. A new service has no such values, so it is not created.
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

// Accepts calls resolve, and reports whether it refused nothing.
func (c *Cluster) Accepts(resolve func()) bool {
	before := c.refused
	resolve()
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
