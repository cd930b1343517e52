package controller

import (
	"bytes"
	"context"
	"crypto/tls"
	"maps"
	"net"
	"slices"
	"strconv"
	"time"

	"holdfast.dev/holdfast/internal/controller/topology"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/rest"
)

func dialNode(ip string, config *tls.Config) api {
	return rest.New(net.JoinHostPort(ip, strconv.Itoa(opensearchpod.HTTPPort)), config)
}

// dialLine connects for an errand.
func dialLine(ip string, config *tls.Config) line {
	return rest.NewPatient(net.JoinHostPort(ip, strconv.Itoa(opensearchpod.HTTPPort)), config)
}

// A post is a cluster's watcher with its connections.
type post struct {
	*watcher
	clerk         *clerk
	admin, server map[string][]byte
	config        *tls.Config
	fault         string
	links         topology.Links[api]
	// told says that the watcher has been briefed since config changed.
	told bool
}

func listen(life context.Context, wake func(time.Duration)) *post {
	now := func() { wake(0) }
	p := &post{watcher: newWatcher(now), clerk: &clerk{life: life, wake: now}}
	go p.run(life)
	return p
}

func (p *post) Close() { p.links.Close() }

// trust takes the certificates' Secrets, and drops the connections made with others.
func (p *post) trust(admin, server map[string][]byte) {
	if p.config != nil && maps.EqualFunc(admin, p.admin, bytes.Equal) && maps.EqualFunc(server, p.server, bytes.Equal) {
		return
	}
	p.links.Close()
	config, err := rest.TLS(admin, server)
	if p.fault = ""; err != nil {
		p.fault = "the provider has no certificate to call it with"
		config = &tls.Config{VerifyConnection: func(tls.ConnectionState) error { return err }}
	}
	p.admin, p.server, p.config, p.told = admin, server, config, false
}

// follow points the watcher at the pods in s.
func (p *post) follow(s Snapshot) {
	b := brief{nodes: map[string]api{}, uuid: s.Memory.UUID, eager: s.eager(), detail: s.needsDetail(), fault: p.fault}
	// Nodes that all start together need the CPU more than anything needs their news.
	b.calm = s.Record.Operation == nil && !s.some(func(m member) bool { return m.Ready })
	reachable := slices.DeleteFunc(slices.Clone(s.Members), func(m topology.Member) bool { return m.IP == "" || m.Terminating })
	changed := p.links.Follow(reachable, func(m topology.Member) api { return dialNode(m.IP, p.config) })
	for _, m := range reachable {
		if b.nodes[m.UID] = p.links.To(m.Name); s.going(s.member(m.Name)) {
			b.avoid = m.UID
		}
	}
	p.tell(b, changed || !p.told)
	p.told = true
}
