// Package logstash renders a set of Logstash pods: their pipelines, settings,
// ports, volumes and topology. Whatever other engines have too is in service.
package logstash

import (
	"cmp"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
	"holdfast.dev/holdfast/internal/engine/logstash/pod/descriptor"
)

// Engine renders LogstashInstances and the composites of LogstashClaims.
var Engine = service.Engine{
	Descriptor: descriptor.Logstash,
	Catalog: catalog.Builtin{
		Repository: "docker.io/library/logstash",
		Check:      checkVersion,
		Engine: catalog.Engine{
			DefaultVersion: "9",
			Versions:       []catalog.Release{{Version: "8.19.20"}, {Version: "9.5.2"}},
			StorageSize:    new(resource.MustParse("10Gi")),
			Resources:      catalog.Requests("100m", "2Gi"),
		},
	},
	Render: render,
}

func checkVersion(v catalog.Version) error {
	if v.Compare("8.19") < 0 {
		return errors.New("write 8.19.0 or later: Holdfast does not support the API of older versions")
	}
	return nil
}

// The parts that name objects.
const (
	apiPart       = "api"
	pipelinesPart = "pipelines"
)

// everyMember is a partition so high that no member is restarted.
const everyMember = 1000

func render(c *service.Cluster) service.Description {
	var xr v1alpha1.LogstashInstance
	c.Decode(&xr)
	spec := xr.Spec
	var observed managed.LogstashTopology
	c.ReadTopology(&observed)

	members := c.ResolvePool(service.Pool{
		Path: service.SpecPath,
		// The schema's default, for a composite that no API server has seen.
		Replicas:    ptr.Deref(spec.Replicas, 1),
		Spec:        spec.MemberSpec,
		LeastMemory: resource.MustParse("1Gi"),
	})
	volumes := resolveVolumes(c, spec.Volumes)
	out := resolveOutput(c, spec.OpenSearchRef)
	services, ports := network(c, spec.Ports)

	d := service.Description{
		StatefulSets: []service.StatefulSet{{
			Members:              members,
			Pod:                  pod(c, members, spec, volumes, out),
			ExtraClaims:          claimTemplates(c, volumes),
			Partition:            partition(spec.UpdateStrategy),
			RevisionHistoryLimit: spec.RevisionHistoryLimit,
			// The events in an old volume's queue must still be delivered.
			StaleVolumePolicy: managed.StaleVolumeReuse,
		}},
		Topology: &managed.LogstashTopology{Spec: managed.LogstashTopologySpec{ForProvider: managed.LogstashTopologyParameters{
			Pipelines:           resolvePipelines(c, spec, members.VolumeBytes(), observed.Spec.ForProvider.Pipelines),
			PipelinesSecretName: c.ObjectName(pipelinesPart),
			MemberSecretName:    c.MemberSecret(),
		}}},
		Certificates: &service.Certificates{
			TLS:      spec.TLS,
			Services: []string{c.ObjectName(apiPart)},
			Others:   []managed.Certificate{c.MemberCertificate(logstashpod.MemberName)},
		},
		Accounts: []service.Account{{Parameters: managed.CredentialsParameters{
			Username: "logstash",
			Binding:  &managed.Binding{Type: "logstash", Provider: "holdfast", Scheme: "https", Host: c.Host(c.ObjectName(apiPart)), Port: logstashpod.APIPort},
		}}},
		Ports:     ports,
		Resources: append(services, out.resources...),
		Status:    &v1alpha1.LogstashStatus{Replicas: members.Pods(), Selector: c.PodSelector(members), Pipelines: observed.Status.AtProvider.Pipelines},
	}
	if spec.Monitoring.On() {
		d.Monitor = &service.Monitor{Spec: *spec.Monitoring, Port: corev1.ContainerPort{Name: "metrics", ContainerPort: logstashpod.ProbePort}}
		// The headless Service lists this port beside the inputs. Their names start with a letter, so this cannot collide.
		d.Ports.Metrics = []corev1.ContainerPort{{Name: "9602-metrics", ContainerPort: logstashpod.ProbePort}}
	}
	return d
}

func partition(s v1alpha1.UpdateStrategy) int32 {
	if s.Type == v1alpha1.UpdateManual {
		return everyMember
	}
	return s.Partition
}

// network returns the Services, and the ports that clients may connect to.
func network(c *service.Cluster, ports []v1alpha1.LogstashPort) ([]service.Resource, service.Ports) {
	var offered []corev1.ServicePort
	open, seen := []corev1.ContainerPort{apiPort}, map[corev1.ContainerPort]bool{}
	for _, p := range ports {
		target := corev1.ContainerPort{ContainerPort: cmp.Or(p.TargetPort, p.Port), Protocol: cmp.Or(corev1.Protocol(p.Protocol), corev1.ProtocolTCP)}
		offered = append(offered, corev1.ServicePort{Name: p.Name, Protocol: target.Protocol, Port: p.Port, TargetPort: intstr.FromInt32(target.ContainerPort)})
		// Two ports of the Service may lead to one input.
		if !seen[target] {
			seen[target] = true
			target.Name = p.Name
			open = append(open, target)
		}
	}
	services := []service.Resource{c.InternalService(apiPart, apiPort)}
	if len(offered) > 0 {
		services = append(services, c.ClientServiceWith(offered))
	}
	return services, service.Ports{Client: open}
}
