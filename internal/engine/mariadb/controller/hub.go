package controller

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"holdfast.dev/holdfast/internal/controller/topology"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

const (
	// sendWait is how long a pass waits for agents to obey. A slower one is
	// heard from through its stream, and holds no worker.
	sendWait    = 200 * time.Millisecond
	sendTimeout = 3 * time.Second
	// resendAfter spaces the attempts at an agent that refuses.
	resendAfter = 500 * time.Millisecond
)

// An agentAPI is what a link calls on an agent.
type agentAPI interface {
	Watch(ctx context.Context, report func(wire.Status)) error
	Send(ctx context.Context, o wire.Orders) (wire.Status, error)
	Close()
}

type dialer func(ip string, config func() (*tls.Config, error)) agentAPI

func dialAgent(ip string, config func() (*tls.Config, error)) agentAPI {
	return wire.NewClient(net.JoinHostPort(ip, strconv.Itoa(mariadbpod.AgentPort)), config)
}

// A group keeps a stream open to every agent of one cluster.
type group struct {
	topology.Links[*link]
	life context.Context
	wake func(time.Duration)
	dial dialer
	// config parses the member Secret once a pass, however often links dial.
	config atomic.Pointer[func() (*tls.Config, error)]
}

func (dial dialer) listen(life context.Context, wake func(time.Duration)) *group {
	return &group{life: life, wake: wake, dial: dial}
}

func (g *group) tls() (*tls.Config, error) { return (*g.config.Load())() }

func memberTLS(data map[string][]byte) (*tls.Config, error) {
	if data == nil {
		return nil, errors.New("the member certificate has not been issued")
	}
	return wire.TLS(data["tls.crt"], data["tls.key"], data["ca.crt"])
}

// contacts follows the members' pods, and returns what is known of their agents.
func (g *group) contacts(members []topology.Member, certificate map[string][]byte) map[string]Contact {
	g.config.Store(new(sync.OnceValues(func() (*tls.Config, error) { return memberTLS(certificate) })))
	g.Follow(members, g.open)
	out := map[string]Contact{}
	for _, m := range members {
		out[m.Name] = g.To(m.Name).snapshot()
	}
	return out
}

// send starts giving orders to members, and returns what waits a moment for them.
func (g *group) send(names []string, o wire.Orders) (wait func()) {
	var sends sync.WaitGroup
	for _, name := range names {
		l := g.To(name)
		l.change(func(c *Contact) { c.Sending = o.Digest })
		sends.Go(func() { l.send(o) })
	}
	ctx, done := context.WithTimeout(g.life, sendWait)
	go func() { defer done(); sends.Wait() }()
	return func() { <-ctx.Done() }
}

// A link is the stream from one pod's agent.
type link struct {
	agent agentAPI
	life  context.Context
	stop  context.CancelFunc
	wake  func(time.Duration)

	mu      sync.Mutex
	contact Contact
}

func (g *group) open(m topology.Member) *link {
	l := &link{contact: Contact{Since: time.Now()}, wake: g.wake}
	l.life, l.stop = context.WithCancel(g.life)
	if m.IP == "" {
		l.contact.Failure = "its pod is not running"
		return l
	}
	l.agent = g.dial(m.IP, g.tls)
	go l.watch()
	return l
}

func (l *link) Close() { l.stop() }

func (l *link) snapshot() Contact {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.contact
}

func (l *link) change(edit func(*Contact)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit(&l.contact)
}

func (l *link) watch() {
	defer l.agent.Close()
	for {
		err := l.agent.Watch(l.life, func(s wire.Status) { l.hear(s, true) })
		// A connection that has fallen silent must not carry the next attempt.
		l.agent.Close()
		l.change(func(c *Contact) {
			if c.Status != nil {
				c.Since = time.Now()
			}
			if c.Status != nil || c.Failure == "" {
				l.wake(0)
			}
			c.Status, c.Failure, c.Refusal = nil, cause(err), ""
		})
		// Quick for a pod that is starting, and calm for one that is long gone.
		pause := min(50*time.Millisecond+time.Since(l.snapshot().Since)/30, time.Second)
		select {
		case <-l.life.Done():
			return
		case <-time.After(pause):
		}
	}
}

// cause drops the addresses and ports from an error, which would make each
// attempt's message a new status.
func cause(err error) string {
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		if invalid, ok := errors.AsType[x509.CertificateInvalidError](e); ok && invalid.Reason == x509.Expired {
			return "its certificate has expired"
		}
		return "its certificate is not from the cluster's CA"
	}
	if e, ok := errors.AsType[*net.OpError](err); ok && e.Op == "remote error" {
		return "it refuses the provider's certificate"
	}
	return "its agent cannot be reached on port " + strconv.Itoa(mariadbpod.AgentPort)
}

// hear takes a report. An answer to orders counts only beside a live stream of
// the same run, or it could outlast the agent that gave it.
func (l *link) hear(s wire.Status, streamed bool) {
	l.change(func(c *Contact) {
		old := c.Status
		sameRun := old != nil && old.Run == s.Run
		if sameRun && s.Tick <= old.Tick || !sameRun && !streamed {
			return
		}
		c.Status, c.Failure = &s, ""
		// Positions matter at once only while clients wait for a new primary.
		if !sameRun || old.Facts != s.Facts || s.Plan != nil && s.Plan.Phase != wire.Serving {
			l.wake(0)
		}
	})
}

func (l *link) send(o wire.Orders) {
	ctx, cancel := context.WithTimeout(l.life, sendTimeout)
	defer cancel()
	s, err := l.agent.Send(ctx, o)
	sent := func() {
		l.change(func(c *Contact) {
			if c.Sending == o.Digest {
				c.Sending = ""
			}
		})
	}
	if err == nil {
		l.hear(s, false)
		l.change(func(c *Contact) { c.Refusal = "" })
		sent()
		return
	}
	if r, ok := errors.AsType[wire.RefusalError](err); ok {
		l.change(func(c *Contact) {
			if c.Sending == o.Digest {
				c.Refusal = string(r)
			}
		})
	}
	time.AfterFunc(resendAfter, func() { sent(); l.wake(0) })
}
