package service

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
)

// membersPart ends the name of the headless Service.
const membersPart = "members"

// Ports are a member's ports, by who may connect to them. The other members and
// the provider may connect to all.
type Ports struct {
	Client   []corev1.ContainerPort
	Internal []corev1.ContainerPort
	Metrics  []corev1.ContainerPort
	// Unrouted are those of Client that stay closed to the outside, even if routes or an
	// external Service open the others.
	Unrouted []corev1.ContainerPort
}

// All returns every port.
func (p Ports) All() []corev1.ContainerPort { return slices.Concat(p.Client, p.Internal, p.Metrics) }

// RoleService describes a Service for clients that the topology is to write.
func (c *Cluster) RoleService(part string) managed.RoleService {
	s := c.spec.Service
	c.topologyObject(serviceKind, c.ObjectName(part))
	return managed.RoleService{
		Name: c.ObjectName(part), Type: s.Type, Port: s.Port, Annotations: s.Annotations,
		ExternalTrafficPolicy: c.sources.trafficPolicy, LoadBalancerSourceRanges: c.sources.ranges,
	}
}

// MembersService names the headless Service, which resolves to every member.
func (c *Cluster) MembersService() string { return c.ObjectName(membersPart) }

// WildcardAddress is the address to listen on, for a server that binds only one IP family.
func (c *Cluster) WildcardAddress() string {
	var members corev1.Service
	c.read(c.ownObject(serviceKind, c.MembersService()), &members)
	if slices.Contains(members.Spec.IPFamilies, corev1.IPv6Protocol) {
		return "::"
	}
	return "0.0.0.0"
}

// ClientPort returns the port of the Services for clients.
func (c *Cluster) ClientPort() int32 { return c.spec.Service.Port }

// ClientService describes the Service that apps use, for the members that have some
// labels. Use RoleService instead if the endpoints depend on a role that changes.
func (c *Cluster) ClientService(target corev1.ContainerPort, labels map[string]string) Resource {
	return c.exposed(clusterIP(merge(c.selector(), labels), c.ClientPort(), target))
}

// ClientServiceWith is ClientService for all members, with the given ports.
func (c *Cluster) ClientServiceWith(ports []corev1.ServicePort) Resource {
	return c.exposed(&corev1.Service{Spec: corev1.ServiceSpec{Selector: c.selector(), Ports: ports}})
}

func (c *Cluster) exposed(s *corev1.Service) Resource {
	s.Annotations, s.Spec.Type = c.spec.Service.Annotations, c.spec.Service.Type
	s.Spec.ExternalTrafficPolicy, s.Spec.LoadBalancerSourceRanges = c.sources.trafficPolicy, c.sources.ranges
	return Resource{Object: s}
}

// InternalService describes a ClusterIP Service for all members.
func (c *Cluster) InternalService(part string, target corev1.ContainerPort) Resource {
	return Resource{Part: part, Object: clusterIP(c.selector(), target.ContainerPort, target)}
}

// PoolService describes a ClusterIP Service for one pool.
func (c *Cluster) PoolService(m *Members, target corev1.ContainerPort) Resource {
	return Resource{Part: m.part, Object: clusterIP(c.selectorOf(m), c.ClientPort(), target)}
}

func clusterIP(selector map[string]string, port int32, target corev1.ContainerPort) *corev1.Service {
	return &corev1.Service{Spec: corev1.ServiceSpec{
		Type:     corev1.ServiceTypeClusterIP,
		Selector: selector,
		Ports:    []corev1.ServicePort{{Name: target.Name, Protocol: corev1.ProtocolTCP, Port: port, TargetPort: intstr.FromInt32(target.ContainerPort)}},
	}}
}

// addHeadlessService adds the Service that gives each member a DNS name.
func (c *Cluster) addHeadlessService(ports Ports) {
	headless := &corev1.Service{Spec: corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone,
		Selector:  c.selector(),
		// Members must find each other in order to become ready.
		PublishNotReadyAddresses: true,
	}}
	for _, p := range ports.All() {
		port := corev1.ServicePort{Name: p.Name, Protocol: cmp.Or(p.Protocol, corev1.ProtocolTCP), Port: p.ContainerPort, TargetPort: intstr.FromInt32(p.ContainerPort)}
		if slices.Contains(ports.Internal, p) {
			// If a mesh carries this port despite the exclusions, this stops it from waiting to
			// detect the protocol.
			port.AppProtocol = new("tcp")
		}
		headless.Spec.Ports = append(headless.Spec.Ports, port)
	}
	c.add(membersPart, headless, nil)
}
