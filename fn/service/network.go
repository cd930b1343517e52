package service

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

const (
	// membersPart ends the name of the headless Service.
	membersPart = "members"
	// providerName is the label app.kubernetes.io/name of the provider's pods.
	providerName = "provider-holdfast"
)

// Ports are a member's ports, by who may connect to them. The other members and
// the provider may connect to all.
type Ports struct {
	Client   []corev1.ContainerPort
	Internal []corev1.ContainerPort
	Metrics  []corev1.ContainerPort
	// Unrouted are those of Client that are never open to anyone, whatever leads to the others.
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

// WildcardAddress is what a server that takes only one family is to listen at.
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

// AddService adds the Service that apps use, for the members that have some
// labels. It is for an engine in which that does not depend on a changing role.
func (c *Cluster) AddService(target corev1.ContainerPort, labels map[string]string) {
	c.expose(clusterIP(merge(c.selector(), labels), c.ClientPort(), target))
}

// AddServiceWith is AddService for all members, with ports that the owner lists.
func (c *Cluster) AddServiceWith(ports []corev1.ServicePort) {
	c.expose(&corev1.Service{Spec: corev1.ServiceSpec{Selector: c.selector(), Ports: ports}})
}

func (c *Cluster) expose(s *corev1.Service) {
	s.Annotations, s.Spec.Type = c.spec.Service.Annotations, c.spec.Service.Type
	s.Spec.ExternalTrafficPolicy, s.Spec.LoadBalancerSourceRanges = c.sources.trafficPolicy, c.sources.ranges
	c.add("", s, nil)
}

// AddInnerService adds a Service for all members, inside the Kubernetes cluster.
func (c *Cluster) AddInnerService(part string, target corev1.ContainerPort) {
	c.add(part, clusterIP(c.selector(), target.ContainerPort, target), nil)
}

// AddPoolService adds a Service for m alone, inside the Kubernetes cluster.
func (c *Cluster) AddPoolService(m *Members, target corev1.ContainerPort) {
	c.add(m.part, clusterIP(c.selectorOf(m), c.ClientPort(), target), nil)
}

func clusterIP(selector map[string]string, port int32, target corev1.ContainerPort) *corev1.Service {
	return &corev1.Service{Spec: corev1.ServiceSpec{
		Type:     corev1.ServiceTypeClusterIP,
		Selector: selector,
		Ports:    []corev1.ServicePort{{Name: target.Name, Protocol: corev1.ProtocolTCP, Port: port, TargetPort: intstr.FromInt32(target.ContainerPort)}},
	}}
}

func (c *Cluster) hasPolicy() bool { return c.access().hasPolicy() }

// AddNetwork adds the headless Service that names the members, and the policy
// that guards them. Call it after the companions.
func (c *Cluster) AddNetwork(ports Ports) {
	headless := &corev1.Service{Spec: corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone,
		Selector:  c.selector(),
		// Members must find each other in order to become ready.
		PublishNotReadyAddresses: true,
	}}
	for _, p := range ports.All() {
		port := corev1.ServicePort{Name: p.Name, Protocol: cmp.Or(p.Protocol, corev1.ProtocolTCP), Port: p.ContainerPort, TargetPort: intstr.FromInt32(p.ContainerPort)}
		if slices.Contains(ports.Internal, p) {
			// So that a mesh which carries it all the same does not wait to see the protocol.
			port.AppProtocol = new("tcp")
		}
		headless.Spec.Ports = append(headless.Spec.Ports, port)
	}
	c.add(membersPart, headless, nil)

	if !c.hasPolicy() {
		return
	}
	c.addEgress()
	members := metav1.LabelSelector{MatchLabels: c.selector()}
	rules := []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{
		{PodSelector: &members},
		{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: c.Catalog.ProviderNamespace}},
			PodSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{wellknown.LabelName: providerName}},
		},
	}}}
	for _, companion := range c.companions {
		from := []networkingv1.NetworkPolicyPeer{{PodSelector: &metav1.LabelSelector{MatchLabels: c.companionSelector(companion.Part)}}}
		rules = append(rules, allow(from, ports.Client)...)
	}
	open := slices.DeleteFunc(slices.Clone(ports.Client), func(p corev1.ContainerPort) bool { return slices.Contains(ports.Unrouted, p) })
	rules = slices.Concat(rules, allow(c.clients(), open), allow(c.unroutedClients(), ports.Unrouted))
	if c.monitored {
		rules = append(rules, allow(c.memberScrapers(), ports.Metrics)...)
	}
	c.add("", &networkingv1.NetworkPolicy{Spec: networkingv1.NetworkPolicySpec{
		PodSelector: members,
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress:     rules,
	}}, nil)
}

// clients returns who may connect. None means anyone, which a range could not
// say: to some networks, no range has an ingress controller on a node's address.
func (c *Cluster) clients() []networkingv1.NetworkPolicyPeer {
	switch reachable := c.routed || c.External(); {
	case reachable && c.access().allowsEveryone():
		return nil
	case c.routed:
		return c.spec.NetworkPolicy.AllowFrom
	}
	return c.unroutedClients()
}

// unroutedClients is none for an external Service only with OpenExposure.
func (c *Cluster) unroutedClients() []networkingv1.NetworkPolicyPeer {
	if c.ListsClients() || c.External() {
		return c.spec.NetworkPolicy.AllowFrom
	}
	return []networkingv1.NetworkPolicyPeer{ownNamespace}
}

var (
	ownNamespace      = networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{}}
	everyPod          = networkingv1.NetworkPolicyPeer{NamespaceSelector: &metav1.LabelSelector{}}
	scraperNamespaces = networkingv1.NetworkPolicyPeer{NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{wellknown.LabelScraper: "true"}}}
)

// scrapers returns who may read metrics.
func (c *Cluster) scrapers() []networkingv1.NetworkPolicyPeer {
	if c.Catalog.Scrapers != nil {
		return c.Catalog.Scrapers
	}
	return []networkingv1.NetworkPolicyPeer{ownNamespace, scraperNamespaces}
}

func (c *Cluster) memberScrapers() []networkingv1.NetworkPolicyPeer {
	if c.Catalog.Scrapers != nil || !c.HasLegacy(LegacyMetrics) {
		return c.scrapers()
	}
	c.KeepLegacy(LegacyMetrics, "Every pod in the cluster can read the members' metrics. Ask the platform team to list Prometheus in the catalog's scrapers, "+
		"and to label its namespace "+wellknown.LabelScraper+"=true for the provider's metrics.")
	return []networkingv1.NetworkPolicyPeer{everyPod}
}

// allow returns no rule for no ports, since such a rule opens them all.
func allow(from []networkingv1.NetworkPolicyPeer, ports []corev1.ContainerPort) []networkingv1.NetworkPolicyIngressRule {
	if len(ports) == 0 {
		return nil
	}
	rule := networkingv1.NetworkPolicyIngressRule{From: from}
	for _, p := range ports {
		rule.Ports = append(rule.Ports, networkingv1.NetworkPolicyPort{Protocol: new(cmp.Or(p.Protocol, corev1.ProtocolTCP)), Port: new(intstr.FromInt32(p.ContainerPort))})
	}
	return []networkingv1.NetworkPolicyIngressRule{rule}
}
