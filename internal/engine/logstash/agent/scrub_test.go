//go:build linux

package agent

import (
	"slices"
	"strings"
	"testing"

	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

func TestOnlyComplaintsAreScrubbed(t *testing.T) {
	const (
		event = "{\"note\": \"hunter2\"}\n....."
		given = `{"level":"ERROR","thread":"main","logEvent":{"message":"after url => \"x\nhunter2\"","hunter2":["a \"variable\""],"n":1}}` + "\n" + event
		want  = `{"level":"ERROR","thread":"main","logEvent":{"message":"after url =\u003e \"x\n[hidden]\"","hunter2":["a [hidden]"],"n":1}}` + "\n" + event
	)
	for _, size := range []int{1, 7, len(given)} {
		var got strings.Builder
		s := &scrubber{out: &got}
		s.hide([]string{`"variable"`})
		s.hideValuesOf([]byte(`output { http { url => "hunter2" } }`))
		for part := range slices.Chunk([]byte(given), size) {
			_, err := s.Write(part)
			must(t, err)
		}
		if got.String() != want {
			t.Errorf("In writes of %d bytes\n got: %s\nwant: %s", size, &got, want)
		}
	}
}

func TestTheLogQuotesNoConfidentialPipeline(t *testing.T) {
	main := define("main", `output { opensearch { cacert => "/hunter2" } }`)
	main.Confidential = true
	p := newPod(t, main).boot()
	p.await("the pipeline to fail", func(s logstashpod.Status) bool { return of(s, "main").Error != "" })
	if log := p.log.String(); strings.Contains(log, "hunter2") || !strings.Contains(log, `"no certificate in /[hidden]"`) {
		t.Errorf("The log has the value, or lacks the error:\n%s", log)
	}
}
