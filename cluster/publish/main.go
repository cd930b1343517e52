// Command publish builds Holdfast's packages, agent image and manifests, pushes them, and installs them.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/alecthomas/kong"
	"github.com/go-logr/logr"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"holdfast.dev/holdfast/cluster/install"
	"holdfast.dev/holdfast/cluster/packages"
)

type flags struct {
	Action     string   `arg:"" enum:"build,push,install" help:"build writes the files; push also pushes, with the credentials of docker login; install also installs on the current kubeconfig's cluster."`
	Registry   string   `default:"localhost:5000/holdfast" help:"The host and path that the packages are for. They name each other by it."`
	Version    string   `help:"A semantic version. The default is derived from the contents."`
	Arch       []string `help:"The architectures to build for. The default is the cluster's to install, and otherwise amd64 and arm64."`
	PullSecret string   `help:"A Secret in crossplane-system with which the cluster pulls from the registry."`
	Chart      string   `help:"The Helm chart from which to install Crossplane if it is missing. The default is its makers'."`
	Source     string   `default:"." help:"The root of the checkout."`
	Out        string   `default:"dist" help:"The directory to write to."`
}

func main() {
	var f flags
	cli := kong.Parse(&f, kong.Name("publish"))
	log.SetLogger(logr.Discard())
	cli.FatalIfErrorf(f.run(context.Background()))
}

func (f *flags) run(ctx context.Context) error {
	o := packages.Options{Source: f.Source, Registry: f.Registry, Version: f.Version, Archs: f.Arch, PullSecret: f.PullSecret}
	if len(o.Archs) == 0 {
		o.Archs = []string{"amd64", "arm64"}
	}
	if err := o.Validate(); err != nil {
		return err
	}
	if f.Action == "install" {
		return f.install(ctx, o)
	}
	_, err := f.publish(ctx, o)
	if err == nil && f.Action == "push" {
		fmt.Printf("To install:\n  kubectl apply -f %s -f %s\n", filepath.Join(f.Out, packages.ManifestFile), filepath.Join(f.Out, packages.PackagesFile))
	}
	return err
}

func (f *flags) publish(ctx context.Context, o packages.Options) (*packages.Release, error) {
	// Compiling can take minutes.
	if f.Action != "build" {
		if err := checkPush(o.Registry); err != nil {
			return nil, fmt.Errorf("cannot push to %s: %w\nCheck REGISTRY, and log in with docker login", o.Registry, err)
		}
	}
	fmt.Println("Compiling for", o.Archs)
	bin := filepath.Join(f.Out, "bin")
	if err := packages.Compile(ctx, o, bin); err != nil {
		return nil, err
	}
	r, err := packages.Assemble(o, bin)
	if err != nil {
		return nil, err
	}
	if err := r.Write(f.Out); err != nil {
		return nil, err
	}
	fmt.Printf("Wrote %s for %s to %s\n", r.Version, r.Registry, f.Out)
	if f.Action == "build" {
		return r, nil
	}
	fmt.Println("Pushing")
	return r, r.Push(ctx, authn.DefaultKeychain)
}

func (f *flags) install(ctx context.Context, o packages.Options) error {
	cfg, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil).ClientConfig()
	if err != nil {
		return fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	fmt.Println("Looking at the cluster at", cfg.Host)
	cluster, err := install.Connect(cfg, os.Stdout)
	if err != nil {
		return err
	}
	survey, err := cluster.Survey(ctx, o)
	if err != nil {
		return err
	}
	if len(f.Arch) == 0 && len(survey.Archs) > 0 {
		o.Archs = survey.Archs
	}
	r, err := f.publish(ctx, o)
	if err != nil {
		return err
	}
	if !survey.HasCrossplane {
		fmt.Println("Installing Crossplane")
		if err := cluster.InstallCrossplane(ctx, f.Chart); err != nil {
			return err
		}
	}
	fmt.Println("Installing Holdfast")
	if err := cluster.Install(ctx, r); err != nil {
		return err
	}
	fmt.Println("Holdfast is ready. Try: kubectl apply -f examples/mariadb-claim.yaml")
	if survey.Warning != "" {
		fmt.Println("Warning:", survey.Warning)
	}
	return nil
}

func checkPush(registry string) error {
	ref, err := name.ParseReference(registry + "/" + packages.Function)
	if err != nil {
		return err
	}
	return remote.CheckPushPermission(ref, authn.DefaultKeychain, remote.DefaultTransport)
}
