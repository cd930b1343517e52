package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PersistentVolumeClaimKind is the kind of a PersistentVolumeClaim resource.
const PersistentVolumeClaimKind = "PersistentVolumeClaim"

// A ReclaimPolicy says what deleting a resource does to the data it holds.
// +kubebuilder:validation:Enum=Retain;Delete
type ReclaimPolicy string

// The reclaim policies.
const (
	ReclaimRetain ReclaimPolicy = "Retain"
	ReclaimDelete ReclaimPolicy = "Delete"
)

// A VolumeState says where a claim is in its life.
type VolumeState string

// The states of a claim.
const (
	// VolumePending has no volume yet.
	VolumePending VolumeState = "Pending"
	// VolumeReady is bound, and its capacity covers its request.
	VolumeReady VolumeState = "Ready"
	// VolumeGrowing waits for the storage driver.
	VolumeGrowing VolumeState = "Growing"
	// VolumeAwaitingNode has grown, and waits for a node to grow its file system.
	VolumeAwaitingNode VolumeState = "AwaitingNode"
	// VolumeGrowthFailed has a request that the storage driver could not meet.
	VolumeGrowthFailed VolumeState = "GrowthFailed"
	// VolumeLost has lost its PersistentVolume.
	VolumeLost VolumeState = "Lost"
	// VolumeDeleting is being deleted.
	VolumeDeleting VolumeState = "Deleting"
)

// VolumeObservation is the state of one claim.
type VolumeObservation struct {
	// Requested is the size that the claim asks for.
	// +optional
	Requested *resource.Quantity `json:"requested,omitempty"`

	// Capacity is the size that the volume has.
	// +optional
	Capacity *resource.Quantity `json:"capacity,omitempty"`

	// StorageClassName is the claim's class.
	// +optional
	StorageClassName string `json:"storageClassName,omitempty"`

	// State is Pending, Ready, Growing, AwaitingNode, GrowthFailed, Lost or
	// Deleting.
	// +optional
	State VolumeState `json:"state,omitempty"`

	// Message is what the storage driver says about a failure.
	// +optional
	Message string `json:"message,omitempty"`
}

// PersistentVolumeClaimParameters describe a claim that stands alone.
// +kubebuilder:validation:XValidation:rule="has(self.accessModes) && size(self.accessModes) > 0",message="set accessModes, such as [ReadWriteOnce]"
// +kubebuilder:validation:XValidation:rule="has(self.resources) && has(self.resources.requests) && 'storage' in self.resources.requests && (type(self.resources.requests['storage']) == int ? self.resources.requests['storage'] >= 1000000 : (isQuantity(self.resources.requests['storage']) && quantity(self.resources.requests['storage']).compareTo(quantity('1M')) >= 0))",message="set resources.requests.storage to a size such as 500Mi or 10Gi"
type PersistentVolumeClaimParameters struct {
	corev1.PersistentVolumeClaimSpec `json:",inline"`

	// SizeIsMinimum lets the volume be larger than the spec asks. It then also grows to
	// the size in the claim's annotation holdfast.dev/grow-to.
	// +optional
	SizeIsMinimum bool `json:"sizeIsMinimum,omitempty"`

	// Labels for the native claim.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations for the native claim.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// ReclaimPolicy says what deleting this resource does to the claim. Delete
	// waits until no pod uses it.
	// +kubebuilder:default=Retain
	// +optional
	ReclaimPolicy ReclaimPolicy `json:"reclaimPolicy,omitempty"`

	// Adopt takes over a claim of this name that nothing else manages.
	// +optional
	Adopt bool `json:"adopt,omitempty"`
}

// PersistentVolumeClaimObservation is the state of a native claim.
type PersistentVolumeClaimObservation struct {
	VolumeObservation `json:",inline"`

	// VolumeName is the PersistentVolume that the claim is bound to.
	// +optional
	VolumeName string `json:"volumeName,omitempty"`
}

// PersistentVolumeClaimSpec is the desired state of a PersistentVolumeClaim.
// +kubebuilder:validation:XValidation:rule="!has(self.writeConnectionSecretToRef)",message="a PersistentVolumeClaim has no connection details: remove writeConnectionSecretToRef"
// +kubebuilder:validation:XValidation:rule="has(self.forProvider) || !('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)",message="write forProvider, or managementPolicies: [Observe]"
type PersistentVolumeClaimSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider describes the native claim. A resource that only
	// observes needs none.
	// +optional
	ForProvider PersistentVolumeClaimParameters `json:"forProvider,omitzero"`
}

// PersistentVolumeClaimStatus is the observed state of a PersistentVolumeClaim.
type PersistentVolumeClaimStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is the state of the native claim.
	// +optional
	AtProvider PersistentVolumeClaimObservation `json:"atProvider,omitempty"`
}

// A PersistentVolumeClaim manages the native claim of the same name. The
// volumes of a StatefulSet's members belong to the StatefulSet resource.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,holdfast}
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="ACCEPTED",type=string,JSONPath=".status.conditions[?(@.type=='Accepted')].status"
// +kubebuilder:printcolumn:name="STATE",type=string,JSONPath=".status.atProvider.state"
// +kubebuilder:printcolumn:name="CAPACITY",type=string,JSONPath=".status.atProvider.capacity"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type PersistentVolumeClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PersistentVolumeClaimSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status PersistentVolumeClaimStatus `json:"status,omitempty"`
}

// PersistentVolumeClaimList is a list of PersistentVolumeClaims.
//
// +kubebuilder:object:root=true
type PersistentVolumeClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []PersistentVolumeClaim `json:"items"`
}

func init() {
	builder.Register(&PersistentVolumeClaim{}, &PersistentVolumeClaimList{})
}
