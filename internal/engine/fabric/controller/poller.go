package controller

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"reflect"
	"strconv"
	"time"

	"holdfast.dev/holdfast/internal/agent/podhttp"
	"holdfast.dev/holdfast/internal/controller/agentlink"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

const (
	answerTimeout  = 3 * time.Second
	maxAnswerBytes = 256 << 10
	// For each answer the agent reads all of the peer's metrics. So the pause between two
	// requests doubles, from shortestPoll to longestPoll, while a peer serves unchanged.
	shortestPoll = time.Second
	longestPoll  = 8 * time.Second
)

var protocol = agentlink.Protocol[fabricpod.Status, poller]{
	Port: fabricpod.MetricsPort,
	Dial: func(ip string, _ func() (*tls.Config, error)) poller {
		return newPoller(net.JoinHostPort(ip, strconv.Itoa(fabricpod.MetricsPort)))
	},
}

// A poller makes a stream of reports from an agent that answers one plain GET at a time.
type poller struct{ *podhttp.Client }

func newPoller(hostport string) poller {
	return poller{&podhttp.Client{Base: "http://" + hostport, HTTP: &http.Client{
		Timeout:       answerTimeout,
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}}
}

// Watch reports each answer, until a request fails.
func (p poller) Watch(ctx context.Context, report func(fabricpod.Status)) error {
	var last fabricpod.Status
	pause := shortestPoll
	for {
		s, err := p.ask(ctx)
		if err != nil {
			return err
		}
		report(s)
		if s.Serving && reflect.DeepEqual(s, last) {
			pause = min(2*pause, longestPoll)
		} else {
			pause = shortestPoll
		}
		last = s
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (p poller) ask(ctx context.Context) (fabricpod.Status, error) {
	var s fabricpod.Status
	body, err := p.Call(ctx, http.MethodGet, fabricpod.StatusPath, nil)
	if err != nil {
		return s, err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxAnswerBytes)).Decode(&s); err != nil {
		return s, fmt.Errorf("cannot read the agent's answer: %w", err)
	}
	return s, nil
}
