package agent

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"holdfast.dev/holdfast/internal/agent/redact"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

const (
	// shortestSecret keeps a value such as "1" from being hidden wherever it occurs.
	shortestSecret = 3
	longestMessage = 500
	// leakedLock is all that Logstash says from the second try on, of a queue whose files it cannot read.
	leakedLock = "Lock held by this virtual machine"
)

var (
	// A syntax error ends with all the text before it.
	textSoFar   = regexp.MustCompile(`(?s)(at line \d+, column \d+ \(byte \d+\)) after .*`)
	term        = regexp.MustCompile(`[\pL\pN_]+`)
	saysNothing = regexp.MustCompile(`^Could not execute action|Something is wrong with your configuration`)
)

// explain joins the log's errors and the API's. Only the log says why a plugin does
// not start, and only the API which plugin is missing or why a queue does not open.
func explain(lastError string, causes []string) string {
	if len(causes) == 0 || !saysNothing.MatchString(lastError) {
		causes = append(causes, lastError)
	}
	return cmp.Or(strings.TrimSpace(textSoFar.ReplaceAllString(strings.Join(causes, " "), "$1")), "The pipeline has stopped: see the log")
}

// secrets returns the values of the variables that come from Secrets.
func (a *Agent) secrets() []string {
	variables, _ := a.variables() // If they cannot be read, Logstash has not had them.
	secrets := slices.Collect(maps.Values(variables))
	if a.process != nil {
		secrets = slices.AppendSeq(secrets, maps.Values(a.process.variables))
	}
	for name := range strings.SplitSeq(a.getenv(logstashpod.SecretNamesEnv), ",") {
		secrets = append(secrets, strings.TrimSpace(a.getenv(name)))
	}
	return secrets
}

// redact makes one of Logstash's messages fit for a status: short, and free of the
// secret variables and of the values in a confidential pipeline.
func (a *Agent) redact(message string, spec *logstashpod.Pipeline) string {
	message = redact.Text(message, a.secrets()...)
	if spec != nil && spec.Confidential {
		message = hideValues(message, spec.Text)
	}
	text := []rune(strings.Join(strings.Fields(message), " "))
	return string(text[:min(len(text), longestMessage)])
}

// hideValues hides each term of a message that is in a value of a pipeline. Logstash
// quotes values whole, in part, and escaped.
func hideValues(message string, text []byte) string { return hideTerms(message, valuesOf(text)) }

// valuesOf returns the terms of a pipeline's values.
func valuesOf(text []byte) map[string]bool {
	values, ws := map[string]bool{}, words(text)
	for i, w := range ws {
		// All but the names of sections, plugins and settings.
		opensValue := i+1 < len(ws) && slices.Contains([]string{"{", "=>"}, ws[i+1].text)
		isName := opensValue && term.FindString(w.text) == w.text
		for _, t := range term.FindAllString(w.text, -1) {
			if !isName && len(t) >= shortestSecret {
				values[t] = true
			}
		}
	}
	return values
}

func hideTerms(message string, values map[string]bool) string {
	return term.ReplaceAllStringFunc(message, func(t string) string {
		if values[t] {
			return redact.Hidden
		}
		return t
	})
}
