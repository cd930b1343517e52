//go:build bench

package bench

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "holdfast.dev/holdfast/cluster/testbed"
)

func TestRender(t *testing.T) {
	path := InstallPlugin(t, Root())
	measure := func(file string, code int) {
		var took []time.Duration
		for range *trials {
			cmd, began := exec.CommandContext(t.Context(), path, "render", file), time.Now()
			if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code {
				t.Fatalf("%s: %s", file, out)
			}
			took = append(took, time.Since(began))
		}
		report("render "+filepath.Base(file), took)
	}
	for _, file := range Got(filepath.Glob(filepath.Join(Root(), "examples", "*.yaml")))(t) {
		measure(file, 0)
	}
	large := filepath.Join(t.TempDir(), "100MiB.yaml")
	Must(t, os.WriteFile(large, bytes.Repeat([]byte("a: b\n"), 20<<20), 0o600))
	measure(large, 3)
}
