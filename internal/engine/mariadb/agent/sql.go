package agent

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A conn is one superuser connection over the socket.
//
// Its statements have no timeout and end only with the server: one that was
// given up on could still run, after the statement that was meant to undo it.
type conn struct {
	ctx context.Context
	db  *sql.DB
}

// connect returns a connection. Only a logged one's changes reach replicas.
func connect(ctx context.Context, logged bool) (conn, error) {
	cfg := mysql.NewConfig()
	cfg.Net, cfg.Addr, cfg.User = "unix", socket, superuser
	cfg.InterpolateParams = true
	cfg.Logger = &mysql.NopLogger{}
	// Whatever the owner has configured for sessions.
	cfg.Params = map[string]string{
		"sql_log_bin":        strconv.FormatBool(logged),
		"sql_mode":           "'NO_AUTO_CREATE_USER'",
		"autocommit":         "1",
		"time_zone":          "'+00:00'",
		"lock_wait_timeout":  "1",
		"max_statement_time": "0",
		"sql_select_limit":   "18446744073709551615",
		"sql_safe_updates":   "0",
		"wait_timeout":       "86400",
		"slow_query_log":     "0",
		"sql_log_off":        "1",
	}
	// The owner may have the server ignore what a client asks for as it logs in.
	if err := cfg.Apply(mysql.Charset("utf8mb4", "")); err != nil {
		return conn{}, err
	}
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return conn{}, fmt.Errorf("cannot configure the SQL connection: %w", err)
	}
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(1)
	context.AfterFunc(ctx, func() { _ = db.Close() })
	return conn{ctx: ctx, db: db}, nil
}

// connectNow does not leave the login to the first statement.
func connectNow(ctx context.Context) (conn, error) {
	c, err := connect(ctx, false)
	if err != nil {
		return c, err
	}
	return c, c.db.PingContext(ctx)
}

func (c conn) exec(query string, args ...any) error {
	if _, err := c.db.ExecContext(c.ctx, query, args...); err != nil {
		return fmt.Errorf("%s: %w", verb(query), err)
	}
	return nil
}

// run executes statements until one fails.
func (c conn) run(queries ...string) error {
	for _, q := range queries {
		if err := c.exec(q); err != nil {
			return err
		}
	}
	return nil
}

// A row maps column names to values, with NULL as the empty string.
type row map[string]string

func (r row) number(column string) uint64 {
	n, _ := strconv.ParseUint(r[column], 10, 64)
	return n
}

func (c conn) rows(query string, args ...any) ([]row, error) {
	rs, err := c.db.QueryContext(c.ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", verb(query), err)
	}
	defer rs.Close()
	columns, err := rs.Columns()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", verb(query), err)
	}
	var out []row
	for rs.Next() {
		values, into := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		if err := rs.Scan(into...); err != nil {
			return nil, fmt.Errorf("%s: %w", verb(query), err)
		}
		r := make(row, len(columns))
		for i, name := range columns {
			r[name] = values[i].String
		}
		out = append(out, r)
	}
	return out, rs.Err()
}

// counter reads one of the server's status variables.
func (c conn) counter(name string) (n uint64, err error) {
	if err := c.db.QueryRowContext(c.ctx, "SHOW GLOBAL STATUS LIKE ?", name).Scan(&name, &n); err != nil {
		return 0, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return n, nil
}

// verb is the start of a statement: enough to name it, and never a password.
func verb(query string) string {
	words := strings.Fields(query)
	return strings.Join(words[:min(len(words), 2)], " ")
}

func identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Server errors.
const (
	errNoSuchColumn     = 1054
	errNoSuchThread     = 1094
	errNoSuchUser       = 1133
	errNoSuchTable      = 1146
	errLockWaitTimeout  = 1205
	errSourceLacksLog   = 1236
	errWeakPassword     = 1819
	errStatementTimeout = 1969
)

func isError(err error, number uint16) bool {
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && e.Number == number
}

// A view is the server at one moment.
type view struct {
	ackCounts

	readOnly, semiSync bool
	logged, replicated wire.Position
	// source is nil where replication is not set up.
	source row
}

func (v view) applied() wire.Position { return v.logged.Later(v.replicated) }

func (v view) receiving() bool { return v.source != nil && v.source["Slave_IO_Running"] != "No" }
func (v view) applying() bool  { return v.source["Slave_SQL_Running"] == "Yes" }

// ackCounts are a primary's figures of semi-synchronous replication.
type ackCounts struct{ followers, waiters, acknowledged, abandoned uint64 }

func (c conn) countAcks() (ackCounts, error) {
	counters, err := c.rows(`SHOW GLOBAL STATUS LIKE 'Rpl\_semi\_sync\_master\_%'`)
	n := map[string]uint64{}
	for _, r := range counters {
		n[strings.TrimPrefix(r["Variable_name"], "Rpl_semi_sync_master_")] = r.number("Value")
	}
	return ackCounts{n["clients"], n["wait_sessions"], n["yes_tx"], n["no_tx"]}, err
}

// look reads the server. Positions come last, so that they cover whatever the
// counters have counted.
func (c conn) look(primary bool) (view, error) {
	var v view
	if primary {
		var err error
		if v.ackCounts, err = c.countAcks(); err != nil {
			return v, err
		}
	}
	sources, err := c.rows("SHOW ALL SLAVES STATUS")
	if err != nil {
		return v, err
	}
	for _, r := range sources {
		if r["Connection_name"] == "" {
			v.source = r
		}
	}
	var logged, replicated string
	if err := c.db.QueryRowContext(c.ctx, `SELECT CONCAT(@@global.read_only) NOT IN ('0', 'OFF'), @@global.rpl_semi_sync_master_enabled,
		@@global.gtid_binlog_pos, @@global.gtid_slave_pos`).Scan(&v.readOnly, &v.semiSync, &logged, &replicated); err != nil {
		return v, fmt.Errorf("cannot read the server's position: %w", err)
	}
	if v.logged, err = protocol.ParseGTID(logged); err != nil {
		return v, err
	}
	v.replicated, err = protocol.ParseGTID(replicated)
	return v, err
}

// kill closes a session's socket and ends its work. It is soft, because a hard
// kill would let a commit that waits for a replica through.
func (c conn) kill(id uint64) error {
	if err := c.exec("KILL SOFT CONNECTION ?", id); !isError(err, errNoSuchThread) {
		return err
	}
	return nil
}

// disconnect ends the sessions that match a condition on the process list, and
// returns how many there were.
func (c conn) disconnect(where string, args ...any) (int, error) {
	sessions, err := c.rows("SELECT ID FROM information_schema.PROCESSLIST WHERE "+where, args...)
	if err != nil {
		return 0, err
	}
	for _, s := range sessions {
		if err := c.kill(s.number("ID")); err != nil {
			return 0, err
		}
	}
	return len(sessions), nil
}
