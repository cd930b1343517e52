package budget

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

type run = crashsweep.Run

var (
	controller = crashsweep.Controller{Name: "db", New: func(_ *run, c adapter.Clients) (crreconcile.Reconciler, error) {
		return adapter.NewReconciler(c, adapter.Options{}, kind())
	}}
	gone  = crashsweep.Gone(&v1alpha1.PodDisruptionBudget{})
	ready = crashsweep.All(crashsweep.Settled(&v1alpha1.PodDisruptionBudget{}), shows(xpv2.TypeReady, "Available"))
)

func shows(t xpv2.ConditionType, reason xpv2.ConditionReason) func(*run) error {
	return crashsweep.Shows(&v1alpha1.PodDisruptionBudget{}, t, reason)
}

func newRun(t *testing.T) *run {
	p := controlplane.Get(t)
	t.Parallel()
	r, stop := crashsweep.NewRun(t, p, controller)
	t.Cleanup(stop)
	return r
}

func manifest(fields string) string {
	return fmt.Sprintf(`
apiVersion: holdfast.m.crossplane.io/v1alpha1
kind: PodDisruptionBudget
metadata: {name: db}
spec:
  forProvider: {selector: {matchLabels: {app: db}}, %s}
`, fields)
}

func submit(r *run, fields string) { r.Must(r.Plane.Apply(r.Context(), r.Namespace, manifest(fields))) }

func deleteResource(r *run) {
	r.Must(r.Plane.Client.Delete(r.Context(), crashsweep.Get[v1alpha1.PodDisruptionBudget](r, "db")))
}

func createStranger(r *run, name, label string) {
	r.Must(r.Plane.Apply(r.Context(), r.Namespace, fmt.Sprintf(`
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: %s}
spec: {minAvailable: 1, selector: {matchLabels: {%s}}}
`, name, label)))
}

func startPods(r *run) {
	r.Must(r.Plane.Apply(r.Context(), r.Namespace, `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db, tier: data}}
    spec: {containers: [{name: main, image: db}]}
`))
}

func summary(r *run) string {
	b := crashsweep.Get[policyv1.PodDisruptionBudget](r, "db")
	if b == nil {
		return "no budget"
	}
	return strings.TrimSpace(fmt.Sprintf("min %s max %s %s", b.Spec.MinAvailable, b.Spec.MaxUnavailable, ptr.Deref(b.Spec.UnhealthyPodEvictionPolicy, "")))
}

func is(want string) func(*run) error {
	return func(r *run) error {
		if got := summary(r); got != want {
			return fmt.Errorf("the budget is %q, not %q", got, want)
		}
		return nil
	}
}

func TestSweeps(t *testing.T) {
	for name, op := range map[string]crashsweep.Operation{
		"Create": {
			Arrange: func(*run) {},
			Begin:   func(r *run) { submit(r, "maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow") },
			Done:    crashsweep.All(ready, is("min <nil> max 1 AlwaysAllow")),
		},
		"AdoptWithTheOtherLimit": {
			Arrange:    func(r *run) { createStranger(r, "db", "app: db") },
			Begin:      func(r *run) { submit(r, "maxUnavailable: 1, adopt: true") },
			ChangeMind: func(r *run) { submit(r, "minAvailable: 50%, adopt: true") },
			Done:       ready,
		},
		"SwitchOff": {
			Arrange: func(r *run) { submit(r, "maxUnavailable: 1"); r.Settle(ready) },
			Begin:   func(r *run) { submit(r, "enabled: false") },
			Done:    crashsweep.All(ready, is("no budget")),
		},
		"Delete": {
			Arrange: func(r *run) { submit(r, "maxUnavailable: 1"); r.Settle(ready) },
			Begin:   deleteResource,
			Done:    crashsweep.All(gone, is("no budget")),
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(t)
			op.Controller, op.EndState = controller, func(r *run) any { return summary(r) }
			r.Must(crashsweep.Sweep(r.Plane, op))
		})
	}
}

func TestGateClosesTheBudgetOnWatches(t *testing.T) {
	r := newRun(t)
	r.Plane.Run(t, r.Namespace, Setup)
	await := func(check func(*run) error) { controlplane.Eventually(t, func() error { return check(r) }) }
	evict := func(r *run) error {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "db-1"}}
		return r.Plane.Client.SubResource("eviction").Create(t.Context(), pod,
			&policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}})
	}
	startPods(r)
	submit(r, "minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow")
	await(func(r *run) error {
		if crashsweep.Get[v1alpha1.PodDisruptionBudget](r, "db").Status.AtProvider.DisruptionsAllowed != 1 {
			return errors.New("no disruption is allowed yet")
		}
		return nil
	})

	await(closed)
	if err := evict(r); !kerrors.IsTooManyRequests(err) {
		t.Errorf("an eviction under a closed budget gave %v", err)
	}
	submit(r, "minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, labels: {team: a}")
	await(crashsweep.All(ready, is("min <nil> max 0 IfHealthyBudget"), shows(wellknown.ConditionDegraded, "Healthy")))

	r.Must(disruption.OpenBudget(t.Context(), r.Plane.Client, r.Key("db")))
	await(crashsweep.All(is("min 1 max <nil> AlwaysAllow"), evict))

	crashsweep.Edit(r, "db", func(b *policyv1.PodDisruptionBudget) {
		b.Spec.MinAvailable, b.Spec.MaxUnavailable = nil, new(intstr.FromInt32(2))
	})
	await(is("min 1 max <nil> AlwaysAllow"))
}

func closed(r *run) error {
	if ok, err := disruption.CloseBudget(r.Context(), r.Plane.Client, r.Key("db"), "switchover"); !ok {
		return errors.Join(errors.New("the budget is open"), err)
	}
	return nil
}

func TestRejectedSpecDoesNotKeepTheBudgetFromClosing(t *testing.T) {
	const good, bad = "minAvailable: 1", "minAvailable: 1, labels: {not a key: a}"
	r := newRun(t)
	submit(r, good)
	r.Settle(ready)
	for _, meanwhile := range []string{bad, good} {
		submit(r, bad)
		r.Settle(shows(wellknown.ConditionAccepted, kube.ReasonRejected))
		if closed(r) == nil {
			t.Fatal("an open budget counts as closed")
		}
		r.Settle(closed)
		submit(r, meanwhile)
		r.Settle(crashsweep.All(ready, is("min <nil> max 0 IfHealthyBudget")))
		r.Must(disruption.OpenBudget(t.Context(), r.Plane.Client, r.Key("db")))
		r.Settle(crashsweep.All(ready, is("min 1 max <nil>")))
		if crashsweep.Get[v1alpha1.PodDisruptionBudget](r, "db").Status.AtProvider.Closed {
			t.Error("the budget still shows as closed")
		}
	}
}

func TestForbiddenClosureIsNamed(t *testing.T) {
	s := snapshot{resource: &v1alpha1.PodDisruptionBudget{}, rejected: "no zero", holdRejected: "no zero"}
	s.resource.Spec.ManagementPolicies = xpv2.ManagementPolicies{xpv2.ManagementActionAll}
	s.native = s.desired()
	s.resource.Annotations = map[string]string{wellknown.AnnotationHoldClosed: "switchover"}
	if d := decide(s); d.step != none || len(d.refusals) != 1 || d.refusals[0].Reason != disruption.ReasonCannotClose {
		t.Errorf("got step %q and refusals %v, want only %s", d.step, d.refusals, disruption.ReasonCannotClose)
	}
}

func TestWarnings(t *testing.T) {
	r := newRun(t)
	startPods(r)
	for _, tc := range []struct {
		fields string
		want   xpv2.ConditionReason
	}{
		{"minAvailable: 2", "BlocksDrains"},
		{"minAvailable: 50%", "Healthy"},
		{"minAvailable: 51%", "BlocksDrains"},
		{"maxUnavailable: 1%", "Healthy"},
		{"maxUnavailable: 0%", "BlocksDrains"},
		{"maxUnavailable: 1", "Healthy"},
	} {
		submit(r, tc.fields)
		r.Settle(crashsweep.All(ready, shows(wellknown.ConditionDegraded, tc.want)))
	}
	createStranger(r, "tier", "tier: data")
	r.Settle(shows(wellknown.ConditionDegraded, "Overlaps"))
}

func TestOverlapWithAManagedBudgetComesAndGoesOnWatches(t *testing.T) {
	r := newRun(t)
	r.Plane.Run(t, r.Namespace, Setup)
	await := func(want xpv2.ConditionReason) {
		controlplane.Eventually(t, func() error { return shows(wellknown.ConditionDegraded, want)(r) })
	}
	twin := func(fields string) {
		r.Must(r.Plane.Apply(r.Context(), r.Namespace, strings.Replace(manifest(fields), "name: db", "name: twin", 1)))
	}
	submit(r, "maxUnavailable: 1")
	await("Healthy")
	twin("maxUnavailable: 1")
	await("Overlaps")
	twin("enabled: false")
	await("Healthy")
}

func TestStrangersBudgetIsLeftAlone(t *testing.T) {
	r := newRun(t)
	createStranger(r, "db", "app: db")
	submit(r, "maxUnavailable: 1")
	r.Settle(shows(wellknown.ConditionAccepted, kube.ReasonNotOwned))
	r.Quiet()
	submit(r, "enabled: false")
	r.Settle(ready)
	deleteResource(r)
	r.Settle(gone)
	r.Must(is("min 1 max <nil>")(r))
}

func TestBadLimitsAreRefusedAtApply(t *testing.T) {
	r := newRun(t)
	for fields, want := range map[string]string{
		"":                                   "exactly one",
		"minAvailable: 1, maxUnavailable: 1": "exactly one",
		"minAvailable: '1'":                  "without quotes",
		"maxUnavailable: 101%":               "up to 100%",
		"maxUnavailable: -1":                 "write a number",
		"maxUnavailable: 9999999999":         "maxUnavailable",
	} {
		if err := r.Plane.Apply(t.Context(), r.Namespace, manifest(fields)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", fields, err, want)
		}
	}
}
