package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ServiceSpec holds the fields that every service has.
type ServiceSpec struct {
	// Version is the engine version, in quotes: a major version ("10"), a series
	// ("10.11") or an exact one. A new service gets the newest matching version
	// that the platform offers. It then stays on that version for as long as this
	// field matches it. A downgrade is refused. The default is the platform's
	// choice.
	// +kubebuilder:validation:Pattern=`^(0|[1-9][0-9]{0,3})(\.(0|[1-9][0-9]{0,3})){0,2}$`
	// +optional
	Version string `json:"version,omitempty"`

	// ExactVersion picks one of the versions that match version. It is ignored if
	// it does not match. Leave it out of Git, so that the platform can set it.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.matches('^(0|[1-9][0-9]{0,3})([.](0|[1-9][0-9]{0,3})){1,2}$')`,message="write a whole version, such as 10.11.19 or PostgreSQL's 18.6"
	// +optional
	ExactVersion string `json:"exactVersion,omitempty"`

	// Env adds environment variables to the engine's container. A change
	// restarts the members.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	Env []EnvVar `json:"env,omitempty"`

	// Mounts add ConfigMaps and Secrets to the engine's container, read-only. A
	// change to the list restarts the members.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, (a.mountPath + '/').startsWith(b.mountPath + '/')))",message="give each mount a directory of its own, outside the others"
	// +listType=map
	// +listMapKey=name
	// +optional
	Mounts []Mount `json:"mounts,omitempty"`

	// CommonMetadata is put on the objects of the service, pods and volumes
	// included. A change restarts the members.
	// +optional
	CommonMetadata CommonMetadata `json:"commonMetadata,omitzero"`

	// Service says how clients reach the service.
	// +optional
	Service Exposure `json:"service,omitzero"`

	// NetworkPolicy says who may connect.
	// +optional
	NetworkPolicy NetworkPolicy `json:"networkPolicy,omitzero"`

	// DisruptionBudget limits evictions, as in a node drain.
	// +optional
	DisruptionBudget DisruptionBudget `json:"disruptionBudget,omitzero"`

	// Paused stops the engine's automation: no failover, restart or repair. The
	// members keep serving, and the status is still updated.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// Stopped shuts the members down and removes the pods. The volumes, passwords
	// and addresses stay. Set it to false to start the service again.
	// +optional
	Stopped bool `json:"stopped,omitempty"`

	// DeletionProtection has the API server refuse to delete the service or its
	// namespace. To delete either, first set this to false.
	// +optional
	DeletionProtection bool `json:"deletionProtection,omitempty"`
}

// An EnvVar is an environment variable. With no source, it is empty.
// +kubebuilder:validation:XValidation:rule="!(has(self.value) && has(self.valueFrom))",message="set value or valueFrom, and not both"
type EnvVar struct {
	// Name of the variable.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Za-z_][A-Za-z0-9_.]*$')",message="write letters, digits, dots and underscores, starting with a letter or an underscore"
	// +kubebuilder:validation:XValidation:rule="!self.matches('^(HOLDFAST_|LD_|PATH$)')",message="PATH and names that start with HOLDFAST_ or LD_ are reserved: choose another name"
	Name string `json:"name"`

	// Value of the variable. As in a pod, $(NAME) is an earlier variable's.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Value string `json:"value,omitempty"`

	// ValueFrom reads the value from an object in the same namespace.
	// +optional
	ValueFrom *EnvSource `json:"valueFrom,omitempty"`
}

// An EnvSource is where a variable's value comes from.
// +kubebuilder:validation:XValidation:rule="has(self.secretKeyRef) != has(self.configMapKeyRef)",message="set exactly one of secretKeyRef and configMapKeyRef"
type EnvSource struct {
	// SecretKeyRef names a value in a Secret.
	// +optional
	SecretKeyRef *KeyRef `json:"secretKeyRef,omitempty"`

	// ConfigMapKeyRef names a value in a ConfigMap.
	// +optional
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`
}

// An ObjectName is the name of an object in the service's own namespace.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type ObjectName string

// A KeyRef names one value of a Secret or a ConfigMap.
type KeyRef struct {
	// Name of the object, in the same namespace.
	Name ObjectName `json:"name"`

	// Key that holds the value.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key"`
}

// UserSecret describes the Secret of a listed user.
type UserSecret struct {
	// SecretSuffix ends the name of the user's Secret,
	// <name>-<engine>-user-<suffix>. The default is the user's name with dashes
	// for underscores. A hash is added if that name is longer than 32 characters,
	// or has a character other than a to z, a digit, a dash or an underscore.
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	SecretSuffix string `json:"secretSuffix,omitempty"`

	// PasswordSecretRef supplies the password, which is followed when it
	// changes. By default one is generated.
	// +optional
	PasswordSecretRef *KeyRef `json:"passwordSecretRef,omitempty"`
}

// A Mount shows each key of a ConfigMap or a Secret as a file.
// +kubebuilder:validation:XValidation:rule="has(self.configMapName) != has(self.secretName)",message="set exactly one of configMapName and secretName"
type Mount struct {
	// Name tells this mount from the others.
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// MountPath is the directory for the files, such as /mnt/stopwords. It may
	// not hide, or lie in, a directory of the system, the engine or Holdfast.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:XValidation:rule="self.matches('^(/[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*)+$')",message="write an absolute path with no .. and no slash at the end, such as /mnt/files"
	// +kubebuilder:validation:XValidation:rule="!self.matches('^/((holdfast|bin|sbin|lib|lib64|dev|proc|sys|usr/(local/)?(bin|sbin|lib|lib64))(/|$)|(etc|usr|usr/local|usr/share)$)')",message="this directory belongs to the system or to Holdfast: choose another, such as /mnt/files"
	MountPath string `json:"mountPath"`

	// ConfigMapName names a ConfigMap in the same namespace.
	// +optional
	ConfigMapName ObjectName `json:"configMapName,omitempty"`

	// SecretName names a Secret in the same namespace.
	// +optional
	SecretName ObjectName `json:"secretName,omitempty"`
}

// CommonMetadata is metadata for all objects of a service.
type CommonMetadata struct {
	// Labels to add. The keys that Holdfast, Crossplane and Kubernetes use to
	// find these objects are refused. A key with a dot or a slash must be in
	// the catalog's allowedLabels.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations to add, 32 KiB in all. Holdfast's and Crossplane's own keys
	// are refused. A key with a dot or a slash must be in
	// the catalog's allowedAnnotations.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Exposure describes the Services that clients connect to.
// +kubebuilder:validation:XValidation:rule="!has(self.externalTrafficPolicy) || has(self.type) && self.type != 'ClusterIP'",message="externalTrafficPolicy is for a NodePort or a LoadBalancer: remove it, or set type"
type Exposure struct {
	// Type of the Services. The default is ClusterIP. NodePort and LoadBalancer
	// need an ipBlock in networkPolicy.allowFrom.
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	// +optional
	Type corev1.ServiceType `json:"type,omitempty"`

	// Port of the Services. The default is the engine's usual one.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	Port int32 `json:"port,omitempty"`

	// ExternalTrafficPolicy of a NodePort or a LoadBalancer. The default is
	// Local, which shows the clients' addresses to networkPolicy.allowFrom, or
	// Cluster if that admits everyone.
	// +kubebuilder:validation:Enum=Cluster;Local
	// +optional
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`

	// Annotations for these Services alone, such as a load balancer's settings. A
	// key with a dot or a slash must be in the catalog's allowedAnnotations.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// NetworkPolicy describes the policy that guards the members. It always admits
// the other members, Holdfast's provider and the platform's metrics scrapers.
// +kubebuilder:validation:XValidation:rule="!has(self.allowFrom) || !has(self.enabled) || self.enabled",message="allowFrom has no effect without a policy: remove it, or enabled: false"
type NetworkPolicy struct {
	// Enabled, when false, leaves the policy out, and so admits everyone.
	// +kubebuilder:default=true
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// AllowFrom lists the clients, as in a NetworkPolicy's from. The default is
	// every pod in the same namespace. A LoadBalancer admits only the ipBlocks.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	AllowFrom []networkingv1.NetworkPolicyPeer `json:"allowFrom,omitempty"`
}

// DisruptionBudget describes the members' PodDisruptionBudget.
// +kubebuilder:validation:XValidation:rule="!has(self.maxUnavailable) || !has(self.enabled) || self.enabled",message="maxUnavailable has no effect without a budget: remove it, or enabled: false"
type DisruptionBudget struct {
	// Enabled, when false, leaves the budget out.
	// +kubebuilder:default=true
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// MaxUnavailable is how many members may be down after an eviction. The
	// default is 1, which also lets a lone member be evicted.
	// +kubebuilder:validation:XValidation:rule="self >= 1",message="write 1 or more: with 0, no node that has a member could be drained"
	// +kubebuilder:validation:Maximum=1000
	// +optional
	MaxUnavailable *int32 `json:"maxUnavailable,omitempty"`
}

// TLS describes the certificate that clients see.
// +kubebuilder:validation:XValidation:rule="!has(self.secretName) || !(has(self.dnsNames) || has(self.ipAddresses))",message="your own certificate has its own names: remove dnsNames and ipAddresses, or secretName"
type TLS struct {
	// Required, when false, also admits clients that do not use TLS.
	// +kubebuilder:default=true
	// +optional
	Required *bool `json:"required,omitempty"`

	// SecretName names your own Secret, with tls.crt, tls.key and ca.crt. By
	// default the service's own CA issues the certificate.
	// +optional
	SecretName ObjectName `json:"secretName,omitempty"`

	// DNSNames are added to those of the Services in the issued certificate.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:XValidation:rule=`self.matches('^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')`,message="write a DNS name in lower case, such as db.example.com, with no scheme or port"
	// +listType=set
	// +optional
	DNSNames []string `json:"dnsNames,omitempty"`

	// IPAddresses are added to the issued certificate.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=45
	// +kubebuilder:validation:items:XValidation:rule="isIP(self)",message="write an IP address, such as 10.0.0.1 or fd00::1, with no port or prefix length"
	// +listType=set
	// +optional
	IPAddresses []string `json:"ipAddresses,omitempty"`

	// Duration is how long an issued certificate lives. It is renewed after two
	// thirds of that, with no restart. The default is 2160h, or 90 days.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]{1,3})?[hms]){1,3}$') && duration(self) >= duration('2m') && duration(self) <= duration('876000h')",message="write a duration from 2m to 876000h in hours, minutes or seconds, such as 2160h for 90 days"
	// +optional
	Duration *metav1.Duration `json:"duration,omitempty"`

	// CADuration is how long the service's CA is valid. After two thirds of that
	// time, a new CA is added to ca.crt. After seven ninths, the new CA signs the
	// certificates. The default is 87600h, or ten years.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]{1,3})?[hms]){1,3}$') && duration(self) >= duration('2m') && duration(self) <= duration('876000h')",message="write a duration from 2m to 876000h in hours, minutes or seconds, such as 87600h for ten years"
	// +optional
	CADuration *metav1.Duration `json:"caDuration,omitempty"`
}
