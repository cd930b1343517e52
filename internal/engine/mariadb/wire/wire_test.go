package wire

import (
	"strings"
	"testing"
)

func TestParsePosition(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]Position{"": {}, "0-4294967295-18446744073709551615": {Origin: 1<<32 - 1, Seq: 1<<64 - 1}, "0-7-12": {Origin: 7, Seq: 12}} {
		if got, err := ParsePosition(text); err != nil || got != want || got.String() != text {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"1-7-12", "0-7-12,1-7-3", "0-7", "0-4294967296-1", "x"} {
		if got, err := ParsePosition(text); err == nil {
			t.Errorf("%q: got %+v, want an error", text, got)
		}
	}
}

func TestHistoryContains(t *testing.T) {
	t.Parallel()
	// 7 wrote 1 to 10, 8 wrote 11 to 20, and 9 reigns.
	h := History{}.Then(Reign{Process: 7}).Then(Reign{Process: 8, After: 10}).Then(Reign{Process: 9, After: 20})
	cut := h.Then(Reign{Process: 5, After: 4, Lossy: true})
	for reason, c := range map[string]struct {
		h    History
		p    Position
		want bool
	}{
		"An empty member can follow anyone.":                {h, Position{}, true},
		"A reign's last transaction is part of it.":         {h, Position{7, 10}, true},
		"What a deposed primary wrote beyond that is not.":  {h, Position{7, 11}, false},
		"The present reign has no end.":                     {h, Position{9, 999}, true},
		"A write on a replica has that replica's id.":       {h, Position{3, 21}, false},
		"Accepted loss removes whole reigns.":               {cut, Position{8, 11}, false},
		"It also shortens the one in which it goes on.":     {cut, Position{7, 5}, false},
		"It keeps what came before.":                        {cut, Position{7, 4}, true},
		"What is older than the oldest reign is not known.": {h[1:], Position{7, 3}, false},
	} {
		if got := c.h.Contains(c.p); got != c.want {
			t.Errorf("%s Got %t.", reason, got)
		}
	}
}

func TestAnIdleClusterRemembersItsLastWriter(t *testing.T) {
	t.Parallel()
	first := &Plan{History: History{{Epoch: 1, Process: 7}}}
	for p, i := first, 0; i < 200; i++ {
		next := &Plan{History: p.History.Then(Reign{Epoch: int64(i + 2), Process: Process(100 + i), After: 10})}
		if h := next.History; !h.Contains(Position{7, 10}) || h.Contains(Position{7, 11}) || len(h) > maxReigns || !next.Follows(p) || !next.Follows(first) {
			t.Fatalf("after %d reigns: %+v", i, h)
		}
		p = next
	}
}

func TestAdmit(t *testing.T) {
	t.Parallel()
	plan := func(epoch, serial int64, primaries ...Process) *Plan {
		p := &Plan{Cluster: "c", Epoch: epoch, Serial: serial}
		for i, process := range primaries {
			p.History = p.History.Then(Reign{Epoch: int64(i + 1), Process: process})
		}
		return p
	}
	held := plan(2, 5, 7, 8)
	twin, foreign := plan(2, 5, 7, 8), plan(3, 6, 7, 8)
	twin.Alone, foreign.Cluster = true, "d"
	for reason, c := range map[string]struct {
		next *Plan
		want string
	}{
		"The same plan may come twice.":             {plan(2, 5, 7, 8), ""},
		"Plans may be skipped.":                     {plan(3, 9, 7, 8, 9), ""},
		"A stale leader's plan is refused.":         {plan(2, 4, 7, 8), "older"},
		"An older epoch is, whatever its serial.":   {plan(1, 9, 7), "older"},
		"One serial has one plan.":                  {twin, "ignorance"},
		"A history that lacks this reign is alien.": {plan(3, 9, 7, 6, 9), "ignorance"},
		"A volume never changes cluster.":           {foreign, "another cluster"},
		"There must be a plan.":                     {nil, "no plan"},
	} {
		err := Admit(held, c.next)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s Got %v.", reason, err)
		}
	}
}

func TestHashPassword(t *testing.T) {
	t.Parallel()
	// What SELECT PASSWORD('password') gives.
	if got := HashPassword([]byte("password")); got != "*2470C0C06DEE42FD1618BB99005ADCA2EC9D1E19" {
		t.Errorf("got %s", got)
	}
}
