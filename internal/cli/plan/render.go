package plan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"github.com/crossplane/function-sdk-go/logging"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/compose"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/manifest"
	"holdfast.dev/holdfast/internal/engine"
)

// A planner builds one Plan.
type planner struct {
	*Plan

	cluster *live.Cluster
	service *live.Service
	parts   *live.Parts
	// try allows a pod that pulls the new images.
	try bool
	// found caches lookups, so that both renderings see the same cluster.
	found map[string]*unstructured.Unstructured
}

// A rendering is the function's answer for one spec, beside the live objects.
type rendering struct {
	objects  map[string]*unstructured.Unstructured
	sets     map[string]managed.StatefulSetParameters
	topology topology
	// restartKey is the descriptor's, for the rendered topology.
	restartKey string
	refused    string
	// ignored names the parts of the spec that have no effect.
	ignored string
	// preflight says that it assumes an upgrade to have been cleared.
	preflight bool
	// shrinks are the smaller sizes that it assumes the data to fit in.
	shrinks []string
}

// A topology has the shared parameters of any engine's topology.
type topology struct {
	managed.TopologyParameters `json:",inline"`

	UpgradeTo string `json:"upgradeTo"`
}

func (f *planner) render(ctx context.Context, claim *unstructured.Unstructured) (rendering, error) {
	w, err := f.world(claim)
	if err != nil {
		return rendering{}, err
	}
	r, err := f.call(ctx, w)
	running := w.Objects[f.service.Descriptor.Topology.Kind+"/"+f.service.ObjectName()]
	if err != nil || running == nil {
		return r, err
	}
	// Render again, as if the provider had agreed to what it is asked.
	var shrinks []string
	preflight := r.topology.UpgradeTo != ""
	if preflight {
		err = errors.Join(
			unstructured.SetNestedField(running.Object, r.topology.UpgradeTo, "spec", "forProvider", "upgradeTo"),
			unstructured.SetNestedField(running.Object, r.topology.UpgradeTo, "status", "atProvider", "clearedVersion"))
	}
	for _, set := range r.topology.StatefulSets {
		if size := set.SmallerVolumeSize; size != nil {
			shrinks = append(shrinks, size.String())
			err = errors.Join(err, unstructured.SetNestedField(running.Object, size.String(), "status", "atProvider", "fitsIn", set.Name))
		}
	}
	if err != nil || !preflight && len(shrinks) == 0 {
		return r, err
	}
	r, err = f.call(ctx, w)
	r.preflight, r.shrinks = preflight, shrinks
	return r, err
}

func (f *planner) world(claim *unstructured.Unstructured) (*compose.World, error) {
	xr, err := compose.Composite(claim, claim.GetName())
	if err != nil {
		return nil, err
	}
	release := manifest.ExampleRelease // The agent's image restarts nothing.
	w := &compose.World{
		XR: xr, Objects: map[string]*unstructured.Unstructured{}, Composed: map[string]string{}, Lookup: f.lookup, List: f.list,
		Function: fn.New(release.Image(wellknown.RepositoryAgent), logging.NewNopLogger()),
		Serves: func(kind schema.GroupVersionKind) bool {
			_, err := f.cluster.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
			return err == nil
		},
	}
	for _, u := range f.parts.Managed {
		owner := metav1.GetControllerOf(u)
		if owner == nil || owner.Kind != xr.GetKind() {
			continue
		}
		xr.SetUID(owner.UID)
		xr.SetName(owner.Name)
		w.Objects[compose.ID(u)], w.Composed[xcrd.GetCompositionResourceName(u)] = withoutRefusal(u), compose.ID(u)
	}
	return w, nil
}

// withoutRefusal removes the provider's condition Accepted. It is about the running
// spec, and the edit may fix what it refuses.
func withoutRefusal(u *unstructured.Unstructured) *unstructured.Unstructured {
	u = u.DeepCopy()
	status, _ := u.Object["status"].(map[string]any)
	if conditions, ok := status["conditions"].([]any); ok {
		status["conditions"] = slices.DeleteFunc(conditions, func(c any) bool {
			condition, _ := c.(map[string]any)
			return condition["type"] == wellknown.ConditionAccepted
		})
	}
	return u
}

func (f *planner) call(ctx context.Context, w *compose.World) (rendering, error) {
	if err := w.Call(ctx); err != nil {
		return rendering{}, err
	}
	r := rendering{refused: w.Message(wellknown.ConditionAccepted, false), objects: map[string]*unstructured.Unstructured{}, sets: map[string]managed.StatefulSetParameters{}}
	r.ignored = w.Message(wellknown.ConditionAccepted, true)
	if w.Fatal() {
		return r, nil
	}
	desired, err := w.Desired()
	for _, u := range desired {
		var read error
		r.objects[compose.ID(u)] = u
		switch u.GetKind() {
		case managed.StatefulSetKind:
			r.sets[u.GetName()], read = compose.ForProvider[managed.StatefulSetParameters](u)
		case f.service.Descriptor.Topology.Kind:
			read = r.readTopology(f.service.Descriptor, u)
		}
		err = errors.Join(err, read)
	}
	return r, err
}

func (r *rendering) readTopology(d engine.Descriptor, u *unstructured.Unstructured) error {
	observed, err := d.Topology.Decode(u)
	if err != nil {
		return err
	}
	r.restartKey = observed.RestartKey
	r.topology, err = compose.ForProvider[topology](u)
	return err
}

// lookup reads what Crossplane would fetch for the function, as far as the user may.
func (f *planner) lookup(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	id := kind.Kind + "/" + name
	if u, ok := f.found[id]; ok {
		return u, nil
	}
	u, err := f.cluster.GetKind(ctx, kind, namespace, name)
	switch {
	case err == nil, apierrors.IsNotFound(err), meta.IsNoMatchError(err):
	case !apierrors.IsForbidden(err):
		return nil, fmt.Errorf("cannot read %s: %w", id, err)
	case kind == catalog.Kind:
		u = f.catalogInForce()
	case kind.Kind == "Namespace":
		f.note("You may not read the namespace, so the plan assumes that it assigns no user IDs.")
	default:
		f.note("You may not read %s, so the plan assumes that it does not exist.", id)
	}
	if f.found == nil {
		f.found = map[string]*unstructured.Unstructured{}
	}
	f.found[id] = u
	return u, nil
}

func (f *planner) list(ctx context.Context, kind schema.GroupVersionKind, namespace string) ([]*unstructured.Unstructured, error) {
	items, err := f.cluster.ListKind(ctx, kind, client.InNamespace(namespace))
	if apierrors.IsForbidden(err) {
		f.note("You may not list the kind %s, so the plan assumes that there are none.", kind.Kind)
		return nil, nil
	}
	all := make([]*unstructured.Unstructured, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all, err
}

// catalogInForce returns the copy of the catalog that a running service keeps. App
// teams may not read the catalog itself.
func (f *planner) catalogInForce() *unstructured.Unstructured {
	data, ok := storedCatalog(f.parts.Topology.Object)
	if !ok {
		f.note("You may not read the platform's catalog, so the plan assumes the built-in versions and limits.")
		return nil
	}
	u := &unstructured.Unstructured{Object: map[string]any{"data": data}}
	u.SetGroupVersionKind(catalog.Kind)
	u.SetName(catalog.Name)
	return u
}

func storedCatalog(topology *unstructured.Unstructured) (data map[string]any, ok bool) {
	if topology == nil {
		return nil, false
	}
	var inForce map[string]json.RawMessage
	if json.Unmarshal([]byte(topology.GetAnnotations()[service.AnnotationInForce]), &inForce) != nil {
		return nil, false
	}
	err := kjson.Unmarshal(inForce[service.InForceCatalog], &data)
	return data, err == nil
}
