// Package redact takes known secrets out of another program's words, before they
// go into a status, an event or a log. It does not guess at what else is secret.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Hidden takes the place of a secret.
const Hidden = "[hidden]"

const (
	// shortest keeps a value such as "1" from being hidden wherever it occurs.
	shortest = 3
	// shortestLine does the same for a line of a longer secret.
	shortestLine = 8
)

// Forms returns the ways in which programs print a secret, or a line of it.
func Forms(secret string) []string {
	if len(secret) < shortest {
		return nil
	}
	asJSON, _ := json.Marshal(secret) // A string always has a form.
	quoted := strconv.Quote(secret)
	forms := []string{
		secret, string(asJSON[1 : len(asJSON)-1]), quoted[1 : len(quoted)-1],
		url.QueryEscape(secret), url.PathEscape(secret), url.User(secret).String(),
		base64.StdEncoding.EncodeToString([]byte(secret)),
	}
	for line := range strings.Lines(secret) {
		// PEM's armour is the same for every key.
		if line = strings.TrimSpace(line); len(line) >= shortestLine && !strings.HasPrefix(line, "-----") {
			forms = append(forms, line)
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// Text hides every form of the secrets. Call it before a text is cut short.
func Text(text string, secrets ...string) string {
	// Secrets may overlap, so all are found before any is replaced.
	type span struct{ from, to int }
	var spans []span
	for _, secret := range secrets {
		for _, form := range Forms(secret) {
			for at := 0; ; at++ {
				i := strings.Index(text[at:], form)
				if i < 0 {
					break
				}
				at += i
				spans = append(spans, span{at, at + len(form)})
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.from >= done {
			out.WriteString(text[done:s.from] + Hidden)
		}
		done = max(done, s.to)
	}
	return out.String() + text[done:]
}
