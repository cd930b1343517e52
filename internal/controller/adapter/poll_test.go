package adapter

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
)

func TestOnlyAWaitThatNoWatchEndsIsPolledSooner(t *testing.T) {
	hook := Kind[set]{Watched: []xpv2.ConditionReason{"WaitingForPods"}}.pollSooner(time.Second)
	for c, want := range map[xpv2.Condition]time.Duration{
		condition.Settled():                         time.Minute,
		condition.Progressing("WaitingForPods", ""): time.Minute,
		condition.Progressing("Rolling", ""):        time.Second,
	} {
		mr := &v1alpha1.StatefulSet{}
		mr.SetConditions(c)
		if got := hook(mr, time.Minute); got != want {
			t.Errorf("%s: polled after %s, want %s", c.Reason, got, want)
		}
	}
}

func TestAWaitWithNoNewsIsPolledLessAndLess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hook, mr := Kind[set]{}.pollSooner(2*time.Second), &v1alpha1.StatefulSet{}
		for _, step := range []struct {
			after   time.Duration
			message string
			want    time.Duration
		}{
			{0, "3 left", 2 * time.Second},
			{100 * time.Second, "3 left", 10 * time.Second},
			{time.Hour, "3 left", time.Minute},
			{0, "2 left", 2 * time.Second},
		} {
			time.Sleep(step.after)
			condition.Set(mr, condition.Progressing("Draining", step.message))
			if got := hook(mr, time.Minute); got != step.want {
				t.Errorf("%q, %s later: polled after %s, want %s", step.message, step.after, got, step.want)
			}
		}
	})
}

func TestPollsThatBeginTogetherAreSpread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := time.Minute
		r := spreadPolls(time.Minute, crreconcile.Func(func(context.Context, ctrl.Request) (ctrl.Result, error) {
			return ctrl.Result{RequeueAfter: asked}, nil
		}))
		next := func(i int) time.Duration {
			result, _ := r.Reconcile(t.Context(), ctrl.Request{NamespacedName: client.ObjectKey{Name: strconv.Itoa(i)}})
			return result.RequeueAfter
		}

		var tenths [10]int
		for i := range 10000 {
			after := next(i)
			if after <= 0 || after > time.Minute {
				t.Fatalf("polled after %s, want within a minute", after)
			}
			tenths[(after-1)/(6*time.Second)]++
		}
		for i, n := range tenths {
			if n < 700 || n > 1300 {
				t.Errorf("%d of 10,000 polls fall in tenth %d of the minute", n, i)
			}
		}

		time.Sleep(next(0))
		if got := next(0); got != time.Minute {
			t.Errorf("from its own moment a resource is polled after %s, want a minute", got)
		}
		if asked = 2 * time.Second; next(0) != asked {
			t.Errorf("a pass that asked for %s got %s", asked, next(0))
		}
	})
}

func TestAnEventOvertakesThePollsThatAreDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order []string
		var queue workqueue.TypedRateLimitingInterface[ctrl.Request]
		wake := func(name string) { queue.Add(ctrl.Request{NamespacedName: client.ObjectKey{Name: name}}) }
		c, err := controller.NewUnmanaged(t.Name(), controller.Options{
			SkipNameValidation: new(true),
			// Each pass is so slow that the others' polls fall due meanwhile.
			Reconciler: pollLast(crreconcile.Func(func(_ context.Context, req ctrl.Request) (ctrl.Result, error) {
				if order = append(order, req.Name); len(order) == 4 {
					wake("crashed")
				}
				if len(order) > 4 {
					// A queue that is stopped while it hands out an item can hang.
					return ctrl.Result{}, nil
				}
				time.Sleep(time.Minute)
				return ctrl.Result{RequeueAfter: time.Second}, nil
			})),
		})
		if err != nil {
			t.Fatal(err)
		}
		if err := c.Watch(source.Func(func(_ context.Context, q workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			queue = q
			for _, name := range []string{"a", "b", "c"} {
				wake(name)
			}
			return nil
		})); err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithTimeout(t.Context(), 10*time.Minute)
		defer stop()
		if err := c.Start(ctx); err != nil {
			t.Fatal(err)
		}
		if order[4] != "crashed" {
			t.Errorf("the passes came in the order %v, want the crash fifth", order)
		}
	})
}
