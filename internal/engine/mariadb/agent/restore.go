package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/mod/semver"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// CheckRestore implements shell.Driver.
func (a *Agent) CheckRestore(backup archive.Manifest) error {
	_, status := a.Current()
	if protocol.Series(backup.Version) != protocol.Series(status.Version) || semver.Compare("v"+backup.Version, "v"+status.Version) > 0 {
		return fmt.Errorf("backup %s is of MariaDB %s, which %s cannot restore: create the service with that version, or a later one of its series",
			backup.Name, backup.Version, status.Version)
	}
	options, err := os.ReadFile(optionFile)
	if err != nil {
		return err
	}
	return checkNameCase(string(options), backup)
}

// Restore implements shell.Driver.
func (a *Agent) Restore(ctx context.Context, plan *archive.RestorePlan) (wire.Position, error) {
	options, err := os.ReadFile(optionFile)
	if err != nil {
		return wire.Position{}, err
	}
	return a.rebuildAsWritten(ctx, replayJob{plan: plan, dir: a.Volume.Staging(), options: string(options)})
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
		a.Log.Warn("Restoring again, with the engines that this writer's clients asked for", "after", protocol.GTID(refusal.after), "error", err)
		job.innoDBFrom = refusal.after.Seq + 1
	}
}

// rebuild makes the data in staging, and returns its position.
func (a *Agent) rebuild(ctx context.Context, job replayJob) (wire.Position, error) {
	plan := job.plan
	if err := a.Volume.Stage(); err != nil {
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
	if err != nil && a.Volume.NearlyFull() {
		return errors.New("the data does not fit on the volume: raise storage.size")
	}
	return err
}

// lockSourceAccounts locks the accounts that Holdfast kept for the service that was backed
// up. Those that this one has too are unlocked with its own passwords.
func (s *session) lockSourceAccounts() error {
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
	s.Update(func(st *wire.Status) { st.Databases = lines(rows) })
	return err
}
