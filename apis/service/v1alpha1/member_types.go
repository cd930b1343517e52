package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// MemberSpec holds the fields of a set of like members.
type MemberSpec struct {
	// Storage describes each member's volume.
	// +optional
	Storage Storage `json:"storage,omitzero"`

	// Resources of each member. The platform's defaults fill in what is left
	// out. A change restarts the members.
	// +optional
	Resources Resources `json:"resources,omitzero"`

	// Scheduling says where members run. By default no node gets a second member
	// while another has none, and they prefer different zones. A change restarts
	// the members.
	// +optional
	Scheduling Scheduling `json:"scheduling,omitzero"`
}

// Storage describes a member's volume.
type Storage struct {
	// Size of the volume, from 256Mi. It can be raised where the storage class
	// allows. Lowering it moves a database or an OpenSearch to smaller volumes, if the
	// data fits. If it is left out, existing volumes keep their size and new ones get
	// the platform's default.
	// +kubebuilder:validation:XValidation:rule=`type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$') && !quantity(self).isLessThan(quantity('256Mi'))`,message="write a size of at least 256Mi with the unit Mi, Gi or Ti, such as 500Mi or 10Gi"
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`

	// AutoGrow has the volumes grow before they fill. Size is then the least that they have.
	// +optional
	AutoGrow *AutoGrow `json:"autoGrow,omitempty"`

	// StorageClassName is the platform's by default, or else the cluster's. Changing it
	// moves a database or an OpenSearch to new volumes, one member at a time. For other
	// engines it is fixed once the volumes exist.
	// +optional
	StorageClassName ObjectName `json:"storageClassName,omitempty"`

	// ReclaimPolicy says what deleting the service does. Retain keeps the data and
	// the passwords, and a new service of the same name picks them up. Delete
	// leaves nothing.
	// +kubebuilder:default=Retain
	// +optional
	ReclaimPolicy managed.ReclaimPolicy `json:"reclaimPolicy,omitempty"`
}

// AutoGrow says how far volumes may grow by themselves.
type AutoGrow struct {
	// MaxSize is the most that a volume grows to. The platform's limit applies too.
	// +kubebuilder:validation:XValidation:rule=`type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$') && !quantity(self).isLessThan(quantity('256Mi'))`,message="write a size of at least 256Mi with the unit Mi, Gi or Ti, such as 500Mi or 10Gi"
	MaxSize resource.Quantity `json:"maxSize"`
}

// Resources are the compute resources of a member.
type Resources struct {
	// Requests are reserved for the member.
	// +optional
	Requests Amounts `json:"requests,omitzero"`

	// Limits are the most that it may use. A limit with no request is also the
	// request.
	// +optional
	Limits Amounts `json:"limits,omitzero"`
}

// Amounts are amounts of compute resources.
type Amounts struct {
	// CPU in cores, such as 2, 0.5 or 500m.
	// +optional
	CPU *resource.Quantity `json:"cpu,omitempty"`

	// Memory, such as 512Mi or 4Gi.
	// +kubebuilder:validation:XValidation:rule=`type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$') && !quantity(self).isLessThan(quantity('64Mi'))`,message="write an amount of at least 64Mi with the unit Mi or Gi, such as 512Mi or 4Gi"
	// +optional
	Memory *resource.Quantity `json:"memory,omitempty"`

	// EphemeralStorage is the node's disk for logs and temporary files.
	// +kubebuilder:validation:XValidation:rule=`type(self) == string && self.matches('^[0-9]{1,6}([.][0-9]{1,3})?([MGT]i?)$') && !quantity(self).isLessThan(quantity('64Mi'))`,message="write an amount of at least 64Mi with the unit Mi or Gi, such as 512Mi or 4Gi"
	// +optional
	EphemeralStorage *resource.Quantity `json:"ephemeral-storage,omitempty"`
}

// List returns the amounts that are set.
func (a Amounts) List() corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, q := range map[corev1.ResourceName]*resource.Quantity{
		corev1.ResourceCPU:              a.CPU,
		corev1.ResourceMemory:           a.Memory,
		corev1.ResourceEphemeralStorage: a.EphemeralStorage,
	} {
		if q != nil {
			list[name] = q.DeepCopy()
		}
	}
	return list
}

// Scheduling holds the fields of a pod that choose its node.
type Scheduling struct {
	// NodeSelector lists labels that a member's node must have.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Tolerations admit members to tainted nodes.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// Affinity is as in a pod. A podAntiAffinity replaces the preference for
	// different zones. An empty one also turns off the spread over nodes.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// TopologySpreadConstraints replace the preference for different zones. One
	// on kubernetes.io/hostname also replaces the spread over nodes. One with no
	// labelSelector counts these members.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// PriorityClassName names the members' PriorityClass.
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('system-')",message="the system- classes are for the cluster's own pods: name another PriorityClass"
	// +optional
	PriorityClassName ObjectName `json:"priorityClassName,omitempty"`
}
