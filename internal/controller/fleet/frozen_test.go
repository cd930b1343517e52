package fleet

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

func TestFrozenStatus(t *testing.T) {
	at := func(minute int) *metav1.Time { return new(metav1.Date(2027, 1, 15, 8, minute, 0, 0, time.UTC)) }
	scheme := kube.NewScheme()
	frozen.Format[v1alpha1.FleetUpdateStatus]{
		Name: "status",
		Read: func(b []byte) (st v1alpha1.FleetUpdateStatus, err error) {
			fu := &v1alpha1.FleetUpdate{}
			text := fmt.Appendf(nil, `{"apiVersion":"holdfast.dev/v1alpha1","kind":"FleetUpdate","metadata":{"name":"u","uid":"u"},"status":%s}`, b)
			if _, _, err := serializer.NewCodecFactory(scheme).UniversalDeserializer().Decode(text, nil, fu); err != nil {
				return st, err
			}
			c := fake.NewClientBuilder().WithScheme(scheme).WithObjects(fu).Build()
			dr, err := (&Reconciler{Client: c, Live: c}).open(t.Context(), "u")
			if err != nil {
				return st, err
			}
			return dr.status, nil
		},
	}.Check(t, v1alpha1.FleetUpdateStatus{
		ObservedGeneration: 3, Phase: v1alpha1.PhaseHalted, Stage: "canary", WaitingFor: "a person",
		Counts:     v1alpha1.Counts{Total: 28, Pending: 1, Updating: 2, Updated: 3, Pinned: 4, Failed: 5, Skipped: 6, Gone: 7},
		Conditions: []metav1.Condition{{Type: "Degraded", Status: metav1.ConditionTrue, Reason: "TargetFailed", Message: "One has failed.", ObservedGeneration: 3, LastTransitionTime: *at(0)}},
		PlanHash:   "plan-hash", SpecHash: "spec-hash", CompositionRevisions: map[string]string{"xmariadbs.holdfast.dev": "xmariadbs-1a2b3c4"},
		AwaitedApproval: &v1alpha1.Gate{PlanHash: "plan-hash", Stage: "canary", When: v1alpha1.After},
		Approvals: []v1alpha1.AcceptedApproval{{
			Gate: v1alpha1.Gate{PlanHash: "plan-hash", Stage: "canary", When: v1alpha1.Before},
			Name: "go-ahead", UID: "approval-uid", Approver: "ada", Decision: v1alpha1.Approve, Time: *at(1),
		}},
		Halt: &v1alpha1.Halt{Reason: "TargetFailed", Message: "MariaDBClaim/shop/db"}, Resumed: "again",
		Drift:     v1alpha1.Drift{Appeared: 8, Relabelled: 9, Notes: []string{"MariaDBClaim/shop/new has appeared."}},
		StartTime: at(2), EndTime: at(7),
		Stages: []v1alpha1.StageStatus{{
			Name: "canary", Counts: v1alpha1.Counts{Total: 1, Failed: 1}, StartTime: at(3), HealthySince: at(5), EndTime: at(6), Waived: true,
			Targets: []v1alpha1.Target{{
				Kind: "MariaDBClaim", Namespace: "shop", Name: "db", UID: "target-uid", State: v1alpha1.TargetFailed,
				Message: "it is not ready", Previous: "exactVersion: 10.11.18", Since: at(4), Generation: 12, Remains: "remains-hash",
			}},
		}},
	})
	frozen.Words(t, map[string]any{
		"Refused": v1alpha1.PhaseRefused, "Planned": v1alpha1.PhasePlanned, "Running": v1alpha1.PhaseRunning, "Paused": v1alpha1.PhasePaused,
		"Succeeded": v1alpha1.PhaseSucceeded, "Rejected": v1alpha1.PhaseRejected, "Aborted": v1alpha1.PhaseAborted,
		"Pending": v1alpha1.TargetPending, "Starting": v1alpha1.TargetStarting, "Updating": v1alpha1.TargetUpdating, "Updated": v1alpha1.TargetUpdated,
		"Pinned": v1alpha1.TargetPinned, "Skipped": v1alpha1.TargetSkipped, "Gone": v1alpha1.TargetGone, "Reject": v1alpha1.Reject,
		"holdfast.dev/resume": v1alpha1.AnnotationResume,
	})
}
