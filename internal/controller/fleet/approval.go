package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

// A verdict says whether an approval counts. It is given once.
type verdict struct {
	approval        *v1alpha1.FleetApproval
	counts          bool
	reason, message string
}

// judgeApprovals compares each approval with the gate that the stored status shows, so
// that one which came early never counts later.
func (d *decision) judgeApprovals() {
	approvals := slices.Clone(d.approvals)
	// Of two that came together, the rejection is heard.
	slices.SortStableFunc(approvals, func(a, b v1alpha1.FleetApproval) int {
		return cmp.Or(-strings.Compare(string(a.Spec.Decision), string(b.Spec.Decision)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	})
	for i := range approvals {
		v := d.judge(&approvals[i])
		v.approval = &approvals[i]
		d.verdicts = append(d.verdicts, v)
	}
}

func (d *decision) judge(a *v1alpha1.FleetApproval) verdict {
	st, gate := &d.status, a.Spec.Gate
	accepted := verdict{counts: true, reason: "Accepted", message: fmt.Sprintf("It counts %s.", place(gate))}
	ignored := func(reason, format string, args ...any) verdict {
		return verdict{reason: reason, message: "It does not count, and never will: " + fmt.Sprintf(format, args...) + "."}
	}
	earlier := d.decided(gate)
	switch {
	case earlier != nil && earlier.UID == a.UID:
		return accepted
	case earlier != nil:
		return ignored("AlreadyDecided", "%s has decided, in %s", earlier.Approver, earlier.Name)
	case st.PlanHash == "":
		return ignored("NoPlan", "there is no FleetUpdate %s with a plan", a.Spec.FleetUpdate)
	case gate.PlanHash != st.PlanHash:
		return ignored("OtherPlan", "it is for the plan %s, and the update's is %s", gate.PlanHash, st.PlanHash)
	case st.AwaitedApproval == nil:
		return ignored("NotAwaited", "the update waits for no approval now")
	case *st.AwaitedApproval != gate:
		return ignored("NotAwaited", "the update waits for an approval %s", place(*st.AwaitedApproval))
	}
	st.AwaitedApproval = nil
	st.Approvals = append(st.Approvals, v1alpha1.AcceptedApproval{
		Gate: gate, Name: a.Name, UID: a.UID, Approver: a.Spec.Approver, Decision: a.Spec.Decision, Time: *d.stamp(),
	})
	if a.Spec.Decision == v1alpha1.Approve {
		d.note("Approved", "%s approved %s.", a.Spec.Approver, place(gate))
	}
	return accepted
}

func (d *decision) decided(gate v1alpha1.Gate) *v1alpha1.AcceptedApproval {
	return d.accepted(func(a v1alpha1.AcceptedApproval) bool { return a.Gate == gate })
}

func (d *decision) rejection() *v1alpha1.AcceptedApproval {
	return d.accepted(func(a v1alpha1.AcceptedApproval) bool { return a.Decision == v1alpha1.Reject })
}

func (d *decision) accepted(is func(v1alpha1.AcceptedApproval) bool) *v1alpha1.AcceptedApproval {
	if i := slices.IndexFunc(d.status.Approvals, is); i >= 0 {
		return &d.status.Approvals[i]
	}
	return nil
}

// approved reports whether a gate has its approval, and otherwise waits for it.
func (d *decision) approved(s stage, when v1alpha1.When) bool {
	gate := v1alpha1.Gate{PlanHash: d.status.PlanHash, Stage: s.Name, When: when}
	if d.decided(gate) != nil {
		return true
	}
	// No approval is asked for while a target that has the change is unhealthy.
	if !d.updatedAreWell(0) {
		return false
	}
	d.status.AwaitedApproval = &gate
	d.wait = wait{"AwaitingApproval", "approval " + place(gate), fmt.Sprintf(
		"Waiting for a FleetApproval with fleetUpdate: %s, planHash: %q, stage: %s, when: %s.", d.update.Name, gate.PlanHash, s.Name, when)}
	if was := d.update.Status.AwaitedApproval; was == nil || *was != gate {
		d.note(eventApprovalAwaited, "%s", d.wait.message)
	}
	return false
}

func place(g v1alpha1.Gate) string { return strings.ToLower(string(g.When)) + " " + g.Stage }
