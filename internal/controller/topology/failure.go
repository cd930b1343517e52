package topology

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
)

// exitPatience is how long a new pod's engine may keep exiting before the
// StatefulSet resource is told, which then goes back to the template that worked.
const exitPatience = 30 * time.Second

// reportFailedStarts returns the step that tells a StatefulSet resource of an engine
// that exits inside a running container, or that takes that back.
func (c *Cluster) reportFailedStarts(v Verdict) *Step {
	for _, m := range c.Members {
		pod := c.pods[m.Name]
		if pod == nil || m.Terminating {
			continue
		}
		reported := pod.Annotations[wellknown.AnnotationCannotStart] != ""
		failing := slices.Contains(v.CannotStart, m.Name) && c.hadAttempts(pod)
		switch ready := PodReady(pod); {
		case reported && ready:
			return &Step{Name: "ClearFailedStart", Do: func(ctx context.Context) error {
				_, err := c.patchPod(ctx, m.Name, func(pod *corev1.Pod) { meta.RemoveAnnotations(pod, wellknown.AnnotationCannotStart) })
				return err
			}}
		case !reported && !ready && failing:
			return &Step{Name: "ReportFailedStart", Do: func(ctx context.Context) error {
				return c.Annotate(ctx, m.Name, wellknown.AnnotationCannotStart, v.messageAbout(m.Name))
			}}
		}
	}
	return nil
}

// hadAttempts reports whether the engine has had a fair chance to start. The time that
// the pod took to get its containers running does not count.
func (c *Cluster) hadAttempts(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool {
		running := s.State.Running
		hasRunLong := running != nil && c.Now.Sub(running.StartedAt.Time) > exitPatience
		return s.RestartCount >= 2 || hasRunLong
	})
}

// messageAbout returns the verdict's first message that names a member. It is only shown.
func (v Verdict) messageAbout(member string) string {
	const longest = 1000
	names := regexp.MustCompile(`\b` + regexp.QuoteMeta(member) + `\b`)
	for _, f := range slices.Concat(v.Risks, v.Waits) {
		if names.MatchString(f.Message) {
			return fmt.Sprintf("%.*s", longest, f.Message)
		}
	}
	return "its server exits as it starts"
}
