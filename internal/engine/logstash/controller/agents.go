package controller

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/agent/podhttp"
	"holdfast.dev/holdfast/internal/controller/agentlink"
	"holdfast.dev/holdfast/internal/controller/topology"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// silence is how long an agent may say nothing before its last report is dropped.
const silence = 5 * logstashpod.Beat

type contact = agentlink.Contact[logstashpod.Status]

// agents gives the last report of each pod's agent.
type agents interface {
	// contacts listens to these members and no others, and returns what is known of
	// each by name. It never blocks.
	contacts(key client.ObjectKey, members []topology.Member, certificate map[string][]byte) map[string]contact
	Forget(key client.ObjectKey)
}

// liveAgents hears the agents of real pods.
type liveAgents struct {
	*topology.Hub[*agentlink.Streams[logstashpod.Status, agentClient]]
}

func (a liveAgents) contacts(key client.ObjectKey, members []topology.Member, certificate map[string][]byte) map[string]contact {
	return a.Of(key).Contacts(members, certificate)
}

var protocol = agentlink.Protocol[logstashpod.Status, agentClient]{
	Port: logstashpod.AgentPort, MemberName: logstashpod.MemberName,
	Dial: func(ip string, config func() (*tls.Config, error)) agentClient {
		return agentClient{podhttp.NewClient(net.JoinHostPort(ip, strconv.Itoa(logstashpod.AgentPort)), silence, config)}
	},
}

// An agentClient reads one agent's stream of reports.
type agentClient struct{ *podhttp.Client }

func (a agentClient) Watch(ctx context.Context, report func(logstashpod.Status)) error {
	open := func(ctx context.Context) (io.ReadCloser, error) {
		return a.Call(ctx, http.MethodGet, logstashpod.StatusPath, nil)
	}
	return podhttp.Follow(ctx, silence, open, report)
}
