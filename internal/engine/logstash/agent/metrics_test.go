//go:build linux

package agent

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

func TestMetrics(t *testing.T) {
	p := newPod(t)
	var down atomic.Bool
	// A stand-in for Logstash's API, in the documented shape.
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, `{"pipelines": {"starting": {"events": null, "queue": null}, "main": {"events": {"in": 12, "filtered": 9, "out": 7},
			"queue": {"type": "persisted", "events_count": 5, "queue_size_in_bytes": 300, "max_queue_size_in_bytes": 1000}}}}`)
	}))
	defer api.Close()
	p.LoopbackPort = api.Listener.Addr().(*net.TCPAddr).Port
	p.status.Store(&logstashpod.Status{Pipelines: []logstashpod.PipelineStatus{{ID: "main"}}})
	p.write(deadLettersDir+"/main/1.log", "1four")
	scrape := func(lacks string, lines ...string) {
		t.Helper()
		rsp := httptest.NewRecorder()
		p.probes().ServeHTTP(rsp, httptest.NewRequest(http.MethodGet, logstashpod.MetricsPath, nil))
		for _, line := range lines {
			if got := rsp.Body.String(); !strings.Contains(got, "\nholdfast_"+line) || strings.Contains(got, lacks) {
				t.Fatalf("want %q and no %q in\n%s", line, lacks, got)
			}
		}
	}
	main := func(name string, value int) string {
		return fmt.Sprintf("logstash_%s{pipeline=\"main\"} %d\n", name, value)
	}

	scrape("starting", "logstash_up 1", main("events_in_total", 12), main("events_out_total", 7),
		main("queue_events", 5), main("queue_bytes", 300), main("queue_limit_bytes", 1000))
	down.Store(true)
	scrape("queue_events", "logstash_up 0", main("dead_letter_bytes", 4), "volume_used_bytes ", "volume_available_bytes ")
}
