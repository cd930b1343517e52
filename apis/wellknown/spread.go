package wellknown

// ReasonSharedNode is the reason of Degraded while members share a node that must not be lost.
const ReasonSharedNode = "SharedNode"

// LabelUncounted hides a pod from the rule that spreads members over nodes. The
// provider sets it only while the rule keeps a member from its own volume.
const LabelUncounted = "holdfast.dev/uncounted"

// ReasonNodeLost is the reason of Degraded while a member's node is down.
const ReasonNodeLost = "NodeLost"
