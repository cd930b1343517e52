# What the provider needs beyond Crossplane's grant to every provider: its own
# kinds, Secrets, ConfigMaps, core Events and Leases.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast:provider
rules:
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [get, list, watch, patch, delete]
# Pods are created as a dry run, and to pull an image ahead of a restart.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [resourcequotas]
  verbs: [get, list]
# The volume of a member that is replaced is set to Retain.
- apiGroups: [""]
  resources: [persistentvolumes]
  verbs: [get, list, patch]
- apiGroups: [""]
  resources: [persistentvolumeclaims, services]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [storage.k8s.io]
  resources: [storageclasses]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [nodes]
  verbs: [get, list, watch]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: holdfast:provider
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: holdfast:provider
subjects:
- kind: ServiceAccount
  name: provider-holdfast
  namespace: crossplane-system
---
# Crossplane reads and applies on the function's behalf. It already may for
# Services, ServiceAccounts, ConfigMaps, Deployments, EnvironmentConfigs and the provider's kinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast:aggregate-to-crossplane
  labels:
    rbac.crossplane.io/aggregate-to-crossplane: "true"
rules:
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, list, watch, create, update, patch, delete]
# A namespace can assign user ids, and a backup volume can outlive its service.
- apiGroups: [""]
  resources: [namespaces, persistentvolumeclaims]
  verbs: [get, list, watch]
- apiGroups: [monitoring.coreos.com]
  resources: [servicemonitors]
  verbs: [get, list, watch, create, update, patch, delete]
---
# App teams may see what their services are made of, as kubectl holdfast does.
# Managed resources hold no secret. Writing one borrows the provider's rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast:view-managed
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [holdfast.m.crossplane.io]
  resources: ["*"]
  verbs: [get, list, watch]
