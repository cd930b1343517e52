package wire

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func TestTermsContain(t *testing.T) {
	t.Parallel()
	// 7 wrote 1 to 10, 8 wrote 11 to 20, and 9 is the primary.
	h := Terms{}.Then(Term{Process: 7}).Then(Term{Process: 8, After: 10}).Then(Term{Process: 9, After: 20})
	cut := h.Then(Term{Process: 5, After: 4, Lossy: true})
	for reason, c := range map[string]struct {
		h    Terms
		p    Position
		want bool
	}{
		"An empty member can follow anyone.":               {h, Position{}, true},
		"A term's last transaction is part of it.":         {h, Position{7, 10}, true},
		"What a deposed primary wrote beyond that is not.": {h, Position{7, 11}, false},
		"The present term has no end.":                     {h, Position{9, 999}, true},
		"A write on a replica has that replica's id.":      {h, Position{3, 21}, false},
		"Accepted loss removes whole terms.":               {cut, Position{8, 11}, false},
		"It also shortens the one in which it goes on.":    {cut, Position{7, 5}, false},
		"It keeps what came before.":                       {cut, Position{7, 4}, true},
		"What is older than the oldest term is not known.": {h[1:], Position{7, 3}, false},
	} {
		if got := c.h.Contains(c.p); got != c.want {
			t.Errorf("%s Got %t.", reason, got)
		}
	}
}

func TestAnIdleClusterRemembersItsLastWriter(t *testing.T) {
	t.Parallel()
	first := &Plan{Terms: Terms{{Epoch: 1, Process: 7}}}
	for p, i := first, 0; i < 200; i++ {
		next := &Plan{Terms: p.Terms.Then(Term{Epoch: int64(i + 2), Process: Process(100 + i), After: 10})}
		if h := next.Terms; !h.Contains(Position{7, 10}) || h.Contains(Position{7, 11}) || len(h) > maxTerms || !next.Continues(p) || !next.Continues(first) {
			t.Fatalf("after %d terms: %+v", i, h)
		}
		p = next
	}
}

func TestAdmit(t *testing.T) {
	t.Parallel()
	plan := func(epoch, serial int64, primaries ...Process) *Plan {
		p := &Plan{Cluster: "c", Epoch: epoch, Serial: serial}
		for i, process := range primaries {
			p.Terms = p.Terms.Then(Term{Epoch: int64(i + 1), Process: process})
		}
		return p
	}
	held := plan(2, 5, 7, 8)
	twin, foterm := plan(2, 5, 7, 8), plan(3, 6, 7, 8)
	twin.Mode, foterm.Cluster = AsyncDegraded, "d"
	for reason, c := range map[string]struct {
		next *Plan
		want string
	}{
		"The same plan may come twice.":            {plan(2, 5, 7, 8), ""},
		"Plans may be skipped.":                    {plan(3, 9, 7, 8, 9), ""},
		"A stale leader's plan is refused.":        {plan(2, 4, 7, 8), "older"},
		"An older epoch is, whatever its serial.":  {plan(1, 9, 7), "older"},
		"One serial has one plan.":                 {twin, "ignorance"},
		"A history that lacks this term is alien.": {plan(3, 9, 7, 6, 9), "ignorance"},
		"A volume never changes cluster.":          {foterm, "another cluster"},
		"There must be a plan.":                    {nil, "no plan"},
	} {
		err := Admit(held, c.next)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s Got %v.", reason, err)
		}
	}
}

func TestEachModeIsStoredAsItsFlags(t *testing.T) {
	t.Parallel()
	for mode, flags := range map[Mode]string{
		Sync: `null}`, SyncPending: `null,"unproven":true}`, AsyncDegraded: `null,"alone":true,"unproven":true}`,
		SingleMember: `null,"alone":true,"lone":true,"unproven":true}`,
	} {
		var read Plan
		b, err := json.Marshal(Plan{Mode: mode})
		if err := errors.Join(err, json.Unmarshal(b, &read)); err != nil || !strings.HasSuffix(string(b), flags) || read.Mode != mode {
			t.Errorf("mode %d is stored as %s, and read as %d: %v", mode, b, read.Mode, err)
		}
	}
}
