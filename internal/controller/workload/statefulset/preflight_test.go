package statefulset

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

// hurried has a clock that gains half a minute with each pass.
func hurried() crashsweep.Controller {
	var passes atomic.Int64
	return crashsweep.Controller{Name: "db", New: func(_ *run, c adapter.Clients) (crreconcile.Reconciler, error) {
		return adapter.NewReconciler(c, adapter.Options{}, kind(decide, func() time.Time {
			return time.Now().Add(time.Duration(passes.Add(1)) * 30 * time.Second)
		}))
	}}
}

func newHurriedRun(t *testing.T) *run {
	t.Helper()
	p := controlplane.Get(t)
	t.Parallel()
	r, stop := crashsweep.NewRun(t, p, hurried())
	t.Cleanup(stop)
	return r
}

// onOwnNode makes a node for the run, since nothing is asked about a pod on a
// node that does not exist.
func onOwnNode(r *run) change {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: r.Namespace}}
	node.Status.Allocatable = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("4Gi")}
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	r.Must(r.Plane.Client.Create(r.Context(), node))
	return func(p *params) { p.Template.Spec.NodeName = node.Name }
}

func memory(size string) change {
	return func(p *params) {
		p.Template.Spec.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(size)}
	}
}

func envFromSecret(p *params) {
	p.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "extra"}}}}
}

func skipping(checks ...v1alpha1.PreflightCheck) change {
	return func(p *params) { p.SkipChecks = checks }
}

func secretOf(r *run) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "extra"}}
}

func saying(t xpv2.ConditionType, words string) func(*run) error {
	return func(r *run) error {
		if got := resourceOf(r).GetCondition(t).Message; !strings.Contains(got, words) {
			return fmt.Errorf("%s says %q, want %q", t, got, words)
		}
		return nil
	}
}

func TestAnEditWhosePodCannotStartIsHeld(t *testing.T) {
	for name, tc := range map[string]struct {
		edit change
		want string
	}{
		"Quota":        {memory("3Gi"), `ResourceQuota "quota" allows requests.memory=2Gi`},
		"NodeSelector": {func(p *params) { p.Template.Spec.NodeSelector = map[string]string{"disk": "nvme"} }, "no match for the nodeSelector disk=nvme"},
		"Secret":       {envFromSecret, `Secret "extra" does not exist`},
		"Image":        {image(controlplane.UnpullableImage), "the image unpullable cannot be pulled (not found)"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newHurriedRun(t)
			start(r, replicas(1), memory("1Gi"), onOwnNode(r))
			setQuota(r, corev1.ResourceRequestsMemory, "2Gi")
			good, before, w := resourceOf(r).Spec.ForProvider.Template, nativeOf(r).Spec.Template, r.Witness()

			update(r, tc.edit)
			r.Settle(crashsweep.All(refusedFor(wellknown.ReasonPodWouldNotStart), saying(wellknown.ConditionAccepted, tc.want)))
			expect(r, "the native template", before, nativeOf(r).Spec.Template)

			update(r, func(p *params) { p.Template = good })
			r.Settle(crashsweep.All(settled, refusedFor("Accepted"), havePods("db-0 db:1")))
			expect(r, "restarts", 0, w.History().PodsDeleted["db-0"])
		})
	}
}

func TestAPullThatIsNoLongerWantedHoldsNoQuota(t *testing.T) {
	r := newHurriedRun(t)
	start(r, gated, replicas(1), memory("1Gi"), onOwnNode(r))
	setQuota(r, corev1.ResourceRequestsMemory, "2Gi")
	update(r, image(controlplane.UnpullableImage))
	r.Settle(refusedFor(wellknown.ReasonPodWouldNotStart))
	update(r, image("db:1"), memory("2Gi"))
	r.Settle(havePods("db-0 db:1 restart"))
}

func TestAHeldEditLetsTheSetScaleAndGoesOnByItself(t *testing.T) {
	r := newHurriedRun(t)
	start(r, replicas(1), onOwnNode(r))
	update(r, envFromSecret, image("db:2"), replicas(2))
	r.Settle(crashsweep.All(refusedFor(wellknown.ReasonPodWouldNotStart), havePods("db-0 db:1", "db-1 db:1")))
	r.Must(r.Plane.Client.Create(r.Context(), secretOf(r)))
	r.Settle(crashsweep.All(settled, havePods("db-0 db:2", "db-1 db:2")))
}

func TestNewImagesArePulledBeforeTheTemplateChanges(t *testing.T) {
	r := newRun(t)
	start(r, gated, replicas(1), onOwnNode(r))
	update(r, image("db:2"))
	r.Settle(crashsweep.All(waitingFor("WaitingForGate"), havePods("db-0 db:1 restart")))
	writes := strings.Join(r.Writes(), ", ")
	if pull, apply := strings.Index(writes, "create Pod db-pull"), strings.LastIndex(writes, "apply StatefulSet"); pull < 0 || apply < pull {
		t.Errorf("got the writes %s", writes)
	}
}

func TestASecretThatIsAppliedWithTheEditRefusesNothing(t *testing.T) {
	s := converged(t)
	envFromSecret(s.spec())
	s.resource.ManagedFields = []metav1.ManagedFieldsEntry{{Time: new(metav1.NewTime(noon.Add(-time.Second)))}}
	answerAll(s, v1alpha1.CheckReferences)
	if d := decide(s); len(d.refusals)+len(d.steps) > 0 || d.waits[0].Reason != wellknown.ReasonPodWouldNotStart {
		t.Errorf("got %+v", d)
	}
}

func TestAReleasedPodStaysIfItCouldNoLongerComeBack(t *testing.T) {
	r := newRun(t)
	r.Must(r.Plane.Client.Create(r.Context(), secretOf(r)))
	start(r, gated, revision("a"), replicas(1), envFromSecret)
	w := r.Witness()
	update(r, revision("b"))
	r.Settle(havePods("db-0 db:1 restart"))

	r.Must(r.Plane.Client.Delete(r.Context(), secretOf(r)))
	r.Must(disruption.Release(r.Context(), r.Plane.Client, crashsweep.Get[corev1.Pod](r, "db-0")))
	r.Settle(crashsweep.All(havePods("db-0 db:1"), saying(wellknown.ConditionProgressing, `Waiting to restart db-0, because a new pod would not start: Secret "extra"`)))
	expectRestarts(r, w)

	r.Must(r.Plane.Client.Create(r.Context(), secretOf(r)))
	r.Settle(crashsweep.All(releaseOne, settled))
	expectRestarts(r, w, "db-0")
}

func TestASetWithNoPodSaysWhy(t *testing.T) {
	r := newRun(t)
	setQuota(r, corev1.ResourcePods, "0")
	submit(r, replicas(1))
	r.Settle(crashsweep.All(degradedBy("PodNotCreated"), saying(wellknown.ConditionDegraded, `FailedCreate: pods "db-0" is forbidden: exceeded quota`)))
	update(r, replicas(0))
	r.Settle(degradedBy("NoPod"))
}

func TestAMountErrorIsShownInItsOwnWords(t *testing.T) {
	r := newHurriedRun(t)
	submit(r, replicas(1), func(p *params) {
		p.Template.Annotations, p.Template.Spec.NodeName = map[string]string{controlplane.AnnotationIgnore: "true"}, "stand-in"
	})
	r.Settle(havePods("db-0 db:1"))
	pod := crashsweep.Get[corev1.Pod](r, "db-0")
	r.Must(r.Plane.Client.Create(r.Context(), &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: r.Namespace, Name: "mount"},
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: r.Namespace, Name: pod.Name, UID: pod.UID},
		Type:           corev1.EventTypeWarning, Reason: "FailedMount", Message: "wrong fs type", LastTimestamp: metav1.Now(),
	}))
	r.Settle(saying(wellknown.ConditionDegraded, "db-0 does not start: its node cannot set it up (FailedMount: wrong fs type)."))
}

func crashing(p *params) {
	p.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: controlplane.CrashingImage}}
}

// rolledBack passes once every pod is ready on the template that start gave it.
func rolledBack(words string) func(*run) error {
	return crashsweep.All(refusedFor(wellknown.ReasonRolledBack), saying(wellknown.ConditionAccepted, words), func(r *run) error {
		if resourceOf(r).GetCondition(xpv2.TypeReady).Status != corev1.ConditionTrue {
			return errors.New("a member is not back")
		}
		return nil
	})
}

func TestALoneMemberFallsBack(t *testing.T) {
	for name, tc := range map[string]struct {
		edit change
		want string
	}{
		"FailedCreate": {memory("3Gi"), `db-0 got no pod (FailedCreate: pods "db-0" is forbidden: exceeded quota`},
		"Pull":         {image(controlplane.UnpullableImage), "db-0 did not start: the image unpullable cannot be pulled (not found)"},
		"OOMKilled":    {crashing, "keeps exiting (OOMKilled"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newHurriedRun(t)
			start(r, replicas(1), memory("1Gi"), skipping(v1alpha1.CheckAdmission, v1alpha1.CheckScheduling), func(p *params) { p.RevisionHistoryLimit = new(int32(0)) })
			setQuota(r, corev1.ResourceRequestsMemory, "2Gi")
			good, before := resourceOf(r).Spec.ForProvider.Template, nativeOf(r).Spec.Template
			update(r, tc.edit)
			r.Settle(rolledBack(tc.want))
			expect(r, "the native template", before, nativeOf(r).Spec.Template)

			w := r.Witness()
			update(r, func(p *params) { p.Template = good })
			r.Settle(crashsweep.All(settled, refusedFor("Accepted")))
			expectRestarts(r, w)
			update(r, image("db:2"))
			r.Settle(crashsweep.All(settled, havePods("db-0 db:2"), func(r *run) error {
				if fallbackOf(nativeOf(r)) != nil {
					return errors.New("the fallback is still kept")
				}
				return nil
			}))
		})
	}
}

func TestAnImageThatHasRunIsNotTakenBack(t *testing.T) {
	r := newHurriedRun(t)
	start(r, replicas(1), skipping(v1alpha1.CheckScheduling))
	update(r, image(controlplane.CrashingImage))
	r.Settle(crashsweep.All(degradedBy(wellknown.ReasonPodCannotStart), havePods("db-0 crashing")))
	// Nor by way of a second edit, whose image never runs.
	update(r, image(controlplane.UnpullableImage))
	r.Settle(saying(wellknown.ConditionDegraded, "cannot be pulled"))
	for range 5 {
		r.Must(r.Pass())
	}
	expectPods(r, "db-0 unpullable")
	r.Must(refusedFor("Accepted")(r))
}

// releaseMarked is a gate that lets any pod go.
func releaseMarked(r *run) error {
	for _, pod := range podsOf(r) {
		if disruption.MarkOf(&pod).State == disruption.Marked {
			return errors.Join(errors.New("a pod was marked"), disruption.Release(r.Context(), r.Plane.Client, &pod))
		}
	}
	return nil
}

func TestSweepFallback(t *testing.T) {
	p := controlplane.Get(t)
	t.Parallel()
	if err := crashsweep.Sweep(p, crashsweep.Operation{
		Controller: controller(decide, 0), Brief: testing.Short(),
		Arrange:  starting(gated, revision("a"), replicas(1), skipping(v1alpha1.CheckScheduling)),
		Begin:    updating(revision("b"), crashing),
		Done:     crashsweep.All(releaseMarked, rolledBack("OOMKilled")),
		EndState: func(r *run) any { return stateOf(r) },
	}); err != nil {
		t.Error(err)
	}
}
