package statefulset

import (
	"cmp"
	"fmt"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// report writes a snapshot, and the decision about it, into the status.
func report(mr *v1alpha1.StatefulSet, s *snapshot, d decision) {
	managing := kube.Allows(mr, xpv2.ManagementActionUpdate)
	if len(d.steps) > 0 && len(d.waits) == 0 && managing {
		d.wait("Updating", "Updating StatefulSet %q.", s.name())
	}
	before := mr.Status.AtProvider
	mr.Status.AtProvider = v1alpha1.StatefulSetObservation{}
	ready, risks := xpv2.Unavailable(), condition.Findings(nil)
	if s.native == nil || s.owner().Owns(s.native) || !managing {
		mr.Status.AtProvider, ready, risks = observation(s, before), readiness(s, managing), risksOf(s)
	}
	condition.Set(mr, ready,
		d.refusals.Condition(condition.Refused, condition.AcceptedWith(s.onDeleteNote())),
		d.waits.Condition(condition.Progressing, condition.Settled),
		risks.Condition(condition.Degraded, s.riskless))
}

// riskless is the condition Degraded when nothing is known to be wrong.
func (s *snapshot) riskless() xpv2.Condition {
	c := condition.Healthy()
	if len(s.pods) == 0 {
		c.Reason = "NoPod"
	}
	return c
}

func observation(s *snapshot, before v1alpha1.StatefulSetObservation) v1alpha1.StatefulSetObservation {
	o := v1alpha1.StatefulSetObservation{Replicas: int32(len(s.pods))}
	for _, c := range s.claims {
		o.Volumes = append(o.Volumes, v1alpha1.MemberVolume{
			Name: c.Name, Template: c.template, Ordinal: c.ordinal, Retained: !s.inUse(c), Stale: c.stale(),
			VolumeObservation: volume.Observe(c.PersistentVolumeClaim),
		})
	}
	for _, m := range s.pods {
		if m.ready() {
			o.ReadyReplicas++
		}
	}
	if s.native == nil {
		// A recreate changes no pod.
		if s.record != nil {
			o.UpdatedReplicas, o.DeferredReplicas, o.Revision = before.UpdatedReplicas, before.DeferredReplicas, before.Revision
		}
		return o
	}
	for _, m := range s.pods {
		if m.stopping() || !s.current().has(m.ordinal) || s.outdated(m) {
			continue
		}
		o.UpdatedReplicas++
		if s.differs(m) {
			o.DeferredReplicas++
		}
	}
	if o.UpdatedReplicas == s.current().size() {
		o.Revision = cmp.Or(s.revision(), s.native.Status.UpdateRevision)
	}
	return o
}

// readiness is whether every wanted member is ready.
func readiness(s *snapshot, managing bool) xpv2.Condition {
	switch {
	case s.running() == nil:
		return xpv2.Unavailable()
	case s.hold() != "" && managing:
		return xpv2.Unavailable().WithMessage("The set is held stopped.")
	}
	want := s.current()
	if managing {
		want = s.goal()
	}
	for ordinal := want.start; ordinal < want.end; ordinal++ {
		if m, ok := s.pod(ordinal); !ok || !m.ready() {
			return xpv2.Unavailable().WithMessage("Not every member is ready.")
		}
	}
	return xpv2.Available()
}

func risksOf(s *snapshot) condition.Findings {
	if s.resource.DeletionTimestamp != nil {
		return nil
	}
	var risks condition.Findings
	for _, c := range s.claims {
		movedOff := c.Annotations[wellknown.AnnotationGivenUp] != ""
		if s.inUse(c) && !movedOff || c.DeletionTimestamp == nil {
			risks.Add(volume.Risk(c.PersistentVolumeClaim))
		}
		// An autoscaler, or kubectl scale, starts a member without asking.
		m, ok := s.pod(c.ordinal)
		mounted := ok && volume.Mounts(m.Pod, c.Name)
		if mounted && s.mustAsk(c) && s.stays(c.ordinal) {
			f := s.staleVolume(c)
			f.Message = fmt.Sprintf("Pod %s was started on a stale volume. %s", m.Name, f.Message)
			risks.Add(f)
		}
	}
	return append(risks, s.troubles()...)
}
