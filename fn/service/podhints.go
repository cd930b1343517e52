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

// excludeFromMesh adds to what the owner excludes. These ports have mutual TLS of their
// own, and their timing decides failovers. A sidecar would also wait for the client
// to speak where the server does, and would refuse a provider outside the mesh.
func excludeFromMesh(annotations map[string]string, ports []corev1.ContainerPort) {
	for _, key := range meshExclusions {
		for _, p := range ports {
			annotations[key] = strings.TrimPrefix(fmt.Sprintf("%s,%d", annotations[key], p.ContainerPort), ",")
		}
	}
}

const annotationScratch = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"

// allowScaleDown tells the cluster autoscaler which emptyDirs hold nothing of worth.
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
