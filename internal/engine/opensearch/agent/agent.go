// Package agent is what Holdfast runs in an OpenSearch pod: a look at the volumes,
// and a launcher that configures the node and then becomes it. Nothing stays
// resident, but during a restore. It knows the pod's files, and neither Kubernetes nor other nodes.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"holdfast.dev/holdfast/internal/backup/store"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// terminationLog is the file that the kubelet reports when a container ends.
const terminationLog = "/dev/termination-log"

// A Pod is the pod that the agent runs in.
type Pod struct {
	Name string
	UID  string
	IP   string
	// Heap holds the JVM's options for its heap's size.
	Heap string
	// Places are where the cluster's snapshots are.
	Places opensearchpod.Places
	Log    *slog.Logger

	// root is put before every path, and dial reaches every bucket, for tests.
	root string
	dial store.Dial
}

func (p Pod) path(elem ...string) string {
	return filepath.Join(p.root, filepath.Join(elem...))
}

// Prepare reports what the volume and the places hold, as the container's termination message.
func (p Pod) Prepare(ctx context.Context) error {
	found := p.inspectVolume()
	if !found.HasData {
		found.Backup = p.survey(ctx, opensearchpod.BackupRepository, p.Places.Backup)
	}
	found.Restore = p.survey(ctx, opensearchpod.RestoreRepository, p.Places.Restore)
	found.Regions = p.regions(ctx)
	report, err := json.Marshal(found)
	if err != nil {
		return err
	}
	return os.WriteFile(p.path(terminationLog), report, 0o644)
}

// Launch replaces this process with OpenSearch. If it cannot, the cause is also
// the container's termination message.
func (p Pod) Launch(ctx context.Context) error {
	err := p.configure(ctx)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Told to stop, which is no failure.
	}
	if err == nil {
		err = fmt.Errorf("cannot run OpenSearch: %w", p.exec())
	}
	return errors.Join(err, os.WriteFile(p.path(terminationLog), []byte(err.Error()), 0o644))
}

// exec returns only if it fails. It does not use the image's entrypoint, which
// installs demo users and keeps SIGTERM from the JVM.
func (p Pod) exec() error {
	// The script takes seconds to become the JVM. Without the trap it would, as
	// process 1, ignore a SIGTERM meanwhile, and the pod would outstay its grace period.
	bash, script := p.path("/bin/bash"), p.path(opensearchpod.HomeDir, "bin", "opensearch")
	return syscall.Exec(bash, []string{bash, "-c", `trap 'exit 143' TERM; source "$0"`, script}, p.environment())
}

// configure fills the configuration directory, and returns when the node may start.
func (p Pod) configure(ctx context.Context) error {
	if err := p.writeFixedFiles(); err != nil {
		return fmt.Errorf("cannot fill the configuration directory: %w", err)
	}
	if err := p.writeKeystore(ctx); err != nil {
		return err
	}
	if err := p.writeTruststore(ctx); err != nil {
		// Only snapshots need it, and they will say that they fail.
		p.Log.Warn("Cannot trust the authorities of a bucket", "error", err)
	}
	if err := p.awaitCertificates(ctx); err != nil {
		return err
	}
	// Last, so that no wait lies between reading orders and acting on them.
	orders, err := p.awaitOrders(ctx)
	if err != nil {
		return err
	}
	if err := p.writeSettings(orders); err != nil || orders.Launch == "" {
		return err
	}
	return p.startRelauncher(orders.Launch)
}

// environment is that of OpenSearch's scripts.
func (p Pod) environment() []string {
	ours := map[string]string{
		opensearchpod.ConfigDirEnv: p.path(opensearchpod.ConfigDir),
		// Or the script would start a JVM to make a directory, and another at each restart.
		"OPENSEARCH_TMPDIR": p.path(opensearchpod.TempDir),
	}
	var env []string
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); ours[name] == "" {
			env = append(env, pair)
		}
	}
	for name, value := range ours {
		env = append(env, name+"="+value)
	}
	return env
}

// await polls until check passes, and logs each new reason why it does not.
func (p Pod) await(ctx context.Context, what string, check func() error) error {
	var last string
	for err := check(); err != nil; err = check() {
		if err.Error() != last {
			last = err.Error()
			p.Log.Info("Waiting for "+what, "reason", last)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}
