package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/record"
	"holdfast.dev/holdfast/internal/replication/modeltest"
	"holdfast.dev/holdfast/internal/replication/wire"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

type run = crashsweep.Run

// standInAgents are the model's members.
type standInAgents struct {
	r *run
	*modeltest.Members
}

var agentsOfRun sync.Map // They outlive the controller of their run.

func agentsOf(r *run) standInAgents {
	a, _ := agentsOfRun.LoadOrStore(r, standInAgents{r, modeltest.NewMembers(protocol.Traits)})
	return a.(standInAgents)
}

func (standInAgents) Forget(client.ObjectKey) {}

func (a standInAgents) contacts(_ client.ObjectKey, members []topology.Member, _ map[string][]byte) map[string]contact {
	heard := map[string]contact{}
	for _, m := range members {
		c := a.Contact(m.Name)
		if c.Status == nil {
			heard[m.Name] = contact{Failure: c.Failure, Since: c.Since}
			continue
		}
		c.Status.Version = "10.11.19"
		heard[m.Name] = contact{Status: &protocol.Status{Status: *c.Status}}
	}
	return heard
}

// send fails the run if an agent hears of a plan that a crash could take back.
func (a standInAgents) send(_ client.ObjectKey, names []string, o protocol.Orders) func() {
	for _, name := range names {
		if stored := storedPlan(a.r); stored == nil || stored.Precedes(o.Plan) {
			a.r.Fatalf("%s is sent plan %d, and the record has %+v", name, o.Plan.Serial, stored)
		}
		// A dead provider sends nothing.
		_ = a.r.Write("orders to "+name, func() error { a.Give(name, o.Orders); return nil })
	}
	return func() {}
}

func storedPlan(r *run) (stored *wire.Plan) {
	cm := crashsweep.Get[corev1.ConfigMap](r, record.Name("m"))
	if cm == nil {
		return nil
	}
	rec, err := record.Decode(cm.Data)
	r.Must(errors.Join(err, rec.DecodeEngine(&stored)))
	return stored
}

// inModelTime runs the engine on the model's clock, so that a slow machine misses no deadline.
type inModelTime struct {
	engine

	members standInAgents
}

func (e inModelTime) Assess(ctx context.Context, mg resource, c *topology.Cluster) (topology.Verdict, error) {
	e.turn(c)
	return e.engine.Assess(ctx, mg, c)
}

func (e inModelTime) AssessAsStandby(ctx context.Context, mg resource, c *topology.Cluster) (topology.Verdict, error) {
	e.turn(c)
	return e.engine.AssessAsStandby(ctx, mg, c)
}

func (e inModelTime) turn(c *topology.Cluster) {
	if service := crashsweep.Get[corev1.Service](e.members.r, "m-primary"); service != nil {
		e.members.Route(service.Spec.Selector[appsv1.StatefulSetPodNameLabel])
	}
	c.Now = e.members.Turn()
}

var underTest = crashsweep.Controller{Name: "m", New: func(r *run, c adapter.Clients) (crreconcile.Reconciler, error) {
	a := agentsOf(r)
	e := engine{a, &backup.Secrets{}}
	return adapter.NewReconciler(c, adapter.Options{}, kind(inModelTime{e, a}, &topology.Waker{}).Controller(c.Client))
}}

// createPods plays the StatefulSet resource.
func createPods(r *run) {
	labels := map[string]string{wellknown.LabelStatefulSet: "m", wellknown.LabelWatched: "true"}
	for _, name := range []string{"m-0", "m-1", "m-2"} {
		r.Must(r.Plane.Client.Create(r.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: name, Labels: labels},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "mariadb", Image: "mariadb"}}},
		}))
	}
	controlplane.Eventually(r, func() error {
		for _, name := range []string{"m-0", "m-1", "m-2"} {
			if !topology.PodReady(crashsweep.Get[corev1.Pod](r, name)) {
				return errors.New(name + " is not ready")
			}
		}
		return nil
	})
}

func createTopology(r *run) {
	mg := &v1alpha1.MariaDBTopology{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: "m"}}
	mg.Spec.ManagementPolicies = xpv2.ManagementPolicies{xpv2.ManagementActionAll}
	p := &mg.Spec.ForProvider
	p.Version, p.StatefulSets, p.MemberSecretName = "10.11.19", []v1alpha1.MemberSet{{Name: "m", Replicas: 3}}, "m-tls"
	p.PrimaryService, p.ReadService = v1alpha1.RoleService{Name: "m-primary", Port: 3306}, v1alpha1.RoleService{Name: "m-read", Port: 3306}
	r.Must(r.Plane.Client.Create(r.Context(), mg))
}

func formed(r *run) {
	createPods(r)
	createTopology(r)
	r.Settle(serves("m-0", "m-1", "m-2"))
}

// serves returns a check that clients' writes reach the primary and are acknowledged,
// and that exactly these replicas have them all and serve reads.
func serves(primary string, replicas ...string) func(*run) error {
	return func(r *run) error {
		a, stored := agentsOf(r), storedPlan(r)
		if a.Violation() != "" {
			r.Fatalf("%s", a.Violation())
		}
		service := crashsweep.Get[corev1.Service](r, "m-primary")
		if service == nil || service.Spec.Selector[appsv1.StatefulSetPodNameLabel] != primary {
			return fmt.Errorf("the Service does not lead to %s, under the plan %+v", primary, stored)
		}
		if len(stored.SyncReplicas) != len(replicas) || len(stored.Clones) > 0 {
			return fmt.Errorf("the plan is %+v", stored)
		}
		if !a.Acknowledges(primary) {
			return fmt.Errorf("%s has acknowledged no write", primary)
		}
		for _, name := range replicas {
			if !a.Follows(name, stored) || crashsweep.Get[corev1.Pod](r, name).Labels[wellknown.LabelRole] != "replica" {
				return fmt.Errorf("%s is no replica yet, under the plan %+v", name, stored)
			}
		}
		return nil
	}
}

func released(name string) func(*run) error {
	return func(r *run) error {
		if disruption.MarkOf(crashsweep.Get[corev1.Pod](r, name)).State != disruption.Released {
			return errors.New(name + " is not released")
		}
		return nil
	}
}

// endState shows an operation that has run twice, or left a token to run again.
func endState(r *run) any {
	stored, mg := storedPlan(r), crashsweep.Get[v1alpha1.MariaDBTopology](r, "m")
	return fmt.Sprint("epoch ", stored.Epoch, ", failovers ", len(stored.Failovers), ", clones ", agentsOf(r).Clones(), ", tokens ", mg.Status.AtProvider.Handled)
}

func TestEveryOperationSurvivesACrashAtEveryWrite(t *testing.T) {
	p := controlplane.Get(t)
	for name, c := range map[string]struct {
		arrange, begin func(*run)
		done           func(*run) error
		short          bool
	}{
		"Bootstrap": {arrange: createPods, begin: createTopology, done: serves("m-0", "m-1", "m-2")},
		"ThePrimaryCrashes": {
			arrange: formed, begin: func(r *run) { agentsOf(r).Crash("m-0") },
			done: serves("m-1", "m-0", "m-2"),
		},
		"ThePrimarysNodeIsLost": {
			arrange: formed, begin: func(r *run) { agentsOf(r).Isolate("m-0") },
			done: serves("m-1", "m-2"), short: true,
		},
		"Switchover": {
			arrange: formed,
			begin: func(r *run) {
				crashsweep.Edit(r, "m", func(mg resource) {
					mg.Spec.ForProvider.Tokens = map[wellknown.Action]v1alpha1.Token{
						wellknown.ActionSwitchover: {Value: "now", Arguments: map[string]string{wellknown.ArgumentTo: "m-2"}},
					}
				})
			},
			done: serves("m-2", "m-0", "m-1"), short: true,
		},
		"AReplicaLosesItsVolume": {
			arrange: formed, begin: func(r *run) { agentsOf(r).ReplaceVolume("m-2") },
			done: serves("m-0", "m-1", "m-2"),
		},
		"ThePrimaryIsToRestart": {
			arrange: formed,
			begin: func(r *run) {
				r.Must(disruption.Request(r.Context(), r.Plane.Client, crashsweep.Get[corev1.Pod](r, "m-0"), disruption.Restart, disruption.Outdated))
			},
			done: crashsweep.All(released("m-0"), serves("m-1", "m-2")),
		},
	} {
		if testing.Short() && !c.short {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if err := crashsweep.Sweep(p, crashsweep.Operation{
				Controller: underTest, Arrange: c.arrange, Begin: c.begin, Done: c.done, EndState: endState, Brief: testing.Short(),
			}); err != nil {
				t.Error(err)
			}
		})
	}
}
