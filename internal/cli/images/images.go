// Package images lists what a site with no route out must mirror.
package images

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/service/catalog"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/manifest"
	"holdfast.dev/holdfast/internal/cli/screen"
)

// An Image is one to copy.
type Image struct {
	// For is an engine, or "holdfast".
	For    string `json:"for"`
	Source string `json:"source"`
	// Mirror is where pods look for it, if the catalog's registry moves it.
	Mirror string `json:"mirror,omitempty"`
}

// List returns the images of a release, and all that a catalog offers.
func List(release manifest.Release, overrides catalog.Overrides) []Image {
	var images []Image
	add := func(owner, source, pulled string) {
		image := Image{For: owner, Source: source}
		if pulled != source {
			image.Mirror = pulled
		}
		if !slices.Contains(images, image) {
			images = append(images, image)
		}
	}
	for _, repository := range []string{wellknown.RepositoryConfiguration, wellknown.RepositoryProvider, wellknown.RepositoryFunction} {
		add(wellknown.ManagedBy, release.Image(repository), release.Image(repository))
	}
	unmoved, agent := overrides, release.Image(wellknown.RepositoryAgent)
	unmoved.Registry = ""
	for _, e := range fn.Engines() {
		from, to := unmoved.Over(e.Name, e.Catalog, agent), overrides.Over(e.Name, e.Catalog, agent)
		add(wellknown.ManagedBy, from.AgentImage, to.AgentImage)
		for i, r := range from.Versions {
			add(e.Name, r.Image, to.Versions[i].Image)
			for _, name := range slices.Sorted(maps.Keys(from.Images)) {
				if from.Images[name] != "" {
					add(e.Name, from.Image(name, r.Version), to.Image(name, r.Version))
				}
			}
		}
	}
	return images
}

// Command returns the verb images.
func Command(s *screen.Screen, f *live.Flags) *cobra.Command {
	var release manifest.Release
	cmd := &cobra.Command{
		Use:   "images [CATALOG]",
		Short: "List the images that an air-gapped site must mirror",
		Long: `List the images that an air-gapped site must mirror.

With --release it uses no cluster, and CATALOG is a file with the platform's
catalog. Otherwise it reads both from the cluster, which takes a platform team's
rights. Where the catalog has a registry, a second column says where to copy to.`,
		Example: "  kubectl holdfast images catalog.yaml \\\n    --release " + string(manifest.ExampleRelease),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			docs, err := manifest.Read(s.In, files...)
			if err != nil {
				return err
			}
			if len(files) > 0 && !slices.ContainsFunc(docs, manifest.Document.IsCatalog) {
				return exit.Refused.Errorf("%s holds no %s named %s", files[0], catalog.Kind.Kind, catalog.Name)
			}
			if release == "" {
				inCluster, err := installed(cmd.Context(), f, &release)
				if err != nil {
					return fmt.Errorf("cannot read the release from the cluster, so name the package with --release: %w", err)
				}
				docs = append(docs, inCluster...)
			}
			var overrides catalog.Overrides
			if i := slices.IndexFunc(docs, manifest.Document.IsCatalog); i >= 0 {
				overrides, err = docs[i].Catalog()
				if err != nil {
					return err
				}
			}
			images := List(release, overrides)
			return s.Show(images, func(p *screen.Page) {
				for _, image := range images {
					p.WriteString(image.Source)
					if overrides.Registry != "" {
						p.WriteString(" " + cmp.Or(image.Mirror, image.Source))
					}
					p.WriteString("\n")
				}
			})
		},
	}
	cmd.Flags().Var(&release, "release", "The configuration package to install")
	return cmd
}

// installed sets the cluster's release, and returns its catalog if it has one.
func installed(ctx context.Context, f *live.Flags, release *manifest.Release) ([]manifest.Document, error) {
	c, err := f.Connect()
	if err != nil {
		return nil, err
	}
	packages, err := c.ListKind(ctx, schema.GroupVersionKind{Group: "pkg.crossplane.io", Version: "v1", Kind: "Configuration"})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(packages, func(u unstructured.Unstructured) bool {
		ref, _, _ := unstructured.NestedString(u.Object, "spec", "package")
		return release.Set(ref) == nil
	}) {
		return nil, fmt.Errorf("it has no %s with a tag", wellknown.RepositoryConfiguration)
	}
	u, err := c.GetKind(ctx, catalog.Kind, "", catalog.Name)
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return []manifest.Document{{Unstructured: u, File: "the cluster"}}, nil
}
