package statefulset

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	appsv1 "k8s.io/api/apps/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// startPatience is how long a pod that is not ready counts as starting.
const startPatience = 5 * time.Minute

// A request is a pod that should go, and why.
type request struct {
	member

	action disruption.Action
	reason disruption.Reason
}

// disrupt is the resource's side of the handshake, and the gate too where there
// is none.
func disrupt(s *snapshot, _ plan, d *decision) []step {
	if !s.observed() {
		d.wait("Updating", "Waiting for the StatefulSet controller to see the change.")
		return nil
	}
	if steps := slices.Concat(deleteTaken(s), stampRevisions(s), clearReleasedAbsent(s)); len(steps) > 0 {
		return steps
	}
	requests := s.requests()
	var steps []step
	for _, m := range s.pods {
		state := disruption.MarkOf(m.Pod).State
		wanted := s.spec().Gated && slices.ContainsFunc(requests, func(r request) bool { return r.UID == m.UID })
		canBeWithdrawn := state == disruption.Marked || state == disruption.Released
		if !wanted && !m.stopping() && canBeWithdrawn {
			steps = append(steps, withdraw(m))
		}
	}
	if len(steps) > 0 {
		return steps
	}
	if steps := removeWithoutPod(s, d); len(steps) > 0 {
		return steps
	}
	if s.spec().Gated {
		return askGate(s, requests, d)
	}
	return roll(s, requests, d)
}

// requests returns the pods that should go, a removal first and then from the
// highest ordinal down.
func (s *snapshot) requests() []request {
	var out []request
	leaving, shrinking := s.leaving()
	for _, m := range slices.Backward(s.pods) {
		if m.stopping() || !s.current().has(m.ordinal) {
			continue
		}
		if shrinking && m.ordinal == leaving && !s.removalUnderWay() {
			out = slices.Insert(out, 0, request{m, disruption.Remove, disruption.ScaleDown})
		} else if reason := s.restartReason(m); reason != "" {
			out = append(out, request{m, disruption.Restart, reason})
		}
	}
	return out
}

func (s *snapshot) removalUnderWay() bool {
	return slices.ContainsFunc(s.pods, func(m member) bool { return !s.current().has(m.ordinal) })
}

// deleteTaken deletes the pods whose restart is final. Removed pods are the
// StatefulSet controller's to delete, unless it is stuck before it gets to them.
func deleteTaken(s *snapshot) []step {
	_, stuck := s.firstLackingVolume()
	var steps []step
	for _, m := range s.pods {
		mark, inSet := disruption.MarkOf(m.Pod), s.current().has(m.ordinal)
		switch {
		case m.stopping():
		case inSet && mark.State == disruption.Taken:
			steps = append(steps, s.deleteGivenUp(m)...)
			steps = append(steps, deletePod(m).withEvent("Restarted pod %s (%s)", m.Name, mark.Reason))
		case !inSet && stuck:
			steps = append(steps, deletePod(m))
		}
	}
	return steps
}

func askGate(s *snapshot, requests []request, d *decision) []step {
	var marks, takes []step
	waiting := map[disruption.Action][]string{}
	for _, r := range requests {
		mark := disruption.MarkOf(r.Pod)
		unmarked := mark.Action != r.action || mark.Reason != r.reason
		// Before the mark, so that the gate prepares nothing in vain, and again before the take.
		due := unmarked || mark.State == disruption.Released
		if due && !s.mayStop(r, d) {
			if mark.State != disruption.Unmarked {
				marks = append(marks, withdraw(r.member))
			}
			continue
		}
		switch {
		case unmarked:
			marks = append(marks, handshake("MarkPod", r.member, func(ctx context.Context, e *external) error {
				return disruption.Request(ctx, e.Client, r.Pod, r.action, r.reason)
			}))
		case mark.State == disruption.Released:
			takes = append(takes, handshake("TakePod", r.member, func(ctx context.Context, e *external) error {
				return disruption.Take(ctx, e.Client, r.Pod)
			}))
		}
		waiting[r.action] = append(waiting[r.action], r.Name)
	}
	for _, action := range []disruption.Action{disruption.Remove, disruption.Restart} {
		if names := waiting[action]; len(names) > 0 {
			d.wait("WaitingForGate", "Waiting until it is safe to %s %s.", action, listed(names))
		}
	}
	return slices.Concat(marks, takes)
}

// roll takes a pod that is down already at once, since that costs nothing and
// may be what mends it. It takes one that is up only when enough others are.
func roll(s *snapshot, requests []request, d *decision) []step {
	if len(requests) == 0 {
		return nil
	}
	if s.goal().size() == 0 {
		// Members that stop together leave no volume behind the others.
		return []step{scale(s, span{s.current().start, s.current().start})}
	}
	for _, r := range requests {
		if !r.ready() {
			return []step{seize(r)}
		}
	}
	next := requests[0]
	allowed := 1
	if next.reason == disruption.Outdated && !s.couldNotReturn(next) {
		allowed = s.maxUnavailable()
	}
	if down := s.unavailable(next); len(down) >= allowed {
		d.wait("Rolling", "Waiting to %s %s: %s.", next.action, next.Name, down[0])
		return nil
	}
	if !s.mayStop(next, d) {
		return nil
	}
	return []step{seize(next)}
}

// couldNotReturn reports whether Kubernetes would make a pod anew only once a lower one is ready.
func (s *snapshot) couldNotReturn(next request) bool {
	if s.native.Spec.PodManagementPolicy != appsv1.OrderedReadyPodManagement {
		return false
	}
	for ordinal := s.current().start; ordinal < next.ordinal; ordinal++ {
		if m, exists := s.pod(ordinal); !exists || !m.ready() {
			return true
		}
	}
	return false
}

// unavailable says which members, besides next, are down or stopping.
func (s *snapshot) unavailable(next request) (why []string) {
	const down = " is not available"
	for _, m := range s.pods {
		if !s.current().has(m.ordinal) {
			why = append(why, m.Name+down)
		}
	}
	first, stuck := s.firstLackingVolume()
	needed := s.current()
	if next.action == disruption.Remove {
		// The others that leave need not come up first, and may be unable to.
		needed = s.goal()
	}
	for ordinal := needed.start; ordinal < needed.end; ordinal++ {
		m, exists := s.pod(ordinal)
		// Above a pod that lacks a volume, a member can neither come back nor be
		// mended before its turn. Waiting for it would never end.
		above := stuck && ordinal > first
		notComing := !exists || s.longDown(m)
		cannotReturnYet := above && notComing
		if ordinal == next.ordinal || cannotReturnYet {
			continue
		}
		if !exists || !m.ready() {
			why = append(why, s.podName(ordinal)+down)
			continue
		}
		// Only the clock ends this wait, and a new message has it polled quickly again.
		since, _ := m.readySince()
		if minReady := time.Duration(s.native.Spec.MinReadySeconds) * time.Second; minReady > 0 && s.now.Sub(since) < minReady {
			why = append(why, m.Name+" has been ready for less than minReadySeconds")
		}
	}
	return why
}

// longDown reports whether a pod has had its time to become ready.
func (s *snapshot) longDown(m member) bool {
	since, ready := m.readySince()
	if since.IsZero() {
		since = m.CreationTimestamp.Time
	}
	return !ready && s.now.Sub(since) >= startPatience
}

// removeWithoutPod removes a member that has no pod to mark, as when a quota
// keeps it from being created. A gate is asked if the member has data.
func removeWithoutPod(s *snapshot, d *decision) []step {
	ordinal, shrinking := s.leaving()
	if _, exists := s.pod(ordinal); !shrinking || exists {
		return nil
	}
	if !s.spec().Gated && s.goal().size() == 0 {
		return []step{scale(s, span{s.current().start, s.current().start})}
	}
	name := s.podName(ordinal)
	hasData := slices.ContainsFunc(s.claimsOf(ordinal), func(c claim) bool { return !volume.Empty(c.PersistentVolumeClaim) })
	released := slices.Contains(strings.Split(s.resource.Annotations[wellknown.AnnotationReleasedAbsent], ","), name)
	if s.spec().Gated && hasData && !released {
		d.wait("WaitingForGate", "Waiting to remove %s: with no pod, nothing can check that its data is not needed. If none can start, annotate this resource with %s=%s.",
			name, wellknown.AnnotationReleasedAbsent, name)
		return nil
	}
	return removeMember(s, ordinal)
}

// clearReleasedAbsent keeps a release from outliving the scale-down it was for.
func clearReleasedAbsent(s *snapshot) []step {
	if _, shrinking := s.leaving(); shrinking || s.resource.Annotations[wellknown.AnnotationReleasedAbsent] == "" {
		return nil
	}
	return []step{{name: "ClearRelease", object: s.resource.Name, do: func(ctx context.Context, e *external) error {
		return kube.Edit(ctx, e.Client, e.resource, func(mr *v1alpha1.StatefulSet) {
			meta.RemoveAnnotations(mr, wellknown.AnnotationReleasedAbsent)
		})
	}}}
}

func withdraw(m member) step {
	return handshake("WithdrawMark", m, func(ctx context.Context, e *external) error {
		return disruption.Withdraw(ctx, e.Client, m.Pod)
	})
}

func seize(r request) step {
	return handshake("TakePod", r.member, func(ctx context.Context, e *external) error {
		return disruption.Seize(ctx, e.Client, r.Pod, r.action, r.reason)
	})
}

func handshake(name string, m member, do func(context.Context, *external) error) step {
	return step{name: name, object: m.Name, do: do}
}
