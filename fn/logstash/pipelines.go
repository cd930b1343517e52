package logstash

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

const (
	// The rest of the volume is for the file system, for plugins' state, and
	// for the page by which a queue may overshoot.
	queuePercent, deadLetterPercent = logstashpod.QueuePercent, 10

	mebibyte   = 1 << 20
	leastQueue = 16 * mebibyte
)

// resolvePipelines gives each pipeline its share of the volume. A list that does not
// fit is refused, and the running one stays.
func resolvePipelines(c *service.Cluster, spec v1alpha1.LogstashSpec, volumeBytes int64, running []managed.LogstashPipeline) []managed.LogstashPipeline {
	var sized, sharing int64
	for _, p := range spec.Pipelines {
		if p.QueueSize == nil {
			sharing++
		} else {
			sized += p.QueueSize.Value()
		}
	}
	budget := volumeBytes / 100 * queuePercent
	if needed := sized + sharing*leastQueue; needed > budget {
		c.Refuse(fmt.Errorf("spec.pipelines need %s for their queues, and %d%% of the volume is %s: raise storage.size, or lower a queueSize",
			mebibytes(needed+mebibyte-1), queuePercent, mebibytes(budget)))
		return running
	}

	var out []managed.LogstashPipeline
	for _, p := range spec.Pipelines {
		share := managed.LogstashPipeline{LogstashPipelineSource: p.LogstashPipelineSource, QueueIsShare: p.QueueSize == nil}
		if share.QueueIsShare {
			share.QueueBytes = (budget - sized) / sharing / mebibyte * mebibyte
		} else {
			share.QueueBytes = p.QueueSize.Value()
		}
		if ptr.Deref(spec.DeadLetterQueue.Enabled, true) {
			share.DeadLetterBytes = volumeBytes / 100 * deadLetterPercent / int64(len(spec.Pipelines)) / mebibyte * mebibyte
		}
		out = append(out, share)
	}
	return out
}

func mebibytes(n int64) *resource.Quantity {
	return resource.NewQuantity(n/mebibyte*mebibyte, resource.BinarySI)
}
