//go:build linux

package main

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"holdfast.dev/holdfast/fn/logstash"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// realLogstashEnv names the file of a real image, as docker save writes it. It takes
// the place of the stand-in for its version.
const realLogstashEnv = "LAB_LOGSTASH_IMAGE"

// logstashImages has an image for each version of the built-in catalog.
func (l *lab) logstashImages(ctx context.Context) ([]standIn, error) {
	program := l.state("logstash")
	if err := run(ctx, "env", "CGO_ENABLED=0", "go", "build", "-ldflags=-s -w", "-o", program, "holdfast.dev/holdfast/cluster/lab/logstash"); err != nil {
		return nil, err
	}
	builtin := logstash.Engine.Catalog
	var images []standIn
	for _, r := range builtin.Versions {
		images = append(images, standIn{
			name:   builtin.Repository + ":" + string(r.Version),
			config: v1.Config{User: "1000", WorkingDir: logstashpod.HomeDir, Env: []string{searchPath}},
			layer:  func() (v1.Layer, error) { return logstashLayer(program, string(r.Version)) },
		})
	}
	file := os.Getenv(realLogstashEnv)
	if file == "" {
		return images, nil
	}

	image, err := tarball.ImageFromPath(file, nil)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", realLogstashEnv, err)
	}
	config, err := image.ConfigFile()
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", realLogstashEnv, err)
	}
	version := config.Config.Labels["org.opencontainers.image.version"]
	for i, r := range builtin.Versions {
		if string(r.Version) == version {
			images[i].config, images[i].layer = config.Config, func() (v1.Layer, error) {
				return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return mutate.Extract(image), nil })
			}
			return images, nil
		}
	}
	return nil, fmt.Errorf("%s has Logstash %q, which is not in the built-in catalog", realLogstashEnv, version)
}

// logstashLayer has the files of the official image that the agent reads.
func logstashLayer(program, version string) (v1.Layer, error) {
	binary, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	add := func(name string, h tar.Header, content []byte) error {
		h.Name, h.Size, h.Mode, h.Uid = path.Join(logstashpod.HomeDir, name)[1:], int64(len(content)), 0o775, logstashpod.UserID
		if err := w.WriteHeader(&h); err != nil {
			return err
		}
		_, err := w.Write(content)
		return err
	}
	if err := errors.Join(
		add("bin/logstash", tar.Header{}, binary),
		add("bin/logstash-plugin", tar.Header{Typeflag: tar.TypeSymlink, Linkname: "logstash"}, nil),
		add("config/jvm.options", tar.Header{}, nil),
		add("config/log4j2.properties", tar.Header{}, nil),
		add("Gemfile", tar.Header{}, nil),
		add("VERSION", tar.Header{}, []byte(version)),
		w.Close(),
	); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil })
}
