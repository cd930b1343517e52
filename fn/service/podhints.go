package service

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// meshExclusions list the ports that Istio's and Linkerd's sidecars leave alone.
var meshExclusions = []string{
	"traffic.sidecar.istio.io/excludeInboundPorts", "traffic.sidecar.istio.io/excludeOutboundPorts",
	"config.linkerd.io/skip-inbound-ports", "config.linkerd.io/skip-outbound-ports",
}

// excludeFromMesh adds ports to those that the owner excludes from a service mesh.
// They have their own mutual TLS, and failover depends on their timing. A sidecar
// would also stall a protocol in which the server speaks first, and would reject a
// provider outside the mesh.
func excludeFromMesh(annotations map[string]string, ports []corev1.ContainerPort) {
	for _, key := range meshExclusions {
		for _, p := range ports {
			annotations[key] = strings.TrimPrefix(fmt.Sprintf("%s,%d", annotations[key], p.ContainerPort), ",")
		}
	}
}

const annotationScratch = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"

// allowScaleDown tells the cluster autoscaler which emptyDirs hold only scratch data.
func allowScaleDown(template *corev1.PodTemplateSpec) {
	var scratch []string
	for _, v := range template.Spec.Volumes {
		if v.EmptyDir != nil && v.Name != DataVolume {
			scratch = append(scratch, v.Name)
		}
	}
	if len(scratch) > 0 {
		template.Annotations[annotationScratch] = strings.Join(scratch, ",")
	}
}
