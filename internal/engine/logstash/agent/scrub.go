package agent

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"regexp"
	"slices"
	"sync"

	"holdfast.dev/holdfast/internal/agent/redact"
)

// logLineStart tells Logstash's own lines from what an output prints.
const logLineStart = `{"level":"`

var (
	// complaint matches the lines that quote a pipeline, up to their text.
	complaint = regexp.MustCompile(`^\{"level":"(?:WARN|ERROR|FATAL)".*?"logEvent":`)
	// jsonString takes in the colon after a key.
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*":?`)
)

// A scrubber passes on what Logstash prints, without the secrets in its warnings
// and errors. A syntax error, for one, quotes all of the pipeline before it.
type scrubber struct {
	out io.Writer

	mu      sync.Mutex
	secrets []string
	values  map[string]bool
	// line may be one of Logstash's own. While passing, the present one is not.
	line    []byte
	passing bool
}

// hide adds secret variables.
func (s *scrubber) hide(secrets []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secrets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.secrets, secrets))))
}

// hideValuesOf adds the values of a confidential pipeline.
func (s *scrubber) hideValuesOf(text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	values := valuesOf(text)
	maps.Copy(values, s.values)
	s.values = values
}

func (s *scrubber) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var out []byte
	for part := range bytes.Lines(b) {
		s.line = append(s.line, part...)
		known := min(len(s.line), len(logLineStart))
		s.passing = s.passing || string(s.line[:known]) != logLineStart[:known]
		ended := part[len(part)-1] == '\n'
		switch {
		case s.passing:
			out = append(out, s.line...)
		case ended:
			out = append(out, s.scrub(s.line)...)
		default:
			continue
		}
		s.line, s.passing = s.line[:0], s.passing && !ended
	}
	_, err := s.out.Write(out)
	return len(b), err
}

func (s *scrubber) scrub(line []byte) []byte {
	head := complaint.Find(line)
	if head == nil || len(s.secrets)+len(s.values) == 0 {
		return line
	}
	return slices.Concat(head, jsonString.ReplaceAllFunc(line[len(head):], func(quoted []byte) []byte {
		var text string
		if isKey := json.Unmarshal(quoted, &text) != nil; isKey {
			return quoted
		}
		hidden, _ := json.Marshal(hideTerms(redact.Text(text, s.secrets...), s.values)) // A string always encodes.
		return hidden
	}))
}
