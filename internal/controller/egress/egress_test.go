package egress_test

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/internal/controller/egress"
)

func pod(namespace, name, ip string, ready corev1.ConditionStatus, onHost bool) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"app": "ca"}},
		Spec:       corev1.PodSpec{HostNetwork: onHost, Containers: []corev1.Container{{Ports: []corev1.ContainerPort{{Name: "api", ContainerPort: 7054}}}}},
		Status:     corev1.PodStatus{PodIP: ip, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}},
	}
}

func service(namespace, name string, spec corev1.ServiceSpec) *corev1.Service {
	spec.Ports = []corev1.ServicePort{{Port: 443, TargetPort: intstr.FromString("api")}}
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: spec}
}

func list(namespace, text string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: egress.ConfigMap}, Data: map[string]string{egress.Key: text}}
}

// Nothing is dialled, and names resolve from a table.
func TestResolve(t *testing.T) {
	const refused = "ask the platform team"
	dns := map[string]string{
		"ca.example.com": "203.0.113.5", "inner.example.com": "10.9.0.1", "self.example.com": "127.0.0.1",
		"mapped.example.com": "::ffff:10.9.0.1", "link.example.com": "fe80::1", "ca.other.svc": "10.96.0.9",
	}
	selects := corev1.ServiceSpec{Selector: map[string]string{"app": "ca"}}
	objects := []client.Object{
		service("shop", "ca", selects), service("other", "ca", selects), service("shop", "manual", corev1.ServiceSpec{}),
		service("shop", "alias", corev1.ServiceSpec{Selector: selects.Selector, Type: corev1.ServiceTypeExternalName, ExternalName: "ca.example.com"}),
		pod("shop", "up", "10.1.0.1", corev1.ConditionTrue, false), pod("shop", "down", "10.1.0.2", corev1.ConditionFalse, false),
		pod("shop", "on-host", "10.1.0.3", corev1.ConditionTrue, true), pod("other", "up", "10.2.0.1", corev1.ConditionTrue, false),
		// A tenant's own list counts for nothing.
		list("shop", "*.example.com\n0.0.0.0/0"),
	}
	for name, tc := range map[string]struct{ allowed, address, want string }{
		"OwnService":          {address: "ca:443", want: "[10.1.0.1:7054]"},
		"OwnServiceInFull":    {address: "CA.shop.svc.cluster.local.:443", want: "[10.1.0.1:7054]"},
		"NoSuchService":       {address: "localhost:443", want: "no Service"},
		"NoSuchPort":          {address: "ca:80", want: "no port 80"},
		"EndpointsByHand":     {address: "manual:443", want: "selects no pods"},
		"ExternalName":        {address: "alias:443", want: "selects no pods"},
		"OtherNamespace":      {address: "ca.other.svc:443", want: refused},
		"OtherNamespaceNamed": {allowed: "ca.other.svc", address: "ca.other.svc:443", want: "[10.96.0.9:443]"},
		"NotListed":           {address: "ca.example.com:443", want: refused},
		"AddressNotListed":    {allowed: "ca.example.com", address: "10.2.0.1:7054", want: refused},
		"AddressInRange":      {allowed: "10.2.0.0/16", address: "10.2.0.1:7054", want: "[10.2.0.1:7054]"},
		"AsSavedOnWindows":    {allowed: "\ufeffCA.example.com:443 # ours\r\n\r\n", address: "ca.example.com:443", want: "[203.0.113.5:443]"},
		"OtherPort":           {allowed: "ca.example.com:443", address: "ca.example.com:22", want: refused},
		"Wildcard":            {allowed: "*.example.com", address: "ca.example.com:443", want: "[203.0.113.5:443]"},
		"WildcardIsNoSuffix":  {allowed: "*.ample.com", address: "ca.example.com:443", want: refused},
		"WildcardInward":      {allowed: "*.example.com", address: "inner.example.com:443", want: refused},
		"WildcardMapped":      {allowed: "*.example.com", address: "mapped.example.com:443", want: refused},
		"WildcardAndRange":    {allowed: "*.example.com\n10.9.0.0/24", address: "inner.example.com:443", want: "[10.9.0.1:443]"},
		"NameToLoopback":      {allowed: "self.example.com", address: "self.example.com:443", want: refused},
		"NameToLinkLocal":     {allowed: "link.example.com", address: "link.example.com:443", want: refused},
		"MalformedList":       {allowed: "https://ca.example.com", address: "ca.example.com:443", want: "must correct"},
	} {
		d := egress.Dialer{
			Live: fake.NewClientBuilder().WithObjects(objects...).WithObjects(list("platform", tc.allowed)).Build(), Namespace: "shop", Platform: "platform",
			Lookup: func(_ context.Context, _, host string) ([]netip.Addr, error) {
				return []netip.Addr{netip.MustParseAddr(dns[host])}, nil
			},
		}
		addrs, err := d.Resolve(t.Context(), tc.address)
		if got := fmt.Sprint(addrs, err); !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %s, want %q", name, got, tc.want)
		}
	}
}

func TestAPodHasNoAddressThatIsNotItsOwn(t *testing.T) {
	for name, tc := range map[string]struct {
		phase  corev1.PodPhase
		onHost bool
		want   string
	}{
		"Starting":  {phase: corev1.PodPending, want: "10.1.0.1"},
		"Running":   {phase: corev1.PodRunning, want: "10.1.0.1"},
		"OnHost":    {phase: corev1.PodRunning, onHost: true},
		"Evicted":   {phase: corev1.PodFailed},
		"Completed": {phase: corev1.PodSucceeded},
	} {
		p := pod("shop", "member", "10.1.0.1", corev1.ConditionTrue, tc.onHost)
		p.Status.Phase = tc.phase
		if got := egress.PodIP(p); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}
