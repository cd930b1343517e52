package agent

import (
	"context"
	"regexp"
	"time"

	"holdfast.dev/holdfast/internal/backup/store"
)

// regionPatience is how long a bucket that is away holds up a node that has data.
const regionPatience = 3 * time.Second

var regionName = regexp.MustCompile(`^[-_A-Za-z0-9]{1,64}$`)

// regions asks where those buckets are whose region is neither given nor in their
// endpoint's name. It leaves out one that does not say.
func (p Pod) regions(ctx context.Context) map[string]string {
	regions := map[string]string{}
	for repository, place := range p.Places.ByRepository() {
		if place.Bucket == "" || place.Region != "" || store.RegionIn(place.Endpoint) != "" {
			continue
		}
		location, err := p.locate(repository, place)
		if err != nil {
			continue // The survey or the first snapshot says so.
		}
		asking, cancel := context.WithTimeout(ctx, regionPatience)
		region, err := store.Region(asking, location, p.dial)
		cancel()
		if err != nil {
			p.Log.Warn("Cannot ask for the region of a bucket", "error", err)
		} else if regionName.MatchString(region) {
			regions[place.BucketURL()] = region
		}
	}
	return regions
}
