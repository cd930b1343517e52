# For `promtool test rules`. The Go test writes rules.yaml from the PrometheusRule.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
- name: A leader that has gone, or cannot read
  interval: 1m
  input_series:
  - {series: 'holdfast_leader{pod="a"}', values: 1x5 stale}
  - {series: 'holdfast_leader{pod="b"}', values: _x6 1x4 0x10}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastProviderDown", alertstate="firing"})
    eval_time: 10m
    exp_samples: []
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastProviderDown", alertstate="firing"})
    eval_time: 15m
    exp_samples:
    - {labels: '{}', value: 1}
- name: An error that lasts, and not a pause
  interval: 1m
  input_series:
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="a", condition="Synced", reason="ReconcileError"}', values: 1x20}
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="b", condition="Synced", reason="ReconcilePaused"}', values: 1x20}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastReconcileFailing", alertstate="firing"})
    eval_time: 10m
    exp_samples: []
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastReconcileFailing", alertstate="firing"})
    eval_time: 16m
    exp_samples:
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="a"}', value: 1}
- name: A halted update
  interval: 1m
  input_series:
  - {series: 'holdfast_fleet_update_phase{name="a", phase="Halted"}', values: 1x10}
  - {series: 'holdfast_fleet_update_phase{name="b", phase="Running"}', values: 1x10}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastFleetUpdateHalted", alertstate="firing"})
    eval_time: 6m
    exp_samples:
    - {labels: '{name="a"}', value: 1}
- name: An outage across a change of leader, and neither a failover nor a service scaled to zero
  interval: 1m
  input_series:
  - {series: 'holdfast_cluster_ready{kind="MariaDBTopology", namespace="shop", name="a", pod="p"}', values: 0x3 stale}
  - {series: 'holdfast_cluster_ready{kind="MariaDBTopology", namespace="shop", name="a", pod="q"}', values: _x4 0x6}
  - {series: 'holdfast_cluster_members{kind="MariaDBTopology", namespace="shop", name="a"}', values: 3x10}
  - {series: 'holdfast_cluster_ready{kind="MariaDBTopology", namespace="shop", name="b"}', values: 1x4 0 1x5}
  - {series: 'holdfast_cluster_members{kind="MariaDBTopology", namespace="shop", name="b"}', values: 3x10}
  - {series: 'holdfast_cluster_ready{kind="MariaDBTopology", namespace="shop", name="c"}', values: 0x10}
  - {series: 'holdfast_cluster_members{kind="MariaDBTopology", namespace="shop", name="c"}', values: 0x10}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastClusterNotReady", alertstate="firing"})
    eval_time: 4m
    exp_samples: []
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastClusterNotReady", alertstate="firing"})
    eval_time: 6m
    exp_samples:
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="a"}', value: 1}
- name: A member that stays away, and not one that is leaving
  interval: 1m
  input_series:
  - {series: 'holdfast_cluster_members{kind="MariaDBTopology", namespace="shop", name="a"}', values: 3x40}
  - {series: 'holdfast_cluster_ready_members{kind="MariaDBTopology", namespace="shop", name="a"}', values: 2x40}
  - {series: 'holdfast_cluster_members{kind="MariaDBTopology", namespace="shop", name="b"}', values: 3x40}
  - {series: 'holdfast_cluster_ready_members{kind="MariaDBTopology", namespace="shop", name="b"}', values: 4x40}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastMembersMissing", alertstate="firing"})
    eval_time: 20m
    exp_samples: []
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastMembersMissing", alertstate="firing"})
    eval_time: 31m
    exp_samples:
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="a"}', value: 1}
- name: Conditions that last
  interval: 1m
  input_series:
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="a", condition="Degraded", reason="MemberUnhealthy"}', values: 1x20}
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="b", condition="Stalled", reason="Halted"}', values: 1x20}
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="c", condition="Degraded", reason="AcceptedDataLoss"}', values: 1x10 stale}
  - {series: 'holdfast_service_refused{kind="MariaDBClaim", namespace="shop", name="d", reason="SpecRefused"}', values: 1x20}
  - {series: 'holdfast_service_refused{kind="MariaDBClaim", namespace="shop", name="b", reason="RolledBack"}', values: 1x20}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastSpecRefused", alertstate="firing"})
    eval_time: 16m
    exp_samples:
    - {labels: '{kind="MariaDBClaim", namespace="shop", name="d", reason="SpecRefused"}', value: 1}
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastDegraded", alertstate="firing"})
    eval_time: 16m
    exp_samples:
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="a", reason="MemberUnhealthy"}', value: 1}
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastStalled", alertstate="firing"})
    eval_time: 16m
    exp_samples:
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="b", reason="Halted"}', value: 1}
- name: A change that goes from one wait to another, and not a pause
  interval: 1m
  input_series:
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="a", condition="Progressing", reason="Updating"}', values: 1x60 stale}
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="a", condition="Progressing", reason="MemberJoining"}', values: _x61 1x70}
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="b", condition="Progressing", reason="Paused"}', values: 1x130}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastChangeStuck", alertstate="firing"})
    eval_time: 110m
    exp_samples: []
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastChangeStuck", alertstate="firing"})
    eval_time: 121m
    exp_samples:
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="a"}', value: 1}
- name: A pause that was forgotten
  interval: 1m
  input_series:
  - {series: 'holdfast_cluster_paused{kind="MariaDBTopology", namespace="shop", name="a"}', values: 1x250}
  - {series: 'holdfast_cluster_paused{kind="MariaDBTopology", namespace="shop", name="b"}', values: 0x250}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastClusterPaused", alertstate="firing"})
    eval_time: 3h
    exp_samples: []
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastClusterPaused", alertstate="firing"})
    eval_time: 241m
    exp_samples:
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="a"}', value: 1}
- name: A failover that waits for a person
  interval: 1m
  input_series:
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="a", condition="Progressing", reason="FailoverRefused"}', values: 1x5}
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="b", condition="Progressing", reason="FailingOver"}', values: 1x5}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastFailoverBlocked", alertstate="firing"})
    eval_time: 2m
    exp_samples:
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="a"}', value: 1}
- name: A failover that was counted, and one by a leader that had not been scraped
  interval: 1m
  input_series:
  - {series: 'holdfast_failovers_total{kind="MariaDBTopology", namespace="shop", name="a", outcome="Resumed"}', values: 0x19 1x30}
  - {series: 'holdfast_failovers_total{kind="MariaDBTopology", namespace="shop", name="b", outcome="FailedOver"}', values: _x20 1x30}
  - {series: 'holdfast_last_failover_timestamp_seconds{kind="MariaDBTopology", namespace="shop", name="b"}', values: _x20 1190x30}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastFailedOver", alertstate="firing"})
    eval_time: 15m
    exp_samples: []
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastFailedOver", alertstate="firing"})
    eval_time: 22m
    exp_samples:
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="a"}', value: 1}
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="b"}', value: 1}
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastFailedOver", alertstate="firing"})
    eval_time: 35m
    exp_samples: []
- name: Lag that lasts
  interval: 1m
  input_series:
  - {series: 'holdfast_mariadb_replication_lag_seconds{namespace="shop", pod="a-1"}', values: 45x10}
  - {series: 'holdfast_mariadb_replication_lag_seconds{namespace="shop", pod="a-2"}', values: 0x4 90 0x5}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastReplicationLag", alertstate="firing"})
    eval_time: 6m
    exp_samples:
    - {labels: '{namespace="shop", pod="a-1"}', value: 1}
- name: Red, and not yellow
  interval: 1m
  input_series:
  - {series: 'holdfast_opensearch_health{kind="OpenSearchTopology", namespace="shop", name="a", health="red"}', values: 1x10}
  - {series: 'holdfast_opensearch_health{kind="OpenSearchTopology", namespace="shop", name="b", health="yellow"}', values: 1x10}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastOpenSearchRed", alertstate="firing"})
    eval_time: 6m
    exp_samples:
    - {labels: '{kind="OpenSearchTopology", namespace="shop", name="a"}', value: 1}
- name: A full queue, and not a small one whose only page is used up
  interval: 1m
  input_series:
  - {series: 'holdfast_logstash_queue_bytes{namespace="shop", pod="a-0", pipeline="main"}', values: 90x20}
  - {series: 'holdfast_logstash_queue_limit_bytes{namespace="shop", pod="a-0", pipeline="main"}', values: 100x20}
  - {series: 'holdfast_logstash_queue_events{namespace="shop", pod="a-0", pipeline="main"}', values: 500x20}
  - {series: 'holdfast_logstash_queue_bytes{namespace="shop", pod="a-1", pipeline="main"}', values: 90x20}
  - {series: 'holdfast_logstash_queue_limit_bytes{namespace="shop", pod="a-1", pipeline="main"}', values: 100x20}
  - {series: 'holdfast_logstash_queue_events{namespace="shop", pod="a-1", pipeline="main"}', values: 0x20}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastLogstashQueueFilling", alertstate="firing"})
    eval_time: 16m
    exp_samples:
    - {labels: '{namespace="shop", pod="a-0", pipeline="main"}', value: 1}
- name: Dead letters, at once, before they are dropped and when they are
  interval: 1m
  input_series:
  - {series: 'holdfast_condition{kind="LogstashTopology", namespace="shop", name="a", condition="Degraded", reason="DeadLettersFilling"}', values: 1x2}
  - {series: 'holdfast_condition{kind="LogstashTopology", namespace="shop", name="b", condition="Degraded", reason="DeadLettersDropped"}', values: 1x2}
  - {series: 'holdfast_condition{kind="LogstashTopology", namespace="shop", name="c", condition="Degraded", reason="DeadLettersLeft"}', values: 1x2}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastLogstashDeadLettersFilling", alertstate="firing"})
    eval_time: 0m
    exp_samples:
    - {labels: '{kind="LogstashTopology", namespace="shop", name="a"}', value: 1}
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastLogstashDeadLettersDropped", alertstate="firing"})
    eval_time: 0m
    exp_samples:
    - {labels: '{kind="LogstashTopology", namespace="shop", name="b"}', value: 1}
- name: Holdfast's volumes, each once, by the kubelet or else by the agent
  interval: 1m
  input_series:
  - {series: 'kubelet_volume_stats_used_bytes{namespace="shop", persistentvolumeclaim="data-a-0"}', values: 90x20}
  - {series: 'kubelet_volume_stats_available_bytes{namespace="shop", persistentvolumeclaim="data-a-0"}', values: 10x20}
  - {series: 'holdfast_volume_used_bytes{namespace="shop", pod="a-0"}', values: 90x20}
  - {series: 'holdfast_volume_available_bytes{namespace="shop", pod="a-0"}', values: 10x20}
  - {series: 'holdfast_volume_used_bytes{namespace="shop", pod="b-0"}', values: 97x20}
  - {series: 'holdfast_volume_available_bytes{namespace="shop", pod="b-0"}', values: 3x20}
  - {series: 'kubelet_volume_stats_used_bytes{namespace="shop", persistentvolumeclaim="stranger"}', values: 99x20}
  - {series: 'kubelet_volume_stats_available_bytes{namespace="shop", persistentvolumeclaim="stranger"}', values: 1x20}
  - {series: 'holdfast_volume_info{namespace="shop", persistentvolumeclaim="data-a-0"}', values: 1x20}
  - {series: 'holdfast_volume_info{namespace="shop", persistentvolumeclaim="data-b-0"}', values: 1x20}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastVolumeFillingUp", alertstate="firing"})
    eval_time: 12m
    exp_samples:
    - {labels: '{namespace="shop", persistentvolumeclaim="data-a-0"}', value: 1}
    - {labels: '{namespace="shop", persistentvolumeclaim="data-b-0"}', value: 1}
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastVolumeAlmostFull", alertstate="firing"})
    eval_time: 12m
    exp_samples:
    - {labels: '{namespace="shop", persistentvolumeclaim="data-b-0"}', value: 1}
- name: A certificate with six days left, and not one with thirty
  interval: 1m
  input_series:
  - {series: 'holdfast_certificate_expiry_timestamp_seconds{kind="CertificateSet", namespace="shop", name="a", certificate="a-tls"}', values: 518400x70}
  - {series: 'holdfast_certificate_expiry_timestamp_seconds{kind="CertificateSet", namespace="shop", name="a", certificate="CA"}', values: 2592000x70}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastCertificateExpiring", alertstate="firing"})
    eval_time: 61m
    exp_samples:
    - {labels: '{kind="CertificateSet", namespace="shop", name="a", certificate="a-tls"}', value: 1}
- name: Failing backups, and not a first one under way
  interval: 1m
  input_series:
  - {series: 'holdfast_backup_current{kind="MariaDBTopology", namespace="shop", name="a"}', values: 0x40}
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="a", condition="BackupCurrent", reason="BackupFailed"}', values: 1x40}
  - {series: 'holdfast_backup_current{kind="MariaDBTopology", namespace="shop", name="b"}', values: 0x40}
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="b", condition="BackupCurrent", reason="NoBackupYet"}', values: 1x40}
  - {series: 'holdfast_backup_current{kind="MariaDBTopology", namespace="shop", name="c"}', values: 1x40}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastBackupNotCurrent", alertstate="firing"})
    eval_time: 31m
    exp_samples:
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="a"}', value: 1}
- name: A failed drill has an alert of its own, unless the service is stopped
  interval: 1m
  input_series:
  - {series: 'holdfast_backup_current{kind="MariaDBTopology", namespace="shop", name="a"}', values: 0x40}
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="a", condition="BackupCurrent", reason="DrillFailed"}', values: 1x40}
  - {series: 'holdfast_condition{kind="MariaDBTopology", namespace="shop", name="b", condition="BackupCurrent", reason="DrillLate"}', values: 1x40}
  - {series: 'holdfast_cluster_stopped{kind="MariaDBTopology", namespace="shop", name="b"}', values: 1x40}
  promql_expr_test:
  - expr: count without (alertname, alertstate, severity) (ALERTS{alertname="HoldfastDrillNotPassing", alertstate="firing"})
    eval_time: 6m
    exp_samples:
    - {labels: '{kind="MariaDBTopology", namespace="shop", name="a", reason="DrillFailed"}', value: 1}
  - expr: ALERTS{alertname="HoldfastBackupNotCurrent"}
    eval_time: 31m
    exp_samples: []
