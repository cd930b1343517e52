# With these the provider has Crossplane connect to the function anew, when one of its nodes has died.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast:provider:redial
rules:
- apiGroups: [pkg.crossplane.io]
  resources: [functionrevisions]
  verbs: [get, list, patch]
- apiGroups: [pkg.crossplane.io]
  resources: [functionrevisions/status]
  verbs: [patch]
- apiGroups: [holdfast.dev]
  resources: [xmariadbs]
  verbs: [get, create, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: holdfast:provider:redial
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "holdfast:provider:redial"}
subjects: [{kind: ServiceAccount, name: provider-holdfast, namespace: crossplane-system}]
