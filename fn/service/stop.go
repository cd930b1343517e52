package service

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/fn/service/catalog"
)

// isStopped reports whether the service is stopped as its spec asks, with no member left.
func (c *Cluster) isStopped() bool {
	return c.spec.Stopped && c.topology.Status.AtProvider.StopPhase == managed.Stopped
}

func (c *Cluster) refuseStop(p Pool) {
	if c.spec.Stopped {
		c.spec.Stopped = false
		c.Refuse(field.Forbidden(SpecPath.Child("stopped"), fmt.Sprintf("%s is on emptyDir, and would lose its data with its pods: move it to volumes first", p.Path)))
	}
}

// holdVersionWhileStopped reports whether a new version must wait. All members would start on it at
// once, while an upgrade goes one member at a time and stops at the first that fails.
func (c *Cluster) holdVersionWhileStopped(current catalog.Release) bool {
	isDown := c.xr.Spec.Stopped || c.topology.Status.AtProvider.StopPhase != ""
	if !isDown || current.Image == "" || c.Release.Version.Compare(current.Version) <= 0 {
		return false
	}
	c.Note(fmt.Sprintf("Version %s is rolled out once the service has started.", c.Release.Version))
	c.Release = current
	return true
}
