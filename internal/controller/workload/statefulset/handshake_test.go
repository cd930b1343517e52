package statefulset

import (
	"errors"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func TestGateDecidesWhoGoes(t *testing.T) {
	r := newRun(t)
	start(r, gated, revision("a"), replicas(3))
	w := r.Witness()

	update(r, revision("b"), image("db:2"), replicas(2))
	r.Settle(havePods("db-0 db:1 restart", "db-1 db:1 restart", "db-2 db:1 remove"))
	r.Settle(waitingFor("WaitingForGate"))
	expect(r, "the revision while rolling", "", resourceOf(r).Status.AtProvider.Revision)
	r.Quiet()

	r.Must(disruption.Release(r.Context(), r.Plane.Client, crashsweep.Get[corev1.Pod](r, "db-0")))
	r.Settle(havePods("db-0 db:2", "db-1 db:1 restart", "db-2 db:1 remove"))
	update(r, replicas(3))
	r.Settle(havePods("db-0 db:2", "db-1 db:1 restart", "db-2 db:1 restart"))
	r.Settle(crashsweep.All(releaseOne, settled))
	expect(r, "the revision", "b", resourceOf(r).Status.AtProvider.Revision)
	expectRestarts(r, w, "db-0", "db-1", "db-2")
}

func TestUndoneEditWithdrawsMarksAndReleases(t *testing.T) {
	r := newRun(t)
	start(r, gated)
	w := r.Witness()
	update(r, image("db:2"))
	r.Settle(havePods("db-0 db:1 restart", "db-1 db:1 restart"))
	r.Must(disruption.Release(r.Context(), r.Plane.Client, crashsweep.Get[corev1.Pod](r, "db-0")))
	update(r, image("db:1"))
	r.Settle(crashsweep.All(settled, havePods("db-0 db:1", "db-1 db:1")))
	update(r, image("db:3"))
	r.Settle(havePods("db-0 db:1 restart", "db-1 db:1 restart"))
	expectRestarts(r, w)
}

func TestSameRevisionRestartsNothing(t *testing.T) {
	r := newRun(t)
	start(r, revision("a"))
	w := r.Witness()
	update(r, image("db:2"))
	r.Settle(settled)
	status := resourceOf(r).Status.AtProvider
	expect(r, "revision, updated and deferred", []any{"a", int32(2), int32(2)}, []any{status.Revision, status.UpdatedReplicas, status.DeferredReplicas})
	expectRestarts(r, w)
}

func TestGoodBadGoodRecoversUnaided(t *testing.T) {
	r := newRun(t)
	start(r, replicas(3))
	w := r.Witness()
	update(r, image(controlplane.BrokenImage))
	r.Settle(crashsweep.All(havePods("db-0 db:1", "db-1 db:1", "db-2 broken"), waitingFor("Rolling")))
	update(r, image("db:2"))
	r.Settle(settled)
	expectPods(r, "db-0 db:2", "db-1 db:2", "db-2 db:2")
	expectRestarts(r, w, "db-0", "db-1", "db-2", "db-2")
}

func TestAHaltedRollGivesOtherMembersTheLastGoodTemplate(t *testing.T) {
	r := newRun(t)
	start(r, gated, revision("a"), replicas(3))
	update(r, revision("b"), image(controlplane.BrokenImage))
	r.Settle(waitingFor("WaitingForGate"))
	r.Must(disruption.Release(r.Context(), r.Plane.Client, crashsweep.Get[corev1.Pod](r, "db-2")))
	r.Settle(havePods("db-0 db:1 restart", "db-1 db:1 restart", "db-2 broken"))

	r.Must(disruption.Halt(r.Context(), r.Plane.Client, r.Key("db"), "b"))
	halted := crashsweep.All(waitingFor("Halted"), havePods("db-0 db:1", "db-1 db:1", "db-2 broken"))
	r.Settle(halted)
	r.Must(r.Plane.Client.Delete(r.Context(), crashsweep.Get[corev1.Pod](r, "db-0"), client.GracePeriodSeconds(0)))
	r.Settle(halted)

	// A halt names its revision, so it does not hold back the mended one.
	update(r, revision("c"), image("db:2"))
	r.Settle(havePods("db-0 db:1 restart", "db-1 db:1 restart", "db-2 broken restart"))
	r.Must(disruption.Release(r.Context(), r.Plane.Client, crashsweep.Get[corev1.Pod](r, "db-2")))
	r.Settle(crashsweep.All(releaseOne, settled))
	expectPods(r, "db-0 db:2", "db-1 db:2", "db-2 db:2")
}

func TestPartitionLimitsTheRoll(t *testing.T) {
	r := newRun(t)
	start(r)
	update(r, image("db:2"), partition(1))
	r.Settle(settled)
	expectPods(r, "db-0 db:1", "db-1 db:2")
	update(r, partition(0))
	r.Settle(settled)
	expectPods(r, "db-0 db:2", "db-1 db:2")
}

func TestAllPodsStartTogetherThoughNoneIsReady(t *testing.T) {
	r := newRun(t)
	submit(r, replicas(3), image(controlplane.BrokenImage))
	all := havePods("db-0 broken", "db-1 broken", "db-2 broken")
	r.Settle(all)
	r.Must(r.Plane.Client.DeleteAllOf(r.Context(), &corev1.Pod{}, client.InNamespace(r.Namespace), client.GracePeriodSeconds(0)))
	controlplane.Eventually(r, func() error { return all(r) })
}

func TestStaleVolumeWaitsForAPerson(t *testing.T) {
	r := newRun(t)
	scaledDown()(r)
	update(r, replicas(2))
	r.Settle(waitingFor("StaleVolume"))
	expectPods(r, "db-0 db:1")
	r.Must(disruption.ClearStale(r.Context(), r.Plane.Client, crashsweep.Get[corev1.PersistentVolumeClaim](r, "data-db-1")))
	r.Settle(settled)
	expectPods(r, "db-0 db:1", "db-1 db:1")
}

func TestStaleVolumeIsLeftToTheGate(t *testing.T) {
	r := newRun(t)
	scaledDown(gated)(r)
	update(r, replicas(2))
	r.Settle(settled)
	expectPods(r, "db-0 db:1", "db-1 db:1")
	expectClaims(r, "data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi stale")
}

func TestAutoscalerOnAStaleVolumeIsReported(t *testing.T) {
	r := newRun(t)
	scaledDown()(r)
	update(r, autoscaled)
	crashsweep.Edit(r, "db", func(set *appsv1.StatefulSet) { set.Spec.Replicas = new(int32(2)) })
	r.Settle(degradedBy("StaleVolume"))
}

func TestReplaceKeepsTheClaimsOfATemplateThatWasDropped(t *testing.T) {
	r := newRun(t)
	start(r, replicas(1), staleVolumes(v1alpha1.StaleVolumeReplace))
	w := r.Witness()
	update(r, dropLastTemplate)
	r.Settle(settled)
	update(r, addTemplate("data"))
	r.Settle(refusedFor("StaleVolume"))
	update(r, replicas(0))
	r.Settle(crashsweep.All(settled, refusedFor("Accepted")))
	update(r, replicas(1))
	r.Settle(waitingFor("StaleVolume"))
	expect(r, "claims deleted", nil, w.History().ClaimsDeleted)
}

func TestZeroAndBackLeavesOnlyLatecomersStale(t *testing.T) {
	r := newRun(t)
	start(r, replicas(3))
	update(r, replicas(0))
	r.Settle(crashsweep.All(settled, havePods()))
	update(r, replicas(2))
	r.Settle(settled)
	expectPods(r, "db-0 db:1", "db-1 db:1")
	expectClaims(r, "data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi", "data-db-2 1Gi/1Gi stale")
}

func TestSetThatIsBornHeldStartsOnResume(t *testing.T) {
	r := newRun(t)
	submit(r, autoscaled)
	r.Must(disruption.HoldStopped(r.Context(), r.Plane.Client, r.Key("db"), "restore"))
	r.Settle(waitingFor("HeldStopped"))
	update(r, image("db:2"))
	r.Settle(waitingFor("HeldStopped"))
	expectPods(r)
	r.Must(disruption.Resume(r.Context(), r.Plane.Client, r.Key("db")))
	r.Settle(crashsweep.All(settled, havePods("db-0 db:2")))
}

func TestOrdinalsMoveAMemberAtATime(t *testing.T) {
	r := newRun(t)
	start(r)
	w := r.Witness()
	update(r, firstOrdinal(10))
	r.Settle(crashsweep.All(refusedFor("OrdinalsTooFar"), settled))
	update(r, firstOrdinal(1))
	r.Settle(settled)
	expectPods(r, "db-1 db:1", "db-2 db:1")
	expectRestarts(r, w, "db-0")
}

func TestMemberWithoutAPodCanBeRemoved(t *testing.T) {
	r := newRun(t)
	start(r, gated, replicas(1))
	setQuota(r, corev1.ResourcePods, "1")
	update(r, replicas(2))
	r.Settle(func(r *run) error {
		if c := crashsweep.Get[corev1.PersistentVolumeClaim](r, "data-db-1"); c == nil || c.Status.Phase != corev1.ClaimBound {
			return errors.New("the new member has no volume yet")
		}
		return nil
	})
	update(r, replicas(1))
	r.Settle(waitingFor("WaitingForGate"))
	r.Must(disruption.ReleaseAbsent(r.Context(), r.Plane.Client, r.Key("db"), "db-1"))
	r.Settle(settled)
	expect(r, "replicas", 1, int(*nativeOf(r).Spec.Replicas))
	expect(r, "the release", "", resourceOf(r).Annotations["holdfast.dev/released-absent"])
}
