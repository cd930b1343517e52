package service

import (
	"fmt"

	"holdfast.dev/holdfast/fn/service/catalog"
)

func (c *Cluster) resolveVersion() {
	recorded := catalog.Release{Version: catalog.Version(c.recorded.Version), Image: c.recorded.Image}
	// A tenant can write the record, and must not choose an image that way.
	if recorded.Image != c.topology.Spec.ForProvider.Image && !c.Catalog.HasRepositoryOf(recorded.Image) {
		recorded.Image = ""
	}
	h := catalog.History{Current: recorded, Minimum: recorded}
	if p := c.topology.Spec.ForProvider; p.Version != "" && catalog.Version(p.Version).Compare(recorded.Version) >= 0 {
		h.Current = catalog.Release{Version: catalog.Version(p.Version), Image: p.Image}
		// If the record is lost or stale, the current version may already have written data.
		if running := catalog.Version(c.topology.Status.AtProvider.Version); recorded.Version == "" || running.Compare(recorded.Version) > 0 && !c.engine.HasWayBack {
			h.Minimum = h.Current
		}
	}
	exact := catalog.Version(c.xr.Spec.ExactVersion)
	if err := c.engine.Catalog.CheckExact(exact); exact != "" && err != nil {
		c.Refuse(fmt.Errorf("%s: %w", SpecPath.Child("exactVersion"), err))
		exact = ""
	}
	var err error
	c.Release, err = c.Catalog.Resolve(catalog.Version(c.xr.Spec.Version), exact, h)
	c.Written = c.Catalog.WithListedImage(recorded)
	if current := c.Catalog.WithListedImage(h.Current); err == nil && !c.holdVersionWhileStopped(current) && c.engine.CheckUpgrade != nil {
		err = c.holdUpgrade(current)
	}
	switch {
	case err == nil:
	case c.Release.Image == "":
		c.block(reasonVersionRefused, err)
	default:
		c.refusals.insert(finding{reason: reasonVersionRefused, message: sentence(err), remark: fmt.Sprintf("Version %s stays in force.", c.Release.Version)})
	}
}

// holdUpgrade keeps a newer version out of the pod templates until the topology has
// cleared it. Otherwise a pod that died would come back with the new version.
func (c *Cluster) holdUpgrade(current catalog.Release) error {
	next := c.Release.Version
	if current.Version == "" || next.Compare(current.Version) <= 0 {
		return nil
	}
	if err := c.engine.CheckUpgrade(current.Version, next); err != nil {
		c.Release = current
		return err
	}
	if c.topology.Spec.ForProvider.UpgradeTo == string(next) && c.topology.Status.AtProvider.ClearedVersion == string(next) {
		return nil
	}
	c.Release = current
	if current.Image == "" {
		return fmt.Errorf("the data was written by version %s, which must start before an upgrade and has no image: ask the platform team to offer it", current.Version)
	}
	c.UpgradeTo = next
	c.pending.add(reasonPreflight, fmt.Sprintf("Version %s stays until the cluster passes the upgrade checks for %s.", current.Version, next))
	return nil
}
