package mariadb

// These tables name the settings that Holdfast restricts. A name that ends in * stands
// for every other name with that prefix.

// pinned settings can have only the values listed, which Holdfast gives them anyway.
var pinned = []struct {
	reason string
	values map[string]string
}{
	{"a crash or a power cut could lose acknowledged writes", map[string]string{
		"sync_binlog": "on", "sync_frm": "on", "innodb_flush_log_at_trx_commit": "on 3", "innodb_doublewrite": "on",
		"debug*": "off", "safe_mode": "", "tc_heuristic_recover": "off",
	}},
	{"only InnoDB keeps acknowledged writes through a crash", map[string]string{
		"default_storage_engine": "innodb", "storage_engine": "innodb", "enforce_storage_engine": "innodb",
		"innodb": "on force", "ignore_builtin_innodb": "off",
	}},
	{"Holdfast opens the primary for writes, and keeps the replicas closed", map[string]string{
		"read_only": "off", "transaction_read_only": "off", "innodb_read_only": "off", "innodb_force_recovery": "off",
	}},
	{"replicas and restores need every change in the binary log, as rows", map[string]string{
		"binlog_format": "row", "log_slave_updates": "on", "log_short_format": "off", "flashback": "off", "skip_replication": "off",
		"binlog_alter_two_phase": "off", "replicate_events_marked_for_skip": "replicate", "replicate_same_server_id": "off",
		"binlog_do_db": "", "binlog_ignore_db": "", "replicate_*": "",
	}},
	{"backups could not read the binary log", map[string]string{"binlog_checksum": "crc32", "log_bin_compress": "off", "encrypt_binlog": "off"}},
	{"a session could falsify the times that a restore relies on", map[string]string{"secure_timestamp": "replication"}},
	{"only a superuser could make triggers and functions, and no account is one", map[string]string{"log_bin_trust_function_creators": "on"}},
	{"a failover relies on one strict sequence of GTIDs", map[string]string{
		"gtid_strict_mode": "on", "gtid_domain_id": "off", "gtid_ignore_duplicates": "off",
	}},
	{"a commit could be acknowledged before any replica has it; use spec.durability to allow that", map[string]string{
		"rpl_semi_sync_master_enabled": "on", "rpl_semi_sync_slave_enabled": "on", "rpl_semi_sync_master_wait_point": "after_sync",
		"rpl_semi_sync_master_wait_no_slave": "on", "rpl_semi_sync_master_timeout": "1000000000000", "rpl_*": "",
	}},
	{"a replica could differ from the primary, or be too slow to replace it", map[string]string{
		"slave_exec_mode": "strict", "slave_skip_errors": "off", "slave_run_triggers_for_rbr": "no", "read_binlog_speed_limit": "off",
		"slave_ddl_exec_mode": "idempotent", "slave_max_allowed_packet": "1g 1024m 1073741824", "slave_max_statement_time": "off",
		"slave_type_conversions": "", "init_slave": "", "init_rpl_role": "master",
	}},
	{"it affects replication, and is not known to be safe with Holdfast's", map[string]string{"binlog*": "", "gtid_*": "", "master_*": "", "slave_*": ""}},
	{"it would run on each member separately, and they would differ; run its statements once, as admin", map[string]string{"init_file": ""}},
	{"Galera cannot run beside Holdfast's replication", map[string]string{"wsrep_on": "off", "wsrep_new_cluster": "off"}},
	{"clients and replicas come over the pod's network; networkPolicy.allowFrom limits who may", map[string]string{
		"bind_address": "0.0.0.0 * :: 0.0.0.0,:: ::,0.0.0.0", "skip_networking": "off",
	}},
	{"the Services lead to port 3306; service.port is the one that clients see", map[string]string{"port": "3306"}},
	{"replicas attach at the extra port", map[string]string{"extra_port": "3307", "extra_max_connections": "64"}},
	{"anyone could log in, or pass for another host", map[string]string{"skip_grant_tables": "off", "proxy_protocol_networks": "", "secure_auth": "on"}},
	{"the replicas and the listed users could be locked out", map[string]string{
		"default_password_lifetime": "off", "max_password_errors": "4294967295", "old_passwords": "off", "unix_socket": "on force", "skip_name_resolve": "on",
	}},
	{"the certificate comes from spec.tls, where secretName can name your own", map[string]string{"ssl": "on", "ssl_*": ""}},
	{"a member has no syslog, so the audit trail would be lost; the file reaches the pod's log", map[string]string{"server_audit_output_type": "file"}},
	{"the server would not start as a member", map[string]string{
		"bootstrap": "", "chroot": "", "defaults_*": "", "no_defaults": "", "print_defaults": "", "help": "", "verbose": "", "version": "", "gdb": "off",
	}},
}

// ignored settings are accepted with any value, and have no effect. They adapt a
// server to its host, and a client sees no difference.
var ignored = []struct {
	reason string
	names  []string
}{
	{"Holdfast lays out the member's files", []string{
		"aria_log_dir_path", "basedir", "character_sets_dir", "datadir", "des_key_file", "general_log_file", "ignore_db_dirs",
		"innodb_buffer_pool_filename", "innodb_data_file_path", "innodb_data_home_dir", "innodb_log_group_home_dir",
		"innodb_temp_data_file_path", "innodb_tmpdir", "innodb_undo_directory", "language", "lc_messages_dir", "log_basename",
		"log_bin", "log_bin_index", "log_ddl_recovery", "log_isam", "log_tc*", "master_info_file", "pid_file", "plugin_dir",
		"secure_file_priv", "slave_load_tmpdir", "socket", "tmpdir", "user",
	}},
	{"these logs go to the pod's log", []string{"log_error", "log_slow_query_file", "server_audit_file_path", "slow_query_log_file"}},
	{"Holdfast sets up replication", []string{
		"master_retry_count", "relay_log", "relay_log_*", "report_*", "rpl_semi_sync_slave_delay_master", "rpl_semi_sync_slave_kill_conn_timeout",
		"server_id", "skip_slave_start", "slave_connections_needed_for_purge", "slave_net_timeout", "wsrep_*",
	}},
	{"binary logs may take a quarter of the volume", []string{"binlog_space_limit", "max_binlog_total_size"}},
	{"the server resolves no host names", []string{"host_cache_size", "skip_host_cache"}},
}

// harmless lists full names that look like one of those above.
var harmless = []string{
	// The start of another name. A full name is never read as a short one.
	"general_log", "lc_messages", "log_slow_query", "old", "server_audit", "slow_query_log",
	// One of a family.
	"binlog_annotate_row_events", "binlog_cache_size", "binlog_commit_wait_count", "binlog_commit_wait_usec",
	"binlog_direct_non_transactional_updates", "binlog_file_cache_size", "binlog_optimize_thread_scheduling", "binlog_row_event_max_size",
	"binlog_gtid_index", "binlog_gtid_index_page_size", "binlog_gtid_index_span_min", "binlog_large_commit_threshold",
	"binlog_row_image", "binlog_row_metadata", "binlog_stmt_cache_size", "gtid_cleanup_batch_size", "master_verify_checksum",
	"replicate_annotate_row_events", "slave_compressed_protocol", "slave_domain_parallel_threads", "slave_parallel_max_queued",
	"slave_parallel_mode", "slave_parallel_threads", "slave_parallel_workers", "slave_sql_verify_checksum",
	"rpl_semi_sync_master_trace_level", "rpl_semi_sync_slave_trace_level", "slave_transaction_retry_errors",
	"slave_transaction_retries", "slave_transaction_retry_interval", "ssl_cipher",
}

// refusedPlugins are by the start of a library's name.
var refusedPlugins = map[string]string{
	"handlersocket":            "it takes writes at a port of its own, where Holdfast cannot stop a commit from being acknowledged before a replica has it",
	"file_key_management":      "a backup does not hold its keys, and could not be restored; encrypt the volume instead",
	"aws_key_management":       "a backup does not hold its keys, and could not be restored; encrypt the volume instead",
	"hashicorp_key_management": "a backup does not hold its keys, and could not be restored; encrypt the volume instead",
}
