package agent

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// A converter turns a primary's MEMORY tables into InnoDB ones. Members restart
// at different times, so such a table cannot be kept the same on all of them.
// Nor would a plain ALTER TABLE do: each would keep the rows that it happened to have.
//
// It also converts a new table whose partitions name another engine, which the
// server does not replace.
type converter struct {
	// refused are not tried again.
	refused map[table]error
}

func (v *converter) convert(s *session, c conn) error {
	var errs []error
	for _, t := range *s.upkeep.others.Load() {
		err := v.refused[t]
		switch {
		case err != nil:
		case t.inMemory():
			err = convertWithRows(c, t)
		case t.partitioned && !slices.Contains(s.upkeep.found, t):
			err = c.exec(toInnoDB(t))
		}
		if isError(err, errNoSuchTable) {
			continue
		}
		if err != nil && !isError(err, errLockWaitTimeout) {
			if v.refused == nil {
				v.refused = map[table]error{}
			}
			v.refused[t] = err
		}
		errs = append(errs, about("table", t.database+"."+t.name, err))
	}
	return errors.Join(errs...)
}

// convertWithRows empties the table on every member, converts it, and sends the
// primary's rows. Triggers must not fire for those again, so a table that has
// one on INSERT is left until it has no rows.
func convertWithRows(c conn, t table) (err error) {
	const saved = "mysql.holdfast_saved_rows"
	if err := c.exec("LOCK TABLES " + t.quoted() + " WRITE"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.run("UNLOCK TABLES", "DROP TEMPORARY TABLE IF EXISTS "+saved)) }()

	// The survey may be out of date.
	columns, err := c.rows(`SELECT COLUMN_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?
		AND EXISTS (SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND ENGINE = ?)`,
		t.database, t.name, t.database, t.name, memoryEngine)
	if err != nil || len(columns) == 0 {
		return err
	}
	triggers, err := c.rows(`SELECT 1 FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?
		AND EVENT_MANIPULATION LIKE '%INSERT%'`, t.database, t.name)
	if err != nil {
		return err
	}
	if len(triggers) > 0 {
		if rows, err := c.rows("SELECT 1 FROM " + t.quoted() + " LIMIT 1"); err != nil || len(rows) > 0 {
			return err
		}
	}
	var names []string
	for _, r := range columns {
		names = append(names, identifier(r["COLUMN_NAME"]))
	}
	list := strings.Join(names, ", ")

	const lenient = "SET STATEMENT innodb_strict_mode = OFF, sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES' FOR "
	if err := c.run(lenient+"CREATE TEMPORARY TABLE "+saved+" ENGINE=InnoDB SELECT "+list+" FROM "+t.quoted(), "TRUNCATE TABLE "+t.quoted()); err != nil {
		return err
	}
	// The rows go back whether or not it is converted.
	refusal := c.exec(toInnoDB(t))
	return cmp.Or(c.exec(lenient+"INSERT INTO "+t.quoted()+" ("+list+") SELECT "+list+" FROM "+saved), refusal)
}

func toInnoDB(t table) string {
	return "SET STATEMENT innodb_strict_mode = OFF FOR ALTER TABLE " + t.quoted() + " ENGINE=InnoDB ROW_FORMAT=DYNAMIC"
}
