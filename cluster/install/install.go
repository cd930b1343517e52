// Package install puts a published release on the cluster of a kubeconfig, or
// upgrades to it, and waits until a claim would be served.
package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Namespace is Crossplane's.
const Namespace = "crossplane-system"

// A Cluster is the one that kubectl and helm act on too.
type Cluster struct {
	kube      client.Client
	discovery discovery.DiscoveryInterface
	out       io.Writer
}

// Connect reports its progress to out.
func Connect(cfg *rest.Config, out io.Writer) (*Cluster, error) {
	cfg = rest.CopyConfig(cfg)
	cfg.QPS, cfg.Timeout, cfg.WarningHandler = -1, 20*time.Second, rest.NoWarnings{}
	s := runtime.NewScheme()
	err := errors.Join(scheme.AddToScheme(s), pkgv1.AddToScheme(s), xpextv1.AddToScheme(s))
	kube, err1 := client.New(cfg, client.Options{Scheme: s})
	versions, err2 := discovery.NewDiscoveryClientForConfig(cfg)
	return &Cluster{kube: kube, discovery: versions, out: out}, errors.Join(err, err1, err2)
}

// A hopelessError is one that waiting seldom mends.
type hopelessError struct{ error }

const (
	patience = 5 * time.Minute
	// shortPatience lets a pull be tried again a few times.
	shortPatience = 40 * time.Second
	// reportAfter spares the reader what passes by itself.
	reportAfter = 5 * time.Second
)

// await runs the checks in turn, each until it passes, and says what it waits for.
func (c *Cluster) await(ctx context.Context, checks ...func(context.Context) error) error {
	for _, check := range checks {
		var last error
		var shown string
		began, hoped := time.Now(), time.Now()
		err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, patience, true, func(context.Context) (bool, error) {
			if last = check(ctx); last == nil {
				return true, nil
			}
			if !errors.As(last, &hopelessError{}) {
				hoped = time.Now()
			} else if time.Since(hoped) > shortPatience {
				return false, last
			}
			if last.Error() != shown && time.Since(began) > reportAfter {
				shown = last.Error()
				fmt.Fprintln(c.out, "  waiting:", shown)
			}
			return false, nil
		})
		if err != nil {
			return fmt.Errorf("%w\nFor more, run: kubectl describe pkg,pkgrev,pods --namespace %s", last, Namespace)
		}
	}
	return nil
}

func run(ctx context.Context, stdin []byte, name string, args ...string) error {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdin = bytes.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", name, args[0], err, strings.TrimSpace(string(out)))
	}
	return nil
}

func apply(ctx context.Context, manifest []byte) error {
	return run(ctx, manifest, "kubectl", "apply", "--filename=-")
}
