package statefulset

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/podstatus"
	"holdfast.dev/holdfast/internal/controller/preflight"
)

// referencePatience is how long after an edit an object that it names may still
// be on its way. They are applied together, in no order.
const referencePatience = 15 * time.Second

// working reports whether stopping the pod may interrupt something.
func (m member) working() bool {
	if m.stopping() || m.Annotations[wellknown.AnnotationCannotStart] != "" {
		return false
	}
	return m.ready() || podstatus.Started(m.Pod)
}

// ask returns the report on a request. Until the snapshot has it, the report is
// empty and the decision holds the question: see external.look.
func (s *snapshot) ask(d *decision, r preflight.Request) preflight.Report {
	r.Skip = s.spec().SkipChecks
	var uids []types.UID
	for _, pod := range slices.Concat(r.Working, r.Down) {
		uids = append(uids, pod.UID)
	}
	key := kube.Hash([]any{r.Set.Spec.Template, r.Name, r.Now, uids})
	report, answered := s.reports[key]
	if !answered {
		d.questions = append(d.questions, question{key, r})
	}
	return report
}

// A question is what a decision has to know, and cannot find out without I/O.
type question struct {
	key     string
	request preflight.Request
}

// clearTemplate reports whether a new template may go into the native set, or
// returns the steps that find out. It looks this early since any pod that dies
// comes back with the set's template.
func clearTemplate(s *snapshot, desired *appsv1.StatefulSet, d *decision) (steps []step, cleared bool) {
	r := preflight.Request{Set: desired.DeepCopy()}
	r.Set.UID = s.native.UID
	for _, m := range slices.Backward(s.pods) {
		switch {
		case m.stopping() || !s.goal().has(m.ordinal):
		case m.working():
			r.Working = append(r.Working, m.Pod)
		default:
			r.Down = append(r.Down, m.Pod)
		}
	}
	if len(r.Working) == 0 {
		// There is nothing to lose, and the edit may be the repair.
		return nil, true
	}
	pull := s.wantedPull(r.Set)
	// A pod that pulls takes some quota, which would mislead the checks.
	if steps := s.endPull(); len(steps) > 0 && !s.isPulling(pull) {
		return steps, false
	}
	if s.awaitsPull(pull, d) {
		return nil, false
	}
	report := s.ask(d, r)
	if i := slices.IndexFunc(report.Obstacles, func(o preflight.Obstacle) bool { return o.Invalid }); i >= 0 {
		d.refusals.Add(kube.Rejected(report.Obstacles[i].Cause))
		return nil, false
	}
	if causes := lasting(s, report); len(causes) > 0 {
		d.holdEdit(causes)
		return nil, false
	}
	if why := report.Against(); why != "" {
		d.wait(wellknown.ReasonPodWouldNotStart, "The edit waits, because %s.", why)
		return nil, false
	}
	steps = s.startPull(pull, report.Node)
	return steps, len(steps) == 0
}

func (d *decision) holdEdit(causes []string) {
	d.refusals.Add(&condition.Finding{Reason: wellknown.ReasonPodWouldNotStart, Message: preflight.Held(causes)})
	d.wait(wellknown.ReasonPodWouldNotStart, "The members keep running as they are. The edit goes on by itself once a new pod could start.")
}

// lasting returns the causes that will not go away by themselves.
func lasting(s *snapshot, report preflight.Report) (causes []string) {
	justEdited := s.now.Sub(s.editedAt()) < referencePatience
	for _, o := range report.Obstacles {
		mayArrive := justEdited && o.Check == v1alpha1.CheckReferences
		if !o.Passing && !mayArrive {
			causes = append(causes, o.Cause)
		}
	}
	return causes
}

func (s *snapshot) editedAt() (at time.Time) {
	for _, entry := range s.resource.ManagedFields {
		if entry.Subresource != "" || entry.Time == nil {
			continue
		}
		if entry.Time.After(at) {
			at = entry.Time.Time
		}
	}
	return at
}

// mayStop looks again just before a working pod is restarted. Much can have
// changed since the template was accepted, and a restart needs no new template.
func (s *snapshot) mayStop(r request, d *decision) bool {
	if r.action != disruption.Restart || !r.working() {
		return true
	}
	why := s.ask(d, preflight.Request{Set: s.native, Working: []*corev1.Pod{r.Pod}, Now: true}).Against()
	if why != "" {
		// This wait comes first, because a gate reads from its reason that no more marks will come.
		d.waits = slices.Insert(d.waits, 0, condition.Finding{
			Reason: wellknown.ReasonPodWouldNotStart, Message: fmt.Sprintf("Waiting to restart %s, because %s.", r.Name, why),
		})
	}
	return why == ""
}

func (s *snapshot) skips(check v1alpha1.PreflightCheck) bool {
	return slices.Contains(s.spec().SkipChecks, check)
}
