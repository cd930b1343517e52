package agentlink

import (
	"context"
	"errors"
	"sync"
	"time"

	"holdfast.dev/holdfast/internal/agent/podhttp"
)

const (
	// sendWait is how long a pass waits for agents to obey. A slower one is
	// heard from through its stream, and holds no worker.
	sendWait    = 200 * time.Millisecond
	sendTimeout = 3 * time.Second
	// resendAfter spaces the attempts at an agent that refuses.
	resendAfter = 500 * time.Millisecond
)

// Send starts giving orders with the given digest to members that answer. The caller
// can do other work, and then calls wait, which waits a moment for the answers.
func (s *Streams[S, A]) Send(names []string, digest string, call func(context.Context, A) (S, error)) (wait func()) {
	var sends sync.WaitGroup
	for _, name := range names {
		l := s.links.To(name)
		l.change(func(c *Contact[S]) { c.Sending = digest })
		sends.Go(func() { l.send(digest, call) })
	}
	ctx, done := context.WithTimeout(s.life, sendWait)
	go func() { defer done(); sends.Wait() }()
	return func() { <-ctx.Done() }
}

func (l *link[S, A]) send(digest string, call func(context.Context, A) (S, error)) {
	ctx, cancel := context.WithTimeout(l.life, sendTimeout)
	defer cancel()
	answer, err := call(ctx, l.agent)
	// Newer orders may be on their way by now.
	unlessOvertaken := func(edit func(*Contact[S])) {
		l.change(func(c *Contact[S]) {
			if c.Sending == digest {
				edit(c)
			}
		})
	}
	endSending := func(c *Contact[S]) { c.Sending = "" }
	if err == nil {
		l.hearAnswer(answer)
		unlessOvertaken(endSending)
		return
	}
	if r, ok := errors.AsType[podhttp.RefusalError](err); ok {
		unlessOvertaken(func(c *Contact[S]) { c.Refusal = string(r) })
	}
	time.AfterFunc(resendAfter, func() { unlessOvertaken(endSending); l.wake(0) })
}

// hearAnswer takes an answer only beside a live stream of the same run. Otherwise it
// could outlast the agent that gave it.
func (l *link[S, A]) hearAnswer(s S) {
	l.change(func(c *Contact[S]) {
		c.Refusal = ""
		if _, later := l.compare(c.Status, &s); later {
			l.accept(c, &s)
		}
	})
}
