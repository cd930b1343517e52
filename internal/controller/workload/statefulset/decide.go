package statefulset

import (
	"fmt"
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// maxNameLength leaves room in a label value for the revision's hash.
const maxNameLength = 52

// A decision is what to do next, and what to tell the user.
type decision struct {
	// steps are taken in order, and then the cluster is read again.
	steps    []step
	refusals condition.Findings
	waits    condition.Findings
	// questions are preflight checks that have yet to be run. While there are any, the rest
	// is provisional: it assumes that they pass.
	questions []question
}

func (d *decision) wait(reason, format string, args ...any) {
	d.waits.Addf(reason, format, args...)
}

func (d *decision) settled() bool { return len(d.steps)+len(d.refusals)+len(d.waits) == 0 }

// A stage returns the steps that it wants taken before any later stage's. It
// may note in d what it waits for.
type stage func(s *snapshot, p plan, d *decision) []step

var stages = []stage{
	secure,
	finishRemovals,
	deleteScaledAway,
	keepMountedClaims,
	trackStaleClaims,
	growClaims,
	updateClaims,
	keepFallback,
	fallBack,
	updateSpec,
	scaleUp,
	disrupt,
	awaitConvergence,
}

// decide returns the next steps for the set in s.
func decide(s *snapshot) decision {
	var d decision
	if s.resource.DeletionTimestamp != nil {
		d.steps = tearDown(s, &d)
		return d
	}
	if s.native != nil && !kube.Allows(s.resource, xpv2.ManagementActionUpdate) {
		return d
	}
	d.refusals.Add(checkIdentity(s))
	if len(d.refusals) > 0 {
		return d
	}
	p := newPlan(s)
	d.refusals = p.refusals
	if steps, busy := resumeRecreate(s, p, &d); busy {
		d.steps = steps
		return d
	}
	if s.native == nil {
		d.steps = create(s, p, &d)
		return d
	}
	for _, other := range s.strangers {
		if s.wanted().has(other.ordinal) {
			d.refusals.Add(&other.refusal)
		}
	}
	d.refusals.Add(checkOrdinals(s))
	for _, next := range stages {
		d.steps = next(s, p, &d)
		if len(d.steps) > 0 {
			break
		}
	}
	return d
}

func checkIdentity(s *snapshot) *condition.Finding {
	if name := s.name(); len(name) > maxNameLength || len(validation.IsDNS1123Label(name)) > 0 {
		return &condition.Finding{Reason: "InvalidName", Message: fmt.Sprintf(
			"Kubernetes cannot create pods for a StatefulSet named %q. Use at most %d lower-case letters, digits and dashes, as the resource's name or its external name.", name, maxNameLength)}
	}
	if s.native == nil {
		return nil
	}
	if f := s.owner().CheckAdoptable(s.native, s.spec().Adopt); f != nil || s.owner().Owns(s.native) {
		return f
	}
	return checkOmissions(s)
}

// updateSpec brings the native spec to the plan, by an apply where that can.
func updateSpec(s *snapshot, p plan, d *decision) []step {
	if p.desired != nil && p.desired.Annotations[annotationTemplate] != s.native.Annotations[annotationTemplate] {
		steps, cleared := clearTemplate(s, p.desired, d)
		if len(steps) > 0 {
			return steps
		}
		if !cleared {
			p.desired = nil
		}
	} else if steps := s.endPull(); len(steps) > 0 {
		return steps
	}
	switch {
	case p.desired != nil && needsRecreate(s.native, p.desired):
		return beginRecreate(s, p, d)
	case s.record != nil:
		// The edit that called for a recreate was undone in time.
		return []step{saveRecord(nil)}
	case p.desired == nil:
		return nil
	case !kube.InSync(s.native, p.desired):
		if kube.SameSeal(s.native, p.desired) && !kube.Appliable(p.desired) {
			return nil
		}
		return []step{applySet(s.native, p.desired)}
	case s.native.Annotations[annotationAdopting] != "":
		return []step{finishAdoption(s.native)}
	}
	return nil
}

// awaitConvergence notes what Kubernetes and the storage driver have yet to do.
func awaitConvergence(s *snapshot, _ plan, d *decision) []step {
	exists := map[string]bool{}
	for _, c := range s.claims {
		exists[c.Name] = true
		// The file system of a volume that no pod mounts grows at its next mount.
		if state := volume.Observe(c.PersistentVolumeClaim).State; s.inUse(c) || state == v1alpha1.VolumeGrowing {
			d.waits.Add(volume.Progress(c.PersistentVolumeClaim, s.classes))
		}
	}
	var starting, stopping []string
	for ordinal := s.current().start; ordinal < s.current().end; ordinal++ {
		m, ok := s.pod(ordinal)
		complete := ok && m.ready()
		for _, t := range s.native.Spec.VolumeClaimTemplates {
			complete = complete && exists[t.Name+"-"+m.Name]
		}
		if !complete {
			starting = append(starting, s.podName(ordinal))
		}
	}
	for _, m := range s.pods {
		if !s.current().has(m.ordinal) {
			stopping = append(stopping, m.Name)
		}
	}
	if len(d.waits) > 0 {
		return nil
	}
	switch {
	case len(starting) == 0:
	case s.fallback != nil || slices.ContainsFunc(s.pods, func(m member) bool { return s.obstacle(m) != "" }):
		// Unlike WaitingForPods, this is polled, for patience runs out with no event.
		d.wait("StartingPods", "Waiting for %s to be ready.", listed(starting))
	default:
		d.wait("WaitingForPods", "Waiting for %s to be ready. If this lasts, see the events of the pod and of the StatefulSet.", listed(starting))
	}
	if len(stopping) > 0 {
		d.wait("WaitingForPods", "Waiting for %s to stop.", listed(stopping))
	}
	return nil
}

func listed(names []string) string {
	const shown = 3
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and others"
	}
	return strings.Join(names, ", ")
}
