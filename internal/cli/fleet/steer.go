package fleet

import (
	"context"
	"fmt"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/screen"
)

// A Result is the outcome of a verb.
type Result struct {
	FleetUpdate string `json:"fleetUpdate"`
	// Approval names the FleetApproval that was written, if one was.
	Approval string `json:"approval,omitempty"`
	// Done is false if it was only asked for.
	Done    bool   `json:"done"`
	Message string `json:"message"`
}

type steering struct {
	*live.Cluster
	live.WaitOptions

	screen *screen.Screen
	update *v1alpha1.FleetUpdate
}

// decide approves or rejects the gate that the update waits at, unless the user named another.
func (s steering) decide(ctx context.Context, decision v1alpha1.Decision, meant v1alpha1.Gate, comment string) (Result, error) {
	u, gate := s.update, s.update.Status.AwaitedApproval
	switch {
	case gate == nil:
		return Result{}, exit.Refused.Errorf("%s waits for no approval. %s", u.Name, progress(u))
	case meant.Stage != "" && meant.Stage != gate.Stage, meant.PlanHash != "" && meant.PlanHash != gate.PlanHash,
		meant.When != "" && !strings.EqualFold(string(meant.When), string(gate.When)):
		return Result{}, exit.Refused.Errorf("%s waits %s the stage %s of the plan %s, which is not the one you named", u.Name, strings.ToLower(string(gate.When)), gate.Stage, gate.PlanHash)
	}
	self := &authenticationv1.SelfSubjectReview{}
	if err := s.Create(ctx, self); err != nil {
		return Result{}, fmt.Errorf("cannot tell who you are: %w", err)
	}
	approval := &v1alpha1.FleetApproval{
		ObjectMeta: metav1.ObjectMeta{GenerateName: u.Name + "-"},
		Spec:       v1alpha1.FleetApprovalSpec{FleetUpdate: u.Name, Gate: *gate, Approver: self.Status.UserInfo.Username, Decision: decision, Comment: comment},
	}
	if err := s.Create(ctx, approval); err != nil {
		return Result{}, err
	}
	what := fmt.Sprintf("%s %s the stage %s of %s, as %s.", strings.ToLower(string(decision)), strings.ToLower(string(gate.When)), gate.Stage, u.Name, approval.Spec.Approver)
	if !s.Wait {
		return Result{FleetUpdate: u.Name, Approval: approval.Name, Message: "Written: " + what}, nil
	}
	return Result{FleetUpdate: u.Name, Approval: approval.Name, Done: true, Message: "Accepted: " + what}, s.Await(ctx, s.screen, func(ctx context.Context) (live.Progress, error) {
		err := s.Get(ctx, client.ObjectKeyFromObject(approval), approval)
		verdict := meta.FindStatusCondition(approval.Status.Conditions, wellknown.ConditionAccepted)
		if verdict != nil && verdict.Status == metav1.ConditionFalse {
			err = exit.Refused.Errorf("the provider did not accept the decision: %s", verdict.Message)
		}
		return live.Progress{Done: verdict != nil, Message: "Waiting for the provider to check " + approval.Name + "."}, err
	})
}

// setState also ends a halt, if the state is Run.
func (s steering) setState(ctx context.Context, state v1alpha1.State) (Result, error) {
	u := s.update.DeepCopy()
	switch {
	case u.Status.Phase.Final():
		return Result{}, exit.Refused.Errorf("%s has ended: it is %s", u.Name, u.Status.Phase)
	case u.Spec.State == v1alpha1.StatePlan && state == v1alpha1.StatePause:
		return Result{}, exit.Refused.Errorf("%s is only planned, so there is nothing to pause", u.Name)
	}
	token := ""
	u.Spec.State = state
	if state == v1alpha1.StateRun && u.Status.Halt != nil {
		token = time.Now().UTC().Format(time.RFC3339Nano)
		metav1.SetMetaDataAnnotation(&u.ObjectMeta, v1alpha1.AnnotationResume, token)
	}
	if err := s.Patch(ctx, u, client.MergeFrom(s.update)); err != nil || !s.Wait {
		return Result{FleetUpdate: u.Name, Message: fmt.Sprintf("Set the state of %s to %s.", u.Name, state)}, err
	}
	var now *v1alpha1.FleetUpdate
	err := s.Await(ctx, s.screen, func(ctx context.Context) (_ live.Progress, err error) {
		now, err = get(ctx, s.Cluster, u.Name)
		resumed := token == "" || now.Status.Resumed == token
		seen := now.Status.ObservedGeneration >= u.Generation && resumed
		return live.Progress{Done: seen, Message: "Waiting for the provider to see it."}, err
	})
	if err != nil {
		return Result{}, err
	}
	message := strings.TrimSpace(fmt.Sprintf("%s is %s. %s", u.Name, now.Status.Phase, progress(now)))
	if state == v1alpha1.StateRun && stuck(*now) {
		return Result{}, exit.Unhealthy.Errorf("%s", message)
	}
	return Result{FleetUpdate: u.Name, Done: true, Message: message}, nil
}
