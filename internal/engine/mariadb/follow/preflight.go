package follow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A Target is the server that is to take a copy.
type Target struct {
	Version string
	// Folds says that it stores names in lower case.
	Folds bool
	// Room is the bytes that its volume can hold.
	Room uint64
}

// A Copy is one that the source has been found fit for.
type Copy struct {
	from  wire.Source
	scope scope
	// Card is the source's.
	Card wire.Card
}

// settings are a server's global variables.
type settings map[string]string

func readSettings(c *session) (settings, error) {
	return c.named(`SHOW GLOBAL VARIABLES WHERE Variable_name IN ('version', 'server_id', 'log_bin', 'log_slave_updates', 'lower_case_table_names',
		'explicit_defaults_for_timestamp', 'rpl_semi_sync_master_enabled', 'binlog_do_db', 'binlog_ignore_db', 'wsrep_on', 'binlog_format')`)
}

// version is a semantic one.
func (s settings) version() string {
	number, _, _ := strings.Cut(s["version"], "-")
	return "v" + number
}

// Prepare names all that keeps a source from being copied and followed. It changes nothing.
func Prepare(ctx context.Context, from wire.Source, databases []string, to Target) (*Copy, error) {
	c, err := dial(ctx, from)
	if err != nil {
		return nil, err
	}
	defer c.close()
	s, err := readSettings(c)
	switch {
	case err != nil:
		return nil, err
	case !strings.Contains(s["version"], "MariaDB"):
		return nil, errNotMariaDB
	case semver.Compare(s.version(), "v10.3") < 0:
		return nil, fmt.Errorf("it is MariaDB %s, and the oldest that can be followed is 10.3", s.version()[1:])
	}
	card, err := readCard(c)
	if err != nil {
		return nil, err
	}
	out := &Copy{from: from, Card: card, scope: scope{listed: databases, whole: card.Cluster != "", folds: to.Folds}}
	found, err := readSchema(c, out.scope)
	if err != nil {
		return nil, err
	}
	inServer, err1 := checkServer(c, s, out.scope, to)
	// A Holdfast service is followed whole.
	seesAll := s["binlog_format"] != "ROW" && !out.scope.whole
	inRights, err2 := checkRights(c, found, databases, from.User, seesAll)
	inKeys, err3 := checkForeignKeys(c, found, out.scope)
	inPrograms, err4 := checkCounters(c, s, out.scope)
	inOthers, err5 := checkOtherDatabases(c, out.scope, seesAll)
	if err := cmp.Or(err1, err2, err3, err4, err5); err != nil {
		return nil, err
	}
	problems := slices.Concat(inServer, inRights, checkTables(found, s, to), inKeys, inPrograms, inOthers)
	for _, name := range databases {
		if !slices.ContainsFunc(found.databases, scope{listed: []string{name}, folds: to.Folds}.has) {
			problems = append(problems, fmt.Sprintf("it has no database %q that the account can see", name))
		}
	}
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "; "))
	}
	return out, nil
}

func checkServer(c *session, s settings, followed scope, to Target) (problems []string, err error) {
	add := func(isProblem bool, format string, args ...any) {
		if isProblem {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	add(s["log_bin"] != "ON", "it writes no binary log: start it with log_bin")
	add(semver.Compare(semver.MajorMinor(s.version()), semver.MajorMinor("v"+to.Version)) > 0,
		"it is MariaDB %s, which is newer than %s: write that series in version", s.version()[1:], to.Version)
	folds := s["lower_case_table_names"] != "0"
	add(folds && !to.Folds, "it ignores the case of names: write lower_case_table_names: 1 in config")
	add(!folds && to.Folds, "it keeps the case of names: remove lower_case_table_names from config")

	status, err := c.named("SHOW GLOBAL STATUS LIKE 'Slave_running'")
	getsWrites := status["slave_running"] == "ON" || s["wsrep_on"] == "ON"
	add(getsWrites && s["log_slave_updates"] != "ON", "it gets writes from other servers, and does not log them: start it with log_slave_updates")

	// Before 11.2 only this shows the filters, and it needs a privilege that a replica does not.
	if rows, _ := c.rows("SHOW MASTER STATUS"); len(rows) > 0 {
		s["binlog_do_db"], s["binlog_ignore_db"] = rows[0][2], rows[0][3]
	}
	for _, name := range followed.listed {
		lists := func(setting string) bool { return slices.Contains(strings.Split(s[setting], ","), name) }
		add(lists("binlog_ignore_db") || s["binlog_do_db"] != "" && !lists("binlog_do_db"), "its binary log leaves out %q: see binlog_do_db and binlog_ignore_db", name)
	}
	return problems, err
}

var grantLine = regexp.MustCompile("^GRANT (.+?) ON (?:\\*|`((?:[^`]|``)+)`)\\.\\* TO ")

// checkRights matters also where the copy would not fail: the server hides what an account may not see.
func checkRights(c *session, found schema, listed []string, user string, seesAll bool) (problems []string, err error) {
	lines, err := c.rows("SHOW GRANTS")
	// The empty name is the whole server.
	has := func(privilege, database string) bool {
		return slices.ContainsFunc(lines, func(line []string) bool {
			m := grantLine.FindStringSubmatch(line[0])
			if m == nil || m[2] != "" && !matchesGrant(strings.ReplaceAll(m[2], "``", "`"), database) {
				return false
			}
			return m[1] == "ALL PRIVILEGES" || slices.Contains(strings.Split(m[1], ", "), privilege)
		})
	}
	lacks := func(privileges []string, on string) {
		if len(privileges) > 0 {
			problems = append(problems, fmt.Sprintf("the account %s needs GRANT %s ON %s", user, strings.Join(privileges, ", "), on))
		}
	}
	global := []string{mariadbpod.PrivilegeReadLog}
	if seesAll {
		global = append(global, "SELECT", "SHOW VIEW", "TRIGGER")
	}
	lacks(slices.DeleteFunc(slices.Clone(global), func(p string) bool { return has(p, "") }), "*.*")
	_, denied := c.rows("SELECT 1 FROM mysql.proc LIMIT 1")
	hidesRoutines := false
	for _, database := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(listed, found.databases)))) {
		needed := []string{"SELECT", "SHOW VIEW", "TRIGGER", "EVENT"}
		if slices.ContainsFunc(found.tables, func(t table) bool { return t.database == database && !t.hasSnapshots() }) {
			needed = append(needed, "LOCK TABLES")
		}
		lacks(slices.DeleteFunc(needed, func(p string) bool { return slices.Contains(global, p) || has(p, database) }), identifier(database)+".*")
		hidesRoutines = hidesRoutines || denied != nil
	}
	if hidesRoutines && !seesAll {
		lacks([]string{"SELECT"}, "mysql.proc")
	}
	return problems, err
}

// matchesGrant reports whether a database's name fits a grant's, which is a LIKE pattern.
func matchesGrant(pattern, database string) bool {
	expression := strings.NewReplacer(`\\\\`, `\\`, `\\_`, "_", `\\%`, "%", "_", ".", "%", ".*").Replace(regexp.QuoteMeta(pattern))
	matches, _ := regexp.MatchString("(?s)^"+expression+"$", database) // It is quoted.
	return matches && database != ""
}

func (t table) hasSnapshots() bool { return t.engine == "InnoDB" }

func checkTables(found schema, s settings, to Target) (problems []string) {
	check := func(advice string, isProblem func(table) bool) {
		var names []string
		for _, t := range found.tables {
			if isProblem(t) {
				names = append(names, t.database+"."+t.name)
			}
		}
		if len(names) > 0 {
			problems = append(problems, advice+": "+wire.ShortList(names))
		}
	}
	check("convert or drop these tables, whose engine may not hold their rows", func(t table) bool {
		return !slices.Contains([]string{"InnoDB", "MyISAM", "Aria", "MEMORY", "CSV", "ARCHIVE", "ROCKSDB"}, t.engine)
	})
	check("run ALTER TABLE ... FORCE on these tables, whose times have a format that the binary log does not describe", func(t table) bool {
		return slices.ContainsFunc(t.columns, func(c column) bool { return strings.Contains(c.fullType, "mariadb-5.3") })
	})
	// From 11.5, another time marks the rows that are current.
	const laterEnd = "v11.5"
	movesEnd := semver.Compare(s.version(), laterEnd) < 0 && semver.Compare("v"+to.Version, laterEnd) >= 0
	check("move these system-versioned tables into a version before 11.5 first, and upgrade then", func(t table) bool { return t.isVersioned && movesEnd })
	check("these tables are versioned by transaction, which no replication can follow", func(t table) bool {
		return slices.ContainsFunc(t.columns, func(c column) bool { return c.generation == "ROW START" && c.dataType == "bigint" })
	})
	var bytes uint64
	for _, t := range found.tables {
		bytes += uint64(max(t.bytes, 0))
	}
	// A table can take twice the room on the source that it will here.
	if bytes/2 > to.Room {
		problems = append(problems, fmt.Sprintf("its tables take about %d MiB: raise storage.size", bytes>>20/64*64))
	}
	return problems
}

// checkForeignKeys finds changes that no log has: those that cascade from a table which is not followed.
func checkForeignKeys(c *session, found schema, s scope) (problems []string, err error) {
	for _, database := range found.databases {
		keys, err := c.rows(`SELECT DISTINCT TABLE_NAME, REFERENCED_TABLE_SCHEMA FROM information_schema.KEY_COLUMN_USAGE
			WHERE TABLE_SCHEMA = ? AND REFERENCED_TABLE_SCHEMA IS NOT NULL ORDER BY 1`, database)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(keys, func(k []string) bool { return !s.has(k[1]) }); i >= 0 {
			problems = append(problems, fmt.Sprintf("%s.%s has a foreign key into %q: list that database too", database, keys[i][0], keys[i][1]))
		}
	}
	return problems, nil
}

// checkOtherDatabases finds what would let a logged statement change a followed database without naming it.
func checkOtherDatabases(c *session, s scope, logsStatements bool) (problems []string, err error) {
	if !logsStatements {
		return nil, nil
	}
	programs, err := c.rows(`SELECT 'trigger', TRIGGER_SCHEMA, TRIGGER_NAME, ACTION_STATEMENT FROM information_schema.TRIGGERS
		UNION ALL SELECT LOWER(ROUTINE_TYPE), ROUTINE_SCHEMA, ROUTINE_NAME, ROUTINE_DEFINITION FROM information_schema.ROUTINES
		UNION ALL SELECT 'view', TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION FROM information_schema.VIEWS WHERE IS_UPDATABLE = 'YES' ORDER BY 2, 3`)
	for _, p := range programs {
		if isOther := !s.has(p[1]) && !slices.Contains(systemDatabases, p[1]); isOther && s.isNamedIn(p[3]) {
			return []string{fmt.Sprintf("the %s %s.%s could change a listed database unseen: list %[2]q too, or set binlog_format = ROW there and have its clients connect again", p[0], p[1], p[2])}, nil
		}
	}
	return nil, err
}

// checkCounters finds numbers that a logged statement leaves to the follower: those that a trigger or a function
// draws. InnoDB leaves gaps where the table's engine on the source does not.
func checkCounters(c *session, s settings, followed scope) (problems []string, err error) {
	if s["binlog_format"] != "STATEMENT" {
		return nil, nil
	}
	tables, err := c.rows(`SELECT DISTINCT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES, (SELECT ACTION_STATEMENT AS body FROM information_schema.TRIGGERS
		UNION ALL SELECT ROUTINE_DEFINITION FROM information_schema.ROUTINES WHERE ROUTINE_TYPE = 'FUNCTION' AND ROUTINE_SCHEMA <> 'sys') programs
		WHERE ENGINE <> 'InnoDB' AND AUTO_INCREMENT IS NOT NULL AND LOCATE(TABLE_NAME, body) ORDER BY 1, 2`)
	if i := slices.IndexFunc(tables, func(t []string) bool { return followed.has(t[0]) }); i >= 0 {
		problems = append(problems, fmt.Sprintf("it logs statements, and the numbers that a trigger or a function draws in %s.%s would differ here: "+
			"set binlog_format = MIXED there, and have its clients connect again", tables[i][0], tables[i][1]))
	}
	return problems, err
}
