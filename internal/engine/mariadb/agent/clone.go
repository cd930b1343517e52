package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"time"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// cloneOrdered returns the clone that this volume has yet to do.
func (a *Agent) cloneOrdered() (wire.Clone, bool) {
	orders, status := a.current()
	if orders.Plan == nil {
		return wire.Clone{}, false
	}
	c, ok := orders.Plan.Clone(status.Name)
	return c, ok && c.Volume == status.Volume && c.ID != status.Cloned
}

// clone replaces the data with the donor's.
func (a *Agent) clone(ctx context.Context, c wire.Clone) error {
	a.log.Info("Cloning", "donor", c.Donor)
	a.update(func(s *wire.Status) { s.State = wire.Cloning })
	ctx, cancel := a.while(ctx, func(_ wire.Orders, s wire.Status) bool {
		now, ok := a.cloneOrdered()
		return ok && now == c && !s.Terminating
	})
	defer cancel()

	donor := dialPeer(c.Address)
	defer donor.Close()
	stream, err := donor.Backup(ctx)
	if err != nil {
		return fmt.Errorf("cannot clone from %s: %w", c.Donor, err)
	}
	defer stream.Close()

	// The volume need not have room for two copies, so the old one goes now
	// that the donor has answered.
	if err := a.discardData(c); err != nil {
		return err
	}
	if err := a.extract(ctx, stream); err != nil {
		return fmt.Errorf("cannot clone from %s: %w", c.Donor, err)
	}
	position, err := a.prepare(ctx)
	if err != nil {
		return fmt.Errorf("cannot clone from %s: %w", c.Donor, err)
	}
	_, status := a.current()
	if err := a.volume.change(func(m *member) {
		m.Landing, m.Version, m.Upgraded = &position, status.Version, c.Version
	}); err != nil {
		return err
	}
	if err := a.volume.install(); err != nil {
		return err
	}
	if err := a.volume.change(func(m *member) { m.Cloned, m.Seeded = c.ID, true }); err != nil {
		return err
	}
	a.update(func(s *wire.Status) { s.Cloned, s.Seeded = c.ID, true })
	return nil
}

func (a *Agent) discardData(c wire.Clone) error {
	if c.Keep {
		if err := a.keepBinlogs(c.ID); err != nil {
			return fmt.Errorf("cannot set the binary logs aside: %w", err)
		}
	}
	if err := a.volume.change(func(m *member) {
		m.Seeded, m.Led, m.Landing, m.Escaped, m.Restored = false, 0, nil, wire.Position{}, wire.Restored{}
	}); err != nil {
		return err
	}
	a.update(func(s *wire.Status) { s.Seeded = false })
	// Renamed first, so that half a directory is never taken for the data.
	if exists(a.volume.data()) {
		if err := errors.Join(os.RemoveAll(a.volume.staging()), os.Rename(a.volume.data(), a.volume.staging())); err != nil {
			return fmt.Errorf("cannot discard the data: %w", err)
		}
	}
	return a.volume.stage()
}

// keepBinlogs links rather than moves, so that the data stays whole until it goes.
func (a *Agent) keepBinlogs(clone int64) error {
	logs, err := filepath.Glob(filepath.Join(a.volume.data(), binlogName+".*[0-9]"))
	if err != nil || len(logs) == 0 {
		return err
	}
	dir := filepath.Join(a.volume.kept(), fmt.Sprintf("%s-%d", time.Now().UTC().Format(time.DateOnly), clone))
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	for _, log := range logs {
		if err := os.Link(log, filepath.Join(dir, filepath.Base(log))); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	return errors.Join(syncPath(dir), syncPath(a.volume.kept()))
}

// backupPosition finds the GTID in mariadb-backup's "file offset gtid".
var backupPosition = regexp.MustCompile(`^\S+\s+\d+\s*(\S*)`)

func (a *Agent) extract(ctx context.Context, stream io.Reader) error {
	return runTool(ctx, stream, nil, "mbstream", "-x", "-C", a.volume.staging())
}

// prepare turns the backup in staging into a data directory, and returns the
// position that the backup states.
func (a *Agent) prepare(ctx context.Context) (wire.Position, error) {
	dir := a.volume.staging()
	// The backup's own file has the page size and the undo layout.
	if err := runTool(ctx, nil, nil, "mariadb-backup", "--defaults-file="+filepath.Join(dir, "backup-my.cnf"), "--prepare", "--target-dir="+dir); err != nil {
		return wire.Position{}, err
	}
	if err := rollBackPrepared(ctx, dir); err != nil {
		return wire.Position{}, err
	}
	// The file's prefix differs between versions.
	infos, err := filepath.Glob(filepath.Join(dir, "*_binlog_info"))
	if err != nil || len(infos) != 1 {
		return wire.Position{}, errors.New("the backup does not say where in the binary log it stands")
	}
	info, err := os.ReadFile(infos[0])
	if err != nil {
		return wire.Position{}, err
	}
	m := backupPosition.FindSubmatch(info)
	if m == nil {
		return wire.Position{}, fmt.Errorf("the backup's position %q is not understood", info)
	}
	// Left there, it would be a second answer in a backup of this member.
	if err := os.Remove(infos[0]); err != nil {
		return wire.Position{}, err
	}
	return wire.ParsePosition(string(m[1]))
}

// rollBackPrepared ends any transaction that a backup caught half committed, for
// its lock does not hold a parallel applier. The server would refuse to start
// on one without its binary log.
func rollBackPrepared(ctx context.Context, dir string) error {
	flags := []string{defaultsFlag, "--datadir=" + dir, "--tmpdir=" + mariadbpod.TempDir, systemZone, "--bootstrap"}
	if runTool(ctx, nil, nil, "mariadbd", append(flags, "--tc-heuristic-recover=ROLLBACK")...) == nil {
		return nil
	}
	// 11.8 exits with an error when it has done so. A plain start tells whether it has.
	return runTool(ctx, nil, nil, "mariadbd", flags...)
}

// backup writes the running server's data to w.
func (a *Agent) backup(ctx context.Context, w io.Writer) error {
	scratch, err := os.MkdirTemp(mariadbpod.TempDir, "backup")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	done := a.hold.yield()
	defer done()
	return runTool(ctx, nil, w, "mariadb-backup", "--no-defaults", noTLS, "--backup", "--stream=xbstream",
		"--socket="+socket, "--user="+superuser, "--datadir="+a.volume.data(), "--target-dir="+scratch, "--tmpdir="+scratch,
		// Commits are held until the log copy has caught up, which it looks at this often.
		"--log-copy-interval=20")
}

// land tells a server that has just been cloned where it stands.
func (s *session) land(stated wire.Position) error {
	v, err := s.look(false)
	if err != nil {
		return err
	}
	// A replica's backup may hold more than it states. Its table of positions is
	// written with each transaction, and so is exact.
	at := stated.Later(v.replicated).String()
	if err := s.exec("RESET MASTER"); err != nil {
		return err
	}
	if err := s.exec("SET GLOBAL gtid_slave_pos = ?", at); err != nil {
		return err
	}
	// The binary log starts there too, or this member, as a primary, would let
	// a replica skip all that came before.
	return s.exec("SET GLOBAL gtid_binlog_state = ?", at)
}
