//go:build linux

package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/agent/podfile"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// These tests run the agent over the lab's stand-in for Logstash.
var standIn string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "logstash")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	standIn = filepath.Join(dir, "logstash")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", standIn, "holdfast.dev/holdfast/cluster/lab/logstash").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	m.Run()
}

type transcript struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (l *transcript) Write(b []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.Write(b)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.String()
}

// A pod is a directory with a pod's files, and the agent that runs in it.
type pod struct {
	*Agent

	t      *testing.T
	log    *transcript
	cancel context.CancelFunc
	ended  chan error
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Ports are below those that the system hands out, so that no client takes one.
var lastPort atomic.Int32

func freePort() int {
	for {
		port := 10000 + (os.Getpid()*200+int(lastPort.Add(1)))%20000
		if l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			l.Close()
			return port
		}
	}
}

func newPod(t *testing.T, pipelines ...logstashpod.Pipeline) *pod {
	t.Parallel()
	p := &pod{t: t, log: &transcript{}}
	p.Agent = New(Pod{Root: t.TempDir(), LoopbackPort: freePort(), Second: 60 * time.Millisecond, Output: p.log, Log: slog.New(slog.NewTextHandler(p.log, nil))})
	for path, content := range map[string]string{
		"config/jvm.options": "", "config/log4j2.properties": "", "VERSION": "9.5.2", "Gemfile": "gem \"logstash-output-opensearch\"\n", "data/lost+found/.keep": "", "bin/.keep": "",
	} {
		p.write(logstashpod.HomeDir+"/"+path, content)
	}
	for _, name := range []string{"logstash", "logstash-plugin"} {
		must(t, os.Symlink(standIn, p.path(logstashpod.HomeDir, "bin", name)))
	}
	p.write("/dev/termination-log", "")
	p.write(logstashpod.SettingsDir+"/"+logstashpod.SettingsFile, "{}")
	p.order("")
	p.list(pipelines...)
	t.Cleanup(func() {
		if p.ended != nil {
			_ = p.terminate()
		}
		if t.Failed() {
			t.Log(p.log)
		}
	})
	return p
}

func (p *pod) write(path, content string) {
	p.t.Helper()
	must(p.t, writeFile(p.path(path), []byte(content)))
}

func (p *pod) order(drain string) { p.write(logstashpod.OrdersDir+"/"+logstashpod.DrainFile, drain) }

func (p *pod) list(pipelines ...logstashpod.Pipeline) {
	b, err := json.Marshal(logstashpod.Bundle{Pipelines: pipelines})
	must(p.t, err)
	p.write(logstashpod.PipelinesDir+"/"+logstashpod.PipelinesFile, string(b))
}

// boot starts the container, with a new agent.
func (p *pod) boot() *pod {
	ctx, cancel := context.WithCancel(context.Background())
	a, ended := New(p.Pod), make(chan error, 1)
	a.freeBytes = p.freeBytes
	p.Agent, p.cancel, p.ended = a, cancel, ended
	go func() { ended <- a.Run(ctx) }()
	return p
}

func (p *pod) terminate() error {
	p.cancel()
	defer func() { p.ended = nil }()
	return <-p.ended
}

func (p *pod) await(what string, is func(logstashpod.Status) bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !is(p.Status()); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("Waited in vain for %s: %+v", what, p.Status())
		}
	}
}

func of(s logstashpod.Status, id string) logstashpod.PipelineStatus {
	if i := slices.IndexFunc(s.Pipelines, func(p logstashpod.PipelineStatus) bool { return p.ID == id }); i >= 0 {
		return s.Pipelines[i]
	}
	return logstashpod.PipelineStatus{}
}

func (p *pod) awaitRunning(pipelines ...logstashpod.Pipeline) {
	p.t.Helper()
	for _, want := range pipelines {
		p.await("revision "+want.Revision+" of "+want.ID, func(s logstashpod.Status) bool {
			return s.Serving && of(s, want.ID) == logstashpod.PipelineStatus{ID: want.ID, State: logstashpod.Running, Revision: want.Revision}
		})
	}
}

func (p *pod) awaitWaiting(id string, events int64) {
	p.t.Helper()
	p.await(fmt.Sprint(events, " events to wait"), func(s logstashpod.Status) bool {
		return of(s, id).State == logstashpod.Draining && of(s, id).Waiting == events
	})
}

func (p *pod) starts() int { return strings.Count(p.log.String(), "Starting Logstash") }

func (p *pod) entries() (entries []entry) {
	must(p.t, podfile.ReadJSON(p.path(configDir, "pipelines.yml"), &entries))
	return entries
}

func define(id string, parts ...string) logstashpod.Pipeline {
	text := []byte(strings.Join(parts, "\n"))
	return logstashpod.Pipeline{ID: id, Text: text, Revision: fmt.Sprintf("%08x", crc32.ChecksumIEEE(text)), QueueBytes: 16 << 20, DeadLetterBytes: 1 << 20}
}

// A door is the port of an http input.
type door int

func (d door) input() string {
	return fmt.Sprintf(`input { http { host => "127.0.0.1" port => %d } }`, d)
}

func (d door) post(message string) bool {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	rsp, err := client.Post(fmt.Sprint("http://127.0.0.1:", int(d)), "text/plain", strings.NewReader(message))
	return err == nil && rsp.Body.Close() == nil && rsp.StatusCode == http.StatusOK
}

func (p *pod) send(d door, prefix string, n int) {
	p.t.Helper()
	for i := range n {
		p.await("an event to be taken", func(logstashpod.Status) bool { return d.post(fmt.Sprint(prefix, i)) })
	}
}

// A sink takes what the http output and the opensearch output send.
type sink struct {
	*httptest.Server

	down   atomic.Bool
	events sync.Map // By message.
}

func newSink(t *testing.T) *sink {
	s := &sink{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		var items []string
		for in := json.NewDecoder(r.Body); in.More(); {
			var e map[string]any
			if in.Decode(&e) != nil {
				return
			}
			if message, ok := e["message"].(string); ok && strings.HasPrefix(message, "unfit") {
				items = append(items, `{"index": {"status": 400}}`)
			} else if ok {
				s.events.Store(message, e)
				items = append(items, `{"index": {"status": 201}}`)
			}
		}
		_, _ = io.WriteString(w, `{"items": [`+strings.Join(items, ",")+`]}`)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *sink) http() string {
	return `output { http { url => "` + s.URL + `" http_method => "post" } }`
}

// openSearch is an output that keeps its pipeline from stopping while it is down.
func (s *sink) openSearch() string { return `output { opensearch { hosts => ["` + s.URL + `"] } }` }

func (s *sink) has(prefix string, n int) bool {
	for i := range n {
		if _, ok := s.events.Load(fmt.Sprint(prefix, i)); !ok {
			return false
		}
	}
	return true
}

func (p *pod) awaitDelivery(s *sink, prefix string, n int) {
	p.t.Helper()
	p.await("every event to arrive", func(logstashpod.Status) bool { return s.has(prefix, n) })
}
