package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/engine/mariadb/archive"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// A failed restore is tried again after a pause that doubles between these, and
// at once when its orders change.
const (
	firstRestoreRetry = 5 * time.Second
	lastRestoreRetry  = 10 * time.Minute
)

// A setback is the last restore that failed. Only the supervisor uses it.
type setback struct {
	restore wire.Restore
	at      time.Time
	pause   time.Duration
}

// restoreOrdered returns the restore to do now. A volume that has been in a
// cluster is never restored over, whatever the orders say.
func (a *Agent) restoreOrdered() (wire.Restore, bool) {
	orders, status := a.current()
	r, m := orders.Backup.Restore, a.volume.member()
	if r == nil || r.Member != status.Name || m.Plan != nil || m.Seeded || m.Restored.ID == r.ID && exists(a.volume.data()) {
		return wire.Restore{}, false
	}
	return *r, *r != a.setback.restore || time.Since(a.setback.at) > a.setback.pause
}

// restore reports its own failure. The member then runs empty, and no cluster
// is formed.
func (a *Agent) restore(ctx context.Context, r wire.Restore) {
	a.log.Info("Restoring", "from", r.From.Path)
	a.update(func(s *wire.Status) { s.State, s.Restored = wire.Restoring, wire.Restored{} })
	ctx, cancel := a.while(ctx, func(o wire.Orders, s wire.Status) bool {
		return o.Backup.Restore != nil && o.Backup.Restore.ID == r.ID && !s.Terminating
	})
	defer cancel()

	err := a.restoreData(ctx, r)
	if err == nil {
		a.log.Info("Restored", "backup", a.volume.member().Restored.Backup)
		a.update(func(s *wire.Status) { s.RestoreFailure = wire.Outcome{} })
		return
	}
	if ctx.Err() != nil {
		return
	}
	a.log.Warn("Cannot restore", "error", err)
	if a.setback.restore != r {
		a.setback = setback{restore: r}
	}
	a.setback.at, a.setback.pause = time.Now(), min(max(2*a.setback.pause, firstRestoreRetry), lastRestoreRetry)
	a.update(func(s *wire.Status) { s.RestoreFailure = outcome(r.ID, err) })
}

func (a *Agent) restoreData(ctx context.Context, r wire.Restore) error {
	s, err := store.Open(r.From)
	if err != nil {
		return err
	}
	defer s.Close()
	plan, err := archive.Choose(ctx, s, r.Target)
	if err != nil {
		return err
	}
	_, status := a.current()
	if theirs, ours := "v"+plan.Backup.Version, "v"+status.Version; semver.MajorMinor(theirs) != semver.MajorMinor(ours) || semver.Compare(theirs, ours) > 0 {
		return fmt.Errorf("backup %s is of MariaDB %s, which %s cannot restore: create the service with that version, or a later one of its series",
			plan.Backup.Name, plan.Backup.Version, status.Version)
	}

	options, err := os.ReadFile(optionFile)
	if err != nil {
		return err
	}
	if err := checkNameCase(string(options), plan.Backup); err != nil {
		return err
	}

	if err := a.discardData(wire.Clone{}); err != nil {
		return err
	}
	position, err := a.rebuildAsWritten(ctx, replayJob{plan: plan, dir: a.volume.staging(), options: string(options)})
	if err != nil {
		return errors.Join(err, os.RemoveAll(a.volume.staging()))
	}
	// Noted first: with no data directory it counts for nothing.
	if err := a.volume.change(func(m *member) {
		m.Landing, m.Version, m.Upgraded = &position, status.Version, plan.Backup.Version
		m.Restored = wire.Restored{ID: r.ID, Target: wire.Target{History: plan.Name, Backup: plan.Backup.Name, Time: plan.Time.UTC()}}
	}); err != nil {
		return err
	}
	return a.volume.install()
}

// rebuildAsWritten finds out which writers held their tables to InnoDB. The log
// names the engine that a client asked for. It got that one from the first
// release and InnoDB from any later, and the log does not say which wrote it.
func (a *Agent) rebuildAsWritten(ctx context.Context, job replayJob) (wire.Position, error) {
	for {
		position, err := a.rebuild(ctx, job)
		refusal, refused := errors.AsType[refusalError](err)
		if !refused || refusal.after.Seq < job.innoDBFrom {
			return position, err
		}
		a.log.Warn("Restoring again, with the engines that this writer's clients asked for", "after", refusal.after, "error", err)
		job.innoDBFrom = refusal.after.Seq + 1
	}
}

// rebuild makes the data in staging, and returns its position.
func (a *Agent) rebuild(ctx context.Context, job replayJob) (wire.Position, error) {
	plan := job.plan
	if err := a.volume.stage(); err != nil {
		return wire.Position{}, err
	}
	if err := plan.ReadBackup(ctx, plan.Backup, func(ctx context.Context, stream io.Reader) error { return a.extract(ctx, stream) }); err != nil {
		return wire.Position{}, a.blameDisk(err)
	}
	stated, err := a.prepare(ctx)
	if err != nil || len(plan.Beyond(stated)) == 0 {
		return stated, a.blameDisk(err)
	}
	position, err := job.replay(ctx, stated)
	return position, a.blameDisk(err)
}

// blameDisk names the cause, which the tools' own words leave to be guessed.
func (a *Agent) blameDisk(err error) error {
	if err != nil && a.volume.nearlyFull() {
		return errors.New("the data does not fit on the volume: raise storage.size")
	}
	return err
}

// disown locks the accounts that Holdfast kept for the service that was backed
// up. Those that this one has too are unlocked with its own passwords.
func (s *session) disown() error {
	users, err := s.rows("SELECT User FROM mysql.roles_mapping WHERE Role = ? AND Host = '%'", managedRole)
	for _, u := range users {
		err = errors.Join(err, s.exec("ALTER USER ?@'%' ACCOUNT LOCK", u["User"]))
	}
	return err
}

// restoredRecord tells the restored databases from those that are made later.
// It is written before the other members are cloned, so they have it too.
const restoredRecord = "mysql.holdfast_restored"

// restoredDatabases returns those that still exist, one a line.
func restoredDatabases(c conn) (string, error) {
	rows, err := c.rows("SELECT name FROM " + restoredRecord + " WHERE name IN (SELECT BINARY SCHEMA_NAME FROM information_schema.SCHEMATA) ORDER BY name")
	if isError(err, errNoSuchTable) {
		return "", nil
	}
	return lines(rows), err
}

func lines(rows []row) string {
	var names []string
	for _, r := range rows {
		names = append(names, r["name"])
	}
	return strings.Join(names, "\n")
}

// listDatabases lets the provider see whether clients would find what was restored.
func (s *session) listDatabases() error {
	if err := s.exec("CREATE OR REPLACE TABLE " + restoredRecord + " (name VARBINARY(256) PRIMARY KEY) ENGINE=InnoDB " +
		"SELECT SCHEMA_NAME AS name FROM information_schema.SCHEMATA WHERE BINARY SCHEMA_NAME " + userSchemas); err != nil {
		return err
	}
	rows, err := s.rows("SELECT DISTINCT BINARY TABLE_SCHEMA AS name FROM information_schema.TABLES WHERE BINARY TABLE_SCHEMA " + userSchemas + " ORDER BY name")
	s.update(func(st *wire.Status) { st.Databases = lines(rows) })
	return err
}
