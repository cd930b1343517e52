# Two replicas on different nodes, so that failover survives losing the node of the leading one.
# No user is named: the images have one, and OpenShift assigns its own.
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: provider-holdfast
spec:
  serviceAccountTemplate:
    metadata:
      # Otherwise it is named after each revision, and no role could be bound ahead.
      name: provider-holdfast
  deploymentTemplate:
    spec:
      replicas: 2
      selector: {}
      template:
        metadata:
          labels:
            # NetworkPolicies admit the provider by this label.
            app.kubernetes.io/name: provider-holdfast
          annotations:
            # The agents' ports are outside any mesh, and a sidecar would answer the probes of the function's.
            traffic.sidecar.istio.io/excludeOutboundPorts: "7306,9603,9443"
            config.linkerd.io/skip-outbound-ports: "7306,9603,9443"
        spec:
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          topologySpreadConstraints:
          - topologyKey: kubernetes.io/hostname
            maxSkew: 1
            whenUnsatisfiable: DoNotSchedule
            nodeTaintsPolicy: Honor
            labelSelector:
              matchLabels: {app.kubernetes.io/name: provider-holdfast}
            matchLabelKeys: [pod-template-hash]
          - topologyKey: topology.kubernetes.io/zone
            maxSkew: 1
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels: {app.kubernetes.io/name: provider-holdfast}
            matchLabelKeys: [pod-template-hash]
          containers:
          - name: package-runtime
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
            resources:
              requests: {cpu: 100m, memory: 128Mi}
            ports:
            - {name: health, containerPort: 8081}
            livenessProbe:
              httpGet: {path: /healthz, port: health}
              timeoutSeconds: 5
            readinessProbe:
              httpGet: {path: /readyz, port: health}
              periodSeconds: 2
              timeoutSeconds: 5
---
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: function-holdfast
spec:
  deploymentTemplate:
    spec:
      replicas: 2
      selector: {}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: function-holdfast
            # The provider watches for one whose node has died.
            holdfast.dev/watched: "true"
        spec:
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          topologySpreadConstraints:
          - topologyKey: kubernetes.io/hostname
            maxSkew: 1
            whenUnsatisfiable: DoNotSchedule
            nodeTaintsPolicy: Honor
            labelSelector:
              matchLabels: {app.kubernetes.io/name: function-holdfast}
            matchLabelKeys: [pod-template-hash]
          - topologyKey: topology.kubernetes.io/zone
            maxSkew: 1
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels: {app.kubernetes.io/name: function-holdfast}
            matchLabelKeys: [pod-template-hash]
          containers:
          - name: package-runtime
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
            resources:
              requests: {cpu: 50m, memory: 64Mi}
            readinessProbe:
              tcpSocket: {port: grpc}
              periodSeconds: 2
