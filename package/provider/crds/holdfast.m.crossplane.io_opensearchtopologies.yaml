apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.0
  name: opensearchtopologies.holdfast.m.crossplane.io
spec:
  group: holdfast.m.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - holdfast
    kind: OpenSearchTopology
    listKind: OpenSearchTopologyList
    plural: opensearchtopologies
    singular: opensearchtopology
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      type: string
    - jsonPath: .status.atProvider.health
      name: HEALTH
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
          An OpenSearchTopology makes one cluster of the pods of some StatefulSets: it
          forms the cluster once, moves shards and votes off the nodes that leave, and
          alone decides which node may go down.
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
                  adminSecretName:
                    description: |-
                      AdminSecretName names the kubernetes.io/tls Secret that holds the admin
                      certificate, with which the provider calls the REST API.
                    type: string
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
                  definitions:
                    description: Definitions are the templates, pipelines, policies
                      and roles that the cluster is to have.
                    properties:
                      componentTemplates:
                        description: ComponentTemplates are the bodies of PUT _component_template/<name>.
                        items:
                          description: An OpenSearchDefinition is one request to OpenSearch's
                            REST API.
                          properties:
                            json:
                              description: JSON is the body of the request, as text
                                of up to 256 KiB. It is sent as it is.
                              maxLength: 262144
                              minLength: 1
                              type: string
                            name:
                              description: Name that it has in OpenSearch.
                              maxLength: 255
                              minLength: 1
                              type: string
                              x-kubernetes-validations:
                              - message: 'OpenSearch would read this as a pattern,
                                  a list or a path: write a name with no *, ?, comma
                                  or slash'
                                rule: '!self.matches(''[*?,/]|^[.]{1,2}$'')'
                          required:
                          - json
                          - name
                          type: object
                        maxItems: 64
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      indexTemplates:
                        description: IndexTemplates are the bodies of PUT _index_template/<name>.
                        items:
                          description: An OpenSearchDefinition is one request to OpenSearch's
                            REST API.
                          properties:
                            json:
                              description: JSON is the body of the request, as text
                                of up to 256 KiB. It is sent as it is.
                              maxLength: 262144
                              minLength: 1
                              type: string
                            name:
                              description: Name that it has in OpenSearch.
                              maxLength: 255
                              minLength: 1
                              type: string
                              x-kubernetes-validations:
                              - message: 'OpenSearch would read this as a pattern,
                                  a list or a path: write a name with no *, ?, comma
                                  or slash'
                                rule: '!self.matches(''[*?,/]|^[.]{1,2}$'')'
                          required:
                          - json
                          - name
                          type: object
                        maxItems: 64
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      ingestPipelines:
                        description: IngestPipelines are the bodies of PUT _ingest/pipeline/<name>.
                        items:
                          description: An OpenSearchDefinition is one request to OpenSearch's
                            REST API.
                          properties:
                            json:
                              description: JSON is the body of the request, as text
                                of up to 256 KiB. It is sent as it is.
                              maxLength: 262144
                              minLength: 1
                              type: string
                            name:
                              description: Name that it has in OpenSearch.
                              maxLength: 255
                              minLength: 1
                              type: string
                              x-kubernetes-validations:
                              - message: 'OpenSearch would read this as a pattern,
                                  a list or a path: write a name with no *, ?, comma
                                  or slash'
                                rule: '!self.matches(''[*?,/]|^[.]{1,2}$'')'
                          required:
                          - json
                          - name
                          type: object
                        maxItems: 64
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      ismPolicies:
                        description: |-
                          ISMPolicies are the bodies of PUT _plugins/_ism/policies/<name>. An edit
                          also applies to the indices that the policy manages already.
                        items:
                          description: An OpenSearchDefinition is one request to OpenSearch's
                            REST API.
                          properties:
                            json:
                              description: JSON is the body of the request, as text
                                of up to 256 KiB. It is sent as it is.
                              maxLength: 262144
                              minLength: 1
                              type: string
                            name:
                              description: Name that it has in OpenSearch.
                              maxLength: 255
                              minLength: 1
                              type: string
                              x-kubernetes-validations:
                              - message: 'OpenSearch would read this as a pattern,
                                  a list or a path: write a name with no *, ?, comma
                                  or slash'
                                rule: '!self.matches(''[*?,/]|^[.]{1,2}$'')'
                          required:
                          - json
                          - name
                          type: object
                        maxItems: 64
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      roleMappings:
                        description: |-
                          RoleMappings are the bodies of PUT _plugins/_security/api/rolesmapping/<name>,
                          where the name is that of a role.
                        items:
                          description: An OpenSearchDefinition is one request to OpenSearch's
                            REST API.
                          properties:
                            json:
                              description: JSON is the body of the request, as text
                                of up to 256 KiB. It is sent as it is.
                              maxLength: 262144
                              minLength: 1
                              type: string
                            name:
                              description: Name that it has in OpenSearch.
                              maxLength: 255
                              minLength: 1
                              type: string
                              x-kubernetes-validations:
                              - message: 'OpenSearch would read this as a pattern,
                                  a list or a path: write a name with no *, ?, comma
                                  or slash'
                                rule: '!self.matches(''[*?,/]|^[.]{1,2}$'')'
                          required:
                          - json
                          - name
                          type: object
                        maxItems: 64
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      roles:
                        description: Roles are the bodies of PUT _plugins/_security/api/roles/<name>.
                        items:
                          description: An OpenSearchDefinition is one request to OpenSearch's
                            REST API.
                          properties:
                            json:
                              description: JSON is the body of the request, as text
                                of up to 256 KiB. It is sent as it is.
                              maxLength: 262144
                              minLength: 1
                              type: string
                            name:
                              description: Name that it has in OpenSearch.
                              maxLength: 255
                              minLength: 1
                              type: string
                              x-kubernetes-validations:
                              - message: 'OpenSearch would read this as a pattern,
                                  a list or a path: write a name with no *, ?, comma
                                  or slash'
                                rule: '!self.matches(''[*?,/]|^[.]{1,2}$'')'
                          required:
                          - json
                          - name
                          type: object
                        maxItems: 64
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                        x-kubernetes-validations:
                        - message: 'the roles holdfast-user-* belong to the cluster''s
                            users: choose another name'
                          rule: self.all(r, !r.name.startsWith('holdfast-user-'))
                      singleSignOn:
                        description: SingleSignOn says how people log in besides with
                          a password.
                        properties:
                          json:
                            description: |-
                              JSON is the body of PUT _plugins/_security/api/securityconfig/config, as text
                              of up to 64 KiB. Holdfast adds the domains that check passwords.
                            maxLength: 65536
                            minLength: 1
                            type: string
                          secretName:
                            description: |-
                              SecretName names a Secret. Each ${secret.KEY} in the JSON stands for the value
                              of one of its keys, which is followed when it changes.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - json
                        type: object
                    type: object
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
                  paused:
                    description: Paused stops all automation. The cluster is still
                      observed.
                    type: boolean
                  pools:
                    description: Pools give the roles of each StatefulSet's members.
                    items:
                      description: An OpenSearchPool says what the members of one
                        StatefulSet are for.
                      properties:
                        name:
                          description: Name of the StatefulSet resource.
                          maxLength: 63
                          type: string
                        roles:
                          description: Roles as in node.roles, such as cluster_manager,
                            data and ingest.
                          items:
                            type: string
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: set
                      required:
                      - name
                      type: object
                    maxItems: 32
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  rebuildIfLost:
                    description: |-
                      RebuildIfLost forms a new, empty cluster when most cluster managers
                      have lost their emptyDir and no member has a volume.
                    type: boolean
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
                  serverSecretName:
                    description: |-
                      ServerSecretName names the kubernetes.io/tls Secret that holds the
                      certificate of the REST API, by which the provider knows the nodes.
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
                  upgradeTo:
                    description: |-
                      UpgradeTo is the version that is wanted after the present one. Once the
                      preflight has passed, status.atProvider.clearedVersion names it, and it
                      may enter the templates and version.
                    pattern: ^[0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4}$
                    type: string
                  version:
                    description: Version is the exact engine version that the members
                      are to run.
                    pattern: ^[0-9]{1,4}(\.[0-9]{1,4}){1,2}$
                    type: string
                  zoneLabel:
                    default: topology.kubernetes.io/zone
                    description: ZoneLabel is the label of a Kubernetes node that
                      names its zone.
                    maxLength: 317
                    type: string
                required:
                - adminSecretName
                - pools
                - serverSecretName
                - statefulSets
                - version
                type: object
                x-kubernetes-validations:
                - fieldPath: .backup.binlogInterval
                  message: 'OpenSearch has no binary logs: remove this'
                  rule: '!has(self.backup) || !has(self.backup.binlogInterval)'
                - fieldPath: .restoreFrom.time
                  message: 'OpenSearch restores a snapshot, and no time in between:
                    remove this'
                  rule: '!has(self.restoreFrom) || !has(self.restoreFrom.time)'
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
                  clearedVersion:
                    description: ClearedVersion is upgradeTo, once its preflight has
                      passed.
                    type: string
                  clusterManager:
                    description: ClusterManager names the pod that is the elected
                      cluster manager.
                    type: string
                  clusterUUID:
                    description: ClusterUUID is the recorded identity. Only a rebuild
                      changes it.
                    type: string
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
                  health:
                    description: Health is green, yellow or red, or unknown while
                      the cluster does not answer.
                    type: string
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
                  restoring:
                    description: |-
                      Restoring says that the cluster has yet to be filled. Until then no user
                      is created, so that no client can write.
                    type: boolean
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
