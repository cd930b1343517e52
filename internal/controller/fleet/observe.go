package fleet

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

// A watcher has the objects of a kind, a moment late.
type watcher interface {
	// each also wakes the update whenever one of them changes, until forget.
	each(ctx context.Context, update string, gvk schema.GroupVersionKind, visit func(*object)) error
	forget(update string)
}

// observe returns the objects of the targets' kinds, from the watcher or live.
func (r *Reconciler) observe(ctx context.Context, s snapshot, live bool) (map[types.UID]found, namespaces, error) {
	objects, ns, names := make(map[types.UID]found, s.update.Status.Counts.Total), namespaces{}, s.update.Spec.Targets.Kinds
	kinds, err := r.kinds(names)
	if err != nil {
		return nil, nil, err
	}
	if s.needsNamespaces() {
		kinds = append(kinds, namespaceKind)
	}
	for i, gvk := range kinds {
		selector, add := labels.Everything(), func(o *object) { ns[o.Name] = o.Labels }
		if i < len(names) {
			selector, add = s.targets.own, func(o *object) { objects[o.UID] = found{o, names[i]} }
		}
		if live {
			err = r.each(ctx, gvk, selector, func(o *object) error { add(o); return nil })
		} else {
			err = r.watch.each(ctx, s.update.Name, gvk, add)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("cannot read %s: %w", gvk.GroupKind(), err)
		}
	}

	// A list is no proof that a target is gone, or has lost the change.
	for _, t := range targets(&s.update.Status) {
		o := objects[t.UID].object
		written := t.State == v1alpha1.TargetUpdating || t.State == v1alpha1.TargetUpdated
		looksTakenBack := o != nil && written && s.change.takenBack(t, o)
		suspect := o == nil || looksTakenBack
		if settled(t) || !suspect {
			continue
		}
		u, err := r.get(ctx, *t)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot read %s: %w", t.Ref(), err)
		}
		delete(objects, t.UID)
		if u != nil {
			objects[t.UID] = found{newObject(u), t.Kind}
		}
	}
	return objects, ns, nil
}
