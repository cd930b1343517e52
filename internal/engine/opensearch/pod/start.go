package pod

// A Report is the init container's termination message, in JSON: what the
// volume held when the pod began.
type Report struct {
	// HasData is whether the volume holds a cluster's state or shards, or
	// something that cannot be read. A node that ran but never joined has none.
	HasData bool `json:"hasData"`
	// NodeID is the identity that the node will have, if it has run before.
	NodeID string `json:"nodeID,omitempty"`
	// Backup is what the place of that name holds, unless the volume has data.
	// Restore is what the other holds.
	Backup  *Listing `json:"backup,omitempty"`
	Restore *Listing `json:"restore,omitempty"`
	// Regions are the servers' answers, by BucketURL, where no region is given.
	Regions map[string]string `json:"regions,omitempty"`
}

// OrdersAnnotation is the pod annotation in which the provider writes Orders, as JSON.
const OrdersAnnotation = "holdfast.dev/start-orders"

// ReloadAnnotation is projected, as ReloadFile, beside each certificate. A node
// reads those well before it starts to watch them, and would miss a renewal in
// between. So the provider changes the annotation once the node listens, which
// makes the kubelet write all the files anew.
const (
	ReloadAnnotation = "holdfast.dev/reload-certificates"
	ReloadFile       = "reload"
)

// Orders let a node start. A node with no data waits for them. One with data
// waits a few seconds, and then starts in the zone that it remembers. They are
// read once at each start of the container.
type Orders struct {
	// Zone is that of the pod's Kubernetes node, if it has one.
	Zone string `json:"zone,omitempty"`
	// Bootstrap names the managers that form a new cluster. A node with data,
	// or one that is no manager, makes no use of it.
	Bootstrap []string `json:"bootstrap,omitempty"`
	// Launch is set while the cluster is restored. A node that started with one
	// restarts in its pod when that becomes another, and never once it is removed.
	Launch string `json:"launch,omitempty"`
}

// Every node has the attribute ZoneAttribute, for one without it would be given
// no shard. Where there are no zones, its value is NoZone.
const (
	ZoneAttribute = "zone"
	NoZone        = "none"
)

// Attributes by which the provider knows a node.
const (
	// AttributeMember is the pod's name. Excluding by it leaves the owner's exclusions by name alone.
	AttributeMember = "holdfast_member"
	// AttributePod is the pod's UID, which tells a node from its predecessor.
	AttributePod = "holdfast_pod"
	// AttributeLaunch is the Launch of the orders that it started by, if they had one.
	AttributeLaunch = "holdfast_launch"
)
