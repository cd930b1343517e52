package controller

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"holdfast.dev/holdfast/internal/controller/topology"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

func TestAnAgentThatCannotBeCalledWakesItsClusterOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var wakes atomic.Int32
		g := listen(t.Context(), func(time.Duration) { wakes.Add(1) })
		// With no certificate nothing is dialled.
		g.certificate.Store(new(map[string][]byte))
		l := g.open(topology.Member{})
		defer l.Close()
		time.Sleep(10 * logstashpod.Beat)
		if got := *l.contact.Load(); got != (contact{Tried: true}) || wakes.Load() != 1 {
			t.Errorf("got %+v and %d wakes", got, wakes.Load())
		}
	})
}
