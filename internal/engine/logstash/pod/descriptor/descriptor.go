// Package descriptor describes Logstash to the function, the provider and the plugin.
// It is apart from package pod because the agent must not link the API types.
package descriptor

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/engine"
	"holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// Logstash is the engine's descriptor.
var Logstash = engine.Descriptor{
	Name:       pod.Engine,
	Service:    v1alpha1.Logstash,
	Topology:   engine.TopologyOf[managed.LogstashTopology](nil),
	Port:       pod.APIPort,
	StatusPort: pod.AgentPort,
	Probe:      engine.MetricsProbe(pod.ProbePort, backlog),
	Actions:    map[wellknown.Action][]string{wellknown.ActionRestart: nil},
	Client:     engine.Curl,
	Details:    engine.DetailsOf(details),
}

func backlog(g engine.Gauges) engine.Figures {
	queues := g.ByLabel(pod.MetricQueueEvents, "pipeline")
	if len(queues) == 0 {
		return engine.Figures{}
	}
	var events, deadLetters float64
	letters := g.ByLabel(pod.MetricDeadLetterBytes, "pipeline")
	for pipeline, n := range queues {
		events += n
		deadLetters += letters[pipeline]
	}
	progress := fmt.Sprintf("%.0f queued", events)
	if deadLetters > 0 {
		progress += ", " + humanize.IBytes(uint64(deadLetters)) + " of dead letters"
	}
	return engine.Figures{Progress: progress}
}

type claimSpec struct {
	Pipelines      []v1alpha1.LogstashPipeline `json:"pipelines"`
	UpdateStrategy v1alpha1.UpdateStrategy     `json:"updateStrategy"`
}

type claimStatus struct {
	Pipelines []managed.LogstashPipelineStatus `json:"pipelines,omitempty"`
}

func details(spec claimSpec, status claimStatus) engine.Details {
	d := engine.Details{
		Tables:        []engine.Table{pipelineTable(status.Pipelines)},
		Fields:        status,
		ManualRestart: spec.UpdateStrategy.Type == v1alpha1.UpdateManual || spec.UpdateStrategy.Partition > 0,
	}
	for _, p := range spec.Pipelines {
		d.Confidential = append(d.Confidential, p.Config)
	}
	return d
}

func pipelineTable(pipelines []managed.LogstashPipelineStatus) engine.Table {
	t := engine.Table{Header: []string{"PIPELINE", "STATE", "REVISION", "PODS"}}
	for _, p := range pipelines {
		for _, group := range p.Members {
			state := engine.Cell{Text: group.State, Tone: engine.Busy}
			if group.State == "Running" && group.Revision == p.Revision {
				state.Tone = engine.Good
			}
			t.Rows = append(t.Rows, []engine.Cell{{Text: p.ID}, state, {Text: group.Revision}, {Text: strings.Join(group.Pods, " ")}})
		}
	}
	return t
}
