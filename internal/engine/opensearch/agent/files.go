package agent

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// securityDir seeds the security index of a cluster that has none. The image's
// own holds demo users, so only its roles are copied.
const securityDir = "opensearch-security"

// ownFiles replace or join the image's configuration.
//
//go:embed config
var ownFiles embed.FS

// writeFixedFiles writes all that depends on no orders. It may find what an
// earlier container of the pod wrote.
func (p Pod) writeFixedFiles() error {
	dir := p.path(opensearchpod.ConfigDir)
	// The bundled plugins each need a directory of their own from the image.
	if err := copyTree(dir, os.DirFS(p.path(opensearchpod.HomeDir, "config")), securityDir); err != nil {
		return err
	}
	own, err := fs.Sub(ownFiles, "config")
	if err != nil {
		return err
	}
	if err := copyTree(dir, own, ""); err != nil {
		return err
	}
	// The predefined roles differ by version, and are given to nobody.
	roles, err := os.ReadFile(p.path(opensearchpod.HomeDir, "config", securityDir, "roles.yml"))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, securityDir, "roles.yml"), roles, 0o600); err != nil {
		return err
	}
	heap := strings.Join(strings.Fields(p.Heap), "\n")
	return os.WriteFile(filepath.Join(dir, "jvm.options.d", "holdfast-heap.options"), []byte(heap), 0o600)
}

// copyTree copies all but the directory skip. Unlike os.CopyFS it overwrites.
func copyTree(to string, from fs.FS, skip string) error {
	return fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == skip:
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o700)
		}
		content, err := fs.ReadFile(from, name)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(to, name), content, 0o600)
	})
}
