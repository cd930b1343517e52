--- # holdfast-certificateset
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: CertificateSet
metadata:
  annotations:
    holdfast.dev/rendered: feff1b5827
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch
  namespace: shop
spec:
  forProvider:
    certificates:
    - commonName: catalog-opensearch
      dnsNames:
      - catalog-opensearch
      - catalog-opensearch.shop
      - catalog-opensearch.shop.svc
      - catalog-opensearch.shop.svc.cluster.local
      - catalog-opensearch-nodes
      - catalog-opensearch-nodes.shop
      - catalog-opensearch-nodes.shop.svc
      - catalog-opensearch-nodes.shop.svc.cluster.local
      - '*.catalog-opensearch-members'
      - '*.catalog-opensearch-members.shop'
      - '*.catalog-opensearch-members.shop.svc'
      - '*.catalog-opensearch-members.shop.svc.cluster.local'
      secretName: catalog-opensearch-server-tls
      usages:
      - Server
    - commonName: holdfast-member
      dnsNames:
      - holdfast-member
      secretName: catalog-opensearch-member-tls
      usages:
      - Server
      - Client
    - commonName: holdfast-admin
      secretName: catalog-opensearch-admin-tls
      usages:
      - Client
    labels:
      app.kubernetes.io/instance: catalog
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
    reclaimPolicy: Retain
--- # holdfast-configmap-nodes-config-6228b5de4c
apiVersion: v1
data:
  opensearch.yml: |
    cluster.name: catalog
    discovery.seed_hosts:
    - catalog-opensearch-members
    node.attr.holdfast_host: ${HOLDFAST_HOST}
    node.roles:
    - cluster_manager
    - data
    - ingest
immutable: true
kind: ConfigMap
metadata:
  annotations:
    holdfast.dev/rendered: b5390b173d
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch-nodes-config-6228b5de4c
  namespace: shop
--- # holdfast-credentials
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: Credentials
metadata:
  annotations:
    holdfast.dev/rendered: 0a1d6b6e77
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch
  namespace: shop
spec:
  forProvider:
    binding:
      host: catalog-opensearch.shop.svc
      port: 9200
      provider: holdfast
      scheme: https
      type: opensearch
    caSecretRef:
      name: catalog-opensearch-server-tls
    labels:
      app.kubernetes.io/instance: catalog
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
    reclaimPolicy: Retain
    trustStore: true
    username: app
--- # holdfast-credentials-admin
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: Credentials
metadata:
  annotations:
    holdfast.dev/rendered: e3120bfea7
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch-admin
  namespace: shop
spec:
  forProvider:
    binding:
      host: catalog-opensearch.shop.svc
      port: 9200
      provider: holdfast
      scheme: https
      type: opensearch
    caSecretRef:
      name: catalog-opensearch-server-tls
    labels:
      app.kubernetes.io/instance: catalog
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
    reclaimPolicy: Retain
    trustStore: true
    username: admin
--- # holdfast-networkpolicy
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    holdfast.dev/rendered: 1c0364ef8a
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch
  namespace: shop
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/instance: catalog
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: opensearch
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: crossplane-system
      podSelector:
        matchLabels:
          app.kubernetes.io/name: provider-holdfast
  - from:
    - podSelector: {}
    ports:
    - port: 9200
      protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/instance: catalog
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
  policyTypes:
  - Ingress
--- # holdfast-opensearchtopology
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: OpenSearchTopology
metadata:
  annotations:
    holdfast.dev/in-force: '{"catalog":{},"clusterUUID":"","pool/nodes/replicas":3,"pool/nodes/resources":{},"pool/nodes/scheduling":{},"running":"","spec.commonMetadata":{},"spec.config":{},"spec.mounts":null,"spec.networkPolicy":{},"spec.service":{},"spec.tls":{}}'
    holdfast.dev/inherited: '[]'
    holdfast.dev/rendered: fb34d53753
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch
  namespace: shop
spec:
  forProvider:
    adminSecretName: catalog-opensearch-admin-tls
    annotations:
      holdfast.dev/with-data: '{"pools":[{"name":"nodes","roles":["cluster_manager","data","ingest"],"replicas":3}],"volume/catalog-opensearch-nodes":{"size":"1Gi"}}'
    budget: catalog-opensearch
    image: docker.io/opensearchproject/opensearch:2.19.6
    labels:
      app.kubernetes.io/instance: catalog
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
    pools:
    - name: catalog-opensearch-nodes
      roles:
      - cluster_manager
      - data
      - ingest
    reclaimPolicy: Retain
    replaceAfter: 10m0s
    serverSecretName: catalog-opensearch-server-tls
    statefulSets:
    - name: catalog-opensearch-nodes
      replicas: 3
      revision: 85216cab7c
    version: 2.19.6
--- # holdfast-opensearchuser
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: OpenSearchUser
metadata:
  annotations:
    holdfast.dev/rendered: 14db678141
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch
  namespace: shop
spec:
  forProvider:
    passwordSecretRef:
      name: catalog-opensearch
    permissions:
      cluster:
      - cluster_composite_ops
      - indices:data/read/*
      - cluster_monitor
      - cluster_manage_index_templates
      - cluster_manage_pipelines
      - cluster:admin/script/*
      indices:
      - actions:
        - indices_all
        patterns:
        - '*'
    reclaimPolicy: Retain
    topology: catalog-opensearch
    username: app
--- # holdfast-opensearchuser-admin
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: OpenSearchUser
metadata:
  annotations:
    holdfast.dev/rendered: 021f9aa5a0
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch-admin
  namespace: shop
spec:
  forProvider:
    passwordSecretRef:
      name: catalog-opensearch-admin
    reclaimPolicy: Retain
    roles:
    - all_access
    topology: catalog-opensearch
    username: admin
--- # holdfast-poddisruptionbudget
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: PodDisruptionBudget
metadata:
  annotations:
    holdfast.dev/rendered: daa763b858
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch
  namespace: shop
spec:
  forProvider:
    labels:
      app.kubernetes.io/instance: catalog
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
    maxUnavailable: 1
    selector:
      matchLabels:
        app.kubernetes.io/instance: catalog
        app.kubernetes.io/managed-by: holdfast
        app.kubernetes.io/name: opensearch
--- # holdfast-service
apiVersion: v1
kind: Service
metadata:
  annotations:
    holdfast.dev/rendered: 41dd1155c4
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch
  namespace: shop
spec:
  ports:
  - name: https
    port: 9200
    protocol: TCP
    targetPort: 9200
  selector:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
    holdfast.dev/serves-clients: "true"
  type: ClusterIP
--- # holdfast-service-members
apiVersion: v1
kind: Service
metadata:
  annotations:
    holdfast.dev/rendered: 172e902de8
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch-members
  namespace: shop
spec:
  clusterIP: None
  ports:
  - name: https
    port: 9200
    protocol: TCP
    targetPort: 9200
  - appProtocol: tcp
    name: transport
    port: 9300
    protocol: TCP
    targetPort: 9300
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
--- # holdfast-service-nodes
apiVersion: v1
kind: Service
metadata:
  annotations:
    holdfast.dev/rendered: 03ceb74c45
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch-nodes
  namespace: shop
spec:
  ports:
  - name: https
    port: 9200
    protocol: TCP
    targetPort: 9200
  selector:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
    holdfast.dev/statefulset: catalog-opensearch-nodes
  type: ClusterIP
--- # holdfast-serviceaccount
apiVersion: v1
automountServiceAccountToken: false
kind: ServiceAccount
metadata:
  annotations:
    holdfast.dev/rendered: 065388cb37
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch
  namespace: shop
--- # holdfast-statefulset-nodes
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: StatefulSet
metadata:
  annotations:
    holdfast.dev/inherited: '[]'
    holdfast.dev/rendered: 43d07a0a18
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: catalog
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: catalog-opensearch-nodes
  namespace: shop
spec:
  forProvider:
    gated: true
    labels:
      app.kubernetes.io/instance: catalog
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
    reclaimPolicy: Retain
    replicas: 3
    revision: 85216cab7c
    selector:
      matchLabels:
        app.kubernetes.io/instance: catalog
        app.kubernetes.io/managed-by: holdfast
        app.kubernetes.io/name: opensearch
        holdfast.dev/statefulset: catalog-opensearch-nodes
    serviceName: catalog-opensearch-members
    template:
      metadata:
        annotations:
          argocd.argoproj.io/compare-options: IgnoreExtraneous
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
          cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: logs,tmp,config,bin
          holdfast.dev/safety-level: "1"
          kubectl.kubernetes.io/default-container: opensearch
        labels:
          app.kubernetes.io/instance: catalog
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: opensearch
          holdfast.dev/serves-clients: "true"
          holdfast.dev/statefulset: catalog-opensearch-nodes
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: catalog
                    app.kubernetes.io/managed-by: holdfast
                    app.kubernetes.io/name: opensearch
                    holdfast.dev/statefulset: catalog-opensearch-nodes
                topologyKey: kubernetes.io/hostname
              weight: 100
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: catalog
                    app.kubernetes.io/managed-by: holdfast
                    app.kubernetes.io/name: opensearch
                    holdfast.dev/statefulset: catalog-opensearch-nodes
                topologyKey: topology.kubernetes.io/zone
              weight: 100
        automountServiceAccountToken: false
        containers:
        - command:
          - /holdfast/bin/agent
          - opensearch
          - launch
          env:
          - name: HOLDFAST_POD_NAME
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: metadata.name
          - name: HOLDFAST_POD_IP
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: status.podIP
          - name: HOLDFAST_POD_UID
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: metadata.uid
          - name: HOLDFAST_HOST
            valueFrom:
              fieldRef:
                apiVersion: v1
                fieldPath: spec.nodeName
          - name: OPENSEARCH_PATH_CONF
            value: /holdfast/config
          - name: HOLDFAST_HEAP
            value: -Xms512m -Xmx512m -Dopensearch.networkaddress.cache.ttl=2 -Dopensearch.networkaddress.cache.negative.ttl=1
          image: docker.io/opensearchproject/opensearch:2.19.6
          livenessProbe:
            failureThreshold: 12
            httpGet:
              path: /_plugins/_security/health?mode=lenient
              port: 9200
              scheme: HTTPS
            periodSeconds: 10
            timeoutSeconds: 10
          name: opensearch
          ports:
          - containerPort: 9200
            name: https
          - containerPort: 9300
            name: transport
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /_plugins/_security/health
              port: 9200
              scheme: HTTPS
            periodSeconds: 1
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          startupProbe:
            failureThreshold: 1073741824
            periodSeconds: 1
            tcpSocket:
              port: 9200
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /usr/share/opensearch/data
            name: data
          - mountPath: /usr/share/opensearch/logs
            name: logs
          - mountPath: /tmp
            name: tmp
          - mountPath: /holdfast/config
            name: config
          - mountPath: /holdfast/bin
            name: bin
            readOnly: true
          - mountPath: /holdfast/settings
            name: settings
            readOnly: true
          - mountPath: /holdfast/orders
            name: orders
            readOnly: true
          - mountPath: /holdfast/config/tls/server
            name: server-tls
            readOnly: true
          - mountPath: /holdfast/config/tls/member
            name: member-tls
            readOnly: true
        enableServiceLinks: false
        initContainers:
        - command:
          - /agent
          - opensearch
          - prepare
          image: registry.example.com/holdfast/agent:v1.0.0
          name: prepare
          resources:
            requests:
              cpu: 100m
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /usr/share/opensearch/data
            name: data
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
        serviceAccountName: catalog-opensearch
        terminationGracePeriodSeconds: 120
        topologySpreadConstraints:
        - labelSelector:
            matchExpressions:
            - key: holdfast.dev/uncounted
              operator: DoesNotExist
            matchLabels:
              app.kubernetes.io/instance: catalog
              app.kubernetes.io/managed-by: holdfast
              app.kubernetes.io/name: opensearch
              holdfast.dev/statefulset: catalog-opensearch-nodes
          maxSkew: 1
          nodeTaintsPolicy: Honor
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
        volumes:
        - emptyDir: {}
          name: logs
        - emptyDir: {}
          name: tmp
        - emptyDir: {}
          name: config
        - emptyDir: {}
          name: bin
        - configMap:
            name: catalog-opensearch-nodes-config-6228b5de4c
          name: settings
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.annotations['holdfast.dev/start-orders']
              path: orders.json
          name: orders
        - name: server-tls
          projected:
            defaultMode: 288
            sources:
            - secret:
                name: catalog-opensearch-server-tls
            - downwardAPI:
                items:
                - fieldRef:
                    apiVersion: v1
                    fieldPath: metadata.annotations['holdfast.dev/reload-certificates']
                  path: reload
        - name: member-tls
          projected:
            defaultMode: 288
            sources:
            - secret:
                name: catalog-opensearch-member-tls
            - downwardAPI:
                items:
                - fieldRef:
                    apiVersion: v1
                    fieldPath: metadata.annotations['holdfast.dev/reload-certificates']
                  path: reload
    volumeClaimTemplates:
    - metadata:
        annotations:
          argocd.argoproj.io/compare-options: IgnoreExtraneous
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
        labels:
          app.kubernetes.io/instance: catalog
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: opensearch
        name: data
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 1Gi
