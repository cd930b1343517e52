package agent

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// tailBytes is enough for a panic's stack and the line before it.
const tailBytes = 64 << 10

// A tail keeps the end of the peer's log.
type tail struct{ text []byte }

func (t *tail) Write(b []byte) (int, error) {
	t.text = append(t.text, b...)
	if len(t.text) > 2*tailBytes {
		t.text = slices.Clone(t.text[len(t.text)-tailBytes:])
	}
	return len(b), nil
}

var (
	colour = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// lastWords finds what the peer exits with, after any time stamp.
	lastWords = regexp.MustCompile(`(?m)^(?:panic: |Error: |\d{4}-.*? (?:FATA|PANI) .*?-> |.*?(Cannot run peer because |Fatal error when ))(.*)$`)
	identity  = regexp.MustCompile(`^(Cannot run peer because error when setting up MSP|Error loading secure config|Failed to set TLS client certificate)`)
)

// oldFormat is how the peer refuses a ledger from before Fabric 2.0.
const oldFormat = "data format = [], expected format = [2.0]"

// diagnose returns why the peer exited.
func (t *tail) diagnose(exit error) (fabricpod.Cause, string) {
	found := lastWords.FindAllStringSubmatch(colour.ReplaceAllString(string(t.text), ""), -1)
	if len(found) == 0 {
		return "", exit.Error()
	}
	last := found[len(found)-1]
	words := strings.TrimSuffix(strings.TrimSpace(last[1]+last[2]), ".")
	var cause fabricpod.Cause
	switch {
	case strings.Contains(words, oldFormat):
		cause = fabricpod.CauseOldFormat
	case identity.MatchString(words):
		cause = fabricpod.CauseIdentity
	}
	// A termination message has at most 4096 bytes.
	return cause, fmt.Sprintf("%.600s", words)
}
