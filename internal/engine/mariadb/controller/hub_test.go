package controller

import (
	"context"
	"crypto/tls"
	"testing"
	"testing/synctest"
	"time"

	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// A standInAgent reports once, and obeys at once.
type standInAgent struct {
	ip       string
	watching bool
}

func (a *standInAgent) Watch(ctx context.Context, report func(wire.Status)) error {
	a.watching = true
	report(wire.Status{Run: a.ip, Tick: 1})
	<-ctx.Done()
	a.watching = false
	return ctx.Err()
}

func (a *standInAgent) Send(_ context.Context, o wire.Orders) (wire.Status, error) {
	return wire.Status{Run: a.ip, Tick: 2, Facts: wire.Facts{Orders: o.Digest}}, nil
}

func (*standInAgent) Close() {}

func TestAGroupHearsEachPodAndNoPredecessor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agents := map[string]*standInAgent{}
		g := dialer(func(ip string, _ func() (*tls.Config, error)) agentAPI {
			agents[ip] = &standInAgent{ip: ip}
			return agents[ip]
		}).listen(t.Context(), func(time.Duration) {})
		hear := func(m topology.Member) Contact {
			g.contacts([]topology.Member{m}, nil)
			synctest.Wait()
			return g.contacts([]topology.Member{m}, nil)[m.Name]
		}

		first := topology.Member{Name: "db-0", UID: "1", IP: "first"}
		hear(first)
		g.send([]string{"db-0"}, wire.Orders{Digest: "d"})()
		if c := hear(first); c.Status == nil || c.Status.Orders != "d" || c.Sending != "" {
			t.Errorf("After orders, got %+v.", c)
		}
		if c := hear(topology.Member{Name: "db-0", UID: "2"}); c.Status != nil || c.Failure == "" || agents["first"].watching {
			t.Errorf("For a successor with no address, got %+v.", c)
		}
		if c := hear(topology.Member{Name: "db-0", UID: "2", IP: "second"}); c.Status == nil || c.Status.Run != "second" {
			t.Errorf("Once it has one, got %+v.", c)
		}
		g.Close()
		if synctest.Wait(); agents["second"].watching {
			t.Error("A stream outlives its group.")
		}
	})
}
