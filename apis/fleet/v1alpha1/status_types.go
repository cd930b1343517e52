package v1alpha1

import (
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A Phase sums up an update.
type Phase string

// Phases.
const (
	PhaseRefused   Phase = "Refused"
	PhasePlanned   Phase = "Planned"
	PhaseRunning   Phase = "Running"
	PhasePaused    Phase = "Paused"
	PhaseHalted    Phase = "Halted"
	PhaseSucceeded Phase = "Succeeded"
	PhaseRejected  Phase = "Rejected"
	PhaseAborted   Phase = "Aborted"
)

// Final reports whether an update has ended, and holds no target.
func (p Phase) Final() bool { return p == PhaseSucceeded || p == PhaseRejected || p == PhaseAborted }

// FleetUpdateStatus is the plan and its progress. Only the provider writes it.
type FleetUpdateStatus struct {
	// ObservedGeneration is the generation that this status speaks of.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Phase is Refused, Planned, Running, Paused or Halted, or one that is
	// final: Succeeded, Rejected or Aborted.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// Stage is the first one that is not over.
	// +optional
	Stage string `json:"stage,omitempty"`

	// WaitingFor says in a few words what the condition Progressing says in full.
	// +optional
	WaitingFor string `json:"waitingFor,omitempty"`

	// Counts are those of all stages.
	// +optional
	Counts Counts `json:"counts,omitzero"`

	// Conditions are Accepted, Progressing, Degraded and Ready, and for kstatus
	// Reconciling and Stalled.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// PlanHash covers this object's UID, the change, the stages and the targets.
	// An approval names it.
	// +optional
	PlanHash string `json:"planHash,omitempty"`

	// SpecHash covers the spec that was planned, without its state.
	// +optional
	SpecHash string `json:"specHash,omitempty"`

	// CompositionRevisions has the change's revision for each Composition.
	// +optional
	CompositionRevisions map[string]string `json:"compositionRevisions,omitempty"`

	// AwaitedApproval is the one approval that would count now.
	// +optional
	AwaitedApproval *Gate `json:"awaitedApproval,omitempty"`

	// Approvals are those that were accepted. Nothing takes one back.
	// +listType=atomic
	// +optional
	Approvals []AcceptedApproval `json:"approvals,omitempty"`

	// Halt says why nothing is started until the update is resumed.
	// +optional
	Halt *Halt `json:"halt,omitempty"`

	// Resumed is the last token seen in the annotation holdfast.dev/resume.
	// +optional
	Resumed string `json:"resumed,omitempty"`

	// Drift is how the fleet has come to differ from the plan, which stands.
	// +optional
	Drift Drift `json:"drift,omitzero"`

	// StartTime is when the update took hold of its targets.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`

	// EndTime is when it let go of them.
	// +optional
	EndTime *metav1.Time `json:"endTime,omitempty"`

	// Stages are the plan, in the order of the spec's.
	// +listType=atomic
	// +optional
	Stages []StageStatus `json:"stages,omitempty"`
}

// Counts say how many targets are in each state.
type Counts struct {
	// Total is all that were planned.
	Total int32 `json:"total"`
	// Pending have yet to be changed.
	Pending int32 `json:"pending"`
	// Updating are on their way.
	Updating int32 `json:"updating"`
	// Updated are live with the change.
	Updated int32 `json:"updated"`
	// Pinned are left untouched, for their owners have decided otherwise.
	Pinned int32 `json:"pinned"`
	// Failed have halted the update.
	Failed int32 `json:"failed"`
	// Skipped are named in the spec's skip.
	Skipped int32 `json:"skipped"`
	// Gone were deleted after planning.
	Gone int32 `json:"gone"`
}

// An AcceptedApproval is a copy of a FleetApproval that counted.
type AcceptedApproval struct {
	Gate `json:",inline"`

	// Name of the FleetApproval.
	Name string `json:"name"`
	// UID of the FleetApproval.
	UID types.UID `json:"uid"`
	// Approver is who gave it.
	Approver string `json:"approver"`
	// Decision is Approve or Reject.
	Decision Decision `json:"decision"`
	// Time is when it was accepted.
	Time metav1.Time `json:"time"`
}

// A Halt is the first failure.
type Halt struct {
	// Reason is TargetFailed or NothingUpdated.
	Reason string `json:"reason"`
	// Message names the target or the stage.
	Message string `json:"message"`
}

// Drift is what has changed since planning, besides targets that are gone.
type Drift struct {
	// Appeared is how many objects would be targets now, and are not in the plan.
	// +optional
	Appeared int32 `json:"appeared,omitempty"`
	// Relabelled is how many targets would be in another stage now, or in none.
	// +optional
	Relabelled int32 `json:"relabelled,omitempty"`
	// Notes name the first 20 of both, and entries of skip that name no target.
	// +listType=atomic
	// +optional
	Notes []string `json:"notes,omitempty"`
}

// StageStatus is one stage of the plan.
type StageStatus struct {
	// Name of the stage.
	Name string `json:"name"`

	// Counts are those of its targets.
	// +optional
	Counts Counts `json:"counts,omitzero"`

	// StartTime is when the gates before it first let it through.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`

	// HealthySince is when its soak began. A break in health resets it.
	// +optional
	HealthySince *metav1.Time `json:"healthySince,omitempty"`

	// EndTime is when the gates after it were passed.
	// +optional
	EndTime *metav1.Time `json:"endTime,omitempty"`

	// Waived says that a person resumed the update though no target of this
	// stage had taken the change.
	// +optional
	Waived bool `json:"waived,omitempty"`

	// Targets are in the order in which they are changed.
	// +listType=atomic
	// +optional
	Targets []Target `json:"targets,omitempty"`
}

// A TargetState is how far one target has come.
type TargetState string

// States of a target.
const (
	TargetPending TargetState = "Pending"
	// TargetStarting may or may not have been written.
	TargetStarting TargetState = "Starting"
	TargetUpdating TargetState = "Updating"
	TargetUpdated  TargetState = "Updated"
	TargetPinned   TargetState = "Pinned"
	TargetFailed   TargetState = "Failed"
	TargetSkipped  TargetState = "Skipped"
	TargetGone     TargetState = "Gone"
)

// A Target is one object in the plan.
type Target struct {
	// Kind is as the spec writes it.
	Kind string `json:"kind"`
	// Namespace is empty for a cluster-scoped kind.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name of the object.
	Name string `json:"name"`
	// UID of the object. Another of the same name is no target.
	UID types.UID `json:"uid"`

	// State is Pending, Starting, Updating, Updated, Pinned, Failed, Skipped or Gone.
	State TargetState `json:"state"`
	// Message says why it is Pinned, Skipped or Failed.
	// +optional
	Message string `json:"message,omitempty"`
	// Previous has the values that the change replaces, cut off at 64 bytes.
	// +optional
	Previous string `json:"previous,omitempty"`
	// Since is when its timeout began to run: at the write, or as it fell ill.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`
	// Generation is the first that has the change.
	// +optional
	Generation int64 `json:"generation,omitempty"`
	// Remains is a hash of the defaults that took the place of what was unset.
	// +optional
	Remains string `json:"remains,omitempty"`
}

// Ref names the target, as messages and the spec's skip do.
func (t Target) Ref() string { return path.Join(t.Kind, t.Namespace, t.Name) }
