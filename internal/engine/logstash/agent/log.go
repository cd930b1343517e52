package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxLine bounds what is held of one line. An output may print whole events.
const maxLine = 1 << 20

var (
	ofInterest = regexp.MustCompile(`^\{"level":"(ERROR|FATAL|INFO".*"message":"Pipeline terminated|WARN".*"message":"Event previously submitted to dead letter queue[^"]*)"`)
	// Logstash and the JVM refuse their settings in plain text.
	refusal = regexp.MustCompile(`^(?:ERROR: (.*)|((?:Your settings are invalid|\[FATAL\]|Unrecognized (?:VM )?option|Invalid \w+ heap size|Initial heap size).*))`)
	// A pipeline is compiled in a thread that is named after the action.
	convergeThread = regexp.MustCompile(`^Converge .*<(.+)>$`)
	pipelineDied   = regexp.MustCompile(`^(Pipeline error|Pipeline worker error|Worker loop initialization error)`)
	inputDied      = regexp.MustCompile(`(?s)^A plugin had an unrecoverable error.*?\n\s*Error: ([^\n]*)`)
)

// A logReader picks from Logstash's log what its API leaves out.
type logReader struct {
	mu   sync.Mutex
	line []byte
	// fatal is the last word of a Logstash that gives up.
	fatal string
	// These are by pipeline.
	notes      map[string]notes
	terminated map[string]bool
}

func newLogReader() *logReader {
	return &logReader{notes: map[string]notes{}, terminated: map[string]bool{}}
}

type notes struct {
	causes     []string
	inputFault string
	inputAt    time.Time
	// skipped says that a dead letter was rejected again, which Logstash drops and does not count.
	skipped bool
}

func (l *logReader) Write(b []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for part := range bytes.Lines(b) {
		if len(l.line) < maxLine {
			l.line = append(l.line, part...)
		}
		if part[len(part)-1] == '\n' {
			l.read(l.line)
			l.line = l.line[:0]
		}
	}
	return len(b), nil
}

func (l *logReader) read(line []byte) {
	if m := refusal.FindSubmatch(line); m != nil {
		l.fatal = cmp.Or(l.fatal, string(m[1])+string(m[2]))
	}
	if !ofInterest.Match(line) {
		return
	}
	var e struct {
		Level, Thread string
		Pipeline      string `json:"pipeline.id"`
		LogEvent      struct {
			Message, Error string
			// Not every thread of a pipeline has its id in the context.
			Pipeline string `json:"pipeline_id"`
		}
	}
	// An error may be an object, which leaves the rest to be read.
	_ = json.Unmarshal(line, &e)
	message := e.LogEvent.Message
	switch e.Level {
	case "FATAL":
		l.fatal = cmp.Or(l.fatal, strings.TrimSpace(message+" "+e.LogEvent.Error))
		return
	case "INFO":
		l.terminated[e.Pipeline] = true
		return
	case "WARN":
		n := l.notes[e.Pipeline]
		n.skipped = true
		l.notes[e.Pipeline] = n
		return
	}

	var cause string
	if m := convergeThread.FindStringSubmatch(e.Thread); m != nil && message != "Failed to execute action" {
		e.Pipeline, cause = m[1], message
	} else if pipelineDied.MatchString(message) {
		e.Pipeline, cause = cmp.Or(e.Pipeline, e.LogEvent.Pipeline), cmp.Or(e.LogEvent.Error, message)
	}
	n := l.notes[e.Pipeline]
	if m := inputDied.FindStringSubmatch(message); m != nil {
		n.inputFault, n.inputAt = "An input keeps failing: "+m[1], time.Now()
	}
	if cause != "" && len(n.causes) < 3 && !slices.Contains(n.causes, cause) {
		n.causes = append(n.causes, cause)
	}
	l.notes[e.Pipeline] = n
}

// takeTerminated returns the pipelines that have stopped since the last call. To
// the API, one that cannot stop looks like one whose successor is slow to start.
func (l *logReader) takeTerminated() map[string]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.terminated
	l.terminated = map[string]bool{}
	return taken
}

func (l *logReader) causes(id string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.notes[id].causes)
}

func (l *logReader) inputFault(id string, since time.Time) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := l.notes[id]; n.inputAt.After(since) {
		return n.inputFault
	}
	return ""
}

func (l *logReader) skipped(id string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.notes[id].skipped
}

func (l *logReader) forget(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.notes, id)
}

func (l *logReader) fatalError() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.fatal
}
