# A platform's own kind, with a claim.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xproxies.example.org
spec:
  group: example.org
  scope: LegacyCluster
  names: {kind: XProxy, plural: xproxies}
  claimNames: {kind: Website, plural: websites}
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
          status:
            type: object
            properties:
              applied: {type: object, x-kubernetes-preserve-unknown-fields: true}
