package screen

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"
	"k8s.io/apimachinery/pkg/util/duration"
)

// Columns is the width of a page that is not for a terminal.
const Columns = 80

// A Cell is text in one style. Colour only ever repeats what the words say.
type Cell struct {
	text, style string
}

// Plain returns text with no style.
func Plain(text string) Cell { return Cell{text: text} }

// Bold returns text that stands out.
func Bold(text string) Cell { return Cell{text, "1"} }

// Good returns text that needs no attention.
func Good(text string) Cell { return Cell{text, "32"} }

// Busy returns text about something that is under way.
func Busy(text string) Cell { return Cell{text, "33"} }

// Bad returns text that needs attention.
func Bad(text string) Cell { return Cell{text, "31"} }

// A Page is text under construction.
type Page struct {
	strings.Builder

	Width int
	Color bool
}

func (p *Page) paint(text, style string) string {
	if !p.Color || style == "" || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// Sanitize replaces control characters, so that a message cannot send escape sequences
// to the terminal.
func Sanitize(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Heading starts a section.
func (p *Page) Heading(title string) {
	p.Gap()
	p.Text("", Bold(title))
}

// Gap leaves an empty line, except at the top.
func (p *Page) Gap() {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
}

// Text adds a paragraph after a label, with the further lines indented as far.
func (p *Page) Text(label string, c Cell) {
	indent := utf8.RuneCountInString(label)
	for line := range strings.SplitSeq(wordwrap.WrapString(Sanitize(c.text), uint(max(p.Width-indent, 20))), "\n") {
		p.WriteString(strings.TrimRight(label+p.paint(line, c.style), " ") + "\n")
		label = strings.Repeat(" ", indent)
	}
}

// Command adds one to copy, broken so that a shell still reads it as one.
func (p *Page) Command(command string) {
	line := " "
	for _, word := range strings.Split(Sanitize(command), " ") {
		if len(line)+len(word)+3 > p.Width && strings.TrimSpace(line) != "" {
			p.WriteString(p.paint(line+` \`, "36") + "\n")
			line = "   "
		}
		line += " " + word
	}
	p.WriteString(p.paint(line, "36") + "\n")
}

// Table adds rows under a header. It leaves out the columns that are empty, and
// wraps the last where that helps the rows fit. If they still do not, it leaves
// out the spare columns, first to last.
func (p *Page) Table(header []string, rows [][]Cell, spare ...string) {
	if len(rows) == 0 {
		return
	}
	titles := make([]Cell, len(header))
	var shown, widths []int
	for i, title := range header {
		titles[i] = Bold(title)
		width := 0
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row[i].text))
		}
		if width > 0 {
			shown, widths = append(shown, i), append(widths, max(width, len(title)))
		}
	}
	for _, title := range spare {
		if n := slices.Index(shown, slices.Index(header, title)); n >= 0 && leastWidth(widths) > p.Width {
			shown, widths = slices.Delete(shown, n, n+1), slices.Delete(widths, n, n+1)
		}
	}
	p.Gap()
	for _, row := range slices.Concat([][]Cell{titles}, rows) {
		indent := 0
		var line strings.Builder
		for n, i := range shown[:len(shown)-1] {
			line.WriteString(p.paint(Sanitize(row[i].text), row[i].style) + strings.Repeat(" ", widths[n]+2-utf8.RuneCountInString(row[i].text)))
			indent += widths[n] + 2
		}
		last, start := row[shown[len(shown)-1]], line.String()
		for part := range strings.SplitSeq(wordwrap.WrapString(Sanitize(last.text), uint(max(p.Width-indent, leastWrap))), "\n") {
			p.WriteString(strings.TrimRight(start+p.paint(part, last.style), " ") + "\n")
			start = strings.Repeat(" ", indent)
		}
	}
}

// leastWrap is the narrowest that a table's last column is wrapped to.
const leastWrap = 12

func leastWidth(widths []int) int {
	last := len(widths) - 1
	total := min(widths[last], leastWrap)
	for _, width := range widths[:last] {
		total += width + 2
	}
	return total
}

// Relative words a time as "5m ago" or "in 89d".
func Relative(t, now time.Time) string {
	if t.After(now) {
		return "in " + duration.HumanDuration(t.Sub(now))
	}
	return duration.HumanDuration(now.Sub(t)) + " ago"
}

// Count words a number of things whose plural ends in s.
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}
