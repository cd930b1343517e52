package agent

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

const (
	openSearchOutput = "logstash-output-opensearch"
	// outputVersion is pinned, so that a pod that restarts runs what it ran before.
	outputVersion = "2.1.1"
	// copyDir takes a copy of Logstash. A plugin is installed into Logstash's own
	// directory, and the image's is read-only.
	copyDir = logstashpod.RunDir + "/home"
	// copyDone is written when the plugin is in the copy.
	copyDone = copyDir + "/.installed"
)

var listsOpenSearchOutput = regexp.MustCompile(`(?m)^gem ["']` + openSearchOutput + `["']`)

// findHome settles which directory Logstash runs from, once for each pod.
func (a *Agent) findHome(ctx context.Context, env []string) error {
	image := a.path(logstashpod.HomeDir)
	gems, err := os.ReadFile(filepath.Join(image, "Gemfile"))
	if err != nil {
		return fmt.Errorf("the image has no Logstash: %w", err)
	}
	a.home = image
	if !a.hasOpenSearch() || listsOpenSearchOutput.Match(gems) {
		return nil
	}
	a.home = a.path(copyDir)
	if _, err := os.Stat(a.path(copyDone)); err == nil {
		return nil
	}
	a.status.Store(&logstashpod.Status{Installing: true})
	if err := copyHome(image, a.home); err != nil {
		return fmt.Errorf("cannot copy Logstash, to install %s: %w", openSearchOutput, err)
	}

	var said bytes.Buffer
	cmd := exec.CommandContext(ctx, filepath.Join(a.home, "bin", "logstash-plugin"), "install", "--version", outputVersion, openSearchOutput)
	out := io.MultiWriter(&said, a.Output)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = a.home, env, out, out, time.Second
	if err := cmd.Run(); err != nil {
		lines := strings.Split(strings.TrimSpace(said.String()), "\n")
		return fmt.Errorf("cannot install %s, which needs a way to rubygems.org or else an image that has it: %s (%w)", openSearchOutput, lines[len(lines)-1], err)
	}
	if err := mendOutput(a.home); err != nil {
		return fmt.Errorf("cannot adapt %s to this Logstash: %w", openSearchOutput, err)
	}
	return writeFile(a.path(copyDone), nil)
}

// mendOutput lets the output install templates on Logstash 9.4 and later, whose Ruby
// has no File.exists?. No release of the output does, and every Ruby has File.exist?.
func mendOutput(home string) error {
	gem := filepath.Join(home, "vendor", "bundle", "jruby", "*", "gems", openSearchOutput+"-"+outputVersion+"*")
	paths, err := filepath.Glob(filepath.Join(gem, "lib", "logstash", "outputs", "opensearch", "template_manager.rb"))
	if err != nil {
		return err
	}
	for _, path := range paths {
		code, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := writeFile(path, bytes.ReplaceAll(code, []byte("File.exists?"), []byte("File.exist?"))); err != nil {
			return err
		}
	}
	return nil
}

func copyHome(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o750); err != nil {
		return err
	}
	for _, e := range entries {
		source, target := filepath.Join(from, e.Name()), filepath.Join(to, e.Name())
		switch {
		case e.Name() == "jdk", e.Name() == filepath.Base(logstashpod.DataDir):
			err = os.Symlink(source, target)
		case e.IsDir():
			err = os.CopyFS(target, os.DirFS(source))
		default:
			var b []byte
			if b, err = os.ReadFile(source); err == nil {
				err = os.WriteFile(target, b, 0o640)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
