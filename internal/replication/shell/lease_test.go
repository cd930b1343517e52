package shell

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"holdfast.dev/holdfast/internal/agent/membertls"
	"holdfast.dev/holdfast/internal/agent/membertls/membertlstest"
	"holdfast.dev/holdfast/internal/replication/wire"
)

func planWithReplicas(phase wire.Phase) *wire.Plan {
	return &wire.Plan{Phase: phase, Primary: wire.Identity{Name: "m-0", Process: 7}, SyncReplicas: []wire.SyncReplica{
		{ID: 1, Identity: wire.Identity{Name: "m-1"}},
		{ID: 2, Identity: wire.Identity{Name: "m-2"}, Leaving: true},
	}}
}

func agentWith(t *testing.T, name string, plan *wire.Plan) *testShell {
	t.Helper()
	a, err := open(name, t.TempDir())
	must(t, err)
	a.status.Plan = plan
	return a
}

func TestStanding(t *testing.T) {
	t.Parallel()
	for reason, c := range map[string]struct {
		plan      wire.Plan
		waived    bool
		renounced int64
		age       time.Duration
		want      standing
	}{
		"A lease that is renewed holds.":           {age: RenewEvery, want: leased},
		"One that is late holds to its term.":      {age: wire.LeaseTerm - 1, want: expiring},
		"And no longer.":                           {age: wire.LeaseTerm, want: lapsed},
		"A primary that is alone needs none.":      {plan: wire.Plan{Mode: wire.AsyncDegraded}, age: time.Hour, want: leased},
		"Nor does one with a replica too old.":     {waived: true, age: time.Hour, want: leased},
		"The provider's word has no term.":         {plan: wire.Plan{LeaseExemption: 5}, renounced: 3, age: time.Hour, want: exempt},
		"Once renounced, it never counts again.":   {plan: wire.Plan{LeaseExemption: 5}, renounced: 5, age: time.Hour, want: lapsed},
		"A lease comes first, so it is renounced.": {plan: wire.Plan{LeaseExemption: 5}, want: leased},
	} {
		if got := standingOf(wire.Orders{Plan: &c.plan, LeaseWaived: c.waived}, c.renounced, c.age); got != c.want {
			t.Errorf("%s Got %d, want %d.", reason, got, c.want)
		}
	}
}

func TestOnlyAReplicaThatStaysGivesALease(t *testing.T) {
	t.Parallel()
	l, plan := newLease(1), planWithReplicas(wire.Serving)
	l.note("m-1", wire.LeaseGrant{Asked: 1, Receiving: true})
	l.note("m-1", wire.LeaseGrant{Asked: 3})
	l.note("m-1", wire.LeaseGrant{Asked: 2})
	l.note("m-2", wire.LeaseGrant{Asked: 8, Receiving: true})
	l.note("stranger", wire.LeaseGrant{Asked: 9, Receiving: true})
	if got, _ := l.newest(plan); got.any.Sub(l.origin) != 3 || got.receiving.Sub(l.origin) != 1 {
		t.Errorf("got %+v from %v", got, l.origin)
	}
}

func TestAReplicaKeepsItsPromiseThroughAFence(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		a := agentWith(t, "m-1", planWithReplicas(wire.Serving))
		grants := func(p wire.Process) bool { _, ok := a.grant(wire.LeaseRequest{Process: p}); return ok }
		granting := func() bool { synctest.Wait(); _, s := a.Current(); return s.Granting }
		if grants(8) || granting() {
			t.Error("it granted a lease to a process that is not the primary")
		}
		for range 3 {
			time.Sleep(wire.LeaseTerm)
			if !grants(7) {
				t.Fatal("it refused its primary")
			}
		}
		a.Update(func(s *wire.Status) { s.Plan = planWithReplicas(wire.Fencing) })
		time.Sleep(wire.LeasePromise - 1)
		if grants(7) || !granting() {
			t.Error("a fenced replica is to grant no more, and to stand by its last lease")
		}
		time.Sleep(time.Nanosecond)
		if granting() {
			t.Error("its promise outlasts the last lease")
		}
	})
}

func TestALeaseIsConfirmedOverTheAPI(t *testing.T) {
	t.Parallel()
	plan := planWithReplicas(wire.Serving)
	primary, replica := agentWith(t, "m-0", plan), agentWith(t, "m-1", plan)
	primary.status.Process, replica.status.Connected = 7, true
	dir, cluster := t.TempDir(), membertlstest.New(t, memberName)
	cluster.Mount(dir)
	primary.config.MemberTLSDir = dir
	c := wire.NewClient[struct{}, struct{}](cluster.Serve(primary.APIServer(http.NewServeMux())), func() (*tls.Config, error) { return membertls.FromDir(memberName, dir) })
	if primary.lease.confirm(plan) {
		t.Fatal("confirmed with no replica")
	}

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for ctx.Err() == nil {
			_ = c.GrantLeases(ctx, "m-1", replica.grant)
		}
	}()
	for !primary.lease.confirm(plan) {
		must(t, ctx.Err())
	}
	cancel()
	<-ended
	if primary.lease.confirm(plan) {
		t.Error("confirmed by a replica that has gone")
	}
}

func TestALeaseNeedsAsManyReplicasAsACommit(t *testing.T) {
	t.Parallel()
	l, plan := newLease(2), planWithReplicas(wire.Serving)
	l.note("m-1", wire.LeaseGrant{Asked: 9})
	l.note("m-2", wire.LeaseGrant{Asked: 4})
	if got, _ := l.newest(plan); !got.any.IsZero() {
		t.Errorf("one replica that stays gives the lease %+v", got)
	}
	plan.SyncReplicas[1].Leaving = false
	if got, _ := l.newest(plan); got.any.Sub(l.origin) != 4 {
		t.Errorf("got %+v from %v, want the older of the two grants", got, l.origin)
	}
}

func TestAWitnessThatSurvivesRestartsKeepsItsPredecessorsPromise(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := configIn(t.TempDir())
		c.Traits.WitnessSurvivesRestart = true
		s, err := Open[struct{}, struct{}](slog.New(slog.DiscardHandler), c, nil)
		must(t, err)
		for _, want := range []bool{true, false} {
			if _, st := s.Current(); st.Granting != want {
				t.Errorf("Granting is %t", st.Granting)
			}
			time.Sleep(wire.LeasePromise)
			synctest.Wait()
		}
	})
}
