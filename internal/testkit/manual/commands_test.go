package manual

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"holdfast.dev/holdfast/internal/cli"
	"holdfast.dev/holdfast/internal/cli/exit"
)

// A command is a line of a code block, or a piece of code in a sentence.
type command struct {
	at, text string
	inline   bool
}

func commands(t *testing.T) (all []command) {
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", " ")) {
				all = append(all, command{at: b.at, text: strings.TrimSpace(line)})
			}
		}
		// A sentence's code may go on in the next line.
		prose := strings.Join(p.prose, "\n")
		for _, span := range codeSpan.FindAllStringIndex(prose, -1) {
			at := fmt.Sprintf("%s:%d", p.file, strings.Count(prose[:span[0]], "\n"))
			all = append(all, command{at, strings.ReplaceAll(prose[span[0]+1:span[1]-1], "\n", " "), true})
		}
	}
	return all
}

var (
	word     = regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`)
	operator = regexp.MustCompile(`^[#|&;<>]`)
)

// calls returns the arguments of each call of a program.
func (c command) calls(program string) (calls [][]string) {
	start := regexp.MustCompile(`(?:^|^\$ |&& |\| |-- )(?:\w+=\S+ )*(?:` + program + `)( .*|$)`)
	for _, m := range start.FindAllStringSubmatch(c.text, -1) {
		args := word.FindAllString(m[1], -1)
		if end := slices.IndexFunc(args, operator.MatchString); end >= 0 {
			args = args[:end]
		}
		for i := range args {
			args[i] = strings.Trim(args[i], `'"`)
		}
		calls = append(calls, args)
	}
	return calls
}

func TestThePluginTakesEveryCommandLine(t *testing.T) {
	all, checked := commands(t), 0
	// With no kubeconfig, no files and no time, a verb gets no further than its arguments.
	nowhere := t.TempDir()
	t.Chdir(nowhere)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range all {
		for _, args := range c.calls("kubectl[ -]holdfast") {
			checked++
			var out bytes.Buffer
			streams := genericiooptions.IOStreams{In: &bytes.Buffer{}, Out: &out, ErrOut: &out}
			code := cli.Run(ctx, streams, append([]string{"--kubeconfig=" + filepath.Join(nowhere, "none")}, args...))
			// A sentence may name a verb without its arguments.
			if bare := c.inline && strings.Contains(out.String(), "received 0"); code == exit.Usage && !bare {
				t.Errorf("%s: %s: %s", c.at, c.text, &out)
			}
		}
	}
	if checked == 0 {
		t.Error("no command line was found")
	}
}

func TestMakeHasEveryTarget(t *testing.T) {
	makefile, checked := read(t, "Makefile"), 0
	for _, c := range commands(t) {
		for _, target := range slices.Concat(c.calls("make")...) {
			if strings.Contains(target, "=") || strings.HasPrefix(target, "-") {
				continue
			}
			checked++
			if !strings.Contains(makefile, "\n"+target+":") {
				t.Errorf("%s: the Makefile has no target %s", c.at, target)
			}
		}
	}
	if checked == 0 {
		t.Error("no target was found")
	}
}

func TestNamedFilesExist(t *testing.T) {
	inCheckout := regexp.MustCompile(`(?:^| |\./)((?:addons|apis|cluster|cmd|docs|examples|fn|internal|package)/[\w./-]*\w)(?: |$)`)
	for _, c := range commands(t) {
		for _, m := range inCheckout.FindAllStringSubmatch(c.text, -1) {
			if _, err := os.Stat(path.Join(root, m[1])); err != nil {
				t.Errorf("%s: there is no %s", c.at, m[1])
			}
		}
	}
}
