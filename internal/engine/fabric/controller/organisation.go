package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/topology"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
	"holdfast.dev/holdfast/internal/record"
)

// sharedName names an organisation's disruption budget, and its turn. The turn is a Lease whose
// holder alone may take a serving peer down. It never expires: time does not bring a peer back.
func sharedName(mspID string) string { return "holdfast-fabric-" + kube.Hash(mspID) }

func (p *pass) observeTurn(ctx context.Context, s *Snapshot) (err error) {
	p.turn, err = kube.Find[coordinationv1.Lease](ctx, p.Live, p.key(sharedName(s.Params.MSPID)))
	s.HasTurn = p.heldBy(p.mg)
	return err
}

func (p *pass) heldBy(mg *v1alpha1.FabricPeerTopology) bool {
	return p.turn != nil && ptr.Deref(p.turn.Spec.HolderIdentity, "") == mg.Name+"/"+string(mg.UID)
}

// takeTurn is a compare-and-swap, on no Lease or on one whose holder has left.
func (p *pass) takeTurn(ctx context.Context) (err error) {
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.Key.Namespace, Name: sharedName(p.mg.Spec.ForProvider.MSPID), OwnerReferences: p.ownerReferences()},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new(p.mg.Name + "/" + string(p.mg.UID))},
	}
	if p.turn == nil {
		err = p.Client.Create(ctx, lease)
	} else {
		lease.UID, lease.ResourceVersion = p.turn.UID, p.turn.ResourceVersion
		err = p.Client.Update(ctx, lease)
	}
	if err != nil {
		return fmt.Errorf("cannot take the organisation's turn: %w", err)
	}
	return nil
}

func (p *pass) ownerReferences() []metav1.OwnerReference {
	return []metav1.OwnerReference{ownerReference(p.mg)}
}

func ownerReference(mg *v1alpha1.FabricPeerTopology) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.FabricPeerTopologyKind, Name: mg.Name, UID: mg.UID}
}

func byName(a, b *v1alpha1.FabricPeerTopology) int { return strings.Compare(a.Name, b.Name) }

// organisation hears the other peers' agents, and reads nothing from a cache or a status.
func (p *pass) organisation(ctx context.Context) (*Organisation, error) {
	return p.survey(ctx, p.Live, func(pods []*corev1.Pod) map[string]Peer { return hear(p.listener.others, pods...) })
}

// observeOthers runs in every pass, so it reads the cache and asks no agent: a pod
// that is ready is taken to serve.
func (p *pass) observeOthers(ctx context.Context, s *Snapshot) error {
	o, err := p.survey(ctx, p.Client, func(pods []*corev1.Pod) map[string]Peer {
		peers := map[string]Peer{}
		for _, pod := range pods {
			peer := peerOf(pod)
			peer.Report = &fabricpod.Status{Serving: true}
			peers[pod.Name] = peer
		}
		return peers
	})
	if err != nil {
		return err
	}
	slices.Sort(o.Addresses)
	s.OtherNodes, s.OtherAddresses = o.Nodes, o.Addresses
	p.compareBudget(s, o)
	return nil
}

// sharedNode reports an organisation of several peers that all run on one node.
func (s Snapshot) sharedNode() *condition.Finding {
	own := s.member()
	pods := []string{own.Name}
	for pod, node := range s.OtherNodes {
		if node != own.Node {
			return nil
		}
		pods = append(pods, pod)
	}
	if len(pods) == 1 {
		return nil
	}
	slices.Sort(pods)
	return topology.SharedNode(pods, own.Node, "leave no peer of "+s.Params.MSPID)
}

// toOtherPeers maps a peer's pod or record to the rest of its organisation.
func toOtherPeers(cache client.Reader) handler.MapFunc {
	return func(ctx context.Context, o client.Object) (out []ctrl.Request) {
		all := &v1alpha1.FabricPeerTopologyList{}
		if cache.List(ctx, all, client.InNamespace(o.GetNamespace()), client.UnsafeDisableDeepCopy) != nil {
			return nil
		}
		own := slices.IndexFunc(all.Items, func(mg v1alpha1.FabricPeerTopology) bool {
			return o.GetName() == podName(mg.Spec.ForProvider) || o.GetName() == record.Name(mg.Name)
		})
		for i := range all.Items {
			if other := &all.Items[i]; own >= 0 && i != own && other.Spec.ForProvider.MSPID == all.Items[own].Spec.ForProvider.MSPID {
				out = append(out, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(other)})
			}
		}
		return out
	}
}

func podName(p v1alpha1.FabricPeerTopologyParameters) string { return p.StatefulSets[0].Name + "-0" }

// survey reads the other peers' pods, has look say what is known of each by name, and
// then reads their records.
//
// The records come last. A peer that is down restarts without the turn, but records its
// operation first and then asks its agent again. So if such a peer has just come up,
// either it finds that out and does not restart, or its operation is seen here.
func (p *pass) survey(ctx context.Context, from client.Reader, look func([]*corev1.Pod) map[string]Peer) (*Organisation, error) {
	all := &v1alpha1.FabricPeerTopologyList{}
	if err := from.List(ctx, all, client.InNamespace(p.Key.Namespace)); err != nil {
		return nil, fmt.Errorf("cannot list the other peers: %w", err)
	}
	others := slices.DeleteFunc(all.Items, func(other v1alpha1.FabricPeerTopology) bool {
		// No peer waits for one that is stopped, which may stay so for good.
		isAway := meta.WasDeleted(&other) || other.Spec.ForProvider.Stopped
		return other.Name == p.mg.Name || other.Spec.ForProvider.MSPID != p.mg.Spec.ForProvider.MSPID || isAway
	})
	o := &Organisation{Nodes: map[string]string{}}
	var pods []*corev1.Pod
	for i := range others {
		if p.heldBy(&others[i]) {
			o.Holder = others[i].Name
		}
		pod, err := kube.Find[corev1.Pod](ctx, from, p.key(podName(others[i].Spec.ForProvider)))
		if err != nil {
			return nil, err
		}
		if pod == nil {
			continue
		}
		pods = append(pods, pod)
		if pod.Spec.NodeName != "" {
			o.Nodes[pod.Name] = pod.Spec.NodeName
		}
	}
	peers := look(pods)
	for i := range others {
		other := &others[i]
		cm, err := kube.Find[corev1.ConfigMap](ctx, from, p.key(record.Name(other.Name)))
		if err != nil {
			return nil, err
		}
		if hasServed := o.add(other.Name, peers[podName(other.Spec.ForProvider)], cm); hasServed {
			o.Served = append(o.Served, other)
		}
		if address := other.Spec.ForProvider.Endpoints.Gossip; address != "" {
			o.Addresses = append(o.Addresses, address)
		}
	}
	return o, nil
}

// add judges another peer. stored is the ConfigMap with its record, or nil.
func (o *Organisation) add(name string, peer Peer, stored *corev1.ConfigMap) (hasServed bool) {
	var r record.Record
	var m PeerRecord
	readable := true
	if stored != nil {
		var err error
		r, err = record.Decode(stored.Data)
		readable = err == nil && r.DecodeEngine(&m) == nil
	}
	// A peer that has yet to enrol must not keep the others from renewing.
	if readable && m.Served == "" {
		return false
	}
	switch lost := peer.lacks(m.Channels); {
	case peer.Unheard:
		o.Unheard = true
	case !peer.up():
		o.Down = append(o.Down, name+" is down")
	case r.Operation != nil, m.migrating():
		o.Down = append(o.Down, name+" is being restarted")
	case len(lost) > 0:
		o.Impaired = append(o.Impaired, fmt.Sprintf("%s has not loaded %s", name, strings.Join(lost, ", ")))
	}
	return true
}
