package control

import (
	"strings"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/controller/adapter"
)

func TestAFailoverIsTimedFromTheFence(t *testing.T) {
	s := healthy()
	s.primaryGone()
	if f, ok := s.failoverEndedBy(Decide(s.Snapshot)); ok || !s.lastFailover().IsZero() {
		t.Fatalf("the fence counts as %+v, or there was one at %s", f, s.lastFailover())
	}

	s = healthy()
	s.fenced()
	s.Now = s.Now.Add(70 * time.Millisecond)
	st := Decide(s.Snapshot)
	want := adapter.Failover{Outcome: "FailedOver", Took: 70 * time.Millisecond}
	if got, ok := s.failoverEndedBy(st); !ok || got != want {
		t.Fatalf("%s counts as %+v, want %+v", st.Name, got, want)
	}

	s.Plan = st.Action.Plan
	if f, ok := s.failoverEndedBy(Decide(s.Snapshot)); ok || !s.lastFailover().Equal(stamp(s.Now)) {
		t.Errorf("the next step counts as %+v, or the record has it at %s", f, s.lastFailover())
	}
}

func TestOnlyAPrimaryThatCrashedCountsWhenItResumes(t *testing.T) {
	for _, cleanly := range []bool{false, true} {
		s := healthy()
		back := s.Agents["m-0"]
		s.fenced()
		back.Status.StoppedCleanly = cleanly
		s.Agents["m-0"] = back
		if _, counts := s.failoverEndedBy(recordPlan(adapter.OutcomeResumed, s.promote(s.Primary(), false), "")); counts == cleanly {
			t.Errorf("stopped cleanly: %t, counts as a failover: %t", cleanly, counts)
		}
	}
}

func TestAStalledPrimaryIsNotSaidToRestart(t *testing.T) {
	s := healthy()
	s.status("m-0").StoppedCleanly = true
	if st := s.fence("its disk has stalled"); !st.Warning || !strings.Contains(st.Event, "its disk has stalled") {
		t.Errorf("got %+v", st)
	}
}
