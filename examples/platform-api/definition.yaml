# A platform team's own API, which gives a team a database in one of two sizes.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: shops.example.org
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Shop, plural: shops}
  versions:
  - name: v1alpha1
    served: true
    referenceable: true
    additionalPrinterColumns:
    - {name: SECRET, type: string, jsonPath: .status.binding.name}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              tier: {type: string, enum: [trial, production], default: trial, description: "A trial has one member, and production three."}
          status:
            type: object
            properties:
              binding:
                type: object
                description: The Secret that the shop's app connects with, as Service Binding has it.
                properties:
                  name: {type: string}
              primary: {type: string, description: The pod that takes writes.}
