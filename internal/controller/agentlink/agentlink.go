// Package agentlink is how the provider hears the agents in a cluster's pods. It keeps a
// stream of reports open to each, outside the controller's workers, so that a pass
// reads the last report and never waits for one. It knows no engine.
package agentlink

import (
	"context"
	"crypto/tls"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/agent/membertls"
	"holdfast.dev/holdfast/internal/controller/topology"
)

// An Agent is a connection to one pod's agent, whose reports have the type S.
type Agent[S any] interface {
	// Watch calls report with each status, until the stream breaks or falls silent.
	Watch(ctx context.Context, report func(S)) error
	// Close drops the connection. The next call makes a new one.
	Close()
}

// A Protocol is what differs between engines' agents.
type Protocol[S any, A Agent[S]] struct {
	// Dial returns the agent at a pod's address, with no I/O. An agent that serves TLS
	// calls config for each new connection, since certificates are renewed.
	Dial func(ip string, config func() (*tls.Config, error)) A
	// Port is the agent's, for messages.
	Port int
	// MemberName is the name in the member certificate.
	MemberName string
	// Patience, if set, is the silence after which an agent counts as not answering. Its stream is
	// kept for longer: on a machine that is short of CPU, new connections would make that worse.
	Patience time.Duration
	// IsNews reports whether a change in the status is worth a pass. Without it, any is.
	IsNews func(old, next *S) bool
	// Order returns the run of the agent that made a report, and a number that rises
	// within that run. Send needs it, because its answers may overtake the stream.
	Order func(*S) (run string, tick uint64)
}

// A Contact is what is known of one agent.
type Contact[S any] struct {
	// Status is nil unless its stream is live.
	Status *S
	// Failure says why there is none. It is empty during the first attempt.
	Failure string
	// Since is when the stream last broke.
	Since time.Time
	// Sending is the digest of orders that are on their way, or have just failed.
	Sending string
	// Refusal is why the last orders were not taken.
	Refusal string
}

// Tried reports whether the first attempt to reach the agent has ended. Until then
// nothing is known, and the agent must not be taken for down.
func (c Contact[S]) Tried() bool { return c.Status != nil || c.Failure != "" }

// Streams hears every agent of one cluster. It is a topology.Listener.
type Streams[S any, A Agent[S]] struct {
	protocol Protocol[S, A]
	links    topology.Links[*link[S, A]]
	life     context.Context
	wake     func(time.Duration)
	// config parses the member Secret once a pass, however often links dial.
	config atomic.Pointer[func() (*tls.Config, error)]
}

// Listen starts one cluster's streams. Pass it to topology.NewHub.
func (p Protocol[S, A]) Listen(life context.Context, wake func(time.Duration)) *Streams[S, A] {
	return &Streams[S, A]{protocol: p, life: life, wake: wake}
}

// Contacts follows the members' pods, and returns what is known of their agents by
// name. certificate is the member Secret's data.
func (s *Streams[S, A]) Contacts(members []topology.Member, certificate map[string][]byte) map[string]Contact[S] {
	s.config.Store(new(sync.OnceValues(func() (*tls.Config, error) {
		if certificate == nil {
			return nil, errors.New("the member certificate has not been issued")
		}
		return membertls.Config(s.protocol.MemberName, certificate[corev1.TLSCertKey], certificate[corev1.TLSPrivateKeyKey], certificate[wellknown.KeyCA])
	})))
	s.links.Follow(members, s.open)
	out := map[string]Contact[S]{}
	for _, m := range members {
		out[m.Name] = s.links.To(m.Name).snapshot()
	}
	return out
}

// Close ends every stream.
func (s *Streams[S, A]) Close() { s.links.Close() }

func (s *Streams[S, A]) open(m topology.Member) *link[S, A] {
	l := &link[S, A]{protocol: s.protocol, contact: Contact[S]{Since: time.Now()}, wake: s.wake}
	l.life, l.stop = context.WithCancel(s.life)
	if m.IP == "" {
		l.contact.Failure = "its pod is not running"
		return l
	}
	l.agent = s.protocol.Dial(m.IP, func() (*tls.Config, error) { return (*s.config.Load())() })
	go l.watch()
	return l
}
