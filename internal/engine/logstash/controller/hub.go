package controller

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/agent/membertls"
	"holdfast.dev/holdfast/internal/agent/podhttp"
	"holdfast.dev/holdfast/internal/controller/topology"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// silence is how long an agent may say nothing before its last word is void.
const silence = 5 * logstashpod.Beat

// A contact is what is heard from one agent.
type contact struct {
	// Status is nil while it does not answer.
	Status *logstashpod.Status
	// Tried says that it has been called.
	Tried bool
}

// heard is the agents of real pods.
type heard struct{ hub *topology.Hub[*group] }

func (h heard) forget(key client.ObjectKey) { h.hub.Forget(key) }

func (h heard) follow(key client.ObjectKey, members []topology.Member, certificate map[string][]byte) map[string]contact {
	g, contacts := h.hub.Of(key), map[string]contact{}
	g.certificate.Store(&certificate)
	members = slices.DeleteFunc(slices.Clone(members), func(m topology.Member) bool { return m.IP == "" })
	g.Follow(members, g.open)
	for _, m := range members {
		contacts[m.UID] = *g.To(m.Name).contact.Load()
	}
	return contacts
}

// A group keeps a stream open to every agent of one cluster.
type group struct {
	topology.Links[*link]
	life context.Context
	wake func(time.Duration)
	// certificate is the member Secret's data.
	certificate atomic.Pointer[map[string][]byte]
}

func listen(life context.Context, wake func(time.Duration)) *group {
	return &group{life: life, wake: wake}
}

// A link is the stream from one pod's agent.
type link struct {
	contact atomic.Pointer[contact]
	stop    context.CancelFunc
}

func (l *link) Close() { l.stop() }

func (g *group) open(m topology.Member) *link {
	life, stop := context.WithCancel(g.life)
	l := &link{stop: stop}
	l.contact.Store(&contact{})
	note := func(s *logstashpod.Status) {
		if now := (&contact{Status: s, Tried: true}); !reflect.DeepEqual(now, l.contact.Swap(now)) {
			g.wake(0)
		}
	}
	go wait.UntilWithContext(life, func(ctx context.Context) {
		// Why it has ended makes no difference to what follows.
		_ = podhttp.Follow(ctx, silence, func(ctx context.Context) (io.ReadCloser, error) {
			return askStatus(ctx, m.IP, *g.certificate.Load())
		}, func(s logstashpod.Status) { note(&s) })
		note(nil)
	}, logstashpod.Beat)
	return l
}

func askStatus(ctx context.Context, ip string, secret map[string][]byte) (io.ReadCloser, error) {
	config, err := membertls.Config(logstashpod.MemberName, secret[corev1.TLSCertKey], secret[corev1.TLSPrivateKeyKey], secret[wellknown.KeyCA])
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+net.JoinHostPort(ip, strconv.Itoa(logstashpod.AgentPort))+logstashpod.StatusPath, nil)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true, DisableKeepAlives: true, TLSHandshakeTimeout: silence}
	rsp, err := transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if rsp.StatusCode != http.StatusOK {
		return nil, errors.Join(errors.New(rsp.Status), rsp.Body.Close())
	}
	return rsp.Body, nil
}
