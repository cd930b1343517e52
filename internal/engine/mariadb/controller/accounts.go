package controller

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

func wantedAccounts(ctx context.Context, p v1alpha1.MariaDBTopologyParameters, c *topology.Cluster) (*wire.Accounts, error) {
	out := &wire.Accounts{}
	for _, d := range p.Databases {
		out.Databases = append(out.Databases, wire.Database(d))
	}
	for _, a := range p.Accounts {
		data, err := c.Secret(ctx, a.SecretName)
		if err != nil {
			return nil, err
		}
		u := wantedUser(a)
		if password := data[corev1.BasicAuthPasswordKey]; len(password) > 0 {
			u.PasswordHash = wire.HashPassword(password)
		}
		out.Users = append(out.Users, u)
	}
	return out, nil
}

func wantedUser(a v1alpha1.MariaDBAccount) wire.User {
	u := wire.User{Name: a.Name, Admin: a.Admin, Privileges: a.Privileges, Grants: map[string]string{}}
	for _, g := range a.Grants {
		if g.Access != "" {
			u.Grants[g.Database] = string(g.Access)
		}
		for _, t := range g.Tables {
			u.Tables = append(u.Tables, wire.TableGrant{Database: g.Database, Table: t.Name, Access: string(t.Access), Columns: t.Columns})
		}
	}
	if l := a.Limits; l != nil {
		u.Limits = &wire.Limits{ //nolint:gosec // The schema has none below zero.
			Connections: uint64(l.Connections), ConnectionsPerHour: uint64(l.ConnectionsPerHour), QueriesPerHour: uint64(l.QueriesPerHour),
			UpdatesPerHour: uint64(l.UpdatesPerHour), StatementSeconds: uint64(l.StatementSeconds),
		}
	}
	return u
}

// unappliedRights are those that the primary's agent passes over without a word.
func (s Snapshot) unappliedRights() condition.Findings {
	if s.Orders.Accounts == nil {
		return nil
	}
	var out condition.Findings
	add := func(format string, args ...any) {
		out = append(out, condition.Finding{Reason: "AccountRefused", Message: fmt.Sprintf(format, args...)})
	}
	olderAgent := s.Plan != nil && s.primary().Answers && !s.primary().Enforces
	for _, u := range s.Orders.Accounts.Users {
		if olderAgent && (len(u.Tables)+len(u.Privileges) > 0 || u.Limits != nil) {
			add("The primary's agent is too old for the tables, privileges and limits of the user %q. Set the annotation %s%s to a new value.",
				u.Name, wellknown.TokenPrefix, wellknown.ActionRestart)
		}
		for _, p := range u.Privileges {
			if !slices.Contains(mariadbpod.GlobalPrivileges(), p) {
				add("The user %q cannot have the privilege %q: remove it.", u.Name, p)
			}
		}
	}
	return out
}

func (s Snapshot) awaitedTables() string {
	if s.Plan == nil || s.primary().AwaitedTables == "" {
		return ""
	}
	return "Grants wait for these tables, or for their columns: " + s.primary().AwaitedTables + "."
}
