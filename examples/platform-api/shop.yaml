apiVersion: example.org/v1alpha1
kind: Shop
metadata:
  name: books
spec:
  tier: trial
