package statefulset

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/podstatus"
	"holdfast.dev/holdfast/internal/controller/preflight"
)

const (
	// settlingTime is how long any pod may wait for a node or a volume.
	settlingTime = 20 * time.Second
	// oomShown is how long a kill is reported after the container has come back.
	oomShown = 15 * time.Minute
)

// A complaint is a warning from Kubernetes, in the form of an event. The zero value is none.
type complaint struct{ reason, message string }

func (c complaint) exists() bool { return c != complaint{} }

func (c complaint) String() string { return c.reason + ": " + c.message }

// readComplaints asks why a member has no pod, or a pod that does not get as far
// as its containers. No status says so. What it learns lasts for the pass.
func (e *external) readComplaints(ctx context.Context, s *snapshot) {
	s.complaints = map[string]complaint{}
	if !s.observed() || s.resource.DeletionTimestamp != nil {
		return
	}
	note := func(name string, o metav1.Object, find func() complaint) {
		key := name + "/" + string(o.GetUID())
		if _, asked := e.complaints[key]; !asked {
			e.complaints[key] = find()
		}
		s.complaints[name] = e.complaints[key]
	}
	// One of each kind, since every question is a list, and the others mostly fare the same.
	if name, ok := s.firstWithoutPod(); ok {
		// A dry run comes before the controller's event, which may be old or dropped.
		note(name, s.resource, func() complaint { return e.whyRefused(ctx, s, name) })
		s.refusesPod = s.complaints[name].exists()
		if !s.refusesPod {
			note(name, s.native, func() complaint { return e.whyNotCreated(ctx, s, name) })
		}
	}
	if i := slices.IndexFunc(s.pods, s.stuckOnNode); i >= 0 {
		m := s.pods[i]
		note(m.Name, m, func() complaint {
			return e.lastWarning(ctx, m, func(ev corev1.Event) bool {
				return ev.Reason != "Scheduled" && ev.Reason != "FailedScheduling"
			})
		})
	}
}

func (s *snapshot) firstWithoutPod() (string, bool) {
	for ordinal := s.current().start; ordinal < s.current().end; ordinal++ {
		if _, exists := s.pod(ordinal); !exists {
			return s.podName(ordinal), true
		}
	}
	return "", false
}

// stuckOnNode reports whether a pod has had a node for a while, and no sandbox.
func (s *snapshot) stuckOnNode(m member) bool {
	if m.stopping() || m.Spec.NodeName == "" || m.Status.Phase != corev1.PodPending {
		return false
	}
	hasSandbox := slices.ContainsFunc(m.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReadyToStartContainers && c.Status == corev1.ConditionTrue
	})
	return !hasSandbox && s.age(m) > settlingTime && podstatus.Obstacle(m.Pod) == ""
}

func (s *snapshot) age(m member) time.Duration { return s.now.Sub(m.CreationTimestamp.Time) }

func (e *external) whyRefused(ctx context.Context, s *snapshot, name string) complaint {
	if why := preflight.Refusal(ctx, e.Client, s.native, name); why != "" {
		return complaint{"FailedCreate", why}
	}
	return complaint{}
}

func (e *external) whyNotCreated(ctx context.Context, s *snapshot, name string) complaint {
	return e.lastWarning(ctx, s.native, func(ev corev1.Event) bool {
		return strings.HasSuffix(ev.Reason, "Create") && strings.Contains(ev.Message, "Pod "+name+" in")
	})
}

// lastWarning returns the newest of some of an object's events, if it is a warning.
// Events only add words, so failing to read them fails nothing.
func (e *external) lastWarning(ctx context.Context, o metav1.Object, counts func(corev1.Event) bool) complaint {
	list := &corev1.EventList{}
	if e.Live.List(ctx, list, client.InNamespace(o.GetNamespace()), client.MatchingFields{"involvedObject.uid": string(o.GetUID())}) != nil {
		return complaint{}
	}
	var last corev1.Event

	for _, ev := range list.Items {
		if counts(ev) && !ev.LastTimestamp.Before(&last.LastTimestamp) {
			last = ev
		}
	}
	if last.Type != corev1.EventTypeWarning {
		return complaint{}
	}
	return complaint{last.Reason, strings.TrimSuffix(last.Message, ".")}
}

// obstacle says, as a clause, why a pod does not start.
func (s *snapshot) obstacle(m member) string {
	if why := s.complaints[m.Name]; why.exists() {
		return fmt.Sprintf("its node cannot set it up (%s)", why)
	}
	if podstatus.Unschedulable(m.Pod) != "" {
		// The scheduler only says that a claim is unbound.
		for _, c := range s.claimsOf(m.ordinal) {
			if class := ptr.Deref(c.Spec.StorageClassName, ""); class != "" && c.Spec.VolumeName == "" && s.classes[class] == nil {
				return fmt.Sprintf("the storage class %q does not exist", class)
			}
		}
	}
	return podstatus.Obstacle(m.Pod)
}

// troubles are what Kubernetes says against the members, in its own words.
func (s *snapshot) troubles() condition.Findings {
	var out condition.Findings

	if name, ok := s.firstWithoutPod(); ok && s.complaints[name].exists() {
		out.Addf("PodNotCreated", "%s has no pod (%s).", name, s.complaints[name])
	}
	for _, m := range s.pods {
		obstacle, killed := s.obstacle(m), podstatus.OOMKill(m.Pod, s.now.Add(-oomShown))
		switch {
		case m.stopping():
		case podstatus.Unschedulable(m.Pod) != "" && s.age(m) < settlingTime:
		case obstacle != "":
			out.Addf(wellknown.ReasonPodCannotStart, "%s does not start: %s.", m.Name, obstacle)
		case killed != "":
			out.Addf("OutOfMemory", "%s ran out of memory: %s.", m.Name, killed)
		}
	}
	return out
}
