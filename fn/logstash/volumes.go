package logstash

import (
	"cmp"
	"slices"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
)

type volumes = []v1alpha1.LogstashVolume

func volumeName(v v1alpha1.LogstashVolume) string { return "disk-" + v.Name }

// resolveVolumes refuses a size above the platform's limit. The StatefulSet resource
// refuses a shrink or another class.
func resolveVolumes(c *service.Cluster, want volumes) volumes {
	path := service.SpecPath.Child("volumes")
	return service.LastAccepted(c, path, func(running volumes) volumes {
		var out volumes
		for _, v := range want {
			var was v1alpha1.LogstashVolume
			if i := slices.IndexFunc(running, func(r v1alpha1.LogstashVolume) bool { return r.Name == v.Name }); i >= 0 {
				was = running[i]
			}
			if err := c.CheckSize(path.Key(v.Name).Child("size"), v.Size, was.Size); err != nil {
				c.Refuse(err)
				v = was
			}
			if v.Name != "" {
				out = append(out, v)
			}
		}
		return out
	})
}

func claimTemplates(c *service.Cluster, vs volumes) []managed.VolumeClaimTemplate {
	var out []managed.VolumeClaimTemplate
	for _, v := range vs {
		// A new default of the platform's is for new volumes only.
		first := service.Immutable(c, "class/"+volumeName(v), cmp.Or(string(v.StorageClassName), c.Catalog.StorageClassName))
		out = append(out, c.ClaimTemplate(volumeName(v), v.Size, cmp.Or(string(v.StorageClassName), first)))
	}
	return out
}
