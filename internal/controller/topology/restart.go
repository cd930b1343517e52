package topology

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/preflight"
)

// WouldNotStart says, as a clause, why a member's pod would not come back if it
// were stopped now. It is for a stop that goes around the StatefulSet resource,
// which asks this itself before each of its own.
func (c *Cluster) WouldNotStart(ctx context.Context, m Member) (string, error) {
	mr, native := &v1alpha1.StatefulSet{}, &appsv1.StatefulSet{}
	if err := c.cached(ctx, m.Set, mr); err != nil {
		return "", err
	}
	if err := c.cached(ctx, m.Set, native); err != nil {
		return "", err
	}
	pod := c.pods[m.Name]
	if pod == nil || native.Name == "" {
		return "", nil
	}
	report := preflight.Checker{Client: c.Client, Live: c.Live}.Check(ctx, preflight.Request{
		Set: native, Working: []*corev1.Pod{pod}, Now: true, Skip: mr.Spec.ForProvider.SkipChecks,
	})
	return report.Against(), nil
}
