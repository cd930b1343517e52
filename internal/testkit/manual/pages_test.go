package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

// A page is a Markdown file, taken apart.
type page struct {
	file string
	// prose has the file's lines, with those of code blocks left empty.
	prose  []string
	blocks []block
}

// A block is a fenced or an indented piece of code.
type block struct {
	at, language, text string
	// hint is what a comment of the form <!-- example: hint --> says on the line before.
	hint string
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(path.Join(root, file))
	must(t, err)
	return string(data)
}

// filesIn returns the files below some directories that have a suffix.
func filesIn(t *testing.T, suffix string, dirs ...string) (files []string) {
	t.Helper()
	for _, dir := range dirs {
		must(t, fs.WalkDir(os.DirFS(root), dir, func(file string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(file, suffix) {
				files = append(files, file)
			}
			return err
		}))
	}
	return files
}

func pages(t *testing.T) (all []page) {
	t.Helper()
	for _, file := range filesIn(t, ".md", "README.md", "CONTRIBUTING.md", "docs", "examples") {
		p, err := parsePage(file, read(t, file))
		must(t, err)
		all = append(all, p)
	}
	return all
}

var (
	fence = regexp.MustCompile("^( *)(```|~~~)(.*)$")
	hint  = regexp.MustCompile(`^ *<!-- example: (.*) -->$`)
)

func parsePage(file, text string) (page, error) {
	lines := strings.Split("\n"+text, "\n") // so that an index is a line's number
	p := page{file: file, prose: make([]string, len(lines))}
	for i := 1; i < len(lines); i++ {
		b := block{at: fmt.Sprintf("%s:%d", file, i)}
		if m := hint.FindStringSubmatch(lines[i-1]); m != nil {
			b.hint = m[1]
		}
		switch open := fence.FindStringSubmatch(lines[i]); {
		case open != nil:
			for i++; i < len(lines) && lines[i] != open[1]+open[2]; i++ {
				b.text += strings.TrimPrefix(lines[i], open[1]) + "\n"
			}
			b.language = open[3]
			if i == len(lines) {
				return p, fmt.Errorf("%s: the block does not end", b.at)
			}
		case lines[i-1] == "" && strings.HasPrefix(lines[i], "    "):
			for ; i < len(lines) && strings.HasPrefix(lines[i], "    "); i++ {
				b.text += lines[i][4:] + "\n"
			}
			i--
		default:
			p.prose[i] = lines[i]
			continue
		}
		p.blocks = append(p.blocks, b)
	}
	return p, nil
}
