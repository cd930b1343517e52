package agentlink

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"reflect"
	"strconv"
	"sync"
	"time"

	"holdfast.dev/holdfast/internal/agent/podhttp"
)

// A link is the stream from one pod's agent.
type link[S any, A Agent[S]] struct {
	protocol Protocol[S, A]
	agent    A
	life     context.Context
	stop     context.CancelFunc
	wake     func(time.Duration)

	mu      sync.Mutex
	contact Contact[S]
}

func (l *link[S, A]) Close() { l.stop() }

func (l *link[S, A]) snapshot() Contact[S] {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.contact
}

func (l *link[S, A]) change(edit func(*Contact[S])) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit(&l.contact)
}

func (l *link[S, A]) watch() {
	for {
		err := l.listen()
		// A connection that has fallen silent must not carry the next attempt.
		l.agent.Close()
		l.lose(err)
		// Quick for a pod that is starting, and calm for one that is long gone.
		pause := min(50*time.Millisecond+time.Since(l.snapshot().Since)/30, time.Second)
		select {
		case <-l.life.Done():
			return
		case <-time.After(pause):
		}
	}
}

func (l *link[S, A]) listen() error {
	if l.protocol.Patience == 0 {
		return l.agent.Watch(l.life, l.hear)
	}
	watchdog := podhttp.NewWatchdog(l.protocol.Patience, func() { l.lose(nil) })
	defer watchdog.Stop()
	return l.agent.Watch(l.life, func(s S) {
		watchdog.Feed()
		l.hear(s)
	})
}

// lose drops the last report, which no longer says how the agent is.
func (l *link[S, A]) lose(err error) {
	l.change(func(c *Contact[S]) {
		if c.Status != nil {
			c.Since = time.Now()
		}
		if c.Status != nil || c.Failure == "" {
			l.wake(0)
		}
		c.Status, c.Failure, c.Refusal = nil, l.cause(err), ""
	})
}

// cause drops the addresses and ports from an error, which would make each
// attempt's message a new status.
func (l *link[S, A]) cause(err error) string {
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		if invalid, ok := errors.AsType[x509.CertificateInvalidError](e); ok && invalid.Reason == x509.Expired {
			return "its certificate has expired"
		}
		return "its certificate is not from the cluster's CA"
	}
	if e, ok := errors.AsType[*net.OpError](err); ok && e.Op == "remote error" {
		return "it refuses the provider's certificate"
	}
	return "its agent cannot be reached on port " + strconv.Itoa(l.protocol.Port)
}

// hear takes a report from the stream.
func (l *link[S, A]) hear(s S) {
	l.change(func(c *Contact[S]) {
		if sameRun, later := l.compare(c.Status, &s); later || !sameRun {
			l.accept(c, &s)
		}
	})
}

// compare says whether next is from the run of the agent that gave old, and later in it.
func (l *link[S, A]) compare(old, next *S) (sameRun, later bool) {
	if old == nil || l.protocol.Order == nil {
		return false, false
	}
	oldRun, oldTick := l.protocol.Order(old)
	run, tick := l.protocol.Order(next)
	return run == oldRun, run == oldRun && tick > oldTick
}

func (l *link[S, A]) accept(c *Contact[S], next *S) {
	old, isNews := c.Status, l.protocol.IsNews
	c.Status, c.Failure = next, ""
	if isNews == nil {
		isNews = func(old, next *S) bool { return !reflect.DeepEqual(old, next) }
	}
	if old == nil || isNews(old, next) {
		l.wake(0)
	}
}
