package control

import (
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/record"
)

func TestReplicasThatStartFirstWaitForThePrimary(t *testing.T) {
	s := healthy()
	s.primaryGone()
	s.Record.Stop = &record.Stop{Asked: s.Now.Add(-time.Hour), Held: s.Now.Add(-time.Hour), Resumed: s.Now.Add(-4 * time.Minute)}
	wantDecision(t, "Its node may have to be made first.", Decide(s.Snapshot), "Starting primary")
	s.Now = s.Now.Add(time.Minute)
	if next := Decide(s.Snapshot).Action.Plan; next == nil || next.Epoch <= s.Plan.Epoch {
		t.Errorf("After five minutes the plan is %+v, want a failover.", next)
	}
}
