# It needs the function of ../composition/function.yaml.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: shop
spec:
  compositeTypeRef: {apiVersion: example.org/v1alpha1, kind: Shop}
  mode: Pipeline
  pipeline:
  - step: render
    functionRef: {name: function-patch-and-transform}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: database
        base:
          apiVersion: holdfast.dev/v1alpha1
          kind: MariaDBInstance
          spec:
            version: "10.11"
            storage: {size: 1Gi}
            databases: [{name: shop}]
        patches:
        # A fixed name lets a Shop that is applied again find its data.
        - {type: FromCompositeFieldPath, fromFieldPath: metadata.name, toFieldPath: metadata.name}
        - type: FromCompositeFieldPath
          fromFieldPath: spec.tier
          toFieldPath: spec.replicas
          transforms: [{type: map, map: {trial: 1, production: 3}}]
        # The Secret is handed on by its name, so no password goes through a function.
        - {type: ToCompositeFieldPath, fromFieldPath: status.binding.name, toFieldPath: status.binding.name}
        - {type: ToCompositeFieldPath, fromFieldPath: status.primary, toFieldPath: status.primary}
