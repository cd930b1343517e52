package packages

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Among the files that Write writes.
const (
	ManifestFile = "install.yaml"
	PackagesFile = "packages.yaml"
)

// Write writes the manifest to dir, and each image in the form of docker save, which is also that of an .xpkg file.
func (r *Release) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, a := range r.artifacts {
		tag, err := name.NewTag(r.Ref(a.repository))
		if err != nil {
			return err
		}
		extension := "xpkg"
		if a.repository == Agent {
			extension = "tar"
		}
		for i, arch := range r.Archs {
			path := filepath.Join(dir, fmt.Sprintf("%s-%s.%s", a.repository, arch, extension))
			if err := tarball.WriteToFile(path, tag, a.images[i]); err != nil {
				return fmt.Errorf("write %s: %w", path, err)
			}
		}
	}
	objects, err := r.Packages(Provider, Function, Configuration)
	return errors.Join(err, os.WriteFile(filepath.Join(dir, PackagesFile), objects, 0o644), os.WriteFile(filepath.Join(dir, ManifestFile), r.Manifest, 0o644))
}

// Push pushes each repository's images under one index.
func (r *Release) Push(ctx context.Context, keychain authn.Keychain) error {
	for _, a := range r.artifacts {
		tag, err := name.NewTag(r.Ref(a.repository))
		if err != nil {
			return err
		}
		index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
		for i, arch := range r.Archs {
			index = mutate.AppendManifests(index, mutate.IndexAddendum{
				Add:        a.images[i],
				Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}},
			})
		}
		if err := remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(keychain)); err != nil {
			return fmt.Errorf("push %s: %w", tag, err)
		}
	}
	return nil
}
