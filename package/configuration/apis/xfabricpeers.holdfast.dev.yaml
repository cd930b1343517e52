# Generated from apis/service by `make generate`. Do not edit.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xfabricpeers.holdfast.dev
spec:
  claimNames:
    categories:
    - holdfast
    kind: FabricPeerClaim
    plural: fabricpeerclaims
    singular: fabricpeerclaim
  defaultCompositionRef:
    name: xfabricpeers.holdfast.dev
  group: holdfast.dev
  names:
    categories:
    - holdfast
    kind: XFabricPeer
    plural: xfabricpeers
    singular: xfabricpeer
  scope: LegacyCluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: VERSION
      type: string
    - jsonPath: .spec.mspID
      name: MSP
      type: string
    - jsonPath: .status.certificates.signingNotAfter
      name: EXPIRES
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
          A FabricPeerInstance or FabricPeerClaim is one Hyperledger Fabric peer, with
          one identity. Apps connect with the Secret <name>-fabric.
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
              chaincode:
                description: Chaincode describes how the peer reaches chaincode, which
                  runs as a service.
                properties:
                  values:
                    additionalProperties:
                      type: string
                    description: |-
                      Values fill in the templates in a package's connection.json, such as
                      {{.peername}}, which by default is the peer's name.
                    maxProperties: 32
                    type: object
                type: object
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
                  Config holds settings of core.yaml, nested or by dotted names such as
                  peer.gateway.endorsementTimeout: 60s, and 32 KiB in all. A value is a
                  string, a number, a boolean or a list. Settings that Holdfast
                  relies on are refused in the condition Accepted. A change restarts the peer.
                maxProperties: 256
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
              domain:
                description: |-
                  Domain makes the peer known to other organisations, as <name>.<domain>.
                  Without one, only its own organisation learns of it.
                maxLength: 200
                type: string
                x-kubernetes-validations:
                - message: write a DNS name in lower case, such as org1.example.com,
                    with no scheme or port
                  rule: self.matches('^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?[.])*[a-z]([-a-z0-9]{0,61}[a-z0-9])?$')
              enrollment:
                description: Enrollment gets the peer's certificates from a Fabric
                  CA, and renews them.
                properties:
                  caName:
                    description: CAName picks one of the server's CAs. The default
                      is the server's.
                    maxLength: 253
                    type: string
                  profile:
                    description: Profile is the CA's profile for the signing certificate.
                      The default is the CA's.
                    maxLength: 253
                    type: string
                  renewBefore:
                    description: |-
                      RenewBefore is how long before expiry both certificates are renewed, counted
                      from the one that expires first. The default is a third of its lifetime, and
                      the maximum is two thirds.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration from 30s in hours, minutes or seconds,
                        such as 720h for 30 days
                      rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?[hms]){1,3}$')
                        && duration(self) >= duration('30s') && duration(self) <=
                        duration('876000h')
                  secretRef:
                    description: |-
                      SecretRef names a Secret with three keys: username is the enrolment ID,
                      password is its password, and ca.crt verifies the CA's server.
                    properties:
                      name:
                        description: Name of the Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    required:
                    - name
                    type: object
                  tls:
                    description: TLS says what differs for the TLS certificate.
                    properties:
                      caName:
                        description: |-
                          CAName picks one of the server's CAs. The default is enrollment.caName. If
                          url names another server, the default is that server's default CA.
                        maxLength: 253
                        type: string
                      profile:
                        description: Profile is the CA's profile for the certificate.
                          The default is tls.
                        maxLength: 253
                        type: string
                      secretRef:
                        description: SecretRef names other credentials. The default
                          is the enrolment's.
                        properties:
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      url:
                        description: URL of another Fabric CA. The default is the
                          enrolment's.
                        maxLength: 512
                        type: string
                        x-kubernetes-validations:
                        - message: write an https URL with no credentials or query,
                            such as https://org1-ca:7054
                          rule: self.matches('^https://[^/?#@ ]+(/[-._~/a-zA-Z0-9]*)?$')
                            && isURL(self)
                    type: object
                  url:
                    description: |-
                      URL of the Fabric CA: a Service in the same namespace, or a host that the
                      platform allows.
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - message: write an https URL with no credentials or query, such
                        as https://org1-ca:7054
                      rule: self.matches('^https://[^/?#@ ]+(/[-._~/a-zA-Z0-9]*)?$')
                        && isURL(self)
                required:
                - secretRef
                - url
                type: object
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
              expose:
                description: |-
                  Expose routes connections from outside the Kubernetes cluster, by the host
                  names under domain. TLS is passed through.
                properties:
                  gateway:
                    description: Gateway adds a Gateway API TLSRoute for each host
                      name.
                    properties:
                      name:
                        description: Name of the Gateway.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      namespace:
                        description: Namespace of the Gateway. The default is the
                          service's own.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      sectionName:
                        description: SectionName picks one listener. The default is
                          all that fit.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    required:
                    - name
                    type: object
                  ingress:
                    description: Ingress adds an Ingress.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: |-
                          Annotations are added to those that ask ingress-nginx and the HAProxy
                          controllers for passthrough. A key with a dot or a slash must be in the
                          catalog's allowedAnnotations.
                        maxProperties: 64
                        type: object
                      className:
                        description: ClassName names the IngressClass. The default
                          is the cluster's.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    type: object
                  operations:
                    description: |-
                      Operations routes <name>-operations.<domain> to the operations endpoint,
                      unless publishOperations is false. The default is publishOperations.
                    type: boolean
                  port:
                    default: 443
                    description: Port on which the controller takes connections from
                      outside.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: 'set exactly one of ingress and gateway, as in ingress:
                    {className: nginx}'
                  rule: has(self.ingress) != has(self.gateway)
              gossip:
                description: Gossip says how the peer finds others.
                properties:
                  bootstrap:
                    description: |-
                      Bootstrap lists peers of the same organisation that run elsewhere, each as
                      host:port. Those in this namespace are contacted whether or not they are
                      listed, as they may be by name.
                    items:
                      maxLength: 260
                      type: string
                      x-kubernetes-validations:
                      - message: write the name of a peer, such as peer1, or a host
                          and a port, such as peer1.org1.example.com:443
                        rule: self.matches('^([a-z][-a-z0-9]{0,39}|[a-z0-9][-.a-z0-9]*:[1-9][0-9]{0,4})$')
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                type: object
              grpcWeb:
                description: GRPCWeb also serves the peer's API as gRPC-Web, on port
                  7443.
                type: boolean
              ledger:
                description: Ledger says how the ledger is kept.
                properties:
                  adopt:
                    description: |-
                      Adopt takes over the PersistentVolumeClaim <name>-fabric-ledger, which you
                      made, and which has an earlier peer's ledgersData at its root.
                    type: boolean
                  couchDBResources:
                    description: CouchDBResources are CouchDB's. The default is a
                      request of 100m and 512Mi.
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
                  stateDatabase:
                    default: goleveldb
                    description: |-
                      StateDatabase is goleveldb, or CouchDB for rich queries, which then runs in
                      the peer's pod and on its volume. It is fixed at creation.
                    enum:
                    - goleveldb
                    - CouchDB
                    type: string
                type: object
              logSpec:
                description: LogSpec is the peer's logging specification, such as
                  info:gossip=warn.
                maxLength: 1024
                type: string
                x-kubernetes-validations:
                - message: write levels with colons between, such as info or info:gossip=warn
                  rule: self.matches('^([-.,#_a-zA-Z0-9]+=)?(?i:debug|info|warn|warning|error|panic|fatal)(:([-.,#_a-zA-Z0-9]+=)?(?i:debug|info|warn|warning|error|panic|fatal))*$')
              monitoring:
                description: Monitoring adds a Service for the peer's metrics, and
                  a ServiceMonitor.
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
              msp:
                description: MSP supplies the peer's certificates and keys instead.
                properties:
                  secretRef:
                    description: |-
                      SecretRef names a Secret with sign.crt, sign.key, ca.crt, tls.crt and
                      tls.key, and where needed tlsca.crt, admin.crt and crl.pem. It is checked
                      before use, and followed when it changes.
                    properties:
                      name:
                        description: Name of the Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    required:
                    - name
                    type: object
                required:
                - secretRef
                type: object
              mspID:
                description: |-
                  MSPID is the organisation's ID in its channels. Peers that share a namespace
                  and an MSPID are restarted one at a time.
                maxLength: 249
                type: string
                x-kubernetes-validations:
                - message: write letters, digits, dots and dashes, such as Org1MSP
                  rule: self.matches('^[A-Za-z0-9][-.A-Za-z0-9]*$')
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
              publishOperations:
                description: |-
                  PublishOperations makes the operations port reachable through expose, a
                  NodePort or a LoadBalancer. By default that port stays inside the cluster.
                type: boolean
              requiredChannels:
                description: |-
                  RequiredChannels must all be loaded for the peer to be Ready. Listing a
                  channel does not join it. A change restarts nothing.
                items:
                  maxLength: 249
                  pattern: ^[a-z][-.a-z0-9]*$
                  type: string
                maxItems: 256
                type: array
                x-kubernetes-list-type: set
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
                description: TLS describes the certificate that clients see, and whether
                  they need one.
                properties:
                  clientAuthRequired:
                    description: |-
                      ClientAuthRequired admits only clients with a certificate from the TLS CA of
                      this organisation or of another in one of the peer's channels.
                    type: boolean
                  dnsNames:
                    description: |-
                      DNSNames are added to those of the Service and the domain. A change has the
                      certificates issued again.
                    items:
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: write a DNS name in lower case, such as peer.example.com,
                          with no scheme or port
                        rule: self.matches('^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  ipAddresses:
                    description: IPAddresses are added likewise.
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
                type: object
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
            required:
            - mspID
            type: object
            x-kubernetes-validations:
            - message: set exactly one of enrollment, to enrol at a Fabric CA, and
                msp, to supply the identity
              rule: has(self.enrollment) != has(self.msp)
            - fieldPath: .domain
              message: 'expose routes by host name: write a domain, such as org1.example.com'
              rule: '!has(self.expose) || has(self.domain)'
            - fieldPath: .tls
              message: 'your own certificate has its own names: remove dnsNames and
                ipAddresses'
              rule: '!has(self.msp) || !has(self.tls) || !(has(self.tls.dnsNames)
                || has(self.tls.ipAddresses))'
            - fieldPath: .grpcWeb
              message: 'gRPC-Web cannot pass a client''s certificate on: remove it,
                or tls.clientAuthRequired'
              rule: '!(has(self.grpcWeb) && self.grpcWeb && has(self.tls) && has(self.tls.clientAuthRequired)
                && self.tls.clientAuthRequired)'
            - fieldPath: .ledger
              message: 'couchDBResources has no effect without stateDatabase: CouchDB'
              rule: '!has(self.ledger) || !has(self.ledger.couchDBResources) || self.ledger.stateDatabase
                == ''CouchDB'''
            - fieldPath: .env
              message: 'CORE_ variables, FABRIC_CFG_PATH, FABRIC_LOGGING_SPEC and
                the builder''s variable are reserved: use config, logSpec and chaincode.values'
              rule: '!has(self.env) || self.env.all(e, !e.name.matches(''^(CORE_|FABRIC_CFG_PATH$|FABRIC_LOGGING_SPEC$|CHAINCODE_AS_A_SERVICE_BUILDER_CONFIG$)''))'
            - fieldPath: .mounts
              message: 'the peer uses /tmp and the hyperledger directories in /var,
                /etc and /opt: choose another mountPath, such as /mnt/files'
              rule: '!has(self.mounts) || self.mounts.all(m, !m.mountPath.matches(''^/(((var|etc|opt)/hyperledger|tmp)(/|$)|(var|opt)$)''))'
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
              certificates:
                description: Certificates describes the identity that the peer has,
                  or is about to get.
                properties:
                  renewAt:
                    description: RenewAt is when both are renewed. A supplied identity
                      has none.
                    format: date-time
                    type: string
                  signingNotAfter:
                    description: SigningNotAfter is when the signing certificate expires.
                    format: date-time
                    type: string
                  tlsNotAfter:
                    description: TLSNotAfter is when the TLS certificate expires.
                    format: date-time
                    type: string
                required:
                - signingNotAfter
                - tlsNotAfter
                type: object
              channels:
                description: Channels are those that the peer has loaded.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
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
              holdfastVersion:
                description: HoldfastVersion is the version of Holdfast that manages
                  the peer.
                type: string
              members:
                description: Members is the desired number of members.
                format: int32
                type: integer
              migration:
                description: Migration is the last run of upgrade-dbs.
                properties:
                  job:
                    description: Job names the Job. One that failed is kept until
                      the next migration.
                    type: string
                  message:
                    description: Message says why it failed.
                    type: string
                  result:
                    description: Result is Running, Succeeded or Failed.
                    type: string
                required:
                - job
                - result
                type: object
              observedGeneration:
                description: |-
                  ObservedGeneration is the generation that this status describes. It is not
                  set on a claim: use applied.specHash there.
                format: int64
                type: integer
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
          rule: self.kind == 'XFabricPeer' || size(self.metadata.name) <= 40
        - message: use a name that starts with a letter and has no dots, as a Service's
            must
          rule: self.kind == 'XFabricPeer' || self.metadata.name.matches('^[a-z][-a-z0-9]*$')
    served: true
