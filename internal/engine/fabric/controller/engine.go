// Package controller is the topology of a Hyperledger Fabric peer: it enrols the peer
// and renews its certificates, migrates its ledger, and takes one peer of an
// organisation down at a time. Start at Decide. It knows no other engine, and
// nothing of claims.
package controller

import (
	"context"
	"errors"
	"net"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/egress"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// settle is how long a new identity waits for an edit that came with it, which
// has further to travel.
const settle = 5 * time.Second

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

type engine struct {
	// dialer returns the way to a namespace's CAs.
	dialer func(c *topology.Cluster) dialFunc
	// ask returns an agent's status, or nil if it does not answer.
	ask    func(ctx context.Context, pod *corev1.Pod) *fabricpod.Status
	settle time.Duration
}

// Setup adds the FabricPeerTopology controller to mgr.
func Setup(mgr ctrl.Manager, o adapter.Options) error {
	e := engine{ask: askAgent, settle: settle, dialer: func(c *topology.Cluster) dialFunc {
		return egress.Dialer{Live: c.Live, Namespace: c.Key.Namespace, Platform: o.Namespace}.DialContext
	}}
	kind := e.controller(mgr.GetCache())
	users, err := secret.Watch(mgr, kind.List, func(mg *v1alpha1.FabricPeerTopology) []string { return userSecrets(mg.Spec.ForProvider) })
	if err != nil {
		return err
	}
	kind.Sources = append(kind.Sources, users)
	return adapter.Setup(mgr, o, kind)
}

func (e engine) controller(cache client.Reader) adapter.Kind[*v1alpha1.FabricPeerTopology] {
	kind := topology.Kind[*v1alpha1.FabricPeerTopology]{
		Name: v1alpha1.FabricPeerTopologyKind, Object: &v1alpha1.FabricPeerTopology{}, List: &v1alpha1.FabricPeerTopologyList{},
		Engine: e, Waker: &topology.Waker{},
		Secrets: func(mg *v1alpha1.FabricPeerTopology) []string {
			return ownSecrets(mg.Name)
		},
	}.Controller(cache)
	kind.Finalize = finalize
	kind.Watches = append(kind.Watches,
		// These are the pods of migrations.
		adapter.Watch{Object: &corev1.Pod{}, Map: kube.ToOwner(v1alpha1.FabricPeerTopologyKind)},
		adapter.Watch{Object: &corev1.Pod{}, Map: toOtherPeers(cache)},
		adapter.Watch{Object: &corev1.ConfigMap{}, Map: toOtherPeers(cache)})
	return kind
}

func (engine) Forget(client.ObjectKey) {}

func (e engine) Assess(ctx context.Context, mg *v1alpha1.FabricPeerTopology, c *topology.Cluster) (topology.Verdict, error) {
	p := &pass{engine: e, Cluster: c, mg: mg}
	s, err := p.snapshot(ctx)
	if err != nil {
		return topology.Verdict{}, err
	}
	st := Decide(s)
	if st.Consult {
		// The other peers are asked only when this one is about to go down.
		if s.Organisation, err = p.organisation(ctx); err != nil {
			return topology.Verdict{}, err
		}
		st = Decide(s)
	}

	mg.Status.AtProvider = s.observation()
	v := topology.Verdict{Recheck: s.recheck(), Newest: s.newest(), Unready: s.unready(), Risks: s.risks(), Refusals: s.refusals()}
	v.Waits.Add(st.Wait)
	v.Waits = append(v.Waits, s.waits()...)
	if st.Name != "" {
		v.Step = &topology.Step{Name: st.Name, Event: st.Event, Warning: st.Warning, Do: func(ctx context.Context) error { return p.act(ctx, s, st) }}
	}
	return v, nil
}

// finalize needs neither the peer nor its CA. The turn and any Job go by their
// owner references.
func finalize(ctx context.Context, c adapter.Clients, mg *v1alpha1.FabricPeerTopology) error {
	if !kube.Allows(mg, xpv2.ManagementActionDelete) {
		return nil
	}
	found, err := secret.Read(ctx, c.Live, mg.Namespace, ownSecrets(mg.Name))
	for _, s := range secret.Reclaim(writer(mg).Owner, mg.Spec.ForProvider.ReclaimPolicy, found).Deletes {
		err = errors.Join(err, kube.DeleteUnchanged(ctx, c.Client, s))
	}
	return err
}

func writer(mg *v1alpha1.FabricPeerTopology) secret.Writer {
	p := mg.Spec.ForProvider
	return secret.Writer{Owner: kube.Owner{Kind: v1alpha1.FabricPeerTopologyKind, Name: mg.Name}, Namespace: mg.Namespace, Labels: p.Labels, Annotations: p.Annotations}
}

func userSecrets(p v1alpha1.FabricPeerTopologyParameters) []string {
	if e := p.Enrollment; e != nil {
		return []string{e.Signing.SecretName, e.TLS.SecretName}
	}
	return []string{p.MSPSecretName}
}
