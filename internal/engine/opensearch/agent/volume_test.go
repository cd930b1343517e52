package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

const commitPath = nodeDir + "/_state/segments_2"

// recorded returns a commit of the cluster's state, as a real node wrote it.
func recorded(t *testing.T, name string) string {
	t.Helper()
	commit, err := os.ReadFile(filepath.Join("testdata", name+".segments"))
	if err != nil {
		t.Fatal(err)
	}
	return string(commit)
}

func TestReport(t *testing.T) {
	joined, unjoined := recorded(t, "2.19.1-joined"), recorded(t, "2.19.1-never-joined")
	for reason, c := range map[string]struct {
		files           map[string]string
		hasData, hasRun bool
	}{
		"a new volume":                    {},
		"only what plugins write":         {files: map[string]string{opensearchpod.DataDir + "/ml_cache/x": ""}},
		"a 2.19 node that never joined":   {files: map[string]string{commitPath: unjoined}, hasRun: true},
		"a 3.5 node that never joined":    {files: map[string]string{commitPath: recorded(t, "3.5.0-never-joined")}, hasRun: true},
		"a 2.19 member":                   {files: map[string]string{commitPath: joined}, hasData: true, hasRun: true},
		"a 3.5 member":                    {files: map[string]string{commitPath: recorded(t, "3.5.0-joined")}, hasData: true, hasRun: true},
		"shards with no state":            {files: map[string]string{nodeDir + "/indices/x/0/index": ""}, hasData: true},
		"a state that is no directory":    {files: map[string]string{nodeDir + "/_state": ""}, hasData: true},
		"a commit that cannot be read":    {files: map[string]string{commitPath: "\x15last_accepted_version\x090"}, hasData: true},
		"any of two commits that is full": {files: map[string]string{commitPath: joined, commitPath + "0": unjoined}, hasData: true, hasRun: true},
	} {
		t.Run(reason, func(t *testing.T) {
			p := newPod(t)
			for file, content := range c.files {
				p.write(file, content)
			}
			if err := p.Prepare(t.Context()); err != nil {
				t.Fatal(err)
			}
			var got opensearchpod.Report
			if err := json.Unmarshal([]byte(p.read(terminationLog)), &got); err != nil {
				t.Fatal(err)
			}
			if got.HasData != c.hasData || (len(got.NodeID) == 22) != c.hasRun {
				t.Errorf("got %+v, want data: %t, a node ID: %t", got, c.hasData, c.hasRun)
			}
		})
	}
}
