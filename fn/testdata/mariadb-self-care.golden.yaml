--- # holdfast-certificateset
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: CertificateSet
metadata:
  annotations:
    holdfast.dev/rendered: 0a0f825cd1
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: notes
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: mariadb
  name: notes-mariadb
  namespace: shop
spec:
  forProvider:
    certificates:
    - commonName: notes-mariadb
      dnsNames:
      - notes-mariadb
      - notes-mariadb.shop
      - notes-mariadb.shop.svc
      - notes-mariadb.shop.svc.cluster.local
      - notes-mariadb-read
      - notes-mariadb-read.shop
      - notes-mariadb-read.shop.svc
      - notes-mariadb-read.shop.svc.cluster.local
      - '*.notes-mariadb-members'
      - '*.notes-mariadb-members.shop'
      - '*.notes-mariadb-members.shop.svc'
      - '*.notes-mariadb-members.shop.svc.cluster.local'
      secretName: notes-mariadb-server-tls
      usages:
      - Server
    - commonName: holdfast-member
      dnsNames:
      - holdfast-member
      secretName: notes-mariadb-member-tls
      usages:
      - Server
      - Client
    labels:
      app.kubernetes.io/instance: notes
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: mariadb
    reclaimPolicy: Retain
--- # holdfast-configmap-config-de193f5ff1
apiVersion: v1
data:
  my.cnf: |
    [mariadbd]
    character_set_server="utf8mb4"
    innodb_buffer_pool_size="176M"
    log_slow_slave_statements="OFF"
    require_secure_transport="ON"
    secure_file_priv="/tmp"
    slave_parallel_threads="4"
immutable: true
kind: ConfigMap
metadata:
  annotations:
    holdfast.dev/rendered: 8b9b560a2c
  labels:
    app.kubernetes.io/instance: notes
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: mariadb
  name: notes-mariadb-config-de193f5ff1
  namespace: shop
--- # holdfast-credentials
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: Credentials
metadata:
  annotations:
    holdfast.dev/rendered: ab868bc052
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: notes
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: mariadb
  name: notes-mariadb
  namespace: shop
spec:
  forProvider:
    binding:
      host: notes-mariadb.shop.svc
      otherURIs:
        mysql2-url:
          query:
            ssl: '{"verifyIdentity":true}'
        sqlalchemy-url:
          query:
            ssl_ca: /bindings/notes-mariadb/ca.crt
            ssl_check_hostname: "true"
          scheme: mysql+pymysql
      path: notes
      port: 3306
      provider: holdfast
      type: mysql
    caSecretRef:
      name: notes-mariadb-server-tls
    labels:
      app.kubernetes.io/instance: notes
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: mariadb
    reclaimPolicy: Retain
    trustStore: true
    username: owner
    values:
      database: notes
      jdbc-read-url: jdbc:mysql://notes-mariadb-read.shop.svc:3306/notes?sslMode=VERIFY_IDENTITY&trustCertificateKeyStoreUrl=file:/bindings/notes-mariadb/truststore.p12&trustCertificateKeyStoreType=PKCS12&permitMysqlScheme=true&serverSslCert=/bindings/notes-mariadb/ca.crt
      jdbc-url: jdbc:mysql://notes-mariadb.shop.svc:3306/notes?sslMode=VERIFY_IDENTITY&trustCertificateKeyStoreUrl=file:/bindings/notes-mariadb/truststore.p12&trustCertificateKeyStoreType=PKCS12&permitMysqlScheme=true&serverSslCert=/bindings/notes-mariadb/ca.crt
      read-host: notes-mariadb-read.shop.svc
--- # holdfast-credentials-admin
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: Credentials
metadata:
  annotations:
    holdfast.dev/rendered: 4d5a722b2b
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: notes
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: mariadb
  name: notes-mariadb-admin
  namespace: shop
spec:
  forProvider:
    binding:
      host: notes-mariadb.shop.svc
      otherURIs:
        mysql2-url:
          query:
            ssl: '{"verifyIdentity":true}'
        sqlalchemy-url:
          query:
            ssl_ca: /bindings/notes-mariadb-admin/ca.crt
            ssl_check_hostname: "true"
          scheme: mysql+pymysql
      path: notes
      port: 3306
      provider: holdfast
      type: mysql
    caSecretRef:
      name: notes-mariadb-server-tls
    labels:
      app.kubernetes.io/instance: notes
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: mariadb
    reclaimPolicy: Retain
    trustStore: true
    username: admin
    values:
      database: notes
      jdbc-read-url: jdbc:mysql://notes-mariadb-read.shop.svc:3306/notes?sslMode=VERIFY_IDENTITY&trustCertificateKeyStoreUrl=file:/bindings/notes-mariadb-admin/truststore.p12&trustCertificateKeyStoreType=PKCS12&permitMysqlScheme=true&serverSslCert=/bindings/notes-mariadb-admin/ca.crt
      jdbc-url: jdbc:mysql://notes-mariadb.shop.svc:3306/notes?sslMode=VERIFY_IDENTITY&trustCertificateKeyStoreUrl=file:/bindings/notes-mariadb-admin/truststore.p12&trustCertificateKeyStoreType=PKCS12&permitMysqlScheme=true&serverSslCert=/bindings/notes-mariadb-admin/ca.crt
      read-host: notes-mariadb-read.shop.svc
--- # holdfast-mariadbtopology
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: MariaDBTopology
metadata:
  annotations:
    holdfast.dev/in-force: '{"catalog":{},"spec.commonMetadata":{},"spec.config":{},"spec.databases":[{"name":"notes"}],"spec.follow":null,"spec.mounts":null,"spec.networkPolicy":{},"spec.replicas":1,"spec.resources":{},"spec.scheduling":{},"spec.service":{},"spec.tls":{}}'
    holdfast.dev/inherited: '[]'
    holdfast.dev/rendered: d4da1523eb
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: notes
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: mariadb
  name: notes-mariadb
  namespace: shop
spec:
  forProvider:
    accounts:
    - grants:
      - access: Owner
        database: notes
      name: owner
      secretName: notes-mariadb
    - admin: true
      name: admin
      secretName: notes-mariadb-admin
    annotations:
      holdfast.dev/with-data: '{"innodb_page_size":"16k","lower_case_table_names":"0","volume/notes-mariadb":{"size":"1Gi","class":"capped"}}'
    binlogBytes: 268435456
    budget: notes-mariadb
    databases:
    - name: notes
    durability: Strict
    image: docker.io/library/mariadb:10.11.19
    labels:
      app.kubernetes.io/instance: notes
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: mariadb
    memberSecretName: notes-mariadb-member-tls
    primaryService:
      name: notes-mariadb
      port: 3306
      type: ClusterIP
    readService:
      name: notes-mariadb-read
      port: 3306
      type: ClusterIP
    reclaimPolicy: Retain
    replaceAfter: 10m0s
    settings:
      max_binlog_size: 32M
      require_secure_transport: "ON"
    statefulSets:
    - maxVolumeSize: 4Gi
      name: notes-mariadb
      replicas: 1
      revision: 74e5018156
    version: 10.11.19
--- # holdfast-networkpolicy
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    holdfast.dev/rendered: 879ddb060b
  labels:
    app.kubernetes.io/instance: notes
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: mariadb
  name: notes-mariadb
  namespace: shop
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/instance: notes
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: mariadb
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: crossplane-system
      podSelector:
        matchLabels:
          app.kubernetes.io/name: provider-holdfast
  - from:
    - podSelector: {}
    ports:
    - port: 3306
      protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/instance: notes
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: mariadb
  policyTypes:
  - Ingress
--- # holdfast-poddisruptionbudget
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: PodDisruptionBudget
metadata:
  annotations:
    holdfast.dev/rendered: 5ca7ce298f
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: notes
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: mariadb
  name: notes-mariadb
  namespace: shop
spec:
  forProvider:
    labels:
      app.kubernetes.io/instance: notes
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: mariadb
    maxUnavailable: 1
    selector:
      matchLabels:
        app.kubernetes.io/instance: notes
        app.kubernetes.io/managed-by: holdfast
        app.kubernetes.io/name: mariadb
    unhealthyPodEvictionPolicy: AlwaysAllow
--- # holdfast-service-members
apiVersion: v1
kind: Service
metadata:
  annotations:
    holdfast.dev/rendered: b0b72344fe
  labels:
    app.kubernetes.io/instance: notes
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: mariadb
  name: notes-mariadb-members
  namespace: shop
spec:
  clusterIP: None
  ports:
  - name: mysql
    port: 3306
    protocol: TCP
    targetPort: 3306
  - appProtocol: tcp
    name: replication
    port: 3307
    protocol: TCP
    targetPort: 3307
  - appProtocol: tcp
    name: agent
    port: 7306
    protocol: TCP
    targetPort: 7306
  - name: metrics
    port: 9104
    protocol: TCP
    targetPort: 9104
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/instance: notes
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: mariadb
--- # holdfast-serviceaccount
apiVersion: v1
automountServiceAccountToken: false
kind: ServiceAccount
metadata:
  annotations:
    holdfast.dev/rendered: c9696b1a1b
  labels:
    app.kubernetes.io/instance: notes
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: mariadb
  name: notes-mariadb
  namespace: shop
--- # holdfast-statefulset
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: StatefulSet
metadata:
  annotations:
    holdfast.dev/inherited: '[]'
    holdfast.dev/rendered: ecab4104b3
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: notes
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: mariadb
  name: notes-mariadb
  namespace: shop
spec:
  forProvider:
    gated: true
    labels:
      app.kubernetes.io/instance: notes
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: mariadb
    reclaimPolicy: Retain
    replicas: 1
    revision: 74e5018156
    selector:
      matchLabels:
        app.kubernetes.io/instance: notes
        app.kubernetes.io/managed-by: holdfast
        app.kubernetes.io/name: mariadb
        holdfast.dev/statefulset: notes-mariadb
    serviceName: notes-mariadb-members
    sizeIsMinimum: true
    template:
      metadata:
        annotations:
          argocd.argoproj.io/compare-options: IgnoreExtraneous
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
          cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: run,tmp,bin
          config.linkerd.io/skip-inbound-ports: 3307,7306
          config.linkerd.io/skip-outbound-ports: 3307,7306
          holdfast.dev/safety-level: "1"
          kubectl.kubernetes.io/default-container: mariadb
          traffic.sidecar.istio.io/excludeInboundPorts: 3307,7306
          traffic.sidecar.istio.io/excludeOutboundPorts: 3307,7306
        labels:
          app.kubernetes.io/instance: notes
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: mariadb
          holdfast.dev/statefulset: notes-mariadb
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: notes
                    app.kubernetes.io/managed-by: holdfast
                    app.kubernetes.io/name: mariadb
                    holdfast.dev/statefulset: notes-mariadb
                topologyKey: kubernetes.io/hostname
              weight: 100
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: notes
                    app.kubernetes.io/managed-by: holdfast
                    app.kubernetes.io/name: mariadb
                    holdfast.dev/statefulset: notes-mariadb
                topologyKey: topology.kubernetes.io/zone
              weight: 100
        automountServiceAccountToken: false
        containers:
        - command:
          - /holdfast/bin/agent
          - run
          env:
          - name: HOLDFAST_POD_NAME
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: metadata.name
          image: docker.io/library/mariadb:10.11.19
          livenessProbe:
            failureThreshold: 12
            httpGet:
              path: /livez
              port: 9104
            periodSeconds: 10
            timeoutSeconds: 10
          name: mariadb
          ports:
          - containerPort: 3306
            name: mysql
          - containerPort: 3307
            name: replication
          - containerPort: 7306
            name: agent
          - containerPort: 9104
            name: metrics
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /readyz
              port: 9104
            periodSeconds: 1
            timeoutSeconds: 3
          resources:
            requests:
              cpu: 100m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /var/lib/mysql
            name: data
          - mountPath: /run/mysqld
            name: run
          - mountPath: /tmp
            name: tmp
          - mountPath: /holdfast/bin
            name: bin
            readOnly: true
          - mountPath: /etc/passwd
            name: bin
            readOnly: true
            subPath: passwd
          - mountPath: /holdfast/config
            name: config
            readOnly: true
          - mountPath: /holdfast/tls/server
            name: server-tls
            readOnly: true
          - mountPath: /holdfast/tls/member
            name: member-tls
            readOnly: true
        enableServiceLinks: false
        initContainers:
        - command:
          - /agent
          - install
          - /holdfast/bin
          image: registry.example.com/holdfast/agent:v1.0.0
          name: install-agent
          resources:
            requests:
              cpu: 100m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /holdfast/bin
            name: bin
        securityContext:
          fsGroup: 999
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 999
          runAsNonRoot: true
          runAsUser: 999
          seccompProfile:
            type: RuntimeDefault
        serviceAccountName: notes-mariadb
        terminationGracePeriodSeconds: 120
        topologySpreadConstraints:
        - labelSelector:
            matchExpressions:
            - key: holdfast.dev/uncounted
              operator: DoesNotExist
            matchLabels:
              app.kubernetes.io/instance: notes
              app.kubernetes.io/managed-by: holdfast
              app.kubernetes.io/name: mariadb
              holdfast.dev/statefulset: notes-mariadb
          maxSkew: 1
          nodeTaintsPolicy: Honor
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
        volumes:
        - emptyDir: {}
          name: run
        - emptyDir: {}
          name: tmp
        - emptyDir: {}
          name: bin
        - configMap:
            name: notes-mariadb-config-de193f5ff1
          name: config
        - name: server-tls
          secret:
            defaultMode: 288
            secretName: notes-mariadb-server-tls
        - name: member-tls
          secret:
            defaultMode: 288
            secretName: notes-mariadb-member-tls
    volumeClaimTemplates:
    - metadata:
        annotations:
          argocd.argoproj.io/compare-options: IgnoreExtraneous
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
        labels:
          app.kubernetes.io/instance: notes
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: mariadb
        name: data
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 1Gi
        storageClassName: capped
