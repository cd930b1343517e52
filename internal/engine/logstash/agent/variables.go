package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"holdfast.dev/holdfast/apis/wellknown"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// variables returns those that come from mounted Secrets. Line breaks at the end
// of a value are an editor's.
func (a *Agent) variables() (map[string]string, error) {
	files, err := filepath.Glob(a.path(logstashpod.VariablesDir, "*", "[^.]*"))
	if err != nil {
		return nil, err
	}
	paths := map[string]string{}
	for _, path := range files {
		paths[filepath.Base(path)] = path
	}
	if a.hasOpenSearch() {
		paths[logstashpod.OpenSearchPasswordEnv] = a.path(logstashpod.OpenSearchDir, wellknown.KeyPassword)
	}
	out := map[string]string{}
	for name, path := range paths {
		b, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if slices.Contains(b, 0) {
			return nil, fmt.Errorf("the key %s of a Secret in spec.secrets is not text: move it to spec.mounts", name)
		}
		out[name] = strings.TrimRight(strings.TrimPrefix(string(b), "\ufeff"), "\r\n")
	}
	return out, nil
}

// oldVariables reports whether a Secret has changed since the running Logstash started.
func (a *Agent) oldVariables() bool {
	variables, err := a.variables()
	return err == nil && !maps.Equal(variables, a.process.variables)
}

func (a *Agent) hasOpenSearch() bool {
	_, err := os.Stat(a.path(logstashpod.OpenSearchDir))
	return !errors.Is(err, fs.ErrNotExist)
}

func (a *Agent) getenv(name string) string {
	for _, pair := range a.Env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// environment returns Logstash's. Of two values for one name, the later counts.
func (a *Agent) environment(variables map[string]string) []string {
	env := []string{"TMPDIR=" + a.path(tempDir)}
	for name, value := range variables {
		env = append(env, name+"="+value)
	}
	// The overrides are those of the image's entrypoint.
	java := strings.Join([]string{
		"-Dls.cgroup.cpuacct.path.override=/ -Dls.cgroup.cpu.path.override=/", a.getenv(logstashpod.HeapEnv), a.getenv(logstashpod.JavaOptionsEnv),
	}, " ")
	return slices.Concat(env, a.Env, []string{logstashpod.JavaOptionsEnv + "=" + java, "HOME=" + a.path(logstashpod.TempDir)})
}
