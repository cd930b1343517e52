package agent

import (
	"maps"
	"slices"
	"strings"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
)

// showRoutines is new in 11.3. Without it, GRANT ALL on a database is beyond an admin.
const showRoutines = "SHOW CREATE ROUTINE"

// ownerExtras returns what this server has, and an owner needs, beyond the oldest one's.
func ownerExtras(c conn) ([]string, error) {
	known, err := c.rows("SHOW PRIVILEGES")
	if slices.ContainsFunc(known, func(r row) bool { return strings.EqualFold(r["Privilege"], showRoutines) }) {
		return []string{showRoutines}, err
	}
	return nil, err
}

// globalPrivileges checks the orders again, since a topology need not come from a claim.
func globalPrivileges(u protocol.User, extras []string) []string {
	allowed := mariadbpod.GlobalPrivileges()
	if u.Admin {
		// SET USER lets a dump keep its definers.
		return slices.Concat(allowed, extras, []string{"SET USER"})
	}
	return slices.DeleteFunc(allowed, func(p string) bool { return !slices.Contains(u.Privileges, p) })
}

func mayReload(u protocol.User) bool { return slices.Contains(globalPrivileges(u, nil), reload) }

func account(user string) string { return identifier(user) + "@'%'" }

// grantee is a user as information_schema has it.
func grantee(user string) string { return "'" + user + "'@'%'" }

func applyPrivileges(c conn, u protocol.User, extras []string) error {
	held, err := c.rows(`SELECT TABLE_SCHEMA AS pattern, PRIVILEGE_TYPE AS name FROM information_schema.SCHEMA_PRIVILEGES WHERE BINARY GRANTEE = ?
		UNION ALL SELECT '', PRIVILEGE_TYPE FROM information_schema.USER_PRIVILEGES WHERE BINARY GRANTEE = ?`, grantee(u.Name), grantee(u.Name))
	if err != nil {
		return err
	}
	return c.run(grantStatements(u, held, extras)...)
}

// grantStatements turn the privileges held on the server and on databases into those wanted.
func grantStatements(u protocol.User, held []row, extras []string) []string {
	const global = ""
	want, have := map[string][]string{global: globalPrivileges(u, extras)}, map[string][]string{}
	for database, access := range u.Grants {
		privileges := mariadbpod.DatabasePrivileges(access)
		if access == protocol.AccessOwner {
			privileges = append(privileges, extras...)
		}
		if pattern := mariadbpod.GrantPattern(database); pattern != global {
			want[pattern] = privileges
		}
	}
	for _, r := range held {
		if r["name"] != "USAGE" {
			have[r["pattern"]] = append(have[r["pattern"]], r["name"])
		}
	}

	var out []string
	if mayReload(u) && !slices.Contains(have[global], reload) {
		out, have[global] = append(out, reloadGrant(u.Name)), append(have[global], reload)
	}
	on := func(pattern string) string {
		if pattern == global {
			return " ON *.* "
		}
		return " ON " + identifier(pattern) + ".* "
	}
	for _, p := range slices.Sorted(maps.Keys(want)) {
		if missing := without(want[p], have[p]); missing != "" {
			statement := "GRANT " + missing + on(p) + "TO " + account(u.Name)
			if p == global && u.Admin {
				statement += " WITH GRANT OPTION"
			}
			out = append(out, statement)
		}
	}
	for _, p := range slices.Sorted(maps.Keys(have)) {
		if extra := without(have[p], want[p]); extra != "" {
			out = append(out, "REVOKE "+extra+on(p)+"FROM "+account(u.Name))
		}
	}
	return out
}

// without lists the privileges that are in all and not in some.
func without(all, some []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(all), func(p string) bool { return slices.Contains(some, p) }), ", ")
}

// closeReplicasToRoot is for routines from a dump. Many are defined by root, and
// one that a client calls on a replica must not write there.
func closeReplicasToRoot(c conn) error {
	const bypass = "READ_ONLY ADMIN"
	held, err := c.rows("SELECT 1 FROM information_schema.USER_PRIVILEGES WHERE BINARY GRANTEE = ? AND PRIVILEGE_TYPE = ?", "'root'@'localhost'", bypass)
	if len(held) == 0 {
		return err
	}
	return c.exec("REVOKE " + bypass + " ON *.* FROM root@localhost")
}
