apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.0
  name: statefulsets.holdfast.m.crossplane.io
spec:
  group: holdfast.m.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - holdfast
    kind: StatefulSet
    listKind: StatefulSetList
    plural: statefulsets
    singular: statefulset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      type: string
    - jsonPath: .status.conditions[?(@.type=='Accepted')].status
      name: ACCEPTED
      type: string
    - jsonPath: .status.atProvider.replicas
      name: PODS
      type: integer
    - jsonPath: .status.atProvider.readyReplicas
      name: PODS-READY
      type: integer
    - jsonPath: .status.conditions[?(@.type=='Progressing')].reason
      name: PROGRESS
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A StatefulSet manages the native StatefulSet of the same name. It grows
          volumes, changes immutable fields and replaces pods one at a time.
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
            description: StatefulSetSpec is the desired state of a StatefulSet.
            properties:
              forProvider:
                description: |-
                  ForProvider describes the native StatefulSet. A resource that only
                  observes needs none.
                properties:
                  adopt:
                    description: Adopt takes over a StatefulSet of this name that
                      Holdfast did not create.
                    nullable: true
                    type: boolean
                  annotations:
                    additionalProperties:
                      nullable: true
                      type: string
                    description: Annotations for the native StatefulSet.
                    nullable: true
                    type: object
                  discardEmptyDirs:
                    description: |-
                      DiscardEmptyDirs names the emptyDir volumes whose contents may be lost
                      when a claim template takes their place. A gated set does not need it.
                    items:
                      maxLength: 63
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                    x-kubernetes-list-type: set
                  gated:
                    description: |-
                      Gated makes every restart and removal wait until another controller, the
                      gate, has released the pod.
                    nullable: true
                    type: boolean
                  labels:
                    additionalProperties:
                      nullable: true
                      type: string
                    description: Labels for the native StatefulSet.
                    nullable: true
                    type: object
                  minReadySeconds:
                    description: |-
                      MinReadySeconds is how long a pod must be ready before an ungated roll
                      goes on to the next.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    nullable: true
                    type: integer
                  moveVolumes:
                    description: |-
                      MoveVolumes, in a gated set, accepts another storage class or a lower size. Each
                      member restarts on a new, empty volume once the gate has given up its old one.
                    nullable: true
                    type: boolean
                  ordinals:
                    description: Ordinals says how members are numbered.
                    nullable: true
                    properties:
                      start:
                        description: Start is the number of the first member.
                        format: int32
                        maximum: 1000000000
                        minimum: 0
                        nullable: true
                        type: integer
                    type: object
                  partition:
                    description: |-
                      Partition keeps that many of the lowest members from being restarted for
                      a new template, so that the others can try it first. A member that dies
                      still comes back with the new template, and so does one that has not been
                      ready for five minutes.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    nullable: true
                    type: integer
                  persistentVolumeClaimRetentionPolicy:
                    description: PersistentVolumeClaimRetentionPolicy says when claims
                      are deleted.
                    nullable: true
                    properties:
                      whenDeleted:
                        description: 'WhenDeleted, if Delete, does what reclaimPolicy:
                          Delete does.'
                        enum:
                        - ""
                        - Retain
                        - Delete
                        nullable: true
                        type: string
                      whenScaled:
                        description: |-
                          WhenScaled, if Delete, deletes a member's claims once a scale-down has
                          removed its pod.
                        enum:
                        - ""
                        - Retain
                        - Delete
                        nullable: true
                        type: string
                    type: object
                  podManagementPolicy:
                    description: |-
                      PodManagementPolicy is OrderedReady to start each pod when the lower ones
                      are ready, or Parallel. Without it, a set that runs keeps its own. A new
                      one is OrderedReady, as in Kubernetes, or Parallel if it is gated.
                    enum:
                    - ""
                    - OrderedReady
                    - Parallel
                    nullable: true
                    type: string
                  reclaimPolicy:
                    default: Retain
                    description: |-
                      ReclaimPolicy says what deleting this resource does to the volumes.
                      Delete removes every claim made from its templates, also those kept from
                      a scale-down or from a template since removed.
                    enum:
                    - Retain
                    - Delete
                    type: string
                  replicas:
                    description: |-
                      Replicas is the number of members. Leave it out to let an autoscaler
                      scale the native StatefulSet, which then starts with one.
                    format: int32
                    maximum: 100000
                    minimum: 0
                    nullable: true
                    type: integer
                  revision:
                    description: |-
                      Revision, where set, decides which pods are outdated: those that started
                      under another revision. Other changes to the template reach a pod when it
                      next restarts, or once it has not been ready for five minutes.
                    maxLength: 253
                    nullable: true
                    type: string
                  revisionHistoryLimit:
                    description: |-
                      RevisionHistoryLimit is how many unused ControllerRevisions are kept.
                      Kubernetes keeps 10 by default.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    nullable: true
                    type: integer
                  selector:
                    description: |-
                      Selector must match the template's labels. Changing it relabels the
                      running pods, which are then replaced if the template changed too.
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
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        nullable: true
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          nullable: true
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        nullable: true
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-validations:
                    - message: 'an empty selector matches every pod: set matchLabels
                        to labels of the template'
                      rule: (has(self.matchLabels) && size(self.matchLabels) > 0)
                        || (has(self.matchExpressions) && size(self.matchExpressions)
                        > 0)
                  serviceName:
                    description: |-
                      ServiceName is the headless Service that gives the pods their DNS names.
                      Changing it replaces the pods one at a time.
                    maxLength: 63
                    nullable: true
                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                    type: string
                  sizeIsMinimum:
                    description: |-
                      SizeIsMinimum lets the volumes be larger than their templates ask. All claims of a
                      template then grow to the largest, or to the size that one has in its annotation
                      holdfast.dev/grow-to.
                    nullable: true
                    type: boolean
                  skipChecks:
                    description: |-
                      SkipChecks leaves out checks that are made before a working pod is
                      replaced. Skip Scheduling where an autoscaler adds the node that a new pod
                      needs, and References where a Secret appears only once a pod mounts it.
                    items:
                      description: A PreflightCheck is one of the checks made before
                        a working pod is replaced.
                      enum:
                      - Admission
                      - References
                      - Scheduling
                      - Images
                      type: string
                    maxItems: 4
                    nullable: true
                    type: array
                    x-kubernetes-list-type: set
                  staleVolumePolicy:
                    default: Ask
                    description: |-
                      StaleVolumePolicy says what a scale-up does with a volume that an earlier
                      scale-down left behind. Ask leaves it to the gate, which finds the claim
                      annotated holdfast.dev/stale; with no gate the member does not start
                      until a person removes that annotation or the claim. Reuse starts the
                      member on the old data. Replace deletes the claim first, unless it was
                      left by a claim template that was removed: that is treated as under Ask.
                    enum:
                    - Ask
                    - Reuse
                    - Replace
                    type: string
                  template:
                    description: Template describes the pods.
                    properties:
                      metadata:
                        description: |-
                          Standard object's metadata.
                          More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#metadata
                        nullable: true
                        properties:
                          annotations:
                            additionalProperties:
                              nullable: true
                              type: string
                            nullable: true
                            type: object
                          creationTimestamp:
                            description: Not used.
                            format: date-time
                            nullable: true
                            pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                            type: string
                          finalizers:
                            items:
                              type: string
                            nullable: true
                            type: array
                          generateName:
                            description: Not used.
                            nullable: true
                            type: string
                          labels:
                            additionalProperties:
                              nullable: true
                              type: string
                            nullable: true
                            type: object
                          name:
                            nullable: true
                            type: string
                          namespace:
                            nullable: true
                            type: string
                        type: object
                      spec:
                        description: The pod's spec. See `kubectl explain pod.spec`.
                        nullable: true
                        properties:
                          activeDeadlineSeconds:
                            format: int64
                            nullable: true
                            type: integer
                          affinity:
                            nullable: true
                            properties:
                              nodeAffinity:
                                nullable: true
                                properties:
                                  preferredDuringSchedulingIgnoredDuringExecution:
                                    items:
                                      properties:
                                        preference:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    nullable: true
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchFields:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    nullable: true
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        weight:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                      required:
                                      - preference
                                      - weight
                                      type: object
                                    nullable: true
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  requiredDuringSchedulingIgnoredDuringExecution:
                                    nullable: true
                                    properties:
                                      nodeSelectorTerms:
                                        items:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    nullable: true
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchFields:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    nullable: true
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - nodeSelectorTerms
                                    type: object
                                    x-kubernetes-map-type: atomic
                                type: object
                              podAffinity:
                                nullable: true
                                properties:
                                  preferredDuringSchedulingIgnoredDuringExecution:
                                    items:
                                      properties:
                                        podAffinityTerm:
                                          properties:
                                            labelSelector:
                                              nullable: true
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            namespaceSelector:
                                              nullable: true
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            namespaces:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            topologyKey:
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        weight:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                      required:
                                      - podAffinityTerm
                                      - weight
                                      type: object
                                    nullable: true
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  requiredDuringSchedulingIgnoredDuringExecution:
                                    items:
                                      properties:
                                        labelSelector:
                                          nullable: true
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    nullable: true
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          nullable: true
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    nullable: true
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    nullable: true
                                    type: array
                                    x-kubernetes-list-type: atomic
                                type: object
                              podAntiAffinity:
                                nullable: true
                                properties:
                                  preferredDuringSchedulingIgnoredDuringExecution:
                                    items:
                                      properties:
                                        podAffinityTerm:
                                          properties:
                                            labelSelector:
                                              nullable: true
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            namespaceSelector:
                                              nullable: true
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            namespaces:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            topologyKey:
                                              type: string
                                          required:
                                          - topologyKey
                                          type: object
                                        weight:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                      required:
                                      - podAffinityTerm
                                      - weight
                                      type: object
                                    nullable: true
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  requiredDuringSchedulingIgnoredDuringExecution:
                                    items:
                                      properties:
                                        labelSelector:
                                          nullable: true
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    nullable: true
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          nullable: true
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    nullable: true
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    nullable: true
                                    type: array
                                    x-kubernetes-list-type: atomic
                                type: object
                            type: object
                          automountServiceAccountToken:
                            nullable: true
                            type: boolean
                          containers:
                            items:
                              properties:
                                args:
                                  items:
                                    type: string
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                command:
                                  items:
                                    type: string
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                env:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        nullable: true
                                        type: string
                                      valueFrom:
                                        nullable: true
                                        properties:
                                          configMapKeyRef:
                                            nullable: true
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                default: ""
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            required:
                                            - key
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          fieldRef:
                                            nullable: true
                                            properties:
                                              apiVersion:
                                                nullable: true
                                                type: string
                                              fieldPath:
                                                type: string
                                            required:
                                            - fieldPath
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          fileKeyRef:
                                            nullable: true
                                            properties:
                                              key:
                                                type: string
                                              optional:
                                                default: false
                                                type: boolean
                                              path:
                                                type: string
                                              volumeName:
                                                type: string
                                            required:
                                            - key
                                            - path
                                            - volumeName
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          resourceFieldRef:
                                            nullable: true
                                            properties:
                                              containerName:
                                                nullable: true
                                                type: string
                                              divisor:
                                                maxItems: 0
                                                maxProperties: 0
                                                minItems: 1
                                                minProperties: 1
                                                not:
                                                  enum:
                                                  - true
                                                  - false
                                                nullable: true
                                                pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                                x-kubernetes-preserve-unknown-fields: true
                                              resource:
                                                type: string
                                            required:
                                            - resource
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          secretKeyRef:
                                            nullable: true
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                default: ""
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            required:
                                            - key
                                            type: object
                                            x-kubernetes-map-type: atomic
                                        type: object
                                    required:
                                    - name
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                envFrom:
                                  items:
                                    properties:
                                      configMapRef:
                                        nullable: true
                                        properties:
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      prefix:
                                        nullable: true
                                        type: string
                                      secretRef:
                                        nullable: true
                                        properties:
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                image:
                                  nullable: true
                                  type: string
                                imagePullPolicy:
                                  nullable: true
                                  type: string
                                lifecycle:
                                  nullable: true
                                  properties:
                                    postStart:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                - value
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                            scheme:
                                              nullable: true
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          nullable: true
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          required:
                                          - seconds
                                          type: object
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    preStop:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                - value
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                            scheme:
                                              nullable: true
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          nullable: true
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          required:
                                          - seconds
                                          type: object
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    stopSignal:
                                      nullable: true
                                      type: string
                                  type: object
                                livenessProbe:
                                  nullable: true
                                  properties:
                                    exec:
                                      nullable: true
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    grpc:
                                      nullable: true
                                      properties:
                                        port:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        service:
                                          default: ""
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        scheme:
                                          nullable: true
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    tcpSocket:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                  type: object
                                name:
                                  type: string
                                ports:
                                  items:
                                    properties:
                                      containerPort:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      hostIP:
                                        nullable: true
                                        type: string
                                      hostPort:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        nullable: true
                                        type: integer
                                      name:
                                        nullable: true
                                        type: string
                                      protocol:
                                        default: TCP
                                        type: string
                                    required:
                                    - containerPort
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                readinessProbe:
                                  nullable: true
                                  properties:
                                    exec:
                                      nullable: true
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    grpc:
                                      nullable: true
                                      properties:
                                        port:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        service:
                                          default: ""
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        scheme:
                                          nullable: true
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    tcpSocket:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                  type: object
                                resizePolicy:
                                  items:
                                    properties:
                                      resourceName:
                                        type: string
                                      restartPolicy:
                                        type: string
                                    required:
                                    - resourceName
                                    - restartPolicy
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                resources:
                                  nullable: true
                                  properties:
                                    claims:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          request:
                                            nullable: true
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    limits:
                                      additionalProperties:
                                        maxItems: 0
                                        maxProperties: 0
                                        minItems: 1
                                        minProperties: 1
                                        not:
                                          enum:
                                          - true
                                          - false
                                        nullable: true
                                        pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                        x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      type: object
                                    requests:
                                      additionalProperties:
                                        maxItems: 0
                                        maxProperties: 0
                                        minItems: 1
                                        minProperties: 1
                                        not:
                                          enum:
                                          - true
                                          - false
                                        nullable: true
                                        pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                        x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      type: object
                                  type: object
                                restartPolicy:
                                  nullable: true
                                  type: string
                                restartPolicyRules:
                                  items:
                                    properties:
                                      action:
                                        type: string
                                      exitCodes:
                                        nullable: true
                                        properties:
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            nullable: true
                                            type: array
                                            x-kubernetes-list-type: set
                                        required:
                                        - operator
                                        type: object
                                    required:
                                    - action
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                securityContext:
                                  nullable: true
                                  properties:
                                    allowPrivilegeEscalation:
                                      nullable: true
                                      type: boolean
                                    appArmorProfile:
                                      nullable: true
                                      properties:
                                        localhostProfile:
                                          nullable: true
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    capabilities:
                                      nullable: true
                                      properties:
                                        add:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        drop:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    privileged:
                                      nullable: true
                                      type: boolean
                                    procMount:
                                      nullable: true
                                      type: string
                                    readOnlyRootFilesystem:
                                      nullable: true
                                      type: boolean
                                    runAsGroup:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    runAsNonRoot:
                                      nullable: true
                                      type: boolean
                                    runAsUser:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    seLinuxOptions:
                                      nullable: true
                                      properties:
                                        level:
                                          nullable: true
                                          type: string
                                        role:
                                          nullable: true
                                          type: string
                                        type:
                                          nullable: true
                                          type: string
                                        user:
                                          nullable: true
                                          type: string
                                      type: object
                                    seccompProfile:
                                      nullable: true
                                      properties:
                                        localhostProfile:
                                          nullable: true
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    windowsOptions:
                                      nullable: true
                                      properties:
                                        gmsaCredentialSpec:
                                          nullable: true
                                          type: string
                                        gmsaCredentialSpecName:
                                          nullable: true
                                          type: string
                                        hostProcess:
                                          nullable: true
                                          type: boolean
                                        runAsUserName:
                                          nullable: true
                                          type: string
                                      type: object
                                  type: object
                                startupProbe:
                                  nullable: true
                                  properties:
                                    exec:
                                      nullable: true
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    grpc:
                                      nullable: true
                                      properties:
                                        port:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        service:
                                          default: ""
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        scheme:
                                          nullable: true
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    tcpSocket:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                  type: object
                                stdin:
                                  nullable: true
                                  type: boolean
                                stdinOnce:
                                  nullable: true
                                  type: boolean
                                terminationMessagePath:
                                  nullable: true
                                  type: string
                                terminationMessagePolicy:
                                  nullable: true
                                  type: string
                                tty:
                                  nullable: true
                                  type: boolean
                                volumeDevices:
                                  items:
                                    properties:
                                      devicePath:
                                        type: string
                                      name:
                                        type: string
                                    required:
                                    - devicePath
                                    - name
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - devicePath
                                  x-kubernetes-list-type: map
                                volumeMounts:
                                  items:
                                    properties:
                                      mountPath:
                                        type: string
                                      mountPropagation:
                                        nullable: true
                                        type: string
                                      name:
                                        type: string
                                      readOnly:
                                        nullable: true
                                        type: boolean
                                      recursiveReadOnly:
                                        nullable: true
                                        type: string
                                      subPath:
                                        nullable: true
                                        type: string
                                      subPathExpr:
                                        nullable: true
                                        type: string
                                    required:
                                    - mountPath
                                    - name
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - mountPath
                                  x-kubernetes-list-type: map
                                workingDir:
                                  nullable: true
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          dnsConfig:
                            nullable: true
                            properties:
                              nameservers:
                                items:
                                  type: string
                                nullable: true
                                type: array
                                x-kubernetes-list-type: atomic
                              options:
                                items:
                                  properties:
                                    name:
                                      nullable: true
                                      type: string
                                    value:
                                      nullable: true
                                      type: string
                                  type: object
                                nullable: true
                                type: array
                                x-kubernetes-list-type: atomic
                              searches:
                                items:
                                  type: string
                                nullable: true
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          dnsPolicy:
                            nullable: true
                            type: string
                          enableServiceLinks:
                            nullable: true
                            type: boolean
                          ephemeralContainers:
                            items:
                              properties:
                                args:
                                  items:
                                    type: string
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                command:
                                  items:
                                    type: string
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                env:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        nullable: true
                                        type: string
                                      valueFrom:
                                        nullable: true
                                        properties:
                                          configMapKeyRef:
                                            nullable: true
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                default: ""
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            required:
                                            - key
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          fieldRef:
                                            nullable: true
                                            properties:
                                              apiVersion:
                                                nullable: true
                                                type: string
                                              fieldPath:
                                                type: string
                                            required:
                                            - fieldPath
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          fileKeyRef:
                                            nullable: true
                                            properties:
                                              key:
                                                type: string
                                              optional:
                                                default: false
                                                type: boolean
                                              path:
                                                type: string
                                              volumeName:
                                                type: string
                                            required:
                                            - key
                                            - path
                                            - volumeName
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          resourceFieldRef:
                                            nullable: true
                                            properties:
                                              containerName:
                                                nullable: true
                                                type: string
                                              divisor:
                                                maxItems: 0
                                                maxProperties: 0
                                                minItems: 1
                                                minProperties: 1
                                                not:
                                                  enum:
                                                  - true
                                                  - false
                                                nullable: true
                                                pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                                x-kubernetes-preserve-unknown-fields: true
                                              resource:
                                                type: string
                                            required:
                                            - resource
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          secretKeyRef:
                                            nullable: true
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                default: ""
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            required:
                                            - key
                                            type: object
                                            x-kubernetes-map-type: atomic
                                        type: object
                                    required:
                                    - name
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                envFrom:
                                  items:
                                    properties:
                                      configMapRef:
                                        nullable: true
                                        properties:
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      prefix:
                                        nullable: true
                                        type: string
                                      secretRef:
                                        nullable: true
                                        properties:
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                image:
                                  nullable: true
                                  type: string
                                imagePullPolicy:
                                  nullable: true
                                  type: string
                                lifecycle:
                                  nullable: true
                                  properties:
                                    postStart:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                - value
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                            scheme:
                                              nullable: true
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          nullable: true
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          required:
                                          - seconds
                                          type: object
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    preStop:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                - value
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                            scheme:
                                              nullable: true
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          nullable: true
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          required:
                                          - seconds
                                          type: object
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    stopSignal:
                                      nullable: true
                                      type: string
                                  type: object
                                livenessProbe:
                                  nullable: true
                                  properties:
                                    exec:
                                      nullable: true
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    grpc:
                                      nullable: true
                                      properties:
                                        port:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        service:
                                          default: ""
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        scheme:
                                          nullable: true
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    tcpSocket:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                  type: object
                                name:
                                  type: string
                                ports:
                                  items:
                                    properties:
                                      containerPort:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      hostIP:
                                        nullable: true
                                        type: string
                                      hostPort:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        nullable: true
                                        type: integer
                                      name:
                                        nullable: true
                                        type: string
                                      protocol:
                                        default: TCP
                                        type: string
                                    required:
                                    - containerPort
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                readinessProbe:
                                  nullable: true
                                  properties:
                                    exec:
                                      nullable: true
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    grpc:
                                      nullable: true
                                      properties:
                                        port:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        service:
                                          default: ""
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        scheme:
                                          nullable: true
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    tcpSocket:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                  type: object
                                resizePolicy:
                                  items:
                                    properties:
                                      resourceName:
                                        type: string
                                      restartPolicy:
                                        type: string
                                    required:
                                    - resourceName
                                    - restartPolicy
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                resources:
                                  nullable: true
                                  properties:
                                    claims:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          request:
                                            nullable: true
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    limits:
                                      additionalProperties:
                                        maxItems: 0
                                        maxProperties: 0
                                        minItems: 1
                                        minProperties: 1
                                        not:
                                          enum:
                                          - true
                                          - false
                                        nullable: true
                                        pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                        x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      type: object
                                    requests:
                                      additionalProperties:
                                        maxItems: 0
                                        maxProperties: 0
                                        minItems: 1
                                        minProperties: 1
                                        not:
                                          enum:
                                          - true
                                          - false
                                        nullable: true
                                        pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                        x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      type: object
                                  type: object
                                restartPolicy:
                                  nullable: true
                                  type: string
                                restartPolicyRules:
                                  items:
                                    properties:
                                      action:
                                        type: string
                                      exitCodes:
                                        nullable: true
                                        properties:
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            nullable: true
                                            type: array
                                            x-kubernetes-list-type: set
                                        required:
                                        - operator
                                        type: object
                                    required:
                                    - action
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                securityContext:
                                  nullable: true
                                  properties:
                                    allowPrivilegeEscalation:
                                      nullable: true
                                      type: boolean
                                    appArmorProfile:
                                      nullable: true
                                      properties:
                                        localhostProfile:
                                          nullable: true
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    capabilities:
                                      nullable: true
                                      properties:
                                        add:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        drop:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    privileged:
                                      nullable: true
                                      type: boolean
                                    procMount:
                                      nullable: true
                                      type: string
                                    readOnlyRootFilesystem:
                                      nullable: true
                                      type: boolean
                                    runAsGroup:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    runAsNonRoot:
                                      nullable: true
                                      type: boolean
                                    runAsUser:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    seLinuxOptions:
                                      nullable: true
                                      properties:
                                        level:
                                          nullable: true
                                          type: string
                                        role:
                                          nullable: true
                                          type: string
                                        type:
                                          nullable: true
                                          type: string
                                        user:
                                          nullable: true
                                          type: string
                                      type: object
                                    seccompProfile:
                                      nullable: true
                                      properties:
                                        localhostProfile:
                                          nullable: true
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    windowsOptions:
                                      nullable: true
                                      properties:
                                        gmsaCredentialSpec:
                                          nullable: true
                                          type: string
                                        gmsaCredentialSpecName:
                                          nullable: true
                                          type: string
                                        hostProcess:
                                          nullable: true
                                          type: boolean
                                        runAsUserName:
                                          nullable: true
                                          type: string
                                      type: object
                                  type: object
                                startupProbe:
                                  nullable: true
                                  properties:
                                    exec:
                                      nullable: true
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    grpc:
                                      nullable: true
                                      properties:
                                        port:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        service:
                                          default: ""
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        scheme:
                                          nullable: true
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    tcpSocket:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                  type: object
                                stdin:
                                  nullable: true
                                  type: boolean
                                stdinOnce:
                                  nullable: true
                                  type: boolean
                                targetContainerName:
                                  nullable: true
                                  type: string
                                terminationMessagePath:
                                  nullable: true
                                  type: string
                                terminationMessagePolicy:
                                  nullable: true
                                  type: string
                                tty:
                                  nullable: true
                                  type: boolean
                                volumeDevices:
                                  items:
                                    properties:
                                      devicePath:
                                        type: string
                                      name:
                                        type: string
                                    required:
                                    - devicePath
                                    - name
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - devicePath
                                  x-kubernetes-list-type: map
                                volumeMounts:
                                  items:
                                    properties:
                                      mountPath:
                                        type: string
                                      mountPropagation:
                                        nullable: true
                                        type: string
                                      name:
                                        type: string
                                      readOnly:
                                        nullable: true
                                        type: boolean
                                      recursiveReadOnly:
                                        nullable: true
                                        type: string
                                      subPath:
                                        nullable: true
                                        type: string
                                      subPathExpr:
                                        nullable: true
                                        type: string
                                    required:
                                    - mountPath
                                    - name
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - mountPath
                                  x-kubernetes-list-type: map
                                workingDir:
                                  nullable: true
                                  type: string
                              required:
                              - name
                              type: object
                            nullable: true
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          hostAliases:
                            items:
                              properties:
                                hostnames:
                                  items:
                                    type: string
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                ip:
                                  type: string
                              required:
                              - ip
                              type: object
                            nullable: true
                            type: array
                            x-kubernetes-list-type: atomic
                          hostIPC:
                            nullable: true
                            type: boolean
                          hostNetwork:
                            nullable: true
                            type: boolean
                          hostPID:
                            nullable: true
                            type: boolean
                          hostUsers:
                            nullable: true
                            type: boolean
                          hostname:
                            nullable: true
                            type: string
                          hostnameOverride:
                            nullable: true
                            type: string
                          imagePullSecrets:
                            items:
                              properties:
                                name:
                                  default: ""
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            nullable: true
                            type: array
                            x-kubernetes-list-type: atomic
                          initContainers:
                            items:
                              properties:
                                args:
                                  items:
                                    type: string
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                command:
                                  items:
                                    type: string
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                env:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        nullable: true
                                        type: string
                                      valueFrom:
                                        nullable: true
                                        properties:
                                          configMapKeyRef:
                                            nullable: true
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                default: ""
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            required:
                                            - key
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          fieldRef:
                                            nullable: true
                                            properties:
                                              apiVersion:
                                                nullable: true
                                                type: string
                                              fieldPath:
                                                type: string
                                            required:
                                            - fieldPath
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          fileKeyRef:
                                            nullable: true
                                            properties:
                                              key:
                                                type: string
                                              optional:
                                                default: false
                                                type: boolean
                                              path:
                                                type: string
                                              volumeName:
                                                type: string
                                            required:
                                            - key
                                            - path
                                            - volumeName
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          resourceFieldRef:
                                            nullable: true
                                            properties:
                                              containerName:
                                                nullable: true
                                                type: string
                                              divisor:
                                                maxItems: 0
                                                maxProperties: 0
                                                minItems: 1
                                                minProperties: 1
                                                not:
                                                  enum:
                                                  - true
                                                  - false
                                                nullable: true
                                                pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                                x-kubernetes-preserve-unknown-fields: true
                                              resource:
                                                type: string
                                            required:
                                            - resource
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          secretKeyRef:
                                            nullable: true
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                default: ""
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            required:
                                            - key
                                            type: object
                                            x-kubernetes-map-type: atomic
                                        type: object
                                    required:
                                    - name
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                envFrom:
                                  items:
                                    properties:
                                      configMapRef:
                                        nullable: true
                                        properties:
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      prefix:
                                        nullable: true
                                        type: string
                                      secretRef:
                                        nullable: true
                                        properties:
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                image:
                                  nullable: true
                                  type: string
                                imagePullPolicy:
                                  nullable: true
                                  type: string
                                lifecycle:
                                  nullable: true
                                  properties:
                                    postStart:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                - value
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                            scheme:
                                              nullable: true
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          nullable: true
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          required:
                                          - seconds
                                          type: object
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    preStop:
                                      nullable: true
                                      properties:
                                        exec:
                                          nullable: true
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                        httpGet:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            httpHeaders:
                                              items:
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                - value
                                                type: object
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            path:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                            scheme:
                                              nullable: true
                                              type: string
                                          required:
                                          - port
                                          type: object
                                        sleep:
                                          nullable: true
                                          properties:
                                            seconds:
                                              format: int64
                                              type: integer
                                          required:
                                          - seconds
                                          type: object
                                        tcpSocket:
                                          nullable: true
                                          properties:
                                            host:
                                              nullable: true
                                              type: string
                                            port:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - port
                                          type: object
                                      type: object
                                    stopSignal:
                                      nullable: true
                                      type: string
                                  type: object
                                livenessProbe:
                                  nullable: true
                                  properties:
                                    exec:
                                      nullable: true
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    grpc:
                                      nullable: true
                                      properties:
                                        port:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        service:
                                          default: ""
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        scheme:
                                          nullable: true
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    tcpSocket:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                  type: object
                                name:
                                  type: string
                                ports:
                                  items:
                                    properties:
                                      containerPort:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      hostIP:
                                        nullable: true
                                        type: string
                                      hostPort:
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        nullable: true
                                        type: integer
                                      name:
                                        nullable: true
                                        type: string
                                      protocol:
                                        default: TCP
                                        type: string
                                    required:
                                    - containerPort
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                readinessProbe:
                                  nullable: true
                                  properties:
                                    exec:
                                      nullable: true
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    grpc:
                                      nullable: true
                                      properties:
                                        port:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        service:
                                          default: ""
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        scheme:
                                          nullable: true
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    tcpSocket:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                  type: object
                                resizePolicy:
                                  items:
                                    properties:
                                      resourceName:
                                        type: string
                                      restartPolicy:
                                        type: string
                                    required:
                                    - resourceName
                                    - restartPolicy
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                resources:
                                  nullable: true
                                  properties:
                                    claims:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          request:
                                            nullable: true
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    limits:
                                      additionalProperties:
                                        maxItems: 0
                                        maxProperties: 0
                                        minItems: 1
                                        minProperties: 1
                                        not:
                                          enum:
                                          - true
                                          - false
                                        nullable: true
                                        pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                        x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      type: object
                                    requests:
                                      additionalProperties:
                                        maxItems: 0
                                        maxProperties: 0
                                        minItems: 1
                                        minProperties: 1
                                        not:
                                          enum:
                                          - true
                                          - false
                                        nullable: true
                                        pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                        x-kubernetes-preserve-unknown-fields: true
                                      nullable: true
                                      type: object
                                  type: object
                                restartPolicy:
                                  nullable: true
                                  type: string
                                restartPolicyRules:
                                  items:
                                    properties:
                                      action:
                                        type: string
                                      exitCodes:
                                        nullable: true
                                        properties:
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            nullable: true
                                            type: array
                                            x-kubernetes-list-type: set
                                        required:
                                        - operator
                                        type: object
                                    required:
                                    - action
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                securityContext:
                                  nullable: true
                                  properties:
                                    allowPrivilegeEscalation:
                                      nullable: true
                                      type: boolean
                                    appArmorProfile:
                                      nullable: true
                                      properties:
                                        localhostProfile:
                                          nullable: true
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    capabilities:
                                      nullable: true
                                      properties:
                                        add:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        drop:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    privileged:
                                      nullable: true
                                      type: boolean
                                    procMount:
                                      nullable: true
                                      type: string
                                    readOnlyRootFilesystem:
                                      nullable: true
                                      type: boolean
                                    runAsGroup:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    runAsNonRoot:
                                      nullable: true
                                      type: boolean
                                    runAsUser:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    seLinuxOptions:
                                      nullable: true
                                      properties:
                                        level:
                                          nullable: true
                                          type: string
                                        role:
                                          nullable: true
                                          type: string
                                        type:
                                          nullable: true
                                          type: string
                                        user:
                                          nullable: true
                                          type: string
                                      type: object
                                    seccompProfile:
                                      nullable: true
                                      properties:
                                        localhostProfile:
                                          nullable: true
                                          type: string
                                        type:
                                          type: string
                                      required:
                                      - type
                                      type: object
                                    windowsOptions:
                                      nullable: true
                                      properties:
                                        gmsaCredentialSpec:
                                          nullable: true
                                          type: string
                                        gmsaCredentialSpecName:
                                          nullable: true
                                          type: string
                                        hostProcess:
                                          nullable: true
                                          type: boolean
                                        runAsUserName:
                                          nullable: true
                                          type: string
                                      type: object
                                  type: object
                                startupProbe:
                                  nullable: true
                                  properties:
                                    exec:
                                      nullable: true
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    failureThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    grpc:
                                      nullable: true
                                      properties:
                                        port:
                                          format: int32
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          type: integer
                                        service:
                                          default: ""
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    httpGet:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          nullable: true
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                        scheme:
                                          nullable: true
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    initialDelaySeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    periodSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    successThreshold:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    tcpSocket:
                                      nullable: true
                                      properties:
                                        host:
                                          nullable: true
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          maximum: 2147483647
                                          minimum: -2147483648
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      nullable: true
                                      type: integer
                                    timeoutSeconds:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                  type: object
                                stdin:
                                  nullable: true
                                  type: boolean
                                stdinOnce:
                                  nullable: true
                                  type: boolean
                                terminationMessagePath:
                                  nullable: true
                                  type: string
                                terminationMessagePolicy:
                                  nullable: true
                                  type: string
                                tty:
                                  nullable: true
                                  type: boolean
                                volumeDevices:
                                  items:
                                    properties:
                                      devicePath:
                                        type: string
                                      name:
                                        type: string
                                    required:
                                    - devicePath
                                    - name
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - devicePath
                                  x-kubernetes-list-type: map
                                volumeMounts:
                                  items:
                                    properties:
                                      mountPath:
                                        type: string
                                      mountPropagation:
                                        nullable: true
                                        type: string
                                      name:
                                        type: string
                                      readOnly:
                                        nullable: true
                                        type: boolean
                                      recursiveReadOnly:
                                        nullable: true
                                        type: string
                                      subPath:
                                        nullable: true
                                        type: string
                                      subPathExpr:
                                        nullable: true
                                        type: string
                                    required:
                                    - mountPath
                                    - name
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - mountPath
                                  x-kubernetes-list-type: map
                                workingDir:
                                  nullable: true
                                  type: string
                              required:
                              - name
                              type: object
                            nullable: true
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          nodeName:
                            nullable: true
                            type: string
                          nodeSelector:
                            additionalProperties:
                              nullable: true
                              type: string
                            nullable: true
                            type: object
                            x-kubernetes-map-type: atomic
                          os:
                            nullable: true
                            properties:
                              name:
                                type: string
                            required:
                            - name
                            type: object
                          overhead:
                            additionalProperties:
                              maxItems: 0
                              maxProperties: 0
                              minItems: 1
                              minProperties: 1
                              not:
                                enum:
                                - true
                                - false
                              nullable: true
                              pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                            type: object
                          preemptionPolicy:
                            nullable: true
                            type: string
                          priority:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            nullable: true
                            type: integer
                          priorityClassName:
                            nullable: true
                            type: string
                          readinessGates:
                            items:
                              properties:
                                conditionType:
                                  type: string
                              required:
                              - conditionType
                              type: object
                            nullable: true
                            type: array
                            x-kubernetes-list-type: atomic
                          resourceClaims:
                            items:
                              properties:
                                name:
                                  type: string
                                resourceClaimName:
                                  nullable: true
                                  type: string
                                resourceClaimTemplateName:
                                  nullable: true
                                  type: string
                              required:
                              - name
                              type: object
                            nullable: true
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          resources:
                            nullable: true
                            properties:
                              claims:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    request:
                                      nullable: true
                                      type: string
                                  required:
                                  - name
                                  type: object
                                nullable: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              limits:
                                additionalProperties:
                                  maxItems: 0
                                  maxProperties: 0
                                  minItems: 1
                                  minProperties: 1
                                  not:
                                    enum:
                                    - true
                                    - false
                                  nullable: true
                                  pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                nullable: true
                                type: object
                              requests:
                                additionalProperties:
                                  maxItems: 0
                                  maxProperties: 0
                                  minItems: 1
                                  minProperties: 1
                                  not:
                                    enum:
                                    - true
                                    - false
                                  nullable: true
                                  pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                nullable: true
                                type: object
                            type: object
                          restartPolicy:
                            nullable: true
                            type: string
                          runtimeClassName:
                            nullable: true
                            type: string
                          schedulerName:
                            nullable: true
                            type: string
                          schedulingGates:
                            items:
                              properties:
                                name:
                                  type: string
                              required:
                              - name
                              type: object
                            nullable: true
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          securityContext:
                            nullable: true
                            properties:
                              appArmorProfile:
                                nullable: true
                                properties:
                                  localhostProfile:
                                    nullable: true
                                    type: string
                                  type:
                                    type: string
                                required:
                                - type
                                type: object
                              fsGroup:
                                format: int64
                                nullable: true
                                type: integer
                              fsGroupChangePolicy:
                                nullable: true
                                type: string
                              runAsGroup:
                                format: int64
                                nullable: true
                                type: integer
                              runAsNonRoot:
                                nullable: true
                                type: boolean
                              runAsUser:
                                format: int64
                                nullable: true
                                type: integer
                              seLinuxChangePolicy:
                                nullable: true
                                type: string
                              seLinuxOptions:
                                nullable: true
                                properties:
                                  level:
                                    nullable: true
                                    type: string
                                  role:
                                    nullable: true
                                    type: string
                                  type:
                                    nullable: true
                                    type: string
                                  user:
                                    nullable: true
                                    type: string
                                type: object
                              seccompProfile:
                                nullable: true
                                properties:
                                  localhostProfile:
                                    nullable: true
                                    type: string
                                  type:
                                    type: string
                                required:
                                - type
                                type: object
                              supplementalGroups:
                                items:
                                  format: int64
                                  type: integer
                                nullable: true
                                type: array
                                x-kubernetes-list-type: atomic
                              supplementalGroupsPolicy:
                                nullable: true
                                type: string
                              sysctls:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                nullable: true
                                type: array
                                x-kubernetes-list-type: atomic
                              windowsOptions:
                                nullable: true
                                properties:
                                  gmsaCredentialSpec:
                                    nullable: true
                                    type: string
                                  gmsaCredentialSpecName:
                                    nullable: true
                                    type: string
                                  hostProcess:
                                    nullable: true
                                    type: boolean
                                  runAsUserName:
                                    nullable: true
                                    type: string
                                type: object
                            type: object
                          serviceAccount:
                            nullable: true
                            type: string
                          serviceAccountName:
                            nullable: true
                            type: string
                          setHostnameAsFQDN:
                            nullable: true
                            type: boolean
                          shareProcessNamespace:
                            nullable: true
                            type: boolean
                          subdomain:
                            nullable: true
                            type: string
                          terminationGracePeriodSeconds:
                            format: int64
                            nullable: true
                            type: integer
                          tolerations:
                            items:
                              properties:
                                effect:
                                  nullable: true
                                  type: string
                                key:
                                  nullable: true
                                  type: string
                                operator:
                                  nullable: true
                                  type: string
                                tolerationSeconds:
                                  format: int64
                                  nullable: true
                                  type: integer
                                value:
                                  nullable: true
                                  type: string
                              type: object
                            nullable: true
                            type: array
                            x-kubernetes-list-type: atomic
                          topologySpreadConstraints:
                            items:
                              properties:
                                labelSelector:
                                  nullable: true
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            nullable: true
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        nullable: true
                                        type: string
                                      nullable: true
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  items:
                                    type: string
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                maxSkew:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                minDomains:
                                  format: int32
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  nullable: true
                                  type: integer
                                nodeAffinityPolicy:
                                  nullable: true
                                  type: string
                                nodeTaintsPolicy:
                                  nullable: true
                                  type: string
                                topologyKey:
                                  type: string
                                whenUnsatisfiable:
                                  type: string
                              required:
                              - maxSkew
                              - topologyKey
                              - whenUnsatisfiable
                              type: object
                            nullable: true
                            type: array
                            x-kubernetes-list-map-keys:
                            - topologyKey
                            - whenUnsatisfiable
                            x-kubernetes-list-type: map
                          volumes:
                            items:
                              properties:
                                awsElasticBlockStore:
                                  nullable: true
                                  properties:
                                    fsType:
                                      nullable: true
                                      type: string
                                    partition:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    volumeID:
                                      type: string
                                  required:
                                  - volumeID
                                  type: object
                                azureDisk:
                                  nullable: true
                                  properties:
                                    cachingMode:
                                      nullable: true
                                      type: string
                                    diskName:
                                      type: string
                                    diskURI:
                                      type: string
                                    fsType:
                                      default: ext4
                                      type: string
                                    kind:
                                      nullable: true
                                      type: string
                                    readOnly:
                                      default: false
                                      type: boolean
                                  required:
                                  - diskName
                                  - diskURI
                                  type: object
                                azureFile:
                                  nullable: true
                                  properties:
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    secretName:
                                      type: string
                                    shareName:
                                      type: string
                                  required:
                                  - secretName
                                  - shareName
                                  type: object
                                cephfs:
                                  nullable: true
                                  properties:
                                    monitors:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      nullable: true
                                      type: string
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    secretFile:
                                      nullable: true
                                      type: string
                                    secretRef:
                                      nullable: true
                                      properties:
                                        name:
                                          default: ""
                                          type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    user:
                                      nullable: true
                                      type: string
                                  required:
                                  - monitors
                                  type: object
                                cinder:
                                  nullable: true
                                  properties:
                                    fsType:
                                      nullable: true
                                      type: string
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    secretRef:
                                      nullable: true
                                      properties:
                                        name:
                                          default: ""
                                          type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    volumeID:
                                      type: string
                                  required:
                                  - volumeID
                                  type: object
                                configMap:
                                  nullable: true
                                  properties:
                                    defaultMode:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    items:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          mode:
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            nullable: true
                                            type: integer
                                          path:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    name:
                                      default: ""
                                      type: string
                                    optional:
                                      nullable: true
                                      type: boolean
                                  type: object
                                  x-kubernetes-map-type: atomic
                                csi:
                                  nullable: true
                                  properties:
                                    driver:
                                      type: string
                                    fsType:
                                      nullable: true
                                      type: string
                                    nodePublishSecretRef:
                                      nullable: true
                                      properties:
                                        name:
                                          default: ""
                                          type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    volumeAttributes:
                                      additionalProperties:
                                        nullable: true
                                        type: string
                                      nullable: true
                                      type: object
                                  required:
                                  - driver
                                  type: object
                                downwardAPI:
                                  nullable: true
                                  properties:
                                    defaultMode:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    items:
                                      items:
                                        properties:
                                          fieldRef:
                                            nullable: true
                                            properties:
                                              apiVersion:
                                                nullable: true
                                                type: string
                                              fieldPath:
                                                type: string
                                            required:
                                            - fieldPath
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          mode:
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            nullable: true
                                            type: integer
                                          path:
                                            type: string
                                          resourceFieldRef:
                                            nullable: true
                                            properties:
                                              containerName:
                                                nullable: true
                                                type: string
                                              divisor:
                                                maxItems: 0
                                                maxProperties: 0
                                                minItems: 1
                                                minProperties: 1
                                                not:
                                                  enum:
                                                  - true
                                                  - false
                                                nullable: true
                                                pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                                x-kubernetes-preserve-unknown-fields: true
                                              resource:
                                                type: string
                                            required:
                                            - resource
                                            type: object
                                            x-kubernetes-map-type: atomic
                                        required:
                                        - path
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                emptyDir:
                                  nullable: true
                                  properties:
                                    medium:
                                      nullable: true
                                      type: string
                                    sizeLimit:
                                      maxItems: 0
                                      maxProperties: 0
                                      minItems: 1
                                      minProperties: 1
                                      not:
                                        enum:
                                        - true
                                        - false
                                      nullable: true
                                      pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                ephemeral:
                                  nullable: true
                                  properties:
                                    volumeClaimTemplate:
                                      nullable: true
                                      properties:
                                        metadata:
                                          nullable: true
                                          properties:
                                            annotations:
                                              additionalProperties:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: object
                                            creationTimestamp:
                                              format: date-time
                                              nullable: true
                                              pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                                              type: string
                                            finalizers:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                            generateName:
                                              nullable: true
                                              type: string
                                            labels:
                                              additionalProperties:
                                                nullable: true
                                                type: string
                                              nullable: true
                                              type: object
                                            name:
                                              nullable: true
                                              type: string
                                            namespace:
                                              nullable: true
                                              type: string
                                          type: object
                                        spec:
                                          properties:
                                            accessModes:
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            dataSource:
                                              nullable: true
                                              properties:
                                                apiGroup:
                                                  nullable: true
                                                  type: string
                                                kind:
                                                  nullable: true
                                                  type: string
                                                name:
                                                  nullable: true
                                                  type: string
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            dataSourceRef:
                                              nullable: true
                                              properties:
                                                apiGroup:
                                                  nullable: true
                                                  type: string
                                                kind:
                                                  type: string
                                                name:
                                                  type: string
                                                namespace:
                                                  nullable: true
                                                  type: string
                                              required:
                                              - kind
                                              - name
                                              type: object
                                            resources:
                                              nullable: true
                                              properties:
                                                limits:
                                                  additionalProperties:
                                                    maxItems: 0
                                                    maxProperties: 0
                                                    minItems: 1
                                                    minProperties: 1
                                                    not:
                                                      enum:
                                                      - true
                                                      - false
                                                    nullable: true
                                                    pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                                    x-kubernetes-preserve-unknown-fields: true
                                                  nullable: true
                                                  type: object
                                                requests:
                                                  additionalProperties:
                                                    maxItems: 0
                                                    maxProperties: 0
                                                    minItems: 1
                                                    minProperties: 1
                                                    not:
                                                      enum:
                                                      - true
                                                      - false
                                                    nullable: true
                                                    pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                                    x-kubernetes-preserve-unknown-fields: true
                                                  nullable: true
                                                  type: object
                                              type: object
                                            selector:
                                              nullable: true
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        nullable: true
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    required:
                                                    - key
                                                    - operator
                                                    type: object
                                                  nullable: true
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                matchLabels:
                                                  additionalProperties:
                                                    nullable: true
                                                    type: string
                                                  nullable: true
                                                  type: object
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            storageClassName:
                                              nullable: true
                                              type: string
                                            volumeAttributesClassName:
                                              nullable: true
                                              type: string
                                            volumeMode:
                                              nullable: true
                                              type: string
                                            volumeName:
                                              nullable: true
                                              type: string
                                          type: object
                                      required:
                                      - spec
                                      type: object
                                  type: object
                                fc:
                                  nullable: true
                                  properties:
                                    fsType:
                                      nullable: true
                                      type: string
                                    lun:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    targetWWNs:
                                      items:
                                        type: string
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    wwids:
                                      items:
                                        type: string
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                flexVolume:
                                  nullable: true
                                  properties:
                                    driver:
                                      type: string
                                    fsType:
                                      nullable: true
                                      type: string
                                    options:
                                      additionalProperties:
                                        nullable: true
                                        type: string
                                      nullable: true
                                      type: object
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    secretRef:
                                      nullable: true
                                      properties:
                                        name:
                                          default: ""
                                          type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                  required:
                                  - driver
                                  type: object
                                flocker:
                                  nullable: true
                                  properties:
                                    datasetName:
                                      nullable: true
                                      type: string
                                    datasetUUID:
                                      nullable: true
                                      type: string
                                  type: object
                                gcePersistentDisk:
                                  nullable: true
                                  properties:
                                    fsType:
                                      nullable: true
                                      type: string
                                    partition:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    pdName:
                                      type: string
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                  required:
                                  - pdName
                                  type: object
                                gitRepo:
                                  nullable: true
                                  properties:
                                    directory:
                                      nullable: true
                                      type: string
                                    repository:
                                      type: string
                                    revision:
                                      nullable: true
                                      type: string
                                  required:
                                  - repository
                                  type: object
                                glusterfs:
                                  nullable: true
                                  properties:
                                    endpoints:
                                      type: string
                                    path:
                                      type: string
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                  required:
                                  - endpoints
                                  - path
                                  type: object
                                hostPath:
                                  nullable: true
                                  properties:
                                    path:
                                      type: string
                                    type:
                                      nullable: true
                                      type: string
                                  required:
                                  - path
                                  type: object
                                image:
                                  nullable: true
                                  properties:
                                    pullPolicy:
                                      nullable: true
                                      type: string
                                    reference:
                                      nullable: true
                                      type: string
                                  type: object
                                iscsi:
                                  nullable: true
                                  properties:
                                    chapAuthDiscovery:
                                      nullable: true
                                      type: boolean
                                    chapAuthSession:
                                      nullable: true
                                      type: boolean
                                    fsType:
                                      nullable: true
                                      type: string
                                    initiatorName:
                                      nullable: true
                                      type: string
                                    iqn:
                                      type: string
                                    iscsiInterface:
                                      default: default
                                      type: string
                                    lun:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    portals:
                                      items:
                                        type: string
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    secretRef:
                                      nullable: true
                                      properties:
                                        name:
                                          default: ""
                                          type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    targetPortal:
                                      type: string
                                  required:
                                  - iqn
                                  - lun
                                  - targetPortal
                                  type: object
                                name:
                                  type: string
                                nfs:
                                  nullable: true
                                  properties:
                                    path:
                                      type: string
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    server:
                                      type: string
                                  required:
                                  - path
                                  - server
                                  type: object
                                persistentVolumeClaim:
                                  nullable: true
                                  properties:
                                    claimName:
                                      type: string
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                  required:
                                  - claimName
                                  type: object
                                photonPersistentDisk:
                                  nullable: true
                                  properties:
                                    fsType:
                                      nullable: true
                                      type: string
                                    pdID:
                                      type: string
                                  required:
                                  - pdID
                                  type: object
                                portworxVolume:
                                  nullable: true
                                  properties:
                                    fsType:
                                      nullable: true
                                      type: string
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    volumeID:
                                      type: string
                                  required:
                                  - volumeID
                                  type: object
                                projected:
                                  nullable: true
                                  properties:
                                    defaultMode:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    sources:
                                      items:
                                        properties:
                                          clusterTrustBundle:
                                            nullable: true
                                            properties:
                                              labelSelector:
                                                nullable: true
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          nullable: true
                                                          type: array
                                                          x-kubernetes-list-type: atomic
                                                      required:
                                                      - key
                                                      - operator
                                                      type: object
                                                    nullable: true
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  matchLabels:
                                                    additionalProperties:
                                                      nullable: true
                                                      type: string
                                                    nullable: true
                                                    type: object
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              name:
                                                nullable: true
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                              path:
                                                type: string
                                              signerName:
                                                nullable: true
                                                type: string
                                            required:
                                            - path
                                            type: object
                                          configMap:
                                            nullable: true
                                            properties:
                                              items:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    mode:
                                                      format: int32
                                                      maximum: 2147483647
                                                      minimum: -2147483648
                                                      nullable: true
                                                      type: integer
                                                    path:
                                                      type: string
                                                  required:
                                                  - key
                                                  - path
                                                  type: object
                                                nullable: true
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              name:
                                                default: ""
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          downwardAPI:
                                            nullable: true
                                            properties:
                                              items:
                                                items:
                                                  properties:
                                                    fieldRef:
                                                      nullable: true
                                                      properties:
                                                        apiVersion:
                                                          nullable: true
                                                          type: string
                                                        fieldPath:
                                                          type: string
                                                      required:
                                                      - fieldPath
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    mode:
                                                      format: int32
                                                      maximum: 2147483647
                                                      minimum: -2147483648
                                                      nullable: true
                                                      type: integer
                                                    path:
                                                      type: string
                                                    resourceFieldRef:
                                                      nullable: true
                                                      properties:
                                                        containerName:
                                                          nullable: true
                                                          type: string
                                                        divisor:
                                                          maxItems: 0
                                                          maxProperties: 0
                                                          minItems: 1
                                                          minProperties: 1
                                                          not:
                                                            enum:
                                                            - true
                                                            - false
                                                          nullable: true
                                                          pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                                          x-kubernetes-preserve-unknown-fields: true
                                                        resource:
                                                          type: string
                                                      required:
                                                      - resource
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                  required:
                                                  - path
                                                  type: object
                                                nullable: true
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            type: object
                                          podCertificate:
                                            nullable: true
                                            properties:
                                              certificateChainPath:
                                                nullable: true
                                                type: string
                                              credentialBundlePath:
                                                nullable: true
                                                type: string
                                              keyPath:
                                                nullable: true
                                                type: string
                                              keyType:
                                                type: string
                                              maxExpirationSeconds:
                                                format: int32
                                                maximum: 2147483647
                                                minimum: -2147483648
                                                nullable: true
                                                type: integer
                                              signerName:
                                                type: string
                                              userAnnotations:
                                                additionalProperties:
                                                  nullable: true
                                                  type: string
                                                nullable: true
                                                type: object
                                            required:
                                            - keyType
                                            - signerName
                                            type: object
                                          secret:
                                            nullable: true
                                            properties:
                                              items:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    mode:
                                                      format: int32
                                                      maximum: 2147483647
                                                      minimum: -2147483648
                                                      nullable: true
                                                      type: integer
                                                    path:
                                                      type: string
                                                  required:
                                                  - key
                                                  - path
                                                  type: object
                                                nullable: true
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              name:
                                                default: ""
                                                type: string
                                              optional:
                                                nullable: true
                                                type: boolean
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          serviceAccountToken:
                                            nullable: true
                                            properties:
                                              audience:
                                                nullable: true
                                                type: string
                                              expirationSeconds:
                                                format: int64
                                                nullable: true
                                                type: integer
                                              path:
                                                type: string
                                            required:
                                            - path
                                            type: object
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                quobyte:
                                  nullable: true
                                  properties:
                                    group:
                                      nullable: true
                                      type: string
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    registry:
                                      type: string
                                    tenant:
                                      nullable: true
                                      type: string
                                    user:
                                      nullable: true
                                      type: string
                                    volume:
                                      type: string
                                  required:
                                  - registry
                                  - volume
                                  type: object
                                rbd:
                                  nullable: true
                                  properties:
                                    fsType:
                                      nullable: true
                                      type: string
                                    image:
                                      type: string
                                    keyring:
                                      default: /etc/ceph/keyring
                                      type: string
                                    monitors:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    pool:
                                      default: rbd
                                      type: string
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    secretRef:
                                      nullable: true
                                      properties:
                                        name:
                                          default: ""
                                          type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    user:
                                      default: admin
                                      type: string
                                  required:
                                  - image
                                  - monitors
                                  type: object
                                scaleIO:
                                  nullable: true
                                  properties:
                                    fsType:
                                      default: xfs
                                      type: string
                                    gateway:
                                      type: string
                                    protectionDomain:
                                      nullable: true
                                      type: string
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    secretRef:
                                      properties:
                                        name:
                                          default: ""
                                          type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    sslEnabled:
                                      nullable: true
                                      type: boolean
                                    storageMode:
                                      default: ThinProvisioned
                                      type: string
                                    storagePool:
                                      nullable: true
                                      type: string
                                    system:
                                      type: string
                                    volumeName:
                                      nullable: true
                                      type: string
                                  required:
                                  - gateway
                                  - secretRef
                                  - system
                                  type: object
                                secret:
                                  nullable: true
                                  properties:
                                    defaultMode:
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      nullable: true
                                      type: integer
                                    items:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          mode:
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            nullable: true
                                            type: integer
                                          path:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    optional:
                                      nullable: true
                                      type: boolean
                                    secretName:
                                      nullable: true
                                      type: string
                                  type: object
                                storageos:
                                  nullable: true
                                  properties:
                                    fsType:
                                      nullable: true
                                      type: string
                                    readOnly:
                                      nullable: true
                                      type: boolean
                                    secretRef:
                                      nullable: true
                                      properties:
                                        name:
                                          default: ""
                                          type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    volumeName:
                                      nullable: true
                                      type: string
                                    volumeNamespace:
                                      nullable: true
                                      type: string
                                  type: object
                                vsphereVolume:
                                  nullable: true
                                  properties:
                                    fsType:
                                      nullable: true
                                      type: string
                                    storagePolicyID:
                                      nullable: true
                                      type: string
                                    storagePolicyName:
                                      nullable: true
                                      type: string
                                    volumePath:
                                      type: string
                                  required:
                                  - volumePath
                                  type: object
                              required:
                              - name
                              type: object
                            nullable: true
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          workloadRef:
                            nullable: true
                            properties:
                              name:
                                type: string
                              podGroup:
                                type: string
                              podGroupReplicaKey:
                                nullable: true
                                type: string
                            required:
                            - name
                            - podGroup
                            type: object
                        required:
                        - containers
                        type: object
                    type: object
                  updateStrategy:
                    description: UpdateStrategy says how a new template reaches the
                      pods.
                    nullable: true
                    properties:
                      rollingUpdate:
                        description: RollingUpdate bounds the roll.
                        nullable: true
                        properties:
                          maxUnavailable:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              MaxUnavailable is how many members an ungated roll may have down at once:
                              a number, or a percentage that is rounded down. The least and the default is 1.
                            maximum: 2147483647
                            minimum: -2147483648
                            nullable: true
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: write a number, or a percentage such as 25%
                              rule: 'type(self) == int ? self >= 0 : self.matches(''^(100|[0-9]{1,2})%$'')'
                          partition:
                            description: Partition is the same as forProvider.partition.
                              The higher of the two counts.
                            format: int32
                            maximum: 2147483647
                            minimum: 0
                            nullable: true
                            type: integer
                        type: object
                      type:
                        description: |-
                          Type is RollingUpdate, the default, for the provider to replace the pods.
                          Under OnDelete each keeps its template until someone deletes it.
                        enum:
                        - ""
                        - RollingUpdate
                        - OnDelete
                        nullable: true
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: 'rollingUpdate has no effect under OnDelete: remove
                        one'
                      rule: '!has(self.rollingUpdate) || !has(self.type) || self.type
                        != ''OnDelete'''
                  volumeClaimTemplates:
                    description: |-
                      VolumeClaimTemplates give each member its own volumes. Raise a storage
                      request to grow them. Templates can be added and removed, not renamed.
                    items:
                      description: A VolumeClaimTemplate describes one volume of every
                        member.
                      properties:
                        apiVersion:
                          description: APIVersion is taken and not used, as by Kubernetes.
                          nullable: true
                          type: string
                        kind:
                          description: Kind is taken and not used, as by Kubernetes.
                          nullable: true
                          type: string
                        metadata:
                          description: Metadata names the volume and labels its claims.
                          properties:
                            annotations:
                              additionalProperties:
                                nullable: true
                                type: string
                              description: Annotations for the claims.
                              nullable: true
                              type: object
                            creationTimestamp:
                              description: CreationTimestamp is what kubectl shows
                                of a template. It is not used.
                              format: date-time
                              nullable: true
                              pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                              type: string
                            finalizers:
                              description: Finalizers for new claims.
                              items:
                                type: string
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            labels:
                              additionalProperties:
                                nullable: true
                                type: string
                              description: Labels for the claims.
                              nullable: true
                              type: object
                            name:
                              description: |-
                                Name is what volumeMounts refer to. Claims are named
                                <name>-<statefulset>-<ordinal>.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            namespace:
                              description: Namespace is taken and not used, as by
                                Kubernetes.
                              nullable: true
                              type: string
                          required:
                          - name
                          type: object
                        spec:
                          description: Spec describes the claims.
                          properties:
                            accessModes:
                              description: |-
                                accessModes contains the desired access modes the volume should have.
                                More info: https://kubernetes.io/docs/concepts/storage/persistent-volumes#access-modes-1
                              items:
                                type: string
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                            dataSource:
                              description: |-
                                dataSource field can be used to specify either:
                                * An existing VolumeSnapshot object (snapshot.storage.k8s.io/VolumeSnapshot)
                                * An existing PVC (PersistentVolumeClaim)
                                If the provisioner or an external controller can support the specified data source,
                                it will create a new volume based on the contents of the specified data source.
                                When the AnyVolumeDataSource feature gate is enabled, dataSource contents will be copied to dataSourceRef,
                                and dataSourceRef contents will be copied to dataSource when dataSourceRef.namespace is not specified.
                                If the namespace is specified, then dataSourceRef will not be copied to dataSource.
                              nullable: true
                              properties:
                                apiGroup:
                                  description: |-
                                    APIGroup is the group for the resource being referenced.
                                    If APIGroup is not specified, the specified Kind must be in the core API group.
                                    For any other third-party types, APIGroup is required.
                                  nullable: true
                                  type: string
                                kind:
                                  description: Kind is the type of resource being
                                    referenced
                                  nullable: true
                                  type: string
                                name:
                                  description: Name is the name of resource being
                                    referenced
                                  nullable: true
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            dataSourceRef:
                              description: |-
                                dataSourceRef specifies the object from which to populate the volume with data, if a non-empty
                                volume is desired. This may be any object from a non-empty API group (non
                                core object) or a PersistentVolumeClaim object.
                                When this field is specified, volume binding will only succeed if the type of
                                the specified object matches some installed volume populator or dynamic
                                provisioner.
                                This field will replace the functionality of the dataSource field and as such
                                if both fields are non-empty, they must have the same value. For backwards
                                compatibility, when namespace isn't specified in dataSourceRef,
                                both fields (dataSource and dataSourceRef) will be set to the same
                                value automatically if one of them is empty and the other is non-empty.
                                When namespace is specified in dataSourceRef,
                                dataSource isn't set to the same value and must be empty.
                                There are three important differences between dataSource and dataSourceRef:
                                * While dataSource only allows two specific types of objects, dataSourceRef
                                  allows any non-core object, as well as PersistentVolumeClaim objects.
                                * While dataSource ignores disallowed values (dropping them), dataSourceRef
                                  preserves all values, and generates an error if a disallowed value is
                                  specified.
                                * While dataSource only allows local objects, dataSourceRef allows objects
                                  in any namespaces.
                                (Beta) Using this field requires the AnyVolumeDataSource feature gate to be enabled.
                                (Alpha) Using the namespace field of dataSourceRef requires the CrossNamespaceVolumeDataSource feature gate to be enabled.
                              nullable: true
                              properties:
                                apiGroup:
                                  description: |-
                                    APIGroup is the group for the resource being referenced.
                                    If APIGroup is not specified, the specified Kind must be in the core API group.
                                    For any other third-party types, APIGroup is required.
                                  nullable: true
                                  type: string
                                kind:
                                  description: Kind is the type of resource being
                                    referenced
                                  type: string
                                name:
                                  description: Name is the name of resource being
                                    referenced
                                  type: string
                                namespace:
                                  description: |-
                                    Namespace is the namespace of resource being referenced
                                    Note that when a namespace is specified, a gateway.networking.k8s.io/ReferenceGrant object is required in the referent namespace to allow that namespace's owner to accept the reference. See the ReferenceGrant documentation for details.
                                    (Alpha) This field requires the CrossNamespaceVolumeDataSource feature gate to be enabled.
                                  nullable: true
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                            resources:
                              description: |-
                                resources represents the minimum resources the volume should have.
                                Users are allowed to specify resource requirements
                                that are lower than previous value but must still be higher than capacity recorded in the
                                status field of the claim.
                                More info: https://kubernetes.io/docs/concepts/storage/persistent-volumes#resources
                              nullable: true
                              properties:
                                limits:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    nullable: true
                                    pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Limits describes the maximum amount of compute resources allowed.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  nullable: true
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    nullable: true
                                    pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Requests describes the minimum amount of compute resources required.
                                    If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                                    otherwise to an implementation-defined value. Requests cannot exceed Limits.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  nullable: true
                                  type: object
                              type: object
                            selector:
                              description: selector is a label query over volumes
                                to consider for binding.
                              nullable: true
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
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
                                        nullable: true
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    nullable: true
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  nullable: true
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            storageClassName:
                              description: |-
                                storageClassName is the name of the StorageClass required by the claim.
                                More info: https://kubernetes.io/docs/concepts/storage/persistent-volumes#class-1
                              nullable: true
                              type: string
                            volumeAttributesClassName:
                              description: |-
                                volumeAttributesClassName may be used to set the VolumeAttributesClass used by this claim.
                                If specified, the CSI driver will create or update the volume with the attributes defined
                                in the corresponding VolumeAttributesClass. This has a different purpose than storageClassName,
                                it can be changed after the claim is created. An empty string or nil value indicates that no
                                VolumeAttributesClass will be applied to the claim. If the claim enters an Infeasible error state,
                                this field can be reset to its previous value (including nil) to cancel the modification.
                                If the resource referred to by volumeAttributesClass does not exist, this PersistentVolumeClaim will be
                                set to a Pending state, as reflected by the modifyVolumeStatus field, until such as a resource
                                exists.
                                More info: https://kubernetes.io/docs/concepts/storage/volume-attributes-classes/
                              nullable: true
                              type: string
                            volumeMode:
                              description: |-
                                volumeMode defines what type of volume is required by the claim.
                                Value of Filesystem is implied when not included in claim spec.
                              nullable: true
                              type: string
                            volumeName:
                              description: volumeName is the binding reference to
                                the PersistentVolume backing this claim.
                              nullable: true
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set accessModes, such as [ReadWriteOnce]
                            rule: has(self.accessModes) && size(self.accessModes)
                              > 0
                          - message: set resources.requests.storage to a size such
                              as 500Mi or 10Gi
                            rule: has(self.resources) && has(self.resources.requests)
                              && 'storage' in self.resources.requests
                        status:
                          description: Status is what kubectl shows of a template.
                            It is not used.
                          nullable: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - metadata
                      - spec
                      type: object
                    maxItems: 128
                    nullable: true
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: give each claim template a name of its own
                      rule: self.all(a, self.exists_one(b, a.metadata.name == b.metadata.name))
                required:
                - selector
                - template
                type: object
                x-kubernetes-validations:
                - fieldPath: .podManagementPolicy
                  message: 'a gated set may restart a pod while a lower one is down,
                    and under OrderedReady that pod would not come back: write Parallel'
                  rule: '!has(self.podManagementPolicy) || self.podManagementPolicy
                    != ''OrderedReady'' || !has(self.gated) || !self.gated'
                - fieldPath: .moveVolumes
                  message: 'only a gate can know that a volume''s data is not needed:
                    set gated, or remove moveVolumes'
                  rule: '!has(self.moveVolumes) || !self.moveVolumes || has(self.gated)
                    && self.gated'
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
            - message: 'a StatefulSet has no connection details: remove writeConnectionSecretToRef'
              rule: '!has(self.writeConnectionSecretToRef)'
            - message: 'write forProvider, or managementPolicies: [Observe]'
              rule: has(self.forProvider) || !('*' in self.managementPolicies || 'Create'
                in self.managementPolicies || 'Update' in self.managementPolicies)
          status:
            default:
              observedGeneration: -1
            description: StatefulSetStatus is the observed state of a StatefulSet.
            properties:
              atProvider:
                description: AtProvider is the state of the native StatefulSet.
                properties:
                  deferredReplicas:
                    description: |-
                      DeferredReplicas is the number of pods that run the wanted revision with
                      an older template. A restart would pick up the new one.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  readyReplicas:
                    description: ReadyReplicas is the number of ready pods.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  replicas:
                    description: Replicas is the number of pods, including those that
                      are stopping.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  revision:
                    description: |-
                      Revision is what every member runs: forProvider.revision where that is
                      set, and otherwise the name of the native ControllerRevision. It is empty
                      while a pod is outdated or missing.
                    type: string
                  updatedReplicas:
                    description: UpdatedReplicas is the number of pods that are not
                      outdated.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  volumes:
                    description: Volumes lists the claims, including those that no
                      member uses now.
                    items:
                      description: A MemberVolume is one claim of a StatefulSet.
                      properties:
                        capacity:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Capacity is the size that the volume has.
                          pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        message:
                          description: Message is what the storage driver says about
                            a failure.
                          type: string
                        name:
                          description: Name of the claim.
                          type: string
                        ordinal:
                          description: Ordinal of the member that it belongs to.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        requested:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Requested is the size that the claim asks for.
                          pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        retained:
                          description: Retained is true when no member uses the claim
                            now.
                          type: boolean
                        stale:
                          description: |-
                            Stale is true when other members have run on without this volume and
                            nobody has vouched for its data since.
                          type: boolean
                        state:
                          description: |-
                            State is Pending, Ready, Growing, AwaitingNode, GrowthFailed, Lost or
                            Deleting.
                          type: string
                        storageClassName:
                          description: StorageClassName is the claim's class.
                          type: string
                        template:
                          description: Template is the claim template that it was
                            made from.
                          type: string
                      required:
                      - name
                      - ordinal
                      - template
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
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
