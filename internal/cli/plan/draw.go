package plan

import (
	"cmp"
	"fmt"
	"strings"

	"holdfast.dev/holdfast/internal/cli/screen"
)

func (p *Plan) draw(page *screen.Page) {
	page.Heading(fmt.Sprintf("%s %s in %s", p.Kind, p.Name, p.Namespace))
	if p.Rejected != "" {
		page.Text("Rejected:  ", screen.Bad(p.Rejected))
		return
	}
	section := func(title string, style func(string) screen.Cell, lines ...string) {
		for _, line := range lines {
			page.Text(fmt.Sprintf("%-11s", title), style(line))
			title = ""
		}
	}
	if p.New {
		section("Edits:", screen.Plain, "it is new")
	} else {
		section("Edits:", screen.Plain, lines(p.Edits, "none", Edit.line)...)
	}
	section("Refused:", screen.Bad, p.Refused...)
	if v := p.Version; v != nil {
		section("Version:", screen.Busy, strings.TrimPrefix(v.From+" -> "+v.To, " -> "))
	}
	section("Grows:", screen.Plain, lines(p.Grows, "", func(g Growth) string { return fmt.Sprintf("%s: %s -> %s", g.Volume, &g.From, &g.To) })...)
	n := 0
	steps := lines(p.Steps, "", func(s Step) string {
		n++
		return strings.TrimSuffix(fmt.Sprintf("%d. %s %s, %s", n, s.Verb, s.Member, s.Note), ", ")
	})
	section("Members:", screen.Busy, steps...)
	if n == 0 {
		section("Members:", screen.Good, "none is added, removed or restarted")
	}
	section("Objects:", screen.Plain, lines(p.Objects, "", func(c Change) string { return string(c.Verb) + " " + c.Object })...)
	section("Notes:", screen.Plain, p.Notes...)
}

func lines[T any](items []T, none string, word func(T) string) (out []string) {
	for _, item := range items {
		out = append(out, word(item))
	}
	if len(out) == 0 && none != "" {
		return []string{none}
	}
	return out
}

// line shows long values from just before their first difference.
func (e Edit) line() string {
	const lead = 12
	from, to := []rune(e.From), []rune(e.To)
	same := 0
	for same < min(len(from), len(to)) && from[same] == to[same] {
		same++
	}
	if same > 2*lead {
		e.From, e.To = "..."+string(from[same-lead:]), "..."+string(to[same-lead:])
	}
	return fmt.Sprintf("%s: %s -> %s", e.Field, brief(e.From), brief(e.To))
}

func brief(value string) string {
	const most = 40
	if runes := []rune(value); len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return cmp.Or(value, "(unset)")
}
