apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.0
  name: poddisruptionbudgets.holdfast.m.crossplane.io
spec:
  group: holdfast.m.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - holdfast
    kind: PodDisruptionBudget
    listKind: PodDisruptionBudgetList
    plural: poddisruptionbudgets
    singular: poddisruptionbudget
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      type: string
    - jsonPath: .status.conditions[?(@.type=='Degraded')].status
      name: DEGRADED
      type: string
    - jsonPath: .status.atProvider.disruptionsAllowed
      name: ALLOWED
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A PodDisruptionBudget manages the native budget of the same name, and warns
          of one that would block every drain.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: PodDisruptionBudgetSpec is the desired state of a PodDisruptionBudget.
            properties:
              forProvider:
                description: |-
                  ForProvider describes the native budget. A resource that only
                  observes needs none.
                properties:
                  adopt:
                    description: Adopt takes over a budget of this name that Holdfast
                      did not create.
                    type: boolean
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations for the native budget.
                    type: object
                  enabled:
                    default: true
                    description: Enabled, when false, removes the native budget.
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels for the native budget.
                    type: object
                  maxUnavailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      MaxUnavailable is how many pods, or what percentage, may be unavailable
                      after an eviction.
                    maximum: 2147483647
                    minimum: -2147483648
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: write a number without quotes, such as 1, or a percentage
                        up to 100%
                      rule: 'type(self) == int ? self >= 0 : self.matches(''^(100|[1-9]?[0-9])%$'')'
                  minAvailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      MinAvailable is how many pods, or what percentage, an eviction must
                      leave available.
                    maximum: 2147483647
                    minimum: -2147483648
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: write a number without quotes, such as 2, or a percentage
                        up to 100%
                      rule: 'type(self) == int ? self >= 0 : self.matches(''^(100|[1-9]?[0-9])%$'')'
                  selector:
                    description: Selector picks the pods. An empty one picks all in
                      the namespace.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  unhealthyPodEvictionPolicy:
                    description: |-
                      UnhealthyPodEvictionPolicy says when a pod that is not ready may be
                      evicted. Under IfHealthyBudget, the default, a crash-looping pod can block
                      a drain. AlwaysAllow also evicts a pod that is still recovering its data.
                    enum:
                    - IfHealthyBudget
                    - AlwaysAllow
                    type: string
                required:
                - selector
                type: object
                x-kubernetes-validations:
                - message: set exactly one of minAvailable and maxUnavailable
                  rule: has(self.minAvailable) != has(self.maxUnavailable) || (has(self.enabled)
                    && !self.enabled && !has(self.minAvailable))
              managementPolicies:
                default:
                - '*'
                description: |-
                  THIS IS A BETA FIELD. It is on by default but can be opted out
                  through a Crossplane feature flag.
                  ManagementPolicies specify the array of actions Crossplane is allowed to
                  take on the managed and external resources.
                  See the design doc for more information: https://github.com/crossplane/crossplane/blob/499895a25d1a1a0ba1604944ef98ac7a1a71f197/design/design-doc-observe-only-resources.md?plain=1#L223
                  and this one: https://github.com/crossplane/crossplane/blob/444267e84783136daa93568b364a5f01228cacbe/design/one-pager-ignore-changes.md
                items:
                  description: |-
                    A ManagementAction represents an action that the Crossplane controllers
                    can take on an external resource.
                  enum:
                  - Observe
                  - Create
                  - Update
                  - Delete
                  - LateInitialize
                  - '*'
                  type: string
                type: array
              providerConfigRef:
                default:
                  kind: ClusterProviderConfig
                  name: default
                description: |-
                  ProviderConfigReference specifies how the provider that will be used to
                  create, observe, update, and delete this managed resource should be
                  configured.
                properties:
                  kind:
                    description: Kind of the referenced object.
                    type: string
                  name:
                    description: Name of the referenced object.
                    type: string
                required:
                - kind
                - name
                type: object
              writeConnectionSecretToRef:
                description: |-
                  WriteConnectionSecretToReference specifies the namespace and name of a
                  Secret to which any connection details for this managed resource should
                  be written. Connection details frequently include the endpoint, username,
                  and password required to connect to the managed resource.
                properties:
                  name:
                    description: Name of the secret.
                    type: string
                required:
                - name
                type: object
            type: object
            x-kubernetes-validations:
            - message: 'a PodDisruptionBudget has no connection details: remove writeConnectionSecretToRef'
              rule: '!has(self.writeConnectionSecretToRef)'
            - message: 'write forProvider, or managementPolicies: [Observe]'
              rule: has(self.forProvider) || !('*' in self.managementPolicies || 'Create'
                in self.managementPolicies || 'Update' in self.managementPolicies)
          status:
            default:
              observedGeneration: -1
            description: PodDisruptionBudgetStatus is the observed state of a PodDisruptionBudget.
            properties:
              atProvider:
                description: AtProvider is the state of the native budget.
                properties:
                  closed:
                    description: Closed is true while a gate holds the budget closed.
                    type: boolean
                  disruptionsAllowed:
                    description: DisruptionsAllowed is how many pods may be evicted
                      now.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  expectedPods:
                    description: ExpectedPods is how many pods the budget counts.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                type: object
              conditions:
                description: Conditions of the resource.
                items:
                  description: A Condition that may apply to a resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        LastTransitionTime is the last time this condition transitioned from one
                        status to another.
                      format: date-time
                      pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                      type: string
                    message:
                      description: |-
                        A Message containing details about this condition's last transition from
                        one status to another, if any.
                      type: string
                    observedGeneration:
                      description: |-
                        ObservedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: A Reason for this condition's last transition from
                        one status to another.
                      type: string
                    status:
                      description: Status of this condition; is it currently True,
                        False, or Unknown?
                      type: string
                    type:
                      description: |-
                        Type of this condition. At most one of each condition type may apply to
                        a resource at any point in time.
                      type: string
                  required:
                  - lastTransitionTime
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastHandledReconcileAt:
                description: |-
                  LastHandledReconcileAt holds the value of the most recent
                  reconcile-requested-at annotation token that the controller has
                  processed. Users can compare this to the annotation to determine
                  whether a reconcile request has been handled.
                type: string
              observedGeneration:
                description: |-
                  ObservedGeneration is the latest metadata.generation
                  which resulted in either a ready state, or stalled due to error
                  it can not recover from without human intervention.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
