package fleet

import (
	"testing"
	"time"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

func TestOnlyTheAwaitedApprovalCounts(t *testing.T) {
	w := newWorld(t)
	w.claims("dev1", "prod1")
	w.begin(upgrade, "state: Plan", "stages: [{"+devStage+", approval: true}, {name: rest, approval: true}]")
	w.expect(v1alpha1.PhasePlanned, "Planned", "")

	// It comes together with the start, before the update could show that it waits.
	tooSoon := w.give(w.approval("canary", v1alpha1.Before))
	w.edit("{state: Run}")
	w.running("AwaitingApproval", "stage: canary")
	want(t, "one that came too soon", w.verdict(tooSoon), "False NotAwaited")

	otherPlan := w.approval("canary", v1alpha1.Before)
	otherPlan.Spec.PlanHash = "0123456789abcdef0123"
	wrong := map[*v1alpha1.FleetApproval]string{
		w.give(otherPlan): "False OtherPlan",
		w.give(w.approval("rest", v1alpha1.Before)):  "False NotAwaited",
		w.give(w.approval("canary", v1alpha1.After)): "False NotAwaited",
	}
	w.running("AwaitingApproval", "stage: canary")
	w.wantWritten()

	// Neither deleting it nor a rejection takes an accepted one back.
	w.edit("{state: Pause}")
	right := w.give(w.approval("canary", v1alpha1.Before))
	w.expect(v1alpha1.PhasePaused, "Paused", "")
	must(t, w.admin.Client.Delete(w.ctx, right))
	late := w.approval("canary", v1alpha1.Before)
	late.Spec.Decision = v1alpha1.Reject
	wrong[w.give(late)] = "False AlreadyDecided"
	w.edit("{state: Run}")
	w.running("Updating", "dev1")
	want(t, "who gave it", w.update().Status.Approvals[0].Approver, "approver")

	w.answer("dev1")
	w.running("AwaitingApproval", "stage: rest")
	w.running("AwaitingApproval", "stage: rest")
	for a, verdict := range wrong {
		want(t, place(a.Spec.Gate), w.verdict(a), verdict)
	}

	yes, no := w.give(w.approval("rest", v1alpha1.Before)), w.approval("rest", v1alpha1.Before)
	no.Spec.Decision = v1alpha1.Reject
	w.give(no)
	w.expect(v1alpha1.PhaseRejected, "Rejected", "approver rejected it before rest")
	w.readAs("rejected", "FleetUpdate", w.name, "Failed Degraded")
	want(t, "verdicts", w.verdict(yes)+", "+w.verdict(no), "False AlreadyDecided, True Accepted")
	w.wantWritten("dev1")
}

func TestAnApprovalDoesNotOutliveItsUpdate(t *testing.T) {
	w := newWorld(t)
	w.claims("db1")
	const gated = "stages: [{name: all, approval: true}]"
	w.begin(upgrade, gated)
	w.running("AwaitingApproval", "")
	orphan, replayed := w.approval("all", v1alpha1.Before), w.approval("all", v1alpha1.Before)
	must(t, w.author.Client.Delete(w.ctx, w.update()))

	w.give(orphan)
	_, err := w.controller(w.provider.Client, w.provider.Client).Reconcile(w.ctx, request(w.name))
	must(t, err)
	want(t, "with no update", w.verdict(orphan), "False NoPlan")

	w.begin(upgrade, gated)
	w.running("AwaitingApproval", "")
	w.give(replayed)
	w.running("AwaitingApproval", "")
	want(t, "for the same manifest applied again", w.verdict(replayed), "False OtherPlan")
}

func TestSoakAndApprovalInEitherOrder(t *testing.T) {
	// Each step approves or lets half an hour pass, and then names what is waited for.
	type step struct {
		approve bool
		reason  string
	}
	const approval, soak, over = "AwaitingApproval", "Soaking", "Updating"
	for name, tc := range map[string]struct {
		order string
		steps []step
	}{
		"any, approved first":  {"Any", []step{{false, approval}, {true, soak}, {false, over}}},
		"any, soaked first":    {"Any", []step{{false, approval}, {false, approval}, {true, over}}},
		"the soak must end":    {"SoakFirst", []step{{true, soak}, {false, soak}, {false, approval}, {true, over}}},
		"the soak must follow": {"ApprovalFirst", []step{{false, approval}, {false, approval}, {true, soak}, {false, soak}, {false, over}}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.claims("dev1", "prod1")
			w.begin(upgrade, "stages: [{"+devStage+", soak: 1h, approvalAfter: true, order: "+tc.order+"}, {name: rest}]")
			w.running("Updating", "dev1")
			w.answer("dev1")
			w.running(map[bool]string{true: soak, false: approval}[tc.order == "SoakFirst"], "")
			for _, s := range tc.steps {
				if s.approve {
					w.give(w.approval("canary", v1alpha1.After))
				} else {
					w.now = w.now.Add(30 * time.Minute)
				}
				w.running(s.reason, "")
			}
			w.wantWritten("dev1", "prod1")
		})
	}
}
