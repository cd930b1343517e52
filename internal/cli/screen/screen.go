// Package screen prints for people and for programs. It knows no service.
package screen

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/yaml"
)

// A Screen is where a command reads and prints.
type Screen struct {
	genericiooptions.IOStreams

	format, color choice
}

// New returns a screen that takes its flags from root.
func New(streams genericiooptions.IOStreams, root *cobra.Command) *Screen {
	s := &Screen{
		IOStreams: streams,
		format:    choice{allowed: []string{"json", "yaml"}},
		color:     choice{value: "auto", allowed: []string{"auto", "always", "never"}},
	}
	s.format.register(root, "output", "o", "Print json or yaml")
	s.color.register(root, "color", "", "Use colour: auto, always or never")
	return s
}

// A choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("write one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

func (c *choice) register(root *cobra.Command, name, short, usage string) {
	root.PersistentFlags().VarP(c, name, short, usage)
	cobra.CheckErr(root.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.allowed, cobra.ShellCompDirectiveNoFileComp)))
}

// Format is json, yaml, or empty for text.
func (s *Screen) Format() string { return s.format.value }

// Show prints v in the format that was asked for, or else the page that draw fills.
func (s *Screen) Show(v any, draw func(*Page)) error {
	text, err := s.Draw(v, draw)
	if err == nil {
		_, err = io.WriteString(s.Out, text)
	}
	return err
}

// Draw returns what Show prints.
func (s *Screen) Draw(v any, draw func(*Page)) (string, error) {
	switch s.Format() {
	case "json":
		data, err := json.MarshalIndent(v, "", "    ")
		return string(data) + "\n", err
	case "yaml":
		data, err := yaml.Marshal(v)
		return string(data), err
	}
	p := s.page(s.Out)
	draw(p)
	return p.String(), nil
}

// Note tells the person something beside the output.
func (s *Screen) Note(format string, args ...any) { s.aside("", fmt.Sprintf(format, args...)) }

// Step tells the person how far something has come.
func (s *Screen) Step(after time.Duration, message string) {
	s.aside(fmt.Sprintf("%6s  ", after.Round(time.Second)), message)
}

// PrintError tells the person of an error.
func (s *Screen) PrintError(err error) { s.aside("error: ", err.Error()) }

func (s *Screen) aside(label, text string) {
	p := s.page(s.ErrOut)
	p.Text(label, Plain(text))
	fmt.Fprint(s.ErrOut, p.String())
}

func (s *Screen) page(w io.Writer) *Page {
	width := terminalWidth(w)
	colorTerminal := width > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	autoColor := s.color.value == "auto" && colorTerminal
	return &Page{Width: min(cmp.Or(width, Columns), 120), Color: s.color.value == "always" || autoColor}
}

// terminalWidth is 0 for what is no terminal.
func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(f.Fd()))
	return max(width, 0)
}
