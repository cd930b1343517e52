//go:build linux

package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

const crossplaneNamespace = "crossplane-system"

func (l *lab) crossplaneVersion() (string, error) {
	version, err := os.ReadFile(filepath.Join(l.cache, "crossplane", "version"))
	return strings.TrimSpace(string(version)), err
}

// installCrossplane installs Crossplane from its own chart, once.
func (l *lab) installCrossplane(ctx context.Context) error {
	done := l.state("crossplane-installed")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	version, err := l.crossplaneVersion()
	if err != nil {
		return err
	}
	values := l.state("crossplane.yaml")
	if err := l.writeConfig("crossplane.yaml", values, map[string]string{"VERSION": version}); err != nil {
		return err
	}
	cluster, err := l.cluster()
	if err != nil {
		return err
	}
	if err := cluster.InstallCrossplane(ctx, filepath.Join(l.cache, "crossplane", "chart"), values); err != nil {
		return err
	}
	catalog := l.state("catalog.yaml")
	if err := l.writeConfig("catalog.yaml", catalog, nil); err != nil {
		return err
	}
	if err := run(ctx, "kubectl", "apply", "--server-side", "--filename", catalog); err != nil {
		return err
	}
	return writeFile(done, version)
}
