package fn_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatHoldfastDoesAnywayIsAcceptedAndRestartsNothing(t *testing.T) {
	w := running(t, `config: {bind-address: 0.0.0.0, skip-name-resolve: true, default-storage-engine: InnoDB, innodb_flush_log_at_trx_commit: 1,
		sync_binlog: 1, binlog_format: ROW, event_scheduler: "ON", require_secure_transport: true, slow_query_log_file: /var/log/mysql/slow.log,
		slave_connections_needed_for_purge: 0, slave_max_allowed_packet: 1G, gtid_ignore_duplicates: false, max_allowed_packet: 64MB, expire_logs_days: 7, init_connect: SET NAMES utf8mb4}`)
	wantCondition(t, w, "What has no effect is named.", accepted, "True", "pod's log: slow_query_log_file.")
	equal(t, "The members are as they would be without it.", set(running(t, "")).Revision, set(w).Revision)
	live := topology(w).Settings
	equal(t, "The rest is set on the running servers.", []string{"64M", "604800", "SET NAMES utf8mb4"},
		[]string{live["max_allowed_packet"], live["binlog_expire_logs_seconds"], live["init_connect"]})
}

func TestMyCnfIsReadAsTheServerReadsIt(t *testing.T) {
	const file = "back_log = 1\n[client]\nback_log = 2\n[MySQLd] # the server\n; a comment\n  skip-external-locking\nskip-show-database = false\n" +
		"ft_stopword_file = '/mnt/a#b' # why\nskip-large-pages\nlarge-pages = 1\nplugin-load-add = server_audit\nplugin_load = simple_password_check.so\n" +
		"hot.key_buffer_size=1M\nopen_files_limit=9\n[mariadb-10.11]\nback_log = 3\n[mariadb-10.6]\nback_log = 4\n!includedir /etc/mysql/conf.d/\n"
	for name, text := range map[string]string{"Unix": file, "Windows": "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n")} {
		w := running(t, fmt.Sprintf("myCnf: %+q, config: {open-files-limit: 10}", text))
		_, own, _ := strings.Cut(optionFile(w), `slave_parallel_threads="4"`+"\n")
		equal(t, name, `back_log="3"
ft_stopword_file="/mnt/a#b"
hot.key_buffer_size="1M"
large_pages="1"
open_files_limit="10"
plugin_load_add="server_audit"
plugin_load_add="simple_password_check.so"
skip_external_locking
skip_show_database="0"
server_audit_excl_users="mysql"
`, own)
	}
}

func TestEveryRefusalIsListedAtOnce(t *testing.T) {
	w := running(t, "")
	w.Edit(`spec: {myCnf: "[mysqld]\nsync_binlog=0\nskip-log-bin\nbind-address=127.0.0.1\nbinlog_format=MIXED\ndefault-storage-engine=MyISAM\nread_only\nplugin_load_add=handlersocket",
		users: [{name: cdc, privileges: [SUPER, REPLICATION CLIENT]}]}`)
	wantCondition(t, w, "Each has its line and its reason.", accepted, "False SpecRefused",
		"line 2 (sync_binlog): a crash or a power cut could lose acknowledged writes: write 1", "line 3", "line 4", "line 5", "line 6", "line 7", "line 8", "privileges[SUPER]")
	equal(t, "What stays is said once.", 1, strings.Count(w.Condition(accepted), "Until then"))
	equal(t, "The user has the rest.", []string{"BINLOG MONITOR"}, topology(w).Accounts[2].Privileges)
}

func TestAnyUserGetsASecretOfItsOwn(t *testing.T) {
	w := running(t, `users: [{name: a_b}, {name: "Zoë@Shop"}, {name: "用户"}, {name: Admin, secretSuffix: second}]`)
	w.Edit(`spec: {users: [{name: a-b}, {name: a_b}, {name: "Zoë@Shop"}, {name: "用户"}, {name: Admin, secretSuffix: second}]}`)
	wantCondition(t, w, "The newcomer is refused, wherever it stands.", accepted, "False SpecRefused", `spec.users[a-b]`, "secretSuffix")
	var got []string
	for _, a := range topology(w).Accounts[2:] {
		_, suffix, _ := strings.Cut(a.SecretName, "-user-")
		got = append(got, a.Name+" "+suffix)
	}
	equal(t, "These names must never change.", []string{"a_b a-b", "Zoë@Shop zo-shop-55735ea7a8", "用户 3ff564cde9", "Admin second"}, got)
}

func TestALongNameIsTakenUnlessItsGrantWouldReachAnother(t *testing.T) {
	rest := strings.Repeat("c", 59)
	w := running(t, "databases: [{name: a_b_"+rest+"}, {name: axbx"+rest+"}]")
	wantCondition(t, w, "There is room to escape the first underscore.", accepted, "True")
	w.Edit("spec: {databases: [{name: a_b_" + rest + "}, {name: a_bx" + rest + "}]}")
	wantCondition(t, w, "There is none for the second.", accepted, "False SpecRefused", "shorten the name")
}

func TestARefusedPluginLeavesThoseThatRun(t *testing.T) {
	w := running(t, `myCnf: "plugin_load_add=server_audit"`)
	before := set(w).Revision
	for _, refused := range []string{"plugin_load_add", "plugin-load"} {
		w.Edit(`spec: {myCnf: "` + refused + `=file_key_management\nplugin_load_add=server_audit"}`)
		w.Reconcile()
		equal(t, "Nothing restarts, however often it is rendered.", before, set(w).Revision)
	}
}

func TestOnlyASettingsLastValueIsJudged(t *testing.T) {
	w := running(t, `myCnf: "bind-address=127.0.0.1\nsync_binlog=0\nsync-binlog=1\n[mysqdl]\nback_log=1\n[mysqldump]\nquick", config: {bind_address: 0.0.0.0}`)
	wantCondition(t, w, "A group that looks mistyped is named.", accepted, "True", "groups of myCnf: [mysqdl].")
}

func TestTheOwnersExemptionsFromTheAuditStay(t *testing.T) {
	w := running(t, `myCnf: "plugin_load_add=server_audit\nloose-server-audit-excl-users=probe"`)
	equal(t, "The last line counts.", true, strings.HasSuffix(optionFile(w), `server_audit_excl_users="mysql,probe"`+"\n"))
}
