package topology

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
)

func TestReportFailedStarts(t *testing.T) {
	t.Parallel()
	start := func(c *Cluster) {
		c.pods["new"].Status.ContainerStatuses[0].State.Running = &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(c.Now)}
	}
	later := func(c *Cluster) { start(c); c.Now = c.Now.Add(time.Minute) }
	reported := func(c *Cluster) {
		later(c)
		c.pods["new"].Annotations = map[string]string{wellknown.AnnotationCannotStart: "no"}
	}
	for reason, tc := range map[string]struct {
		change      func(*Cluster)
		cannotStart string
		want        string
	}{
		"An engine gets a few attempts.": {func(*Cluster) {}, "new", ""},
		"Also after a long pull.":        {func(c *Cluster) { later(c); start(c) }, "new", ""},
		"Then it is reported.":           {later, "new", "ReportFailedStart"},
		"Not one that is only slow.":     {later, "", ""},
		"The report outlasts an attempt": {reported, "", ""},
		"It ends when the pod is ready.": {func(c *Cluster) {
			reported(c)
			c.pods["new"].Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		}, "", "ClearFailedStart"},
	} {
		c, got := halfRolled(), ""
		tc.change(c)
		if step := c.reportFailedStarts(Verdict{CannotStart: []string{tc.cannotStart}}); step != nil {
			got = step.Name
		}
		if got != tc.want {
			t.Errorf("%s Got %q, want %q.", reason, got, tc.want)
		}
	}
}

func TestTheWordsAreAboutThatMember(t *testing.T) {
	t.Parallel()
	v := Verdict{Risks: condition.Findings{{Message: "db-10 is full."}, {Message: "db-1 is down: bad option."}}}
	if got := v.messageAbout("db-1"); got != "db-1 is down: bad option." {
		t.Errorf("got %q", got)
	}
}
