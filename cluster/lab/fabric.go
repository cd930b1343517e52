//go:build linux

package main

import (
	"archive/tar"
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// fabricImages lays the programs in the folder FABRIC_BIN out as the official
// images do. docs/lab.md describes the folder.
func (l *lab) fabricImages(ctx context.Context) ([]standIn, error) {
	dir := os.Getenv("FABRIC_BIN")
	if dir == "" {
		return nil, nil
	}
	peers, err := filepath.Glob(filepath.Join(dir, "*.*.*", "bin", "peer"))
	if err != nil || len(peers) == 0 {
		// The other engines need no Fabric. Its own tests say what is missing.
		return nil, err
	}
	images := []standIn{{
		name:   "docker.io/hyperledger/fabric-ca:1.5",
		config: v1.Config{Cmd: []string{"fabric-ca-server", "start"}, Env: []string{searchPath, "FABRIC_CA_HOME=/etc/hyperledger/fabric-ca-server"}},
		layer:  layerOf(ctx, map[string]string{"/usr/local/bin/fabric-ca-server": filepath.Join(dir, "fabric-ca-server")}),
	}}
	for _, peer := range peers {
		release := filepath.Dir(filepath.Dir(peer))
		files := map[string]string{"/usr/local/bin/peer": peer, fabricpod.StockConfig: filepath.Join(release, "config", "core.yaml")}
		for _, program := range []string{"detect", "build", "release"} {
			files["/opt/hyperledger/ccaas_builder/bin/"+program] = filepath.Join(release, "builders", "ccaas", "bin", program)
		}
		images = append(images, standIn{
			name: "docker.io/hyperledger/fabric-peer:" + filepath.Base(release),
			config: v1.Config{
				Cmd: []string{"peer", "node", "start"}, Env: []string{searchPath, "FABRIC_CFG_PATH=" + filepath.Dir(fabricpod.StockConfig)},
				Volumes: map[string]struct{}{filepath.Dir(fabricpod.StockConfig): {}, filepath.Dir(fabricpod.LedgerDir): {}},
			},
			layer: layerOf(ctx, files),
		})
	}
	return images, nil
}

var library = regexp.MustCompile(`(/\S+) \(0x`)

// layerOf packs files, by their paths in the image, with the machine's libraries that they need.
func layerOf(ctx context.Context, files map[string]string) func() (v1.Layer, error) {
	return func() (v1.Layer, error) {
		// ldd fails for a file that needs none.
		needed, _ := exec.CommandContext(ctx, "ldd", slices.Collect(maps.Values(files))...).Output()
		for _, found := range library.FindAllStringSubmatch(string(needed), -1) {
			files[found[1]] = found[1]
		}
		var b bytes.Buffer
		w := tar.NewWriter(&b)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			content, err := os.ReadFile(files[name])
			if err == nil {
				err = w.WriteHeader(&tar.Header{Name: name[1:], Mode: 0o755, Size: int64(len(content))})
			}
			if err == nil {
				_, err = w.Write(content)
			}
			if err != nil {
				return nil, err
			}
		}
		if err := w.Close(); err != nil {
			return nil, err
		}
		return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(b.Bytes())), nil })
	}
}
