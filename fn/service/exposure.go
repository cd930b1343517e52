package service

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service/check"
)

// unusedRange is reserved for documentation, so it matches no client. A load balancer
// with no ranges at all would admit everyone.
const unusedRange = "192.0.2.0/32"

// An access is the two fields that together say who can connect.
type access struct {
	service v1alpha1.Exposure
	policy  v1alpha1.NetworkPolicy
}

// A sourceFilter is what a Service needs for allowFrom to hold for clients
// outside the cluster. The zero value leaves those fields of a Service alone.
type sourceFilter struct {
	trafficPolicy corev1.ServiceExternalTrafficPolicy
	ranges        []string
}

func (a access) external() bool {
	return a.service.Type == corev1.ServiceTypeNodePort || a.service.Type == corev1.ServiceTypeLoadBalancer
}

func (a access) hasPolicy() bool { return ptr.Deref(a.policy.Enabled, true) }

func (a access) listsClients() bool { return len(a.policy.AllowFrom) > 0 }

func (a access) ranges() []string {
	var cidrs []string
	for _, peer := range a.policy.AllowFrom {
		if peer.IPBlock != nil {
			cidrs = append(cidrs, peer.IPBlock.CIDR)
		}
	}
	return cidrs
}

// allowsEveryone reports whether the owner has said that anyone may connect.
func (a access) allowsEveryone() bool {
	return !a.hasPolicy() || slices.ContainsFunc(a.policy.AllowFrom, func(p networkingv1.NetworkPolicyPeer) bool {
		return p.IPBlock != nil && strings.HasSuffix(p.IPBlock.CIDR, "/0") && len(p.IPBlock.Except) == 0
	})
}

// lacksExternalClients reports whether a Service is to take clients from outside
// the cluster, and the owner has not said which.
func (a access) lacksExternalClients() bool {
	return a.external() && a.hasPolicy() && len(a.ranges()) == 0
}

// unchangedFrom reports whether a is external, and the owner has made no new choice
// about its clients since running.
func (a access) unchangedFrom(running access) bool {
	sameService := a.service.Type == running.service.Type && a.service.ExternalTrafficPolicy == ""
	samePolicy := a.hasPolicy() == running.hasPolicy() && a.listsClients() == running.listsClients()
	return a.external() && sameService && samePolicy
}

func (a access) filter() sourceFilter {
	switch {
	case !a.external():
		return sourceFilter{}
	case a.allowsEveryone():
		return sourceFilter{trafficPolicy: cmp.Or(a.service.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)}
	}
	// Default to Local. With Cluster, the NetworkPolicy sees a node's address in place of
	// the client's, and it always admits the member's own node.
	f := sourceFilter{trafficPolicy: cmp.Or(a.service.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyLocal)}
	if a.service.Type == corev1.ServiceTypeLoadBalancer {
		f.ranges = a.ranges()
		if len(f.ranges) == 0 {
			f.ranges = []string{unusedRange}
		}
	}
	return f
}

// risk warns of what a legacy exposure admits, unless the owner has asked for that.
func (a access) risk() string {
	switch {
	case a.allowsEveryone():
		return ""
	case !a.listsClients():
		return fmt.Sprintf("The %s admits everyone. List its clients in spec.networkPolicy.allowFrom: this namespace as {podSelector: {}}, and those outside the cluster as ipBlocks.", a.service.Type)
	}
	return fmt.Sprintf("The %s hides its clients' addresses from spec.networkPolicy.allowFrom, so others may get in. "+
		"List those outside the cluster there as ipBlocks, and set spec.service.externalTrafficPolicy to Local.", a.service.Type)
}

func (c *Cluster) access() access { return access{c.spec.Service, c.spec.NetworkPolicy} }

// External reports whether the Services for clients can be reached from outside the cluster.
func (c *Cluster) External() bool { return c.access().external() }

// ListsClients reports whether the owner has said who may connect.
func (c *Cluster) ListsClients() bool { return c.access().listsClients() || !c.hasPolicy() }

func (c *Cluster) admitNetwork() {
	servicePath, policyPath := SpecPath.Child("service"), SpecPath.Child("networkPolicy")
	var running access
	c.inForce.get(servicePath.String(), &running.service)
	c.inForce.get(policyPath.String(), &running.policy)
	if c.assumesSpecRuns(LegacyExposure) {
		running = c.access()
	}
	inherits := func(a access) bool { return c.HasLegacy(LegacyExposure) && a.unchangedFrom(running) }

	a := access{
		service: admit(c, servicePath, c.spec.Service, c.checkExposure),
		policy: admit(c, policyPath, c.spec.NetworkPolicy, func(path *field.Path, want, _ v1alpha1.NetworkPolicy) field.ErrorList {
			return check.Peers(path.Child("allowFrom"), want.AllowFrom)
		}),
	}
	if a.lacksExternalClients() && !inherits(a) {
		a = c.refuseUnnamedClients(policyPath.Child("allowFrom"), a, running)
		c.inForce.put(servicePath.String(), a.service)
		c.inForce.put(policyPath.String(), a.policy)
	}
	if inherits(a) {
		c.KeepLegacy(LegacyExposure, a.risk())
	} else {
		c.sources = a.filter()
	}
	c.noteForeignAnnotations(servicePath.Child("annotations"), a.service.Annotations)

	c.spec.Service, c.spec.NetworkPolicy = a.service, a.policy
	c.spec.Service.Type = cmp.Or(c.spec.Service.Type, corev1.ServiceTypeClusterIP)
	c.spec.Service.Port = cmp.Or(c.spec.Service.Port, c.engine.Port)
}

// refuseUnnamedClients returns what to render in place of want. If the Service is
// already external, the new allowFrom still applies, because it may revoke an address.
func (c *Cluster) refuseUnnamedClients(path *field.Path, want, running access) access {
	err := field.Required(path, fmt.Sprintf(
		"a %s takes clients from outside the cluster: list them, as in [{podSelector: {}}, {ipBlock: {cidr: 192.0.2.0/24}}], or use the cidr 0.0.0.0/0 for everyone", want.service.Type))
	if !running.external() || !want.listsClients() {
		c.Refuse(err)
		return running
	}
	c.refusals.insert(finding{reason: reasonSpecRefused, message: sentence(err), remark: "Until then, the list applies and admits no address outside the cluster."})
	return access{service: running.service, policy: want.policy}
}

func (c *Cluster) checkExposure(path *field.Path, want, running v1alpha1.Exposure) field.ErrorList {
	errs := c.checkAnnotations(path.Child("annotations"), want.Annotations, running.Annotations)
	allowed := c.Catalog.Limits.ServiceTypes
	isNew := access{service: want}.external() && want.Type != running.Type
	if isNew && len(allowed) > 0 && !slices.Contains(allowed, want.Type) {
		errs = append(errs, field.Invalid(path.Child("type"), string(want.Type), fmt.Sprintf("write one of %v, which the platform allows", allowed)))
	}
	return errs
}
