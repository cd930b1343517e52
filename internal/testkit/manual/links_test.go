package manual

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	codeSpan    = regexp.MustCompile("`[^`]+`")
	heading     = regexp.MustCompile(`^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\p{L}\p{N} _-]`)
)

// anchors returns those that GitHub gives to the headings.
func (p page) anchors() map[string]bool {
	all := map[string]bool{"": true}
	for _, line := range p.prose {
		m := heading.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		stem := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(link.ReplaceAllString(m[1], "")), ""), " ", "-")
		anchor := stem
		for n := 1; all[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", stem, n)
		}
		all[anchor] = true
	}
	return all
}

// links calls visit with the file and the anchor of each relative link.
func (p page) links(visit func(line int, file, anchor string)) {
	for n, line := range p.prose {
		for _, m := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
			switch file, anchor, _ := strings.Cut(m[1], "#"); {
			case strings.Contains(file, "://"):
			case file == "":
				visit(n, p.file, anchor)
			default:
				visit(n, path.Join(path.Dir(p.file), file), anchor)
			}
		}
	}
}

func TestLinksResolve(t *testing.T) {
	all, anchors := pages(t), map[string]map[string]bool{}
	for _, p := range all {
		anchors[p.file] = p.anchors()
	}
	for _, p := range all {
		p.links(func(line int, file, anchor string) {
			if _, err := os.Stat(path.Join(root, file)); err != nil {
				t.Errorf("%s:%d: there is no %s", p.file, line, file)
			} else if anchor != "" && !anchors[file][anchor] {
				t.Errorf("%s:%d: %s has no heading for #%s", p.file, line, file, anchor)
			}
		})
	}
}

func TestTheIndexHasEveryPage(t *testing.T) {
	const index = "docs/README.md"
	all, listed := pages(t), map[string]bool{index: true}
	for _, p := range all {
		if p.file == index {
			p.links(func(_ int, file, _ string) { listed[file] = true })
		}
	}
	for _, p := range all {
		if path.Dir(p.file) == "docs" && !listed[p.file] {
			t.Errorf("%s has no link to %s", index, p.file)
		}
	}
}
