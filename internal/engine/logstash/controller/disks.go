package controller

import (
	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/controller/topology"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// crowdedAt is how full a queue is when its volume grows. The smallest has four pages, and three must be enough.
const crowdedAt = 0.7

// disks counts a volume as full when its queues are, since the inputs then block.
func (s Snapshot) disks(pipelines []v1alpha1.LogstashPipeline) topology.Disks {
	d := topology.Disks{Usage: map[string]volumestats.Usage{}, Crowded: map[string]bool{}, Reserved: 1 - logstashpod.QueuePercent/100.0}
	for name, p := range s.Pods {
		if p.Status != nil && p.Status.Version != "" {
			d.Usage[name], d.Crowded[name] = p.Status.Disk, p.hasCrowdedQueue(pipelines)
		}
	}
	return d
}

// hasCrowdedQueue reports whether one queue nears the end of its share, as it can on a volume that is mostly empty.
func (p Pod) hasCrowdedQueue(pipelines []v1alpha1.LogstashPipeline) bool {
	// This goes by the volume, since queueBytes follows a growth late, and would ask for a second.
	room := p.Status.Disk.Size() / 100 * logstashpod.QueuePercent
	var sharing, fullest int64
	for _, pipeline := range pipelines {
		if pipeline.QueueIsShare {
			sharing, fullest = sharing+1, max(fullest, p.pipeline(pipeline.ID).BacklogBytes)
		} else {
			room -= pipeline.QueueBytes
		}
	}
	return fullest > 0 && float64(fullest*sharing) >= crowdedAt*float64(room)
}
