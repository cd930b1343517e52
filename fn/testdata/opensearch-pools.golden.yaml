--- # holdfast-certificateset
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: CertificateSet
metadata:
  annotations:
    holdfast.dev/rendered: e6a4d58f43
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch
  namespace: shop
spec:
  forProvider:
    certificates:
    - commonName: logs-opensearch
      dnsNames:
      - logs-opensearch
      - logs-opensearch.shop
      - logs-opensearch.shop.svc
      - logs-opensearch.shop.svc.cluster.local
      - logs-opensearch-hot
      - logs-opensearch-hot.shop
      - logs-opensearch-hot.shop.svc
      - logs-opensearch-hot.shop.svc.cluster.local
      - logs-opensearch-manager
      - logs-opensearch-manager.shop
      - logs-opensearch-manager.shop.svc
      - logs-opensearch-manager.shop.svc.cluster.local
      - '*.logs-opensearch-members'
      - '*.logs-opensearch-members.shop'
      - '*.logs-opensearch-members.shop.svc'
      - '*.logs-opensearch-members.shop.svc.cluster.local'
      secretName: logs-opensearch-server-tls
      usages:
      - Server
    - commonName: holdfast-member
      dnsNames:
      - holdfast-member
      secretName: logs-opensearch-member-tls
      usages:
      - Server
      - Client
    - commonName: holdfast-admin
      secretName: logs-opensearch-admin-tls
      usages:
      - Client
    labels:
      app.kubernetes.io/instance: logs
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
    reclaimPolicy: Retain
--- # holdfast-configmap-hot-config-6f5ad52866
apiVersion: v1
data:
  opensearch.yml: |
    cluster.name: logs
    discovery.seed_hosts:
    - logs-opensearch-members
    node.attr.holdfast_host: ${HOLDFAST_HOST}
    node.roles:
    - data
    - ingest
immutable: true
kind: ConfigMap
metadata:
  annotations:
    holdfast.dev/rendered: 6754d9225e
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch-hot-config-6f5ad52866
  namespace: shop
--- # holdfast-configmap-manager-config-137a44ab78
apiVersion: v1
data:
  opensearch.yml: |
    cluster.name: logs
    discovery.seed_hosts:
    - logs-opensearch-members
    node.attr.holdfast_host: ${HOLDFAST_HOST}
    node.roles:
    - cluster_manager
immutable: true
kind: ConfigMap
metadata:
  annotations:
    holdfast.dev/rendered: 792653fbff
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch-manager-config-137a44ab78
  namespace: shop
--- # holdfast-credentials
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: Credentials
metadata:
  annotations:
    holdfast.dev/rendered: 7dd4e7a959
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch
  namespace: shop
spec:
  forProvider:
    binding:
      host: logs-opensearch.shop.svc
      port: 9200
      provider: holdfast
      scheme: https
      type: opensearch
    caSecretRef:
      name: logs-opensearch-server-tls
    labels:
      app.kubernetes.io/instance: logs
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
    holdfast.dev/rendered: 51430a2bbc
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch-admin
  namespace: shop
spec:
  forProvider:
    binding:
      host: logs-opensearch.shop.svc
      port: 9200
      provider: holdfast
      scheme: https
      type: opensearch
    caSecretRef:
      name: logs-opensearch-server-tls
    labels:
      app.kubernetes.io/instance: logs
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
    holdfast.dev/rendered: 8f2ed6ee3b
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch
  namespace: shop
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/instance: logs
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
      app.kubernetes.io/instance: logs
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
  policyTypes:
  - Ingress
--- # holdfast-opensearchtopology
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: OpenSearchTopology
metadata:
  annotations:
    holdfast.dev/in-force: '{"catalog":{},"clusterUUID":"","pool/hot/replicas":2,"pool/hot/resources":{},"pool/hot/scheduling":{},"pool/manager/replicas":1,"pool/manager/resources":{},"pool/manager/scheduling":{},"running":"","spec.commonMetadata":{},"spec.config":{},"spec.mounts":null,"spec.networkPolicy":{},"spec.service":{},"spec.tls":{}}'
    holdfast.dev/inherited: '[]'
    holdfast.dev/rendered: 7a3b76e5be
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch
  namespace: shop
spec:
  forProvider:
    adminSecretName: logs-opensearch-admin-tls
    annotations:
      holdfast.dev/with-data: '{"pools":[{"name":"hot","roles":["data","ingest"],"replicas":2},{"name":"manager","roles":["cluster_manager"],"replicas":1}],"volume/logs-opensearch-hot":{"size":"1Gi"},"volume/logs-opensearch-manager":{"size":"1Gi"}}'
    budget: logs-opensearch
    image: docker.io/opensearchproject/opensearch:2.19.6
    labels:
      app.kubernetes.io/instance: logs
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
    pools:
    - name: logs-opensearch-hot
      roles:
      - data
      - ingest
    - name: logs-opensearch-manager
      roles:
      - cluster_manager
    reclaimPolicy: Retain
    replaceAfter: 10m0s
    serverSecretName: logs-opensearch-server-tls
    statefulSets:
    - name: logs-opensearch-hot
      replicas: 2
      revision: 08ab7657e6
    - name: logs-opensearch-manager
      replicas: 1
      revision: 606724b2a4
    version: 2.19.6
--- # holdfast-opensearchuser
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: OpenSearchUser
metadata:
  annotations:
    holdfast.dev/rendered: 86b2718703
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch
  namespace: shop
spec:
  forProvider:
    passwordSecretRef:
      name: logs-opensearch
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
    topology: logs-opensearch
    username: app
--- # holdfast-opensearchuser-admin
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: OpenSearchUser
metadata:
  annotations:
    holdfast.dev/rendered: "0258521025"
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch-admin
  namespace: shop
spec:
  forProvider:
    passwordSecretRef:
      name: logs-opensearch-admin
    reclaimPolicy: Retain
    roles:
    - all_access
    topology: logs-opensearch
    username: admin
--- # holdfast-poddisruptionbudget
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: PodDisruptionBudget
metadata:
  annotations:
    holdfast.dev/rendered: 6ce55dfb56
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch
  namespace: shop
spec:
  forProvider:
    labels:
      app.kubernetes.io/instance: logs
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
    maxUnavailable: 1
    selector:
      matchLabels:
        app.kubernetes.io/instance: logs
        app.kubernetes.io/managed-by: holdfast
        app.kubernetes.io/name: opensearch
--- # holdfast-service
apiVersion: v1
kind: Service
metadata:
  annotations:
    holdfast.dev/rendered: daf96d7035
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch
  namespace: shop
spec:
  ports:
  - name: https
    port: 9200
    protocol: TCP
    targetPort: 9200
  selector:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
    holdfast.dev/serves-clients: "true"
  type: ClusterIP
--- # holdfast-service-hot
apiVersion: v1
kind: Service
metadata:
  annotations:
    holdfast.dev/rendered: 23b9dd96bb
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch-hot
  namespace: shop
spec:
  ports:
  - name: https
    port: 9200
    protocol: TCP
    targetPort: 9200
  selector:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
    holdfast.dev/statefulset: logs-opensearch-hot
  type: ClusterIP
--- # holdfast-service-manager
apiVersion: v1
kind: Service
metadata:
  annotations:
    holdfast.dev/rendered: a95b58fb3b
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch-manager
  namespace: shop
spec:
  ports:
  - name: https
    port: 9200
    protocol: TCP
    targetPort: 9200
  selector:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
    holdfast.dev/statefulset: logs-opensearch-manager
  type: ClusterIP
--- # holdfast-service-members
apiVersion: v1
kind: Service
metadata:
  annotations:
    holdfast.dev/rendered: deec305f8f
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch-members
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
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
--- # holdfast-serviceaccount
apiVersion: v1
automountServiceAccountToken: false
kind: ServiceAccount
metadata:
  annotations:
    holdfast.dev/rendered: 5c36cd3df6
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch
  namespace: shop
--- # holdfast-statefulset-hot
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: StatefulSet
metadata:
  annotations:
    holdfast.dev/inherited: '[]'
    holdfast.dev/rendered: bbdc830107
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch-hot
  namespace: shop
spec:
  forProvider:
    gated: true
    labels:
      app.kubernetes.io/instance: logs
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
    reclaimPolicy: Retain
    replicas: 2
    revision: 08ab7657e6
    selector:
      matchLabels:
        app.kubernetes.io/instance: logs
        app.kubernetes.io/managed-by: holdfast
        app.kubernetes.io/name: opensearch
        holdfast.dev/statefulset: logs-opensearch-hot
    serviceName: logs-opensearch-members
    template:
      metadata:
        annotations:
          argocd.argoproj.io/compare-options: IgnoreExtraneous
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
          cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: logs,tmp,config,bin
          holdfast.dev/safety-level: "1"
          kubectl.kubernetes.io/default-container: opensearch
        labels:
          app.kubernetes.io/instance: logs
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: opensearch
          holdfast.dev/serves-clients: "true"
          holdfast.dev/statefulset: logs-opensearch-hot
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: logs
                    app.kubernetes.io/managed-by: holdfast
                    app.kubernetes.io/name: opensearch
                    holdfast.dev/statefulset: logs-opensearch-hot
                topologyKey: kubernetes.io/hostname
              weight: 100
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: logs
                    app.kubernetes.io/managed-by: holdfast
                    app.kubernetes.io/name: opensearch
                    holdfast.dev/statefulset: logs-opensearch-hot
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
        serviceAccountName: logs-opensearch
        terminationGracePeriodSeconds: 120
        topologySpreadConstraints:
        - labelSelector:
            matchExpressions:
            - key: holdfast.dev/uncounted
              operator: DoesNotExist
            matchLabels:
              app.kubernetes.io/instance: logs
              app.kubernetes.io/managed-by: holdfast
              app.kubernetes.io/name: opensearch
              holdfast.dev/statefulset: logs-opensearch-hot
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
            name: logs-opensearch-hot-config-6f5ad52866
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
                name: logs-opensearch-server-tls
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
                name: logs-opensearch-member-tls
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
          app.kubernetes.io/instance: logs
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: opensearch
        name: data
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 1Gi
--- # holdfast-statefulset-manager
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: StatefulSet
metadata:
  annotations:
    holdfast.dev/inherited: '[]'
    holdfast.dev/rendered: 6160dfeea7
  finalizers:
  - finalizer.managedresource.crossplane.io
  labels:
    app.kubernetes.io/instance: logs
    app.kubernetes.io/managed-by: holdfast
    app.kubernetes.io/name: opensearch
  name: logs-opensearch-manager
  namespace: shop
spec:
  forProvider:
    gated: true
    labels:
      app.kubernetes.io/instance: logs
      app.kubernetes.io/managed-by: holdfast
      app.kubernetes.io/name: opensearch
    reclaimPolicy: Retain
    replicas: 1
    revision: 606724b2a4
    selector:
      matchLabels:
        app.kubernetes.io/instance: logs
        app.kubernetes.io/managed-by: holdfast
        app.kubernetes.io/name: opensearch
        holdfast.dev/statefulset: logs-opensearch-manager
    serviceName: logs-opensearch-members
    template:
      metadata:
        annotations:
          argocd.argoproj.io/compare-options: IgnoreExtraneous
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
          cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: logs,tmp,config,bin
          holdfast.dev/safety-level: "1"
          kubectl.kubernetes.io/default-container: opensearch
        labels:
          app.kubernetes.io/instance: logs
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: opensearch
          holdfast.dev/statefulset: logs-opensearch-manager
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: logs
                    app.kubernetes.io/managed-by: holdfast
                    app.kubernetes.io/name: opensearch
                    holdfast.dev/statefulset: logs-opensearch-manager
                topologyKey: kubernetes.io/hostname
              weight: 100
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/instance: logs
                    app.kubernetes.io/managed-by: holdfast
                    app.kubernetes.io/name: opensearch
                    holdfast.dev/statefulset: logs-opensearch-manager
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
        serviceAccountName: logs-opensearch
        terminationGracePeriodSeconds: 120
        topologySpreadConstraints:
        - labelSelector:
            matchExpressions:
            - key: holdfast.dev/uncounted
              operator: DoesNotExist
            matchLabels:
              app.kubernetes.io/instance: logs
              app.kubernetes.io/managed-by: holdfast
              app.kubernetes.io/name: opensearch
              holdfast.dev/statefulset: logs-opensearch-manager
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
            name: logs-opensearch-manager-config-137a44ab78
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
                name: logs-opensearch-server-tls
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
                name: logs-opensearch-member-tls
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
          app.kubernetes.io/instance: logs
          app.kubernetes.io/managed-by: holdfast
          app.kubernetes.io/name: opensearch
        name: data
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 1Gi
