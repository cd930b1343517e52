package controller

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestACAThatHangsHoldsNoWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var woken atomic.Bool
		calls, peer := newCACalls(caPatience, func(client.ObjectKey, time.Duration) { woken.Store(true) }), client.ObjectKey{Name: "peer"}
		state := func() []any {
			synctest.Wait()
			underWay, err := calls.check(peer)
			return []any{underWay, err != nil, woken.Load()}
		}
		var stored atomic.Bool
		began := time.Now()
		err := calls.run(peer, func(ctx context.Context) error {
			<-ctx.Done()
			time.Sleep(time.Second)
			stored.Store(true)
			return ctx.Err()
		})
		equal(t, "The worker goes on.", []any{true, caPatience}, []any{err == nil, time.Since(began)})
		equal(t, "The call is under way.", []any{true, false, false}, state())

		stopped, stop := context.WithCancel(t.Context())
		stop()
		equal(t, "A provider that stops waits for the outcome to be stored.", true, calls.Start(stopped) == nil && stored.Load())
		equal(t, "The end wakes a pass, which gets the error.", []any{false, true, true}, state())
		equal(t, "The next does not.", []any{false, false, true}, state())
	})
}
