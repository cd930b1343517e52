package statefulset

import (
	"errors"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

// installChart creates what newResource describes the way a chart would: ordered,
// rolling, and with claims that go when the set goes.
func installChart(r *run, n int32) {
	p := newResource().Spec.ForProvider
	set := &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "db"},
		Spec: appsv1.StatefulSetSpec{
			Replicas: &n, ServiceName: p.ServiceName, Selector: &p.Selector, Template: p.Template,
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: p.VolumeClaimTemplates[0].Spec}},
			PersistentVolumeClaimRetentionPolicy: &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
				WhenDeleted: appsv1.DeletePersistentVolumeClaimRetentionPolicyType,
				WhenScaled:  appsv1.DeletePersistentVolumeClaimRetentionPolicyType,
			},
		},
	}
	set.Spec.Template.Annotations = map[string]string{"checksum/config": "abc"}
	r.Must(r.Plane.Client.Create(r.Context(), set, client.FieldOwner("helm")))
	controlplane.Eventually(r, func() error {
		if nativeOf(r).Status.AvailableReplicas != n {
			return errors.New("the chart's pods are not ready")
		}
		return nil
	})
}

func setPolicies(r *run, actions ...xpv2.ManagementAction) {
	crashsweep.Edit(r, "db", func(mr *v1alpha1.StatefulSet) { mr.Spec.ManagementPolicies = actions })
}

func TestStrangersSetIsLeftAloneUntilAdopted(t *testing.T) {
	r := newRun(t)
	installChart(r, 2)
	w, before := r.Witness(), nativeOf(r)

	submit(r, deleteVolumes, size("2Gi"))
	r.Settle(refusedFor(kube.ReasonNotOwned))
	remove(r)
	r.Settle(gone)
	expect(r, "the stranger's spec", before.Spec, nativeOf(r).Spec)
	expectClaims(r, "data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi")

	start(r, adopt, size("2Gi"))
	expectClaims(r, "data-db-0 2Gi/2Gi", "data-db-1 2Gi/2Gi")
	expectRestarts(r, w)
	expect(r, "the chart's own annotation", "abc", nativeOf(r).Spec.Template.Annotations["checksum/config"])

	update(r, func(p *params) { p.Template.Spec.Containers[0].Env = nil })
	r.Settle(settled)
	expect(r, "a variable that the chart set too", nil, nativeOf(r).Spec.Template.Spec.Containers[0].Env)

	remove(r)
	r.Settle(nothingRuns)
	expect(r, "claims lost to the chart's retention policy", nil, w.History().ClaimsDeleted)
	expect(r, "the claim's owners", nil, crashsweep.Get[corev1.PersistentVolumeClaim](r, "data-db-0").OwnerReferences)
}

func TestStrangersClaimIsNotMounted(t *testing.T) {
	r := newRun(t)
	r.Must(r.Plane.Client.Create(r.Context(), &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "data-db-1"},
		Spec:       newResource().Spec.ForProvider.VolumeClaimTemplates[0].Spec,
	}))
	submit(r)
	r.Settle(refusedFor(kube.ReasonNotOwned))
	expect(r, "the set", nil, nativeOf(r))

	update(r, replicas(1))
	r.Settle(crashsweep.All(settled, refusedFor("Accepted")))
	update(r, replicas(2))
	r.Settle(crashsweep.All(settled, refusedFor(kube.ReasonNotOwned)))
	expectPods(r, "db-0 db:1")

	update(r, adopt)
	r.Settle(crashsweep.All(settled, refusedFor("Accepted")))
	expectPods(r, "db-0 db:1", "db-1 db:1")
}

func TestObserveOnlyReportsAndWritesNothing(t *testing.T) {
	r := newRun(t)
	installChart(r, 2)
	submit(r, size("5Gi"), replicas(1))
	setPolicies(r, xpv2.ManagementActionObserve)
	r.Settle(settled)

	status := resourceOf(r).Status.AtProvider
	expect(r, "ready pods and volumes", []int{2, 2}, []int{int(status.ReadyReplicas), len(status.Volumes)})
	remove(r)
	r.Settle(gone)
	for _, w := range r.Writes() {
		expect(r, "a write", "patch resource db", w)
	}
}

func TestPauseStopsEverything(t *testing.T) {
	r := newRun(t)
	start(r)
	crashsweep.Edit(r, "db", func(mr *v1alpha1.StatefulSet) {
		meta.AddAnnotations(mr, map[string]string{meta.AnnotationKeyReconciliationPaused: "true"})
		size("2Gi")(&mr.Spec.ForProvider)
	})
	r.Settle(crashsweep.Shows(&v1alpha1.StatefulSet{}, xpv2.TypeSynced, xpv2.ReasonReconcilePaused))
	r.Quiet()
	expectClaims(r, "data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi")
}

func TestSameResourceResumesOnRetainedClaims(t *testing.T) {
	r := newRun(t)
	start(r)
	w := r.Witness()
	remove(r)
	r.Settle(nothingRuns)
	start(r, size("2Gi"))
	expectClaims(r, "data-db-0 2Gi/2Gi", "data-db-1 2Gi/2Gi")
	expect(r, "claims deleted", nil, w.History().ClaimsDeleted)
}

func TestDeletionDoesNotWaitForALostNodeForEver(t *testing.T) {
	r, stop := crashsweep.NewRun(t, controlplane.Get(t), controller(decide, 2*deletionPatience))
	defer stop()
	start(r, deleteVolumes)
	annotatePod(r, "db-1", controlplane.AnnotationIgnore, "true")
	remove(r)
	r.Settle(crashsweep.All(gone, havePods("db-1 db:1")))
}
