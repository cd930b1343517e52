# Generated from apis/service by `make generate`. Do not edit.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xpostgresqls.holdfast.dev
spec:
  claimNames:
    categories:
    - holdfast
    kind: PostgreSQLClaim
    plural: postgresqlclaims
    singular: postgresqlclaim
  defaultCompositionRef:
    name: xpostgresqls.holdfast.dev
  group: holdfast.dev
  names:
    categories:
    - holdfast
    kind: XPostgreSQL
    plural: xpostgresqls
    singular: xpostgresql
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
    - jsonPath: .status.primary
      name: PRIMARY
      type: string
    - jsonPath: .status.conditions[?(@.type=='Accepted')].status
      name: ACCEPTED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Progressing')].reason
      name: PROGRESS
      type: string
    - jsonPath: .status.conditions[?(@.type=='Degraded')].status
      name: DEGRADED
      priority: 1
      type: string
    - jsonPath: .spec.storage.size
      name: STORAGE
      priority: 1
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
          A PostgreSQLInstance or PostgreSQLClaim is a PostgreSQL with one primary and
          synchronous replicas. Apps connect with the Secret <name>-postgresql.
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
              allowFollowers:
                description: |-
                  AllowFollowers lets other services follow this one. It adds the Secret
                  <name>-<engine>-follower, whose user can read all data.
                type: boolean
              backup:
                description: |-
                  Backup keeps copies of the data in a bucket or on a volume. The first is
                  taken at once, and the annotation holdfast.dev/backup takes one now.
                  Removing this deletes nothing.
                properties:
                  archiveInterval:
                    description: |-
                      ArchiveInterval, for MariaDB and PostgreSQL, is how often new transactions are
                      archived, and so about how much is lost with all the volumes. The default is 1m.
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration from 5s to 1h, such as 1m
                      rule: self.matches('^([0-9]{1,4}[hms]){1,3}$') && duration(self)
                        >= duration('5s') && duration(self) <= duration('1h')
                  azure:
                    description: Azure, for MariaDB and PostgreSQL, is a container
                      in Azure Blob Storage.
                    properties:
                      account:
                        description: Account is the storage account's name.
                        pattern: ^[a-z0-9]{3,24}$
                        type: string
                      caSecretRef:
                        description: |-
                          CASecretRef names the authorities, as PEM, that vouch for the endpoint. By
                          default the public ones do.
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
                      clientID:
                        description: |-
                          ClientID is that of an identity that trusts the members' ServiceAccount,
                          <name>-<engine>. The platform must allow that in its catalog.
                        pattern: ^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
                        type: string
                      container:
                        description: Container must exist.
                        pattern: ^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$
                        type: string
                      endpoint:
                        description: Endpoint is the service's URL, if it is not the
                          public cloud's.
                        maxLength: 300
                        type: string
                        x-kubernetes-validations:
                        - message: write https://, a host and perhaps a port, with
                            no bucket or token
                          rule: self.matches('^https://([-.A-Za-z0-9]+|[[][0-9A-Fa-f:]+[]])(:[0-9]{1,5})?(/[a-z0-9]*)?$')
                      prefix:
                        description: Prefix is a directory in the bucket, such as
                          the Kubernetes cluster's name.
                        maxLength: 200
                        type: string
                        x-kubernetes-validations:
                        - message: write letters, digits, dots, dashes and underscores,
                            with slashes between directories, such as prod/eu
                          rule: self.matches('^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*/?$')
                      secretRef:
                        description: SecretRef names a Secret with AZURE_STORAGE_KEY
                          or AZURE_STORAGE_SAS_TOKEN.
                        properties:
                          name:
                            description: Name of the Secret, in the same namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - account
                    - container
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of secretRef and clientID
                      rule: has(self.secretRef) != has(self.clientID)
                  binlogInterval:
                    description: BinlogInterval is another name for archiveInterval.
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration from 5s to 1h, such as 1m
                      rule: self.matches('^([0-9]{1,4}[hms]){1,3}$') && duration(self)
                        >= duration('5s') && duration(self) <= duration('1h')
                  drill:
                    description: |-
                      Drill, for MariaDB and PostgreSQL, restores the latest backup in a throwaway pod and
                      checks it: after the first backup, on a schedule, and for the annotation holdfast.dev/drill.
                    properties:
                      schedule:
                        default: 0 5 * * 0
                        description: Schedule is five cron fields, or a word such
                          as @daily, in the backup's time zone.
                        maxLength: 128
                        type: string
                        x-kubernetes-validations:
                        - message: write five cron fields, such as 0 3 * * *, or a
                            word such as @daily
                          rule: self.matches('^ *(@(hourly|daily|midnight|weekly|monthly|yearly|annually)|[-0-9A-Za-z*?,/]+(
                            +[-0-9A-Za-z*?,/]+){4}) *$')
                    type: object
                  enabled:
                    description: Enabled, when false, turns backups off. That declines
                      the platform's default ones too.
                    type: boolean
                  encryption:
                    description: Encryption, for MariaDB and PostgreSQL, encrypts
                      the backups before they leave the pod.
                    properties:
                      recipients:
                        description: |-
                          Recipients are public keys of age. Any one private key opens the backups. Keep
                          it outside the cluster. A change takes a new backup.
                        items:
                          maxLength: 100
                          type: string
                          x-kubernetes-validations:
                          - message: write the public key that age-keygen prints,
                              which starts with age1, and never the private one
                            rule: self.matches('^age1[0-9a-z]{58}$')
                        maxItems: 8
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: set
                    required:
                    - recipients
                    type: object
                  gcs:
                    description: GCS, for MariaDB and PostgreSQL, is a bucket in Google
                      Cloud Storage.
                    properties:
                      bucket:
                        description: Bucket must exist.
                        pattern: ^[a-z0-9][-._a-z0-9]{1,220}[a-z0-9]$
                        type: string
                      caSecretRef:
                        description: |-
                          CASecretRef names the authorities, as PEM, that vouch for the endpoint. By
                          default the public ones do.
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
                      endpoint:
                        description: Endpoint is the service's URL, if it is not the
                          public cloud's.
                        maxLength: 300
                        type: string
                        x-kubernetes-validations:
                        - message: write https://, a host and perhaps a port, with
                            no bucket or token
                          rule: self.matches('^https://([-.A-Za-z0-9]+|[[][0-9A-Fa-f:]+[]])(:[0-9]{1,5})?(/[a-z0-9]*)?$')
                      prefix:
                        description: Prefix is a directory in the bucket, such as
                          the Kubernetes cluster's name.
                        maxLength: 200
                        type: string
                        x-kubernetes-validations:
                        - message: write letters, digits, dots, dashes and underscores,
                            with slashes between directories, such as prod/eu
                          rule: self.matches('^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*/?$')
                      secretRef:
                        description: |-
                          SecretRef names a Secret with credentials.json, a service account's key. Without it, the members
                          use their own ServiceAccount, <name>-<engine>. The platform must allow that in its catalog.
                        properties:
                          name:
                            description: Name of the Secret, in the same namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - bucket
                    type: object
                  retention:
                    default: 14d
                    description: |-
                      Retention is how far back a restore can go: a number of minutes, hours,
                      days or weeks. The newest backup is kept however old it is.
                    maxLength: 8
                    type: string
                    x-kubernetes-validations:
                    - message: write a number and m (minutes), h, d or w, such as
                        14d
                      rule: self.matches('^[1-9][0-9]{0,3}[mhdw]$')
                  s3:
                    description: S3 is an S3-compatible bucket.
                    properties:
                      allowPlainHTTP:
                        description: |-
                          AllowPlainHTTP lets an endpoint with http:// be outside the cluster, where
                          the data then travels unencrypted. A name that ends in .svc is inside.
                        type: boolean
                      bucket:
                        description: Bucket must exist.
                        maxLength: 63
                        type: string
                        x-kubernetes-validations:
                        - message: 'write the bucket''s name alone, in lower case:
                            a directory in it goes in prefix'
                          rule: self.matches('^[a-z0-9][-.a-z0-9]+[a-z0-9]$')
                      caSecretRef:
                        description: |-
                          CASecretRef names the authorities, as PEM, that vouch for the endpoint. By
                          default the public ones do.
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
                      endpoint:
                        description: Endpoint is the server's URL, such as https://s3.eu-west-1.amazonaws.com.
                        maxLength: 270
                        type: string
                        x-kubernetes-validations:
                        - message: write http:// or https://, a host and perhaps a
                            port, with no bucket, path or password
                          rule: self.matches('^https?://([-.A-Za-z0-9]+|[[][0-9A-Fa-f:]+[]])(:[0-9]{1,5})?/?$')
                      prefix:
                        description: Prefix is a directory in the bucket, such as
                          the Kubernetes cluster's name.
                        maxLength: 200
                        type: string
                        x-kubernetes-validations:
                        - message: write letters, digits, dots, dashes and underscores,
                            with slashes between directories, such as prod/eu
                          rule: self.matches('^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*/?$')
                      region:
                        description: Region of the bucket. By default the server is
                          asked.
                        pattern: ^[-_A-Za-z0-9]{1,64}$
                        type: string
                      roleARN:
                        description: |-
                          RoleARN, for MariaDB and PostgreSQL, is a role that the members assume with their
                          ServiceAccount, <name>-<engine>. The platform must allow that in its catalog.
                        maxLength: 256
                        pattern: ^arn:[-_+=,.@:/A-Za-z0-9]+$
                        type: string
                      secretRef:
                        description: |-
                          SecretRef names a Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
                          and, if it needs one, AWS_SESSION_TOKEN.
                        properties:
                          name:
                            description: Name of the Secret, in the same namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - bucket
                    - endpoint
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of secretRef and roleARN
                      rule: has(self.secretRef) != has(self.roleARN)
                  schedule:
                    default: 0 3 * * *
                    description: Schedule is five cron fields, or a word such as @daily.
                    maxLength: 128
                    type: string
                    x-kubernetes-validations:
                    - message: write five cron fields, such as 0 3 * * *, or a word
                        such as @daily
                      rule: self.matches('^ *(@(hourly|daily|midnight|weekly|monthly|yearly|annually)|[-0-9A-Za-z*?,/]+(
                        +[-0-9A-Za-z*?,/]+){4}) *$')
                  timeZone:
                    description: TimeZone of the schedule, such as Europe/Berlin.
                      The default is UTC.
                    maxLength: 64
                    type: string
                  volume:
                    description: |-
                      Volume is a volume that every member mounts. Adding, changing or removing
                      it restarts the members.
                    properties:
                      accessMode:
                        description: |-
                          AccessMode of that claim. The default is ReadWriteMany. ReadWriteOnce works
                          only if all members are on one node.
                        enum:
                        - ReadWriteMany
                        - ReadWriteOnce
                        type: string
                      claimName:
                        description: ClaimName names a PersistentVolumeClaim of your
                          own instead.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      size:
                        anyOf:
                        - type: integer
                        - type: string
                        description: |-
                          Size of the PersistentVolumeClaim <name>-<engine>-backups, which is
                          created. It can be raised where the storage class allows.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write a size of at least 16Mi with the unit Mi,
                            Gi or Ti, such as 50Gi
                          rule: type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$')
                            && !quantity(self).isLessThan(quantity('16Mi'))
                      storageClassName:
                        description: |-
                          StorageClassName of that claim. The default is the catalog's
                          sharedStorageClassName, or the cluster's default class if accessMode is set.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set size for a new volume, or claimName for one that
                        exists
                      rule: has(self.claimName) != has(self.size)
                    - message: 'a claim that exists has its own class and access mode:
                        remove them, or claimName'
                      rule: '!has(self.claimName) || !(has(self.storageClassName)
                        || has(self.accessMode))'
                type: object
                x-kubernetes-validations:
                - message: set only one of s3, azure, gcs and volume
                  rule: '[has(self.s3), has(self.azure), has(self.gcs), has(self.volume)].filter(set,
                    set).size() <= 1'
                - message: 'binlogInterval is another name for archiveInterval: remove
                    one'
                  rule: '!has(self.archiveInterval) || !has(self.binlogInterval)'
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
                  Config holds the server's parameters, such as max_connections: 300, and
                  32 KiB in all. A value is a string, a number, a boolean or a list of those.
                  A parameter that would endanger replication, backups or security is refused
                  in the condition Accepted. A change restarts the members only if the server
                  needs that, or if the parameter is an extension's.
                maxProperties: 256
                type: object
              databases:
                description: |-
                  Databases are created where they are missing, and never dropped. The
                  connection Secret's user owns them all, and the Secret names the first. The
                  default is one database, named after the service. After a restore, it is
                  named after the service that was backed up.
                items:
                  description: A PostgreSQLDatabase is a database that is to exist.
                  properties:
                    extensions:
                      description: |-
                        Extensions are created in it, with those that they need. The image must
                        have them. None is ever dropped.
                      items:
                        description: A PostgreSQLExtension is an extension that is
                          to exist.
                        properties:
                          name:
                            description: Name of the extension, such as pg_trgm or
                              vector.
                            maxLength: 63
                            minLength: 1
                            type: string
                          version:
                            description: |-
                              Version to create, or to update to. By default it is created in the image's
                              default version, and stays there.
                            maxLength: 63
                            type: string
                        required:
                        - name
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    locale:
                      description: |-
                        Locale is the ICU locale that it is created with, such as en-US. By default
                        text is sorted by code point, which no upgrade of a library can change.
                      pattern: ^[A-Za-z][-_A-Za-z0-9]{0,99}$
                      type: string
                    name:
                      description: Name of the database, of at most 63 bytes.
                      maxLength: 63
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: 'postgres, template0 and template1 are system databases:
                          choose another name'
                        rule: '!(self in [''postgres'', ''template0'', ''template1''])'
                  required:
                  - name
                  type: object
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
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
              durability:
                description: |-
                  Durability says what the primary does when no replica can acknowledge a
                  commit. Strict, the default, blocks writes. BestEffort goes on with one
                  copy. A single member never waits. With two members, this field is required.
                enum:
                - Strict
                - BestEffort
                type: string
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
              failover:
                description: Failover says how a lost primary is replaced.
                properties:
                  automatic:
                    default: true
                    description: |-
                      Automatic, when false, makes a failover wait until a person sets the
                      annotation holdfast.dev/switchover.
                    type: boolean
                type: object
              follow:
                description: |-
                  Follow makes a new service a read-only copy of another server, until the
                  token holdfast.dev/promote. A service that takes writes follows only after
                  the token holdfast.dev/demote.
                properties:
                  backups:
                    description: Backups follows another service through its backups
                      alone.
                    properties:
                      azure:
                        description: Azure, for MariaDB and PostgreSQL, is a container
                          in Azure Blob Storage.
                        properties:
                          account:
                            description: Account is the storage account's name.
                            pattern: ^[a-z0-9]{3,24}$
                            type: string
                          caSecretRef:
                            description: |-
                              CASecretRef names the authorities, as PEM, that vouch for the endpoint. By
                              default the public ones do.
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
                          clientID:
                            description: |-
                              ClientID is that of an identity that trusts the members' ServiceAccount,
                              <name>-<engine>. The platform must allow that in its catalog.
                            pattern: ^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
                            type: string
                          container:
                            description: Container must exist.
                            pattern: ^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$
                            type: string
                          endpoint:
                            description: Endpoint is the service's URL, if it is not
                              the public cloud's.
                            maxLength: 300
                            type: string
                            x-kubernetes-validations:
                            - message: write https://, a host and perhaps a port,
                                with no bucket or token
                              rule: self.matches('^https://([-.A-Za-z0-9]+|[[][0-9A-Fa-f:]+[]])(:[0-9]{1,5})?(/[a-z0-9]*)?$')
                          prefix:
                            description: Prefix is a directory in the bucket, such
                              as the Kubernetes cluster's name.
                            maxLength: 200
                            type: string
                            x-kubernetes-validations:
                            - message: write letters, digits, dots, dashes and underscores,
                                with slashes between directories, such as prod/eu
                              rule: self.matches('^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*/?$')
                          secretRef:
                            description: SecretRef names a Secret with AZURE_STORAGE_KEY
                              or AZURE_STORAGE_SAS_TOKEN.
                            properties:
                              name:
                                description: Name of the Secret, in the same namespace.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - account
                        - container
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of secretRef and clientID
                          rule: has(self.secretRef) != has(self.clientID)
                      gcs:
                        description: GCS, for MariaDB and PostgreSQL, is a bucket
                          in Google Cloud Storage.
                        properties:
                          bucket:
                            description: Bucket must exist.
                            pattern: ^[a-z0-9][-._a-z0-9]{1,220}[a-z0-9]$
                            type: string
                          caSecretRef:
                            description: |-
                              CASecretRef names the authorities, as PEM, that vouch for the endpoint. By
                              default the public ones do.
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
                          endpoint:
                            description: Endpoint is the service's URL, if it is not
                              the public cloud's.
                            maxLength: 300
                            type: string
                            x-kubernetes-validations:
                            - message: write https://, a host and perhaps a port,
                                with no bucket or token
                              rule: self.matches('^https://([-.A-Za-z0-9]+|[[][0-9A-Fa-f:]+[]])(:[0-9]{1,5})?(/[a-z0-9]*)?$')
                          prefix:
                            description: Prefix is a directory in the bucket, such
                              as the Kubernetes cluster's name.
                            maxLength: 200
                            type: string
                            x-kubernetes-validations:
                            - message: write letters, digits, dots, dashes and underscores,
                                with slashes between directories, such as prod/eu
                              rule: self.matches('^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*/?$')
                          secretRef:
                            description: |-
                              SecretRef names a Secret with credentials.json, a service account's key. Without it, the members
                              use their own ServiceAccount, <name>-<engine>. The platform must allow that in its catalog.
                            properties:
                              name:
                                description: Name of the Secret, in the same namespace.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - bucket
                        type: object
                      keySecretRef:
                        description: |-
                          KeySecretRef names the private keys of encrypted backups, as age-keygen writes them. It is
                          not needed while this namespace has the Secret <name>-<engine>-backup-key of that service.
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
                      name:
                        description: Name of that service.
                        pattern: ^[a-z][-a-z0-9]{0,39}$
                        type: string
                      namespace:
                        description: Namespace that it is in. The default is this
                          one's name.
                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        type: string
                      s3:
                        description: S3 is the bucket that has them.
                        properties:
                          allowPlainHTTP:
                            description: |-
                              AllowPlainHTTP lets an endpoint with http:// be outside the cluster, where
                              the data then travels unencrypted. A name that ends in .svc is inside.
                            type: boolean
                          bucket:
                            description: Bucket must exist.
                            maxLength: 63
                            type: string
                            x-kubernetes-validations:
                            - message: 'write the bucket''s name alone, in lower case:
                                a directory in it goes in prefix'
                              rule: self.matches('^[a-z0-9][-.a-z0-9]+[a-z0-9]$')
                          caSecretRef:
                            description: |-
                              CASecretRef names the authorities, as PEM, that vouch for the endpoint. By
                              default the public ones do.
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
                          endpoint:
                            description: Endpoint is the server's URL, such as https://s3.eu-west-1.amazonaws.com.
                            maxLength: 270
                            type: string
                            x-kubernetes-validations:
                            - message: write http:// or https://, a host and perhaps
                                a port, with no bucket, path or password
                              rule: self.matches('^https?://([-.A-Za-z0-9]+|[[][0-9A-Fa-f:]+[]])(:[0-9]{1,5})?/?$')
                          prefix:
                            description: Prefix is a directory in the bucket, such
                              as the Kubernetes cluster's name.
                            maxLength: 200
                            type: string
                            x-kubernetes-validations:
                            - message: write letters, digits, dots, dashes and underscores,
                                with slashes between directories, such as prod/eu
                              rule: self.matches('^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*/?$')
                          region:
                            description: Region of the bucket. By default the server
                              is asked.
                            pattern: ^[-_A-Za-z0-9]{1,64}$
                            type: string
                          roleARN:
                            description: |-
                              RoleARN, for MariaDB and PostgreSQL, is a role that the members assume with their
                              ServiceAccount, <name>-<engine>. The platform must allow that in its catalog.
                            maxLength: 256
                            pattern: ^arn:[-_+=,.@:/A-Za-z0-9]+$
                            type: string
                          secretRef:
                            description: |-
                              SecretRef names a Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
                              and, if it needs one, AWS_SESSION_TOKEN.
                            properties:
                              name:
                                description: Name of the Secret, in the same namespace.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - bucket
                        - endpoint
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of secretRef and roleARN
                          rule: has(self.secretRef) != has(self.roleARN)
                      volume:
                        description: Volume is the volume that has them. Adding or
                          removing it restarts the members.
                        properties:
                          claimName:
                            description: |-
                              ClaimName names a PersistentVolumeClaim in this namespace. The default is
                              <name>-<engine>-backups, with the name of the service that was backed up.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        type: object
                    required:
                    - name
                    type: object
                    x-kubernetes-validations:
                    - message: set only one of s3, azure, gcs and volume
                      rule: '[has(self.s3), has(self.azure), has(self.gcs), has(self.volume)].filter(set,
                        set).size() <= 1'
                  host:
                    description: Host is the name or the IP address of the server.
                      The members connect to it.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: write a host name or an IP address, with no scheme
                        and no port
                      rule: self.matches('^[A-Za-z0-9_]([-_.A-Za-z0-9]*)$') || isIP(self)
                  port:
                    description: Port is the server's. The default is the engine's
                      usual one.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                  secretRef:
                    description: |-
                      SecretRef names a Secret with username, password and, for a private
                      authority, ca.crt.
                    properties:
                      name:
                        description: Name of the Secret, in the same namespace.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    required:
                    - name
                    type: object
                  tls:
                    description: |-
                      TLS is Verified by default, which checks the server's certificate and name.
                      Unverified only encrypts. Disabled sends the data in the clear.
                    enum:
                    - Verified
                    - Unverified
                    - Disabled
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set exactly one of host and backups
                  rule: has(self.host) != has(self.backups)
                - message: add secretRef, which names a Secret with username and password
                  rule: '!has(self.host) || has(self.secretRef)'
                - message: 'port, secretRef and tls go with host: remove them'
                  rule: '!has(self.backups) || !(has(self.port) || has(self.secretRef)
                    || has(self.tls))'
              monitoring:
                description: |-
                  Monitoring adds the Service <name>-postgresql-metrics for the members' metrics,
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
              paused:
                description: |-
                  Paused stops the engine's automation: no failover, restart or repair. The
                  members keep serving, and the status is still updated.
                type: boolean
              replaceMemberAfter:
                description: |-
                  ReplaceMemberAfter is how long a member's node may be down before the member
                  is rebuilt on another, or Never. The default is 10m.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: write a duration of at least 10s, such as 30m, or Never
                  rule: self == 'Never' || self.matches('^([0-9]{1,4}[hms]){1,3}$')
                    && duration(self) >= duration('10s')
              replicas:
                default: 3
                description: 'Replicas is the number of members, the primary included:
                  1 to 9.'
                format: int32
                type: integer
                x-kubernetes-validations:
                - message: 'write 1 to 9 members: 1 for a lone server, 3 to keep writing
                    when one is lost'
                  rule: self >= 1 && self <= 9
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
              restoreFrom:
                description: |-
                  RestoreFrom fills a new service from backups. It runs once, and never
                  over existing data.
                properties:
                  azure:
                    description: Azure, for MariaDB and PostgreSQL, is a container
                      in Azure Blob Storage.
                    properties:
                      account:
                        description: Account is the storage account's name.
                        pattern: ^[a-z0-9]{3,24}$
                        type: string
                      caSecretRef:
                        description: |-
                          CASecretRef names the authorities, as PEM, that vouch for the endpoint. By
                          default the public ones do.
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
                      clientID:
                        description: |-
                          ClientID is that of an identity that trusts the members' ServiceAccount,
                          <name>-<engine>. The platform must allow that in its catalog.
                        pattern: ^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
                        type: string
                      container:
                        description: Container must exist.
                        pattern: ^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$
                        type: string
                      endpoint:
                        description: Endpoint is the service's URL, if it is not the
                          public cloud's.
                        maxLength: 300
                        type: string
                        x-kubernetes-validations:
                        - message: write https://, a host and perhaps a port, with
                            no bucket or token
                          rule: self.matches('^https://([-.A-Za-z0-9]+|[[][0-9A-Fa-f:]+[]])(:[0-9]{1,5})?(/[a-z0-9]*)?$')
                      prefix:
                        description: Prefix is a directory in the bucket, such as
                          the Kubernetes cluster's name.
                        maxLength: 200
                        type: string
                        x-kubernetes-validations:
                        - message: write letters, digits, dots, dashes and underscores,
                            with slashes between directories, such as prod/eu
                          rule: self.matches('^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*/?$')
                      secretRef:
                        description: SecretRef names a Secret with AZURE_STORAGE_KEY
                          or AZURE_STORAGE_SAS_TOKEN.
                        properties:
                          name:
                            description: Name of the Secret, in the same namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - account
                    - container
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of secretRef and clientID
                      rule: has(self.secretRef) != has(self.clientID)
                  backup:
                    description: Backup names one backup, as in status.backup.backups.
                    pattern: ^[a-z0-9][-a-z0-9]{0,63}$
                    type: string
                  gcs:
                    description: GCS, for MariaDB and PostgreSQL, is a bucket in Google
                      Cloud Storage.
                    properties:
                      bucket:
                        description: Bucket must exist.
                        pattern: ^[a-z0-9][-._a-z0-9]{1,220}[a-z0-9]$
                        type: string
                      caSecretRef:
                        description: |-
                          CASecretRef names the authorities, as PEM, that vouch for the endpoint. By
                          default the public ones do.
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
                      endpoint:
                        description: Endpoint is the service's URL, if it is not the
                          public cloud's.
                        maxLength: 300
                        type: string
                        x-kubernetes-validations:
                        - message: write https://, a host and perhaps a port, with
                            no bucket or token
                          rule: self.matches('^https://([-.A-Za-z0-9]+|[[][0-9A-Fa-f:]+[]])(:[0-9]{1,5})?(/[a-z0-9]*)?$')
                      prefix:
                        description: Prefix is a directory in the bucket, such as
                          the Kubernetes cluster's name.
                        maxLength: 200
                        type: string
                        x-kubernetes-validations:
                        - message: write letters, digits, dots, dashes and underscores,
                            with slashes between directories, such as prod/eu
                          rule: self.matches('^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*/?$')
                      secretRef:
                        description: |-
                          SecretRef names a Secret with credentials.json, a service account's key. Without it, the members
                          use their own ServiceAccount, <name>-<engine>. The platform must allow that in its catalog.
                        properties:
                          name:
                            description: Name of the Secret, in the same namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - bucket
                    type: object
                  history:
                    description: |-
                      History picks one of several services that have had that name. Its value is
                      that service's status.backup.history. Holdfast asks for it if the choice is
                      ambiguous.
                    pattern: ^[A-Za-z0-9][-_A-Za-z0-9]{0,63}$
                    type: string
                  keySecretRef:
                    description: |-
                      KeySecretRef names the private keys of encrypted backups, as age-keygen writes them. It is
                      not needed while this namespace has the Secret <name>-<engine>-backup-key of that service.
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
                  name:
                    description: Name of the service that was backed up. It need not
                      exist any more.
                    pattern: ^[a-z][-a-z0-9]{0,39}$
                    type: string
                  namespace:
                    description: Namespace that it was in. The default is this one.
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    type: string
                  s3:
                    description: S3 is the bucket that has the backups. It is only
                      read.
                    properties:
                      allowPlainHTTP:
                        description: |-
                          AllowPlainHTTP lets an endpoint with http:// be outside the cluster, where
                          the data then travels unencrypted. A name that ends in .svc is inside.
                        type: boolean
                      bucket:
                        description: Bucket must exist.
                        maxLength: 63
                        type: string
                        x-kubernetes-validations:
                        - message: 'write the bucket''s name alone, in lower case:
                            a directory in it goes in prefix'
                          rule: self.matches('^[a-z0-9][-.a-z0-9]+[a-z0-9]$')
                      caSecretRef:
                        description: |-
                          CASecretRef names the authorities, as PEM, that vouch for the endpoint. By
                          default the public ones do.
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
                      endpoint:
                        description: Endpoint is the server's URL, such as https://s3.eu-west-1.amazonaws.com.
                        maxLength: 270
                        type: string
                        x-kubernetes-validations:
                        - message: write http:// or https://, a host and perhaps a
                            port, with no bucket, path or password
                          rule: self.matches('^https?://([-.A-Za-z0-9]+|[[][0-9A-Fa-f:]+[]])(:[0-9]{1,5})?/?$')
                      prefix:
                        description: Prefix is a directory in the bucket, such as
                          the Kubernetes cluster's name.
                        maxLength: 200
                        type: string
                        x-kubernetes-validations:
                        - message: write letters, digits, dots, dashes and underscores,
                            with slashes between directories, such as prod/eu
                          rule: self.matches('^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*/?$')
                      region:
                        description: Region of the bucket. By default the server is
                          asked.
                        pattern: ^[-_A-Za-z0-9]{1,64}$
                        type: string
                      roleARN:
                        description: |-
                          RoleARN, for MariaDB and PostgreSQL, is a role that the members assume with their
                          ServiceAccount, <name>-<engine>. The platform must allow that in its catalog.
                        maxLength: 256
                        pattern: ^arn:[-_+=,.@:/A-Za-z0-9]+$
                        type: string
                      secretRef:
                        description: |-
                          SecretRef names a Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
                          and, if it needs one, AWS_SESSION_TOKEN.
                        properties:
                          name:
                            description: Name of the Secret, in the same namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - bucket
                    - endpoint
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of secretRef and roleARN
                      rule: has(self.secretRef) != has(self.roleARN)
                  time:
                    description: |-
                      Time, for MariaDB and PostgreSQL, restores what was committed before that second, as in
                      2027-01-12T09:30:00Z. If backup is set too, the restore starts from that
                      backup.
                    format: date-time
                    type: string
                    x-kubernetes-validations:
                    - message: write a time with its zone, such as 2027-01-12T09:30:00Z
                      rule: self > timestamp('2000-01-01T00:00:00Z')
                  volume:
                    description: |-
                      Volume is the volume that has them. It is only read. Removing it
                      afterwards restarts the members.
                    properties:
                      claimName:
                        description: |-
                          ClaimName names a PersistentVolumeClaim in this namespace. The default is
                          <name>-<engine>-backups, with the name of the service that was backed up.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    type: object
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: set only one of s3, azure, gcs and volume
                  rule: '[has(self.s3), has(self.azure), has(self.gcs), has(self.volume)].filter(set,
                    set).size() <= 1'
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
                description: |-
                  TLS describes the certificate that clients see, and whether they must use
                  it.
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
              users:
                description: |-
                  Users are further roles, each with a Secret. One that leaves the list can no
                  longer log in.
                items:
                  description: A PostgreSQLUser is a role that may log in.
                  properties:
                    connectionLimit:
                      description: |-
                        ConnectionLimit is how many connections it may have to each member. Zero,
                        the default, is no limit.
                      format: int32
                      minimum: 0
                      type: integer
                    grants:
                      description: Grants are its rights in single databases. Its
                        Secret names the first.
                      items:
                        description: A PostgreSQLGrant gives access to all of one
                          database, also to what is created later.
                        properties:
                          access:
                            description: |-
                              Access is ReadOnly for reading rows, ReadWrite for changing them too, or
                              Owner for creating schemas and tables too.
                            enum:
                            - ReadOnly
                            - ReadWrite
                            - Owner
                            type: string
                          database:
                            description: Database is the name of one of the service's
                              databases.
                            maxLength: 63
                            minLength: 1
                            type: string
                        required:
                        - access
                        - database
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - database
                      x-kubernetes-list-type: map
                    name:
                      description: Name of the role, of at most 63 bytes.
                      maxLength: 63
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: 'owner, admin, postgres, public, none and names that
                          start with pg_ or holdfast_ are taken: choose another name'
                        rule: '!self.matches(''^(owner|admin|postgres|public|none|pg_.*|holdfast_.*)$'')'
                    passwordSecretRef:
                      description: |-
                        PasswordSecretRef supplies the password, which is followed when it
                        changes. By default one is generated.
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
                    privileges:
                      description: |-
                        Privileges are rights on the whole server: attributes of the role, and
                        predefined roles that it is a member of.
                      items:
                        description: A PostgreSQLPrivilege is a right on the whole
                          server. REPLICATION can copy all of its data, and act as
                          a replica.
                        enum:
                        - CREATEDB
                        - CREATEROLE
                        - REPLICATION
                        - BYPASSRLS
                        - pg_monitor
                        - pg_read_all_data
                        - pg_write_all_data
                        - pg_read_all_settings
                        - pg_read_all_stats
                        - pg_signal_backend
                        - pg_checkpoint
                        - pg_maintain
                        - pg_create_subscription
                        - pg_use_reserved_connections
                        type: string
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: set
                    secretSuffix:
                      description: |-
                        SecretSuffix ends the name of the user's Secret,
                        <name>-<engine>-user-<suffix>. The default is the user's name with dashes
                        for underscores. A hash is added if that name is longer than 32 characters,
                        or has a character other than a to z, a digit, a dash or an underscore.
                      maxLength: 40
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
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
            type: object
            x-kubernetes-validations:
            - fieldPath: .durability
              message: 'with two members, choose: Strict stops writes while either
                is down, and BestEffort goes on with one copy. Or write replicas:
                3'
              rule: self.replicas != 2 || has(self.durability)
            - fieldPath: .env
              message: 'PG and POSTGRES_ variables are reserved: use config, databases
                and users'
              rule: '!has(self.env) || self.env.all(e, !e.name.matches(''^(PG[A-Z]|POSTGRES_)''))'
            - fieldPath: .mounts
              message: 'PostgreSQL uses /run/postgresql, /tmp, /dev and its directory
                in /usr/lib: choose another mountPath, such as /mnt/files'
              rule: '!has(self.mounts) || self.mounts.all(m, !m.mountPath.matches(''^/((usr/lib/postgresql|(var/)?run/postgresql|tmp|dev)(/|$)|(var|var/run|run|usr|usr/lib)$)''))'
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
              backup:
                description: Backup says what can be restored.
                properties:
                  backups:
                    description: Backups are the newest that can be restored, at most
                      20, newest first.
                    items:
                      description: A CompletedBackup is one backup.
                      properties:
                        name:
                          description: Name is what restoreFrom.backup takes.
                          type: string
                        time:
                          description: Time is when it was completed.
                          format: date-time
                          type: string
                      required:
                      - name
                      - time
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  history:
                    description: History is the directory that only this service writes
                      in.
                    type: string
                  lastDrill:
                    description: LastDrill is the last drill that succeeded.
                    properties:
                      backup:
                        description: Backup is the one that it started from.
                        type: string
                      seconds:
                        description: Seconds is how long the restore and the check
                          took.
                        format: int64
                        type: integer
                      time:
                        description: Time is when it ended.
                        format: date-time
                        type: string
                    required:
                    - backup
                    - seconds
                    - time
                    type: object
                  lastSuccess:
                    description: LastSuccess is the last backup that was completed.
                    properties:
                      name:
                        description: Name is what restoreFrom.backup takes.
                        type: string
                      time:
                        description: Time is when it was completed.
                        format: date-time
                        type: string
                    required:
                    - name
                    - time
                    type: object
                  restorableFrom:
                    description: RestorableFrom is the start of the window that can
                      be restored.
                    format: date-time
                    type: string
                  restorableUntil:
                    description: RestorableUntil is its end. It moves about once a
                      minute at most.
                    format: date-time
                    type: string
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
              follow:
                description: Follow is set once the service has followed another server.
                properties:
                  comparison:
                    description: Comparison is the outcome of the token holdfast.dev/compare.
                    properties:
                      equal:
                        description: Equal says that both sides had the same data
                          at one moment of the source's.
                        type: boolean
                      message:
                        description: Message names what differs, or says why the sides
                          could not be compared.
                        type: string
                      token:
                        description: Token asked for it.
                        type: string
                    required:
                    - equal
                    - token
                    type: object
                  copiedPercent:
                    description: CopiedPercent is an estimate, while the state is
                      Copying.
                    format: int32
                    type: integer
                  lagSeconds:
                    description: |-
                      LagSeconds is roughly how far the service is behind its source. Under 2 s
                      shows as 0. It is absent while the source does not answer.
                    format: int64
                    type: integer
                  state:
                    description: State is Copying, Following, Promoting, Open or Demoted.
                      Only Open takes writes.
                    type: string
                required:
                - state
                type: object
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
              primary:
                description: Primary names the pod that takes writes.
                type: string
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
              restored:
                description: Restored says what the data was restored from, if it
                  was.
                properties:
                  backup:
                    description: Backup is the one that the restore started from.
                    type: string
                  history:
                    description: History is the one that was read.
                    type: string
                  time:
                    description: Time is the moment whose data it brought back.
                    format: date-time
                    type: string
                required:
                - backup
                - time
                type: object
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
          rule: self.kind == 'XPostgreSQL' || size(self.metadata.name) <= 40
        - message: use a name that starts with a letter and has no dots, as a Service's
            must
          rule: self.kind == 'XPostgreSQL' || self.metadata.name.matches('^[a-z][-a-z0-9]*$')
        - fieldPath: .spec.databases
          message: 'the default database would have the name of a system database:
            list one, as in databases: [{name: app}]'
          rule: has(self.spec.databases) || !(self.metadata.name in ['postgres', 'template0',
            'template1'])
        - fieldPath: .spec.users
          message: 'a grant names a database that is not listed: add it to databases,
            whose default is one named after the service'
          rule: 'self.kind == ''XPostgreSQL'' || !has(self.spec.users) || has(self.spec.restoreFrom)
            || [has(self.spec.databases) ? self.spec.databases.map(d, d.name) : [self.metadata.name]].all(listed,
            self.spec.users.all(u, !has(u.grants) || u.grants.all(g, g.database in
            listed)))'
    served: true
