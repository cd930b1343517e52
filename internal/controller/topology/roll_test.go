package topology

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
)

var rollingSet = v1alpha1.MemberSet{Name: "db", Replicas: 2, Revision: "new"}

func TestStillMarking(t *testing.T) {
	t.Parallel()
	type (
		resource = *v1alpha1.StatefulSet
		members  = []Member
	)
	outdated := disruption.Mark{State: disruption.Marked, Action: disruption.Restart, Reason: disruption.Outdated}
	for reason, c := range map[string]struct {
		change func(resource, members)
		want   bool
	}{
		"One of two outdated pods is marked.":    {func(resource, members) {}, true},
		"Both are.":                              {func(_ resource, m members) { m[0].Mark = outdated }, false},
		"The other is new.":                      {func(_ resource, m members) { m[0].Revision = "new" }, false},
		"The other has no pod.":                  {func(_ resource, m members) { m[0].Revision = "" }, false},
		"The other is stopping.":                 {func(_ resource, m members) { m[0].Terminating = true }, false},
		"A change of volumes has its own order.": {func(_ resource, m members) { m[1].Mark.Reason = disruption.VolumeChange }, false},
		"The two resources disagree.":            {func(r resource, m members) { m[0].Mark, r.Spec.ForProvider.Revision = outdated, "newer" }, true},
		"A refused spec marks nothing.":          {func(r resource, _ members) { r.SetConditions(condition.Refused("No", "")) }, false},
		"Nor does a halted roll.":                {func(r resource, _ members) { r.Annotations = map[string]string{wellknown.AnnotationHalted: "new"} }, false},
	} {
		mr := &v1alpha1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db"}}
		mr.Spec.ForProvider.Revision = "new"
		m := members{{Revision: "old"}, {Revision: "old", Mark: outdated}}
		if c.change(mr, m); stillMarking(rollingSet, mr, m) != c.want {
			t.Errorf("%s Want %t.", reason, c.want)
		}
	}
}

// halfRolled has an old pod, and a new one that runs and is not ready.
func halfRolled() *Cluster {
	c := &Cluster{halts: map[string]string{}, pods: map[string]*corev1.Pod{}}
	c.Now, c.Record.Version = time.Now(), "1.0.0"
	c.Spec = v1alpha1.TopologyParameters{Version: "1.0.0", Image: "db:1", StatefulSets: []v1alpha1.MemberSet{rollingSet}}
	for _, revision := range []string{"old", "new"} {
		c.Members = append(c.Members, Member{Name: revision, Set: "db", Revision: revision, Started: true})
		c.pods[revision] = &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(c.Now)},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Image: "db:1"}}},
			Status:     corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{}}},
		}
	}
	return c
}

func TestKeepHalts(t *testing.T) {
	t.Parallel()
	upgrade := func(c *Cluster) {
		c.Spec.Version, c.Spec.Image, c.pods["new"].Spec.Containers[0].Image = "2.0.0", "db:2", "db:2"
	}
	unpulled := func(c *Cluster) {
		upgrade(c)
		c.Members[1].Obstacle, c.pods["new"].Status.ContainerStatuses[0].State.Waiting = "no image", &corev1.ContainerStateWaiting{}
	}
	halt := func(c *Cluster) { c.halts["db"] = "new" }
	for reason, tc := range map[string]struct {
		change      func(*Cluster)
		cannotStart string
		want        string
	}{
		"A member that is starting halts nothing.": {change: func(*Cluster) {}},
		"One that cannot start does.":              {func(*Cluster) {}, "new", "HaltedRoll"},
		"Not an old one.":                          {func(*Cluster) {}, "old", ""},
		"Nor with nothing to go back to.":          {func(c *Cluster) { c.Members[0].Revision = "new" }, "new", ""},
		"Containers that never start do.":          {change: func(c *Cluster) { c.Members[1].Started, c.Now = false, c.Now.Add(time.Hour) }, want: "HaltedRoll"},
		"So does an image that has never run.":     {change: unpulled, want: "HaltedRoll"},
		"Unless it has run elsewhere.":             {change: func(c *Cluster) { unpulled(c); c.Record.Version = "2.0.0" }},
		"Or may have upgraded this member.":        {upgrade, "new", ""},
		"The halt outlasts another attempt.":       {change: halt},
		"And the loss of every other pod.":         {change: func(c *Cluster) { halt(c); c.Members[0].Revision = "" }},
		"It ends when the member is ready.": {change: func(c *Cluster) {
			halt(c)
			c.pods["new"].Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		}, want: "ResumedRoll"},
		"Or the new version runs.": {change: func(c *Cluster) { halt(c); upgrade(c) }, want: "ResumedRoll"},
		"Or the spec changes.":     {func(c *Cluster) { halt(c); c.Spec.StatefulSets[0].Revision = "old" }, "new", "ResumedRoll"},
	} {
		c, got := halfRolled(), ""
		tc.change(c)
		if step := c.updateHalts([]string{tc.cannotStart}); step != nil {
			got = step.Name
		}
		if got != tc.want {
			t.Errorf("%s Got %q, want %q.", reason, got, tc.want)
		}
	}
}
