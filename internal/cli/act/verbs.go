package act

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/cli/live"
)

func (a actor) restart(ctx context.Context) (Result, error) {
	if err := a.checkSupported(wellknown.ActionRestart); err != nil {
		return Result{}, err
	}
	if a.Wait && a.service.Details.ManualRestart {
		return Result{}, exit.Refused.Errorf("spec.updateStrategy holds pods of %s back, so a restart would not end: add --wait=false, and delete those pods yourself", a.service)
	}
	return a.perform(ctx, request{action: wellknown.ActionRestart, verify: func(now outcome) (string, error) {
		return fmt.Sprintf("Restarted %s.", now), nil
	}})
}

// switchover takes a member's name or number, or nothing for the best replica.
func (a actor) switchover(ctx context.Context, to string) (Result, error) {
	if err := a.checkSupported(wellknown.ActionSwitchover); err != nil {
		return Result{}, err
	}
	parts, err := a.Parts(ctx, a.service)
	if err != nil {
		return Result{}, err
	}
	before := parts.Topology.Observation.Leader
	var names []string
	for _, m := range parts.Topology.Status.AtProvider.Members {
		names = append(names, m.Name)
		if m.Name == a.service.ObjectName(to) {
			to = m.Name
		}
	}
	switch {
	case to != "" && !slices.Contains(names, to):
		return Result{}, exit.Usage.Errorf("%q is no member of %s: write one of %s", to, a.service, strings.Join(names, ", "))
	case to != "" && to == before:
		return Result{Service: a.service.String(), Action: string(wellknown.ActionSwitchover), Done: true, Message: to + " is the primary already."}, nil
	case len(names) < 2:
		return Result{}, exit.Refused.Errorf("%s has no replica to switch to: raise spec.replicas", a.service)
	}
	// A failover that was waiting for this token reports it as handled when it starts.
	failingOver := func(now *live.Service) bool {
		return now.HasReason(wellknown.ConditionProgressing, wellknown.ReasonFailingOver, wellknown.ReasonResuming)
	}
	return a.perform(ctx, request{action: wellknown.ActionSwitchover, arguments: map[string]string{wellknown.ArgumentTo: to}, stillRunning: failingOver, verify: func(now outcome) (string, error) {
		primary := now.leader
		moved := primary != "" && primary != before
		isTarget := to == "" || primary == to
		if !moved || !isTarget {
			return "", exit.Refused.Errorf("the primary is %s. %s", cmp.Or(primary, "not known"), now.Message(wellknown.ConditionDegraded, corev1.ConditionTrue))
		}
		return fmt.Sprintf("The primary of %s is now %s.", now, primary), nil
	}})
}

// pause waits until the provider has seen the change, because people pause a service
// in order to work on it by hand.
func (a actor) pause(ctx context.Context, paused bool) (Result, error) {
	verb, value, done := "resume", "null", "Resumed %s."
	if paused {
		verb, value, done = "pause", "true", "Paused %s: nothing is failed over, restarted or repaired until it is resumed."
	}
	result := Result{Service: a.service.String(), Action: verb, Message: fmt.Sprintf("Asked %s to %s.", a.service, verb)}
	if err := a.patch(ctx, fmt.Appendf(nil, `{"spec": {"paused": %s}}`, value)); err != nil || !a.Wait {
		return result, err
	}
	a.screen.Step(0, result.Message)
	err := a.Await(ctx, a.screen, func(ctx context.Context) (live.Progress, error) {
		t, err := a.topology(ctx)
		if err != nil {
			return live.Progress{}, err
		}
		seen := t.Status.GetCondition(xpv2.TypeSynced).ObservedGeneration == t.Object.GetGeneration()
		return live.Progress{Done: seen && t.Spec.ForProvider.Paused == paused}, nil
	})
	result.Done, result.Message = true, fmt.Sprintf(done, a.service)
	return result, err
}
