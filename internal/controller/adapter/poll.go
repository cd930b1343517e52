package adapter

import (
	"context"
	"hash/maphash"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/apis/wellknown"
)

// SlowDown returns when to look again at a wait: after a tenth of the time that it
// has had no news, within bounds. An outage can hold hundreds at once.
func SlowDown(noNews, soonest, latest time.Duration) time.Duration {
	return min(latest, max(soonest, noNews/10))
}

// pollSooner shortens the poll of a resource that waits for what no watch reports.
func (k Kind[T]) pollSooner(progress time.Duration) managed.PollIntervalHook {
	return func(mg resource.Managed, poll time.Duration) time.Duration {
		if c := mg.GetCondition(wellknown.ConditionProgressing); c.Status == corev1.ConditionTrue && !slices.Contains(k.Watched, c.Reason) {
			return SlowDown(time.Since(c.LastTransitionTime.Time), progress, poll)
		}
		return poll
	}
}

// spreadPolls moves each regular poll to the resource's own moment in the
// interval. A new leader sees all resources at once, and would otherwise repeat
// that burst in every interval, ahead of any failover.
func spreadPolls(poll time.Duration, r crreconcile.Reconciler) crreconcile.Reconciler {
	seed, began := maphash.MakeSeed(), time.Now()
	return crreconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		result, err := r.Reconcile(ctx, req)
		if result.RequeueAfter == poll {
			offset := time.Duration(maphash.Comparable(seed, req) >> 2)
			result.RequeueAfter -= (time.Since(began) + offset) % poll
		}
		return result, err
	})
}

// pollLast queues a poll behind every event, which may be a crashed primary.
// Left alone, it would keep the priority of the event that came before it.
func pollLast(r crreconcile.Reconciler) crreconcile.Reconciler {
	return crreconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		result, err := r.Reconcile(ctx, req)
		if err == nil && result.RequeueAfter > 0 {
			result.Priority = new(handler.LowPriority)
		}
		return result, err
	})
}
