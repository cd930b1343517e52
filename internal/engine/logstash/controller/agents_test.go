package controller

import (
	"crypto/tls"
	"net/http"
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
		streams := protocol.Listen(t.Context(), func(time.Duration) { wakes.Add(1) })
		defer streams.Close()
		// With no certificate nothing is dialled.
		members := []topology.Member{{Name: "ls-0", IP: "127.0.0.1"}}
		streams.Contacts(members, nil)
		time.Sleep(10 * logstashpod.Beat)
		if got := streams.Contacts(members, nil)["ls-0"]; got.Status != nil || !got.Tried() || wakes.Load() != 1 {
			t.Errorf("got %+v and %d wakes", got, wakes.Load())
		}
	})
}

func TestAHungAgentBlocksNoPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hung := protocol
		hung.Dial = func(ip string, config func() (*tls.Config, error)) agentClient {
			a := protocol.Dial(ip, config)
			a.HTTP.Transport = hungTransport{}
			return a
		}
		streams := hung.Listen(t.Context(), func(time.Duration) {})
		defer streams.Close()
		members, start := []topology.Member{{Name: "ls-0", IP: "127.0.0.1"}}, time.Now()
		if got := streams.Contacts(members, nil)["ls-0"]; got.Tried() || time.Since(start) > 0 {
			t.Errorf("The pass is to go on at once, knowing nothing. Got %+v after %s.", got, time.Since(start))
		}
		time.Sleep(silence + time.Millisecond)
		if got := streams.Contacts(members, nil)["ls-0"]; got.Status != nil || !got.Tried() {
			t.Errorf("The attempt is to end as a failure. Got %+v.", got)
		}
	})
}

// hungTransport never answers.
type hungTransport struct{}

func (hungTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}
