--- # holdfast-certificateset
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: CertificateSet
metadata:
  annotations:
    holdfast.dev/rendered: 53ed62c709
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash
  namespace: shop
spec:
  forProvider:
    certificates:
    - commonName: ingest-logstash
      dnsNames:
      - ingest-logstash-api
      - ingest-logstash-api.shop
      - ingest-logstash-api.shop.svc
      - ingest-logstash-api.shop.svc.cluster.local
      - '*.ingest-logstash-members'
      - '*.ingest-logstash-members.shop'
      - '*.ingest-logstash-members.shop.svc'
      - '*.ingest-logstash-members.shop.svc.cluster.local'
      secretName: ingest-logstash-server-tls
      usages:
      - Server
    - commonName: holdfast-member
      dnsNames:
      - holdfast-member
      secretName: ingest-logstash-member-tls
      usages:
      - Server
      - Client
    labels:
      app.kubernetes.io/instance: ingest
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: logstash
    reclaimPolicy: Retain
--- # holdfast-configmap-config-1da7eafc8c
apiVersion: v1
data:
  settings.json: '{}'
immutable: true
kind: ConfigMap
metadata:
  annotations:
    holdfast.dev/rendered: b543202449
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash-config-1da7eafc8c
  namespace: shop
--- # holdfast-credentials
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: Credentials
metadata:
  annotations:
    holdfast.dev/rendered: d817a7c563
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash
  namespace: shop
spec:
  forProvider:
    binding:
      host: ingest-logstash-api.shop.svc
      port: 9600
      provider: holdfast
      scheme: https
      type: logstash
    caSecretRef:
      name: ingest-logstash-server-tls
    labels:
      app.kubernetes.io/instance: ingest
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: logstash
    reclaimPolicy: Retain
    username: logstash
--- # holdfast-credentials-to-catalog
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: Credentials
metadata:
  annotations:
    holdfast.dev/rendered: 6c78e10fd3
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash-to-catalog
  namespace: shop
spec:
  forProvider:
    caSecretRef:
      name: catalog-opensearch-server-tls
    labels:
      app.kubernetes.io/instance: ingest
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: logstash
    reclaimPolicy: Delete
    username: logstash-ingest
--- # holdfast-logstashtopology
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: LogstashTopology
metadata:
  annotations:
    holdfast.dev/in-force: '{"catalog":{},"port/catalog":0,"spec.commonMetadata":{},"spec.config":{},"spec.mounts":null,"spec.networkPolicy":{},"spec.replicas":2,"spec.resources":{},"spec.scheduling":{},"spec.service":{},"spec.tls":{},"spec.volumes":null}'
    holdfast.dev/inherited: '[]'
    holdfast.dev/rendered: 8c3a550a11
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash
  namespace: shop
spec:
  forProvider:
    annotations:
      holdfast.dev/with-data: '{"volume/ingest-logstash":{"size":"2Gi"}}'
    budget: ingest-logstash
    image: docker.io/library/logstash:9.5.2
    labels:
      app.kubernetes.io/instance: ingest
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: logstash
    memberSecretName: ingest-logstash-member-tls
    pipelines:
    - config: |
        input { http { port => 8080 } }
        output {
          opensearch {
            hosts => ["${OPENSEARCH_URL}"]
            user => "${OPENSEARCH_USERNAME}"
            password => "${OPENSEARCH_PASSWORD}"
            cacert => "${OPENSEARCH_CA_FILE}"
            index => "events"
          }
        }
      deadLetterBytes: 213909504
      id: main
      queueBytes: 1502609408
      queueIsShare: true
    pipelinesSecretName: ingest-logstash-pipelines
    reclaimPolicy: Retain
    statefulSets:
    - name: ingest-logstash
      replicas: 2
      revision: 318ff7ac75
    version: 9.5.2
--- # holdfast-networkpolicy
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    holdfast.dev/rendered: 26ac545648
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash
  namespace: shop
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/instance: ingest
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: logstash
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: crossplane-system
      podSelector:
        matchLabels:
          app.kubernetes.io/name: provider-holdfast
  - from:
    - podSelector: {}
    ports:
    - port: 9600
      protocol: TCP
    - port: 8080
      protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/instance: ingest
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: logstash
  policyTypes:
  - Ingress
--- # holdfast-opensearchuser-to-catalog
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: OpenSearchUser
metadata:
  annotations:
    holdfast.dev/rendered: 0ec92414fc
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash-to-catalog
  namespace: shop
spec:
  forProvider:
    passwordSecretRef:
      name: ingest-logstash-to-catalog
    permissions:
      cluster:
      - cluster:monitor/main
      - indices:data/write/bulk
      indices:
      - actions:
        - indices:data/write/index
        - indices:data/write/bulk*
        - create_index
        patterns:
        - '*'
    reclaimPolicy: Delete
    topology: catalog-opensearch
    username: logstash-ingest
--- # holdfast-poddisruptionbudget
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: PodDisruptionBudget
metadata:
  annotations:
    holdfast.dev/rendered: 678218c8c9
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash
  namespace: shop
spec:
  forProvider:
    labels:
      app.kubernetes.io/instance: ingest
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: logstash
    maxUnavailable: 1
    selector:
      matchLabels:
        app.kubernetes.io/instance: ingest
        app.kubernetes.io/managed-by: holdfast
        app.kubernetes.io/name: logstash
--- # holdfast-service
apiVersion: v1
kind: Service
metadata:
  annotations:
    holdfast.dev/rendered: 7fe6502f8c
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash
  namespace: shop
spec:
  ports:
  - name: http
    port: 8080
    protocol: TCP
    targetPort: 8080
  selector:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  type: ClusterIP
--- # holdfast-service-api
apiVersion: v1
kind: Service
metadata:
  annotations:
    holdfast.dev/rendered: ba2107cab0
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash-api
  namespace: shop
spec:
  ports:
  - name: api
    port: 9600
    protocol: TCP
    targetPort: 9600
  selector:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  type: ClusterIP
--- # holdfast-service-members
apiVersion: v1
kind: Service
metadata:
  annotations:
    holdfast.dev/rendered: 702e7943e7
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash-members
  namespace: shop
spec:
  clusterIP: None
  ports:
  - name: api
    port: 9600
    protocol: TCP
    targetPort: 9600
  - name: http
    port: 8080
    protocol: TCP
    targetPort: 8080
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
--- # holdfast-serviceaccount
apiVersion: v1
automountServiceAccountToken: false
kind: ServiceAccount
metadata:
  annotations:
    holdfast.dev/rendered: c5068942a2
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash
  namespace: shop
--- # holdfast-statefulset
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: StatefulSet
metadata:
  annotations:
    holdfast.dev/inherited: '[]'
    holdfast.dev/rendered: a8e9ae2a33
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: logstash
  name: ingest-logstash
  namespace: shop
spec:
  forProvider:
    gated: true
    labels:
      app.kubernetes.io/instance: ingest
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: logstash
    reclaimPolicy: Retain
    replicas: 2
    revision: 318ff7ac75
    selector:
      matchLabels:
        app.kubernetes.io/instance: ingest
        app.kubernetes.io/managed-by: holdfast
        app.kubernetes.io/name: logstash
        holdfast.dev/statefulset: ingest-logstash
    serviceName: ingest-logstash-members
    staleVolumePolicy: Reuse
    template:
      metadata:
        annotations:
          argocd.argoproj.io/compare-options: IgnoreExtraneous
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
          cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: tmp,run,bin
          config.linkerd.io/skip-inbound-ports: "9603"
          config.linkerd.io/skip-outbound-ports: "9603"
          holdfast.dev/safety-level: "1"
          kubectl.kubernetes.io/default-container: logstash
          traffic.sidecar.istio.io/excludeInboundPorts: "9603"
          traffic.sidecar.istio.io/excludeOutboundPorts: "9603"
        labels:
          app.kubernetes.io/instance: ingest
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: logstash
          holdfast.dev/statefulset: ingest-logstash
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: ingest
                    app.kubernetes.io/managed-by: holdfast
                    app.kubernetes.io/name: logstash
                    holdfast.dev/statefulset: ingest-logstash
                topologyKey: kubernetes.io/hostname
              weight: 100
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: ingest
                    app.kubernetes.io/managed-by: holdfast
                    app.kubernetes.io/name: logstash
                    holdfast.dev/statefulset: ingest-logstash
                topologyKey: topology.kubernetes.io/zone
              weight: 100
        automountServiceAccountToken: false
        containers:
        - command:
          - /holdfast/bin/agent
          - logstash
          env:
          - name: HOLDFAST_HEAP
            value: -Xms1024m -Xmx1024m
          - name: HOLDFAST_SECRET_VARIABLES
          - name: OPENSEARCH_URL
            value: https://catalog-opensearch.shop.svc:9200
          - name: OPENSEARCH_USERNAME
            value: logstash-ingest
          - name: OPENSEARCH_CA_FILE
            value: /holdfast/opensearch/ca.crt
          image: docker.io/library/logstash:9.5.2
          livenessProbe:
            failureThreshold: 12
            httpGet:
              path: /livez
              port: 9602
            periodSeconds: 10
            timeoutSeconds: 10
          name: logstash
          ports:
          - containerPort: 9600
            name: api
          readinessProbe:
            failureThreshold: 2
            httpGet:
              path: /readyz
              port: 9602
            periodSeconds: 1
            timeoutSeconds: 3
          resources:
            requests:
              cpu: 100m
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /usr/share/logstash/data
            name: data
          - mountPath: /tmp
            name: tmp
          - mountPath: /holdfast/run
            name: run
          - mountPath: /holdfast/bin
            name: bin
            readOnly: true
          - mountPath: /holdfast/settings
            name: settings
            readOnly: true
          - mountPath: /holdfast/pipelines
            name: pipelines
            readOnly: true
          - mountPath: /holdfast/orders
            name: orders
            readOnly: true
          - mountPath: /holdfast/account
            name: account
            readOnly: true
          - mountPath: /holdfast/tls/server
            name: server-tls
            readOnly: true
          - mountPath: /holdfast/tls/member
            name: member-tls
            readOnly: true
          - mountPath: /holdfast/opensearch
            name: opensearch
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
              memory: 2Gi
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
          fsGroup: 1000
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 1000
          runAsNonRoot: true
          runAsUser: 1000
          seccompProfile:
            type: RuntimeDefault
        serviceAccountName: ingest-logstash
        terminationGracePeriodSeconds: 120
        topologySpreadConstraints:
        - labelSelector:
            matchExpressions:
            - key: holdfast.dev/uncounted
              operator: DoesNotExist
            matchLabels:
              app.kubernetes.io/instance: ingest
              app.kubernetes.io/managed-by: holdfast
              app.kubernetes.io/name: logstash
              holdfast.dev/statefulset: ingest-logstash
          maxSkew: 1
          nodeTaintsPolicy: Honor
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
        volumes:
        - emptyDir: {}
          name: tmp
        - emptyDir: {}
          name: run
        - emptyDir: {}
          name: bin
        - configMap:
            name: ingest-logstash-config-1da7eafc8c
          name: settings
        - name: pipelines
          secret:
            defaultMode: 288
            secretName: ingest-logstash-pipelines
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.annotations['holdfast.dev/drain']
              path: drain
          name: orders
        - name: account
          secret:
            defaultMode: 288
            secretName: ingest-logstash
        - name: server-tls
          secret:
            defaultMode: 288
            secretName: ingest-logstash-server-tls
        - name: member-tls
          secret:
            defaultMode: 288
            secretName: ingest-logstash-member-tls
        - name: opensearch
          secret:
            defaultMode: 288
            secretName: ingest-logstash-to-catalog
    volumeClaimTemplates:
    - metadata:
        annotations:
          argocd.argoproj.io/compare-options: IgnoreExtraneous
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
        labels:
          app.kubernetes.io/instance: ingest
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: logstash
        name: data
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 2Gi
