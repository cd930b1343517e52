package fabric

import (
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
)

// operations says how far the operations port can be reached. Its /logspec is
// open to every holder of a certificate from the TLS CA.
type operations struct {
	// routed says that expose leads to it.
	routed bool
	// ownService says that it has a ClusterIP Service, because the peer's Service is external.
	ownService bool
	// private says that the NetworkPolicy keeps it closed to the peer's outside clients.
	private bool
}

func resolveOperations(c *service.Cluster, spec v1alpha1.FabricPeerSpec) operations {
	exposed := spec.Expose != nil
	routes := func(byDefault bool) bool { return exposed && ptr.Deref(spec.Expose.Operations, byDefault) }

	if spec.PublishOperations == nil && c.HasLegacy(service.LegacyOperations) {
		admitsEveryPod := exposed && !c.ListsClients()
		if c.External() || routes(true) || admitsEveryPod {
			c.KeepLegacy(service.LegacyOperations, "The operations port can be reached from outside the namespace. Set spec.publishOperations to false to close it, or to true to keep it.")
			return operations{routed: routes(true)}
		}
	}
	published := ptr.Deref(spec.PublishOperations, false)
	routed := routes(published) && ptr.Deref(spec.PublishOperations, true)
	reachable, askedFor := exposed || c.External(), routed || published
	return operations{routed: routed, ownService: c.External() && !published, private: reachable && !askedFor}
}
