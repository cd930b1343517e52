package wellknown

// DataVolume is the name under which a member's pod has the volume with its data.
const DataVolume = "data"

// What a gate writes on a member's PersistentVolumeClaim.
const (
	// AnnotationGrowTo asks a resource that has sizeIsMinimum for a larger size.
	AnnotationGrowTo = "holdfast.dev/grow-to"
	// AnnotationGivenUp lets the claim be deleted when its pod restarts for a move. Its
	// value is that pod's UID, so that it cannot outlive the decision.
	AnnotationGivenUp = "holdfast.dev/given-up"
)
