package agent

import (
	"errors"
	"fmt"
	"os"

	"holdfast.dev/holdfast/internal/replication/shell"
	"holdfast.dev/holdfast/internal/replication/wire"
)

const (
	// runningNote is in the data directory from the server's start until it has
	// stopped cleanly.
	runningNote = "running"
	// crashedNote is there from a crash until the new lineage is stored.
	crashedNote = "crashed"
	// lineageRecord is not logged, so only a clone or a restore passes it on.
	lineageRecord = "mysql.holdfast_lineage"
)

// settleLineage notes a crash with tables that are not crash-safe: they may have
// lost or kept changes that the log does not tell of.
func (s *session) settleLineage(unsafeTables bool) error {
	data := s.Volume.Data()
	if unsafeTables && shell.Exists(note(data, runningNote)) {
		if err := os.Rename(note(data, runningNote), note(data, crashedNote)); err != nil {
			return err
		}
	}
	lineage, err := readLineage(s.conn)
	if err != nil {
		return err
	}
	s.Update(func(st *wire.Status) { st.Lineage = lineage })
	// A full disk must not keep the server from starting.
	if err := errors.Join(shell.Overwrite(note(data, runningNote), nil), shell.SyncPath(data), s.renewLineage(s.conn)); err != nil && !s.Volume.NearlyFull() {
		return err
	}
	return nil
}

// renewLineage starts a new lineage if such a crash has been noted. It is reported
// only once it is stored, or no clone could ever match it.
func (s *session) renewLineage(c conn) error {
	crashed := note(s.Volume.Data(), crashedNote)
	if !shell.Exists(crashed) || s.Volume.NearlyFull() {
		return nil
	}
	if err := c.exec(fmt.Sprintf("CREATE OR REPLACE TABLE %s ENGINE=InnoDB SELECT %d AS id", lineageRecord, s.self.Process)); err != nil {
		return err
	}
	s.Update(func(st *wire.Status) { st.Lineage = s.self.Process })
	return os.Remove(crashed)
}

func readLineage(c conn) (wire.Process, error) {
	rows, err := c.rows("SELECT id FROM " + lineageRecord)
	switch {
	case isError(err, errNoSuchTable):
		return 0, nil
	case err != nil, len(rows) == 0:
		return 0, err
	}
	return wire.Process(rows[0].number("id")), nil
}
