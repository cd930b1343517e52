apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.0
  name: logstashtopologies.holdfast.m.crossplane.io
spec:
  group: holdfast.m.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - holdfast
    kind: LogstashTopology
    listKind: LogstashTopologyList
    plural: logstashtopologies
    singular: logstashtopology
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      type: string
    - jsonPath: .status.conditions[?(@.type=='Progressing')].reason
      name: REASON
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A LogstashTopology hands pipelines to the pods of a StatefulSet, reports what
          they run, and lets none be removed before its queues are empty.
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
            description: Spec is the desired state.
            properties:
              forProvider:
                description: ForProvider describes the pods and their pipelines.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations are put on the record and the Services.
                    type: object
                  budget:
                    description: |-
                      Budget names the PodDisruptionBudget resource that is closed while the
                      topology takes a member down.
                    type: string
                  budgets:
                    description: Budgets name more of them, such as one for each StatefulSet.
                    items:
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  image:
                    description: |-
                      Image is the image of that version. The record keeps it, so that the
                      cluster outlives its entry in the catalog.
                    type: string
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels are put on the record and the Services.
                    type: object
                  memberSecretName:
                    description: |-
                      MemberSecretName names the kubernetes.io/tls Secret with which the provider
                      and the agents know each other.
                    type: string
                  paused:
                    description: Paused stops all automation. The cluster is still
                      observed.
                    type: boolean
                  pipelines:
                    description: Pipelines are what every member is to run.
                    items:
                      description: A LogstashPipeline is a pipeline and its share
                        of each member's volume.
                      properties:
                        batchDelayMilliseconds:
                          description: |-
                            BatchDelayMilliseconds is how long a worker waits to fill a batch. The
                            default is the setting pipeline.batch.delay, or else 50.
                          format: int32
                          maximum: 10000
                          minimum: 1
                          type: integer
                        batchSize:
                          description: |-
                            BatchSize is how many events a worker takes at once. The default is the
                            setting pipeline.batch.size, or else 125.
                          format: int32
                          maximum: 1000000
                          minimum: 1
                          type: integer
                        config:
                          description: Config is the pipeline's text, which Logstash
                            gets byte for byte.
                          maxLength: 262144
                          minLength: 1
                          type: string
                        configMapKeyRef:
                          description: ConfigMapKeyRef reads the text from a ConfigMap,
                            and follows its changes.
                          properties:
                            key:
                              description: Key that holds the text.
                              maxLength: 253
                              pattern: ^[-._a-zA-Z0-9]+$
                              type: string
                            name:
                              description: Name of the object.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        deadLetterBytes:
                          description: |-
                            DeadLetterBytes is the most that its dead-letter queue holds. Without it,
                            there is none.
                          format: int64
                          minimum: 1024
                          type: integer
                        ecsCompatibility:
                          description: |-
                            ECSCompatibility is the plugins' mode for the Elastic Common Schema. The
                            default is the setting pipeline.ecs_compatibility, or else v8.
                          enum:
                          - disabled
                          - v1
                          - v8
                          type: string
                        id:
                          description: ID names the pipeline and its queue.
                          maxLength: 63
                          type: string
                          x-kubernetes-validations:
                          - message: write letters, digits, dashes and underscores,
                              starting with a letter
                            rule: self.matches('^[a-zA-Z_][-_a-zA-Z0-9]*$')
                        queueBytes:
                          description: QueueBytes is the most that its persistent
                            queue holds.
                          format: int64
                          minimum: 16777216
                          type: integer
                        queueIsShare:
                          description: |-
                            QueueIsShare says that queueBytes rises with the volume's size. A volume that
                            may grow then does so before this queue is full.
                          type: boolean
                        secretKeyRef:
                          description: |-
                            SecretKeyRef reads the text from a Secret, and follows its changes. Its
                            values are hidden in error messages.
                          properties:
                            key:
                              description: Key that holds the text.
                              maxLength: 253
                              pattern: ^[-._a-zA-Z0-9]+$
                              type: string
                            name:
                              description: Name of the object.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        workers:
                          description: |-
                            Workers is how many threads run the filters and outputs. The default is
                            the setting pipeline.workers, or else the number of cores.
                          format: int32
                          maximum: 1024
                          minimum: 1
                          type: integer
                      required:
                      - id
                      - queueBytes
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of config, configMapKeyRef and secretKeyRef
                        rule: '[has(self.config), has(self.configMapKeyRef), has(self.secretKeyRef)].exists_one(x,
                          x)'
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - id
                    x-kubernetes-list-type: map
                  pipelinesSecretName:
                    description: |-
                      PipelinesSecretName names the Secret in which the provider gathers the
                      pipelines, for the pods to mount. It goes with this resource.
                    type: string
                  reclaimPolicy:
                    allOf:
                    - enum:
                      - Retain
                      - Delete
                    - enum:
                      - Retain
                      - Delete
                    default: Retain
                    description: ReclaimPolicy says whether the record outlives this
                      resource.
                    type: string
                  replaceAfter:
                    description: |-
                      ReplaceAfter is how long a member's node may be down before the member is
                      rebuilt on another. Without it none is, nor is one that has the only copy of anything.
                    pattern: ^([0-9]{1,5}[hms]){1,3}$
                    type: string
                  statefulSets:
                    description: StatefulSets are the gated StatefulSet resources
                      whose pods are members.
                    items:
                      description: A MemberSet is one StatefulSet resource of a cluster.
                      properties:
                        maxVolumeSize:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            MaxVolumeSize has the volumes named data grow before they fill, up to this size.
                            Their resource must have sizeIsMinimum.
                          pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        name:
                          description: Name of the StatefulSet resource.
                          type: string
                        replicas:
                          description: Replicas is the number of members that it is
                            to end with.
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        revision:
                          description: Revision is the revision that its pods are
                            to end on.
                          type: string
                        smallerVolumeSize:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            SmallerVolumeSize asks whether the data fits in volumes of this size. The answer
                            is in status.atProvider.fitsIn, or else a refusal.
                          pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        temporary:
                          description: |-
                            Temporary is how many of the highest members are there only while the others
                            move to new volumes. Their own volumes are deleted when they have left.
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                      required:
                      - name
                      - replicas
                      type: object
                    maxItems: 32
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  stopped:
                    description: Stopped has the members shut down, and their pods
                      removed.
                    type: boolean
                  tokens:
                    additionalProperties:
                      description: A Token asks for an action once.
                      properties:
                        arguments:
                          additionalProperties:
                            type: string
                          description: Arguments of the action, such as "to" for a
                            switchover.
                          type: object
                        value:
                          description: Value is any string that the action has not
                            had last.
                          type: string
                      required:
                      - value
                      type: object
                    description: Tokens are the actions that have been asked for.
                    type: object
                  version:
                    description: Version is the exact engine version that the members
                      are to run.
                    pattern: ^[0-9]{1,4}(\.[0-9]{1,4}){1,2}$
                    type: string
                required:
                - memberSecretName
                - pipelines
                - pipelinesSecretName
                - statefulSets
                - version
                type: object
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
            required:
            - forProvider
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status is the observed state.
            properties:
              atProvider:
                description: AtProvider is the state of the pods and their pipelines.
                properties:
                  fitsIn:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^[+-]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                      x-kubernetes-int-or-string: true
                    description: FitsIn has, by StatefulSet, each smallerVolumeSize
                      that the data fits in.
                    type: object
                  handled:
                    additionalProperties:
                      type: string
                    description: Handled is the last token of each action that is
                      finished with.
                    type: object
                  members:
                    description: Members are the cluster's members.
                    items:
                      description: A Member is one pod of a cluster.
                      properties:
                        name:
                          description: Name of the pod.
                          type: string
                        ready:
                          description: Ready says that it does the job of its role.
                          type: boolean
                        role:
                          description: Role that it has in the engine's own terms,
                            if any.
                          type: string
                      required:
                      - name
                      - ready
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  moving:
                    description: Moving says that an old volume is kept until its
                      successor is proved.
                    type: boolean
                  pipelines:
                    description: Pipelines say which pods run which revision.
                    items:
                      description: LogstashPipelineStatus is the state of one pipeline.
                      properties:
                        id:
                          description: ID of the pipeline.
                          type: string
                        members:
                          description: Members are the pods, grouped by what the pipeline
                            does in them.
                          items:
                            description: LogstashPipelineMembers are pods in which
                              a pipeline does the same.
                            properties:
                              pods:
                                description: Pods are their names.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                              revision:
                                description: Revision is the one that Logstash itself
                                  shows to be running.
                                type: string
                              state:
                                description: |-
                                  State is Starting, Running, Reloading, Finished, Failed, Draining,
                                  Stranded or Removed.
                                type: string
                            required:
                            - pods
                            - state
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        revision:
                          description: |-
                            Revision is the one that is wanted. It changes with the text and the
                            settings. A pipeline that has been removed has none.
                          type: string
                      required:
                      - id
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  readyMembers:
                    description: ReadyMembers counts the members that do their job.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  recorded:
                    description: |-
                      Recorded is the part of the cluster's record that seldom changes. It is a
                      copy, which spares Crossplane a watch on the record, and may be behind.
                    properties:
                      hasData:
                        description: HasData says that the engine has state of its
                          own.
                        type: boolean
                      image:
                        description: Image is the image that had that version.
                        type: string
                      replicas:
                        additionalProperties:
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        description: Replicas is the size of each StatefulSet.
                        type: object
                      version:
                        description: Version is the newest engine version that may
                          have touched the data.
                        type: string
                    type: object
                  stopPhase:
                    description: StopPhase is Stopping, Stopped or Starting, and absent
                      while the cluster runs.
                    type: string
                  version:
                    description: |-
                      Version is the engine version that all members run. It is empty while
                      they differ or none is known.
                    type: string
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
