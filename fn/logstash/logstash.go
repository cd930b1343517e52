// Package logstash renders a set of Logstash pods: their pipelines, settings,
// ports, volumes and topology. Whatever other engines have too is in service.
package logstash

import (
	"cmp"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// Engine renders LogstashInstances and the composites of LogstashClaims.
var Engine = service.Engine{
	Name:         logstashpod.Engine,
	Service:      v1alpha1.Logstash,
	TopologyKind: managed.LogstashTopologyKind,
	Port:         logstashpod.APIPort,
	Actions:      map[wellknown.Action][]string{wellknown.ActionRestart: nil},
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
		return errors.New("write 8.19.0 or later: Holdfast does not know the API of others")
	}
	return nil
}

// The parts that name objects.
const (
	apiPart       = "api"
	pipelinesPart = "pipelines"
)

// everyMember is a partition that keeps all of them as they are.
const everyMember = 1000

func render(c *service.Cluster) any {
	var xr v1alpha1.LogstashInstance
	c.Decode(&xr)
	spec := xr.Spec
	c.ReclaimPolicy = cmp.Or(spec.Storage.ReclaimPolicy, managed.ReclaimRetain)
	var observed managed.LogstashTopology
	c.ReadTopology(&observed)

	c.AddCertificates(spec.TLS, []string{c.ObjectName(apiPart)}, c.MemberCertificate(logstashpod.MemberName))
	c.AddAccount("", managed.CredentialsParameters{
		Username: "logstash",
		Binding:  &managed.Binding{Type: "logstash", Provider: "holdfast", Scheme: "https", Host: c.Host(c.ObjectName(apiPart)), Port: logstashpod.APIPort},
	})

	members := c.ResolvePool(service.Pool{
		Path: service.SpecPath,
		// The schema's default, for a composite that no API server has seen.
		Replicas:    ptr.Deref(spec.Replicas, 1),
		Spec:        spec.MemberSpec,
		LeastMemory: resource.MustParse("1Gi"),
	})
	status := &v1alpha1.LogstashStatus{Replicas: members.Pods(), Pipelines: observed.Status.AtProvider.Pipelines}
	volumes := resolveVolumes(c, spec.Volumes)
	c.AddMembers(members, pod(c, members, spec, volumes))
	members.Tune(func(set *managed.StatefulSetParameters) {
		set.VolumeClaimTemplates = append(set.VolumeClaimTemplates, claimTemplates(c, volumes)...)
		set.RevisionHistoryLimit = spec.RevisionHistoryLimit
		// Whatever a queue holds is still to be delivered.
		set.StaleVolumePolicy = managed.StaleVolumeReuse
		if set.Partition = spec.UpdateStrategy.Partition; spec.UpdateStrategy.Type == v1alpha1.UpdateManual {
			set.Partition = everyMember
		}
		status.Selector = metav1.FormatLabelSelector(&set.Selector)
	})
	addNetwork(c, spec.Ports, spec.Monitoring)
	c.AddBudget()

	c.Add("", &managed.LogstashTopology{Spec: managed.LogstashTopologySpec{ForProvider: managed.LogstashTopologyParameters{
		Pipelines:           resolvePipelines(c, spec, members.VolumeBytes(), observed.Spec.ForProvider.Pipelines),
		PipelinesSecretName: c.ObjectName(pipelinesPart),
		MemberSecretName:    c.MemberSecret(),
		TopologyParameters:  c.Topology(),
	}}}, nil)
	return status
}

func addNetwork(c *service.Cluster, ports []v1alpha1.LogstashPort, monitoring *v1alpha1.Monitoring) {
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
	if len(offered) > 0 {
		c.AddServiceWith(offered)
	}
	c.AddInnerService(apiPart, apiPort)
	all := service.Ports{Client: open}
	if monitoring.On() {
		c.AddMemberMonitor(corev1.ContainerPort{Name: "metrics", ContainerPort: logstashpod.ProbePort}, *monitoring)
		// The headless Service lists it beside the inputs, whose names start with a letter.
		all.Metrics = []corev1.ContainerPort{{Name: "9602-metrics", ContainerPort: logstashpod.ProbePort}}
	}
	c.AddNetwork(all)
}
