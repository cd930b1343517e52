// Package render shows what claims become. It uses no cluster.
package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/crossplane/function-sdk-go/logging"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/compose"
	"holdfast.dev/holdfast/fn/service"
	catalogs "holdfast.dev/holdfast/fn/service/catalog"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/manifest"
)

// Options stand in for what a cluster would know.
type Options struct {
	Namespace string
	Release   manifest.Release
	// Without are kinds that the cluster lacks.
	Without []string
	// Note is told what a person should know beside the result.
	Note func(format string, args ...any)
}

type objects = map[string]*unstructured.Unstructured

// Render returns what the services among docs are made of once they run, and
// Holdfast's other objects as they would be stored.
func Render(ctx context.Context, docs []manifest.Document, o Options) ([]*unstructured.Unstructured, error) {
	catalog, err := admit(ctx, docs, o)
	if err != nil {
		return nil, err
	}
	made, namespaces := make([][]*unstructured.Unstructured, len(docs)), map[string]objects{}
	var errs []error
	for _, e := range fn.Engines() {
		for i, d := range docs {
			if !slices.Contains(manifest.KindsOf(e), d.GetKind()) {
				continue
			}
			if namespaces[d.GetNamespace()] == nil {
				namespaces[d.GetNamespace()] = maps.Clone(catalog)
			}
			made[i], err = o.converge(ctx, d, namespaces[d.GetNamespace()])
			errs = append(errs, err)
		}
	}
	for i, d := range docs {
		if d.IsHoldfastKind() && !d.IsService() {
			made[i] = append(made[i], d.Unstructured)
		}
	}
	return slices.Concat(made...), errors.Join(errs...)
}

// admit checks every document, and returns the catalog if that is among them.
func admit(ctx context.Context, docs []manifest.Document, o Options) (objects, error) {
	validator, catalog, seen := manifest.Validator{Namespace: o.Namespace}, objects{}, map[string]bool{}
	var errs []error
	for _, d := range docs {
		var err error
		switch {
		case d.IsCatalog():
			d.SetNamespace("")
			catalog[compose.ID(d.Unstructured)] = d.Unstructured
			_, err = d.Catalog()
		case d.GetKind() == catalogs.Kind.Kind:
			err = exit.Refused.Errorf("%s would be ignored: the catalog must be named %s", d, catalogs.Name)
		case d.IsHoldfastKind():
			err = validator.Admit(ctx, d)
		default:
			o.Note("%s is left out: it is not one of Holdfast's kinds.", d)
			continue
		}
		id := d.GetNamespace() + "/" + compose.ID(d.Unstructured)
		if err == nil && seen[id] {
			err = exit.Refused.Errorf("%s is there twice: keep one, or name them apart", d)
		}
		seen[id], errs = true, append(errs, err)
	}
	return catalog, errors.Join(errs...)
}

// converge renders a service until the result stops changing. Some objects are
// rendered only once others exist.
func (o Options) converge(ctx context.Context, d manifest.Document, beside objects) ([]*unstructured.Unstructured, error) {
	xr, err := compose.Composite(d.Unstructured, d.GetName())
	if err != nil {
		return nil, err
	}
	xr.SetUID(types.UID(compose.ID(d.Unstructured)))
	w := &compose.World{
		XR: xr, Objects: beside, Function: fn.New(o.Release.Image(wellknown.RepositoryAgent), logging.NewNopLogger()),
		Serves: func(kind schema.GroupVersionKind) bool { return !slices.Contains(o.Without, kind.Kind) },
	}
	var last objects
	for range 8 {
		if err := w.Reconcile(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", d, err)
		}
		if why := w.Message(wellknown.ConditionAccepted, false); why != "" {
			return nil, exit.Refused.Errorf("%s would be refused: %s", d, why)
		}
		desired, err := w.Desired()
		err = errors.Join(err, w.Finish(), w.RollOut())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d, err)
		}
		if reflect.DeepEqual(desired, last) {
			if why := cmp.Or(w.Message(wellknown.ConditionDegraded, true), w.Message(wellknown.ConditionProgressing, true)); why != "" {
				o.Note("%s, with only these files applied, would say: %s", d, why)
			}
			if idle := w.Message(wellknown.ConditionAccepted, true); idle != "" {
				o.Note("%s: %s", d, idle)
			}
			return tidy(desired), nil
		}
		last = desired
	}
	return nil, fmt.Errorf("%s: its rendering keeps changing", d)
}

// tidy sorts the objects, and removes the annotations that only the function reads.
func tidy(desired objects) []*unstructured.Unstructured {
	for _, u := range desired {
		annotations := u.GetAnnotations()
		delete(annotations, service.AnnotationRendered)
		delete(annotations, service.AnnotationInForce)
		u.SetAnnotations(annotations)
		if len(annotations) == 0 {
			u.SetAnnotations(nil)
		}
	}
	return slices.SortedFunc(maps.Values(desired), func(a, b *unstructured.Unstructured) int { return cmp.Compare(compose.ID(a), compose.ID(b)) })
}
