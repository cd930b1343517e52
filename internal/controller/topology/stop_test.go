package topology

import (
	"context"
	"errors"
	"testing"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/record"
)

func TestTheStepsOfAStopAndAStart(t *testing.T) {
	now := time.Date(2027, 1, 15, 8, 0, 0, 0, time.UTC)
	ago := func(d time.Duration) time.Time { return now.Add(-d) }
	held, resumed := &record.Stop{Asked: ago(time.Hour), Held: ago(time.Hour)}, &record.Stop{Asked: ago(time.Hour), Held: ago(time.Hour), Resumed: ago(time.Minute)}
	for reason, tc := range map[string]struct {
		stopped, hasPod, busy bool
		stop                  *record.Stop
		hold, want            string
	}{
		"Nothing is asked.":                      {hasPod: true},
		"The intent is recorded first.":          {stopped: true, hasPod: true, want: "PrepareStop"},
		"The engine gets ready.":                 {stopped: true, hasPod: true, busy: true, stop: &record.Stop{Asked: ago(time.Second)}},
		"It does not get for ever.":              {stopped: true, hasPod: true, busy: true, stop: &record.Stop{Asked: ago(time.Minute)}, want: "Stop"},
		"The pods are told to go.":               {stopped: true, hasPod: true, stop: held, want: "HoldSet"},
		"A stopped cluster is quiet.":            {stopped: true, stop: held, hold: wellknown.HoldServiceStopped},
		"A stop is finished before a start.":     {hasPod: true, stop: held, hold: wellknown.HoldServiceStopped},
		"A start is recorded first too.":         {stop: held, hold: wellknown.HoldServiceStopped, want: "Start"},
		"The pods are let back.":                 {stop: resumed, hold: wellknown.HoldServiceStopped, want: "ResumeSet"},
		"The start lasts until all are ready.":   {busy: true, stop: resumed},
		"And no longer.":                         {hasPod: true, stop: resumed, want: "EndStop"},
		"A lost record leaves no set held.":      {hold: wellknown.HoldServiceStopped, want: "ResumeSet"},
		"Another's hold is not this one to end.": {hold: "a migration"},
	} {
		c := &Cluster{holds: map[string]string{"db": tc.hold}}
		c.Now, c.Record.Stop, c.Members = now, tc.stop, []Member{{Name: "db-0"}}
		c.Spec = v1alpha1.TopologyParameters{Stopped: tc.stopped, StatefulSets: []v1alpha1.MemberSet{{Name: "db", Replicas: 1}}}
		v := &Verdict{}
		if tc.hasPod {
			c.Members[0].UID = "uid"
		}
		if tc.busy {
			v.BeforeStop = "the last writes are being archived."
		}
		step, got := c.followStop(v, !tc.busy), ""
		if c.isHeld() {
			step = c.whileHeld()
		}
		if step != nil {
			got = step.Name
		}
		if got != tc.want {
			t.Errorf("%s Got %q, want %q.", reason, got, tc.want)
		}
	}
}

func TestAStopForgetsNoMember(t *testing.T) {
	c := &Cluster{sizes: map[string]int32{"departing": 0}}
	c.Spec.StatefulSets = []v1alpha1.MemberSet{{Name: "departing"}}
	c.Record = record.Record{Replicas: map[string]int32{"departing": 2}, Stop: &record.Stop{Resumed: time.Now()}}
	if r, _ := c.upkeep("", Verdict{}); r.Replicas["departing"] != 2 {
		t.Errorf("The record has %v, so the pool would be deleted with no drain.", r.Replicas)
	}
}

func TestAFailingStepHoldsUpNoGrowthAndNoStop(t *testing.T) {
	done, quota := false, errors.New("the quota is used up")
	e := &external[*v1alpha1.MariaDBTopology]{
		next:  &Step{Do: func(context.Context) error { return quota }},
		chore: &Step{Do: func(context.Context) error { done = true; return nil }},
	}
	if err := e.takeSteps(t.Context(), nil, nil); !errors.Is(err, quota) || !done {
		t.Errorf("got %v, and done %t", err, done)
	}
}
