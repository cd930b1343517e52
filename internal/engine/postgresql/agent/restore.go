package agent

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"holdfast.dev/holdfast/internal/engine/postgresql/logtrap"
	"holdfast.dev/holdfast/internal/engine/postgresql/pod/protocol"
	"holdfast.dev/holdfast/internal/engine/postgresql/wal"
	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/shell"
	"holdfast.dev/holdfast/internal/replication/wire"
)

const (
	// spoolDir, in the staging directory, has the WAL files that the server is about to replay.
	spoolDir    = "holdfast-spool"
	mostSpooled = 4
	// replayPatience is how long one of them may take.
	replayPatience = 10 * time.Minute
)

// errReached says that the server has stopped at the time to restore.
var errReached = errors.New("the target has been reached")

// CheckRestore implements shell.Driver.
func (a *Agent) CheckRestore(backup archive.Manifest) error {
	if _, status := a.Current(); protocol.Series(status.Version) != protocol.Series(backup.Version) {
		return fmt.Errorf("backup %s is of PostgreSQL %s, which %s cannot open: set version to %q", backup.Name, backup.Version, status.Version, protocol.Series(backup.Version)[1:])
	}
	return nil
}

// Restore implements shell.Driver.
func (a *Agent) Restore(ctx context.Context, plan *archive.RestorePlan) (wire.Position, error) {
	return wire.Position{}, a.restore(ctx, plan, func(context.Context) error { return nil })
}

// restore calls check while the restored server runs.
func (a *Agent) restore(ctx context.Context, plan *archive.RestorePlan, check func(context.Context) error) error {
	if err := plan.ReadBackup(ctx, plan.Backup, a.unpack); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &replay{Agent: a, ctx: ctx, data: a.Volume.Staging(), before: plan.Before}
	return r.run(plan, check)
}

// A replay feeds archived WAL to a server that nobody can reach, a few files at a time.
type replay struct {
	*Agent
	ctx    context.Context
	data   string
	before time.Time

	// backedUp is where the last file of the backup's own WAL starts.
	backedUp uint64
	server   *process
	db       db
	spooled  []string
	// fellShort says that the WAL has ended with no commit at or after the time.
	fellShort atomic.Bool
}

func (r *replay) run(plan *archive.RestorePlan, check func(context.Context) error) error {
	dir := wal.In(r.data)
	segments, _, err := dir.List()
	if err != nil || len(segments) == 0 {
		return errors.Join(err, errors.New("the backup has no WAL"))
	}
	r.backedUp = slices.MaxFunc(segments, func(a, b wal.Segment) int { return cmp.Compare(a.Start, b.Start) }).Start
	if err := errors.Join(tidy(r.data), os.Mkdir(filepath.Join(r.data, spoolDir), 0o700)); err != nil {
		return err
	}
	defer func() {
		if r.server != nil {
			r.server.end()
		}
	}()
	var end uint64
	err = plan.ReadSegments(r.ctx, plan.Backup.After, func(s archive.Segment, files io.Reader) (bool, error) {
		end = s.Last.Seq
		return false, wal.Unpack(tar.NewReader(files), r.pathFor)
	})
	if err == nil {
		err = r.finish()
	}
	if !errors.Is(err, errReached) {
		return err
	}
	// They would take changes from the slots that the original still reads.
	if err := alterSubscriptions(r.db, "subenabled", "DISABLE"); err != nil {
		return err
	}
	if err := check(r.ctx); err != nil {
		return err
	}
	if err := r.server.stop(); err != nil {
		return err
	}
	history, err := dir.History()
	if err != nil {
		return err
	}
	if last := history.Last(); last.Begin < end && !strings.HasPrefix(last.Reason, "before ") {
		return fmt.Errorf("the replay ended at LSN %s, and the archive goes on to %s", protocol.LSN(last.Begin), protocol.LSN(end))
	}
	return errors.Join(os.RemoveAll(filepath.Join(r.data, spoolDir)), os.WriteFile(filepath.Join(r.data, baseFile), fmt.Appendln(nil, history.Last().ID), 0o600))
}

// pathFor waits until there is room for a file.
func (r *replay) pathFor(name string) (string, error) {
	if segment, isSegment := wal.ParseSegment(name); !isSegment || segment.Start <= r.backedUp {
		return wal.In(r.data).Path(name), nil
	}
	path, err := filepath.Join(r.data, spoolDir, name), r.awaitSpool(mostSpooled-1)
	r.spooled = append(r.spooled, path)
	return path, err
}

// awaitSpool starts the server, and waits until it has taken all but so many files.
func (r *replay) awaitSpool(left int) error {
	if r.server == nil {
		if err := r.start(); err != nil {
			return err
		}
	}
	for began := time.Now(); time.Since(began) < replayPatience; {
		// Where two archived pieces overlap, it passes over a file.
		for i, path := range slices.Backward(r.spooled) {
			if !shell.Exists(path) {
				r.spooled = r.spooled[i+1:]
				break
			}
		}
		if len(r.spooled) <= left {
			return nil
		}
		if err := r.pause(); err != nil {
			return err
		}
	}
	return fmt.Errorf("the server does not get to %s", filepath.Base(r.spooled[0]))
}

func (r *replay) start() (err error) {
	r.config.role, r.config.limits = role{async: true}, nil
	if _, err := r.config.write(); err != nil {
		return err
	}
	// The result is synced as a whole.
	flags := []string{"--hot_standby=off", "--listen_addresses=", "--fsync=off", "--log_connections=off", "--wal_retrieve_retry_interval=10ms",
		"--max_wal_size=256MB", "--max_logical_replication_workers=0", "--restore_command=mv " + spoolDir + "/%f %p 2>/dev/null"}
	if !r.before.IsZero() {
		flags = append(flags, "--recovery_target_time="+r.before.UTC().Format(time.DateTime)+"+00", "--recovery_target_inclusive=off", "--recovery_target_action=promote")
	}
	if r.db, err = open(r.ctx, "postgres", 1); err != nil {
		return err
	}
	r.server, err = startStandby(r.ctx, r.data, func(l logtrap.Line) bool {
		if bytes.Contains(l.Text, []byte("recovery ended before configured recovery target was reached")) {
			r.fellShort.Store(true)
		}
		return true
	}, flags...)
	return err
}

// pause returns errReached once the server is out of recovery.
func (r *replay) pause() error {
	shell.Pause(r.server.Life, 10*time.Millisecond)
	if r.server.Life.Err() != nil {
		return context.Cause(r.server.Life)
	}
	// It removes the file a moment before it takes connections.
	if !shell.Exists(filepath.Join(r.data, "standby.signal")) && r.db.pool.Ping(r.ctx) == nil {
		return errReached
	}
	return nil
}

// finish has the server replay what it has, and then end its recovery.
func (r *replay) finish() error {
	if err := r.awaitSpool(0); err != nil {
		return err
	}
	for {
		// A postmaster that is starting removes the file, and is not ready for the signal.
		if lock, _ := os.ReadFile(filepath.Join(r.data, "postmaster.pid")); strings.Contains(string(lock), "standby") {
			if err := os.WriteFile(filepath.Join(r.data, "promote"), nil, 0o600); err != nil {
				return err
			}
			r.server.tell(syscall.SIGUSR1)
		}
		err := r.pause()
		if err != nil && r.fellShort.Swap(false) {
			// The archive is known to cover the time, so all that it has came before.
			r.before = time.Time{}
			err = cmp.Or(tidy(r.data), r.start())
		}
		if err != nil {
			return err
		}
	}
}
