package statefulset

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/podstatus"
	"holdfast.dev/holdfast/internal/controller/preflight"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

// How long an obstacle may last before the edit has failed. A pod that is merely
// slow, as in a long pull or a recovery, has no obstacle and all the time it needs.
const (
	obstaclePatience = 30 * time.Second
	// mountPatience covers a volume that is still being attached.
	mountPatience = time.Minute
	// autoscalerPatience is for a set that says that nodes come on demand.
	autoscalerPatience = 10 * time.Minute
	// failedStarts is how often a container may exit.
	failedStarts = 3
	// earlyLife is how soon a pod that was ready must fail for its template to be the cause.
	earlyLife = 2 * time.Minute
)

// noteFailure sets f's failure if a member does not start because of the edit.
func (s *snapshot) noteFailure(f *fallback, d *decision) {
	cause := s.podRefused(f, d)
	for _, m := range s.pods {
		if cause != "" {
			break
		}
		if !s.current().has(m.ordinal) || !s.onTrial(m, f) {
			continue
		}
		if why := s.failedStart(m, f, d); why != "" {
			cause = fmt.Sprintf("%s did not start: %s", m.Name, why)
		}
	}
	if cause == "" {
		return
	}
	const longest = 2000
	f.Failure = &failure{Edit: s.nativeEdit(), Cause: fmt.Sprintf("%.*s", longest, cause)}
	if s.gateHalted() {
		// The native set has gone back already.
		f.Failure.Edit = s.specEdit()
	}
}

// podRefused says which member has long been refused a pod that it would get
// from the fallback.
func (s *snapshot) podRefused(f *fallback, d *decision) string {
	name, missing := s.firstWithoutPod()
	// The controller's event is not enough, for it outlasts its cause.
	if !missing || !s.refusesPod || sameTemplate(&f.Template, &s.native.Spec.Template) {
		f.RefusedSince = nil
		return ""
	}
	if f.RefusedSince == nil {
		f.RefusedSince = new(metav1.NewTime(s.now))
	}
	ordinal, _ := ordinalAfter(s.name(), name)
	lacksClaims := len(s.claimsOf(ordinal)) < len(f.Claims)
	if lacksClaims || s.now.Sub(f.RefusedSince.Time) < obstaclePatience {
		return ""
	}
	if !s.fallbackWouldStart(f, preflight.Request{Name: name}, d) {
		return ""
	}
	return fmt.Sprintf("%s got no pod (%s)", name, s.complaints[name])
}

// failedStart says why a pod will not start, if the fallback would do better.
func (s *snapshot) failedStart(m member, f *fallback, d *decision) string {
	if m.stopping() || m.hasWorked() {
		return ""
	}
	why := s.exits(m, f)
	if why == "" {
		why = s.neverRan(m, f)
	}
	if why == "" || !s.fallbackWouldStart(f, preflight.Request{Name: m.Name, Down: []*corev1.Pod{m.Pod}}, d) {
		return ""
	}
	return why
}

// fallbackWouldStart keeps a cordoned node or a full quota from passing for a bad edit.
func (s *snapshot) fallbackWouldStart(f *fallback, r preflight.Request, d *decision) bool {
	r.Set, r.Now = s.native.DeepCopy(), true
	r.Set.Spec.Template = f.Template
	return s.ask(d, r).Against() == ""
}

// hasWorked reports whether a pod is ready, or was for more than a moment.
func (m member) hasWorked() bool {
	changed, ready := m.readySince()
	failedLate := m.Status.StartTime != nil && changed.Sub(m.Status.StartTime.Time) > earlyLife
	return ready || failedLate
}

// exits is for a pod whose workload has run, and fails.
func (s *snapshot) exits(m member, f *fallback) string {
	// Nobody has asked for this template, so it is no likelier a cause than the data.
	if runs := m.Annotations[wellknown.AnnotationRevision]; runs != "" && runs == f.Template.Annotations[wellknown.AnnotationRevision] {
		return ""
	}
	if why := m.Annotations[wellknown.AnnotationCannotStart]; why != "" {
		return strings.TrimSuffix(why, ".")
	}
	if slices.ContainsFunc(podstatus.Containers(m.Pod), func(st corev1.ContainerStatus) bool {
		return podstatus.KeepsExiting(st) && st.RestartCount+1 >= failedStarts
	}) {
		return podstatus.Obstacle(m.Pod)
	}
	return ""
}

// neverRan is for a pod that Kubernetes has long been unable to start, over
// something that the edit has changed.
func (s *snapshot) neverRan(m member, f *fallback) string {
	before, now := f.Template.Spec, s.templateOf(m)
	if now == nil {
		return ""
	}
	statuses := podstatus.Containers(m.Pod)
	patience, changed := obstaclePatience, true
	switch {
	case podstatus.Unschedulable(m.Pod) != "":
		awaitsVolume := slices.ContainsFunc(s.claimsOf(m.ordinal), func(c claim) bool { return volume.Empty(c.PersistentVolumeClaim) })
		patience, changed = s.schedulingPatience(m), !awaitsVolume && differIn(placement, before, now.Spec)
	case s.complaints[m.Name].exists():
		patience, changed = mountPatience, breaksSetup(s.complaints[m.Name], before, now.Spec)
	case slices.ContainsFunc(statuses, func(st corev1.ContainerStatus) bool { return podstatus.PullFailure(st) != "" }):
		changed = differIn(images, before, now.Spec)
	case slices.ContainsFunc(statuses, podstatus.KeepsExiting):
		return ""
	}
	if !changed || s.age(m) < patience {
		return ""
	}
	return s.obstacle(m)
}

func (s *snapshot) schedulingPatience(m member) time.Duration {
	switch {
	case s.skips(v1alpha1.CheckScheduling):
		return autoscalerPatience
	case podstatus.AwaitsSpread(m.Pod):
		return podstatus.SpreadPatience
	}
	return obstaclePatience
}

func differIn(part func(corev1.PodSpec) corev1.PodSpec, a, b corev1.PodSpec) bool {
	return !equality.Semantic.DeepEqual(part(a), part(b))
}

// placement is the part of a pod that the scheduler reads.
func placement(p corev1.PodSpec) corev1.PodSpec {
	out := corev1.PodSpec{
		NodeSelector: p.NodeSelector, Affinity: p.Affinity, Tolerations: p.Tolerations, TopologySpreadConstraints: p.TopologySpreadConstraints,
		PriorityClassName: p.PriorityClassName, RuntimeClassName: p.RuntimeClassName, Resources: p.Resources, ResourceClaims: p.ResourceClaims,
		HostNetwork: p.HostNetwork,
		Volumes:     slices.DeleteFunc(slices.Clone(p.Volumes), func(v corev1.Volume) bool { return v.PersistentVolumeClaim == nil && v.Ephemeral == nil }),
	}
	for _, c := range slices.Concat(p.InitContainers, p.Containers) {
		out.Containers = append(out.Containers, corev1.Container{Resources: c.Resources, Ports: c.Ports})
	}
	return out
}

// breaksSetup reports whether a node's complaint is about something that has changed.
// A member's own volume can take minutes to leave its last node, whatever the edit.
func breaksSetup(c complaint, before, now corev1.PodSpec) bool {
	if c.reason == "FailedCreatePodSandBox" {
		return differIn(sandbox, before, now)
	}
	return slices.ContainsFunc(now.Volumes, func(v corev1.Volume) bool {
		old := slices.ContainsFunc(before.Volumes, func(b corev1.Volume) bool { return equality.Semantic.DeepEqual(b, v) })
		// The kubelet calls a claim's volume by another name, so any claim may be the one that it means.
		mayBeMeant := v.PersistentVolumeClaim != nil || strings.Contains(c.String(), v.Name)
		return !old && mayBeMeant
	})
}

// sandbox is the part that a node needs before the first container.
func sandbox(p corev1.PodSpec) corev1.PodSpec {
	return corev1.PodSpec{RuntimeClassName: p.RuntimeClassName, SecurityContext: p.SecurityContext, HostNetwork: p.HostNetwork, HostUsers: p.HostUsers}
}

// images is the part that says what to pull.
func images(p corev1.PodSpec) corev1.PodSpec {
	out := corev1.PodSpec{ImagePullSecrets: p.ImagePullSecrets, ServiceAccountName: p.ServiceAccountName}
	for _, c := range slices.Concat(p.InitContainers, p.Containers) {
		out.Containers = append(out.Containers, corev1.Container{Image: c.Image, ImagePullPolicy: c.ImagePullPolicy})
	}
	return out
}
