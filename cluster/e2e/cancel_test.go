//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "holdfast.dev/holdfast/cluster/testbed"
)

// Connector/J cancels by KILL QUERY, after which the server calls a commit done
// that no replica has.
func TestACancelledCommitIsNeverAcknowledgedAlone(t *testing.T) {
	ctx, m := t.Context(), StartMariaDB(t, "{replicas: 3, storage: {size: 1Gi}}")
	load := Got(m.IdleLoad(ctx))(t)
	defer load.Stop()

	if reads := Got(load.CutOff(ctx, CutPod, Cancellers{Quick: 8, Pause: Paced}, 2*time.Second))(t); reads.Stale > 0 {
		t.Errorf("a primary that had been replaced answered reads: %+v", reads)
	}

	// With both replicas away, the primary is in no doubt.
	Got(load.AddCancellers(Cancellers{Quick: 8, Pause: Paced}))(t)
	_, replicas, err := m.Roles(ctx)
	Must(t, err)
	for _, r := range replicas {
		Must(t, CutPod.Do(ctx, m, &r))
	}
	cut := time.Now()
	Got(m.AwaitCondition(ctx, "Ready", corev1.ConditionFalse, ""))(t)
	owner := Got(m.Login(ctx, ""))(t)
	Must(t, Eventually(ctx, func() error {
		// Each writer has had time to cancel several commits.
		kills, err := owner.Stock(ctx, "host", "SELECT VARIABLE_VALUE > 40 FROM information_schema.GLOBAL_STATUS WHERE VARIABLE_NAME = 'COM_KILL'")
		if kills != "1" {
			return errors.Join(err, errors.New("few commits have been cancelled"))
		}
		return nil
	}))
	reads(t, owner, "host", "SELECT COUNT(*) > 0 FROM "+load.Table(), "1")
	for _, ack := range load.Acks() {
		if ack.Sent.After(cut) {
			t.Fatalf("write %d was acknowledged with no replica", ack.ID)
		}
	}

	for _, r := range replicas {
		Must(t, CutPod.Mend(ctx, m, &r))
	}
	Must(t, load.Verify(ctx))
	Must(t, Eventually(ctx, func() error {
		plan, err := m.Plan(ctx)
		if plan.LeaseExemption != 0 {
			return fmt.Errorf("the primary has not gone back to its lease: %+v", plan)
		}
		return err
	}))
}
