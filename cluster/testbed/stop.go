package testbed

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
)

// StopAndStart stops the only service of a namespace, and checks that it has no pod and
// nothing to alert on. It returns as soon as the service is asked to start again.
func (c *Claim) StopAndStart(t *testing.T) {
	t.Helper()
	ctx, began := t.Context(), time.Now()
	Must(t, c.Edit(ctx, `{"stopped": true}`))
	Must(t, Within(ctx, 2*Patience, func() error {
		o := Got(c.Object(ctx))(t)
		if o.GetCondition(wellknown.ConditionProgressing).Reason != wellknown.ReasonStopped {
			return fmt.Errorf("it has not stopped: %+v", o.GetConditions())
		}
		return nil
	}))
	t.Logf("It stopped in %.1f s", time.Since(began).Seconds())
	Must(t, Eventually(ctx, func() error {
		pods := &corev1.PodList{}
		Must(t, c.List(ctx, pods, client.InNamespace(c.Namespace), client.MatchingLabels{wellknown.LabelManagedBy: wellknown.ManagedBy}))
		conditions := Got(c.Kubectl(ctx, "", "get", c.Kind+",managed", "-o",
			`jsonpath={range .items[*]}{.kind}:{range .status.conditions[*]} {.type}={.status}/{.reason}{end}{"\n"}{end}`))(t)
		alarming := strings.ReplaceAll(conditions, "Progressing=True/"+wellknown.ReasonWaitingForCluster, "")
		for _, alarm := range []string{"Degraded=True", "Progressing=True", "Stalled=True", "Reconciling=True", "Synced=False", "Accepted=False"} {
			if strings.Contains(alarming, alarm) || len(pods.Items) > 0 {
				return fmt.Errorf("there are %d pods, and the conditions are:\n%s", len(pods.Items), conditions)
			}
		}
		return nil
	}))
	Must(t, c.Edit(ctx, `{"stopped": false}`))
}

// Volumes returns the PersistentVolumeClaims of the namespace, as name=class/capacity.
func (b *Bed) Volumes(t *testing.T) string {
	t.Helper()
	return Got(b.Kubectl(t.Context(), "", "get", "pvc", "-o", `jsonpath={range .items[*]}{.metadata.name}={.spec.storageClassName}/{.status.capacity.storage} {end}`))(t)
}

// EventReasons returns those of the namespace's events, one a line.
func (b *Bed) EventReasons(t *testing.T) string {
	t.Helper()
	return Got(b.Kubectl(t.Context(), "", "get", "events", "-o", `jsonpath={range .items[*]}{.reason}{"\n"}{end}`))(t)
}
