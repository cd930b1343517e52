package wellknown

// The disruption handshake, as annotations on a pod. The value of the first
// three is the action: "restart" or "remove".
const (
	// AnnotationMarked says that the StatefulSet resource wants the pod gone.
	AnnotationMarked = "holdfast.dev/marked"
	// AnnotationReleased is the gate's consent. It counts only while it names
	// the marked action.
	AnnotationReleased = "holdfast.dev/released"
	// AnnotationTaken says that the pod will go, whatever happens next.
	AnnotationTaken = "holdfast.dev/taken"
	// AnnotationMarkedReason says why the pod is marked.
	AnnotationMarkedReason = "holdfast.dev/marked-reason"
)

// What a gate, or a person, writes on a managed resource.
const (
	// AnnotationHoldStopped, on a StatefulSet resource, stops all its pods at
	// once until it is removed. Its value is a reason to show to users.
	AnnotationHoldStopped = "holdfast.dev/hold-stopped"
	// AnnotationHalted, on a StatefulSet resource, names a revision with which a
	// member does not start. While that is the spec's, no pod is restarted and
	// any that is replaced gets the last good template.
	AnnotationHalted = "holdfast.dev/halted"
	// AnnotationReleasedAbsent, on a StatefulSet resource, releases for removal
	// the members that have no pod to annotate. Its value is their pod names,
	// separated by commas.
	AnnotationReleasedAbsent = "holdfast.dev/released-absent"
	// AnnotationHoldClosed, on a PodDisruptionBudget resource, makes the budget
	// allow no eviction until it is removed. Its value is a reason to show to
	// users. The native budget carries it too, once it is closed.
	AnnotationHoldClosed = "holdfast.dev/hold-closed"
)

// HoldServiceStopped is the value of AnnotationHoldStopped for spec.stopped.
const HoldServiceStopped = "the service is stopped"

// AnnotationCannotStart is set by a gate on a pod whose engine fails at startup, when
// the pod's status does not show that. Its value is the cause.
const AnnotationCannotStart = "holdfast.dev/cannot-start"

// AnnotationSkipChecks lists, on a claim or an instance, the checks to leave out
// before a member is replaced, separated by commas.
const AnnotationSkipChecks = "holdfast.dev/skip-checks"

// AnnotationStale is on a claim whose member or template was removed while
// others ran on. Whoever knows that the data may be served again removes it.
const AnnotationStale = "holdfast.dev/stale"

// AnnotationRevision is the forProvider.revision that a pod runs.
const AnnotationRevision = "holdfast.dev/revision"

// LabelStatefulSet names the StatefulSet that a pod or a claim belongs to.
const LabelStatefulSet = "holdfast.dev/statefulset"
