package controller

import (
	"context"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/agentlink"
	"holdfast.dev/holdfast/internal/controller/egress"
	"holdfast.dev/holdfast/internal/controller/topology"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

type contact = agentlink.Contact[fabricpod.Status]

// streams are the links to some pods' agents, as agentlink.Streams keeps them.
type streams interface {
	Contacts(members []topology.Member, certificate map[string][]byte) map[string]contact
	Close()
}

// listeners keeps a listener for each peer, as topology.Hub does.
type listeners interface {
	Of(key client.ObjectKey) *listener
	Forget(key client.ObjectKey)
}

// A listener hears the agents on which one peer's decisions depend. None of its
// methods waits for an agent.
type listener struct {
	// own is the link to the peer's agent. others are the links to the rest of its
	// organisation, which are open only while the peer waits to go down.
	own, others streams
	// askedFor names the step for which the agents were last asked again.
	askedFor string
}

func listen(p agentlink.Protocol[fabricpod.Status, poller]) topology.Listen[*listener] {
	return func(life context.Context, wake func(time.Duration)) *listener {
		return &listener{own: p.Listen(life, wake), others: p.Listen(life, wake)}
	}
}

func (l *listener) Close() {
	l.own.Close()
	l.others.Close()
}

// askAgain drops every report, so that the next ones answer requests made from now on.
func (l *listener) askAgain(step string, own *corev1.Pod) {
	l.askedFor = step
	l.Close()
	hear(l.own, own)
}

// hear listens to the agents of these pods and no others, and returns what is known of
// each pod by name. A nil pod is left out.
func hear(from streams, pods ...*corev1.Pod) map[string]Peer {
	peers := map[string]Peer{}
	var members []topology.Member
	for _, pod := range pods {
		if pod == nil {
			continue
		}
		peers[pod.Name] = peerOf(pod)
		if !meta.WasDeleted(pod) {
			members = append(members, topology.Member{Name: pod.Name, UID: runOf(pod), IP: egress.PodIP(pod)})
		}
	}
	for name, c := range from.Contacts(members, nil) {
		peer := peers[name]
		peer.Report, peer.Unheard = c.Status, !c.Tried()
		peers[name] = peer
	}
	return peers
}

// runOf changes when a pod is replaced, restarts a container, or changes its readiness.
// Each of these opens a new link, so that an older report is never set beside the
// kubelet's newer view. A restarted container may even have another identity.
func runOf(pod *corev1.Pod) string {
	var restarts int32
	for _, c := range pod.Status.ContainerStatuses {
		restarts += c.RestartCount
	}
	return fmt.Sprintf("%s/%d/%t", pod.UID, restarts, topology.PodReady(pod))
}
