# Drains that run side by side must leave one provider to fail over, and one function to take edits.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: provider-holdfast
  namespace: crossplane-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: provider-holdfast}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: function-holdfast
  namespace: crossplane-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: function-holdfast}
