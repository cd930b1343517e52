package wellknown

// Reasons that the provider gives and the plugin acts on.
const (
	// Of Progressing, while a lost primary is replaced or started again.
	ReasonFailingOver = "FailingOver"
	ReasonResuming    = "Resuming"

	// Of BackupCurrent.
	ReasonBackupFailed  = "BackupFailed"
	ReasonDrillFailed   = "DrillFailed"
	ReasonSecretMissing = "SecretMissing"
)

// Reasons of Progressing that only a person can end.
const (
	// ReasonPaused says that spec.paused is set.
	ReasonPaused = "Paused"
	// ReasonHalted says that a rollout stopped because a member does not start.
	ReasonHalted = "Halted"
)

// ReasonStopped is the reason of Progressing and Degraded, both false, in a service that is stopped.
const ReasonStopped = "Stopped"

// ReasonWaitingForCluster is the reason of Progressing in a resource that can do
// nothing until its topology is ready.
const ReasonWaitingForCluster = "WaitingForCluster"

// Reasons of Accepted in a StatefulSet resource whose pods keep their old template.
const (
	// ReasonPodWouldNotStart says that a check failed before any pod was stopped. It is a
	// reason of Progressing too.
	ReasonPodWouldNotStart = "PodWouldNotStart"
	// ReasonRolledBack says that a new pod did not start, so the old template is back.
	ReasonRolledBack = "RolledBack"
)

// ReasonPodCannotStart is the reason of Degraded while Kubernetes reports that it
// cannot start a pod.
const ReasonPodCannotStart = "PodCannotStart"

// Reasons of a promotion.
const (
	// ReasonPromotionRefused is Progressing's, while the source may take writes.
	ReasonPromotionRefused = "PromotionRefused"
	// ReasonPromotedWithLoss is Degraded's, for a day.
	ReasonPromotedWithLoss = "PromotedWithLoss"
)
