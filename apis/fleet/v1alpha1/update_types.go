package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	// MaxTargets keeps the plan well inside what one object can store.
	MaxTargets = 2000
	// MaxChangeBytes bounds Change.Spec, as JSON.
	MaxChangeBytes = 16 << 10
	// FieldManager owns the fields that FleetUpdates have written.
	FieldManager = "holdfast-fleet"
	// AnnotationResume is a token: any new string resumes a halted FleetUpdate.
	AnnotationResume = "holdfast.dev/resume"
)

// A FleetUpdate moves one change across many claims and composite resources, in
// stages. It starts nothing while a target that has the change is ill.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=holdfast
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Stage",type=string,JSONPath=`.status.stage`
// +kubebuilder:printcolumn:name="Targets",type=integer,JSONPath=`.status.counts.total`
// +kubebuilder:printcolumn:name="Updated",type=integer,JSONPath=`.status.counts.updated`
// +kubebuilder:printcolumn:name="Pinned",type=integer,JSONPath=`.status.counts.pinned`
// +kubebuilder:printcolumn:name="Failed",type=integer,JSONPath=`.status.counts.failed`
// +kubebuilder:printcolumn:name="Waiting",type=string,JSONPath=`.status.waitingFor`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Plan",type=string,JSONPath=`.status.planHash`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].message`,priority=1
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.startTime) || self.spec.targets == oldSelf.spec.targets && self.spec.change == oldSelf.spec.change && self.spec.stages == oldSelf.spec.stages",message="targets, change and stages are frozen once the update has started: abort it, and write another"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.startTime) || self.spec.state != 'Plan'",message="this update has started: write state: Pause to hold it"
type FleetUpdate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what to change, where, and in what order.
	Spec FleetUpdateSpec `json:"spec"`

	// Status holds the plan, and how far it has come.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status FleetUpdateStatus `json:"status,omitzero"`
}

// A FleetUpdateList is a list of FleetUpdates.
// +kubebuilder:object:root=true
type FleetUpdateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []FleetUpdate `json:"items"`
}

// A State is what the author wants of an update.
// +kubebuilder:validation:Enum=Plan;Run;Pause;Abort
type State string

// States.
const (
	StatePlan  State = "Plan"
	StateRun   State = "Run"
	StatePause State = "Pause"
	StateAbort State = "Abort"
)

// FleetUpdateSpec is a change and the way to roll it out. Once the update has
// started, only state and skip may be edited.
type FleetUpdateSpec struct {
	// State is Plan to stop after planning, Run, Pause to start no more targets
	// for now, or Abort to end the update where it is.
	// +kubebuilder:default=Run
	// +kubebuilder:validation:XValidation:rule="oldSelf != 'Abort' || self == 'Abort'",message="Abort is final: write another FleetUpdate"
	// +optional
	State State `json:"state,omitempty"`

	// Targets picks the claims and composite resources.
	Targets Targets `json:"targets"`

	// Change is what is done to each.
	Change Change `json:"change"`

	// Stages run in order. A target belongs to the first one that selects it,
	// and each target must have one.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.name == b.name))",message="give each stage a name of its own"
	// +listType=atomic
	Stages []Stage `json:"stages"`

	// Skip names targets as status does, such as MariaDBClaim/team-a/orders. The
	// update neither writes to them nor waits for them from then on.
	// +kubebuilder:validation:MaxItems=200
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^[^/ ]+(/[^/ ]+){1,2}$')",message="write kind/namespace/name, such as MariaDBClaim/team-a/orders"
	// +listType=set
	// +optional
	Skip []string `json:"skip,omitempty"`
}

// Targets are the objects that an update is for.
type Targets struct {
	// Kinds are Holdfast's, such as MariaDBClaim, or your own with their group,
	// such as Website.example.org. Where the plural is more than an added s,
	// write that, as in proxies.example.org.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:items:MaxLength=128
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^[A-Za-z][A-Za-z0-9]*([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')",message="write a kind, such as MariaDBClaim or Website.example.org, with no version"
	// +listType=set
	Kinds []string `json:"kinds"`

	Selection `json:",inline"`

	// AllowUnhealthy also changes targets that are ill, as an update that mends
	// them must. Otherwise an ill target is waited for.
	// +optional
	AllowUnhealthy bool `json:"allowUnhealthy,omitempty"`
}

// A Selection picks targets by their labels and their namespaces' labels.
type Selection struct {
	// Selector picks by the target's labels. The default is every target.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// NamespaceSelector picks by the labels of the target's namespace. The
	// default is every namespace.
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
}

// A Change is written to a target as a whole, or not at all.
// +kubebuilder:validation:XValidation:rule="has(self.spec) || has(self.unset) || has(self.compositionRevisions) || has(self.restart) && self.restart",message="set at least one of spec, unset, compositionRevisions and restart"
type Change struct {
	// Spec holds the fields to set, as they stand in a target's spec, in at most
	// 16 KiB. What earlier updates have set stays.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Spec *runtime.RawExtension `json:"spec,omitempty"`

	// Unset takes back fields of the spec that earlier updates have set, such as
	// exactVersion, config.max_connections, config[a.key.with.dots] or env[TZ].
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=256
	// +listType=set
	// +optional
	Unset []string `json:"unset,omitempty"`

	// CompositionRevisions names at most one revision of each Composition. A
	// target moves to the one of its own, if its update policy is Manual.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +listType=set
	// +optional
	CompositionRevisions []string `json:"compositionRevisions,omitempty"`

	// Restart restarts each target's members.
	// +optional
	Restart bool `json:"restart,omitempty"`
}

// An Order says how the soak and the approval after a stage follow each other.
// +kubebuilder:validation:Enum=Any;SoakFirst;ApprovalFirst
type Order string

// Orders.
const (
	OrderAny           Order = "Any"
	OrderSoakFirst     Order = "SoakFirst"
	OrderApprovalFirst Order = "ApprovalFirst"
)

// A Stage is a group of targets, with the gates before and after it.
// +kubebuilder:validation:XValidation:rule="!has(self.order) || has(self.soak) && has(self.approvalAfter) && self.approvalAfter",message="order has no effect without both soak and approvalAfter"
// +kubebuilder:validation:XValidation:rule="!has(self.maxConcurrency) || (type(self.maxConcurrency) == int ? self.maxConcurrency >= 1 : self.maxConcurrency.endsWith('%'))",fieldPath=".maxConcurrency",message="write a number without quotes, such as 2, or a percentage from 1% to 100%"
type Stage struct {
	// The rule for maxConcurrency is on the stage. On the field, Kubernetes before 1.34 finds it too costly.

	// Name of the stage.
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	Selection `json:",inline"`

	// AllowEmpty lets the stage have no target that takes the change. Otherwise
	// a mistyped selector would pass for a healthy canary.
	// +optional
	AllowEmpty bool `json:"allowEmpty,omitempty"`

	// MaxConcurrency is how many targets may be changing at once, or what
	// percentage of the stage, rounded down to no less than 1. The default is 1.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:Pattern=`^(100|[1-9][0-9]?)%$`
	// +optional
	MaxConcurrency *intstr.IntOrString `json:"maxConcurrency,omitempty"`

	// Timeout is how long a target may take to go live with the change, or be
	// ill afterwards, before the update halts. The default is 30m.
	// +optional
	Timeout *Duration `json:"timeout,omitempty"`

	// Approval makes the stage wait for a FleetApproval before it starts.
	// +optional
	Approval bool `json:"approval,omitempty"`

	// Window is when the stage may start targets. One that has started finishes.
	// +optional
	Window *Window `json:"window,omitempty"`

	// Soak is how long all of the stage's targets must be healthy with the
	// change, without a break, before the stage is over.
	// +optional
	Soak *Duration `json:"soak,omitempty"`

	// ApprovalAfter makes the stage wait for a FleetApproval once its targets
	// have the change.
	// +optional
	ApprovalAfter bool `json:"approvalAfter,omitempty"`

	// Order is SoakFirst to take that approval only after the soak, or
	// ApprovalFirst to count the soak from it. By default either may come first.
	// +optional
	Order Order `json:"order,omitempty"`
}

// A Duration is written in hours, minutes and seconds, such as 1h30m.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,5}([.][0-9]{1,3})?[hms]){1,3}$') && duration(self) >= duration('1s')",message="write a duration of at least 1s in hours, minutes or seconds, such as 90m, or 48h for two days"
type Duration string

// A Window is a time that recurs.
type Window struct {
	// Schedule is when it opens, as the five fields of cron.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="self.matches('^ *[-0-9A-Za-z*?,/]+( +[-0-9A-Za-z*?,/]+){4} *$')",message="write the five fields of cron, such as 0 2 * * TUE, and the zone in timeZone"
	Schedule string `json:"schedule"`

	// Duration is how long it stays open, whatever the clocks do meanwhile.
	Duration Duration `json:"duration"`

	// TimeZone is an IANA name, such as Europe/Berlin. The default is UTC.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self != 'Local'",message="write an IANA name, such as Europe/Berlin"
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
}
