package service

import (
	"errors"
	"fmt"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"holdfast.dev/holdfast/apis/wellknown"
)

// ownObject returns the service's object of a name that the function writes, or nil.
// Someone else's object of that name blocks the rendering, because Crossplane would overwrite it.
func (c *Cluster) ownObject(kind schema.GroupVersionKind, name string) *unstructured.Unstructured {
	u := c.world.get(kind, c.Namespace, name)
	if conflict := c.nameConflict(u); conflict != nil {
		c.blockers.add(conflict.reason, conflict.message)
		return nil
	}
	return u
}

// PoolIsFree reports whether a new pool's names are free. If not, the pool is refused,
// and the rest of a running service is unaffected.
func (c *Cluster) PoolIsFree(part string) bool {
	return c.nameIsFree(statefulSetKind, part) && c.nameIsFree(serviceKind, part)
}

// nameIsFree refuses a conflict in a running service. For a new service it returns
// true, and ownObject then blocks the rendering with the conflict's own reason.
func (c *Cluster) nameIsFree(kind schema.GroupVersionKind, part string) bool {
	conflict := c.nameConflict(c.world.get(kind, c.Namespace, c.ObjectName(part)))
	if conflict == nil || !c.inForce.loaded() {
		return true
	}
	c.Refuse(errors.New(strings.TrimSuffix(conflict.message, ".")))
	return false
}

// nameConflict says why the function may not write over u.
func (c *Cluster) nameConflict(u *unstructured.Unstructured) *finding {
	if u == nil || c.world.observed[requirementKey(u.GetKind(), u.GetName())] == u {
		return nil
	}
	controller := metav1.GetControllerOf(u)
	sameName := labels.SelectorFromSet(c.selector()).Matches(labels.Set(u.GetLabels())) && xcrd.GetCompositionResourceName(u) != ""
	switch {
	case controller != nil && controller.UID == c.xr.UID:
		return nil
	case !sameName:
		return nameTaken(u)
	case u.GetDeletionTimestamp() != nil, controller != nil && controller.Kind == c.xr.Kind:
		// Two services of one kind cannot share a name, so the other one is being deleted.
		return c.waitingForPredecessor()
	case controller == nil:
		// Orphaned, or restored from a backup.
		return nil
	}
	other := controller.Kind
	if other == c.engine.Service.CompositeKind() {
		other = c.engine.Service.ClaimKind()
	}
	return &finding{reason: reasonNameTaken, message: fmt.Sprintf("The %s %q has this name in this namespace: choose another name, or delete it first.", other, c.Name)}
}

// topologyObject returns the object of a name that the topology writes, or nil.
func (c *Cluster) topologyObject(kind schema.GroupVersionKind, name string) *unstructured.Unstructured {
	var conflict *finding
	switch u := c.world.get(kind, c.Namespace, name); {
	case u == nil:
		return nil
	case u.GetAnnotations()[wellknown.AnnotationOwner] != c.engine.Topology.Kind+"/"+c.ObjectName():
		conflict = nameTaken(u)
	case u.GetDeletionTimestamp() != nil && !c.topology.exists():
		conflict = c.waitingForPredecessor()
	default:
		return u
	}
	c.blockers.add(conflict.reason, conflict.message)
	return nil
}

func nameTaken(u *unstructured.Unstructured) *finding {
	return &finding{reason: reasonNameTaken, message: fmt.Sprintf("The %s %q exists and is someone else's: choose another name, or remove it.", u.GetKind(), u.GetName())}
}

func (c *Cluster) waitingForPredecessor() *finding {
	return &finding{reason: reasonPredecessor, message: fmt.Sprintf("An earlier %q is still being deleted. This one starts when it has gone.", c.Name)}
}
