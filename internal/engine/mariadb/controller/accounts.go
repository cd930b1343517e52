package controller

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
)

func wantedAccounts(ctx context.Context, p v1alpha1.MariaDBTopologyParameters, c *topology.Cluster) (*protocol.Accounts, error) {
	out := &protocol.Accounts{}
	for _, d := range p.Databases {
		out.Databases = append(out.Databases, protocol.Database(d))
	}
	for _, a := range p.Accounts {
		data, err := c.Secret(ctx, a.SecretName)
		if err != nil {
			return nil, err
		}
		u := wantedUser(a)
		if password := data[corev1.BasicAuthPasswordKey]; len(password) > 0 {
			u.PasswordHash = protocol.HashPassword(password)
		}
		out.Users = append(out.Users, u)
	}
	return out, nil
}

func wantedUser(a v1alpha1.MariaDBAccount) protocol.User {
	u := protocol.User{Name: a.Name, Admin: a.Admin, Privileges: a.Privileges, Grants: map[string]string{}}
	for _, g := range a.Grants {
		if g.Access != "" {
			u.Grants[g.Database] = string(g.Access)
		}
		for _, t := range g.Tables {
			u.Tables = append(u.Tables, protocol.TableGrant{Database: g.Database, Table: t.Name, Access: string(t.Access), Columns: t.Columns})
		}
	}
	if l := a.Limits; l != nil {
		u.Limits = &protocol.Limits{ //nolint:gosec // The schema has none below zero.
			Connections: uint64(l.Connections), ConnectionsPerHour: uint64(l.ConnectionsPerHour), QueriesPerHour: uint64(l.QueriesPerHour),
			UpdatesPerHour: uint64(l.UpdatesPerHour), StatementSeconds: uint64(l.StatementSeconds),
		}
	}
	return u
}

// unappliedRights are those that the primary's agent passes over without a word.
func (s snapshot) unappliedRights() condition.Findings {
	var out condition.Findings
	olderAgent := s.Plan != nil && s.Primary().Answers && isFirstRelease(s.Primary())
	for _, u := range s.accounts.Users {
		needsNewAgent := len(u.Tables)+len(u.Privileges) > 0 || u.Limits != nil
		if olderAgent && needsNewAgent {
			out.Addf("AccountRefused", "The primary's agent is too old for the tables, privileges and limits of the user %q. Set the annotation %s%s to a new value.",
				u.Name, wellknown.TokenPrefix, wellknown.ActionRestart)
		}
		for _, p := range u.Privileges {
			if !slices.Contains(mariadbpod.GlobalPrivileges(), p) {
				out.Addf("AccountRefused", "The user %q cannot have the privilege %q: remove it.", u.Name, p)
			}
		}
	}
	return out
}

func (s snapshot) awaitedTables() string {
	if s.Plan == nil || s.Primary().AwaitedTables == "" {
		return ""
	}
	return "Grants wait for these tables, or for their columns: " + s.Primary().AwaitedTables + "."
}
