package v1alpha1

import (
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// Logstash is the service of the kinds LogstashInstance and LogstashClaim.
const Logstash Service = "Logstash"

func init() { services = append(services, Logstash) }

// LogstashSpec describes a set of Logstash pods that run the same pipelines.
// +kubebuilder:validation:XValidation:rule="!has(self.tls) || self.tls.required",fieldPath=".tls.required",message="Logstash's API always has TLS: remove this"
// +kubebuilder:validation:XValidation:rule="!has(self.service) || !has(self.service.port)",fieldPath=".service.port",message="each input has its own port: remove this, and list them in ports"
// +kubebuilder:validation:XValidation:rule="!has(self.service) || has(self.ports)",fieldPath=".service",message="there is no Service for inputs without ports: list them, or remove this"
// +kubebuilder:validation:XValidation:rule="!has(self.env) || self.env.all(e, !(e.name in ['HOME', 'LS_HOME', 'LOGSTASH_HOME']))",fieldPath=".env",message="HOME, LS_HOME and LOGSTASH_HOME are reserved: choose another name"
// +kubebuilder:validation:XValidation:rule="!has(self.env) || !has(self.openSearchRef) || self.env.all(e, !e.name.matches('^OPENSEARCH_(URL|USERNAME|PASSWORD|CA_FILE)$'))",fieldPath=".env",message="openSearchRef sets OPENSEARCH_URL, OPENSEARCH_USERNAME, OPENSEARCH_PASSWORD and OPENSEARCH_CA_FILE: choose another name"
// +kubebuilder:validation:XValidation:rule="!has(self.mounts) || self.mounts.all(m, !m.mountPath.matches('^/(usr/share/logstash|tmp)(/|$)'))",fieldPath=".mounts",message="Logstash uses /usr/share/logstash and /tmp: choose another mountPath, such as /mnt/files"
type LogstashSpec struct {
	ServiceSpec `json:",inline"`
	MemberSpec  `json:",inline"`

	// Replicas is the number of pods: 0 to 50. A pod leaves only once its
	// queues are empty.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=50
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// Pipelines are what every pod runs: 1 to 32, with 700 KiB of text in all.
	// An edit reloads that pipeline in all pods. One that leaves the list, or
	// is renamed, first empties its queue.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=id
	Pipelines []LogstashPipeline `json:"pipelines"`

	// Ports are those of the inputs, which the Service <name>-logstash offers.
	// A change restarts nothing.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.port == b.port && a.protocol == b.protocol))",message="list each port once"
	// +listType=map
	// +listMapKey=name
	// +optional
	Ports []LogstashPort `json:"ports,omitempty"`

	// Config holds settings of logstash.yml, nested or by dotted names, 32 KiB
	// in all. A value is a string, a number, a boolean or a list of those.
	// Settings that Holdfast relies on are refused in the condition Accepted.
	// A change restarts the members.
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	Config map[string]extv1.JSON `json:"config,omitempty"`

	// Secrets make each of their keys a variable, for ${KEY} in a pipeline or a
	// setting. A later Secret wins over an earlier one, and env over both. A
	// change to the list restarts the members. After changing a Secret, set the
	// annotation holdfast.dev/restart.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	Secrets []LogstashSecret `json:"secrets,omitempty"`

	// OpenSearchRef names an OpenSearch claim or instance in this namespace. The
	// pipelines get the output plugin, a user that may only write, and the
	// variables OPENSEARCH_URL, OPENSEARCH_USERNAME, OPENSEARCH_PASSWORD and
	// OPENSEARCH_CA_FILE. Changing the name restarts the members.
	// +optional
	OpenSearchRef *OpenSearchRef `json:"openSearchRef,omitempty"`

	// DeadLetterQueue keeps the events that an output refuses for good.
	// +optional
	DeadLetterQueue DeadLetterQueue `json:"deadLetterQueue,omitzero"`

	// Volumes give each member more volumes of its own. Adding or removing one
	// restarts the members.
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.mountPath == b.mountPath))",message="give each volume a directory of its own"
	// +listType=map
	// +listMapKey=name
	// +optional
	Volumes []LogstashVolume `json:"volumes,omitempty"`

	// UpdateStrategy says which pods restart for a change that needs it. It has
	// no bearing on pipelines, which reload everywhere.
	// +optional
	UpdateStrategy UpdateStrategy `json:"updateStrategy,omitzero"`

	// RevisionHistoryLimit is how many unused revisions of the pod are kept. The
	// default is 10.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`

	// TLS describes the certificate of the API.
	// +optional
	TLS TLS `json:"tls,omitzero"`

	// Monitoring adds the Service <name>-logstash-metrics for the members' metrics,
	// with a ServiceMonitor where that kind is installed. It restarts nothing.
	// +optional
	Monitoring *Monitoring `json:"monitoring,omitempty"`
}

// A LogstashPipeline is a pipeline with a persistent queue.
type LogstashPipeline struct {
	managed.LogstashPipelineSource `json:",inline"`

	// QueueSize is the most that its queue holds in each pod, from 16Mi. The
	// queues have 70% of the volume, and those with no size share what is left.
	// +kubebuilder:validation:XValidation:rule=`type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$') && !quantity(self).isLessThan(quantity('16Mi'))`,message="write a size of at least 16Mi with the unit Mi, Gi or Ti, such as 500Mi or 10Gi"
	// +optional
	QueueSize *resource.Quantity `json:"queueSize,omitempty"`
}

// A LogstashPort is the port of an input.
// +kubebuilder:validation:XValidation:rule="has(self.targetPort) ? self.targetPort < 9600 || self.targetPort > 9603 : self.port < 9600 || self.port > 9603",message="the pod uses 9600 to 9603: choose another port for the input"
type LogstashPort struct {
	// Name of the port, such as beats.
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z](-?[a-z0-9])*$')",message="write lower-case letters, digits and single dashes, starting with a letter"
	// +kubebuilder:validation:XValidation:rule="self != 'api'",message="api names the port of Logstash's API: choose another name"
	Name string `json:"name"`

	// Port of the Service.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`

	// TargetPort is the one that the input listens on. The default is port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	TargetPort int32 `json:"targetPort,omitempty"`

	// Protocol is TCP or UDP.
	// +kubebuilder:validation:Enum=TCP;UDP
	// +kubebuilder:validation:MaxLength=3
	// +kubebuilder:default=TCP
	// +optional
	Protocol string `json:"protocol,omitempty"`
}

// A LogstashSecret is a Secret whose keys are variables.
type LogstashSecret struct {
	// Name of the Secret, in the same namespace.
	Name ObjectName `json:"name"`
}

// An OpenSearchRef names an OpenSearch to write to.
type OpenSearchRef struct {
	// Name of the OpenSearchClaim or OpenSearchInstance.
	// +kubebuilder:validation:MaxLength=35
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// Indices are the patterns of those that the user may create and write to,
	// such as logs-*. The default is all.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=256
	// +listType=set
	// +optional
	Indices []string `json:"indices,omitempty"`
}

// DeadLetterQueue describes the dead-letter queues, which share 10% of the volume.
type DeadLetterQueue struct {
	// Enabled, when false, lets Logstash drop such events with a line in its log.
	// +kubebuilder:default=true
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
}

// A LogstashVolume is a further volume of each member.
type LogstashVolume struct {
	// Name of the volume. Its claims are disk-<name>-<pod>.
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// MountPath is a directory in /mnt, such as /mnt/archive.
	// +kubebuilder:validation:MaxLength=100
	// +kubebuilder:validation:XValidation:rule="self.matches('^/mnt/[-_a-zA-Z0-9][-._a-zA-Z0-9]*$')",message="write a directory in /mnt, such as /mnt/archive"
	MountPath string `json:"mountPath"`

	// Size of the volume, from 256Mi. It can be raised where the storage class
	// allows, and not lowered.
	// +kubebuilder:validation:XValidation:rule=`type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$') && !quantity(self).isLessThan(quantity('256Mi'))`,message="write a size of at least 256Mi with the unit Mi, Gi or Ti, such as 500Mi or 10Gi"
	Size resource.Quantity `json:"size"`

	// StorageClassName is fixed once the volumes exist. The default is the
	// platform's, or else the cluster's.
	// +optional
	StorageClassName ObjectName `json:"storageClassName,omitempty"`
}

// The types of an UpdateStrategy.
const (
	UpdateRolling = "Rolling"
	UpdateManual  = "Manual"
)

// An UpdateStrategy says which pods restart for a change. Under any strategy,
// a pod that dies, or has not been ready for five minutes, comes back with the
// change.
// +kubebuilder:validation:XValidation:rule="!has(self.partition) || self.type == 'Rolling'",message="a partition is for the type Rolling: remove one of the two"
type UpdateStrategy struct {
	// Type is Rolling or Manual. Rolling restarts one pod at a time, from the
	// highest ordinal. With Manual, a pod gets the change when you delete it.
	// +kubebuilder:validation:Enum=Rolling;Manual
	// +kubebuilder:default=Rolling
	// +optional
	Type string `json:"type,omitempty"`

	// Partition keeps the pods whose ordinal is below it from being restarted.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=50
	// +optional
	Partition int32 `json:"partition,omitempty"`
}

// LogstashStatus is the state of a set of Logstash pods.
type LogstashStatus struct {
	ServiceStatus `json:",inline"`

	// Replicas is the number of pods, those that are draining included.
	// +optional
	Replicas int32 `json:"replicas"`

	// Selector finds the pods, for an autoscaler.
	// +optional
	Selector string `json:"selector,omitempty"`

	// Pipelines say which pods run which revision.
	// +listType=atomic
	// +optional
	Pipelines []managed.LogstashPipelineStatus `json:"pipelines,omitempty"`
}

// Rules about the name skip XLogstash, whose name is its claim's and a suffix.

// A LogstashInstance or LogstashClaim is a set of Logstash pods with persistent
// queues. Clients send to the Service <name>-logstash.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name="VERSION",type=string,JSONPath=".status.version"
// +kubebuilder:printcolumn:name="MEMBERS",type=integer,JSONPath=".status.members"
// +kubebuilder:printcolumn:name="UP",type=integer,JSONPath=".status.readyMembers"
// +kubebuilder:printcolumn:name="ACCEPTED",type=string,JSONPath=".status.conditions[?(@.type=='Accepted')].status"
// +kubebuilder:printcolumn:name="PROGRESS",type=string,JSONPath=".status.conditions[?(@.type=='Progressing')].reason"
// +kubebuilder:printcolumn:name="DEGRADED",type=string,JSONPath=".status.conditions[?(@.type=='Degraded')].status"
// +kubebuilder:printcolumn:name="RECLAIM",type=string,JSONPath=".status.reclaimPolicy",priority=1
// +kubebuilder:validation:XValidation:rule="self.kind == 'XLogstash' || size(self.metadata.name) <= 40",message="use a name of at most 40 characters, to leave room for those of pods and Services"
// +kubebuilder:validation:XValidation:rule="self.kind == 'XLogstash' || self.metadata.name.matches('^[a-z][-a-z0-9]*$')",message="use a name that starts with a letter and has no dots, as a Service's must"
type LogstashInstance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec LogstashSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status LogstashStatus `json:"status,omitzero"`
}
