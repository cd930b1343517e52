package agent

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"holdfast.dev/holdfast/internal/replication/archive"
)

// Drill restores the latest backup and its WAL on the pod's own volume, and checks every table and B-tree.
func Drill(ctx context.Context, log *slog.Logger, name string) error {
	a, err := newAgent(ctx, log, name)
	if err != nil {
		return err
	}
	return a.Drill(ctx, func(ctx context.Context, plan *archive.RestorePlan) error { return a.restore(ctx, plan, amcheck) })
}

func amcheck(ctx context.Context) error {
	// An app's own defaults for its database must not cut the check short.
	const options = "-c statement_timeout=0 -c default_transaction_read_only=off"
	var findings strings.Builder
	err := tools.Run(ctx, nil, &findings, "env", "PGOPTIONS="+options, "pg_amcheck", "--all", "--install-missing")
	if first, _, _ := strings.Cut(findings.String(), ":\n"); err != nil && first != "" {
		return fmt.Errorf("pg_amcheck finds damage in the %s", first)
	}
	return err
}
