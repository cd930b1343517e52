// Package egress decides where the provider may connect when a tenant names a host: to
// the Services of the tenant's own namespace, and to hosts that the platform
// allows. It knows no protocol.
package egress

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/podstatus"
)

// Where the platform lists the hosts that it allows, in the provider's namespace.
const (
	ConfigMap = "holdfast-egress"
	Key       = "allowedHosts"
)

// A Dialer connects on behalf of one namespace.
type Dialer struct {
	// Live reads from the API server, since a cache has no user's objects.
	Live      client.Reader
	Namespace string
	// Platform is the provider's namespace. The default is crossplane-system.
	Platform string
	// Lookup resolves a name. The default is the system's resolver.
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// DialContext connects to the very addresses that it has judged, so that a name
// cannot resolve to another in between.
func (d Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	targets, err := d.Resolve(ctx, address)
	for _, target := range targets {
		var conn net.Conn
		if conn, err = (&net.Dialer{}).DialContext(ctx, network, target.String()); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

// Resolve returns the addresses behind host:port that may be dialled, or else an
// error that is worded for the tenant.
func (d Dialer) Resolve(ctx context.Context, address string) ([]netip.AddrPort, error) {
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%q is not a port", digits)
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if name, ok := d.ownService(host); ok {
		return d.podsBehind(ctx, name, uint16(port))
	}
	return d.allowed(ctx, host, uint16(port))
}

func (d Dialer) ownService(host string) (string, bool) {
	name, rest, _ := strings.Cut(host, ".")
	own := rest == "" || rest == d.Namespace || strings.HasPrefix(rest+".", d.Namespace+".svc.")
	return name, own && len(validation.IsDNS1035Label(name)) == 0
}

// podsBehind goes around DNS and the Service's endpoints, both of which a tenant
// can point anywhere.
func (d Dialer) podsBehind(ctx context.Context, name string, port uint16) ([]netip.AddrPort, error) {
	service, err := kube.Find[corev1.Service](ctx, d.Live, client.ObjectKey{Namespace: d.Namespace, Name: name})
	switch {
	case err != nil:
		return nil, err
	case service == nil:
		return nil, fmt.Errorf("there is no Service %q in this namespace", name)
	case len(service.Spec.Selector) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName:
		return nil, fmt.Errorf("the Service %q selects no pods: write the host behind it, which the platform must allow", name)
	}
	target := intstr.FromInt32(int32(port))
	if i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == int32(port) }); i >= 0 {
		target = service.Spec.Ports[i].TargetPort
	} else if service.Spec.ClusterIP != corev1.ClusterIPNone {
		return nil, fmt.Errorf("the Service %q has no port %d", name, port)
	}

	pods := &corev1.PodList{}
	if err := d.Live.List(ctx, pods, client.InNamespace(d.Namespace), client.MatchingLabels(service.Spec.Selector)); err != nil {
		return nil, fmt.Errorf("cannot list the pods of Service %q: %w", name, err)
	}
	var out []netip.AddrPort
	for i := range pods.Items {
		pod := &pods.Items[i]
		ready := podstatus.Ready(pod)
		if ip, err := netip.ParseAddr(PodIP(pod)); err == nil && ready && portOf(pod, target) != 0 {
			out = append(out, netip.AddrPortFrom(ip, portOf(pod, target)))
		}
	}
	if len(out) == 0 {
		return nil, fmt.Errorf("the Service %q has no ready pod", name)
	}
	return out, nil
}

// PodIP returns a pod's address, or nothing if that is not the pod's own. One on
// the host's network has the node's, and one that has ended still shows the address
// that it had, which any namespace's pod may have been given since.
func PodIP(pod *corev1.Pod) string {
	if pod.Spec.HostNetwork || podstatus.Ended(pod) {
		return ""
	}
	return pod.Status.PodIP
}

func portOf(pod *corev1.Pod, target intstr.IntOrString) uint16 {
	for _, c := range pod.Spec.Containers {
		for _, p := range c.Ports {
			if target.Type == intstr.String && p.Name == target.StrVal {
				return uint16(p.ContainerPort)
			}
		}
	}
	return uint16(target.IntVal)
}

func (d Dialer) allowed(ctx context.Context, host string, port uint16) ([]netip.AddrPort, error) {
	key := client.ObjectKey{Namespace: cmp.Or(d.Platform, "crossplane-system"), Name: ConfigMap}
	cm := &corev1.ConfigMap{}
	if err := d.Live.Get(ctx, key, cm); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("cannot read ConfigMap %s: %w", key, err)
	}
	rules, err := parse(cm.Data[Key])
	if err != nil {
		return nil, fmt.Errorf("the platform team must correct ConfigMap %s: %w", key, err)
	}
	// The refusal is the same whatever the name resolves to, which is not the tenant's to learn.
	refusal := fmt.Errorf("%s is neither a Service of this namespace nor a host that the platform allows: ask the platform team to list it in ConfigMap %s", host, key)

	var addrs []netip.Addr
	if ip, err := netip.ParseAddr(host); err == nil {
		addrs = append(addrs, ip)
	} else if rules.name(host, port) {
		lookup := d.Lookup
		if lookup == nil {
			lookup = net.DefaultResolver.LookupNetIP
		}
		if addrs, err = lookup(ctx, "ip", host); err != nil {
			return nil, err
		}
	}
	var out []netip.AddrPort
	for _, addr := range addrs {
		addr = addr.Unmap()
		if rules.allow(host, port, addr) {
			out = append(out, netip.AddrPortFrom(addr, port))
		}
	}
	if len(out) == 0 {
		return nil, refusal
	}
	return out, nil
}
