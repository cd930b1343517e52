package statefulset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func management(policy appsv1.PodManagementPolicyType) change {
	return func(p *params) { p.PodManagementPolicy = policy }
}

func TestASetKeepsItsPodManagementUntilTheSpecNamesAnother(t *testing.T) {
	r := newRun(t)
	installChart(r, 2)
	w := r.Witness()
	start(r, adopt, management(""))
	expect(r, "the adopted set's policy", appsv1.OrderedReadyPodManagement, nativeOf(r).Spec.PodManagementPolicy)
	for _, policy := range []appsv1.PodManagementPolicyType{appsv1.ParallelPodManagement, ""} {
		update(r, management(policy))
		r.Settle(settled)
		expect(r, "the policy", appsv1.ParallelPodManagement, nativeOf(r).Spec.PodManagementPolicy)
	}
	expectRestarts(r, w)
}

func TestAnOrderedSetRollsGrowsAndShrinks(t *testing.T) {
	r := newRun(t)
	start(r, management(""), replicas(3))
	expect(r, "a new set's policy", appsv1.OrderedReadyPodManagement, nativeOf(r).Spec.PodManagementPolicy)
	w := r.Witness()
	update(r, image("db:2"), size("2Gi"), replicas(2))
	r.Settle(settled)
	expectPods(r, "db-0 db:2", "db-1 db:2")
	expectRestarts(r, w, "db-0", "db-1", "db-2")
}

func TestUnderOnDeleteAPodKeepsItsTemplateUntilItIsDeleted(t *testing.T) {
	r := newRun(t)
	start(r, func(p *params) { p.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType })
	update(r, image("db:2"))
	r.Settle(settled)
	expectPods(r, "db-0 db:1", "db-1 db:1")
	expect(r, "the note", true, strings.HasSuffix(resourceOf(r).GetCondition(wellknown.ConditionAccepted).Message, "db-0, db-1."))
	r.Must(r.Plane.Client.Delete(r.Context(), &podsOf(r)[0]))
	r.Settle(crashsweep.All(havePods("db-0 db:2", "db-1 db:1"), settled))
}

func TestARollKeepsToTheNativeBounds(t *testing.T) {
	for name, tc := range map[string]struct {
		bounds v1alpha1.StatefulSetRollingUpdate
		want   string
	}{
		"OneAtATime":   {want: ""},
		"Two":          {bounds: v1alpha1.StatefulSetRollingUpdate{MaxUnavailable: new(intstr.FromInt32(2))}, want: "TakePod db-1"},
		"RoundedDown":  {bounds: v1alpha1.StatefulSetRollingUpdate{MaxUnavailable: new(intstr.FromString("60%"))}, want: ""},
		"BelowTheLine": {bounds: v1alpha1.StatefulSetRollingUpdate{MaxUnavailable: new(intstr.FromString("100%")), Partition: 2}, want: ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := converged(t, func(p *params) { p.UpdateStrategy.RollingUpdate = tc.bounds })
			outdate(s)
			s.pods[2].Annotations[wellknown.AnnotationRevision] = "a"
			setReady(s, 2, corev1.ConditionFalse, 0)
			var got string
			for _, st := range disrupt(s, plan{}, &decision{}) {
				got += st.String()
			}
			if got != tc.want {
				t.Errorf("with db-2 starting, it takes %q, want %q", got, tc.want)
			}
		})
	}
}

func TestTheRetentionPolicyDeletesOnlyWhatItNames(t *testing.T) {
	r := newRun(t)
	start(r, replicas(3))
	update(r, replicas(2))
	r.Settle(settled)
	update(r, replicas(1), func(p *params) { p.Retention.WhenScaled = "Delete" })
	r.Settle(crashsweep.All(settled, func(r *run) error { return haveClaims(r, "data-db-0 1Gi/1Gi", "data-db-2 1Gi/1Gi stale") }))
	update(r, func(p *params) { p.Retention.WhenDeleted = "Delete" })
	remove(r)
	r.Settle(crashsweep.All(gone, func(r *run) error { return haveClaims(r) }))
}

func TestATemplateWithRepeatedKeysIsWrittenAsItIs(t *testing.T) {
	r := newRun(t)
	env := func(names ...string) change {
		return func(p *params) {
			p.Template.Spec.Containers[0].Env = nil
			for _, name := range names {
				p.Template.Spec.Containers[0].Env = append(p.Template.Spec.Containers[0].Env, corev1.EnvVar{Name: name, Value: "x"})
			}
		}
	}
	start(r, env("A", "B", "A"))
	for _, edit := range [][]change{{size("2Gi")}, {env("A", "B")}, {env("B")}, {env("C", "C"), size("3Gi")}} {
		update(r, edit...)
		r.Settle(settled)
		r.Quiet()
		expect(r, "the variables", resourceOf(r).Spec.ForProvider.Template.Spec.Containers[0].Env, podsOf(r)[0].Spec.Containers[0].Env)
	}
}

func TestAResourceThatOnlyObservesNeedsNoSpec(t *testing.T) {
	r := newRun(t)
	installChart(r, 2)
	const resource = "{apiVersion: holdfast.m.crossplane.io/v1alpha1, kind: StatefulSet, metadata: {name: db}, spec: {managementPolicies: [%s]}}"
	if err := r.Plane.Apply(r.Context(), r.Namespace, fmt.Sprintf(resource, "Observe, Update")); err == nil || !strings.Contains(err.Error(), "write forProvider") {
		t.Errorf("one that would write gets %v", err)
	}
	r.Must(r.Plane.Apply(r.Context(), r.Namespace, fmt.Sprintf(resource, "Observe")))
	r.Settle(crashsweep.Shows(&v1alpha1.StatefulSet{}, xpv2.TypeReady, xpv2.ReasonAvailable))
	expect(r, "the ready pods", 2, resourceOf(r).Status.AtProvider.ReadyReplicas)
	remove(r)
	r.Settle(gone)
	expectPods(r, "db-0 db:1", "db-1 db:1")
}

func TestAMissingStorageClassIsNamedOnce(t *testing.T) {
	r := newRun(t)
	submit(r, class("fsat"))
	r.Settle(waitingFor("Provisioning"))
	expect(r, "how often it is said", 1, strings.Count(resourceOf(r).GetCondition(wellknown.ConditionProgressing).Message, `the storage class "fsat" does not exist`))
}

func haveClaims(r *run, want ...string) error {
	if got := stateOf(r).Claims; !slices.Equal(got, want) {
		return fmt.Errorf("the claims are %q, want %q", got, want)
	}
	return nil
}

func TestUnderOrderedReadyNoPodIsTakenThatCouldNotReturn(t *testing.T) {
	s := converged(t, management(appsv1.OrderedReadyPodManagement), func(p *params) { p.UpdateStrategy.RollingUpdate.MaxUnavailable = new(intstr.FromInt32(2)) })
	outdate(s)
	s.pods[0].Annotations[wellknown.AnnotationRevision] = "a"
	setReady(s, 0, corev1.ConditionFalse, time.Hour)
	if steps := disrupt(s, plan{}, &decision{}); len(steps) > 0 {
		t.Errorf("got %v", steps)
	}
}

func TestAdoptingATemplateWithRepeatsKeepsWhatOthersWrote(t *testing.T) {
	r := newRun(t)
	env, p := []corev1.EnvVar{{Name: "A", Value: "1"}, {Name: "A", Value: "2"}}, newResource().Spec.ForProvider
	set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "db"}, Spec: appsv1.StatefulSetSpec{
		Replicas: new(int32(2)), ServiceName: p.ServiceName, Selector: &p.Selector, Template: p.Template,
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: p.VolumeClaimTemplates[0].Spec}},
	}}
	set.Spec.Template.Spec.Containers[0].Env = env
	set.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "once"}
	r.Must(r.Plane.Client.Create(r.Context(), set, client.FieldOwner("helm")))
	controlplane.Eventually(t, func() error {
		if nativeOf(r).Status.AvailableReplicas != 2 {
			return errors.New("the set has not started")
		}
		return nil
	})
	w := r.Witness()
	start(r, adopt, management(""), func(p *params) { p.Template.Spec.Containers[0].Env = env })
	expectRestarts(r, w)
}
