# The author may patch the targets, and the intern may not. Only the approver may approve.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: patch-targets}
rules:
- {apiGroups: [holdfast.dev], resources: [mariadbclaims, mariadbinstances, mariadbinstance, nosuchclaims], verbs: [patch]}
- {apiGroups: [example.org], resources: ["*"], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: patch-targets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: patch-targets}
subjects: [{kind: User, name: author}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: authors}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "holdfast:fleet-author"}
subjects: [{kind: User, name: author}, {kind: User, name: intern}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: approvers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "holdfast:fleet-approver"}
subjects: [{kind: User, name: approver}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: approve-another}
rules:
- {apiGroups: [holdfast.dev], resources: [fleetapprovals], verbs: [create, patch]}
- {apiGroups: [holdfast.dev], resources: [fleetupdates], resourceNames: [another], verbs: [approve]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: approve-another}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: approve-another}
subjects: [{kind: User, name: intern}]
