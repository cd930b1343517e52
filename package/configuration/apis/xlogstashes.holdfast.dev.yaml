# Generated from apis/service by `make generate`. Do not edit.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xlogstashes.holdfast.dev
spec:
  claimNames:
    categories:
    - holdfast
    kind: LogstashClaim
    plural: logstashclaims
    singular: logstashclaim
  defaultCompositionRef:
    name: xlogstashes.holdfast.dev
  group: holdfast.dev
  names:
    categories:
    - holdfast
    kind: XLogstash
    plural: xlogstashes
    singular: xlogstash
  scope: LegacyCluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: VERSION
      type: string
    - jsonPath: .status.members
      name: MEMBERS
      type: integer
    - jsonPath: .status.readyMembers
      name: UP
      type: integer
    - jsonPath: .status.conditions[?(@.type=='Accepted')].status
      name: ACCEPTED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Progressing')].reason
      name: PROGRESS
      type: string
    - jsonPath: .status.conditions[?(@.type=='Degraded')].status
      name: DEGRADED
      type: string
    - jsonPath: .status.reclaimPolicy
      name: RECLAIM
      priority: 1
      type: string
    name: v1alpha1
    referenceable: true
    schema:
      openAPIV3Schema:
        description: |-
          A LogstashInstance or LogstashClaim is a set of Logstash pods with persistent
          queues. Clients send to the Service <name>-logstash.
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
              commonMetadata:
                description: |-
                  CommonMetadata is put on the objects of the service, pods and volumes
                  included. A change restarts the members.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: |-
                      Annotations to add, 32 KiB in all. Holdfast's and Crossplane's own keys
                      are refused. A key with a dot or a slash must be in
                      the catalog's allowedAnnotations.
                    maxProperties: 64
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: |-
                      Labels to add. The keys that Holdfast, Crossplane and Kubernetes use to
                      find these objects are refused. A key with a dot or a slash must be in
                      the catalog's allowedLabels.
                    maxProperties: 64
                    type: object
                type: object
              config:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: |-
                  Config holds settings of logstash.yml, nested or by dotted names, 32 KiB
                  in all. A value is a string, a number, a boolean or a list of those.
                  Settings that Holdfast relies on are refused in the condition Accepted.
                  A change restarts the members.
                maxProperties: 256
                type: object
              deadLetterQueue:
                description: DeadLetterQueue keeps the events that an output refuses
                  for good.
                properties:
                  enabled:
                    default: true
                    description: Enabled, when false, lets Logstash drop such events
                      with a line in its log.
                    type: boolean
                type: object
              deletionProtection:
                description: |-
                  DeletionProtection has the API server refuse to delete the service or its
                  namespace. To delete either, first set this to false.
                type: boolean
              disruptionBudget:
                description: DisruptionBudget limits evictions, as in a node drain.
                properties:
                  enabled:
                    default: true
                    description: Enabled, when false, leaves the budget out.
                    type: boolean
                  maxUnavailable:
                    description: |-
                      MaxUnavailable is how many members may be down after an eviction. The
                      default is 1, which also lets a lone member be evicted.
                    format: int32
                    maximum: 1000
                    type: integer
                    x-kubernetes-validations:
                    - message: 'write 1 or more: with 0, no node that has a member
                        could be drained'
                      rule: self >= 1
                type: object
                x-kubernetes-validations:
                - message: 'maxUnavailable has no effect without a budget: remove
                    it, or enabled: false'
                  rule: '!has(self.maxUnavailable) || !has(self.enabled) || self.enabled'
              env:
                description: |-
                  Env adds environment variables to the engine's container. A change
                  restarts the members.
                items:
                  description: An EnvVar is an environment variable. With no source,
                    it is empty.
                  properties:
                    name:
                      description: Name of the variable.
                      maxLength: 128
                      type: string
                      x-kubernetes-validations:
                      - message: write letters, digits, dots and underscores, starting
                          with a letter or an underscore
                        rule: self.matches('^[A-Za-z_][A-Za-z0-9_.]*$')
                      - message: 'PATH and names that start with HOLDFAST_ or LD_
                          are reserved: choose another name'
                        rule: '!self.matches(''^(HOLDFAST_|LD_|PATH$)'')'
                    value:
                      description: Value of the variable. As in a pod, $(NAME) is
                        an earlier variable's.
                      maxLength: 4096
                      type: string
                    valueFrom:
                      description: ValueFrom reads the value from an object in the
                        same namespace.
                      properties:
                        configMapKeyRef:
                          description: ConfigMapKeyRef names a value in a ConfigMap.
                          properties:
                            key:
                              description: Key that holds the value.
                              maxLength: 253
                              pattern: ^[-._a-zA-Z0-9]+$
                              type: string
                            name:
                              description: Name of the object, in the same namespace.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        secretKeyRef:
                          description: SecretKeyRef names a value in a Secret.
                          properties:
                            key:
                              description: Key that holds the value.
                              maxLength: 253
                              pattern: ^[-._a-zA-Z0-9]+$
                              type: string
                            name:
                              description: Name of the object, in the same namespace.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - key
                          - name
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of secretKeyRef and configMapKeyRef
                        rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set value or valueFrom, and not both
                    rule: '!(has(self.value) && has(self.valueFrom))'
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              exactVersion:
                description: |-
                  ExactVersion picks one of the versions that match version. It is ignored if
                  it does not match. Leave it out of Git, so that the platform can set it.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: write a whole version, such as 10.11.19 or PostgreSQL's
                    18.6
                  rule: self.matches('^(0|[1-9][0-9]{0,3})([.](0|[1-9][0-9]{0,3})){1,2}$')
              monitoring:
                description: |-
                  Monitoring adds the Service <name>-logstash-metrics for the members' metrics,
                  with a ServiceMonitor where that kind is installed. It restarts nothing.
                properties:
                  enabled:
                    default: true
                    description: Enabled, when false, leaves both out.
                    type: boolean
                  interval:
                    description: Interval between scrapes. The default is Prometheus's.
                    maxLength: 8
                    type: string
                    x-kubernetes-validations:
                    - message: write seconds or minutes, such as 30s or 2m
                      rule: self.matches('^[1-9][0-9]{0,3}[sm]$')
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels for the ServiceMonitor, such as those that
                      Prometheus selects it by.
                    maxProperties: 16
                    type: object
                type: object
              mounts:
                description: |-
                  Mounts add ConfigMaps and Secrets to the engine's container, read-only. A
                  change to the list restarts the members.
                items:
                  description: A Mount shows each key of a ConfigMap or a Secret as
                    a file.
                  properties:
                    configMapName:
                      description: ConfigMapName names a ConfigMap in the same namespace.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    mountPath:
                      description: |-
                        MountPath is the directory for the files, such as /mnt/stopwords. It may
                        not hide, or lie in, a directory of the system, the engine or Holdfast.
                      maxLength: 200
                      type: string
                      x-kubernetes-validations:
                      - message: write an absolute path with no .. and no slash at
                          the end, such as /mnt/files
                        rule: self.matches('^(/[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*)+$')
                      - message: 'this directory belongs to the system or to Holdfast:
                          choose another, such as /mnt/files'
                        rule: '!self.matches(''^/((holdfast|bin|sbin|lib|lib64|dev|proc|sys|usr/(local/)?(bin|sbin|lib|lib64))(/|$)|(etc|usr|usr/local|usr/share)$)'')'
                    name:
                      description: Name tells this mount from the others.
                      maxLength: 40
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    secretName:
                      description: SecretName names a Secret in the same namespace.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                  required:
                  - mountPath
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of configMapName and secretName
                    rule: has(self.configMapName) != has(self.secretName)
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: give each mount a directory of its own, outside the others
                  rule: self.all(a, self.exists_one(b, (a.mountPath + '/').startsWith(b.mountPath
                    + '/')))
              networkPolicy:
                description: NetworkPolicy says who may connect.
                properties:
                  allowFrom:
                    description: |-
                      AllowFrom lists the clients, as in a NetworkPolicy's from. The default is
                      every pod in the same namespace. A LoadBalancer admits only the ipBlocks.
                    items:
                      description: |-
                        NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                        fields are allowed
                      properties:
                        ipBlock:
                          description: |-
                            ipBlock defines policy on a particular IPBlock. If this field is set then
                            neither of the other fields can be.
                          properties:
                            cidr:
                              description: |-
                                cidr is a string representing the IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                              type: string
                            except:
                              description: |-
                                except is a slice of CIDRs that should not be included within an IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                Except values will be rejected if they are outside the cidr range
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - cidr
                          type: object
                        namespaceSelector:
                          description: |-
                            namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                            standard label selector semantics; if present but empty, it selects all namespaces.

                            If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the namespaces selected by namespaceSelector.
                            Otherwise it selects all pods in the namespaces selected by namespaceSelector.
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
                        podSelector:
                          description: |-
                            podSelector is a label selector which selects pods. This field follows standard label
                            selector semantics; if present but empty, it selects all pods.

                            If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                            Otherwise it selects the pods matching podSelector in the policy's own namespace.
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
                      type: object
                    maxItems: 64
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                  enabled:
                    default: true
                    description: Enabled, when false, leaves the policy out, and so
                      admits everyone.
                    type: boolean
                type: object
                x-kubernetes-validations:
                - message: 'allowFrom has no effect without a policy: remove it, or
                    enabled: false'
                  rule: '!has(self.allowFrom) || !has(self.enabled) || self.enabled'
              openSearchRef:
                description: |-
                  OpenSearchRef names an OpenSearch claim or instance in this namespace. The
                  pipelines get the output plugin, a user that may only write, and the
                  variables OPENSEARCH_URL, OPENSEARCH_USERNAME, OPENSEARCH_PASSWORD and
                  OPENSEARCH_CA_FILE. Changing the name restarts the members.
                properties:
                  indices:
                    description: |-
                      Indices are the patterns of those that the user may create and write to,
                      such as logs-*. The default is all.
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  name:
                    description: Name of the OpenSearchClaim or OpenSearchInstance.
                    maxLength: 35
                    pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              paused:
                description: |-
                  Paused stops the engine's automation: no failover, restart or repair. The
                  members keep serving, and the status is still updated.
                type: boolean
              pipelines:
                description: |-
                  Pipelines are what every pod runs: 1 to 32, with 700 KiB of text in all.
                  An edit reloads that pipeline in all pods. One that leaves the list, or
                  is renamed, first empties its queue.
                items:
                  description: A LogstashPipeline is a pipeline with a persistent
                    queue.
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
                      description: Config is the pipeline's text, which Logstash gets
                        byte for byte.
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
                      - message: write letters, digits, dashes and underscores, starting
                          with a letter
                        rule: self.matches('^[a-zA-Z_][-_a-zA-Z0-9]*$')
                    queueSize:
                      description: |-
                        QueueSize is the most that its queue holds in each pod, from 16Mi. The
                        queues have 70% of the volume, and those with no size share what is left.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: write a size of at least 16Mi with the unit Mi, Gi
                          or Ti, such as 500Mi or 10Gi
                        rule: type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$')
                          && !quantity(self).isLessThan(quantity('16Mi'))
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
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of config, configMapKeyRef and secretKeyRef
                    rule: '[has(self.config), has(self.configMapKeyRef), has(self.secretKeyRef)].exists_one(x,
                      x)'
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - id
                x-kubernetes-list-type: map
              ports:
                description: |-
                  Ports are those of the inputs, which the Service <name>-logstash offers.
                  A change restarts nothing.
                items:
                  description: A LogstashPort is the port of an input.
                  properties:
                    name:
                      description: Name of the port, such as beats.
                      maxLength: 15
                      type: string
                      x-kubernetes-validations:
                      - message: write lower-case letters, digits and single dashes,
                          starting with a letter
                        rule: self.matches('^[a-z](-?[a-z0-9])*$')
                      - message: 'api names the port of Logstash''s API: choose another
                          name'
                        rule: self != 'api'
                    port:
                      description: Port of the Service.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
                      default: TCP
                      description: Protocol is TCP or UDP.
                      enum:
                      - TCP
                      - UDP
                      maxLength: 3
                      type: string
                    targetPort:
                      description: TargetPort is the one that the input listens on.
                        The default is port.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                  required:
                  - name
                  - port
                  type: object
                  x-kubernetes-validations:
                  - message: 'the pod uses 9600 to 9603: choose another port for the
                      input'
                    rule: 'has(self.targetPort) ? self.targetPort < 9600 || self.targetPort
                      > 9603 : self.port < 9600 || self.port > 9603'
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: list each port once
                  rule: self.all(a, self.exists_one(b, a.port == b.port && a.protocol
                    == b.protocol))
              replicas:
                default: 1
                description: |-
                  Replicas is the number of pods: 0 to 50. A pod leaves only once its
                  queues are empty.
                format: int32
                maximum: 50
                minimum: 0
                type: integer
              resources:
                description: |-
                  Resources of each member. The platform's defaults fill in what is left
                  out. A change restarts the members.
                properties:
                  limits:
                    description: |-
                      Limits are the most that it may use. A limit with no request is also the
                      request.
                    properties:
                      cpu:
                        anyOf:
                        - enum:
                          - cores above zero, such as 2 or 500m
                        - not:
                            not:
                              allOf:
                              - pattern: '[1-9]'
                              exclusiveMinimum: true
                              maxItems: 0
                              maxProperties: 0
                              maximum: 9999
                              minItems: 1
                              minProperties: 1
                              minimum: 0
                              not:
                                enum:
                                - true
                                - false
                              pattern: ^([0-9]{1,4}([.][0-9]{1,3})?|[0-9]{1,7}m)$
                        description: CPU in cores, such as 2, 0.5 or 500m.
                        x-kubernetes-preserve-unknown-fields: true
                      ephemeral-storage:
                        anyOf:
                        - type: integer
                        - type: string
                        description: EphemeralStorage is the node's disk for logs
                          and temporary files.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write an amount of at least 64Mi with the unit
                            Mi or Gi, such as 512Mi or 4Gi
                          rule: type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$')
                            && !quantity(self).isLessThan(quantity('64Mi'))
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory, such as 512Mi or 4Gi.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write an amount of at least 64Mi with the unit
                            Mi or Gi, such as 512Mi or 4Gi
                          rule: type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$')
                            && !quantity(self).isLessThan(quantity('64Mi'))
                    type: object
                  requests:
                    description: Requests are reserved for the member.
                    properties:
                      cpu:
                        anyOf:
                        - enum:
                          - cores above zero, such as 2 or 500m
                        - not:
                            not:
                              allOf:
                              - pattern: '[1-9]'
                              exclusiveMinimum: true
                              maxItems: 0
                              maxProperties: 0
                              maximum: 9999
                              minItems: 1
                              minProperties: 1
                              minimum: 0
                              not:
                                enum:
                                - true
                                - false
                              pattern: ^([0-9]{1,4}([.][0-9]{1,3})?|[0-9]{1,7}m)$
                        description: CPU in cores, such as 2, 0.5 or 500m.
                        x-kubernetes-preserve-unknown-fields: true
                      ephemeral-storage:
                        anyOf:
                        - type: integer
                        - type: string
                        description: EphemeralStorage is the node's disk for logs
                          and temporary files.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write an amount of at least 64Mi with the unit
                            Mi or Gi, such as 512Mi or 4Gi
                          rule: type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$')
                            && !quantity(self).isLessThan(quantity('64Mi'))
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory, such as 512Mi or 4Gi.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write an amount of at least 64Mi with the unit
                            Mi or Gi, such as 512Mi or 4Gi
                          rule: type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$')
                            && !quantity(self).isLessThan(quantity('64Mi'))
                    type: object
                type: object
              revisionHistoryLimit:
                description: |-
                  RevisionHistoryLimit is how many unused revisions of the pod are kept. The
                  default is 10.
                format: int32
                maximum: 100
                minimum: 0
                type: integer
              scheduling:
                description: |-
                  Scheduling says where members run. By default no node gets a second member
                  while another has none, and they prefer different zones. A change restarts
                  the members.
                properties:
                  affinity:
                    description: |-
                      Affinity is as in a pod. A podAntiAffinity replaces the preference for
                      different zones. An empty one also turns off the spread over nodes.
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for
                          the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              The scheduler will prefer to schedule pods to nodes that satisfy
                              the affinity expressions specified by this field, but it may choose
                              a node that violates one or more of the expressions. The node that is
                              most preferred is the one with the greatest sum of weights, i.e.
                              for each node that meets all of the scheduling requirements (resource
                              request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node matches the corresponding matchExpressions; the
                              node(s) with the highest sum are the most preferred.
                            items:
                              description: |-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                              properties:
                                preference:
                                  description: A node selector term, associated with
                                    the corresponding weight.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements
                                        by node's labels.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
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
                                    matchFields:
                                      description: A list of node selector requirements
                                        by node's fields.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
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
                                  type: object
                                  x-kubernetes-map-type: atomic
                                weight:
                                  description: Weight associated with matching the
                                    corresponding nodeSelectorTerm, in the range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              If the affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node.
                              If the affinity requirements specified by this field cease to be met
                              at some point during pod execution (e.g. due to an update), the system
                              may or may not try to eventually evict the pod from its node.
                            properties:
                              nodeSelectorTerms:
                                description: Required. A list of node selector terms.
                                  The terms are ORed.
                                items:
                                  description: |-
                                    A null or empty node selector term matches no objects. The requirements of
                                    them are ANDed.
                                    The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements
                                        by node's labels.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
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
                                    matchFields:
                                      description: A list of node selector requirements
                                        by node's fields.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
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
                        description: Describes pod affinity scheduling rules (e.g.
                          co-locate this pod in the same node, zone, etc. as some
                          other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              The scheduler will prefer to schedule pods to nodes that satisfy
                              the affinity expressions specified by this field, but it may choose
                              a node that violates one or more of the expressions. The node that is
                              most preferred is the one with the greatest sum of weights, i.e.
                              for each node that meets all of the scheduling requirements (resource
                              request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node has pods which matches the corresponding podAffinityTerm; the
                              node(s) with the highest sum are the most preferred.
                            items:
                              description: The weights of all of the matched WeightedPodAffinityTerm
                                fields are added per-node to find the most preferred
                                node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required. A pod affinity term, associated
                                    with the corresponding weight.
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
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
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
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
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: |-
                                    weight associated with matching the corresponding podAffinityTerm,
                                    in the range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              If the affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node.
                              If the affinity requirements specified by this field cease to be met
                              at some point during pod execution (e.g. due to a pod label update), the
                              system may or may not try to eventually evict the pod from its node.
                              When there are multiple elements, the lists of nodes corresponding to each
                              podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: |-
                                Defines a set of pods (namely those matching the labelSelector
                                relative to the given namespace(s)) that this pod should be
                                co-located (affinity) or not co-located (anti-affinity) with,
                                where co-located is defined as running on a node whose value of
                                the label with key <topologyKey> matches that of any node on which
                                a pod of the set of pods is running
                              properties:
                                labelSelector:
                                  description: |-
                                    A label query over a set of resources, in this case pods.
                                    If it's null, this PodAffinityTerm matches with no Pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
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
                                matchLabelKeys:
                                  description: |-
                                    MatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                    Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  description: |-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                    Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  description: |-
                                    A label query over the set of namespaces that the term applies to.
                                    The term is applied to the union of the namespaces selected by this field
                                    and the ones listed in the namespaces field.
                                    null selector and null or empty namespaces list means "this pod's namespace".
                                    An empty selector ({}) matches all namespaces.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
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
                                namespaces:
                                  description: |-
                                    namespaces specifies a static list of namespace names that the term applies to.
                                    The term is applied to the union of the namespaces listed in this field
                                    and the ones selected by namespaceSelector.
                                    null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  description: |-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                    the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                    whose value of the label with key topologyKey matches that of any node on which any of the
                                    selected pods is running.
                                    Empty topologyKey is not allowed.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      podAntiAffinity:
                        description: Describes pod anti-affinity scheduling rules
                          (e.g. avoid putting this pod in the same node, zone, etc.
                          as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              The scheduler will prefer to schedule pods to nodes that satisfy
                              the anti-affinity expressions specified by this field, but it may choose
                              a node that violates one or more of the expressions. The node that is
                              most preferred is the one with the greatest sum of weights, i.e.
                              for each node that meets all of the scheduling requirements (resource
                              request, requiredDuringScheduling anti-affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and subtracting
                              "weight" from the sum if the node has pods which matches the corresponding podAffinityTerm; the
                              node(s) with the highest sum are the most preferred.
                            items:
                              description: The weights of all of the matched WeightedPodAffinityTerm
                                fields are added per-node to find the most preferred
                                node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required. A pod affinity term, associated
                                    with the corresponding weight.
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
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
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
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
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: |-
                                    weight associated with matching the corresponding podAffinityTerm,
                                    in the range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node.
                              If the anti-affinity requirements specified by this field cease to be met
                              at some point during pod execution (e.g. due to a pod label update), the
                              system may or may not try to eventually evict the pod from its node.
                              When there are multiple elements, the lists of nodes corresponding to each
                              podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: |-
                                Defines a set of pods (namely those matching the labelSelector
                                relative to the given namespace(s)) that this pod should be
                                co-located (affinity) or not co-located (anti-affinity) with,
                                where co-located is defined as running on a node whose value of
                                the label with key <topologyKey> matches that of any node on which
                                a pod of the set of pods is running
                              properties:
                                labelSelector:
                                  description: |-
                                    A label query over a set of resources, in this case pods.
                                    If it's null, this PodAffinityTerm matches with no Pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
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
                                matchLabelKeys:
                                  description: |-
                                    MatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                    Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  description: |-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                    Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  description: |-
                                    A label query over the set of namespaces that the term applies to.
                                    The term is applied to the union of the namespaces selected by this field
                                    and the ones listed in the namespaces field.
                                    null selector and null or empty namespaces list means "this pod's namespace".
                                    An empty selector ({}) matches all namespaces.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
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
                                namespaces:
                                  description: |-
                                    namespaces specifies a static list of namespace names that the term applies to.
                                    The term is applied to the union of the namespaces listed in this field
                                    and the ones selected by namespaceSelector.
                                    null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  description: |-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                    the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                    whose value of the label with key topologyKey matches that of any node on which any of the
                                    selected pods is running.
                                    Empty topologyKey is not allowed.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: NodeSelector lists labels that a member's node must
                      have.
                    maxProperties: 32
                    type: object
                  priorityClassName:
                    description: PriorityClassName names the members' PriorityClass.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    x-kubernetes-validations:
                    - message: 'the system- classes are for the cluster''s own pods:
                        name another PriorityClass'
                      rule: '!self.startsWith(''system-'')'
                  tolerations:
                    description: Tolerations admit members to tainted nodes.
                    items:
                      description: |-
                        The pod this Toleration is attached to tolerates any taint that matches
                        the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: |-
                            Effect indicates the taint effect to match. Empty means match all taint effects.
                            When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: |-
                            Key is the taint key that the toleration applies to. Empty means match all taint keys.
                            If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: |-
                            Operator represents a key's relationship to the value.
                            Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                            Exists is equivalent to wildcard for value, so that a pod can
                            tolerate all taints of a particular category.
                            Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: |-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                            it is not set, which means tolerate the taint forever (do not evict). Zero and
                            negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: |-
                            Value is the taint value the toleration matches to.
                            If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  topologySpreadConstraints:
                    description: |-
                      TopologySpreadConstraints replace the preference for different zones. One
                      on kubernetes.io/hostname also replaces the spread over nodes. One with no
                      labelSelector counts these members.
                    items:
                      description: TopologySpreadConstraint specifies how to spread
                        matching pods among the given topology.
                      properties:
                        labelSelector:
                          description: |-
                            LabelSelector is used to find matching pods.
                            Pods that match this label selector are counted to determine the number of pods
                            in their corresponding topology domain.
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
                        matchLabelKeys:
                          description: |-
                            MatchLabelKeys is a set of pod label keys to select the pods over which
                            spreading will be calculated. The keys are used to lookup values from the
                            incoming pod labels, those key-value labels are ANDed with labelSelector
                            to select the group of existing pods over which spreading will be calculated
                            for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector.
                            MatchLabelKeys cannot be set when LabelSelector isn't set.
                            Keys that don't exist in the incoming pod labels will
                            be ignored. A null or empty list means only match against labelSelector.

                            This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        maxSkew:
                          description: |-
                            MaxSkew describes the degree to which pods may be unevenly distributed.
                            When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference
                            between the number of matching pods in the target topology and the global minimum.
                            The global minimum is the minimum number of matching pods in an eligible domain
                            or zero if the number of eligible domains is less than MinDomains.
                            For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                            labelSelector spread as 2/2/1:
                            In this case, the global minimum is 1.
                            | zone1 | zone2 | zone3 |
                            |  P P  |  P P  |   P   |
                            - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2;
                            scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2)
                            violate MaxSkew(1).
                            - if MaxSkew is 2, incoming pod can be scheduled onto any zone.
                            When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence
                            to topologies that satisfy it.
                            It's a required field. Default value is 1 and 0 is not allowed.
                          format: int32
                          type: integer
                        minDomains:
                          description: |-
                            MinDomains indicates a minimum number of eligible domains.
                            When the number of eligible domains with matching topology keys is less than minDomains,
                            Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed.
                            And when the number of eligible domains with matching topology keys equals or greater than minDomains,
                            this value has no effect on scheduling.
                            As a result, when the number of eligible domains is less than minDomains,
                            scheduler won't schedule more than maxSkew Pods to those domains.
                            If value is nil, the constraint behaves as if MinDomains is equal to 1.
                            Valid values are integers greater than 0.
                            When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                            For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same
                            labelSelector spread as 2/2/2:
                            | zone1 | zone2 | zone3 |
                            |  P P  |  P P  |  P P  |
                            The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0.
                            In this situation, new pod with the same labelSelector cannot be scheduled,
                            because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones,
                            it will violate MaxSkew.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: |-
                            NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector
                            when calculating pod topology spread skew. Options are:
                            - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations.
                            - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                            If this value is nil, the behavior is equivalent to the Honor policy.
                          type: string
                        nodeTaintsPolicy:
                          description: |-
                            NodeTaintsPolicy indicates how we will treat node taints when calculating
                            pod topology spread skew. Options are:
                            - Honor: nodes without taints, along with tainted nodes for which the incoming pod
                            has a toleration, are included.
                            - Ignore: node taints are ignored. All nodes are included.

                            If this value is nil, the behavior is equivalent to the Ignore policy.
                          type: string
                        topologyKey:
                          description: |-
                            TopologyKey is the key of node labels. Nodes that have a label with this key
                            and identical values are considered to be in the same topology.
                            We consider each <key, value> as a "bucket", and try to put balanced number
                            of pods into each bucket.
                            We define a domain as a particular instance of a topology.
                            Also, we define an eligible domain as a domain whose nodes meet the requirements of
                            nodeAffinityPolicy and nodeTaintsPolicy.
                            e.g. If TopologyKey is "kubernetes.io/hostname", each Node is a domain of that topology.
                            And, if TopologyKey is "topology.kubernetes.io/zone", each zone is a domain of that topology.
                            It's a required field.
                          type: string
                        whenUnsatisfiable:
                          description: |-
                            WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy
                            the spread constraint.
                            - DoNotSchedule (default) tells the scheduler not to schedule it.
                            - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                              but giving higher precedence to topologies that would help reduce the
                              skew.
                            A constraint is considered "Unsatisfiable" for an incoming pod
                            if and only if every possible node assignment for that pod would violate
                            "MaxSkew" on some topology.
                            For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                            labelSelector spread as 3/1/1:
                            | zone1 | zone2 | zone3 |
                            | P P P |   P   |   P   |
                            If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled
                            to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies
                            MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler
                            won't make it *more* imbalanced.
                            It's a required field.
                          type: string
                      required:
                      - maxSkew
                      - topologyKey
                      - whenUnsatisfiable
                      type: object
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              secrets:
                description: |-
                  Secrets make each of their keys a variable, for ${KEY} in a pipeline or a
                  setting. A later Secret wins over an earlier one, and env over both. A
                  change to the list restarts the members. After changing a Secret, set the
                  annotation holdfast.dev/restart.
                items:
                  description: A LogstashSecret is a Secret whose keys are variables.
                  properties:
                    name:
                      description: Name of the Secret, in the same namespace.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              service:
                description: Service says how clients reach the service.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: |-
                      Annotations for these Services alone, such as a load balancer's settings. A
                      key with a dot or a slash must be in the catalog's allowedAnnotations.
                    maxProperties: 64
                    type: object
                  externalTrafficPolicy:
                    description: |-
                      ExternalTrafficPolicy of a NodePort or a LoadBalancer. The default is
                      Local, which shows the clients' addresses to networkPolicy.allowFrom, or
                      Cluster if that admits everyone.
                    enum:
                    - Cluster
                    - Local
                    type: string
                  port:
                    description: Port of the Services. The default is the engine's
                      usual one.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                  type:
                    description: |-
                      Type of the Services. The default is ClusterIP. NodePort and LoadBalancer
                      need an ipBlock in networkPolicy.allowFrom.
                    enum:
                    - ClusterIP
                    - NodePort
                    - LoadBalancer
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'externalTrafficPolicy is for a NodePort or a LoadBalancer:
                    remove it, or set type'
                  rule: '!has(self.externalTrafficPolicy) || has(self.type) && self.type
                    != ''ClusterIP'''
              stopped:
                description: |-
                  Stopped shuts the members down and removes the pods. The volumes, passwords
                  and addresses stay. Set it to false to start the service again.
                type: boolean
              storage:
                description: Storage describes each member's volume.
                properties:
                  autoGrow:
                    description: AutoGrow has the volumes grow before they fill. Size
                      is then the least that they have.
                    properties:
                      maxSize:
                        anyOf:
                        - type: integer
                        - type: string
                        description: MaxSize is the most that a volume grows to. The
                          platform's limit applies too.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write a size of at least 256Mi with the unit Mi,
                            Gi or Ti, such as 500Mi or 10Gi
                          rule: type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$')
                            && !quantity(self).isLessThan(quantity('256Mi'))
                    required:
                    - maxSize
                    type: object
                  reclaimPolicy:
                    default: Retain
                    description: |-
                      ReclaimPolicy says what deleting the service does. Retain keeps the data and
                      the passwords, and a new service of the same name picks them up. Delete
                      leaves nothing.
                    enum:
                    - Retain
                    - Delete
                    type: string
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      Size of the volume, from 256Mi. It can be raised where the storage class
                      allows. Lowering it moves a database or an OpenSearch to smaller volumes, if the
                      data fits. If it is left out, existing volumes keep their size and new ones get
                      the platform's default.
                    maxLength: 32
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: write a size of at least 256Mi with the unit Mi, Gi
                        or Ti, such as 500Mi or 10Gi
                      rule: type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$')
                        && !quantity(self).isLessThan(quantity('256Mi'))
                  storageClassName:
                    description: |-
                      StorageClassName is the platform's by default, or else the cluster's. Changing it
                      moves a database or an OpenSearch to new volumes, one member at a time. For other
                      engines it is fixed once the volumes exist.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                type: object
              tls:
                description: TLS describes the certificate of the API.
                properties:
                  caDuration:
                    description: |-
                      CADuration is how long the service's CA is valid. After two thirds of that
                      time, a new CA is added to ca.crt. After seven ninths, the new CA signs the
                      certificates. The default is 87600h, or ten years.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration from 2m to 876000h in hours, minutes
                        or seconds, such as 87600h for ten years
                      rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?[hms]){1,3}$')
                        && duration(self) >= duration('2m') && duration(self) <= duration('876000h')
                  dnsNames:
                    description: DNSNames are added to those of the Services in the
                      issued certificate.
                    items:
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: write a DNS name in lower case, such as db.example.com,
                          with no scheme or port
                        rule: self.matches('^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  duration:
                    description: |-
                      Duration is how long an issued certificate lives. It is renewed after two
                      thirds of that, with no restart. The default is 2160h, or 90 days.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration from 2m to 876000h in hours, minutes
                        or seconds, such as 2160h for 90 days
                      rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?[hms]){1,3}$')
                        && duration(self) >= duration('2m') && duration(self) <= duration('876000h')
                  ipAddresses:
                    description: IPAddresses are added to the issued certificate.
                    items:
                      maxLength: 45
                      type: string
                      x-kubernetes-validations:
                      - message: write an IP address, such as 10.0.0.1 or fd00::1,
                          with no port or prefix length
                        rule: isIP(self)
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  required:
                    default: true
                    description: Required, when false, also admits clients that do
                      not use TLS.
                    type: boolean
                  secretName:
                    description: |-
                      SecretName names your own Secret, with tls.crt, tls.key and ca.crt. By
                      default the service's own CA issues the certificate.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'your own certificate has its own names: remove dnsNames
                    and ipAddresses, or secretName'
                  rule: '!has(self.secretName) || !(has(self.dnsNames) || has(self.ipAddresses))'
              updateStrategy:
                description: |-
                  UpdateStrategy says which pods restart for a change that needs it. It has
                  no bearing on pipelines, which reload everywhere.
                properties:
                  partition:
                    description: Partition keeps the pods whose ordinal is below it
                      from being restarted.
                    format: int32
                    maximum: 50
                    minimum: 0
                    type: integer
                  type:
                    default: Rolling
                    description: |-
                      Type is Rolling or Manual. Rolling restarts one pod at a time, from the
                      highest ordinal. With Manual, a pod gets the change when you delete it.
                    enum:
                    - Rolling
                    - Manual
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'a partition is for the type Rolling: remove one of the
                    two'
                  rule: '!has(self.partition) || self.type == ''Rolling'''
              version:
                anyOf:
                - enum:
                  - a version in quotes, such as '10.11'
                - not:
                    anyOf:
                    - maxLength: 0
                    - not:
                        pattern: ^(0|[1-9][0-9]{0,3})(\.(0|[1-9][0-9]{0,3})){0,2}$
                description: |-
                  Version is the engine version, in quotes: a major version ("10"), a series
                  ("10.11") or an exact one. A new service gets the newest matching version
                  that the platform offers. It then stays on that version for as long as this
                  field matches it. A downgrade is refused. The default is the platform's
                  choice.
                x-kubernetes-preserve-unknown-fields: true
              volumes:
                description: |-
                  Volumes give each member more volumes of its own. Adding or removing one
                  restarts the members.
                items:
                  description: A LogstashVolume is a further volume of each member.
                  properties:
                    mountPath:
                      description: MountPath is a directory in /mnt, such as /mnt/archive.
                      maxLength: 100
                      type: string
                      x-kubernetes-validations:
                      - message: write a directory in /mnt, such as /mnt/archive
                        rule: self.matches('^/mnt/[-_a-zA-Z0-9][-._a-zA-Z0-9]*$')
                    name:
                      description: Name of the volume. Its claims are disk-<name>-<pod>.
                      maxLength: 40
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    size:
                      description: |-
                        Size of the volume, from 256Mi. It can be raised where the storage class
                        allows, and not lowered.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: write a size of at least 256Mi with the unit Mi,
                          Gi or Ti, such as 500Mi or 10Gi
                        rule: type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$')
                          && !quantity(self).isLessThan(quantity('256Mi'))
                    storageClassName:
                      description: |-
                        StorageClassName is fixed once the volumes exist. The default is the
                        platform's, or else the cluster's.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                  required:
                  - mountPath
                  - name
                  - size
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: give each volume a directory of its own
                  rule: self.all(a, self.exists_one(b, a.mountPath == b.mountPath))
            required:
            - pipelines
            type: object
            x-kubernetes-validations:
            - fieldPath: .tls.required
              message: 'Logstash''s API always has TLS: remove this'
              rule: '!has(self.tls) || self.tls.required'
            - fieldPath: .service.port
              message: 'each input has its own port: remove this, and list them in
                ports'
              rule: '!has(self.service) || !has(self.service.port)'
            - fieldPath: .service
              message: 'there is no Service for inputs without ports: list them, or
                remove this'
              rule: '!has(self.service) || has(self.ports)'
            - fieldPath: .env
              message: 'HOME, LS_HOME and LOGSTASH_HOME are reserved: choose another
                name'
              rule: '!has(self.env) || self.env.all(e, !(e.name in [''HOME'', ''LS_HOME'',
                ''LOGSTASH_HOME'']))'
            - fieldPath: .env
              message: 'openSearchRef sets OPENSEARCH_URL, OPENSEARCH_USERNAME, OPENSEARCH_PASSWORD
                and OPENSEARCH_CA_FILE: choose another name'
              rule: '!has(self.env) || !has(self.openSearchRef) || self.env.all(e,
                !e.name.matches(''^OPENSEARCH_(URL|USERNAME|PASSWORD|CA_FILE)$''))'
            - fieldPath: .mounts
              message: 'Logstash uses /usr/share/logstash and /tmp: choose another
                mountPath, such as /mnt/files'
              rule: '!has(self.mounts) || self.mounts.all(m, !m.mountPath.matches(''^/(usr/share/logstash|tmp)(/|$)''))'
          status:
            description: Status is the observed state.
            properties:
              applied:
                description: Applied describes the last spec that was fully rolled
                  out.
                properties:
                  compositionRevision:
                    description: CompositionRevision names the revision of the Composition
                      that ran.
                    type: string
                  revision:
                    description: |-
                      Revision identifies the configuration that the pods run. It changes when
                      they must be restarted.
                    type: string
                  specHash:
                    description: SpecHash is a hash of the spec, without Crossplane's
                      own fields.
                    type: string
                  version:
                    description: Version is the exact engine version.
                    type: string
                required:
                - revision
                - specHash
                - version
                type: object
              binding:
                description: Binding names the connection Secret, once it exists.
                properties:
                  keys:
                    description: Keys are those that it has.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: set
                  name:
                    description: Name of the connection Secret.
                    type: string
                required:
                - name
                type: object
              deferredMembers:
                description: |-
                  DeferredMembers is how many would pick up a change of Holdfast or of the
                  platform's catalog if they were restarted.
                format: int32
                type: integer
              handled:
                additionalProperties:
                  type: string
                description: |-
                  Handled has, for each action, the last token that Holdfast has finished
                  processing. The action may have failed.
                type: object
              members:
                description: Members is the desired number of members.
                format: int32
                type: integer
              observedGeneration:
                description: |-
                  ObservedGeneration is the generation that this status describes. It is not
                  set on a claim: use applied.specHash there.
                format: int64
                type: integer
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
                        description: LogstashPipelineMembers are pods in which a pipeline
                          does the same.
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
                description: ReadyMembers is the number of members that are ready.
                format: int32
                type: integer
              reclaimPolicy:
                description: ReclaimPolicy is what deleting the service would do now.
                enum:
                - Retain
                - Delete
                type: string
              replicas:
                description: Replicas is the number of pods, those that are draining
                  included.
                format: int32
                type: integer
              selector:
                description: Selector finds the pods, for an autoscaler.
                type: string
              version:
                description: Version is the most recent engine version that all members
                  ran.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: use a name of at most 40 characters, to leave room for those of
            pods and Services
          rule: self.kind == 'XLogstash' || size(self.metadata.name) <= 40
        - message: use a name that starts with a letter and has no dots, as a Service's
            must
          rule: self.kind == 'XLogstash' || self.metadata.name.matches('^[a-z][-a-z0-9]*$')
    served: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
