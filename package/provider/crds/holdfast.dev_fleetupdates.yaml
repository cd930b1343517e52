apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.0
  name: fleetupdates.holdfast.dev
spec:
  group: holdfast.dev
  names:
    categories:
    - holdfast
    kind: FleetUpdate
    listKind: FleetUpdateList
    plural: fleetupdates
    singular: fleetupdate
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.stage
      name: Stage
      type: string
    - jsonPath: .status.counts.total
      name: Targets
      type: integer
    - jsonPath: .status.counts.updated
      name: Updated
      type: integer
    - jsonPath: .status.counts.pinned
      name: Pinned
      type: integer
    - jsonPath: .status.counts.failed
      name: Failed
      type: integer
    - jsonPath: .status.waitingFor
      name: Waiting
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.planHash
      name: Plan
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A FleetUpdate moves one change across many claims and composite resources, in
          stages. It starts nothing while a target that has the change is ill.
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
            description: Spec says what to change, where, and in what order.
            properties:
              change:
                description: Change is what is done to each.
                properties:
                  compositionRevisions:
                    description: |-
                      CompositionRevisions names at most one revision of each Composition. A
                      target moves to the one of its own, if its update policy is Manual.
                    items:
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      type: string
                    maxItems: 32
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  restart:
                    description: Restart restarts each target's members.
                    type: boolean
                  spec:
                    description: |-
                      Spec holds the fields to set, as they stand in a target's spec, in at most
                      16 KiB. What earlier updates have set stays.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  unset:
                    description: |-
                      Unset takes back fields of the spec that earlier updates have set, such as
                      exactVersion, config.max_connections, config[a.key.with.dots] or env[TZ].
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                type: object
                x-kubernetes-validations:
                - message: set at least one of spec, unset, compositionRevisions and
                    restart
                  rule: has(self.spec) || has(self.unset) || has(self.compositionRevisions)
                    || has(self.restart) && self.restart
              skip:
                description: |-
                  Skip names targets as status does, such as MariaDBClaim/team-a/orders. The
                  update neither writes to them nor waits for them from then on.
                items:
                  maxLength: 512
                  type: string
                  x-kubernetes-validations:
                  - message: write kind/namespace/name, such as MariaDBClaim/team-a/orders
                    rule: self.matches('^[^/ ]+(/[^/ ]+){1,2}$')
                maxItems: 200
                type: array
                x-kubernetes-list-type: set
              stages:
                description: |-
                  Stages run in order. A target belongs to the first one that selects it,
                  and each target must have one.
                items:
                  description: A Stage is a group of targets, with the gates before
                    and after it.
                  properties:
                    allowEmpty:
                      description: |-
                        AllowEmpty lets the stage have no target that takes the change. Otherwise
                        a mistyped selector would pass for a healthy canary.
                      type: boolean
                    approval:
                      description: Approval makes the stage wait for a FleetApproval
                        before it starts.
                      type: boolean
                    approvalAfter:
                      description: |-
                        ApprovalAfter makes the stage wait for a FleetApproval once its targets
                        have the change.
                      type: boolean
                    maxConcurrency:
                      anyOf:
                      - type: integer
                      - type: string
                      description: |-
                        MaxConcurrency is how many targets may be changing at once, or what
                        percentage of the stage, rounded down to no less than 1. The default is 1.
                      maxLength: 4
                      maximum: 2147483647
                      minimum: -2147483648
                      pattern: ^(100|[1-9][0-9]?)%$
                      x-kubernetes-int-or-string: true
                    name:
                      description: Name of the stage.
                      maxLength: 40
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    namespaceSelector:
                      description: |-
                        NamespaceSelector picks by the labels of the target's namespace. The
                        default is every namespace.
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
                    order:
                      description: |-
                        Order is SoakFirst to take that approval only after the soak, or
                        ApprovalFirst to count the soak from it. By default either may come first.
                      enum:
                      - Any
                      - SoakFirst
                      - ApprovalFirst
                      type: string
                    selector:
                      description: Selector picks by the target's labels. The default
                        is every target.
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
                    soak:
                      description: |-
                        Soak is how long all of the stage's targets must be healthy with the
                        change, without a break, before the stage is over.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: write a duration of at least 1s in hours, minutes
                          or seconds, such as 90m, or 48h for two days
                        rule: self.matches('^([0-9]{1,5}([.][0-9]{1,3})?[hms]){1,3}$')
                          && duration(self) >= duration('1s')
                    timeout:
                      description: |-
                        Timeout is how long a target may take to go live with the change, or be
                        ill afterwards, before the update halts. The default is 30m.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: write a duration of at least 1s in hours, minutes
                          or seconds, such as 90m, or 48h for two days
                        rule: self.matches('^([0-9]{1,5}([.][0-9]{1,3})?[hms]){1,3}$')
                          && duration(self) >= duration('1s')
                    window:
                      description: Window is when the stage may start targets. One
                        that has started finishes.
                      properties:
                        duration:
                          description: Duration is how long it stays open, whatever
                            the clocks do meanwhile.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: write a duration of at least 1s in hours, minutes
                              or seconds, such as 90m, or 48h for two days
                            rule: self.matches('^([0-9]{1,5}([.][0-9]{1,3})?[hms]){1,3}$')
                              && duration(self) >= duration('1s')
                        schedule:
                          description: Schedule is when it opens, as the five fields
                            of cron.
                          maxLength: 128
                          type: string
                          x-kubernetes-validations:
                          - message: write the five fields of cron, such as 0 2 *
                              * TUE, and the zone in timeZone
                            rule: self.matches('^ *[-0-9A-Za-z*?,/]+( +[-0-9A-Za-z*?,/]+){4}
                              *$')
                        timeZone:
                          description: TimeZone is an IANA name, such as Europe/Berlin.
                            The default is UTC.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: write an IANA name, such as Europe/Berlin
                            rule: self != 'Local'
                      required:
                      - duration
                      - schedule
                      type: object
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: order has no effect without both soak and approvalAfter
                    rule: '!has(self.order) || has(self.soak) && has(self.approvalAfter)
                      && self.approvalAfter'
                  - fieldPath: .maxConcurrency
                    message: write a number without quotes, such as 2, or a percentage
                      from 1% to 100%
                    rule: '!has(self.maxConcurrency) || (type(self.maxConcurrency)
                      == int ? self.maxConcurrency >= 1 : self.maxConcurrency.endsWith(''%''))'
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: give each stage a name of its own
                  rule: self.all(a, self.exists_one(b, a.name == b.name))
              state:
                default: Run
                description: |-
                  State is Plan to stop after planning, Run, Pause to start no more targets
                  for now, or Abort to end the update where it is.
                enum:
                - Plan
                - Run
                - Pause
                - Abort
                type: string
                x-kubernetes-validations:
                - message: 'Abort is final: write another FleetUpdate'
                  rule: oldSelf != 'Abort' || self == 'Abort'
              targets:
                description: Targets picks the claims and composite resources.
                properties:
                  allowUnhealthy:
                    description: |-
                      AllowUnhealthy also changes targets that are ill, as an update that mends
                      them must. Otherwise an ill target is waited for.
                    type: boolean
                  kinds:
                    description: |-
                      Kinds are Holdfast's, such as MariaDBClaim, or your own with their group,
                      such as Website.example.org. Where the plural is more than an added s,
                      write that, as in proxies.example.org.
                    items:
                      maxLength: 128
                      type: string
                      x-kubernetes-validations:
                      - message: write a kind, such as MariaDBClaim or Website.example.org,
                          with no version
                        rule: self.matches('^[A-Za-z][A-Za-z0-9]*([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    maxItems: 10
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  namespaceSelector:
                    description: |-
                      NamespaceSelector picks by the labels of the target's namespace. The
                      default is every namespace.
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
                  selector:
                    description: Selector picks by the target's labels. The default
                      is every target.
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
                required:
                - kinds
                type: object
            required:
            - change
            - stages
            - targets
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status holds the plan, and how far it has come.
            properties:
              approvals:
                description: Approvals are those that were accepted. Nothing takes
                  one back.
                items:
                  description: An AcceptedApproval is a copy of a FleetApproval that
                    counted.
                  properties:
                    approver:
                      description: Approver is who gave it.
                      type: string
                    decision:
                      description: Decision is Approve or Reject.
                      enum:
                      - Approve
                      - Reject
                      type: string
                    name:
                      description: Name of the FleetApproval.
                      type: string
                    planHash:
                      description: PlanHash is the FleetUpdate's status.planHash.
                      maxLength: 64
                      minLength: 1
                      type: string
                    stage:
                      description: Stage names the stage.
                      maxLength: 40
                      minLength: 1
                      type: string
                    time:
                      description: Time is when it was accepted.
                      format: date-time
                      pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                      type: string
                    uid:
                      description: UID of the FleetApproval.
                      type: string
                    when:
                      default: Before
                      description: When is Before for a stage's approval, and After
                        for its approvalAfter.
                      enum:
                      - Before
                      - After
                      type: string
                  required:
                  - approver
                  - decision
                  - name
                  - planHash
                  - stage
                  - time
                  - uid
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              awaitedApproval:
                description: AwaitedApproval is the one approval that would count
                  now.
                properties:
                  planHash:
                    description: PlanHash is the FleetUpdate's status.planHash.
                    maxLength: 64
                    minLength: 1
                    type: string
                  stage:
                    description: Stage names the stage.
                    maxLength: 40
                    minLength: 1
                    type: string
                  when:
                    default: Before
                    description: When is Before for a stage's approval, and After
                      for its approvalAfter.
                    enum:
                    - Before
                    - After
                    type: string
                required:
                - planHash
                - stage
                type: object
              compositionRevisions:
                additionalProperties:
                  type: string
                description: CompositionRevisions has the change's revision for each
                  Composition.
                type: object
              conditions:
                description: |-
                  Conditions are Accepted, Progressing, Degraded and Ready, and for kstatus
                  Reconciling and Stalled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              counts:
                description: Counts are those of all stages.
                properties:
                  failed:
                    description: Failed have halted the update.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  gone:
                    description: Gone were deleted after planning.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  pending:
                    description: Pending have yet to be changed.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  pinned:
                    description: Pinned are left untouched, for their owners have
                      decided otherwise.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  skipped:
                    description: Skipped are named in the spec's skip.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  total:
                    description: Total is all that were planned.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  updated:
                    description: Updated are live with the change.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  updating:
                    description: Updating are on their way.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                required:
                - failed
                - gone
                - pending
                - pinned
                - skipped
                - total
                - updated
                - updating
                type: object
              drift:
                description: Drift is how the fleet has come to differ from the plan,
                  which stands.
                properties:
                  appeared:
                    description: Appeared is how many objects would be targets now,
                      and are not in the plan.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  notes:
                    description: Notes name the first 20 of both, and entries of skip
                      that name no target.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  relabelled:
                    description: Relabelled is how many targets would be in another
                      stage now, or in none.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                type: object
              endTime:
                description: EndTime is when it let go of them.
                format: date-time
                pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                type: string
              halt:
                description: Halt says why nothing is started until the update is
                  resumed.
                properties:
                  message:
                    description: Message names the target or the stage.
                    type: string
                  reason:
                    description: Reason is TargetFailed or NothingUpdated.
                    type: string
                required:
                - message
                - reason
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  speaks of.
                format: int64
                type: integer
              phase:
                description: |-
                  Phase is Refused, Planned, Running, Paused or Halted, or one that is
                  final: Succeeded, Rejected or Aborted.
                type: string
              planHash:
                description: |-
                  PlanHash covers this object's UID, the change, the stages and the targets.
                  An approval names it.
                type: string
              resumed:
                description: Resumed is the last token seen in the annotation holdfast.dev/resume.
                type: string
              specHash:
                description: SpecHash covers the spec that was planned, without its
                  state.
                type: string
              stage:
                description: Stage is the first one that is not over.
                type: string
              stages:
                description: Stages are the plan, in the order of the spec's.
                items:
                  description: StageStatus is one stage of the plan.
                  properties:
                    counts:
                      description: Counts are those of its targets.
                      properties:
                        failed:
                          description: Failed have halted the update.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        gone:
                          description: Gone were deleted after planning.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        pending:
                          description: Pending have yet to be changed.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        pinned:
                          description: Pinned are left untouched, for their owners
                            have decided otherwise.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        skipped:
                          description: Skipped are named in the spec's skip.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        total:
                          description: Total is all that were planned.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        updated:
                          description: Updated are live with the change.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        updating:
                          description: Updating are on their way.
                          format: int32
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                      required:
                      - failed
                      - gone
                      - pending
                      - pinned
                      - skipped
                      - total
                      - updated
                      - updating
                      type: object
                    endTime:
                      description: EndTime is when the gates after it were passed.
                      format: date-time
                      pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                      type: string
                    healthySince:
                      description: HealthySince is when its soak began. A break in
                        health resets it.
                      format: date-time
                      pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                      type: string
                    name:
                      description: Name of the stage.
                      type: string
                    startTime:
                      description: StartTime is when the gates before it first let
                        it through.
                      format: date-time
                      pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                      type: string
                    targets:
                      description: Targets are in the order in which they are changed.
                      items:
                        description: A Target is one object in the plan.
                        properties:
                          generation:
                            description: Generation is the first that has the change.
                            format: int64
                            type: integer
                          kind:
                            description: Kind is as the spec writes it.
                            type: string
                          message:
                            description: Message says why it is Pinned, Skipped or
                              Failed.
                            type: string
                          name:
                            description: Name of the object.
                            type: string
                          namespace:
                            description: Namespace is empty for a cluster-scoped kind.
                            type: string
                          previous:
                            description: Previous has the values that the change replaces,
                              cut off at 64 bytes.
                            type: string
                          remains:
                            description: Remains is a hash of the defaults that took
                              the place of what was unset.
                            type: string
                          since:
                            description: 'Since is when its timeout began to run:
                              at the write, or as it fell ill.'
                            format: date-time
                            pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                            type: string
                          state:
                            description: State is Pending, Starting, Updating, Updated,
                              Pinned, Failed, Skipped or Gone.
                            type: string
                          uid:
                            description: UID of the object. Another of the same name
                              is no target.
                            type: string
                        required:
                        - kind
                        - name
                        - state
                        - uid
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    waived:
                      description: |-
                        Waived says that a person resumed the update though no target of this
                        stage had taken the change.
                      type: boolean
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              startTime:
                description: StartTime is when the update took hold of its targets.
                format: date-time
                pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                type: string
              waitingFor:
                description: WaitingFor says in a few words what the condition Progressing
                  says in full.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'targets, change and stages are frozen once the update has started:
            abort it, and write another'
          rule: '!has(oldSelf.status) || !has(oldSelf.status.startTime) || self.spec.targets
            == oldSelf.spec.targets && self.spec.change == oldSelf.spec.change &&
            self.spec.stages == oldSelf.spec.stages'
        - message: 'this update has started: write state: Pause to hold it'
          rule: '!has(oldSelf.status) || !has(oldSelf.status.startTime) || self.spec.state
            != ''Plan'''
    served: true
    storage: true
    subresources:
      status: {}
