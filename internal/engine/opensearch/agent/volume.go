package agent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// nodeDir is where a node keeps everything: its shards in "indices", and the
// cluster's state as a Lucene index in "_state".
const nodeDir = opensearchpod.DataDir + "/nodes/0"

// inspectVolume counts what it cannot read as data.
func (p Pod) inspectVolume() opensearchpod.Report {
	report, err := readVolume(p.path(nodeDir))
	if err != nil {
		p.Log.Warn("Cannot tell what the volume holds, so it counts as data", "error", err)
		report.HasData = true
	}
	return report
}

func readVolume(dir string) (opensearchpod.Report, error) {
	var report opensearchpod.Report
	indices, err := list(filepath.Join(dir, "indices"))
	if err != nil {
		return report, err
	}
	report.HasData = len(indices) > 0

	state, err := list(filepath.Join(dir, "_state"))
	if err != nil {
		return report, err
	}
	for _, file := range state {
		if !strings.HasPrefix(file.Name(), "segments_") {
			continue
		}
		commit, err := os.ReadFile(filepath.Join(dir, "_state", file.Name()))
		if err != nil {
			return report, err
		}
		// A node commits an empty state, of version 0, before it looks for a cluster.
		version := commitValue(commit, "last_accepted_version")
		if version == "" {
			return report, fmt.Errorf("%s names no version of the cluster's state", file.Name())
		}
		report.HasData = report.HasData || version != "0"
		report.NodeID = cmp.Or(commitValue(commit, "node_id"), report.NodeID)
	}
	return report, nil
}

func list(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// commitValue returns a short value from the user data of a Lucene commit, in
// which each key and each value follows its length.
func commitValue(commit []byte, key string) string {
	_, rest, _ := bytes.Cut(commit, append([]byte{byte(len(key))}, key...))
	if len(rest) == 0 || int(rest[0]) >= min(len(rest), 0x80) {
		return ""
	}
	return string(rest[1 : 1+rest[0]])
}
