package agent

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAStartForgetsOnlyTheLastSource(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	for _, name := range []string{"master.info", "relay-log.info", "relay.index", "relay.000007", "binlog.000007", "binlog.index"} {
		must(t, os.WriteFile(filepath.Join(data, name), nil, 0o600))
	}
	must(t, os.Mkdir(filepath.Join(data, "relay"), 0o700))
	must(t, forgetSource(data))

	files, err := os.ReadDir(data)
	must(t, err)
	var left []string
	for _, f := range files {
		left = append(left, f.Name())
	}
	if diff := cmp.Diff([]string{"binlog.000007", "binlog.index", "relay"}, left); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
