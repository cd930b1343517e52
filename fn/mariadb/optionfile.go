package mariadb

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

const mebibyte = 1 << 20

// options are what the owner has put in the option file.
type options struct {
	// Settings are by name in lower case, with underscores.
	Settings map[string]string `json:"settings,omitempty"`
}

// splitSettings takes out those that the agents set on running servers. They are
// in no file, so a bad one cannot keep a server from starting.
func splitSettings(settings map[string]string, tlsRequired bool, disk int64) (file options, live map[string]string) {
	file.Settings = map[string]string{}
	live = map[string]string{
		// Logs are purged whole, so they must be small beside the disk.
		"max_binlog_size": mebibytes(min(max(disk/32, mebibyte), 1024*mebibyte)),
		requireTLS:        onOff(tlsRequired),
	}
	for name, value := range settings {
		if mariadbpod.IsLive(name) {
			live[name] = value
		} else {
			file.Settings[name] = value
		}
	}
	return file, live
}

// file returns the option file of a member with the given bytes of memory.
// The agent passes the settings that the guarantees rest on as arguments.
func (o options) file(memory int64) string {
	settings := map[string]string{
		"character_set_server":    "utf8mb4",
		"innodb_buffer_pool_size": mebibytes(bufferPool(memory)),
		// Until the agent has its orders.
		requireTLS: "ON",
		// The statements that set accounts would reach the pod's log, with their hashes.
		"log_slow_slave_statements": "OFF",
		// Keeps the member's private keys from LOAD_FILE.
		"secure_file_priv":       mariadbpod.TempDir,
		"slave_parallel_threads": "4",
	}

	// The owner's come last, where they win also under another spelling.
	var b strings.Builder
	b.WriteString("[mariadbd]\n")
	maps.DeleteFunc(settings, func(name, _ string) bool { _, ok := o.Settings[name]; return ok })
	for _, block := range []map[string]string{settings, o.Settings} {
		for _, name := range slices.Sorted(maps.Keys(block)) {
			b.WriteString(lines(name, block[name]))
		}
	}
	return b.String() + o.auditExemption()
}

// auditExemption keeps the agent's own statements, many a second, out of the audit trail.
func (o options) auditExemption() string {
	const exempt = "server_audit_excl_users"
	own := func(name string) string { return cmp.Or(o.Settings[name], o.Settings["loose_"+name]) }
	if !strings.Contains(o.Settings[mariadbpod.SettingPlugins], "server_audit") || own("server_audit_incl_users") != "" {
		return ""
	}
	return lines(exempt, strings.TrimSuffix(mariadbpod.Superuser+","+own(exempt), ","))
}

// bufferPool leaves 256 MiB for the server and the agent, and three tenths of
// the rest for connections.
func bufferPool(memory int64) int64 {
	const step = 8 * mebibyte
	return max((memory-256*mebibyte)/10*7/step*step, 32*mebibyte)
}

func mebibytes(n int64) string { return strconv.FormatInt(n/mebibyte, 10) + "M" }

func onOff(on bool) string {
	if on {
		return "ON"
	}
	return "OFF"
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// quote keeps a value on its line, and a # in it from starting a comment.
func quote(value string) string { return `"` + escapes.Replace(value) + `"` }
