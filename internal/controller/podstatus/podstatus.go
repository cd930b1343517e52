// Package podstatus reads from a pod's status why it does not run, in
// Kubernetes' own words. It does no I/O, and knows no engine.
package podstatus

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const reasonOOMKilled = "OOMKilled"

var pullErrors = []string{
	"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed",
}

// Containers returns the statuses of the init containers, and then the others'.
func Containers(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

// Ready reports whether the pod's Ready condition is true.
func Ready(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// Ended reports whether every container has stopped for good.
func Ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Started reports whether every container is running.
func Started(pod *corev1.Pod) bool {
	return len(pod.Status.ContainerStatuses) > 0 &&
		!slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running == nil })
}

// HasRun reports whether a container runs, or ever has.
func HasRun(s corev1.ContainerStatus) bool {
	return s.State.Waiting == nil || s.LastTerminationState.Terminated != nil
}

// Obstacle says why a pod has not started, as a clause. It is empty in the stages
// that every pod passes through.
func Obstacle(pod *corev1.Pod) string {
	if why := Unschedulable(pod); why != "" {
		return "it cannot be scheduled (" + why + ")"
	}
	for _, s := range Containers(pod) {
		if why := PullFailure(s); why != "" {
			return why
		}
		switch w := s.State.Waiting; {
		case KeepsExiting(s):
			return fmt.Sprintf("its container %s keeps exiting (%s)", s.Name, lastExit(pod, s))
		case w == nil, w.Reason == "PodInitializing", w.Reason == "ContainerCreating":
		default:
			return fmt.Sprintf("its container %s cannot start (%s: %s)", s.Name, w.Reason, w.Message)
		}
	}
	return ""
}

// Unschedulable returns what the scheduler said, if it found no node.
func Unschedulable(pod *corev1.Pod) string {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable {
			return strings.TrimSuffix(c.Message, ".")
		}
	}
	return ""
}

// SpreadPatience is how long a spread constraint may keep a pod from its node
// while other pods move or are labelled.
const SpreadPatience = 3 * time.Minute

// AwaitsSpread reports whether a spread constraint is among the scheduler's reasons.
func AwaitsSpread(pod *corev1.Pod) bool {
	return strings.Contains(Unschedulable(pod), "topology spread constraints")
}

// PullFailure says why a container's image cannot be had, as a clause.
func PullFailure(s corev1.ContainerStatus) string {
	w := s.State.Waiting
	if w == nil || !slices.Contains(pullErrors, w.Reason) {
		return ""
	}
	// Between attempts the kubelet puts words of its own before the last error.
	why := w.Message
	if _, lastError, ok := strings.Cut(why, "ErrImagePull: "); ok {
		why = lastError
	}
	return fmt.Sprintf("the image %s cannot be pulled (%s)", s.Image, why)
}

// KeepsExiting reports whether a container has failed again, and is not running now.
func KeepsExiting(s corev1.ContainerStatus) bool {
	if t := s.State.Terminated; t != nil {
		return t.ExitCode != 0 && s.RestartCount > 0
	}
	return s.State.Waiting != nil && s.State.Waiting.Reason == "CrashLoopBackOff"
}

func lastTermination(s corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	if s.State.Terminated != nil {
		return s.State.Terminated
	}
	return s.LastTerminationState.Terminated
}

// lastExit leaves out what the container wrote, which may be its log and show a password.
func lastExit(pod *corev1.Pod, s corev1.ContainerStatus) string {
	switch t := lastTermination(s); {
	case t == nil:
		return "see its log"
	case t.Reason == reasonOOMKilled:
		return oomKilled(pod, s.Name)
	case t.Reason == "StartError":
		return t.Reason + ": " + t.Message
	default:
		return fmt.Sprintf("%s, exit code %d: see its log", t.Reason, t.ExitCode)
	}
}

// OOMKill says which container was killed for lack of memory after the given
// time, as a clause.
func OOMKill(pod *corev1.Pod, after time.Time) string {
	for _, s := range Containers(pod) {
		if t := lastTermination(s); t != nil && t.Reason == reasonOOMKilled {
			if t.FinishedAt.After(after) {
				return fmt.Sprintf("its container %s was %s", s.Name, oomKilled(pod, s.Name))
			}
		}
	}
	return ""
}

func oomKilled(pod *corev1.Pod, container string) string {
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if limit := c.Resources.Limits.Memory(); c.Name == container && !limit.IsZero() {
			return fmt.Sprintf("%s, with a memory limit of %s", reasonOOMKilled, limit)
		}
	}
	return reasonOOMKilled + ", with no memory limit of its own"
}
