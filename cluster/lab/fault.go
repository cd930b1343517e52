//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
)

type nodeCmd struct {
	Action string `arg:"" enum:"stop,start,isolate,rejoin,add,remove" help:"stop cuts the power and start restores it; isolate drops all the node's packets until rejoin; add and remove are for the last node."`
	Name   string `arg:"" help:"The node, such as node2."`
}

// Run returns as soon as the fault is in force or lifted, not when Kubernetes has noticed.
func (c *nodeCmd) Run(ctx context.Context, l *lab) error {
	if !l.inside() {
		return l.enter(l.self, "node", c.Action, c.Name)
	}
	nodes := l.nodes()
	if c.Action == "add" {
		next := node(len(nodes) + 1)
		if c.Name != next.name() || next > maxNodes {
			return fmt.Errorf("the next node is %s, and the lab has room for %d", next.name(), maxNodes)
		}
		return l.addNode(ctx, next)
	}
	i := slices.IndexFunc(nodes, func(n node) bool { return n.name() == c.Name })
	if i < 0 {
		return fmt.Errorf("the lab has no node %q: its nodes are node1 to node%d", c.Name, len(nodes))
	}
	n := nodes[i]
	running := l.pid1(n.name()).running()

	switch c.Action {
	case "stop":
		return l.stopNode(ctx, n)
	case "remove":
		if i != len(nodes)-1 {
			return errors.New("only the last node can be removed")
		}
		return l.removeNode(ctx, n)
	case "start":
		if running {
			return nil
		}
		// Clear away what is left of a node that died by itself.
		if err := l.stopNode(ctx, n); err != nil {
			return err
		}
		return l.startNode(ctx, n)
	}
	if !running {
		return fmt.Errorf("%s is stopped: start it first", n.name())
	}
	if c.Action == "isolate" {
		// The link stays up, so the node is not told.
		return ip(ctx, "link set "+n.name()+" nomaster")
	}
	return ip(ctx, "link set "+n.name()+" master "+bridge)
}

// stopNode unplugs the node first: the kernel would close the connections of
// the processes that it kills, and a machine that loses power says no goodbye.
func (l *lab) stopNode(ctx context.Context, n node) error {
	plugged := ip(ctx, "link set "+n.name()+" nomaster") == nil
	if err := l.pid1(n.name()).kill(ctx); err != nil {
		return err
	}
	if plugged {
		// This fails only if the kernel has already taken the link away with the node's namespace.
		_ = ip(ctx, "link delete "+n.name())
	}
	return l.removeCgroups(ctx, n.name())
}

func (l *lab) removeNode(ctx context.Context, n node) error {
	if err := l.stopNode(ctx, n); err != nil {
		return err
	}
	return errors.Join(
		ip(ctx, "route delete "+n.pods()),
		run(ctx, "kubectl", "delete", "node", n.name(), "--ignore-not-found"),
		os.Remove(l.state(n.name()+".pid")), os.RemoveAll(l.state(n.name())))
}
