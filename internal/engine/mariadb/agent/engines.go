package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/wire"
)

const (
	memoryEngine = "MEMORY"
	userSchemas  = "NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"
)

type table struct {
	database, name, engine string
	partitioned            bool
}

func (t table) quoted() string { return identifier(t.database) + "." + identifier(t.name) }

func (t table) String() string { return fmt.Sprintf("%s.%s (%s)", t.database, t.name, t.engine) }

func (t table) inMemory() bool { return t.engine == memoryEngine }

// otherTables returns the users' tables that are not InnoDB.
func otherTables(c conn) ([]table, error) {
	rows, err := c.rows("SELECT TABLE_SCHEMA, TABLE_NAME, ENGINE, CREATE_OPTIONS FROM information_schema.TABLES WHERE BINARY TABLE_SCHEMA " + userSchemas +
		" AND ENGINE <> 'InnoDB' AND TABLE_TYPE <> 'TEMPORARY' ORDER BY 1, 2")
	var tables []table
	for _, r := range rows {
		tables = append(tables, table{
			database: r["TABLE_SCHEMA"], name: r["TABLE_NAME"], engine: r["ENGINE"], partitioned: strings.Contains(r["CREATE_OPTIONS"], "partitioned"),
		})
	}
	return tables, err
}

func onlyInMemory(tables []table) []table {
	return slices.DeleteFunc(slices.Clone(tables), func(t table) bool { return !t.inMemory() })
}

// substituting lets the server use InnoDB in place of another engine, where it
// would refuse, as it does for temporary tables too. TRADITIONAL would bring the
// refusal back, so it is spelt out.
func substituting(sqlMode string) string {
	var modes []string
	for mode := range strings.SplitSeq(sqlMode, ",") {
		switch strings.ToUpper(strings.TrimSpace(mode)) {
		case "NO_ENGINE_SUBSTITUTION":
		case "TRADITIONAL":
			modes = append(modes, "STRICT_TRANS_TABLES,STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_AUTO_CREATE_USER")
		default:
			modes = append(modes, mode)
		}
	}
	return strings.Join(modes, ",")
}

// substituteInRoutines does the same for routines and events that make temporary
// tables: each runs in the mode that it was created in.
func substituteInRoutines(c conn) error {
	const change = ` SET modified = modified, sql_mode = TRIM(BOTH ',' FROM REPLACE(CONCAT(',', sql_mode, ','), ',NO_ENGINE_SUBSTITUTION,', ','))
		WHERE FIND_IN_SET('NO_ENGINE_SUBSTITUTION', sql_mode) AND db <> 'sys' AND body REGEXP '(?i)TEMPORARY' AND body REGEXP '(?i)ENGINE'`
	return c.run("UPDATE mysql.proc"+change, "UPDATE mysql.event"+change)
}

// settleEngines keeps tables of other engines from setting this member apart.
func (s *session) settleEngines() error {
	if err := s.db.QueryRowContext(s.ctx, "SELECT @@global.sql_mode").Scan(&s.upkeep.sqlMode); err != nil {
		return fmt.Errorf("cannot read sql_mode: %w", err)
	}
	if err := s.exec("SET GLOBAL sql_mode = ?", substituting(s.upkeep.sqlMode)); err != nil {
		return err
	}
	others, err := s.survey(s.conn)
	if err != nil {
		return err
	}
	s.upkeep.found, s.upkeep.emptied = others, onlyInMemory(others)
	for _, t := range s.upkeep.emptied {
		// The first session to open one logs that it is empty, even on a replica.
		if _, err := s.rows("SELECT 1 FROM " + t.quoted() + " LIMIT 1"); err != nil {
			return err
		}
	}
	return s.settleLineage(len(others) > len(s.upkeep.emptied))
}

// emptyMemoryTables is for a new primary. Its MEMORY tables have only the rows
// that came since it started, and so start empty on every member.
func (s *session) emptyMemoryTables() error {
	if len(s.upkeep.emptied) == 0 {
		return nil
	}
	others, err := otherTables(s.conn)
	if err != nil {
		return err
	}
	for _, t := range s.upkeep.emptied {
		if !slices.Contains(others, t) {
			continue
		}
		if err := s.exec("TRUNCATE TABLE " + t.quoted()); err != nil {
			return err
		}
	}
	s.upkeep.emptied = nil
	return nil
}

// enforceInnoDB has the server refuse or replace other engines, unless a member
// has an agent that does not. All must do alike: the log has the engine that
// was asked for, and not the one that was used.
func (s *session) enforceInnoDB(o protocol.Orders, v view) error {
	if s.upkeep.unenforced == o.Engine.OlderAgents {
		return nil
	}
	err := s.holdToInnoDB(!o.Engine.OlderAgents)
	// A session keeps the value that it began with, and so does the applier.
	switch {
	case err != nil:
	case o.Plan.Primary.Name == s.self.Name:
		err = s.disconnectClients()
	case v.receiving() && v.applying():
		// With the IO thread running, the relay log outlives the applier's restart.
		err = errors.Join(s.stopReplication(stopApplier), s.exec("START SLAVE SQL_THREAD"))
	}
	if err == nil {
		s.upkeep.unenforced = o.Engine.OlderAgents
	}
	return err
}

func (c conn) holdToInnoDB(on bool) error {
	if on {
		return c.exec("SET GLOBAL enforce_storage_engine = InnoDB")
	}
	return c.exec("SET GLOBAL enforce_storage_engine = NULL")
}

// survey reports the tables that are not InnoDB, and the restored databases.
func (s *session) survey(c conn) ([]table, error) {
	others, err := otherTables(c)
	if err != nil {
		return nil, err
	}
	restored, err := restoredDatabases(c)
	if err != nil {
		return nil, err
	}
	if err := forgiveMemoryRows(c, others); err != nil {
		return nil, err
	}
	var names []string
	for _, t := range others {
		names = append(names, t.String())
	}
	s.upkeep.others.Store(&others)
	s.UpdateEngine(func(f *protocol.Facts) { f.OtherEngines, f.RestoredDatabases = wire.ShortList(names), restored })
	return others, nil
}

// forgiveMemoryRows lets the applier pass over changes to rows that are missing,
// for as long as there are tables that lose their rows at each start.
func forgiveMemoryRows(c conn, others []table) error {
	if slices.ContainsFunc(others, table.inMemory) {
		return c.exec("SET GLOBAL slave_exec_mode = IDEMPOTENT")
	}
	return c.exec("SET GLOBAL slave_exec_mode = STRICT")
}

// A surveyor repeats the survey after a change to any schema.
type surveyor struct {
	changes string
	// stale is when to look regardless, for a statement is counted when it begins.
	stale time.Time
	wait  time.Duration
	// rested is the end of a pause that keeps very many tables from being all
	// that the server looks at.
	rested time.Time
}

func (v *surveyor) repeat(s *session, c conn) error {
	const longestWait = 5 * time.Minute
	began := time.Now()
	if began.Before(v.rested) {
		return nil
	}
	counters, err := c.rows(`SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_create_table', 'Com_alter_table', 'Com_rename_table', 'Com_drop_table',
		'Com_drop_db', 'Com_create_sequence', 'Com_drop_sequence', 'Com_create_procedure', 'Com_create_function', 'Com_create_event', 'Com_alter_event')`)
	if err != nil {
		return err
	}
	if changes := fmt.Sprint(counters); changes != v.changes {
		v.changes, v.wait = changes, watchEvery
	} else if began.Before(v.stale) {
		return nil
	}
	_, err = s.survey(c)
	err = errors.Join(err, substituteInRoutines(c))
	v.rested, v.stale = time.Now().Add(10*time.Since(began)), time.Now().Add(v.wait)
	v.wait = min(2*v.wait, longestWait)
	return err
}
