package agent

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
)

// A tableRights has, for each table, its privileges as GRANT lists them.
type tableRights map[table][]string

func (r tableRights) add(database, name, privilege, column string) {
	if column != "" {
		// The server ignores the case of a column's name.
		privilege += " (" + identifier(strings.ToLower(column)) + ")"
	}
	t := table{database: database, name: name}
	r[t] = append(r[t], privilege)
}

func (r tableRights) tables() []table {
	return slices.SortedFunc(maps.Keys(r), func(a, b table) int { return strings.Compare(a.quoted(), b.quoted()) })
}

func tablePrivileges(g protocol.TableGrant) []string {
	read, write, own := []string{"SELECT", "SHOW VIEW"}, []string{"INSERT", "UPDATE", "DELETE"}, []string{"CREATE", "DROP", "ALTER", "INDEX", "REFERENCES", "TRIGGER"}
	if len(g.Columns) > 0 {
		read, write, own = []string{"SELECT"}, []string{"INSERT", "UPDATE"}, nil
	}
	switch g.Access {
	case protocol.AccessOwner:
		return slices.Concat(read, write, own)
	case protocol.AccessReadWrite:
		return slices.Concat(read, write)
	}
	return read
}

func wantedTableRights(grants []protocol.TableGrant) tableRights {
	want := tableRights{}
	for _, g := range grants {
		columns := g.Columns
		if len(columns) == 0 {
			columns = []string{""}
		}
		for _, privilege := range tablePrivileges(g) {
			for _, column := range columns {
				want.add(g.Database, g.Table, privilege, column)
			}
		}
	}
	return want
}

func heldTableRights(c conn, user string) (tableRights, error) {
	rows, err := c.rows(`SELECT TABLE_SCHEMA, TABLE_NAME, PRIVILEGE_TYPE, '' AS col FROM information_schema.TABLE_PRIVILEGES WHERE BINARY GRANTEE = ?
		UNION ALL SELECT TABLE_SCHEMA, TABLE_NAME, PRIVILEGE_TYPE, COLUMN_NAME FROM information_schema.COLUMN_PRIVILEGES WHERE BINARY GRANTEE = ?`,
		grantee(user), grantee(user))
	held := tableRights{}
	for _, r := range rows {
		if r["PRIVILEGE_TYPE"] != "USAGE" {
			held.add(r["TABLE_SCHEMA"], r["TABLE_NAME"], r["PRIVILEGE_TYPE"], r["col"])
		}
	}
	return held, err
}

// applyTableGrants returns the tables that do not exist yet, or lack a column.
func applyTableGrants(c conn, u protocol.User) (awaited []string, err error) {
	want := wantedTableRights(u.Tables)
	held, err := heldTableRights(c, u.Name)
	for _, t := range held.tables() {
		if extra := without(held[t], want[t]); extra != "" {
			err = errors.Join(err, c.exec("REVOKE "+extra+" ON "+t.quoted()+" FROM "+account(u.Name)))
		}
	}
	if err != nil {
		return nil, err
	}
	// Again, for revoking a privilege on a table takes it from the columns too.
	if held, err = heldTableRights(c, u.Name); err != nil {
		return nil, err
	}
	for _, t := range want.tables() {
		missing := without(want[t], held[t])
		if missing == "" {
			continue
		}
		if refusal := c.exec("GRANT " + missing + " ON " + t.quoted() + " TO " + account(u.Name)); isError(refusal, errNoSuchTable) || isError(refusal, errNoSuchColumn) {
			awaited = append(awaited, t.database+"."+t.name)
		} else {
			err = errors.Join(err, refusal)
		}
	}
	return awaited, err
}
