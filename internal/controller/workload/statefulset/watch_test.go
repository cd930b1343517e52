package statefulset

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func example(t *testing.T, replacements ...string) string {
	return strings.NewReplacer(replacements...).Replace(controlplane.ReadFile(t, "examples", "statefulset.yaml"))
}

// This test runs the controller as the provider does: on watches and caches.
func TestExampleGrowsAndDriftIsCorrected(t *testing.T) {
	r := newRun(t)
	r.Plane.Run(t, r.Namespace, Setup)
	await := func(check func(*run) error) {
		t.Helper()
		controlplane.Eventually(t, func() error { return check(r) })
	}
	apply := func(size string) {
		r.Must(r.Plane.Apply(t.Context(), r.Namespace, example(t, "name: cache", "name: db", "1Gi", size)))
		await(settled)
	}

	apply("1024Mi")
	expect(r, "the generation, had the provider left the spec alone", 1, resourceOf(r).Generation)
	for _, pod := range podsOf(r) {
		expect(r, pod.Name+" is watched", "true", pod.Labels[wellknown.LabelWatched])
	}
	w, want := r.Witness(), nativeOf(r).Spec
	for name, drift := range map[string]func(*appsv1.StatefulSet){
		"a changed value": func(set *appsv1.StatefulSet) { set.Spec.Template.Spec.Containers[0].Image = "other" },
		"a removed field": func(set *appsv1.StatefulSet) { set.Spec.Template.Spec.Containers[0].VolumeMounts = nil },
		"the watched label": func(set *appsv1.StatefulSet) {
			delete(set.Labels, wellknown.LabelWatched)
		},
		"the retention policy": func(set *appsv1.StatefulSet) {
			set.Spec.PersistentVolumeClaimRetentionPolicy.WhenScaled = appsv1.DeletePersistentVolumeClaimRetentionPolicyType
		},
	} {
		crashsweep.Edit(r, "db", drift)
		await(func(r *run) error {
			set := nativeOf(r)
			if diff := cmp.Diff(want, set.Spec); diff != "" || set.Labels[wellknown.LabelWatched] == "" {
				return errors.Join(fmt.Errorf("%s is not corrected:\n%s", name, diff), settled(r))
			}
			return settled(r)
		})
	}

	apply("2Gi")
	expectClaims(r, "data-db-0 2Gi/2Gi", "data-db-1 2Gi/2Gi")
	expectRestarts(r, w)
	await(func(r *run) error {
		events := &corev1.EventList{}
		r.Must(r.Plane.Client.List(t.Context(), events))
		for _, e := range events.Items {
			if e.Namespace == r.Namespace && e.Message == `Changed the request of claim "data-db-0" from 1Gi to 2Gi` {
				return nil
			}
		}
		return errors.New("no event tells of the resize")
	})

	r.Must(r.Plane.Client.Delete(t.Context(), nativeOf(r)))
	await(func(r *run) error {
		if nativeOf(r) == nil {
			return errors.New("the deleted set is not back")
		}
		return settled(r)
	})
	remove(r)
	await(nothingRuns)
	expect(r, "claims deleted", nil, w.History().ClaimsDeleted)
}

func TestBadSpecsAreRefusedAtApply(t *testing.T) {
	r := newRun(t)
	const image = "image: registry.k8s.io/pause:3.10"
	cases := map[string]struct{ from, to, message string }{
		"Gigabytes":          {"1Gi", "1GB", "requests.storage"},
		"SizeAsMapping":      {"1Gi", "{size: 1Gi}", "requests.storage"},
		"SizeAsEmptyMapping": {"1Gi", "{}", "requests.storage"},
		"SizeAsList":         {"1Gi", "[1Gi]", "requests.storage"},
		"SizeAsBoolean":      {"1Gi", "true", "requests.storage"},
		"NoSize":             {"storage: 1Gi", "", "a size such as 500Mi or 10Gi"},
		"NoAccessMode":       {"[ReadWriteOnce]", "[]", "set accessModes"},
		"EmptySelector":      {"matchLabels: {app: cache}", "matchLabels: {}", "an empty selector"},
		"NegativeReplicas":   {"replicas: 2", "replicas: -1", "spec.forProvider.replicas"},
		"ConnectionSecret":   {"  forProvider:", "  writeConnectionSecretToRef: {name: s}\n  forProvider:", "remove writeConnectionSecretToRef"},
		"FractionalExponent": {image, image + "\n          resources: {limits: {cpu: '1e1.5'}}", "limits.cpu"},
		"HugeExponent":       {image, image + "\n          resources: {limits: {cpu: '1e999999999'}}", "limits.cpu"},
		"PortBeyondInt32":    {image, image + "\n          readinessProbe: {tcpSocket: {port: 9999999999}}", "tcpSocket.port"},
		"NumberBeyondInt32":  {image, image + "\n          readinessProbe: {periodSeconds: 9999999999}", "periodSeconds"},
	}
	for name, tc := range cases {
		if err := r.Plane.Apply(t.Context(), r.Namespace, example(t, tc.from, tc.to)); err == nil || !strings.Contains(err.Error(), tc.message) {
			t.Errorf("%s: got %v, want an error with %q", name, err, tc.message)
		}
	}
	r.Must(r.Plane.Apply(t.Context(), r.Namespace, example(t)))
}

func TestAnotherProviderConfigIsRefused(t *testing.T) {
	r := newRun(t)
	r.Must(r.Plane.Apply(t.Context(), r.Namespace, example(t, "name: cache", "name: db",
		"  forProvider:", "  providerConfigRef: {kind: ProviderConfig, name: remote}\n  forProvider:")))
	r.Until(func(r *run) error {
		if c := resourceOf(r).GetCondition("Synced"); !strings.Contains(c.Message, "remove providerConfigRef") {
			return fmt.Errorf("Synced says %q", c.Message)
		}
		return nil
	})
	expect(r, "the set", nil, nativeOf(r))
}

func TestOnlyNewsWakesAResource(t *testing.T) {
	set := func(generation int64, status appsv1.StatefulSetStatus) client.Object {
		return &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Generation: generation, ResourceVersion: fmt.Sprint(status)}, Status: status}
	}
	pod := func(node string, phase corev1.PodPhase, annotations map[string]string) client.Object {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Annotations: annotations, ResourceVersion: node}, Spec: corev1.PodSpec{NodeName: node}, Status: corev1.PodStatus{Phase: phase}}
	}
	fresh, pending := set(1, appsv1.StatefulSetStatus{}), pod("", corev1.PodPending, nil)
	for name, tc := range map[string]struct {
		old, now client.Object
		want     bool
	}{
		"Counts":    {fresh, set(1, appsv1.StatefulSetStatus{Replicas: 1, ReadyReplicas: 1}), false},
		"Edited":    {fresh, set(2, appsv1.StatefulSetStatus{}), true},
		"Observed":  {fresh, set(1, appsv1.StatefulSetStatus{ObservedGeneration: 1}), true},
		"Revision":  {fresh, set(1, appsv1.StatefulSetStatus{UpdateRevision: "a"}), true},
		"Scheduled": {pending, pod("a", corev1.PodPending, nil), false},
		"Marked":    {pending, pod("", corev1.PodPending, map[string]string{"a": "b"}), true},
		"Started":   {pending, pod("a", corev1.PodRunning, nil), true},
		"Running":   {pod("a", corev1.PodRunning, nil), pod("a", corev1.PodRunning, nil), true},
	} {
		if got := isNews(tc.old, tc.now); got != tc.want {
			t.Errorf("%s: got %t, want %t", name, got, tc.want)
		}
	}
}
