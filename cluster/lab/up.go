//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type upCmd struct {
	Nodes int  `help:"How many nodes a new lab has. The default is 3."`
	Bare  bool `help:"Stop after Crossplane, and install no Holdfast."`

	InstantProxy bool `help:"Have a new lab's kube-proxy apply each change at once, and not at most once a second."`

	loadCmd `embed:""`
}

// Run boots the lab from outside, then runs again inside it, where each step skips what is already done.
func (c *upCmd) Run(ctx context.Context, l *lab) error {
	if !l.inside() {
		if err := c.boot(ctx, l); err != nil {
			return err
		}
		return l.enter(append([]string{l.self}, os.Args[1:]...)...)
	}

	if err := c.setUp(ctx, l); err != nil {
		return fmt.Errorf("%w\nThe lab's logs are in %s", err, l.logs())
	}
	if !c.Bare {
		if err := c.loadCmd.Run(ctx, l); err != nil {
			return err
		}
	}
	fmt.Println("The lab is up. Try: bin/lab exec -- kubectl get nodes")
	return nil
}

func (c *upCmd) boot(ctx context.Context, l *lab) error {
	if c.Nodes < 0 || c.Nodes > maxNodes {
		return fmt.Errorf("--nodes must be from 1 to %d", maxNodes)
	}
	if l.pid1(control).running() {
		if have := len(l.nodes()); c.Nodes != 0 && c.Nodes != have {
			return fmt.Errorf("the lab is up with %d nodes: run make lab-down first", have)
		}
		return nil
	}
	for _, part := range []string{"control-plane", "node", "runtime", "netpol", "crossplane", "s3"} {
		if _, err := os.Stat(filepath.Join(l.cache, "installed", part)); err != nil {
			return fmt.Errorf("the lab's part %q is not installed: run make lab-up. %s", part, elsewhere)
		}
	}
	if err := (&downCmd{}).Run(ctx, l); err != nil {
		return err
	}
	if err := os.RemoveAll(l.logs()); err != nil {
		return err
	}
	for _, dir := range []string{l.logs(), l.state()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if err := l.createCgroups(); err != nil {
		return err
	}
	if c.InstantProxy {
		if err := writeFile(l.state(instantProxy), ""); err != nil {
			return err
		}
	}
	if c.Nodes == 0 {
		c.Nodes = 3
	}
	return step("Starting the control plane", func() error { return l.bootControl(ctx, c.Nodes) })
}

// bootControl returns when the control machine has started its last node.
func (l *lab) bootControl(ctx context.Context, nodes int) error {
	p, err := l.boot(ctx, control, "run-control", strconv.Itoa(nodes))
	if err != nil {
		return err
	}
	err = await(ctx, 3*time.Minute, func() error {
		if p.running() && len(l.nodes()) < nodes {
			return fmt.Errorf("the control plane is not up: see the logs in %s", l.logs())
		}
		return nil
	})
	if !p.running() {
		log, _ := os.ReadFile(filepath.Join(l.logs(), control+".log"))
		return fmt.Errorf("the control plane did not start:\n%s", strings.TrimSpace(string(log)))
	}
	return err
}

func (c *upCmd) setUp(ctx context.Context, l *lab) error {
	kube, err := l.client()
	if err != nil {
		return err
	}
	var images []string
	if err := step("Serving images", func() error { images, err = l.pushImages(ctx); return err }); err != nil {
		return err
	}
	if err := step("Waiting for the nodes", func() error { return l.awaitNodes(ctx, kube) }); err != nil {
		return err
	}
	return step("Installing Crossplane and pulling images", func() error {
		g, ctx := errgroup.WithContext(ctx)
		g.Go(func() error { return l.installCrossplane(ctx) })
		g.Go(func() error { return l.pull(ctx, images...) })
		g.Go(func() error { return l.serveS3(ctx) })
		return g.Wait()
	})
}

// awaitNodes first mends what a test has left broken.
func (l *lab) awaitNodes(ctx context.Context, kube client.Client) error {
	for _, n := range l.nodes() {
		for _, action := range []string{"start", "rejoin"} {
			if err := (&nodeCmd{Action: action, Name: n.name()}).Run(ctx, l); err != nil {
				return err
			}
		}
		if err := await(ctx, 2*time.Minute, func() error { return nodeReady(ctx, kube, n.name()) }); err != nil {
			return err
		}
	}
	return nil
}

func nodeReady(ctx context.Context, kube client.Client, name string) error {
	var n corev1.Node
	if err := kube.Get(ctx, client.ObjectKey{Name: name}, &n); err != nil {
		return err
	}
	for _, c := range n.Status.Conditions {
		if c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue {
			return nil
		}
	}
	return fmt.Errorf("%s is not ready", name)
}

// step shows progress, and how long it took.
func step(what string, do func() error) error {
	fmt.Print(what, "... ")
	began := time.Now()
	if err := do(); err != nil {
		fmt.Println("failed")
		return err
	}
	fmt.Printf("%.0f s\n", time.Since(began).Seconds())
	return nil
}
