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

func restAddress(ip string) string { return net.JoinHostPort(ip, strconv.Itoa(opensearchpod.HTTPPort)) }

func dialNode(ip string, config *tls.Config) api { return rest.New(restAddress(ip), config) }

// dialForJob connects for a job.
func dialForJob(ip string, config *tls.Config) jobConnection {
	return rest.NewPatient(restAddress(ip), config)
}

// A clusterClient is all that talks to one cluster: its watcher, its job runner and their connections.
type clusterClient struct {
	*watcher
	runner        *jobRunner
	rounds        *roundRunner
	admin, server map[string][]byte
	config        *tls.Config
	fault         string
	links         topology.Links[api]
	// configured says that the watcher has been configured since config changed.
	configured bool
}

func listen(life context.Context, wake func(time.Duration)) *clusterClient {
	now := func() { wake(0) }
	p := &clusterClient{watcher: newWatcher(now), runner: &jobRunner{life: life, wake: now}, rounds: &roundRunner{life: life, wake: now}}
	go p.run(life)
	return p
}

func (p *clusterClient) Close() { p.links.Close() }

// useCertificates takes the certificates' Secrets, and drops the connections made with others.
func (p *clusterClient) useCertificates(admin, server map[string][]byte) {
	if p.config != nil && maps.EqualFunc(admin, p.admin, bytes.Equal) && maps.EqualFunc(server, p.server, bytes.Equal) {
		return
	}
	p.links.Close()
	config, err := rest.TLS(admin, server)
	p.fault = ""
	if err != nil {
		p.fault = "the provider has no certificate to call it with"
		config = &tls.Config{VerifyConnection: func(tls.ConnectionState) error { return err }}
	}
	p.admin, p.server, p.config, p.configured = admin, server, config, false
}

// follow points the watcher at the pods in s.
func (p *clusterClient) follow(s Snapshot) {
	b := watchConfig{nodes: map[string]api{}, uuid: s.Recorded.UUID, eager: s.eager(), detail: s.needsDetail(), disks: s.needsDisks(), fault: p.fault}
	// While all nodes start together, frequent requests would only take CPU time from them.
	b.calm = s.Record.Operation == nil && !s.some(func(m member) bool { return m.Ready })
	reachable := slices.DeleteFunc(slices.Clone(s.Members), func(m topology.Member) bool { return m.IP == "" || m.Terminating })
	changed := p.links.Follow(reachable, func(m topology.Member) api { return dialNode(m.IP, p.config) })
	for _, m := range reachable {
		b.nodes[m.UID] = p.links.To(m.Name)
		if s.beingTakenDown(s.member(m.Name)) {
			b.avoid = m.UID
		}
	}
	p.configure(b, changed || !p.configured)
	p.configured = true
}
