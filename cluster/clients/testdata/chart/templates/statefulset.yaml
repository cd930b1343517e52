apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
  labels: {app.kubernetes.io/managed-by: {{ .Release.Service }}}
spec:
  replicas: 2
  serviceName: {{ .Release.Name }}
  {{- if .Values.size }}
  updateStrategy: {type: RollingUpdate}
  {{- end }}
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
      annotations:
    spec:
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
      - name: main
        image: registry.k8s.io/pause:3.10
        env: [{name: GREETING, value: {{ .Values.greeting }}}]
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  {{- if .Values.size }}
        resources: {requests: {cpu: 0.01}}
        volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: {{ .Values.size }}}}
  {{- end }}
