# The built-in catalog has later versions of OpenSearch than the lab has images of.
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata: {name: holdfast}
data:
  engines:
    opensearch:
      versions: [{version: 2.19.1}, {version: 3.5.0}]
