# Each runbook_url is relative to the repository: put the address of your copy before it.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: holdfast
  namespace: crossplane-system
spec:
  groups:
  - name: holdfast-provider
    rules:
    - alert: HoldfastProviderDown
      expr: absent(holdfast_leader == 1)
      for: 2m
      labels: {severity: critical}
      annotations:
        summary: 'No provider leads, so nothing fails over.'
        runbook_url: docs/runbook-alerts.md#holdfastproviderdown
    - alert: HoldfastReconcileFailing
      expr: max by (kind, namespace, name) (holdfast_condition{condition="Synced", reason="ReconcileError"})
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} cannot be reconciled.'
        runbook_url: docs/runbook-alerts.md#holdfastreconcilefailing
    - alert: HoldfastFleetUpdateHalted
      expr: max by (name) (holdfast_fleet_update_phase{phase="Halted"})
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: 'FleetUpdate {{ $labels.name }} is halted.'
        runbook_url: docs/runbook-alerts.md#holdfastfleetupdatehalted
  - name: holdfast-clusters
    rules:
    - alert: HoldfastClusterNotReady
      expr: |
        max by (kind, namespace, name) (holdfast_cluster_ready) == 0
        and max by (kind, namespace, name) (holdfast_cluster_members) > 0
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} does not serve its clients.'
        runbook_url: docs/runbook-alerts.md#holdfastclusternotready
    - alert: HoldfastMembersMissing
      expr: max by (kind, namespace, name) (holdfast_cluster_members - holdfast_cluster_ready_members) > 0
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} lacks {{ $value }} of its members.'
        runbook_url: docs/runbook-alerts.md#holdfastmembersmissing
    - alert: HoldfastDegraded
      expr: max by (kind, namespace, name, reason) (holdfast_condition{condition="Degraded"})
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} is degraded ({{ $labels.reason }}).'
        runbook_url: docs/runbook-alerts.md#holdfastdegraded
    - alert: HoldfastStalled
      expr: max by (kind, namespace, name, reason) (holdfast_condition{condition="Stalled"})
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} cannot take its spec ({{ $labels.reason }}).'
        runbook_url: docs/runbook-alerts.md#holdfaststalled
    - alert: HoldfastSpecRefused
      expr: max by (kind, namespace, name, reason) (holdfast_service_refused{reason=~"SpecRefused|VersionRefused|NameTaken|CatalogInvalid|RecordUnreadable|CannotRender"})
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} is refused ({{ $labels.reason }}).'
        runbook_url: docs/runbook-alerts.md#holdfastspecrefused
    - alert: HoldfastChangeStuck
      expr: max by (kind, namespace, name) (holdfast_condition{condition="Progressing", reason!~"Paused|Halted|WaitingForCluster"})
      for: 2h
      labels: {severity: warning}
      annotations:
        summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has not settled for two hours.'
        runbook_url: docs/runbook-alerts.md#holdfastchangestuck
    - alert: HoldfastClusterPaused
      expr: max by (kind, namespace, name) (holdfast_cluster_paused) == 1
      for: 4h
      labels: {severity: warning}
      annotations:
        summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has been paused for four hours.'
        runbook_url: docs/runbook-alerts.md#holdfastclusterpaused
  - name: holdfast-engines
    rules:
    - alert: HoldfastFailoverBlocked
      expr: max by (kind, namespace, name) (holdfast_condition{condition="Progressing", reason=~"FailoverRefused|FailoverHeld"})
      for: 1m
      labels: {severity: critical}
      annotations:
        summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has lost its primary, which is not replaced.'
        runbook_url: docs/runbook-alerts.md#holdfastfailoverblocked
    - alert: HoldfastFailedOver
      expr: |
        time() - max by (kind, namespace, name) (holdfast_last_failover_timestamp_seconds) < 600
        or max by (kind, namespace, name) (increase(holdfast_failovers_total[10m])) > 0
      labels: {severity: info}
      annotations:
        summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} lost its primary in the last ten minutes, and has one again.'
        runbook_url: docs/runbook-alerts.md#holdfastfailedover
    - alert: HoldfastReplicationLag
      expr: max by (namespace, pod) (holdfast_mariadb_replication_lag_seconds or holdfast_postgresql_replication_lag_seconds) > 30
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: '{{ $labels.namespace }}/{{ $labels.pod }} is {{ $value | humanizeDuration }} behind its primary.'
        runbook_url: docs/runbook-alerts.md#holdfastreplicationlag
    - alert: HoldfastOpenSearchRed
      expr: max by (kind, namespace, name) (holdfast_opensearch_health{health="red"})
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has a shard with no started copy.'
        runbook_url: docs/runbook-alerts.md#holdfastopensearchred
    - alert: HoldfastLogstashQueueFilling
      expr: |
        max by (namespace, pod, pipeline) (holdfast_logstash_queue_bytes / holdfast_logstash_queue_limit_bytes) > 0.8
        and max by (namespace, pod, pipeline) (holdfast_logstash_queue_events) > 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: 'The queue of {{ $labels.pipeline }} in {{ $labels.namespace }}/{{ $labels.pod }} is {{ $value | humanizePercentage }} full.'
        runbook_url: docs/runbook-alerts.md#holdfastlogstashqueuefilling
    # These go by the claim's condition, so they need no scrape of the members.
    - alert: HoldfastLogstashDeadLettersFilling
      expr: max by (kind, namespace, name) (holdfast_condition{condition="Degraded", reason="DeadLettersFilling"})
      labels: {severity: warning}
      annotations:
        summary: 'A dead-letter queue of {{ $labels.namespace }}/{{ $labels.name }} is half full, and drops events once it is full.'
        runbook_url: docs/runbook-alerts.md#holdfastlogstashdeadlettersfilling
    - alert: HoldfastLogstashDeadLettersDropped
      expr: max by (kind, namespace, name) (holdfast_condition{condition="Degraded", reason="DeadLettersDropped"})
      labels: {severity: critical}
      annotations:
        summary: 'A dead-letter queue of {{ $labels.namespace }}/{{ $labels.name }} has dropped events.'
        runbook_url: docs/runbook-alerts.md#holdfastlogstashdeadlettersdropped
  - name: holdfast-data
    rules:
    # The kubelet measures every engine's volumes, if the storage driver lets it. Where it does not, an agent may.
    - record: holdfast:volume_used:ratio
      expr: |
        (
          max by (namespace, persistentvolumeclaim) (
            kubelet_volume_stats_used_bytes / (kubelet_volume_stats_used_bytes + kubelet_volume_stats_available_bytes)
          )
          or
          max by (namespace, persistentvolumeclaim) (label_replace(
            holdfast_volume_used_bytes / (holdfast_volume_used_bytes + holdfast_volume_available_bytes),
            "persistentvolumeclaim", "data-$1", "pod", "(.+)"
          ))
        )
        and on (namespace, persistentvolumeclaim) holdfast_volume_info
    - alert: HoldfastVolumeFillingUp
      expr: holdfast:volume_used:ratio > 0.85
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: 'The volume {{ $labels.namespace }}/{{ $labels.persistentvolumeclaim }} is {{ $value | humanizePercentage }} full.'
        runbook_url: docs/runbook-alerts.md#holdfastvolumefillingup
    - alert: HoldfastVolumeAlmostFull
      expr: holdfast:volume_used:ratio > 0.95
      for: 1m
      labels: {severity: critical}
      annotations:
        summary: 'The volume {{ $labels.namespace }}/{{ $labels.persistentvolumeclaim }} is {{ $value | humanizePercentage }} full.'
        runbook_url: docs/runbook-alerts.md#holdfastvolumealmostfull
    - alert: HoldfastCertificateExpiring
      expr: min by (kind, namespace, name, certificate) (holdfast_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
      for: 1h
      labels: {severity: warning}
      annotations:
        summary: 'The certificate {{ $labels.certificate }} of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has less than a week left.'
        runbook_url: docs/runbook-alerts.md#holdfastcertificateexpiring
    - alert: HoldfastBackupNotCurrent
      expr: |
        max by (kind, namespace, name) (holdfast_backup_current) == 0
        unless max by (kind, namespace, name) (holdfast_condition{condition="BackupCurrent", reason=~"NoBackupYet|DrillFailed|DrillLate"})
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: 'The backups of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} are late or failing.'
        runbook_url: docs/runbook-alerts.md#holdfastbackupnotcurrent
    - alert: HoldfastDrillNotPassing
      expr: |
        max by (kind, namespace, name, reason) (holdfast_condition{condition="BackupCurrent", reason=~"DrillFailed|DrillLate"})
        unless on (kind, namespace, name) holdfast_cluster_stopped == 1
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: 'The backups of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} have not passed their restore drill ({{ $labels.reason }}).'
        runbook_url: docs/runbook-alerts.md#holdfastdrillnotpassing
