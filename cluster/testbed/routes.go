package testbed

import (
	"context"
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
)

// AwaitRouted waits for routed.
func (b *Bed) AwaitRouted(ctx context.Context) error {
	return Eventually(ctx, func() error { return b.routed(ctx) })
}

// routed returns nil once this machine's kube-proxy sends each of Holdfast's Services to the pods
// that it selects. kube-proxy applies changes once a second, so it can be behind a claim's Ready,
// and no object says when it has caught up.
func (b *Bed) routed(ctx context.Context) error {
	services := &corev1.ServiceList{}
	if err := b.List(ctx, services, client.InNamespace(b.Namespace), client.MatchingLabels{wellknown.LabelManagedBy: wellknown.ManagedBy}); err != nil {
		return err
	}
	rules, err := run(ctx, "", nil, "iptables-save", "--table", "nat")
	if err != nil {
		return err
	}
	for _, s := range services.Items {
		if s.Spec.ClusterIP == corev1.ClusterIPNone || len(s.Spec.Selector) == 0 {
			continue
		}
		want, err := b.backends(ctx, &s)
		if err != nil {
			return err
		}
		if got := routes(rules, &s); want.Len() > 0 && !got.Equal(want) {
			return fmt.Errorf("kube-proxy sends %s to %v, and not yet to %v", s.Name, sets.List(got), sets.List(want))
		}
	}
	return nil
}

// backends returns the addresses that a Service should lead to.
func (b *Bed) backends(ctx context.Context, s *corev1.Service) (sets.Set[string], error) {
	pods, addresses := &corev1.PodList{}, sets.New[string]()
	err := b.List(ctx, pods, client.InNamespace(s.Namespace), client.MatchingLabels(s.Spec.Selector))
	for _, p := range pods.Items {
		if p.Status.PodIP != "" && (podReady(p) || s.Spec.PublishNotReadyAddresses) {
			addresses.Insert(p.Status.PodIP)
		}
	}
	return addresses, err
}

// routes returns the addresses that it does lead to, from the comments on kube-proxy's rules.
func routes(rules string, s *corev1.Service) sets.Set[string] {
	comment, addresses := regexp.MustCompile(`"`+s.Namespace+"/"+s.Name+`(?::\S+)? -> (\S+):\d+"`), sets.New[string]()
	for _, match := range comment.FindAllStringSubmatch(rules, -1) {
		addresses.Insert(match[1])
	}
	return addresses
}
