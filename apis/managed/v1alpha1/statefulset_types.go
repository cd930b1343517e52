package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// StatefulSetKind is the kind of a StatefulSet resource.
const StatefulSetKind = "StatefulSet"

// A StaleVolumePolicy says what a scale-up does with a volume that an earlier
// scale-down left behind.
// +kubebuilder:validation:Enum=Ask;Reuse;Replace
type StaleVolumePolicy string

// The stale volume policies.
const (
	StaleVolumeAsk     StaleVolumePolicy = "Ask"
	StaleVolumeReuse   StaleVolumePolicy = "Reuse"
	StaleVolumeReplace StaleVolumePolicy = "Replace"
)

// A PreflightCheck is one of the checks made before a working pod is replaced.
// +kubebuilder:validation:Enum=Admission;References;Scheduling;Images
type PreflightCheck string

// The checks.
const (
	CheckAdmission  PreflightCheck = "Admission"
	CheckReferences PreflightCheck = "References"
	CheckScheduling PreflightCheck = "Scheduling"
	CheckImages     PreflightCheck = "Images"
)

// StatefulSetParameters are a native StatefulSet's spec, and a few fields more.
// The provider replaces pods and deletes claims itself, as they say.
// +kubebuilder:validation:XValidation:rule="!has(self.podManagementPolicy) || self.podManagementPolicy != 'OrderedReady' || !has(self.gated) || !self.gated",fieldPath=".podManagementPolicy",message="a gated set may restart a pod while a lower one is down, and under OrderedReady that pod would not come back: write Parallel"
// +kubebuilder:validation:XValidation:rule="!has(self.moveVolumes) || !self.moveVolumes || has(self.gated) && self.gated",fieldPath=".moveVolumes",message="only a gate can know that a volume's data is not needed: set gated, or remove moveVolumes"
type StatefulSetParameters struct {
	// Replicas is the number of members. Leave it out to let an autoscaler
	// scale the native StatefulSet, which then starts with one.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// ServiceName is the headless Service that gives the pods their DNS names.
	// Changing it replaces the pods one at a time.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$`
	// +optional
	ServiceName string `json:"serviceName,omitempty"`

	// Selector must match the template's labels. Changing it relabels the
	// running pods, which are then replaced if the template changed too.
	// +kubebuilder:validation:XValidation:rule="(has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions) && size(self.matchExpressions) > 0)",message="an empty selector matches every pod: set matchLabels to labels of the template"
	Selector metav1.LabelSelector `json:"selector"`

	// Template describes the pods.
	Template corev1.PodTemplateSpec `json:"template"`

	// VolumeClaimTemplates give each member its own volumes. Raise a storage
	// request to grow them. Templates can be added and removed, not renamed.
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.metadata.name == b.metadata.name))",message="give each claim template a name of its own"
	// +listType=atomic
	// +optional
	VolumeClaimTemplates []VolumeClaimTemplate `json:"volumeClaimTemplates,omitempty"`

	// SizeIsMinimum lets the volumes be larger than their templates ask. All claims of a
	// template then grow to the largest, or to the size that one has in its annotation
	// holdfast.dev/grow-to.
	// +optional
	SizeIsMinimum bool `json:"sizeIsMinimum,omitempty"`

	// MoveVolumes, in a gated set, accepts another storage class or a lower size. Each
	// member restarts on a new, empty volume once the gate has given up its old one.
	// +optional
	MoveVolumes bool `json:"moveVolumes,omitempty"`

	// RevisionHistoryLimit is how many unused ControllerRevisions are kept.
	// Kubernetes keeps 10 by default.
	// +optional
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`

	// MinReadySeconds is how long a pod must be ready before an ungated roll
	// goes on to the next.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MinReadySeconds int32 `json:"minReadySeconds,omitempty"`

	// Ordinals says how members are numbered.
	// +optional
	Ordinals *StatefulSetOrdinals `json:"ordinals,omitempty"`

	// PodManagementPolicy is OrderedReady to start each pod when the lower ones
	// are ready, or Parallel. Without it, a set that runs keeps its own. A new
	// one is OrderedReady, as in Kubernetes, or Parallel if it is gated.
	// +kubebuilder:validation:Enum="";OrderedReady;Parallel
	// +optional
	PodManagementPolicy appsv1.PodManagementPolicyType `json:"podManagementPolicy,omitempty"`

	// UpdateStrategy says how a new template reaches the pods.
	// +optional
	UpdateStrategy StatefulSetUpdateStrategy `json:"updateStrategy,omitzero"`

	// PersistentVolumeClaimRetentionPolicy says when claims are deleted.
	// +optional
	Retention ClaimRetention `json:"persistentVolumeClaimRetentionPolicy,omitzero"`

	// Partition keeps that many of the lowest members from being restarted for
	// a new template, so that the others can try it first. A member that dies
	// still comes back with the new template, and so does one that has not been
	// ready for five minutes.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Partition int32 `json:"partition,omitempty"`

	// Gated makes every restart and removal wait until another controller, the
	// gate, has released the pod.
	// +optional
	Gated bool `json:"gated,omitempty"`

	// Revision, where set, decides which pods are outdated: those that started
	// under another revision. Other changes to the template reach a pod when it
	// next restarts, or once it has not been ready for five minutes.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Revision string `json:"revision,omitempty"`

	// SkipChecks leaves out checks that are made before a working pod is
	// replaced. Skip Scheduling where an autoscaler adds the node that a new pod
	// needs, and References where a Secret appears only once a pod mounts it.
	// +kubebuilder:validation:MaxItems=4
	// +listType=set
	// +optional
	SkipChecks []PreflightCheck `json:"skipChecks,omitempty"`

	// Labels for the native StatefulSet.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations for the native StatefulSet.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// ReclaimPolicy says what deleting this resource does to the volumes.
	// Delete removes every claim made from its templates, also those kept from
	// a scale-down or from a template since removed.
	// +kubebuilder:default=Retain
	// +optional
	ReclaimPolicy ReclaimPolicy `json:"reclaimPolicy,omitempty"`

	// StaleVolumePolicy says what a scale-up does with a volume that an earlier
	// scale-down left behind. Ask leaves it to the gate, which finds the claim
	// annotated holdfast.dev/stale; with no gate the member does not start
	// until a person removes that annotation or the claim. Reuse starts the
	// member on the old data. Replace deletes the claim first, unless it was
	// left by a claim template that was removed: that is treated as under Ask.
	// +kubebuilder:default=Ask
	// +optional
	StaleVolumePolicy StaleVolumePolicy `json:"staleVolumePolicy,omitempty"`

	// DiscardEmptyDirs names the emptyDir volumes whose contents may be lost
	// when a claim template takes their place. A gated set does not need it.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=set
	// +optional
	DiscardEmptyDirs []string `json:"discardEmptyDirs,omitempty"`

	// Adopt takes over a StatefulSet of this name that Holdfast did not create.
	// +optional
	Adopt bool `json:"adopt,omitempty"`
}

// StatefulSetUpdateStrategy says how a new template reaches the pods.
// +kubebuilder:validation:XValidation:rule="!has(self.rollingUpdate) || !has(self.type) || self.type != 'OnDelete'",message="rollingUpdate has no effect under OnDelete: remove one"
type StatefulSetUpdateStrategy struct {
	// Type is RollingUpdate, the default, for the provider to replace the pods.
	// Under OnDelete each keeps its template until someone deletes it.
	// +kubebuilder:validation:Enum="";RollingUpdate;OnDelete
	// +optional
	Type appsv1.StatefulSetUpdateStrategyType `json:"type,omitempty"`

	// RollingUpdate bounds the roll.
	// +optional
	RollingUpdate StatefulSetRollingUpdate `json:"rollingUpdate,omitzero"`
}

// StatefulSetRollingUpdate bounds a roll.
type StatefulSetRollingUpdate struct {
	// Partition is the same as forProvider.partition. The higher of the two counts.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Partition int32 `json:"partition,omitempty"`

	// MaxUnavailable is how many members an ungated roll may have down at once:
	// a number, or a percentage that is rounded down. The least and the default is 1.
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 0 : self.matches('^(100|[0-9]{1,2})%$')",message="write a number, or a percentage such as 25%"
	// +optional
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
}

// ClaimRetention says when a set's claims are deleted. The default is never.
type ClaimRetention struct {
	// WhenDeleted, if Delete, does what reclaimPolicy: Delete does.
	// +kubebuilder:validation:Enum="";Retain;Delete
	// +optional
	WhenDeleted appsv1.PersistentVolumeClaimRetentionPolicyType `json:"whenDeleted,omitempty"`

	// WhenScaled, if Delete, deletes a member's claims once a scale-down has
	// removed its pod.
	// +kubebuilder:validation:Enum="";Retain;Delete
	// +optional
	WhenScaled appsv1.PersistentVolumeClaimRetentionPolicyType `json:"whenScaled,omitempty"`
}

// StatefulSetOrdinals says how members are numbered.
type StatefulSetOrdinals struct {
	// Start is the number of the first member.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000000
	// +optional
	Start int32 `json:"start,omitempty"`
}

// A VolumeClaimTemplate describes one volume of every member.
type VolumeClaimTemplate struct {
	// APIVersion is taken and not used, as by Kubernetes.
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`

	// Kind is taken and not used, as by Kubernetes.
	// +optional
	Kind string `json:"kind,omitempty"`

	// Status is what kubectl shows of a template. It is not used.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Status *runtime.RawExtension `json:"status,omitempty"`

	// Metadata names the volume and labels its claims.
	Metadata VolumeClaimMetadata `json:"metadata"`

	// Spec describes the claims.
	// +kubebuilder:validation:XValidation:rule="has(self.accessModes) && size(self.accessModes) > 0",message="set accessModes, such as [ReadWriteOnce]"
	// +kubebuilder:validation:XValidation:rule="has(self.resources) && has(self.resources.requests) && 'storage' in self.resources.requests",message="set resources.requests.storage to a size such as 500Mi or 10Gi"
	Spec corev1.PersistentVolumeClaimSpec `json:"spec"`
}

// VolumeClaimMetadata is the metadata of a claim template.
type VolumeClaimMetadata struct {
	// Name is what volumeMounts refer to. Claims are named
	// <name>-<statefulset>-<ordinal>.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// Namespace is taken and not used, as by Kubernetes.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// CreationTimestamp is what kubectl shows of a template. It is not used.
	// +optional
	CreationTimestamp *metav1.Time `json:"creationTimestamp,omitempty"`

	// Finalizers for new claims.
	// +listType=atomic
	// +optional
	Finalizers []string `json:"finalizers,omitempty"`

	// Labels for the claims.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations for the claims.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// StatefulSetObservation is the state of a native StatefulSet, its pods and
// its volumes.
type StatefulSetObservation struct {
	// Replicas is the number of pods, including those that are stopping.
	// +optional
	Replicas int32 `json:"replicas"`

	// ReadyReplicas is the number of ready pods.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`

	// UpdatedReplicas is the number of pods that are not outdated.
	// +optional
	UpdatedReplicas int32 `json:"updatedReplicas"`

	// DeferredReplicas is the number of pods that run the wanted revision with
	// an older template. A restart would pick up the new one.
	// +optional
	DeferredReplicas int32 `json:"deferredReplicas,omitempty"`

	// Revision is what every member runs: forProvider.revision where that is
	// set, and otherwise the name of the native ControllerRevision. It is empty
	// while a pod is outdated or missing.
	// +optional
	Revision string `json:"revision,omitempty"`

	// Volumes lists the claims, including those that no member uses now.
	// +listType=atomic
	// +optional
	Volumes []MemberVolume `json:"volumes,omitempty"`
}

// A MemberVolume is one claim of a StatefulSet.
type MemberVolume struct {
	// Name of the claim.
	Name string `json:"name"`

	// Template is the claim template that it was made from.
	Template string `json:"template"`

	// Ordinal of the member that it belongs to.
	Ordinal int32 `json:"ordinal"`

	// Retained is true when no member uses the claim now.
	// +optional
	Retained bool `json:"retained,omitempty"`

	// Stale is true when other members have run on without this volume and
	// nobody has vouched for its data since.
	// +optional
	Stale bool `json:"stale,omitempty"`

	VolumeObservation `json:",inline"`
}

// StatefulSetSpec is the desired state of a StatefulSet.
// +kubebuilder:validation:XValidation:rule="!has(self.writeConnectionSecretToRef)",message="a StatefulSet has no connection details: remove writeConnectionSecretToRef"
// +kubebuilder:validation:XValidation:rule="has(self.forProvider) || !('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)",message="write forProvider, or managementPolicies: [Observe]"
type StatefulSetSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider describes the native StatefulSet. A resource that only
	// observes needs none.
	// +optional
	ForProvider StatefulSetParameters `json:"forProvider,omitzero"`
}

// StatefulSetStatus is the observed state of a StatefulSet.
type StatefulSetStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is the state of the native StatefulSet.
	// +optional
	AtProvider StatefulSetObservation `json:"atProvider,omitempty"`
}

// A StatefulSet manages the native StatefulSet of the same name. It grows
// volumes, changes immutable fields and replaces pods one at a time.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,holdfast}
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="ACCEPTED",type=string,JSONPath=".status.conditions[?(@.type=='Accepted')].status"
// +kubebuilder:printcolumn:name="PODS",type=integer,JSONPath=".status.atProvider.replicas"
// +kubebuilder:printcolumn:name="PODS-READY",type=integer,JSONPath=".status.atProvider.readyReplicas"
// +kubebuilder:printcolumn:name="PROGRESS",type=string,JSONPath=".status.conditions[?(@.type=='Progressing')].reason"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type StatefulSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec StatefulSetSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status StatefulSetStatus `json:"status,omitempty"`
}

// StatefulSetList is a list of StatefulSets.
//
// +kubebuilder:object:root=true
type StatefulSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []StatefulSet `json:"items"`
}

func init() {
	builder.Register(&StatefulSet{}, &StatefulSetList{})
}
