package mariadb

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// privilegeAliases are other names that the server takes.
var privilegeAliases = map[string]string{
	"REPLICATION CLIENT": "BINLOG MONITOR", "REPLICATION REPLICA": mariadbpod.PrivilegeReadLog, "REPLICA MONITOR": "SLAVE MONITOR",
	"ALL PRIVILEGES": "ALL", "REPLICATION REPLICA ADMIN": "REPLICATION SLAVE ADMIN",
}

var refusedPrivileges = map[string]string{
	"ALL":                      "it includes writing on a replica and changing replication",
	"SUPER":                    "it could change replication, and turn off what keeps acknowledged writes",
	"READ_ONLY ADMIN":          "it could write on a replica",
	"CONNECTION ADMIN":         "it could release another session's commit that no replica has",
	"BINLOG ADMIN":             "it could write without the binary log, so the replicas would miss those writes",
	"BINLOG REPLAY":            "it could falsify the positions that a failover relies on",
	"REPLICATION MASTER ADMIN": "it could stop commits from waiting for a replica",
	"REPLICATION SLAVE ADMIN":  "it could stop or redirect a replica",
	"FILE":                     "it could fill or read the member's files",
	"SHUTDOWN":                 "a shutdown releases commits that no replica has",
	"SET USER":                 "it could act as the superuser; admin has it",
}

// globalPrivilege returns the server's own name for one.
func globalPrivilege(written string) (string, error) {
	name := strings.ToUpper(strings.Join(strings.Fields(written), " "))
	if alias, ok := privilegeAliases[name]; ok {
		name = alias
	}
	if reason := refusedPrivileges[name]; reason != "" {
		return "", fmt.Errorf("%s: remove it", reason)
	}
	if known := mariadbpod.GlobalPrivileges(); !slices.Contains(known, name) {
		return "", errors.New("write one of " + strings.Join(known, ", "))
	}
	return name, nil
}
