package controller

import (
	"testing"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

func TestACrowdedQueue(t *testing.T) {
	pipelines := []v1alpha1.LogstashPipeline{{QueueBytes: 300, QueueIsShare: true}, {QueueBytes: 300, QueueIsShare: true}, {QueueBytes: 100}}
	for i, id := range []string{"main", "other", "fixed"} {
		pipelines[i].ID = id
	}
	cases := map[string]struct {
		reason, id      string
		backlog, volume int64
		want            bool
	}{
		"Half":       {reason: "It has room.", id: "main", backlog: 150, volume: 1000},
		"ThreePages": {reason: "Its input is about to block, on a volume that is a quarter full.", id: "main", backlog: 225, volume: 1000, want: true},
		"JustGrown":  {reason: "Its share is about to follow.", id: "main", backlog: 300, volume: 2000},
		"Fixed":      {reason: "No growth would help it.", id: "fixed", backlog: 100, volume: 1000},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			p := Pod{Status: &logstashpod.Status{
				Disk:      volumestats.Usage{Used: tc.backlog, Free: tc.volume - tc.backlog},
				Pipelines: []logstashpod.PipelineStatus{{ID: tc.id, BacklogBytes: tc.backlog}},
			}}
			if got := p.hasCrowdedQueue(pipelines); got != tc.want {
				t.Errorf("%s Got %v", tc.reason, got)
			}
		})
	}
}
