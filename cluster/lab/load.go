//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"

	"github.com/google/go-containerregistry/pkg/authn"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/cluster/packages"
)

// pullSecret, in Crossplane's namespace, holds the private registry's credentials.
const pullSecret = "lab-registry"

type loadCmd struct {
	Source  string `default:"." type:"existingdir" help:"The root of the checkout to package."`
	Private bool   `help:"Install from the registry that demands credentials, with a pull secret."`
	CLI     string `type:"existingfile" help:"Install for the first time with this Crossplane CLI."`
}

// Run installs or upgrades Holdfast as docs/install.md tells a user to.
func (c *loadCmd) Run(ctx context.Context, l *lab) error {
	if !l.inside() {
		return l.enter(append([]string{l.self}, os.Args[1:]...)...)
	}
	kube, err := l.client()
	if err != nil {
		return err
	}
	if err := createPullSecret(ctx, kube); err != nil {
		return err
	}
	var r *packages.Release
	if err := step("Building and pushing Holdfast", func() error { r, err = c.publish(ctx, l); return err }); err != nil {
		return err
	}
	return step("Installing Holdfast "+r.Version, func() error {
		// A private agent image is left for pods to pull, which shows whether they can.
		if !c.Private {
			if err := l.pull(ctx, r.Ref(packages.Agent)); err != nil {
				return err
			}
		}
		// An uninstall needs it too.
		if err := writeFile(l.state(packages.ManifestFile), string(r.Manifest)); err != nil {
			return err
		}
		if c.CLI != "" {
			if err := c.installWithCLI(ctx, l, r); err != nil {
				return err
			}
		}
		cluster, err := l.cluster()
		if err != nil {
			return err
		}
		return cluster.Install(ctx, r)
	})
}

// installWithCLI leaves it to Crossplane to install the dependencies.
func (c *loadCmd) installWithCLI(ctx context.Context, l *lab, r *packages.Release) error {
	manifest := l.state(packages.ManifestFile)
	if err := run(ctx, "kubectl", "apply", "--filename", manifest); err != nil {
		return err
	}
	return run(ctx, c.CLI, "xpkg", "install", "configuration", r.Ref(packages.Configuration), "--wait", "3m")
}

func (c *loadCmd) publish(ctx context.Context, l *lab) (*packages.Release, error) {
	o := packages.Options{Source: c.Source, Registry: openRegistry + "/holdfast", Archs: []string{runtime.GOARCH}}
	if c.Private {
		o.Registry, o.PullSecret = privateRegistry+"/holdfast", pullSecret
	}
	if err := packages.Compile(ctx, o, l.state("bin")); err != nil {
		return nil, err
	}
	r, err := packages.Assemble(o, l.state("bin"))
	if err != nil {
		return nil, err
	}
	return r, r.Push(ctx, labKeychain{})
}

type labKeychain struct{}

func (labKeychain) Resolve(authn.Resource) (authn.Authenticator, error) {
	return &authn.Basic{Username: registryUser, Password: registryPassword}, nil
}

func createPullSecret(ctx context.Context, kube client.Client) error {
	config, err := json.Marshal(map[string]map[string]authn.AuthConfig{
		"auths": {privateRegistry: {Username: registryUser, Password: registryPassword}},
	})
	if err != nil {
		return err
	}
	err = kube.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: crossplaneNamespace, Name: pullSecret},
		Type:       corev1.SecretTypeDockerConfigJson,
		Data:       map[string][]byte{corev1.DockerConfigJsonKey: config},
	})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("create the pull secret: %w", err)
	}
	return nil
}
