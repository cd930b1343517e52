package wellknown

// Condition types that Holdfast adds to Crossplane's Ready and Synced.
const (
	// ConditionProgressing says what is under way, what it waits for and what
	// a person can do.
	ConditionProgressing = "Progressing"
	// ConditionDegraded says that a promise is at risk.
	ConditionDegraded = "Degraded"
	// ConditionAccepted is False while a part of the spec is refused. The
	// refused part keeps its running value and the rest goes through.
	ConditionAccepted = "Accepted"
)

// Condition types for kstatus, which Flux and other tools use to wait for a change.
// They cannot use Ready, which stays true during a rollout or a refusal.
const (
	// ConditionReconciling says that the spec is being applied.
	ConditionReconciling = "Reconciling"
	// ConditionStalled says that the spec cannot be applied until a person acts.
	ConditionStalled = "Stalled"
)
