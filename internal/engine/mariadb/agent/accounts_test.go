package agent

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
)

// quoting is a stand-in for a server that refuses every statement, and quotes it
// as it does in a syntax error.
type quoting struct{ driver.Conn }

func (q quoting) Connect(context.Context) (driver.Conn, error) { return q, nil }
func (quoting) Driver() driver.Driver                          { return nil }
func (quoting) Close() error                                   { return nil }

func (quoting) ExecContext(_ context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	for _, arg := range args {
		query = strings.Replace(query, "?", fmt.Sprintf("'%v'", arg.Value), 1)
	}
	return nil, &mysql.MySQLError{Number: 1064, Message: fmt.Sprintf("You have an error in your SQL syntax near '%.80s' at line 1", query)}
}

// The error goes into the claim's status, and the hash has no salt.
func TestARefusedStatementShowsNoPasswordHash(t *testing.T) {
	t.Parallel()
	db := sql.OpenDB(quoting{})
	defer db.Close()
	hash := protocol.HashPassword([]byte("secret"))
	for statement, have := range map[string]storedUser{"CREATE USER": {}, "ALTER USER": {exists: true, hash: "*OLD"}} {
		// After the longer name, the quotation ends inside the hash.
		for _, name := range []string{"a", "reporting_nightly"} {
			got := fmt.Sprint(setPassword(conn{ctx: t.Context(), db: db}, protocol.User{Name: name, PasswordHash: hash}, have, server{}))
			if strings.Contains(got, hash[1:9]) || !strings.HasPrefix(got, statement+": Error 1064") {
				t.Errorf("got %q", got)
			}
		}
	}
}
