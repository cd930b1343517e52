package pod

import (
	"time"

	"holdfast.dev/holdfast/internal/agent/volumestats"
)

// The provider and the agent send these to each other. Fields are only added: either side may be the older.

// A Bundle is every pipeline that the members are to run.
type Bundle struct {
	Pipelines []Pipeline `json:"pipelines"`
}

// A Pipeline is one revision of a pipeline.
type Pipeline struct {
	ID string `json:"id"`
	// Revision changes with Text and Settings.
	Revision string   `json:"revision"`
	Text     []byte   `json:"text"`
	Settings Settings `json:"settings,omitzero"`
	// Confidential says that Text is from a Secret, and may not be quoted.
	Confidential bool `json:"confidential,omitempty"`
	// QueueBytes and DeadLetterBytes are its shares of the volume. With no
	// DeadLetterBytes there is no dead-letter queue.
	QueueBytes      int64 `json:"queueBytes"`
	DeadLetterBytes int64 `json:"deadLetterBytes,omitempty"`
}

// Settings are those of one pipeline, under Logstash's names.
type Settings struct {
	Workers          int32  `json:"pipeline.workers,omitempty"`
	BatchSize        int32  `json:"pipeline.batch.size,omitempty"`
	BatchDelay       int32  `json:"pipeline.batch.delay,omitempty"`
	ECSCompatibility string `json:"pipeline.ecs_compatibility,omitempty"`
}

// QueuePercent is the queues' share of a volume.
const QueuePercent = 70

// StatusPath streams a Status at every Beat.
const StatusPath = "/v1/status"

// Beat is how often an agent reports.
const Beat = time.Second

// Status is what an agent knows. Nothing in it changes often.
type Status struct {
	// Version is Logstash's own word, once it has answered.
	Version string `json:"version,omitempty"`
	// Serving says that the pod belongs in the Service.
	Serving bool `json:"serving,omitempty"`
	// Installing says that Logstash waits for a plugin to be installed.
	Installing bool `json:"installing,omitempty"`
	// Drain is the order that the agent obeys. Drained says that Logstash has
	// stopped, stays so under that order, and has left every queue empty.
	Drain   string `json:"drain,omitempty"`
	Drained bool   `json:"drained,omitempty"`
	// OldVariables says that a Secret has changed since Logstash read it.
	OldVariables bool `json:"oldVariables,omitempty"`
	// DeadLettersUnflushed says that the volume cannot flush each as it is written.
	DeadLettersUnflushed bool `json:"deadLettersUnflushed,omitempty"`
	// Disk is zero for an agent of the first release.
	Disk volumestats.Usage `json:"disk,omitzero"`
	// Pipelines are the bundle's, and any others that have left something behind.
	Pipelines []PipelineStatus `json:"pipelines,omitempty"`
}

// A State is what a pipeline does in one pod.
type State string

// The states.
const (
	// Starting pipelines have not run since Logstash started.
	Starting  State = "Starting"
	Running   State = "Running"
	Reloading State = "Reloading"
	// Finished pipelines have only inputs that have come to their end.
	Finished State = "Finished"
	// Failed pipelines run no revision at all.
	Failed State = "Failed"
	// Draining pipelines take no more events, or are about to.
	Draining State = "Draining"
	// Stranded queues have events, and no pipeline is known that could take them.
	Stranded State = "Stranded"
	// Removed pipelines have left only dead letters.
	Removed State = "Removed"
)

// PipelineStatus is one pipeline in one pod.
type PipelineStatus struct {
	ID    string `json:"id"`
	State State  `json:"state"`
	// Revision is the one that Logstash shows to be running.
	Revision string `json:"revision,omitempty"`
	// Error is Logstash's reason why the revision Faulty does not work.
	Faulty string `json:"faulty,omitempty"`
	Error  string `json:"error,omitempty"`
	// Waiting is the most events that a queue which is to be emptied may hold.
	Waiting int64 `json:"waiting,omitempty"`
	// BacklogBytes is the size of its queue's full pages, once there are several.
	BacklogBytes int64 `json:"backlogBytes,omitempty"`
	// DeadLetterBytes is told only once nothing can add to them.
	DeadLetterBytes int64 `json:"deadLetterBytes,omitempty"`
	// DeadLettersFilling says that they take half of their room or more, and
	// DeadLettersDropped that some were not kept since the pipeline was loaded.
	DeadLettersFilling bool `json:"deadLettersFilling,omitempty"`
	DeadLettersDropped bool `json:"deadLettersDropped,omitempty"`
}
