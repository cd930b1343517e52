package agent

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// writeKeystore makes the keystore anew, with one run of the image's own tool.
// With no secure settings it leaves none, and OpenSearch makes its own.
func (p Pod) writeKeystore(ctx context.Context) error {
	for _, stale := range []string{"opensearch.keystore", "opensearch.keystore.tmp"} {
		if err := os.RemoveAll(p.path(opensearchpod.ConfigDir, stale)); err != nil {
			return err
		}
	}
	keys, err := list(p.path(opensearchpod.SecureSettingsDir))
	if err != nil {
		return fmt.Errorf("cannot read the secure settings: %w", err)
	}
	scratch := p.path(opensearchpod.ConfigDir, "bucket-keys")
	defer os.RemoveAll(scratch)
	pairs, err := p.bucketKeys(scratch)
	if err != nil {
		return fmt.Errorf("cannot copy the keys of a bucket: %w", err)
	}
	for _, key := range keys {
		// The kubelet's own entries start with two dots.
		if !strings.HasPrefix(key.Name(), "..") {
			pairs = append(pairs, key.Name(), p.path(opensearchpod.SecureSettingsDir, key.Name()))
		}
	}
	if len(pairs) == 0 {
		return nil
	}

	// A keystore does not tell strings from files, so the tool is given only paths.
	args := append([]string{"add-file", "--force", "--"}, pairs...)
	tool := exec.CommandContext(ctx, p.path(opensearchpod.HomeDir, "bin", "opensearch-keystore"), args...)
	tool.Env = append(p.environment(), opensearchpod.JavaOptionsEnv+"=")
	if out, err := tool.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot put the secure settings in the keystore (%w): %s", err, withoutFrames(out))
	}
	return nil
}

// withoutFrames drops the indented lines of Java's stack traces.
func withoutFrames(out []byte) []byte {
	var kept []byte
	for line := range bytes.Lines(out) {
		if line[0] != '\t' {
			kept = append(kept, line...)
		}
	}
	return bytes.TrimSpace(kept)
}
