package agent

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"holdfast.dev/holdfast/internal/engine/mariadb/binlog/binlogarchive"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/replication/archive"
)

// storageOption matches the options that say how data is stored and indexed.
// The others are limits and habits for clients, and a replay must have none.
var storageOption = regexp.MustCompile(`(?m)^([a-z]+_)?(innodb_|aria_|ft_|lower_case_table_names=|old_mode=|plugin_load_add="(provider|type)_).*$`)

// replayOptions returns the option file of a server that replays.
func replayOptions(options string) string {
	return "[mariadbd]\n" + strings.Join(storageOption.FindAllString(options, -1), "\n") + "\n"
}

func (j replayJob) flags(options string) []string {
	flags := []string{
		"--defaults-file=" + options, "--datadir=" + j.dir, "--socket=" + socket,
		"--pid-file=" + mariadbpod.RunDir + "/mysqld.pid", "--tmpdir=" + filepath.Join(mariadbpod.VolumeDir, scratchDir),
		"--skip-networking", "--skip-ssl", "--skip-slave-start", "--event-scheduler=OFF",
		// A restore that is interrupted starts again from nothing.
		"--skip-log-bin", "--innodb-flush-log-at-trx-commit=0",

		// The server takes whatever a primary can, under any config and in any session.
		"--innodb-strict-mode=OFF", "--innodb-force-primary-key=OFF", "--innodb-default-row-format=DYNAMIC",
		"--loose-innodb-read-only-compressed=OFF", "--system-versioning-alter-history=KEEP",
		// An account may name any of these. The server passes over one that the image lacks.
		"--plugin-load-add=auth_ed25519;auth_parsec;auth_pam",
		"--max-allowed-packet=1G", "--max-heap-table-size=1T",
		// The destination may be slow.
		"--wait-timeout=31536000", "--net-read-timeout=31536000",
	}
	if theirs, ok := j.plan.Backup.Settings[binlogarchive.SettingOldMode]; ok {
		flags = append(flags, "--old-mode="+theirs)
	}
	return flags
}

// BackupSettings implements shell.Driver.
func (*Agent) BackupSettings(ctx context.Context) (map[string]string, error) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	c, err := connect(ctx, false)
	if err != nil {
		return nil, err
	}
	var nameCase, oldMode string
	if err := c.db.QueryRowContext(ctx, "SELECT @@global.lower_case_table_names, @@global.old_mode").Scan(&nameCase, &oldMode); err != nil {
		return nil, fmt.Errorf("cannot read the server's settings: %w", err)
	}
	return map[string]string{binlogarchive.SettingLowerCaseTableNames: nameCase, binlogarchive.SettingOldMode: oldMode}, nil
}

// checkNameCase refuses a restore in which tables would be there and not be found.
func checkNameCase(options string, backup archive.Manifest) error {
	ours := "0"
	if strings.Contains(options, "\nlower_case_table_names=\"1\"\n") {
		ours = "1"
	}
	if theirs := backup.Settings[binlogarchive.SettingLowerCaseTableNames]; theirs != "" && theirs != ours {
		return fmt.Errorf("backup %s has its names stored with lower_case_table_names: %s, so write that in config", backup.Name, theirs)
	}
	return nil
}
