apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.0
  name: postgresqltopologies.holdfast.m.crossplane.io
spec:
  group: holdfast.m.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - holdfast
    kind: PostgreSQLTopology
    listKind: PostgreSQLTopologyList
    plural: postgresqltopologies
    singular: postgresqltopology
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      type: string
    - jsonPath: .status.atProvider.primary
      name: PRIMARY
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
          A PostgreSQLTopology makes one cluster of the pods of a StatefulSet: it chooses
          the primary, keeps replication and accounts right, and alone decides which
          member may go down.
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
                description: ForProvider describes the cluster.
                properties:
                  accounts:
                    description: |-
                      Accounts are kept as they are described. One that leaves the list can no
                      longer log in, and one that was never on it is left alone.
                    items:
                      description: A PostgreSQLAccount is a role that may log in.
                      properties:
                        connectionLimit:
                          description: |-
                            ConnectionLimit is how many connections it may have to each member. Zero,
                            the default, is no limit.
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        grants:
                          description: Grants are its rights in single databases.
                            Its Secret names the first.
                          items:
                            description: A PostgreSQLGrant gives access to all of
                              one database, also to what is created later.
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
                          description: Name of the role.
                          maxLength: 63
                          minLength: 1
                          type: string
                        privileges:
                          description: |-
                            Privileges are rights on the whole server: attributes of the role, and
                            predefined roles that it is a member of.
                          items:
                            description: A PostgreSQLPrivilege is a right on the whole
                              server. REPLICATION can copy all of its data, and act
                              as a replica.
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
                        secretName:
                          description: |-
                            SecretName names a Secret, written by a Credentials resource, whose key
                            "password" is the role's password.
                          type: string
                      required:
                      - name
                      - secretName
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  allowFollowers:
                    description: AllowFollowers lets other clusters follow this one.
                    type: boolean
                  allowPlaintext:
                    description: AllowPlaintext lets clients connect without TLS.
                    type: boolean
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations are put on the record and the Services.
                    type: object
                  backup:
                    description: Backup has backups taken.
                    properties:
                      binlogInterval:
                        description: |-
                          BinlogInterval is how often a SQL database's transactions are archived. The
                          default is a minute.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: write a duration from 1s in hours, minutes or seconds,
                            such as 1m
                          rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?[hms]){1,3}$')
                            && duration(self) >= duration('1s')
                      blobs:
                        description: Blobs is a bucket of Azure or Google, for a SQL
                          database.
                        properties:
                          azureAccount:
                            description: AzureAccount is the storage account. Without
                              it, the bucket is Google's.
                            type: string
                          bucket:
                            description: Bucket is its name, or that of Azure's container.
                            type: string
                          caSecretRef:
                            description: CASecretRef names the authorities that vouch
                              for the endpoint.
                            properties:
                              key:
                                description: |-
                                  Key that holds the value. The default is the key that it is copied to:
                                  "password" or "ca.crt".
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]*$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - name
                            type: object
                          endpoint:
                            description: Endpoint is the service's URL.
                            type: string
                          secretName:
                            description: SecretName names a Secret with AZURE_STORAGE_KEY
                              or AZURE_STORAGE_SAS_TOKEN, or with credentials.json.
                            type: string
                        required:
                        - bucket
                        - endpoint
                        type: object
                      drillSchedule:
                        description: DrillSchedule says when a SQL database's latest
                          backup is restored in a throwaway pod.
                        type: string
                      identity:
                        description: Identity opens the bucket in place of a Secret,
                          for a SQL database.
                        properties:
                          issuer:
                            description: Issuer is the URL of the cloud's token service.
                            type: string
                          role:
                            description: Role is Amazon's role, Azure's client ID
                              or Google's identity provider.
                            type: string
                          tenant:
                            description: Tenant is Azure's.
                            type: string
                          tokenFile:
                            description: TokenFile is where the pods have that token.
                            type: string
                        required:
                        - issuer
                        - role
                        - tokenFile
                        type: object
                      keySecretRef:
                        description: KeySecretRef names more private keys of age,
                          to read with.
                        properties:
                          key:
                            description: |-
                              Key that holds the value. The default is the key that it is copied to:
                              "password" or "ca.crt".
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]*$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      ownKeySecretName:
                        description: |-
                          OwnKeySecretName names the Secret with the private key of the service that writes here. The
                          topology makes it for its own encrypted backups. For those of another, it need not exist.
                        type: string
                      path:
                        description: |-
                          Path is the directory, in the bucket or on the volume, that has a
                          directory for each history.
                        maxLength: 400
                        pattern: ^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*$
                        type: string
                      recipients:
                        description: Recipients are the public keys of age that a
                          SQL database's backups are encrypted for.
                        items:
                          type: string
                        maxItems: 32
                        type: array
                        x-kubernetes-list-type: atomic
                      retention:
                        description: Retention is a number and m, h, d or w.
                        pattern: ^[1-9][0-9]{0,3}[mhdw]$
                        type: string
                      s3:
                        description: S3 is a bucket.
                        properties:
                          bucket:
                            description: Bucket is its name.
                            type: string
                          caSecretRef:
                            description: CASecretRef names the authorities that vouch
                              for the endpoint.
                            properties:
                              key:
                                description: |-
                                  Key that holds the value. The default is the key that it is copied to:
                                  "password" or "ca.crt".
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]*$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - name
                            type: object
                          endpoint:
                            description: Endpoint is the server's URL, with no path.
                            type: string
                          region:
                            description: Region of the bucket. By default the server
                              is asked.
                            type: string
                          secretName:
                            description: |-
                              SecretName names a Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
                              and perhaps AWS_SESSION_TOKEN.
                            type: string
                        required:
                        - bucket
                        - endpoint
                        type: object
                      schedule:
                        description: Schedule is five cron fields, or a word such
                          as @daily.
                        type: string
                      timeZone:
                        description: TimeZone of the schedule. The default is UTC.
                        type: string
                      volume:
                        description: Volume is a volume that every member mounts.
                        properties:
                          claimName:
                            description: ClaimName names the PersistentVolumeClaim.
                            type: string
                          mountPath:
                            description: MountPath is where the pods have it.
                            type: string
                        required:
                        - claimName
                        - mountPath
                        type: object
                    required:
                    - path
                    - retention
                    - schedule
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of s3, blobs and volume
                      rule: '[has(self.s3), has(self.blobs), has(self.volume)].exists_one(set,
                        set)'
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
                  databases:
                    description: Databases are created where they are missing, and
                      never dropped.
                    items:
                      description: A PostgreSQLDatabase is a database that is to exist.
                      properties:
                        extensions:
                          description: |-
                            Extensions are created in it, with those that they need. The image must
                            have them. None is ever dropped.
                          items:
                            description: A PostgreSQLExtension is an extension that
                              is to exist.
                            properties:
                              name:
                                description: Name of the extension, such as pg_trgm
                                  or vector.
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
                          - message: 'postgres, template0 and template1 are system
                              databases: choose another name'
                            rule: '!(self in [''postgres'', ''template0'', ''template1''])'
                      required:
                      - name
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  durability:
                    default: Strict
                    description: |-
                      Durability says what the primary does when no replica can acknowledge.
                      A lone member waits for nobody.
                    enum:
                    - Strict
                    - BestEffort
                    type: string
                  follow:
                    description: Follow is the server whose writes a new or demoted
                      cluster applies.
                    properties:
                      backups:
                        description: Backups are read instead of a server.
                        properties:
                          blobs:
                            description: Blobs is a bucket of Azure or Google, for
                              a SQL database.
                            properties:
                              azureAccount:
                                description: AzureAccount is the storage account.
                                  Without it, the bucket is Google's.
                                type: string
                              bucket:
                                description: Bucket is its name, or that of Azure's
                                  container.
                                type: string
                              caSecretRef:
                                description: CASecretRef names the authorities that
                                  vouch for the endpoint.
                                properties:
                                  key:
                                    description: |-
                                      Key that holds the value. The default is the key that it is copied to:
                                      "password" or "ca.crt".
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]*$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              endpoint:
                                description: Endpoint is the service's URL.
                                type: string
                              secretName:
                                description: SecretName names a Secret with AZURE_STORAGE_KEY
                                  or AZURE_STORAGE_SAS_TOKEN, or with credentials.json.
                                type: string
                            required:
                            - bucket
                            - endpoint
                            type: object
                          identity:
                            description: Identity opens the bucket in place of a Secret,
                              for a SQL database.
                            properties:
                              issuer:
                                description: Issuer is the URL of the cloud's token
                                  service.
                                type: string
                              role:
                                description: Role is Amazon's role, Azure's client
                                  ID or Google's identity provider.
                                type: string
                              tenant:
                                description: Tenant is Azure's.
                                type: string
                              tokenFile:
                                description: TokenFile is where the pods have that
                                  token.
                                type: string
                            required:
                            - issuer
                            - role
                            - tokenFile
                            type: object
                          keySecretRef:
                            description: KeySecretRef names more private keys of age,
                              to read with.
                            properties:
                              key:
                                description: |-
                                  Key that holds the value. The default is the key that it is copied to:
                                  "password" or "ca.crt".
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]*$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - name
                            type: object
                          ownKeySecretName:
                            description: |-
                              OwnKeySecretName names the Secret with the private key of the service that writes here. The
                              topology makes it for its own encrypted backups. For those of another, it need not exist.
                            type: string
                          path:
                            description: |-
                              Path is the directory, in the bucket or on the volume, that has a
                              directory for each history.
                            maxLength: 400
                            pattern: ^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*$
                            type: string
                          s3:
                            description: S3 is a bucket.
                            properties:
                              bucket:
                                description: Bucket is its name.
                                type: string
                              caSecretRef:
                                description: CASecretRef names the authorities that
                                  vouch for the endpoint.
                                properties:
                                  key:
                                    description: |-
                                      Key that holds the value. The default is the key that it is copied to:
                                      "password" or "ca.crt".
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]*$
                                    type: string
                                  name:
                                    description: Name of the Secret.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              endpoint:
                                description: Endpoint is the server's URL, with no
                                  path.
                                type: string
                              region:
                                description: Region of the bucket. By default the
                                  server is asked.
                                type: string
                              secretName:
                                description: |-
                                  SecretName names a Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
                                  and perhaps AWS_SESSION_TOKEN.
                                type: string
                            required:
                            - bucket
                            - endpoint
                            type: object
                          volume:
                            description: Volume is a volume that every member mounts.
                            properties:
                              claimName:
                                description: ClaimName names the PersistentVolumeClaim.
                                type: string
                              mountPath:
                                description: MountPath is where the pods have it.
                                type: string
                            required:
                            - claimName
                            - mountPath
                            type: object
                        required:
                        - path
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of s3, blobs and volume
                          rule: '[has(self.s3), has(self.blobs), has(self.volume)].exists_one(set,
                            set)'
                      host:
                        description: Host is the server's name or address.
                        type: string
                      port:
                        description: Port is the server's.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      secretName:
                        description: SecretName names a Secret with username, password
                          and perhaps ca.crt.
                        type: string
                      tls:
                        description: TLS is Verified by default.
                        enum:
                        - Verified
                        - Unverified
                        - Disabled
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set backups, or host, port and secretName
                      rule: 'has(self.backups) ? !has(self.host) : has(self.host)
                        && has(self.port) && has(self.secretName)'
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
                  manualFailover:
                    description: ManualFailover leaves it to a switchover token to
                      replace a lost primary.
                    type: boolean
                  memberSecretName:
                    description: |-
                      MemberSecretName names the kubernetes.io/tls Secret that holds the
                      member certificate, with which the provider calls the agents.
                    type: string
                  paused:
                    description: Paused stops all automation. The cluster is still
                      observed.
                    type: boolean
                  primaryService:
                    description: PrimaryService leads to the primary.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are put on this Service alone.
                        type: object
                      externalTrafficPolicy:
                        description: |-
                          ExternalTrafficPolicy of a NodePort or a LoadBalancer. Without it, that
                          field and loadBalancerSourceRanges stay as they are on the Service.
                        enum:
                        - Cluster
                        - Local
                        type: string
                      loadBalancerSourceRanges:
                        description: |-
                          LoadBalancerSourceRanges are the clients that a LoadBalancer admits. With
                          none, it admits all.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      name:
                        description: Name of the Service.
                        type: string
                      port:
                        description: Port that clients connect to.
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      type:
                        default: ClusterIP
                        description: Type of the Service.
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    required:
                    - name
                    - port
                    type: object
                  readService:
                    description: |-
                      ReadService leads to the replicas that are not far behind, or to a lone
                      member.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are put on this Service alone.
                        type: object
                      externalTrafficPolicy:
                        description: |-
                          ExternalTrafficPolicy of a NodePort or a LoadBalancer. Without it, that
                          field and loadBalancerSourceRanges stay as they are on the Service.
                        enum:
                        - Cluster
                        - Local
                        type: string
                      loadBalancerSourceRanges:
                        description: |-
                          LoadBalancerSourceRanges are the clients that a LoadBalancer admits. With
                          none, it admits all.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      name:
                        description: Name of the Service.
                        type: string
                      port:
                        description: Port that clients connect to.
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      type:
                        default: ClusterIP
                        description: Type of the Service.
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    required:
                    - name
                    - port
                    type: object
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
                  restoreFrom:
                    description: RestoreFrom fills a cluster that has never had data.
                    properties:
                      backup:
                        description: Backup names one backup.
                        type: string
                      blobs:
                        description: Blobs is a bucket of Azure or Google, for a SQL
                          database.
                        properties:
                          azureAccount:
                            description: AzureAccount is the storage account. Without
                              it, the bucket is Google's.
                            type: string
                          bucket:
                            description: Bucket is its name, or that of Azure's container.
                            type: string
                          caSecretRef:
                            description: CASecretRef names the authorities that vouch
                              for the endpoint.
                            properties:
                              key:
                                description: |-
                                  Key that holds the value. The default is the key that it is copied to:
                                  "password" or "ca.crt".
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]*$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - name
                            type: object
                          endpoint:
                            description: Endpoint is the service's URL.
                            type: string
                          secretName:
                            description: SecretName names a Secret with AZURE_STORAGE_KEY
                              or AZURE_STORAGE_SAS_TOKEN, or with credentials.json.
                            type: string
                        required:
                        - bucket
                        - endpoint
                        type: object
                      history:
                        description: History chooses one of the directories in path.
                        pattern: ^[A-Za-z0-9][-_A-Za-z0-9]{0,63}$
                        type: string
                      identity:
                        description: Identity opens the bucket in place of a Secret,
                          for a SQL database.
                        properties:
                          issuer:
                            description: Issuer is the URL of the cloud's token service.
                            type: string
                          role:
                            description: Role is Amazon's role, Azure's client ID
                              or Google's identity provider.
                            type: string
                          tenant:
                            description: Tenant is Azure's.
                            type: string
                          tokenFile:
                            description: TokenFile is where the pods have that token.
                            type: string
                        required:
                        - issuer
                        - role
                        - tokenFile
                        type: object
                      keySecretRef:
                        description: KeySecretRef names more private keys of age,
                          to read with.
                        properties:
                          key:
                            description: |-
                              Key that holds the value. The default is the key that it is copied to:
                              "password" or "ca.crt".
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]*$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      ownKeySecretName:
                        description: |-
                          OwnKeySecretName names the Secret with the private key of the service that writes here. The
                          topology makes it for its own encrypted backups. For those of another, it need not exist.
                        type: string
                      path:
                        description: |-
                          Path is the directory, in the bucket or on the volume, that has a
                          directory for each history.
                        maxLength: 400
                        pattern: ^[-_A-Za-z0-9][-._A-Za-z0-9]*(/[-_A-Za-z0-9][-._A-Za-z0-9]*)*$
                        type: string
                      s3:
                        description: S3 is a bucket.
                        properties:
                          bucket:
                            description: Bucket is its name.
                            type: string
                          caSecretRef:
                            description: CASecretRef names the authorities that vouch
                              for the endpoint.
                            properties:
                              key:
                                description: |-
                                  Key that holds the value. The default is the key that it is copied to:
                                  "password" or "ca.crt".
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]*$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - name
                            type: object
                          endpoint:
                            description: Endpoint is the server's URL, with no path.
                            type: string
                          region:
                            description: Region of the bucket. By default the server
                              is asked.
                            type: string
                          secretName:
                            description: |-
                              SecretName names a Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
                              and perhaps AWS_SESSION_TOKEN.
                            type: string
                        required:
                        - bucket
                        - endpoint
                        type: object
                      time:
                        description: Time restores what was committed before that
                          second.
                        format: date-time
                        pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                        type: string
                      volume:
                        description: Volume is a volume that every member mounts.
                        properties:
                          claimName:
                            description: ClaimName names the PersistentVolumeClaim.
                            type: string
                          mountPath:
                            description: MountPath is where the pods have it.
                            type: string
                        required:
                        - claimName
                        - mountPath
                        type: object
                    required:
                    - path
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of s3, blobs and volume
                      rule: '[has(self.s3), has(self.blobs), has(self.volume)].exists_one(set,
                        set)'
                  settings:
                    additionalProperties:
                      type: string
                    description: |-
                      Settings are the parameters that a reload applies. One that leaves the map
                      returns to the server's default.
                    type: object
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
                - primaryService
                - readService
                - statefulSets
                - version
                type: object
                x-kubernetes-validations:
                - message: a PostgreSQL has exactly one StatefulSet
                  rule: size(self.statefulSets) == 1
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
                description: AtProvider is the state of the cluster.
                properties:
                  backup:
                    description: Backup says what can be restored.
                    properties:
                      backups:
                        description: Backups are the newest that can be restored,
                          at most 20, newest first.
                        items:
                          description: A CompletedBackup is one backup.
                          properties:
                            name:
                              description: Name is what restoreFrom.backup takes.
                              type: string
                            time:
                              description: Time is when it was completed.
                              format: date-time
                              pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                              type: string
                          required:
                          - name
                          - time
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      history:
                        description: History is the directory that only this service
                          writes in.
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
                            pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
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
                            pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                            type: string
                        required:
                        - name
                        - time
                        type: object
                      restorableFrom:
                        description: RestorableFrom is the start of the window that
                          can be restored.
                        format: date-time
                        pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                        type: string
                      restorableUntil:
                        description: RestorableUntil is its end. It moves about once
                          a minute at most.
                        format: date-time
                        pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                        type: string
                    type: object
                  epoch:
                    description: Epoch rises whenever the primary is replaced or restarted.
                    format: int64
                    type: integer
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
                  follow:
                    description: Follow is set once the cluster has followed another
                      server.
                    properties:
                      comparison:
                        description: Comparison is the outcome of the token holdfast.dev/compare.
                        properties:
                          equal:
                            description: Equal says that both sides had the same data
                              at one moment of the source's.
                            type: boolean
                          message:
                            description: Message names what differs, or says why the
                              sides could not be compared.
                            type: string
                          token:
                            description: Token asked for it.
                            type: string
                        required:
                        - equal
                        - token
                        type: object
                      copiedPercent:
                        description: CopiedPercent is an estimate, while the state
                          is Copying.
                        format: int32
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      lagSeconds:
                        description: |-
                          LagSeconds is roughly how far the service is behind its source. Under 2 s
                          shows as 0. It is absent while the source does not answer.
                        format: int64
                        type: integer
                      state:
                        description: State is Copying, Following, Promoting, Open
                          or Demoted. Only Open takes writes.
                        type: string
                    required:
                    - state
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
                  primary:
                    description: Primary names the pod that takes writes.
                    type: string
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
                  restored:
                    description: Restored says what the data was restored from, if
                      it was.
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
                        pattern: ^[0-9-]{10}T[0-9:]{8}(\.[0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9])$
                        type: string
                    required:
                    - backup
                    - time
                    type: object
                  stopPhase:
                    description: StopPhase is Stopping, Stopped or Starting, and absent
                      while the cluster runs.
                    type: string
                  unreachable:
                    description: Unreachable names the members that Degraded reports
                      as not answering.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: set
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
