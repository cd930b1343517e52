package agentlink

import (
	"context"
	"crypto/tls"
	"testing"
	"testing/synctest"
	"time"

	"holdfast.dev/holdfast/internal/agent/podhttp"
	"holdfast.dev/holdfast/internal/controller/topology"
)

type status struct {
	run    string
	tick   uint64
	orders string
}

// A standInAgent reports once.
type standInAgent struct {
	ip       string
	watching bool
	report   func(status)
}

func (a *standInAgent) Watch(ctx context.Context, report func(status)) error {
	a.watching, a.report = true, report
	report(status{run: a.ip, tick: 1})
	<-ctx.Done()
	a.watching = false
	return ctx.Err()
}

func (*standInAgent) Close() {}

type bed struct {
	*Streams[status, *standInAgent]
	agents map[string]*standInAgent
}

func newBed(t *testing.T) bed {
	agents := map[string]*standInAgent{}
	return bed{Protocol[status, *standInAgent]{
		Dial: func(ip string, _ func() (*tls.Config, error)) *standInAgent {
			agents[ip] = &standInAgent{ip: ip}
			return agents[ip]
		},
		Order: func(s *status) (string, uint64) { return s.run, s.tick },
	}.Listen(t.Context(), func(time.Duration) {}), agents}
}

func (b bed) hear(m topology.Member) Contact[status] {
	b.Contacts([]topology.Member{m}, nil)
	synctest.Wait()
	return b.Contacts([]topology.Member{m}, nil)[m.Name]
}

func TestEachPodIsHeardAndNoPredecessor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t)
		b.hear(topology.Member{Name: "db-0", UID: "1", IP: "first"})
		if c := b.hear(topology.Member{Name: "db-0", UID: "2"}); c.Status != nil || c.Failure == "" || b.agents["first"].watching {
			t.Errorf("For a successor with no address, got %+v.", c)
		}
		if c := b.hear(topology.Member{Name: "db-0", UID: "2", IP: "second"}); c.Status == nil || c.Status.run != "second" {
			t.Errorf("Once it has one, got %+v.", c)
		}
		b.Close()
		if synctest.Wait(); b.agents["second"].watching {
			t.Error("A stream outlives its cluster.")
		}
	})
}

func TestWhichAnswersToOrdersCount(t *testing.T) {
	for reason, c := range map[string]struct {
		answer          status
		err             error
		orders, refusal string
	}{
		"A later report of the same run counts.": {answer: status{"ip", 2, "d"}, orders: "d"},
		"The stream has overtaken this one.":     {answer: status{"ip", 1, "d"}},
		"Another run has no live stream.":        {answer: status{"other", 2, "d"}},
		"A refusal is kept.":                     {err: podhttp.RefusalError("too old"), refusal: "too old"},
	} {
		synctest.Test(t, func(t *testing.T) {
			b, m := newBed(t), topology.Member{Name: "db-0", UID: "1", IP: "ip"}
			b.hear(m)
			b.Send([]string{m.Name}, "d", func(context.Context, *standInAgent) (status, error) { return c.answer, c.err })()
			time.Sleep(resendAfter)
			if got := b.hear(m); got.Status.orders != c.orders || got.Refusal != c.refusal || got.Sending != "" {
				t.Errorf("%s Got %+v with %+v.", reason, got, got.Status)
			}
		})
	}
}

func TestASilentAgentDoesNotAnswerButKeepsItsStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, m := newBed(t), topology.Member{Name: "db-0", UID: "1", IP: "ip"}
		b.protocol.Patience = time.Second
		b.hear(m)
		if time.Sleep(time.Second - 1); b.hear(m).Status == nil {
			t.Error("It is given up early.")
		}
		if time.Sleep(time.Nanosecond); b.hear(m).Status != nil || b.hear(m).Failure == "" || !b.agents["ip"].watching {
			t.Errorf("After the silence, got %+v.", b.hear(m))
		}
		if b.agents["ip"].report(status{run: "ip", tick: 1}); b.hear(m).Status == nil {
			t.Error("Its next heartbeat does not bring it back.")
		}
	})
}
