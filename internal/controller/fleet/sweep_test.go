package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

// mortal is the provider's client, with its writes counted by a sweep. Those of
// status are too, for here it is the record.
func mortal(r *crashsweep.Run, c client.WithWatch) client.Client {
	return interceptor.NewClient(c, interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
			if len(new(client.PatchOptions).ApplyOptions(opts).DryRun) > 0 {
				return c.Patch(ctx, o, p, opts...)
			}
			return r.Write(o.GetName(), func() error { return c.Patch(ctx, o, p, opts...) })
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, _ string, o client.Object, _ ...client.SubResourceUpdateOption) error {
			return r.Write(fmt.Sprintf("%T", o), func() error { return c.Status().Update(ctx, o) })
		},
	})
}

// A play is everyone but the provider in one run of a sweep.
type play struct {
	*world

	early, right *v1alpha1.FleetApproval
	// well is when the canary recovered.
	died, well time.Time
	turns      int
}

// turn checks what has been written, and does what the update waits for.
func (p *play) turn() error {
	p.now = p.now.Add(time.Second)
	st, written := p.update().Status, p.written()
	behind := slices.DeleteFunc(slices.Clone(written), func(name string) bool {
		o := newObject(p.target(name))
		return o.status.Applied.SpecHash == o.specHash
	})
	switch {
	case len(behind) > 1:
		p.Fatalf("%q are changing at once", behind)
	case len(written) > 1 && (p.right == nil || p.well.IsZero() || p.now.Before(p.well.Add(time.Hour)) || p.now.Hour() != 20):
		p.Fatalf("at %s, %q are written; the canary is well since %s, and the approval is %v", p.now, written, p.well, p.right)
	case st.Phase == v1alpha1.PhaseSucceeded:
		if p.update().Spec.State == v1alpha1.StatePause {
			p.edit("{state: Run}")
		}
		return nil
	case st.Phase == "":
		return errors.New("there is no plan")
	}

	switch reason := meta.FindStatusCondition(st.Conditions, wellknown.ConditionProgressing).Reason; {
	case p.early == nil:
		p.early = p.give(p.approval("rest", v1alpha1.Before))
	case reason == "Paused":
		p.edit("{state: Run}")
	// A target is slow, so that a start beside it would show.
	case len(behind) > 0:
		if p.turns++; p.turns%4 == 0 {
			p.answer(behind...)
		}
	case reason == "Soaking" && p.died.IsZero():
		p.now = p.now.Add(30 * time.Minute)
		p.died = p.now
		p.sicken("dev1")
	case reason == "UpdatedTargetIll" && p.well.IsZero():
		p.now = p.now.Add(time.Minute)
		p.well = p.now
		p.answer("dev1")
	case reason == "Soaking" && !p.well.IsZero():
		p.now = st.Stages[0].HealthySince.Add(time.Hour)
	case reason == "AwaitingApproval" && p.right == nil:
		p.right = p.give(p.approval("rest", v1alpha1.Before))
	case reason == "WindowClosed":
		p.now = monday.Add(8 * time.Hour)
	}
	return fmt.Errorf("it waits for %s", st.WaitingFor)
}

// The canary dies in its soak, and an approval comes early.
func TestAnUpdateSurvivesACrashAtEveryWrite(t *testing.T) {
	c := newWorld(t).cast
	var plays sync.Map
	of := func(r *crashsweep.Run) *play {
		v, _ := plays.LoadOrStore(r, &play{world: worldIn(r.Context(), r, c, r.Namespace)})
		return v.(*play)
	}
	must(t, crashsweep.Sweep(c.admin, crashsweep.Operation{
		Brief: testing.Short(),
		Controller: crashsweep.Controller{New: func(r *crashsweep.Run, clients adapter.Clients) (crreconcile.Reconciler, error) {
			p := of(r)
			controller := p.controller(mortal(r, c.provider.Client), clients.Client)
			controller.patience = 3 * time.Second
			return crreconcile.Func(func(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
				return controller.Reconcile(ctx, request(p.name))
			}), nil
		}},
		Arrange: func(r *crashsweep.Run) { of(r).claims("dev1", "prod1", "prod2") },
		Begin: func(r *crashsweep.Run) {
			of(r).begin(upgrade, "targets: {kinds: [MariaDBClaim], MINE}",
				"stages: [{"+devStage+`, soak: 1h}, {name: rest, approval: true, window: {schedule: "0 20 * * *", duration: 1h}}]`)
		},
		Done:       func(r *crashsweep.Run) error { return of(r).turn() },
		ChangeMind: func(r *crashsweep.Run) { of(r).edit("{state: Pause}") },
		EndState: func(r *crashsweep.Run) any {
			p := of(r)
			end := fmt.Sprint(p.verdict(p.early), ", ", p.verdict(p.right), ", ", describe(p.update().Status.Counts))
			for _, name := range p.written() {
				end += fmt.Sprint(", ", name, " at generation ", p.target(name).GetGeneration())
			}
			want(r, "the end", end, "False NotAwaited, True Accepted, 3 updated, dev1 at generation 2, prod1 at generation 2, prod2 at generation 2")
			r.Quiet()
			// Each list of a kind goes through all that earlier runs have left.
			r.Must(c.admin.Client.DeleteAllOf(r.Context(), p.target("dev1"), client.InNamespace(p.ns)))
			r.Must(c.admin.Client.Delete(r.Context(), p.update()))
			r.Must(errors.Join(c.admin.Client.Delete(r.Context(), p.early), c.admin.Client.Delete(r.Context(), p.right)))
			return end
		},
	}))
}

func TestAnUnwrittenStartMustPassTheGatesAgain(t *testing.T) {
	w := newWorld(t)
	w.claims("dev1", "prod1")
	w.begin(upgrade, twoStages)
	w.running("Updating", "dev1")
	w.answer("dev1")

	away := interceptor.NewClient(w.provider.Client, interceptor.Funcs{
		Apply: func(context.Context, client.WithWatch, runtime.ApplyConfiguration, ...client.ApplyOption) error {
			return errors.New("a webhook is away")
		},
	})
	controller := w.controller(away, away)
	for range 2 {
		_, err := controller.Reconcile(w.ctx, request(w.name))
		must(t, says(err, "a webhook is away"))
	}
	want(t, "it shows", meta.FindStatusCondition(w.update().Status.Conditions, wellknown.ConditionProgressing).Reason, "CannotWrite")
	want(t, "prod1", w.entry("prod1").State, v1alpha1.TargetStarting)

	w.sicken("dev1")
	w.running("UpdatedTargetIll", "dev1")
	w.wantWritten("dev1")
}

func TestTheGatesAreLookedAtBeforeEachWrite(t *testing.T) {
	for name, meanwhile := range map[string]func(*world){
		"the canary falls ill": func(w *world) { w.sicken("dev1") },
		"it is aborted":        func(w *world) { w.edit("{state: Abort}") },
		"it is deleted":        func(w *world) { must(w, w.author.Client.Delete(w.ctx, w.update())) },
		"the window closes":    func(w *world) { w.now = w.now.Add(time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.claims("dev1", "prod1", "prod2")
			w.begin(upgrade, "stages: [{"+devStage+`}, {name: rest, maxConcurrency: 2, window: {schedule: "0 12 * * *", duration: 1h}}]`)
			w.running("Updating", "dev1")
			w.answer("dev1")

			c := interceptor.NewClient(w.provider.Client, interceptor.Funcs{
				Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
					defer meanwhile(w)
					return c.Patch(ctx, o, p, opts...)
				},
			})
			controller := w.controller(c, c)
			controller.patience = time.Minute
			for range 4 {
				_, err := controller.Reconcile(w.ctx, request(w.name))
				must(t, err)
			}
			w.wantWritten("dev1", "prod1")
		})
	}
}
