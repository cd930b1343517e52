package controller

import (
	"cmp"
	"maps"
	"slices"

	"holdfast.dev/holdfast/internal/backup/store"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/pod/podspec"
)

// located returns a place with its bucket's region, if that is known. OpenSearch
// cannot ask for it, and the provider dials no bucket.
func (s Snapshot) located(p opensearchpod.Place) opensearchpod.Place {
	p.Region = cmp.Or(p.Region, store.RegionIn(p.Endpoint), s.Recorded.Regions[p.BucketURL()])
	return p
}

// learnRegions records what the servers told the init containers, since the next
// pods may start while a server is away. The newest answer counts.
func (s Snapshot) learnRegions() Decision {
	if s.Recorded.UUID == "" {
		return Decision{}
	}
	reporting := s.where(func(m member) bool { return m.Report != nil })
	slices.SortStableFunc(reporting, func(a, b member) int { return a.Since.Compare(b.Since) })
	m := s.Recorded
	m.Regions = map[string]string{}
	for _, place := range podspec.Places(s.BackupParameters).ByRepository() {
		bucket := place.BucketURL()
		region := s.Recorded.Regions[bucket]
		for _, pod := range reporting {
			region = cmp.Or(pod.Report.Regions[bucket], region)
		}
		if region != "" {
			m.Regions[bucket] = region
		}
	}
	if maps.Equal(m.Regions, s.Recorded.Regions) {
		return Decision{}
	}
	return save("RecordRegions", m)
}
