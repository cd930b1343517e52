package agent

import (
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"time"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
)

// reload is the privilege that FLUSH needs. A user has it on the primary
// alone, and so it is never logged: a replica logs a FLUSH although it is
// read-only, and has then diverged.
const reload = mariadbpod.PrivilegeReload

// reloadBit is its place in an account's access.
const reloadBit = 1 << 6

// managedUsers is a condition on User and Host.
const managedUsers = "Host = '%' AND User IN (SELECT User FROM mysql.roles_mapping WHERE Host = '%' AND Role = '" + managedRole + "')"

func reloadGrant(user string) string {
	return "SET STATEMENT sql_log_bin = 0 FOR GRANT " + reload + " ON *.* TO " + account(user)
}

// grantReload comes before clients do, for a session has the global privileges
// that it logged in with. A user that does not exist yet gets it when it is made.
func grantReload(c conn, accounts *protocol.Accounts) error {
	if accounts == nil {
		return nil
	}
	for _, u := range accounts.Users {
		if !mayReload(u) {
			continue
		}
		if err := c.exec(reloadGrant(u.Name)); err != nil && !isError(err, errNoSuchUser) {
			return err
		}
	}
	return nil
}

// revokeReload is for a replica. It also covers the users and roles to whom an
// admin has passed the privilege on, in a statement that is logged.
func revokeReload(c conn) error {
	holders, err := c.rows(`SELECT User, Host FROM mysql.global_priv WHERE CAST(JSON_VALUE(Priv, '$.access') AS UNSIGNED) & ?
		AND Host <> 'localhost'`, reloadBit)
	for _, h := range holders {
		grantee := identifier(h["User"])
		if isRole := h["Host"] == ""; !isRole {
			grantee += "@" + identifier(h["Host"])
		}
		err = errors.Join(err, c.exec("REVOKE "+reload+" ON *.* FROM "+grantee))
	}
	return err
}

// endLockedSessions disconnects those who could not log in again. A session shows
// only its user's name, so every account of that name on the network must be locked.
func endLockedSessions(c conn) error {
	locked, err := c.rows(`SELECT User FROM mysql.global_priv WHERE Host <> 'localhost' GROUP BY User
		HAVING MIN(COALESCE(JSON_VALUE(Priv, '$.account_locked'), '') IN ('1', 'true'))`)
	if err != nil {
		return err
	}
	var users []any
	for _, r := range locked {
		users = append(users, r["User"])
	}
	if len(users) == 0 {
		return nil
	}
	_, err = c.disconnect(ownSession+" AND BINARY USER IN (?"+strings.Repeat(", ?", len(users)-1)+")", users...)
	return err
}

// ownSession spares whoever runs one of a user's routines or events. Such a
// session shows the definer's name, and the definer's host for an address.
const ownSession = "HOST REGEXP '^[0-9a-f.:]+:[0-9]+$'"

type right struct{ user, database, privilege string }

// revocations follows the rights of managed users. A session keeps those that it
// had on the server and in its current database, so it must end when its user loses one.
type revocations struct {
	// held are the rights at the last look.
	held   map[right]bool
	recent map[string]revocation
}

// A revocation is pursued for a while, since a session that is in another's
// routine does not show its own user.
type revocation struct {
	lastSession uint64
	until       time.Time
}

func (v *revocations) endSessions(c conn) error {
	if err := v.look(c); err != nil {
		return err
	}
	for user, r := range v.recent {
		if _, err := c.disconnect(ownSession+" AND BINARY USER = ? AND ID <= ?", user, r.lastSession); err != nil {
			return err
		}
		if time.Now().After(r.until) {
			delete(v.recent, user)
		}
	}
	return nil
}

func (v *revocations) look(c conn) error {
	const pursuit = time.Hour
	grants, err := c.rows("SELECT * FROM mysql.db WHERE " + managedUsers)
	if err != nil {
		return err
	}
	now := map[right]bool{}
	for _, r := range grants {
		for column, value := range r {
			if strings.HasSuffix(column, "_priv") && value == "Y" {
				now[right{user: r["User"], database: r["Db"], privilege: column}] = true
			}
		}
	}
	accounts, err := c.rows("SELECT User, JSON_VALUE(Priv, '$.access') AS access FROM mysql.global_priv WHERE " + managedUsers)
	if err != nil {
		return err
	}
	for _, r := range accounts {
		// Every change of role takes reload from someone, and disconnects clients anyway.
		for access := r.number("access") &^ reloadBit; access != 0; access &= access - 1 {
			now[right{user: r["User"], privilege: strconv.Itoa(bits.TrailingZeros64(access))}] = true
		}
	}
	for r := range v.held {
		if now[r] {
			continue
		}
		var last uint64
		if err := c.db.QueryRowContext(c.ctx, "SELECT MAX(ID) FROM information_schema.PROCESSLIST").Scan(&last); err != nil {
			return fmt.Errorf("cannot list the sessions: %w", err)
		}
		v.recent[r.user] = revocation{lastSession: last, until: time.Now().Add(pursuit)}
	}
	v.held = now
	return nil
}
