package agent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"holdfast.dev/holdfast/internal/agent/redact"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
)

// These roles are marks, with no privileges. Being in the data, they survive
// failovers and the loss of the record.
const (
	// managedRole marks the users that Holdfast keeps.
	managedRole = mariadbpod.SystemAccountPrefix + "managed"
	// tablesRole and limitsRole mark those whose spec has had grants on tables, or
	// limits. Other users keep the ones that were made by hand.
	tablesRole = mariadbpod.SystemAccountPrefix + "tables"
	limitsRole = mariadbpod.SystemAccountPrefix + "limits"
)

// A storedUser is an account as the server has it.
type storedUser struct {
	exists, locked bool
	hash           string
	limits         protocol.Limits
	roles          []string
}

func storedUsers(c conn) (map[string]storedUser, error) {
	rows, err := c.rows(`SELECT User, JSON_VALUE(Priv, '$.authentication_string') AS hash,
		JSON_VALUE(Priv, '$.account_locked') IN ('1', 'true') AS locked,
		JSON_VALUE(Priv, '$.max_user_connections') AS connections, JSON_VALUE(Priv, '$.max_connections') AS logins,
		JSON_VALUE(Priv, '$.max_questions') AS queries, JSON_VALUE(Priv, '$.max_updates') AS updates,
		CEIL(JSON_VALUE(Priv, '$.max_statement_time')) AS seconds,
		(SELECT GROUP_CONCAT(Role) FROM mysql.roles_mapping m WHERE m.User = p.User AND m.Host = p.Host AND Role IN (?, ?, ?)) AS roles
		FROM mysql.global_priv p WHERE Host = '%'`, managedRole, tablesRole, limitsRole)
	users := map[string]storedUser{}
	for _, r := range rows {
		users[r["User"]] = storedUser{
			exists: true, locked: r["locked"] == "1", hash: r["hash"], roles: strings.Split(r["roles"], ","),
			limits: protocol.Limits{
				Connections: r.number("connections"), ConnectionsPerHour: r.number("logins"), QueriesPerHour: r.number("queries"),
				UpdatesPerHour: r.number("updates"), StatementSeconds: r.number("seconds"),
			},
		}
	}
	return users, err
}

// A server is what differs between servers, as far as accounts go.
type server struct {
	// extras are ownerExtras.
	extras []string
	// refusesHashes is true while a plugin checks passwords.
	refusesHashes bool
}

// applyUsers returns the tables that a grant waits for.
func applyUsers(c conn, users []protocol.User) (awaited []string, err error) {
	have, err1 := storedUsers(c)
	extras, err2 := ownerExtras(c)
	checkers, err3 := c.rows("SELECT 1 FROM information_schema.PLUGINS WHERE PLUGIN_TYPE = 'PASSWORD VALIDATION' AND @@strict_password_validation")
	if err := cmp.Or(err1, err2, err3); err != nil {
		return nil, err
	}
	errs := []error{closeReplicasToRoot(c)}
	for _, u := range users {
		if u.PasswordHash != "" {
			tables, err := applyUser(c, u, have[u.Name], server{extras: extras, refusesHashes: len(checkers) > 0})
			awaited, errs = append(awaited, tables...), append(errs, about("user", u.Name, err))
		}
		delete(have, u.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(have)) {
		// Locked, not dropped: views and routines that it defined go on working.
		if slices.Contains(have[name].roles, managedRole) {
			errs = append(errs, about("user", name, c.run("ALTER USER "+account(name)+" ACCOUNT LOCK", "REVOKE "+managedRole+" FROM "+account(name))))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(awaited))), errors.Join(errs...)
}

func applyUser(c conn, u protocol.User, have storedUser, on server) (awaited []string, err error) {
	if err := setPassword(c, u, have, on); err != nil {
		return nil, err
	}
	if err := whileMarked(c, u.Name, have, managedRole, true, func() error { return applyPrivileges(c, u, on.extras) }); err != nil {
		return nil, err
	}
	limitsErr := whileMarked(c, u.Name, have, limitsRole, u.Limits != nil, func() error {
		return setLimits(c, u.Name, *cmp.Or(u.Limits, &protocol.Limits{}), have.limits)
	})
	tablesErr := whileMarked(c, u.Name, have, tablesRole, len(u.Tables) > 0, func() (err error) {
		awaited, err = applyTableGrants(c, u)
		return err
	})
	return awaited, errors.Join(limitsErr, tablesErr)
}

// whileMarked calls apply for as long as it is wanted, and once more to undo it.
func whileMarked(c conn, user string, have storedUser, role string, wanted bool, apply func() error) error {
	marked := slices.Contains(have.roles, role)
	if wanted && !marked {
		if err := c.run("CREATE ROLE IF NOT EXISTS "+role, "GRANT "+role+" TO "+account(user)); err != nil {
			return err
		}
	}
	if !wanted && !marked {
		return nil
	}
	if err := apply(); err != nil || wanted {
		return err
	}
	return c.exec("REVOKE " + role + " FROM " + account(user))
}

// quotedHash finds a password's hash in a statement that the server quotes, and
// may cut short.
var quotedHash = regexp.MustCompile(`\*[0-9A-F]+`)

func setPassword(c conn, u protocol.User, have storedUser, on server) (err error) {
	statement := "CREATE USER ?@'%' IDENTIFIED BY PASSWORD ?"
	if have.exists {
		statement = "ALTER USER ?@'%' IDENTIFIED BY PASSWORD ? ACCOUNT UNLOCK"
	}
	if have.hash == u.PasswordHash && !have.locked {
		return nil
	}
	// No password may reach the binary log, so the check is lifted for this statement.
	if on.refusesHashes {
		defer func() { err = errors.Join(err, c.exec("SET GLOBAL strict_password_validation = ON")) }()
		if err := c.exec("SET GLOBAL strict_password_validation = OFF"); err != nil {
			return err
		}
	}
	if err := c.exec(statement, u.Name, u.PasswordHash); err != nil {
		return errors.New(quotedHash.ReplaceAllString(err.Error(), redact.Hidden))
	}
	return nil
}

func setLimits(c conn, user string, want, have protocol.Limits) error {
	if want == have {
		return nil
	}
	return c.exec(fmt.Sprintf("ALTER USER %s WITH MAX_USER_CONNECTIONS %d MAX_CONNECTIONS_PER_HOUR %d MAX_QUERIES_PER_HOUR %d MAX_UPDATES_PER_HOUR %d MAX_STATEMENT_TIME %d",
		account(user), want.Connections, want.ConnectionsPerHour, want.QueriesPerHour, want.UpdatesPerHour, want.StatementSeconds))
}
