package agent

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

func TestFrozenPipeline(t *testing.T) {
	const file = "/usr/share/logstash/data/holdfast/pipelines/main.json"
	frozen.Format[*keptPipeline]{
		Name: "pipeline",
		Read: func(b []byte) (*keptPipeline, error) {
			a := New(Pod{Root: t.TempDir()})
			err := errors.Join(os.MkdirAll(filepath.Dir(a.path(file)), 0o750), os.WriteFile(a.path(file), b, 0o600), a.readVolume())
			return a.pipeline("main").kept, err
		},
		Write: func(kept *keptPipeline) ([]byte, error) {
			a := New(Pod{Root: t.TempDir()})
			if err := a.keep(a.pipeline("main"), *kept); err != nil {
				return nil, err
			}
			return os.ReadFile(a.path(file))
		},
	}.Check(t, &keptPipeline{Ran: true, Pipeline: logstashpod.Pipeline{
		ID: "main", Revision: "0123456789", Text: []byte("input { beats {} }"), Confidential: true, QueueBytes: 1 << 30, DeadLetterBytes: 1 << 20,
		Settings: logstashpod.Settings{Workers: 2, BatchSize: 125, BatchDelay: 50, ECSCompatibility: "v8"},
	}})
	frozen.Words(t, map[string]any{"/usr/share/logstash/data/queue": queuesDir, "/usr/share/logstash/data/dead_letter_queue": deadLettersDir})
}
