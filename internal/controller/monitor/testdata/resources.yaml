# Only what the metrics are made of.
- kind: MariaDBTopology
  metadata: {name: orders-mariadb}
  spec: {forProvider: {statefulSets: [{name: a, replicas: 3}]}}
  status:
    atProvider: {version: 10.11.19, primary: orders-mariadb-1, readyMembers: 2}
    conditions:
    - {type: Ready, status: "True", reason: Available}
    - {type: Progressing, status: "False", reason: Settled}
    - {type: Degraded, status: "True", reason: MemberUnhealthy}
- kind: OpenSearchTopology
  metadata: {name: logs-opensearch}
  spec: {forProvider: {paused: true, statefulSets: [{name: a, replicas: 3}, {name: b, replicas: 2}]}}
  status:
    atProvider: {health: red, clusterManager: a-0, readyMembers: 4}
    conditions: [{type: Ready, status: "False", reason: Unavailable}]
- kind: LogstashTopology
  metadata: {name: new-logstash}
  spec: {forProvider: {statefulSets: [{name: a, replicas: 1}]}}
- kind: FabricPeerTopology
  metadata: {name: peer-fabric}
  status: {atProvider: {certificates: {signingNotAfter: "1970-01-01T00:01:00Z", tlsNotAfter: "1970-01-01T00:02:00Z"}}}
- kind: CertificateSet
  metadata: {name: orders-mariadb}
  status: {atProvider: {caNotAfter: "1970-01-01T00:04:00Z", certificates: [{secretName: orders-tls, notAfter: "1970-01-01T00:03:00Z"}]}}
- kind: CertificateSet
  metadata: {name: new}
- kind: StatefulSet
  metadata: {name: orders-mariadb}
  status:
    atProvider: {volumes: [{name: data-orders-mariadb-0}, {name: data-orders-mariadb-7, retained: true}]}
    conditions: [{type: Stalled, status: "True", reason: Halted}]
- kind: PersistentVolumeClaim
  metadata: {name: files}
  status: {atProvider: {volumeName: pv-1}}
- kind: FleetUpdate
  metadata: {name: patch}
  status: {phase: Halted, counts: {pending: 1, updating: 2, updated: 3, pinned: 4, failed: 5, skipped: 6, gone: 7}}
