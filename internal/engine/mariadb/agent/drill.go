package agent

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"holdfast.dev/holdfast/apis/wellknown"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/replication/archive"
)

// Drill restores the latest backup and its binary logs on the pod's own volume, and checks every table.
func Drill(ctx context.Context, log *slog.Logger, name string) error {
	a, err := open(log, name, mariadbpod.VolumeDir, wellknown.MemberTLSDir)
	if err != nil {
		return err
	}
	return a.Drill(ctx, func(ctx context.Context, plan *archive.RestorePlan) error {
		if _, err := a.Restore(ctx, plan); err != nil {
			return err
		}
		options, err := os.ReadFile(optionFile)
		if err != nil {
			return err
		}
		return runPrivately(ctx, a.Volume.Staging(), string(options), nil, checkTables)
	})
}

// checkTables has the server read every page and index.
func checkTables(c conn) error {
	tables, err := c.rows("SELECT TABLE_SCHEMA AS db, TABLE_NAME AS name FROM information_schema.TABLES " +
		"WHERE TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') AND TABLE_SCHEMA <> 'performance_schema'")
	if err != nil {
		return err
	}
	for _, t := range tables {
		findings, err := c.rows("CHECK TABLE " + identifier(t["db"]) + "." + identifier(t["name"]))
		if err != nil {
			return fmt.Errorf("cannot check the table %s.%s: %w", t["db"], t["name"], err)
		}
		for _, f := range findings {
			if strings.EqualFold(f["Msg_type"], "error") {
				return fmt.Errorf("the table %s is damaged: %s", f["Table"], f["Msg_text"])
			}
		}
	}
	return nil
}
