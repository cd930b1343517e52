package agent

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The tokens of Logstash's configuration language, as far as finding its braces
// takes. A backslash escapes nothing but the closing mark.
var (
	token    = regexp.MustCompile(`(?s)^(\s+|#[^\r\n]*|"(\\"|[^"])*"|'(\\'|[^'])*'|/(\\/|[^/])*/|[-\w]+|=>|.)`)
	selector = regexp.MustCompile(`^\[[^\[\],]+\]`)
)

type word struct {
	text string
	at   int
}

// words returns the tokens that are neither space nor comment.
func words(text []byte) []word {
	var out []word
	inCondition := false
	for at := 0; at < len(text); {
		t := token.Find(text[at:])
		// A field's name may hold quotes and braces.
		afterIf := startsCondition(out)
		mayBeField := inCondition || afterIf
		if field := selector.Find(text[at:]); field != nil && mayBeField {
			t = field
		}
		if w := string(t); w[0] != '#' && strings.TrimSpace(w) != "" {
			if afterIf && !slices.Contains([]string{"=>", ",", "]"}, w) {
				inCondition = true
			}
			if w == "{" {
				inCondition = false
			}
			out = append(out, word{w, at})
		}
		at += len(t)
	}
	return out
}

func startsCondition(before []word) bool {
	n := len(before)
	return n > 1 && before[n-1].text == "if" && before[n-2].text != "=>"
}

// An input is a plugin in an input section.
type input struct {
	from, to int
	// address is set for one that takes events from other pipelines.
	address string
}

func inputs(text []byte) []input {
	var out []input
	var section string
	ws, depth, first := words(text), 0, 0
	for i, w := range ws {
		switch {
		case w.text == "{":
			depth++
			if depth == 2 {
				first = i - 1
			}
		case w.text == "}":
			depth--
			if depth == 1 && section == "input" {
				out = append(out, input{from: ws[first].at, to: w.at + 1, address: address(ws[first:i])})
			}
		case depth == 0:
			section = w.text
		}
	}
	return out
}

func address(plugin []word) string {
	bare := func(i int) string { return strings.Trim(plugin[i].text, `"'`) }
	for i := 2; i+2 < len(plugin) && bare(0) == "pipeline"; i++ {
		if bare(i) == "address" && plugin[i+1].text == "=>" {
			return bare(i + 2)
		}
	}
	return ""
}

// addresses returns those at which a pipeline takes events from others.
func addresses(text []byte) []string {
	var out []string
	for _, in := range inputs(text) {
		if in.address != "" {
			out = append(out, in.address)
		}
	}
	return out
}

// withoutInputs returns a text that works through its queue and takes nothing from
// outside. Other pipelines still reach it, unless the address is taken. Every line
// stays where it is, for the sake of error messages.
func withoutInputs(text []byte, id string, taken []string) []byte {
	out := bytes.Clone(text)
	for _, in := range inputs(text) {
		if in.address != "" && !slices.Contains(taken, in.address) {
			continue
		}
		for i := in.from; i < in.to; i++ {
			if out[i] != '\n' {
				out[i] = ' '
			}
		}
	}
	// A pipeline with no input would end at once, and leave its queue.
	return fmt.Appendf(out, "\ninput { pipeline { address => \"holdfast-idle-%s\" } }\n", id)
}
