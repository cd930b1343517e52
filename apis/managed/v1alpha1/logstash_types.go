package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LogstashTopologyParameters describe one set of Logstash pods.
type LogstashTopologyParameters struct {
	TopologyParameters `json:",inline"`

	// Pipelines are what every member is to run.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=id
	Pipelines []LogstashPipeline `json:"pipelines"`

	// PipelinesSecretName names the Secret in which the provider gathers the
	// pipelines, for the pods to mount. It goes with this resource.
	PipelinesSecretName string `json:"pipelinesSecretName"`

	// MemberSecretName names the kubernetes.io/tls Secret with which the provider
	// and the agents know each other.
	MemberSecretName string `json:"memberSecretName"`
}

// A LogstashPipelineSource says what a pipeline does.
// +kubebuilder:validation:XValidation:rule="[has(self.config), has(self.configMapKeyRef), has(self.secretKeyRef)].exists_one(x, x)",message="set exactly one of config, configMapKeyRef and secretKeyRef"
type LogstashPipelineSource struct {
	// ID names the pipeline and its queue.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-zA-Z_][-_a-zA-Z0-9]*$')",message="write letters, digits, dashes and underscores, starting with a letter"
	ID string `json:"id"`

	// Config is the pipeline's text, which Logstash gets byte for byte.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=262144
	// +optional
	Config string `json:"config,omitempty"`

	// ConfigMapKeyRef reads the text from a ConfigMap, and follows its changes.
	// +optional
	ConfigMapKeyRef *LogstashTextRef `json:"configMapKeyRef,omitempty"`

	// SecretKeyRef reads the text from a Secret, and follows its changes. Its
	// values are hidden in error messages.
	// +optional
	SecretKeyRef *LogstashTextRef `json:"secretKeyRef,omitempty"`

	// Workers is how many threads run the filters and outputs. The default is
	// the setting pipeline.workers, or else the number of cores.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	// +optional
	Workers int32 `json:"workers,omitempty"`

	// BatchSize is how many events a worker takes at once. The default is the
	// setting pipeline.batch.size, or else 125.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	// +optional
	BatchSize int32 `json:"batchSize,omitempty"`

	// BatchDelayMilliseconds is how long a worker waits to fill a batch. The
	// default is the setting pipeline.batch.delay, or else 50.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	BatchDelayMilliseconds int32 `json:"batchDelayMilliseconds,omitempty"`

	// ECSCompatibility is the plugins' mode for the Elastic Common Schema. The
	// default is the setting pipeline.ecs_compatibility, or else v8.
	// +kubebuilder:validation:Enum=disabled;v1;v8
	// +optional
	ECSCompatibility string `json:"ecsCompatibility,omitempty"`
}

// A LogstashTextRef names a value of an object in the same namespace.
type LogstashTextRef struct {
	// Name of the object.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	Name string `json:"name"`

	// Key that holds the text.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key"`
}

// A LogstashPipeline is a pipeline and its share of each member's volume.
type LogstashPipeline struct {
	LogstashPipelineSource `json:",inline"`

	// QueueBytes is the most that its persistent queue holds.
	// +kubebuilder:validation:Minimum=16777216
	QueueBytes int64 `json:"queueBytes"`

	// QueueIsShare says that queueBytes rises with the volume's size. A volume that
	// may grow then does so before this queue is full.
	// +optional
	QueueIsShare bool `json:"queueIsShare,omitempty"`

	// DeadLetterBytes is the most that its dead-letter queue holds. Without it,
	// there is none.
	// +kubebuilder:validation:Minimum=1024
	// +optional
	DeadLetterBytes int64 `json:"deadLetterBytes,omitempty"`
}

// LogstashTopologyObservation is the state of a set of Logstash pods.
type LogstashTopologyObservation struct {
	TopologyObservation `json:",inline"`

	// Pipelines say which pods run which revision.
	// +listType=atomic
	// +optional
	Pipelines []LogstashPipelineStatus `json:"pipelines,omitempty"`
}

// LogstashPipelineStatus is the state of one pipeline.
type LogstashPipelineStatus struct {
	// ID of the pipeline.
	ID string `json:"id"`

	// Revision is the one that is wanted. It changes with the text and the
	// settings. A pipeline that has been removed has none.
	// +optional
	Revision string `json:"revision,omitempty"`

	// Members are the pods, grouped by what the pipeline does in them.
	// +listType=atomic
	// +optional
	Members []LogstashPipelineMembers `json:"members,omitempty"`
}

// LogstashPipelineMembers are pods in which a pipeline does the same.
type LogstashPipelineMembers struct {
	// State is Starting, Running, Reloading, Finished, Failed, Draining,
	// Stranded or Removed.
	State string `json:"state"`

	// Revision is the one that Logstash itself shows to be running.
	// +optional
	Revision string `json:"revision,omitempty"`

	// Pods are their names.
	// +listType=atomic
	Pods []string `json:"pods"`
}

// LogstashTopologySpec is the desired state of a LogstashTopology.
type LogstashTopologySpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider describes the pods and their pipelines.
	ForProvider LogstashTopologyParameters `json:"forProvider"`
}

// LogstashTopologyStatus is the observed state of a LogstashTopology.
type LogstashTopologyStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is the state of the pods and their pipelines.
	// +optional
	AtProvider LogstashTopologyObservation `json:"atProvider,omitempty"`
}

// A LogstashTopology hands pipelines to the pods of a StatefulSet, reports what
// they run, and lets none be removed before its queues are empty.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,holdfast}
// +kubebuilder:printcolumn:name="SYNCED",type="string",JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type="string",JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="REASON",type="string",JSONPath=".status.conditions[?(@.type=='Progressing')].reason"
// +kubebuilder:printcolumn:name="AGE",type="date",JSONPath=".metadata.creationTimestamp"
type LogstashTopology struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec LogstashTopologySpec `json:"spec"`

	// Status is the observed state.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status LogstashTopologyStatus `json:"status,omitempty"`
}

// LogstashTopologyKind is the kind of a LogstashTopology.
const LogstashTopologyKind = "LogstashTopology"

// Topology returns the parts that every engine's topology has.
func (t *LogstashTopology) Topology() (*TopologyParameters, *TopologyObservation) {
	return &t.Spec.ForProvider.TopologyParameters, &t.Status.AtProvider.TopologyObservation
}

// CommonStatus implements Reporter.
func (t *LogstashTopology) CommonStatus() *xpv2.ManagedResourceStatus {
	return &t.Status.ManagedResourceStatus
}

// LogstashTopologyList is a list of LogstashTopology.
//
// +kubebuilder:object:root=true
type LogstashTopologyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []LogstashTopology `json:"items"`
}

func init() { builder.Register(&LogstashTopology{}, &LogstashTopologyList{}) }
