package agent

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// startRelauncher leaves a child behind that runs Relaunch.
func (p Pod) startRelauncher(launch string) error {
	// It must outlive the launcher, and so has no context.
	child := exec.Command(p.path(opensearchpod.BinDir, "agent"), "opensearch", "relaunch", "--", launch) //nolint:noctx // As above.
	child.Stderr = os.Stderr
	if err := child.Start(); err != nil {
		return fmt.Errorf("cannot start the process that restarts the node after its restore: %w", err)
	}
	return nil
}

// Relaunch stops its parent, the node, once the orders name another launch. The
// kubelet then starts the container again, which unlike a new pod keeps an emptyDir.
func (p Pod) Relaunch(ctx context.Context, launch string) error {
	node := os.Getppid()
	if !p.awaitNextLaunch(ctx, launch) {
		return nil
	}
	p.Log.Info("Restarting the node, so that its plugins read what was restored")
	// A launcher that is just becoming the node can miss a signal.
	for os.Getppid() == node && ctx.Err() == nil {
		if err := syscall.Kill(node, syscall.SIGTERM); err != nil {
			return fmt.Errorf("cannot stop the node: %w", err)
		}
		time.Sleep(time.Second)
	}
	return nil
}

// awaitNextLaunch reports whether the orders came to name another launch, and not none.
func (p Pod) awaitNextLaunch(ctx context.Context, launch string) bool {
	for ctx.Err() == nil {
		if orders, err := p.readOrders(); err == nil && orders.Launch != launch {
			return orders.Launch != ""
		}
		time.Sleep(500 * time.Millisecond)
	}
	return false
}
