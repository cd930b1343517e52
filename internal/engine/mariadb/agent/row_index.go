package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"holdfast.dev/holdfast/internal/replication/shell"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// The applier finds each row that it changes by a key. In a table with no primary key it reads
// the whole table for each row. A replica that is caught doing so gets a row index on that table.
//
// The index is not logged, and queries ignore it. The primary has none, so no app sees its schema
// change. It can make a later ALTER TABLE fail on the replica, which then drops it and goes on.
const (
	rowIndex = "holdfast_rows"
	// rowIndexMark starts the statements that make and drop one.
	rowIndexMark = "ALTER /* " + rowIndex + " */"
	// An index of rowIndexBytes fits every page size, and a part of longestPart every row format.
	rowIndexBytes, longestPart, mostParts = 1100, 760, 16
	// widestFixed is the size of the largest number.
	widestFixed = 32
)

// A rowIndexer changes row indexes while the applier is stopped. Only the session calls it.
type rowIndexer struct {
	// suspect is the table that the applier was reading at the last look.
	suspect table
	// tried are the tables that have had their index, or have been refused one, and when.
	tried map[table]time.Time
	// droppedAt is where the applier stood when they were last dropped for its error.
	droppedAt wire.Position
	// done is closed when the change under way has ended. It is nil if there is none.
	done chan struct{}
	// absent is true while the server is known to have no row index.
	absent atomic.Bool
}

// reindexAfter spaces the attempts at one table. Each restarts the applier's transaction.
const reindexAfter = 10 * time.Minute

func (x *rowIndexer) isBusy() bool { return x.done != nil }

// hasFinished is true once for each change.
func (x *rowIndexer) hasFinished() bool {
	select {
	case <-x.done:
		x.done = nil
		return true
	default:
		return false
	}
}

// mendScans is for an applier that is stalled or behind.
func (s *session) mendScans(v view) error {
	x := &s.indexer
	switch {
	case x.isBusy(), !v.receiving():
		// With the IO thread stopped too, a restart of the applier would drop the relay log.
		return nil
	case !v.applying():
		if failed := v.source.number("Last_SQL_Errno") != 0; failed && !x.absent.Load() && x.droppedAt != v.applied() {
			x.tried, x.droppedAt = nil, v.applied()
			s.changeRowIndexes(func(c conn) error { return x.drop(c, true) })
		}
		return nil
	}
	tables, err := scannedTables(s.conn)
	tables = slices.DeleteFunc(tables, func(t table) bool { return time.Since(x.tried[t]) < reindexAfter })
	if err != nil || len(tables) == 0 {
		x.suspect = table{}
		return err
	}
	if !slices.Contains(tables, x.suspect) {
		x.suspect = tables[0]
		return nil
	}
	return s.addRowIndex(x.suspect)
}

func (s *session) addRowIndex(t table) error {
	x := &s.indexer
	if x.tried == nil {
		x.tried = map[table]time.Time{}
	}
	x.tried[t] = time.Now()
	parts, err := s.rowIndexFor(t)
	if err != nil {
		return about("table", t.database+"."+t.name, err)
	}
	s.Log.Warn("Indexing a table that has no primary key, on this replica only", "database", t.database, "table", t.name)
	if err := s.stopReplication(stopApplier); err != nil {
		return err
	}
	s.changeRowIndexes(func(c conn) error {
		defer x.absent.Store(false)
		return c.exec(rowIndexMark + " TABLE " + t.quoted() + " ADD INDEX " + rowIndex + " (" + parts + ") IGNORED, ALGORITHM = NOCOPY")
	})
	return s.Observe(false)
}

// changeRowIndexes runs change aside, since a fence must not wait for it.
func (s *session) changeRowIndexes(change func(conn) error) {
	done := make(chan struct{})
	s.indexer.done = done
	go func() {
		defer s.Wake()
		defer close(done)
		ctx, disconnect := context.WithCancel(s.ctx)
		defer disconnect()
		c, err := connect(ctx, false)
		if err == nil {
			err = c.exec("SET lock_wait_timeout = 60")
		}
		if err == nil {
			err = change(c)
		}
		if err != nil && ctx.Err() == nil {
			s.Log.Warn("Cannot change a row index", "error", err)
		}
	}()
}

// scannedTables returns the InnoDB tables with no primary key in which the applier may be looking for a row.
func scannedTables(c conn) ([]table, error) {
	scans, err := c.rows("SELECT DISTINCT DB FROM information_schema.PROCESSLIST WHERE " + isScanning)
	if err != nil || len(scans) == 0 {
		return nil, err
	}
	open, err := c.rows("SHOW OPEN TABLES WHERE In_use > 0")
	if err != nil {
		return nil, err
	}
	var tables []table
	for _, r := range open {
		t := table{database: r["Database"], name: r["Table"]}
		if !slices.ContainsFunc(scans, func(scan row) bool { return scan["DB"] == t.database }) {
			continue
		}
		// A unique key on columns that cannot be NULL shows as PRI too.
		found, err := c.rows(`SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND ENGINE = 'InnoDB' AND NOT EXISTS (
			SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND COLUMN_KEY = 'PRI') AND NOT EXISTS (
			SELECT 1 FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND INDEX_NAME = ?)`,
			t.database, t.name, t.database, t.name, t.database, t.name, rowIndex)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			tables = append(tables, t)
		}
	}
	return tables, nil
}

// isScanning is a condition on the process list.
const isScanning = "USER = 'system user' AND LOCATE('find_row', STATE) > 0"

// endScans rolls back a transaction that scans a table, for an applier that is being stopped.
// A worker goes on with its queue unless its coordinator is killed too.
func endScans(c conn) error {
	if tables, err := scannedTables(c); err != nil || len(tables) == 0 {
		return err
	}
	threads, err := c.rows("SELECT ID FROM information_schema.PROCESSLIST WHERE COMMAND = 'Slave_SQL' OR " + isScanning + " ORDER BY ID")
	for _, t := range threads {
		// A soft kill does not reach a scan. No commit waits for an acknowledgement on a replica.
		if failed := c.exec("KILL HARD CONNECTION ?", t.number("ID")); !isError(failed, errNoSuchThread) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

// rowIndexFor returns the parts of a table's row index, if the volume has room for one.
func (s *session) rowIndexFor(t table) (string, error) {
	var size uint64
	if err := s.db.QueryRowContext(s.ctx, "SELECT DATA_LENGTH FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
		t.database, t.name).Scan(&size); err != nil {
		return "", fmt.Errorf("cannot read its size: %w", err)
	}
	// The index is at most as large as the rows, and sorting it takes twice that again.
	if s.Volume.Free() < 4*size {
		return "", errors.New("it has no primary key, and the volume has no room to index it")
	}
	columns, err := s.rows(`SELECT COLUMN_NAME, DATA_TYPE, CHARACTER_MAXIMUM_LENGTH AS length, CHARACTER_OCTET_LENGTH AS bytes FROM information_schema.COLUMNS
		WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND IS_GENERATED = 'NEVER' AND LOCATE('COMPRESSED', COLUMN_TYPE) = 0 ORDER BY ORDINAL_POSITION`, t.database, t.name)
	if err != nil {
		return "", err
	}
	parts := rowIndexParts(columns)
	if parts == "" {
		return "", errors.New("it has no primary key, and no column that can be indexed")
	}
	return parts, nil
}

var (
	stringType  = regexp.MustCompile(`char$|binary$|text$|blob$`)
	spatialType = regexp.MustCompile(`^geometry|point$|linestring$|polygon$|^vector$`)
)

// rowIndexParts covers as much of each row as an index can. The strings share the room that is left.
func rowIndexParts(columns []row) string {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c row) bool { return spatialType.MatchString(c["DATA_TYPE"]) || c["bytes"] == "0" })
	var parts []string
	var texts []row
	for _, c := range columns[:min(len(columns), mostParts)] {
		if stringType.MatchString(c["DATA_TYPE"]) {
			texts = append(texts, c)
		} else {
			parts = append(parts, identifier(c["COLUMN_NAME"]))
		}
	}
	room := rowIndexBytes - widestFixed*uint64(len(parts))
	slices.SortStableFunc(texts, func(a, b row) int { return cmp.Compare(a.number("bytes"), b.number("bytes")) })
	for i, c := range texts {
		// The server gives a TEXT column's length in bytes, so four to a character is the safe guess.
		const widestCharacter = 4
		length := min(c.number("length"), min(room/uint64(len(texts)-i), longestPart)/widestCharacter) //nolint:gosec // Not negative.
		if strings.HasPrefix(c["DATA_TYPE"], "tiny") {
			length = min(length, 255/widestCharacter)
		}
		room -= length * widestCharacter
		parts = append(parts, fmt.Sprintf("%s(%d)", identifier(c["COLUMN_NAME"]), length))
	}
	return strings.Join(parts, ", ")
}

// drop removes every row index, or only those of tables that have got a primary key.
func (x *rowIndexer) drop(c conn, all bool) error {
	// This is far cheaper to ask than the next.
	indexes, err := c.rows("SELECT 1 FROM information_schema.INNODB_SYS_INDEXES WHERE NAME = ?", rowIndex)
	if err != nil || len(indexes) == 0 {
		x.absent.Store(err == nil)
		return err
	}
	tables, err := c.rows(`SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.STATISTICS WHERE INDEX_NAME IN ('PRIMARY', ?)
		GROUP BY BINARY TABLE_SCHEMA, BINARY TABLE_NAME HAVING MAX(INDEX_NAME = ?) AND (? OR MAX(INDEX_NAME = 'PRIMARY'))`, rowIndex, rowIndex, all)
	for _, r := range tables {
		t := table{database: r["TABLE_SCHEMA"], name: r["TABLE_NAME"]}
		err = errors.Join(err, c.exec(rowIndexMark+" TABLE "+t.quoted()+" DROP INDEX IF EXISTS "+rowIndex))
	}
	if all {
		x.absent.Store(err == nil)
	}
	return err
}

// tidyRowIndexes is for the goroutine that watches the server. It waits for no lock, since clients would queue behind it.
func (s *session) tidyRowIndexes(c conn, pace *shell.Pace) error {
	o, _ := s.Current()
	if o.Plan == nil || s.indexer.absent.Load() {
		return nil
	}
	isPrimary := o.Plan.IsPrimary(s.self)
	if !isPrimary && !pace.Due(time.Minute) {
		return nil
	}
	if err := c.exec("SET lock_wait_timeout = 0"); err != nil {
		return err
	}
	err := s.indexer.drop(c, isPrimary)
	if isError(err, errLockWaitTimeout) {
		err = nil
	}
	return errors.Join(err, c.exec("SET lock_wait_timeout = 1"))
}
