package volume

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

type run = crashsweep.Run

var (
	controller = crashsweep.Controller{Name: "files", New: func(_ *run, c adapter.Clients) (crreconcile.Reconciler, error) {
		return adapter.NewReconciler(c, adapter.Options{}, kind())
	}}
	gone    = crashsweep.Gone(&v1alpha1.PersistentVolumeClaim{})
	settled = crashsweep.Settled(&v1alpha1.PersistentVolumeClaim{})
	ready   = crashsweep.All(settled, shows(xpv2.TypeReady, "Available"), shows(wellknown.ConditionAccepted, "Accepted"))
)

func shows(t xpv2.ConditionType, reason xpv2.ConditionReason) func(*run) error {
	return crashsweep.Shows(&v1alpha1.PersistentVolumeClaim{}, t, reason)
}

func newRun(t *testing.T) *run {
	p := controlplane.Get(t)
	t.Parallel()
	r, stop := crashsweep.NewRun(t, p, controller)
	t.Cleanup(stop)
	return r
}

func manifest(size, more string) string {
	return fmt.Sprintf(`
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: PersistentVolumeClaim
metadata: {name: files}
spec:
  forProvider: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}, %s}
`, size, more)
}

func submit(r *run, size, more string) {
	r.Must(r.Plane.Apply(r.Context(), r.Namespace, manifest(size, more)))
}

func deleteResource(r *run) {
	r.Must(r.Plane.Client.Delete(r.Context(), crashsweep.Get[v1alpha1.PersistentVolumeClaim](r, "files")))
}

func claimOf(r *run) *corev1.PersistentVolumeClaim {
	return crashsweep.Get[corev1.PersistentVolumeClaim](r, "files")
}

// summary is the claim's class, request and capacity.
func summary(r *run) string {
	c := claimOf(r)
	if c == nil || c.DeletionTimestamp != nil {
		return "no claim"
	}
	return fmt.Sprintf("%s %s/%s", ClassOf(c), c.Spec.Resources.Requests.Storage(), c.Status.Capacity.Storage())
}

func expect[T any](r *run, what string, want, got T) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Fatalf("%s (-want, +got):\n%s", what, diff)
	}
}

func mount(r *run) {
	r.Must(r.Plane.Apply(r.Context(), r.Namespace, `
apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  containers: [{name: main, image: app}]
  volumes: [{name: files, persistentVolumeClaim: {claimName: files}}]
`))
}

func TestSweeps(t *testing.T) {
	cases := map[string]struct {
		op   crashsweep.Operation
		want string
	}{
		"CreateAndGrow": {want: "growable 1Gi/1Gi", op: crashsweep.Operation{
			Arrange:    mount,
			Begin:      func(r *run) { submit(r, "1Gi", "") },
			ChangeMind: func(r *run) { submit(r, "2Gi", "") },
			Done:       ready,
		}},
		"AdoptAndGrow": {want: "growable 2Gi/2Gi", op: crashsweep.Operation{
			Arrange:    func(r *run) { createStranger(r, nil); mount(r) },
			Begin:      func(r *run) { submit(r, "2Gi", "adopt: true") },
			ChangeMind: func(r *run) { submit(r, "3Gi", "adopt: true") },
			Done:       ready,
		}},
		"CorrectAMistypedClass": {want: "fixed 1Gi/1Gi", op: crashsweep.Operation{
			Arrange: func(r *run) {
				submit(r, "1Gi", "storageClassName: typo")
				r.Settle(shows(wellknown.ConditionProgressing, "Provisioning"))
			},
			Begin: func(r *run) { submit(r, "1Gi", "storageClassName: fixed") },
			Done:  ready,
		}},
		"Delete": {want: "no claim", op: crashsweep.Operation{
			Arrange: func(r *run) { submit(r, "1Gi", "reclaimPolicy: Delete"); r.Settle(ready) },
			Begin:   deleteResource,
			Done: crashsweep.All(gone, func(r *run) error {
				if claimOf(r) != nil {
					return errors.New("the claim still exists")
				}
				return nil
			}),
		}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			r := newRun(t)
			tc.op.Controller, tc.op.EndState = controller, func(r *run) any { return summary(r) }
			tc.op.Arrange(r)
			tc.op.Begin(r)
			r.Settle(tc.op.Done)
			expect(r, "the claim", tc.want, summary(r))
			r.Quiet()
			r.Must(crashsweep.Sweep(r.Plane, tc.op))
		})
	}
}

func createStranger(r *run, annotations map[string]string) {
	r.Must(r.Plane.Client.Create(r.Context(), &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "files", Annotations: annotations},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		},
	}))
}

func TestAClaimHasOneOwner(t *testing.T) {
	for name, tc := range map[string]struct {
		annotations map[string]string
		adopt       bool
	}{
		"Stranger":        {},
		"AnotherResource": {map[string]string{wellknown.AnnotationOwner: "StatefulSet/db"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(t)
			createStranger(r, tc.annotations)
			submit(r, "2Gi", fmt.Sprint("reclaimPolicy: Delete, adopt: ", tc.adopt))
			r.Settle(shows(wellknown.ConditionAccepted, kube.ReasonNotOwned))
			deleteResource(r)
			r.Settle(gone)
			for _, w := range r.Writes() {
				expect(r, "a write", "patch resource files", w)
			}
		})
	}
}

func TestRefusalsLetOtherEditsThrough(t *testing.T) {
	for name, tc := range map[string]struct {
		size, more string
		reason     xpv2.ConditionReason
	}{
		"Shrink":      {"500Mi", "storageClassName: fixed", ReasonCannotShrink},
		"FixedClass":  {"2Gi", "storageClassName: fixed", ReasonCannotGrow},
		"ClassChange": {"1Gi", "storageClassName: growable", ReasonImmutableField},
		"NewSource":   {"1Gi", "dataSource: {kind: PersistentVolumeClaim, name: other}", ReasonImmutableField},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(t)
			submit(r, "1Gi", "storageClassName: fixed, labels: {old: a}")
			r.Settle(ready)
			submit(r, tc.size, tc.more+", labels: {new: b}")
			r.Settle(crashsweep.All(settled, shows(wellknown.ConditionAccepted, tc.reason)))
			expect(r, "the claim", "fixed 1Gi/1Gi", summary(r))
			expect(r, "its labels", map[string]string{"new": "b", wellknown.LabelWatched: "true"}, claimOf(r).Labels)
		})
	}
}

func TestWaitingForTheFirstConsumerIsReady(t *testing.T) {
	r := newRun(t)
	submit(r, "1Gi", "storageClassName: late")
	r.Settle(ready)
	expect(r, "the phase", corev1.ClaimPending, claimOf(r).Status.Phase)
}

func TestDataSource(t *testing.T) {
	r := newRun(t)
	submit(r, "1Gi", "dataSource: {kind: VolumeSnapshot, name: nightly}")
	r.Settle(shows(wellknown.ConditionAccepted, "UnsupportedDataSource"))
	expect(r, "the claim", "no claim", summary(r))
	submit(r, "1Gi", "dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}")
	r.Settle(ready)
	expect(r, "the source", "nightly", claimOf(r).Spec.DataSource.Name)
}

func TestEmptyClaimIsReplacedUnderAFullQuota(t *testing.T) {
	r := newRun(t)
	submit(r, "100Gi", "storageClassName: typo")
	r.Settle(shows(wellknown.ConditionProgressing, "Provisioning"))
	r.Must(r.Plane.Apply(r.Context(), r.Namespace, `
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota}
spec: {hard: {requests.storage: 100Gi}}
`))
	controlplane.Eventually(r, func() error {
		if used := crashsweep.Get[corev1.ResourceQuota](r, "quota").Status.Used[corev1.ResourceRequestsStorage]; used.IsZero() {
			return errors.New("the claim is not counted yet")
		}
		return nil
	})
	submit(r, "10Gi", "")
	r.Settle(ready)
	expect(r, "the claim", "growable 10Gi/10Gi", summary(r))
}

func TestNeverDeletedWhileInUse(t *testing.T) {
	r := newRun(t)
	submit(r, "1Gi", "reclaimPolicy: Delete")
	mount(r)
	r.Settle(ready)
	deleteResource(r)
	r.Settle(shows(wellknown.ConditionProgressing, "InUse"))
	expect(r, "the claim", "growable 1Gi/1Gi", summary(r))
	r.Must(r.Plane.Client.Delete(r.Context(), crashsweep.Get[corev1.Pod](r, "app")))
	r.Settle(gone)
	expect(r, "the claim", "no claim", summary(r))
}

func TestRetainedClaimIsResumedOnWatches(t *testing.T) {
	r := newRun(t)
	r.Plane.Run(t, r.Namespace, Setup)
	await := func(check func(*run) error) { controlplane.Eventually(t, func() error { return check(r) }) }
	submit(r, "1Gi", "")
	mount(r)
	await(ready)
	uid := claimOf(r).UID
	deleteResource(r)
	await(gone)

	submit(r, "2Ti", "")
	await(shows(wellknown.ConditionDegraded, "GrowthFailed"))
	expect(r, "its UID", uid, claimOf(r).UID)
	submit(r, "2Gi", "")
	if !r.Plane.LowersRequests(t) {
		await(shows(wellknown.ConditionAccepted, kube.ReasonRejected))
		return
	}
	await(ready)
	expect(r, "the claim", "growable 2Gi/2Gi", summary(r))
}

func TestBadSizesAreRefusedAtApply(t *testing.T) {
	r := newRun(t)
	for _, size := range []string{"1GB", "100m", "0", "-1Gi"} {
		if err := r.Plane.Apply(t.Context(), r.Namespace, manifest(size, "")); err == nil || !strings.Contains(err.Error(), "such as 500Mi or 10Gi") {
			t.Errorf("%s: got %v, want advice on sizes", size, err)
		}
	}
}
