package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
)

// TopologyParameters are what every engine's topology is told.
type TopologyParameters struct {
	// Version is the exact engine version that the members are to run.
	// +kubebuilder:validation:Pattern=`^[0-9]{1,4}(\.[0-9]{1,4}){1,2}$`
	Version string `json:"version"`

	// Image is the image of that version. The record keeps it, so that the
	// cluster outlives its entry in the catalog.
	// +optional
	Image string `json:"image,omitempty"`

	// StatefulSets are the gated StatefulSet resources whose pods are members.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	StatefulSets []MemberSet `json:"statefulSets"`

	// Budget names the PodDisruptionBudget resource that is closed while the
	// topology takes a member down.
	// +optional
	Budget string `json:"budget,omitempty"`

	// Budgets name more of them, such as one for each StatefulSet.
	// +kubebuilder:validation:MaxItems=32
	// +listType=set
	// +optional
	Budgets []string `json:"budgets,omitempty"`

	// ReplaceAfter is how long a member's node may be down before the member is
	// rebuilt on another. Without it none is, nor is one that has the only copy of anything.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}[hms]){1,3}$`
	// +optional
	ReplaceAfter *metav1.Duration `json:"replaceAfter,omitempty"`

	// Paused stops all automation. The cluster is still observed.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// Stopped has the members shut down, and their pods removed.
	// +optional
	Stopped bool `json:"stopped,omitempty"`

	// Tokens are the actions that have been asked for.
	// +optional
	Tokens map[wellknown.Action]Token `json:"tokens,omitempty"`

	// ReclaimPolicy says whether the record outlives this resource.
	// +kubebuilder:validation:Enum=Retain;Delete
	// +kubebuilder:default=Retain
	// +optional
	ReclaimPolicy ReclaimPolicy `json:"reclaimPolicy,omitempty"`

	// Labels are put on the record and the Services.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations are put on the record and the Services.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// A MemberSet is one StatefulSet resource of a cluster.
type MemberSet struct {
	// Name of the StatefulSet resource.
	Name string `json:"name"`

	// Replicas is the number of members that it is to end with.
	// +kubebuilder:validation:Minimum=0
	Replicas int32 `json:"replicas"`

	// Revision is the revision that its pods are to end on.
	// +optional
	Revision string `json:"revision,omitempty"`

	// Temporary is how many of the highest members are there only while the others
	// move to new volumes. Their own volumes are deleted when they have left.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Temporary int32 `json:"temporary,omitempty"`

	// MaxVolumeSize has the volumes named data grow before they fill, up to this size.
	// Their resource must have sizeIsMinimum.
	// +optional
	MaxVolumeSize *resource.Quantity `json:"maxVolumeSize,omitempty"`

	// SmallerVolumeSize asks whether the data fits in volumes of this size. The answer
	// is in status.atProvider.fitsIn, or else a refusal.
	// +optional
	SmallerVolumeSize *resource.Quantity `json:"smallerVolumeSize,omitempty"`
}

// A StopPhase is where a cluster is between a stop and the next start.
type StopPhase string

// The phases. A cluster that runs has none.
const (
	Stopping StopPhase = "Stopping"
	Stopped  StopPhase = "Stopped"
	Starting StopPhase = "Starting"
)

// A Token asks for an action once.
type Token struct {
	// Value is any string that the action has not had last.
	Value string `json:"value"`

	// Arguments of the action, such as "to" for a switchover.
	// +optional
	Arguments map[string]string `json:"arguments,omitempty"`
}

// A RoleService is a Service whose endpoints depend on the members' roles.
type RoleService struct {
	// Name of the Service.
	Name string `json:"name"`

	// Type of the Service.
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	// +kubebuilder:default=ClusterIP
	// +optional
	Type corev1.ServiceType `json:"type,omitempty"`

	// Port that clients connect to.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`

	// ExternalTrafficPolicy of a NodePort or a LoadBalancer. Without it, that
	// field and loadBalancerSourceRanges stay as they are on the Service.
	// +kubebuilder:validation:Enum=Cluster;Local
	// +optional
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`

	// LoadBalancerSourceRanges are the clients that a LoadBalancer admits. With
	// none, it admits all.
	// +listType=atomic
	// +optional
	LoadBalancerSourceRanges []string `json:"loadBalancerSourceRanges,omitempty"`

	// Annotations are put on this Service alone.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// TopologyObservation is what every engine's topology reports.
type TopologyObservation struct {
	// Version is the engine version that all members run. It is empty while
	// they differ or none is known.
	// +optional
	Version string `json:"version,omitempty"`

	// ReadyMembers counts the members that do their job.
	// +optional
	ReadyMembers int32 `json:"readyMembers"`

	// Members are the cluster's members.
	// +listType=atomic
	// +optional
	Members []Member `json:"members,omitempty"`

	// StopPhase is Stopping, Stopped or Starting, and absent while the cluster runs.
	// +optional
	StopPhase StopPhase `json:"stopPhase,omitempty"`

	// FitsIn has, by StatefulSet, each smallerVolumeSize that the data fits in.
	// +optional
	FitsIn map[string]resource.Quantity `json:"fitsIn,omitempty"`

	// Moving says that an old volume is kept until its successor is proved.
	// +optional
	Moving bool `json:"moving,omitempty"`

	// Handled is the last token of each action that is finished with.
	// +optional
	Handled map[wellknown.Action]string `json:"handled,omitempty"`

	// Recorded is the part of the cluster's record that seldom changes. It is a
	// copy, which spares Crossplane a watch on the record, and may be behind.
	// +optional
	Recorded *Recorded `json:"recorded,omitempty"`
}

// AddMember lists a member, and counts it if it is ready.
func (o *TopologyObservation) AddMember(m Member) {
	o.Members = append(o.Members, m)
	if m.Ready {
		o.ReadyMembers++
	}
}

// Recorded is what a cluster's record says of its data.
type Recorded struct {
	// Version is the newest engine version that may have touched the data.
	// +optional
	Version string `json:"version,omitempty"`

	// Image is the image that had that version.
	// +optional
	Image string `json:"image,omitempty"`

	// Replicas is the size of each StatefulSet.
	// +optional
	Replicas map[string]int32 `json:"replicas,omitempty"`

	// HasData says that the engine has state of its own.
	// +optional
	HasData bool `json:"hasData,omitempty"`
}

// A Member is one pod of a cluster.
type Member struct {
	// Name of the pod.
	Name string `json:"name"`

	// Role that it has in the engine's own terms, if any.
	// +optional
	Role string `json:"role,omitempty"`

	// Ready says that it does the job of its role.
	Ready bool `json:"ready"`
}
