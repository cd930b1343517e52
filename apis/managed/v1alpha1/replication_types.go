package v1alpha1

// ReplicationObservation is what a database with one primary and its replicas shows.
type ReplicationObservation struct {
	// Primary names the pod that takes writes.
	// +optional
	Primary string `json:"primary,omitempty"`

	// Epoch rises whenever the primary is replaced or restarted.
	// +optional
	Epoch int64 `json:"epoch,omitempty"`

	// Unreachable names the members that Degraded reports as not answering.
	// +listType=set
	// +optional
	Unreachable []string `json:"unreachable,omitempty"`
}
