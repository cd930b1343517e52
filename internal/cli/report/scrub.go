package report

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service"
)

const removed = "REMOVED"

// A value shorter than this is replaced only where it stands as a whole word.
const shortSecret = 8

// publicKeys are those of a Secret that a report is useless without.
var publicKeys = []string{
	wellknown.KeyType, wellknown.KeyProvider, wellknown.KeyHost, wellknown.KeyPort, wellknown.KeyUsername, wellknown.KeyDatabase,
	wellknown.KeyReadHost, wellknown.KeyCA, corev1.TLSCertKey, "server-name", "msp-id",
}

const (
	secretName = `(?:passw(?:or)?d|passphrase|pwd|secret|token|(?:api|access|private|secret|master|file|signing|encryption)[-_.]?key|cloud_auth|pin)`
	anyValue   = `(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s,;&})\]]+)`
)

// looksSecret matches secrets that are in no known Secret. The text in the groups is kept.
var looksSecret = []*regexp.Regexp{
	regexp.MustCompile(`()(?s:-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$))`),
	regexp.MustCompile(`(?i)(` + secretName + `\\?["']?\s*(?:=>|=|: ?)\s*)(?:\\".*?\\"|` + anyValue + `)`),
	regexp.MustCompile(`(?i)(identified (?:by|via \w+ using) (?:password ?\(?)?)` + anyValue),
	regexp.MustCompile(`(?i)(authorization["']?\s*(?:=>|=|:)\s*["']?\w+ )[^\s"']+`),
	regexp.MustCompile(`(://[^/\s:@]*:)[^\s/]+(@)`),
}

var secretField = regexp.MustCompile(`(?i)(?:^|[-_.]|[a-z])` + secretName + `$`)

// A scrubber removes the secrets that it has been told of, and what looks like one.
type scrubber struct {
	long     []string
	replacer *strings.Replacer // Of long, once it is needed.
	short    []*regexp.Regexp
	// ownEnv names the variables that the owner has set, which may hold anything.
	ownEnv []string
}

func (s *scrubber) learnSecret(secret *corev1.Secret) {
	for key, value := range secret.Data {
		if !slices.Contains(publicKeys, key) {
			s.learn(string(value))
			s.learnParts(string(value))
		}
	}
}

// pipelineValue finds what a pipeline gives to a plugin's setting.
var pipelineValue = regexp.MustCompile(`=>\s*\[?\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)')`)

// learnParts notes what a log may quote of a longer text: a line, or a pipeline's value.
func (s *scrubber) learnParts(text string) {
	parts := strings.Split(text, "\n")
	for _, m := range pipelineValue.FindAllStringSubmatch(text, -1) {
		parts = append(parts, m[1]+m[2])
	}
	for _, part := range parts {
		// Keep the header lines of PEM, by which looksSecret finds other keys.
		part = strings.TrimSpace(part)
		if len(part) >= shortSecret && !strings.HasPrefix(part, "-----") {
			s.learn(part)
		}
	}
}

// learn notes a value in each of the forms in which programs print one.
func (s *scrubber) learn(value string) {
	value = strings.TrimSpace(value)
	if value == "" {
		return
	}
	if len(value) < shortSecret {
		// A pattern must be UTF-8. As runes, stray bytes become what matches them.
		s.short = append(s.short, regexp.MustCompile(`(^|[^\w.-])`+regexp.QuoteMeta(string([]rune(value)))+`($|[^\w.-])`))
		return
	}
	quoted, _ := json.Marshal(value) // A string always has a form.
	s.long = append(s.long, value, string(quoted[1:len(quoted)-1]), url.QueryEscape(value), url.PathEscape(value), base64.StdEncoding.EncodeToString([]byte(value)))
	s.replacer = nil
}

func (s *scrubber) text(text string) string {
	if s.replacer == nil {
		// The longest goes first, since it may hold another.
		slices.SortFunc(s.long, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
		var pairs []string
		for _, value := range s.long {
			pairs = append(pairs, value, removed)
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	text = s.replacer.Replace(text)
	for _, word := range s.short {
		// A match consumes the separator that an adjacent match needs, so run it twice.
		for range 2 {
			text = word.ReplaceAllString(text, "${1}"+removed+"${2}")
		}
	}
	for _, pattern := range looksSecret {
		text = pattern.ReplaceAllString(text, "${1}"+removed+"${2}")
	}
	return text
}

// tree scrubs decoded JSON in place, before an encoder can fold or quote a secret.
func (s *scrubber) tree(v any) any {
	switch v := v.(type) {
	case string:
		return s.text(v)
	case []any:
		for i := range v {
			v[i] = s.tree(v[i])
		}
	case map[string]any:
		for key, value := range v {
			text, isText := value.(string)
			name, _ := v["name"].(string)
			switch {
			// These repeat the spec as one string.
			case key == "managedFields", key == corev1.LastAppliedConfigAnnotation, key == service.AnnotationInForce, key == service.AnnotationWithData:
				delete(v, key)
			case key == "config" && isText:
				v[key] = fmt.Sprintf("%s: %d bytes of pipeline", removed, len(text))
			case key == "value" && slices.Contains(s.ownEnv, name), secretField.MatchString(key) && isScalar(value):
				v[key] = removed
			default:
				v[key] = s.tree(value)
			}
		}
	}
	return v
}

func isScalar(v any) bool {
	switch v.(type) {
	case string, float64:
		return true
	}
	return false
}
