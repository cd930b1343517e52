package pod

const (
	// AttributeHost is the Kubernetes node, by which the provider keeps a shard's
	// copies apart. No node has it if the owner's settings choose the awareness.
	AttributeHost = "holdfast_host"
	// HostEnv is the variable from which OpenSearch reads it.
	HostEnv = "HOLDFAST_HOST"
	// SettingAwareness lists the attributes over whose values copies are spread.
	SettingAwareness = "cluster.routing.allocation.awareness.attributes"
)
