# What the provider needs to carry out FleetUpdates and to follow claims. A ClusterRole with the same
# label adds a platform's own kinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast:fleet
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {holdfast.dev/aggregate-to-fleet: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast:aggregate-to-fleet
  labels:
    holdfast.dev/aggregate-to-fleet: "true"
rules:
- apiGroups: [holdfast.dev]
  resources: ["*"]
  verbs: [get, list, watch, patch]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
- apiGroups: [apiextensions.crossplane.io]
  resources: [compositionrevisions]
  verbs: [get]
# A plan judges each target by the catalog.
- apiGroups: [apiextensions.crossplane.io]
  resources: [environmentconfigs]
  resourceNames: [holdfast]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: holdfast:fleet
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: holdfast:fleet
subjects:
- kind: ServiceAccount
  name: provider-holdfast
  namespace: crossplane-system
---
# An author also needs patch on the targets' kinds, as holdfast:edit gives.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast:fleet-author
rules:
- apiGroups: [holdfast.dev]
  resources: [fleetupdates]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [holdfast.dev]
  resources: [fleetapprovals]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast:fleet-approver
rules:
- apiGroups: [holdfast.dev]
  resources: [fleetupdates]
  verbs: [get, list, watch, approve]
- apiGroups: [holdfast.dev]
  resources: [fleetapprovals]
  verbs: [get, list, watch, create]
