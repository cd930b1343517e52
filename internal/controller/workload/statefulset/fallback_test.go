package statefulset

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/preflight"
)

// answerAll has a check find an obstacle in every question of the decision.
func answerAll(s *snapshot, check v1alpha1.PreflightCheck) {
	s.reports = map[string]preflight.Report{}
	for _, q := range decide(s).questions {
		s.reports[q.key] = preflight.Report{Obstacles: []preflight.Obstacle{{Check: check, Cause: "no"}}}
	}
}

// trying has db-2 be a minute old on the new template, and not ready. The others
// run the fallback, which is the new template but for undo.
func trying(t *testing.T, undo func(*corev1.PodTemplateSpec)) *snapshot {
	t.Helper()
	s := converged(t, gated)
	old := s.native.Spec.Template.DeepCopy()
	old.Annotations[wellknown.AnnotationRevision] = "old"
	undo(old)
	s.templates = map[string]*corev1.PodTemplateSpec{"db-old": old}
	for _, m := range s.pods[:2] {
		m.Labels[appsv1.StatefulSetRevisionLabel], m.Annotations[wellknown.AnnotationRevision] = "db-old", old.Annotations[wellknown.AnnotationRevision]
	}
	born := metav1.NewTime(noon.Add(-time.Minute))
	s.pods[2].CreationTimestamp, s.pods[2].Status.StartTime = born, &born
	setReady(s, 2, corev1.ConditionFalse, time.Minute)
	s.fallback = &fallback{Template: *old, Claims: []string{"data"}}
	return s
}

func TestWhatFailsAnEdit(t *testing.T) {
	type template = *corev1.PodTemplateSpec
	env := func(t template) { t.Spec.Containers[0].Env = nil }
	selector := func(t template) { t.Spec.NodeSelector = map[string]string{"a": "b"} }
	version := func(t template) { t.Spec.Containers[0].Image = "db:0" }
	unscheduled := func(why string) func(*snapshot) {
		return func(s *snapshot) {
			s.pods[2].Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: why}}
		}
	}
	waiting := func(reason string, restarts int32) func(*snapshot) {
		return func(s *snapshot) {
			st := corev1.ContainerStatus{Name: "main", RestartCount: restarts, State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}}
			if restarts > 0 {
				st.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1}
			}
			s.pods[2].Status.ContainerStatuses = []corev1.ContainerStatus{st}
		}
	}
	complains := func(reason, message string) func(*snapshot) {
		return func(s *snapshot) {
			s.native.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "extra"}}
			s.complaints = map[string]complaint{"db-2": {reason, message}}
		}
	}
	crashes := waiting("CrashLoopBackOff", 2)
	and := func(a, b func(*snapshot)) func(*snapshot) { return func(s *snapshot) { a(s); b(s) } }
	for reason, tc := range map[string]struct {
		undo  func(template)
		state func(*snapshot)
		want  string
	}{
		"A slow start does not.":                         {env, func(s *snapshot) { s.now = noon.Add(time.Hour) }, ""},
		"Nor does a slow pull.":                          {version, waiting("ContainerCreating", 0), ""},
		"A pull that fails does.":                        {version, waiting("ErrImagePull", 0), "cannot be pulled"},
		"Not at the first attempt.":                      {version, and(waiting("ErrImagePull", 0), func(s *snapshot) { s.now = noon.Add(-50 * time.Second) }), ""},
		"Nor of the same image.":                         {env, waiting("ErrImagePull", 0), ""},
		"A missing key does.":                            {env, waiting("CreateContainerConfigError", 0), "CreateContainerConfigError"},
		"Three exits do.":                                {env, crashes, "keeps exiting"},
		"Two do not.":                                    {env, waiting("CrashLoopBackOff", 1), ""},
		"Nor those of a new version.":                    {version, crashes, ""},
		"Nor those after a good run.":                    {env, and(crashes, func(s *snapshot) { s.pods[2].Status.StartTime.Time = noon.Add(-time.Hour) }), ""},
		"Nor those of a template that nobody asked for.": {func(t template) { env(t); t.Annotations[wellknown.AnnotationRevision] = "a" }, crashes, ""},
		"The gate's word does.":                          {env, func(s *snapshot) { s.pods[2].Annotations[wellknown.AnnotationCannotStart] = "Bad option." }, "db-2 did not start: Bad option"},
		"No node does.":                                  {selector, unscheduled("no node"), "cannot be scheduled (no node)"},
		"Not if the edit has no bearing on that.":        {env, unscheduled("no node"), ""},
		"Nor if the fallback would find none.":           {selector, and(unscheduled("cordoned"), func(s *snapshot) { answerAll(s, v1alpha1.CheckScheduling) }), ""},
		"Nor while an autoscaler may add one.":           {selector, and(unscheduled("no node"), func(s *snapshot) { skipping(v1alpha1.CheckScheduling)(s.spec()) }), ""},
		"Nor while others make way.":                     {selector, unscheduled("didn't match pod topology spread constraints"), ""},
		"A new volume that does not mount does.":         {env, complains("FailedMount", `volume "extra"`), "FailedMount"},
		"An old one that is slow does not.":              {env, complains("FailedAttachVolume", `volume "pvc-1"`), ""},
		"A version that has run elsewhere stays.": {version, and(waiting("ErrImagePull", 0), func(s *snapshot) {
			s.pods[1].Labels[appsv1.StatefulSetRevisionLabel] = "db-newest"
		}), ""},
	} {
		s := trying(t, tc.undo)
		tc.state(s)
		var got string
		if f := s.nextFallback(&decision{}).Failure; f != nil {
			got = f.Cause
		}
		if !strings.Contains(got, tc.want) || tc.want == "" && got != "" {
			t.Errorf("%s Got %q, want %q.", reason, got, tc.want)
		}
	}
}

func TestAPodThatStartsAfterItWasGivenUpEndsTheRollback(t *testing.T) {
	s := trying(t, func(t *corev1.PodTemplateSpec) { t.Spec.Containers[0].Image = "db:0" })
	s.fallback.Failure = &failure{Edit: s.specEdit()}
	s.templates["db-newest"] = s.native.Spec.Template.DeepCopy()
	s.native.Spec.Template, s.native.Status.UpdateRevision = s.fallback.Template, "db-old"
	if s.nextFallback(&decision{}).Failure == nil {
		t.Fatal("The rollback ends though the new image has not run.")
	}
	s.pods[2].Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}
	if next := s.nextFallback(&decision{}); next.Failure != nil || !next.Upgraded {
		t.Errorf("The old image would open the new one's data: %+v", next)
	}
}

func TestAMirrorOfAGatedSetsImageIsNoUpgrade(t *testing.T) {
	for gated, want := range map[bool]bool{true: false, false: true} {
		s := trying(t, func(t *corev1.PodTemplateSpec) {
			t.Spec.Containers[0].Image = "mirror.example.com/" + t.Spec.Containers[0].Image
		})
		s.spec().Gated = gated
		s.pods[2].Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}
		if got := s.mayBeUpgraded(s.fallback); got != want {
			t.Errorf("gated is %t: got %t", gated, got)
		}
	}
}

func TestOnlyARefusalThatTheFallbackEscapesFailsAnEdit(t *testing.T) {
	for reason, tc := range map[string]struct {
		refused bool
		report  preflight.Report
		want    bool
	}{
		"The new pod alone is refused.":  {refused: true, want: true},
		"The event may be an old one.":   {},
		"The fallback cannot be judged.": {refused: true, report: preflight.Report{Unknown: []preflight.Unknown{{}}}},
	} {
		s := trying(t, func(t *corev1.PodTemplateSpec) { t.Spec.Containers[0].Env = nil })
		s.pods, s.complaints, s.refusesPod = s.pods[:2], map[string]complaint{"db-2": {reason: "FailedCreate"}}, tc.refused
		s.fallback.RefusedSince, s.reports = new(metav1.NewTime(noon.Add(-time.Minute))), map[string]preflight.Report{}
		for _, q := range decide(s).questions {
			s.reports[q.key] = tc.report
		}
		if got := s.nextFallback(&decision{}).Failure != nil; got != tc.want {
			t.Errorf("%s Got %t.", reason, got)
		}
	}
}

func TestAPullWithNoVerdictIsGivenUp(t *testing.T) {
	for want, status := range map[string]corev1.PodStatus{
		"OutOfpods":        {Phase: corev1.PodFailed, Reason: "OutOfpods"},
		"has not finished": {Phase: corev1.PodPending},
	} {
		s := converged(t)
		image("db:2")(s.spec())
		s.pull = s.wantedPull(newPlan(s).desired)
		s.pull.Status, s.pull.CreationTimestamp = status, metav1.NewTime(noon.Add(-time.Hour))
		if steps := decide(s).steps; len(steps) != 1 || steps[0].name != "GiveUpPull" || !strings.Contains(preflight.NotTried(s.pull, noon), want) {
			t.Errorf("%s: got the steps %v", want, steps)
		}
	}
}

func TestOnlyTheOwnerTriesAFailedEditAgain(t *testing.T) {
	s := trying(t, func(t *corev1.PodTemplateSpec) { t.Spec.Containers[0].Env = nil })
	s.fallback.Failure = &failure{Edit: s.specEdit()}
	image("a-newer-agent")(s.spec())
	if !s.specFailed() {
		t.Error("A new template under the same revision, as from a new Holdfast, restarts a member.")
	}
	revision("restarted")(s.spec())
	if s.specFailed() {
		t.Error("A new revision is not tried.")
	}
}

func TestAFallbackThatCannotBeReadIsNone(t *testing.T) {
	s := converged(t)
	text, _ := json.Marshal(fallback{})
	s.native.Annotations[annotationFallback] = string(text[:5])
	s.fallback = fallbackOf(s.native)
	if steps := decide(s).steps; s.fallback != nil || len(steps) != 1 || steps[0].name != "KeepFallback" {
		t.Errorf("got %+v and the steps %v", s.fallback, steps)
	}
}
