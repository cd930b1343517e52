package pod

// Settings that the agent carries out itself.
const (
	// SettingInitConnect runs for clients, after the agent's own.
	SettingInitConnect = "init_connect"
	// SettingEvents can only be OFF. Without it, events run on the primary.
	SettingEvents = "event_scheduler"
	// SettingLogAge is in seconds. A log that is not archived yet outlives it.
	SettingLogAge = "binlog_expire_logs_seconds"
)

// SettingPlugins has a line of the option file for each plugin.
const SettingPlugins = "plugin_load_add"

// IsAgents reports whether a setting is one that the agent carries out itself.
func IsAgents(name string) bool {
	return name == SettingInitConnect || name == SettingEvents || name == SettingLogAge
}

// IsLive reports whether a server variable is set on running members, so that
// changing it restarts nothing. Each is dynamic in every supported version.
// The list is fixed: a name that moved in or out of it would change the
// revision of every claim that sets it, and restart its members.
func IsLive(name string) bool {
	switch name {
	case "aria_sort_buffer_size", "bulk_insert_buffer_size", "connect_timeout", "default_week_format",
		"div_precision_increment", "eq_range_index_dive_limit", "general_log", "group_concat_max_len",
		"idle_readonly_transaction_timeout", "idle_transaction_timeout", "idle_write_transaction_timeout",
		"in_predicate_conversion_threshold", "innodb_adaptive_flushing", "innodb_adaptive_flushing_lwm",
		"innodb_adaptive_hash_index", "innodb_autoextend_increment", "innodb_buffer_pool_dump_pct",
		"innodb_deadlock_detect", "innodb_flush_neighbors", "innodb_flushing_avg_loops", "innodb_io_capacity",
		"innodb_io_capacity_max", "innodb_lock_wait_timeout", "innodb_lru_scan_depth",
		"innodb_max_dirty_pages_pct", "innodb_max_dirty_pages_pct_lwm", "innodb_max_purge_lag",
		"innodb_max_purge_lag_delay", "innodb_old_blocks_pct", "innodb_old_blocks_time",
		"innodb_online_alter_log_max_size", "innodb_print_all_deadlocks", "innodb_purge_batch_size",
		"innodb_random_read_ahead", "innodb_read_ahead_threshold", "innodb_stats_auto_recalc",
		"innodb_stats_on_metadata", "innodb_stats_persistent", "innodb_stats_persistent_sample_pages",
		"innodb_status_output", "innodb_status_output_locks", "innodb_strict_mode", "interactive_timeout",
		"join_buffer_size", "join_buffer_space_limit", "join_cache_level", "local_infile", "lock_wait_timeout",
		"log_queries_not_using_indexes", "log_slow_admin_statements", "log_slow_rate_limit",
		"log_slow_verbosity", "log_warnings", "long_query_time", "max_allowed_packet", "max_binlog_size",
		"max_connect_errors", "max_connections", "max_error_count", "max_heap_table_size",
		"max_length_for_sort_data", "max_prepared_stmt_count", "max_recursive_iterations", "max_seeks_for_key",
		"max_sort_length", "max_sp_recursion_depth", "max_statement_time", "min_examined_row_limit",
		"mrr_buffer_size", "net_read_timeout", "net_retry_count", "net_write_timeout", "optimizer_prune_level",
		"optimizer_search_depth", "optimizer_use_condition_selectivity", "read_buffer_size",
		"read_rnd_buffer_size", "require_secure_transport", "slow_query_log", "sort_buffer_size", "sql_mode",
		"table_definition_cache", "table_open_cache", "thread_cache_size", "tmp_disk_table_size",
		"tmp_table_size", "use_stat_tables", "userstat", "wait_timeout":
		return true
	}
	return IsAgents(name)
}
