# A stand-in for what Crossplane installs: its grants on a provider's kinds, and CompositionRevision.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: provider-system}
rules:
- apiGroups: [holdfast.dev]
  resources: [fleetupdates, fleetupdates/status, fleetapprovals, fleetapprovals/status]
  verbs: [get, list, watch, update, patch, create]
- apiGroups: [holdfast.m.crossplane.io]
  resources: ["*"]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: provider-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: provider-system}
subjects: [{kind: ServiceAccount, name: provider-holdfast, namespace: crossplane-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: crossplane}
rules:
- apiGroups: [holdfast.dev]
  resources: ["*"]
  verbs: ["*"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: crossplane}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: crossplane}
subjects: [{kind: ServiceAccount, name: crossplane, namespace: crossplane-system}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: compositionrevisions.apiextensions.crossplane.io}
spec:
  group: apiextensions.crossplane.io
  scope: Cluster
  names: {kind: CompositionRevision, plural: compositionrevisions}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
