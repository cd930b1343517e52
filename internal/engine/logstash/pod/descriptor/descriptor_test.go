package descriptor

import (
	"strings"
	"testing"
)

func TestProgressCountsEventsAndDeadLetters(t *testing.T) {
	const queues = `# TYPE holdfast_logstash_queue_events gauge
holdfast_logstash_queue_events{pipeline="a"} 3
holdfast_logstash_queue_events{pipeline="b"} 4
`
	const letters = `# TYPE holdfast_logstash_dead_letter_bytes gauge
holdfast_logstash_dead_letter_bytes{pipeline="b"} 2048
`
	for page, want := range map[string]string{"": "", queues: "7 queued", queues + letters: "7 queued, 2.0 KiB of dead letters"} {
		if got, err := Logstash.Probe.Read(strings.NewReader(page)); err != nil || got.Progress != want {
			t.Errorf("got %q, %v; want %q", got.Progress, err, want)
		}
	}
}
