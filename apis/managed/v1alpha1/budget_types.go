package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// PodDisruptionBudgetKind is the kind of a PodDisruptionBudget resource.
const PodDisruptionBudgetKind = "PodDisruptionBudget"

// PodDisruptionBudgetParameters describe a native budget. A gate closes it for
// the length of an operation with the annotation holdfast.dev/hold-closed on
// this resource, and leaves these fields alone.
// +kubebuilder:validation:XValidation:rule="has(self.minAvailable) != has(self.maxUnavailable) || (has(self.enabled) && !self.enabled && !has(self.minAvailable))",message="set exactly one of minAvailable and maxUnavailable"
type PodDisruptionBudgetParameters struct {
	// Enabled, when false, removes the native budget.
	// +kubebuilder:default=true
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// Selector picks the pods. An empty one picks all in the namespace.
	Selector metav1.LabelSelector `json:"selector"`

	// MinAvailable is how many pods, or what percentage, an eviction must
	// leave available.
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 0 : self.matches('^(100|[1-9]?[0-9])%$')",message="write a number without quotes, such as 2, or a percentage up to 100%"
	// +optional
	MinAvailable *intstr.IntOrString `json:"minAvailable,omitempty"`

	// MaxUnavailable is how many pods, or what percentage, may be unavailable
	// after an eviction.
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 0 : self.matches('^(100|[1-9]?[0-9])%$')",message="write a number without quotes, such as 1, or a percentage up to 100%"
	// +optional
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// UnhealthyPodEvictionPolicy says when a pod that is not ready may be
	// evicted. Under IfHealthyBudget, the default, a crash-looping pod can block
	// a drain. AlwaysAllow also evicts a pod that is still recovering its data.
	// +kubebuilder:validation:Enum=IfHealthyBudget;AlwaysAllow
	// +optional
	UnhealthyPodEvictionPolicy *policyv1.UnhealthyPodEvictionPolicyType `json:"unhealthyPodEvictionPolicy,omitempty"`

	// Labels for the native budget.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations for the native budget.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// Adopt takes over a budget of this name that Holdfast did not create.
	// +optional
	Adopt bool `json:"adopt,omitempty"`
}

// PodDisruptionBudgetObservation is the state of a native budget.
type PodDisruptionBudgetObservation struct {
	// ExpectedPods is how many pods the budget counts.
	// +optional
	ExpectedPods int32 `json:"expectedPods"`

	// DisruptionsAllowed is how many pods may be evicted now.
	// +optional
	DisruptionsAllowed int32 `json:"disruptionsAllowed"`

	// Closed is true while a gate holds the budget closed.
	// +optional
	Closed bool `json:"closed,omitempty"`
}

// PodDisruptionBudgetSpec is the desired state of a PodDisruptionBudget.
// +kubebuilder:validation:XValidation:rule="!has(self.writeConnectionSecretToRef)",message="a PodDisruptionBudget has no connection details: remove writeConnectionSecretToRef"
// +kubebuilder:validation:XValidation:rule="has(self.forProvider) || !('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)",message="write forProvider, or managementPolicies: [Observe]"
type PodDisruptionBudgetSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider describes the native budget. A resource that only
	// observes needs none.
	// +optional
	ForProvider PodDisruptionBudgetParameters `json:"forProvider,omitzero"`
}

// PodDisruptionBudgetStatus is the observed state of a PodDisruptionBudget.
type PodDisruptionBudgetStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is the state of the native budget.
	// +optional
	AtProvider PodDisruptionBudgetObservation `json:"atProvider,omitempty"`
}

// A PodDisruptionBudget manages the native budget of the same name, and warns
// of one that would block every drain.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,holdfast}
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="DEGRADED",type=string,JSONPath=".status.conditions[?(@.type=='Degraded')].status"
// +kubebuilder:printcolumn:name="ALLOWED",type=integer,JSONPath=".status.atProvider.disruptionsAllowed"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type PodDisruptionBudget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PodDisruptionBudgetSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status PodDisruptionBudgetStatus `json:"status,omitempty"`
}

// PodDisruptionBudgetList is a list of PodDisruptionBudgets.
//
// +kubebuilder:object:root=true
type PodDisruptionBudgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []PodDisruptionBudget `json:"items"`
}

func init() {
	builder.Register(&PodDisruptionBudget{}, &PodDisruptionBudgetList{})
}
