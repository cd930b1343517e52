package statefulset

import (
	"errors"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func templateSize(r *run) string {
	return nativeOf(r).Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage().String()
}

func TestGrowthDoesNotWaitForHealthAndEndsWithRealCapacity(t *testing.T) {
	r := newRun(t)
	start(r)
	w := r.Witness()
	annotatePod(r, "db-0", controlplane.AnnotationUnready, "true")
	holdDriver := func(v string) {
		crashsweep.Edit(r, "data-db-1", func(c *corev1.PersistentVolumeClaim) { c.Annotations[controlplane.AnnotationIgnore] = v })
	}
	holdDriver("true")

	update(r, size("2Gi"))
	r.Settle(crashsweep.All(waitingFor("GrowingVolumes"), func(r *run) error {
		var got []string
		for _, v := range resourceOf(r).Status.AtProvider.Volumes {
			got = append(got, fmt.Sprint(v.Name, " ", v.Requested, " ", v.Capacity, " ", v.State))
		}
		if fmt.Sprint(got) != "[data-db-0 2Gi 2Gi Ready data-db-1 2Gi 1Gi Growing]" {
			return fmt.Errorf("volumes: %q", got)
		}
		return nil
	}))
	expect(r, "the template's size", "2Gi", templateSize(r))

	holdDriver("")
	annotatePod(r, "db-0", controlplane.AnnotationUnready, "")
	r.Settle(settled)
	expectClaims(r, "data-db-0 2Gi/2Gi", "data-db-1 2Gi/2Gi")
	expect(r, "pods deleted", nil, w.History().PodsDeleted)
}

func TestRefusedVolumeEditsLetTheRestThrough(t *testing.T) {
	cases := map[string]struct {
		before, edit change
		reason       string
	}{
		"Shrink":      {size("1Gi"), size("500Mi"), volume.ReasonCannotShrink},
		"ClassChange": {class(controlplane.ClassGrowable), class(controlplane.ClassFixed), volume.ReasonImmutableField},
		"FixedClass":  {class(controlplane.ClassFixed), size("2Gi"), volume.ReasonCannotGrow},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			r := newRun(t)
			start(r, replicas(1), tc.before)
			uid := nativeOf(r).UID
			update(r, tc.edit, image("db:2"), replicas(2))
			r.Settle(settled)
			expect(r, "the refusal", tc.reason, string(resourceOf(r).GetCondition("Accepted").Reason))
			expectPods(r, "db-0 db:2", "db-1 db:2")
			expectClaims(r, "data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi")
			expect(r, "the set's UID", uid, nativeOf(r).UID)
			r.Quiet()
		})
	}
}

func TestFailedGrowthCanBeLowered(t *testing.T) {
	r := newRun(t)
	start(r)
	w := r.Witness()
	update(r, size("2Ti"))
	r.Settle(degradedBy("GrowthFailed"))
	update(r, size("1Gi"))
	r.Settle(refusedFor(volume.ReasonCannotShrink))
	update(r, size("2Gi"))
	if !r.Plane.LowersRequests(t) {
		r.Settle(refusedFor(kube.ReasonRejected))
		return
	}
	r.Settle(crashsweep.All(settled, refusedFor("Accepted"), degradedBy("Healthy")))
	expectClaims(r, "data-db-0 2Gi/2Gi", "data-db-1 2Gi/2Gi")
	expect(r, "the template's size", "2Gi", templateSize(r))
	expectRestarts(r, w)
}

func TestQuotaRefusesGrowthAndNothingElse(t *testing.T) {
	r := newRun(t)
	start(r, replicas(1))
	setQuota(r, corev1.ResourceRequestsStorage, "1Gi")
	update(r, size("2Gi"), image("db:2"))
	r.Settle(crashsweep.All(refusedFor(kube.ReasonRejected), settled))
	expectPods(r, "db-0 db:2")
	expect(r, "the template's size", "1Gi", templateSize(r))
}

func TestRecreateFitsAFullQuotaOfSets(t *testing.T) {
	r := newRun(t)
	start(r, replicas(1))
	injectSidecar(r)
	setQuota(r, "count/statefulsets.apps", "1")
	w := r.Witness()
	update(r, size("2Gi"), func(p *params) { p.VolumeClaimTemplates[0].Metadata.Labels = map[string]string{"backup": "daily"} })
	r.Settle(crashsweep.All(settled, refusedFor("Accepted")))
	expect(r, "the template's size", "2Gi", templateSize(r))
	expect(r, "the claim's new label", "daily", crashsweep.Get[corev1.PersistentVolumeClaim](r, "data-db-0").Labels["backup"])
	expectRestarts(r, w)
}

func TestRecreateDoesNotBeginAboveAQuotaOfSets(t *testing.T) {
	r := newRun(t)
	start(r, replicas(1))
	setQuota(r, "count/statefulsets.apps", "0")
	uid := nativeOf(r).UID
	update(r, size("2Gi"))
	r.Settle(crashsweep.All(settled, refusedFor(kube.ReasonRejected)))
	expect(r, "the set's UID", uid, nativeOf(r).UID)
	expectClaims(r, "data-db-0 2Gi/2Gi")
}

// setQuota returns once the quota is enforced.
func setQuota(r *run, name corev1.ResourceName, limit string) {
	r.Must(r.Plane.Client.Create(r.Context(), &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "quota"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{name: resource.MustParse(limit)}},
	}))
	controlplane.Eventually(r, func() error {
		if len(crashsweep.Get[corev1.ResourceQuota](r, "quota").Status.Used) == 0 {
			return errors.New("the quota is not counted yet")
		}
		return nil
	})
}

func claimHasClass(name string) func(*run) error {
	return func(r *run) error {
		if c := crashsweep.Get[corev1.PersistentVolumeClaim](r, "data-db-0"); c == nil || volume.ClassOf(c) != name {
			return fmt.Errorf("there is no claim of class %q", name)
		}
		return nil
	}
}

func TestMistypedClassCanBeCorrected(t *testing.T) {
	r := newRun(t)
	submit(r, replicas(1), class("typo"))
	r.Settle(crashsweep.All(waitingFor("Provisioning"), havePods("db-0 db:1")))
	update(r, class("another-typo"))
	r.Settle(claimHasClass("another-typo"))
	update(r, func(p *params) { p.VolumeClaimTemplates[0].Spec.StorageClassName = nil })
	r.Settle(crashsweep.All(settled, refusedFor("Accepted")))
	expectClaims(r, "data-db-0 1Gi/1Gi")
}

func TestRecreateKeepsWhatOthersOwn(t *testing.T) {
	r := newRun(t)
	start(r, autoscaled, func(p *params) { p.Labels = map[string]string{"team": "a"} })
	injectSidecar(r)
	crashsweep.Edit(r, "db", func(set *appsv1.StatefulSet) { set.Spec.Replicas = new(int32(2)) })
	r.Settle(crashsweep.All(settled, havePods("db-0 db:1", "db-1 db:1")))
	w := r.Witness()

	update(r, size("2Gi"))
	r.Settle(settled)
	update(r, func(p *params) { p.Labels = nil })
	r.Settle(settled)

	set := nativeOf(r)
	expect(r, "replicas and containers", []int{2, 2}, []int{int(*set.Spec.Replicas), len(set.Spec.Template.Spec.Containers)})
	expect(r, "a label of ours that was dropped", "", set.Labels["team"])
	expectRestarts(r, w)
}

func TestRefusedTemplateEditsKeepTheSetAsItIs(t *testing.T) {
	cases := map[string]struct {
		before, edit change
		reason       string
	}{
		"Rename": {size("1Gi"), func(p *params) {
			dropLastTemplate(p)
			addTemplate("store")(p)
		}, "CannotRenameTemplate"},
		"EmptyDirWithoutConsent": {onEmptyDir, onVolume, "WouldDiscardEmptyDir"},
		"InvalidPodTemplate":     {size("1Gi"), func(p *params) { p.Template.Spec.Containers[0].Name = "Main" }, kube.ReasonRejected},
		"InvalidSuccessor":       {size("1Gi"), func(p *params) { p.Selector.MatchLabels["app"] = "other" }, kube.ReasonRejected},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			r := newRun(t)
			start(r, replicas(1), tc.before)
			w, before := r.Witness(), nativeOf(r)
			update(r, tc.edit, replicas(2))
			r.Settle(settled)
			expect(r, "the refusal", tc.reason, string(resourceOf(r).GetCondition("Accepted").Reason))
			expect(r, "the set's UID", before.UID, nativeOf(r).UID)
			expect(r, "the pod template", before.Spec.Template, nativeOf(r).Spec.Template)
			expectPods(r, "db-0 db:1", "db-1 db:1")
			expectRestarts(r, w)
		})
	}
}

// Kubernetes gives up on a set at its lowest pod that lacks a volume, which only
// shows with more members than its first batches hold.
func TestEmptyDirMovesToVolumesWithConsent(t *testing.T) {
	r := newRun(t)
	start(r, onEmptyDir, replicas(4))
	w := r.Witness()
	update(r, onVolume, func(p *params) { p.DiscardEmptyDirs = []string{"data"} })
	r.Settle(settled)
	expectRestarts(r, w, "db-0", "db-1", "db-2", "db-3")
	for _, pod := range podsOf(r) {
		expect(r, pod.Name+" mounts its claim", true, volume.Mounts(&pod, "data-"+pod.Name))
	}
}

func TestInvalidSetIsRefusedBeforeItExists(t *testing.T) {
	r := newRun(t)
	submit(r, func(p *params) { p.Template.Labels["app"] = "other" })
	r.Settle(crashsweep.All(refusedFor(kube.ReasonRejected), settled))
	update(r, selector("db"))
	r.Settle(crashsweep.All(settled, crashsweep.Shows(&v1alpha1.StatefulSet{}, "Ready", "Available")))
}
