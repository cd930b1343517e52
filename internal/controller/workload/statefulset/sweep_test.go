package statefulset

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func starting(changes ...change) func(*run) { return func(r *run) { start(r, changes...) } }
func updating(changes ...change) func(*run) { return func(r *run) { update(r, changes...) } }

// injectSidecar is what a mesh does to a set, and then the pods follow.
func injectSidecar(r *run) {
	crashsweep.Edit(r, "db", func(set *appsv1.StatefulSet) {
		set.Spec.Template.Spec.Containers = append(set.Spec.Template.Spec.Containers, corev1.Container{Name: "mesh", Image: "mesh:1"})
	})
	r.Settle(settled)
}

func scaledDown(changes ...change) func(*run) {
	return func(r *run) {
		start(r, changes...)
		update(r, replicas(1))
		r.Settle(crashsweep.All(releaseOne, settled))
	}
}

func growthWithSidecar(changeMind func(*run)) crashsweep.Operation {
	return crashsweep.Operation{
		Arrange:    func(r *run) { start(r, replicas(1)); injectSidecar(r) },
		Begin:      updating(size("2Gi")),
		ChangeMind: changeMind,
	}
}

// nothingRuns passes once the resource, the set, its pods and its revisions are gone.
func nothingRuns(r *run) error {
	revisions := &appsv1.ControllerRevisionList{}
	r.Must(r.Plane.Client.List(r.Context(), revisions, client.InNamespace(r.Namespace)))
	if len(revisions.Items) > 0 || nativeOf(r) != nil {
		return errors.New("the set or a revision is left")
	}
	return crashsweep.All(gone, havePods())(r)
}

func settledOrGone(r *run) error {
	if mr := resourceOf(r); mr == nil || mr.DeletionTimestamp != nil {
		return nothingRuns(r)
	}
	return settled(r)
}

func hold(r *run) {
	r.Must(disruption.HoldStopped(r.Context(), r.Plane.Client, r.Key("db"), "restore"))
}
func resume(r *run) { r.Must(disruption.Resume(r.Context(), r.Plane.Client, r.Key("db"))) }

func stoppedOrSettled(r *run) error {
	switch mr := resourceOf(r); {
	case mr.Annotations[wellknown.AnnotationHoldStopped] == "":
		return settled(r)
	case mr.Status.AtProvider.Replicas > 0:
		return errors.New("a pod has not stopped")
	}
	return waitingFor("HeldStopped")(r)
}

func TestSweeps(t *testing.T) {
	cases := map[string]struct {
		reason string
		op     crashsweep.Operation
		skew   time.Duration
		// pods and claims are how a clean run ends, restarts whom it deletes.
		pods, claims, restarts []string
	}{
		"Create": {
			reason: "A crash inside Create does not stop the resource.",
			op:     crashsweep.Operation{Arrange: func(*run) {}, Begin: func(r *run) { submit(r) }, ChangeMind: updating(replicas(3))},
			pods:   []string{"db-0 db:1", "db-1 db:1"}, claims: []string{"data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi"},
		},
		"Grow": {
			reason: "Growth reaches kept claims too, restarts nothing, and can be raised again half way.",
			op:     crashsweep.Operation{Arrange: scaledDown(), Begin: updating(size("2Gi")), ChangeMind: updating(size("3Gi"))},
			pods:   []string{"db-0 db:1"}, claims: []string{"data-db-0 2Gi/2Gi", "data-db-1 2Gi/1Gi stale"},
		},
		"GrowWithSidecar": {
			reason: "What others added to the set comes through a recreate.",
			op:     growthWithSidecar(updating(image("db:2"))),
			pods:   []string{"db-0 db:1"}, claims: []string{"data-db-0 2Gi/2Gi"},
		},
		"GrowThenDelete": {
			reason: "Deletion at any point of a recreate leaks no pod and loses no volume.",
			op: crashsweep.Operation{
				Arrange: starting(replicas(1)), Begin: updating(size("2Gi")), ChangeMind: remove, Done: settledOrGone,
			},
			pods: []string{"db-0 db:1"}, claims: []string{"data-db-0 2Gi/2Gi"},
		},
		"GrowWithRemount": {
			reason: "A volume that grows only at a mount gets one restart.",
			op: crashsweep.Operation{
				Arrange: starting(replicas(1), class(controlplane.ClassOffline)), Begin: updating(size("2Gi")), ChangeMind: updating(gated),
			},
			skew: remountAfter,
			pods: []string{"db-0 db:1"}, claims: []string{"data-db-0 2Gi/2Gi"}, restarts: []string{"db-0"},
		},
		"Roll": {
			reason: "Each pod restarts once, and an edit that is undone half way is rolled back.",
			op:     crashsweep.Operation{Arrange: starting(), Begin: updating(image("db:2")), ChangeMind: updating(image("db:1"))},
			pods:   []string{"db-0 db:2", "db-1 db:2"}, claims: []string{"data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi"}, restarts: []string{"db-0", "db-1"},
		},
		"GatedRollAndScaleDown": {
			reason: "The member that leaves is not restarted first.",
			op: crashsweep.Operation{
				Arrange: starting(gated, revision("a")), Begin: updating(revision("b"), replicas(1)), ChangeMind: updating(replicas(0)),
				// A gate would not know which way the edit is heading either.
				EndState: func(r *run) any { return []any{stateOf(r).Pods, stateOf(r).Spec} },
			},
			pods: []string{"db-0 db:1"}, claims: []string{"data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi stale"}, restarts: []string{"db-0", "db-1"},
		},
		"ScaleDown": {
			reason: "The claim is marked stale whatever happens, and a removal that is taken back ends with the member running.",
			op: crashsweep.Operation{
				Arrange: starting(staleVolumes(v1alpha1.StaleVolumeReuse)), Begin: updating(replicas(1)), ChangeMind: updating(replicas(2)),
			},
			pods: []string{"db-0 db:1"}, claims: []string{"data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi stale"}, restarts: []string{"db-1"},
		},
		"ScaleUpReplacingStale": {
			reason: "The member starts on a new claim.",
			op: crashsweep.Operation{
				Arrange: scaledDown(staleVolumes(v1alpha1.StaleVolumeReplace)), Begin: updating(replicas(2)), ChangeMind: updating(replicas(3)),
			},
			pods: []string{"db-0 db:1", "db-1 db:1"}, claims: []string{"data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi"},
		},
		"ChangeSelector": {
			reason: "Pods are relabelled while there is no set, and then replaced for the new template.",
			op:     crashsweep.Operation{Arrange: starting(replicas(1)), Begin: updating(selector("store")), ChangeMind: updating(selector("db"))},
			pods:   []string{"db-0 db:1"}, claims: []string{"data-db-0 1Gi/1Gi"}, restarts: []string{"db-0"},
		},
		"EmptyDirToVolume": {
			reason: "Members move one by one through the gate.",
			op:     crashsweep.Operation{Arrange: starting(gated, onEmptyDir), Begin: updating(onVolume), ChangeMind: updating(size("2Gi"))},
			pods:   []string{"db-0 db:1", "db-1 db:1"}, claims: []string{"data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi"}, restarts: []string{"db-0", "db-1"},
		},
		"RemoveTemplateAndChangeService": {
			reason: "The claim of a removed template is kept, and marked stale.",
			op: crashsweep.Operation{
				Arrange: starting(replicas(1), addTemplate("logs"), staleVolumes(v1alpha1.StaleVolumeReuse)),
				Begin:   updating(dropLastTemplate, service("peers")), ChangeMind: updating(addTemplate("logs")),
			},
			pods: []string{"db-0 db:1"}, claims: []string{"data-db-0 1Gi/1Gi", "logs-db-0 1Gi/1Gi stale"}, restarts: []string{"db-0"},
		},
		"Adopt": {
			reason: "Adoption restarts nothing, though the set would roll and would delete its claims.",
			op: crashsweep.Operation{
				Arrange: func(r *run) { installChart(r, 1) }, Begin: func(r *run) { submit(r, adopt, replicas(1), revision("a")) },
				ChangeMind: updating(size("2Gi")),
			},
			pods: []string{"db-0 db:1"}, claims: []string{"data-db-0 1Gi/1Gi"},
		},
		"MoveOrdinals": {
			reason: "The new member starts before the old one leaves, and the move can be taken back.",
			op: crashsweep.Operation{
				Arrange: starting(replicas(1), staleVolumes(v1alpha1.StaleVolumeReuse)), Begin: updating(firstOrdinal(1)), ChangeMind: updating(firstOrdinal(0)),
				// A member that is taken back at once may not have got its volume.
				EndState: func(r *run) any { return []any{stateOf(r).Pods, stateOf(r).Spec} },
			},
			pods: []string{"db-1 db:1"}, claims: []string{"data-db-0 1Gi/1Gi stale", "data-db-1 1Gi/1Gi"}, restarts: []string{"db-0"},
		},
		"ScaleToZero": {
			reason: "Members that stop together leave no claim stale, until some of them start again.",
			op:     crashsweep.Operation{Arrange: starting(), Begin: updating(replicas(0)), ChangeMind: updating(replicas(1))},
			claims: []string{"data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi"}, restarts: []string{"db-0", "db-1"},
		},
		"Stop": {
			reason: "A hold asks no gate, and can be lifted while the pods stop.",
			op:     crashsweep.Operation{Arrange: starting(gated, replicas(1)), Begin: hold, ChangeMind: resume, Done: stoppedOrSettled},
			claims: []string{"data-db-0 1Gi/1Gi"}, restarts: []string{"db-0"},
		},
		"Resume": {
			reason: "A held set comes back with the members that it had, which then leave through the gate.",
			op: crashsweep.Operation{
				Arrange: func(r *run) {
					start(r, gated, staleVolumes(v1alpha1.StaleVolumeReuse))
					hold(r)
					r.Settle(stoppedOrSettled)
					update(r, replicas(1))
				},
				Begin: resume, ChangeMind: updating(replicas(2)),
			},
			pods: []string{"db-0 db:1"}, claims: []string{"data-db-0 1Gi/1Gi", "data-db-1 1Gi/1Gi stale"}, restarts: []string{"db-1"},
		},
		"DeleteWithVolumes": {
			reason: "reclaimPolicy Delete leaves nothing, not even a claim kept from a scale-down.",
			op: crashsweep.Operation{
				Arrange: scaledDown(deleteVolumes), Begin: remove, Done: nothingRuns,
				ChangeMind: func(r *run) {
					if resourceOf(r) != nil {
						update(r, replicas(2))
					}
				},
			},
			restarts: []string{"db-0"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			p := controlplane.Get(t)
			op := complete(tc.op, controller(decide, tc.skew))
			op.Brief = testing.Short()

			// A sweep shows that all runs agree. This shows that they are right.
			r, stop := crashsweep.NewRun(t, p, op.Controller)
			defer stop()
			op.Arrange(r)
			w := r.Witness()
			op.Begin(r)
			r.Settle(op.Done)
			expectPods(r, tc.pods...)
			expectClaims(r, tc.claims...)
			var restarts []string
			for pod, n := range w.History().PodsDeleted {
				restarts = append(restarts, slices.Repeat([]string{pod}, n)...)
			}
			expect(r, "restarts", tc.restarts, slices.Sorted(slices.Values(restarts)))
			r.Quiet()

			if err := crashsweep.Sweep(p, op); err != nil {
				t.Errorf("%s\n%v", tc.reason, err)
			}
		})
	}
}

func complete(op crashsweep.Operation, c crashsweep.Controller) crashsweep.Operation {
	op.Controller = c
	if op.Done == nil {
		op.Done = crashsweep.All(releaseOne, settled)
	}
	if op.EndState == nil {
		op.EndState = func(r *run) any { return stateOf(r) }
	}
	return op
}

func TestSweepCatchesDeletingBeforeRecording(t *testing.T) {
	swapped := func(s *snapshot) decision {
		d := decide(s)
		if i := slices.IndexFunc(d.steps, func(st step) bool { return st.name == "SaveRecord" }); i >= 0 {
			d.steps = slices.Insert(d.steps, i, deleteUnchanged("OrphanPods", s.native, client.PropagationPolicy(metav1.DeletePropagationOrphan)))
		}
		return d
	}
	err := crashsweep.Sweep(controlplane.Get(t), complete(growthWithSidecar(nil), controller(swapped, 0)))
	for _, want := range []string{"dying after write 2 (delete StatefulSet db)", "another end state", "pod db-0 was deleted"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the sweep did not report %q: %v", want, err)
		}
	}
}

func TestOrphaningInTheMiddleOfARecreateLeavesAWholeSet(t *testing.T) {
	op := complete(crashsweep.Operation{
		Arrange: func(r *run) {
			start(r, replicas(1))
			setPolicies(r, xpv2.ManagementActionObserve, xpv2.ManagementActionCreate, xpv2.ManagementActionUpdate, xpv2.ManagementActionLateInitialize)
		},
		Begin:      updating(size("2Gi")),
		ChangeMind: remove,
		Done: func(r *run) error {
			if mr := resourceOf(r); mr == nil || mr.DeletionTimestamp != nil {
				return gone(r)
			}
			return settled(r)
		},
		EndState: func(r *run) any {
			if set := nativeOf(r); set == nil || set.DeletionTimestamp != nil {
				r.Fatalf("there is no StatefulSet")
			}
			return stateOf(r).Pods
		},
	}, controller(decide, 0))
	if err := crashsweep.Sweep(controlplane.Get(t), op); err != nil {
		t.Error(err)
	}
}
