// Package controller is the topology of a Hyperledger Fabric peer: it enrols the peer
// and renews its certificates, migrates its ledger, and takes one peer of an
// organisation down at a time. Start at Decide. It knows no other engine, and
// nothing of claims.
package controller

import (
	"cmp"
	"context"
	"errors"
	"net"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/egress"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
)

// settle is how long the restart for a new identity waits. An edit that came with the
// identity takes longer to reach the StatefulSet, and both should share one restart.
const settle = 5 * time.Second

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

type engine struct {
	// dialer returns the way to a namespace's CAs.
	dialer func(c *topology.Cluster) dialFunc
	agents listeners
	calls  *caCalls
	settle time.Duration
}

// Setup adds the FabricPeerTopology controller to mgr.
func Setup(mgr ctrl.Manager, o adapter.Options) error {
	hub, err := topology.NewHub(mgr, listen(protocol))
	if err != nil {
		return err
	}
	calls := newCACalls(caPatience, hub.Waker.Wake)
	if err := mgr.Add(calls); err != nil {
		return err
	}
	e := engine{agents: hub, calls: calls, settle: settle, dialer: func(c *topology.Cluster) dialFunc {
		return egress.Dialer{Live: c.Live, Namespace: c.Key.Namespace, Platform: o.Namespace}.DialContext
	}}
	kind := e.controller(mgr.GetCache(), &hub.Waker)
	users, err := secret.Watch(mgr, kind.List, func(mg *v1alpha1.FabricPeerTopology) []string { return userSecrets(mg.Spec.ForProvider) })
	if err != nil {
		return err
	}
	kind.Sources = append(kind.Sources, users)
	return adapter.Setup(mgr, o, kind)
}

func (e engine) controller(cache client.Reader, waker *topology.Waker) adapter.Kind[*v1alpha1.FabricPeerTopology] {
	kind := topology.Kind[*v1alpha1.FabricPeerTopology]{
		Name: v1alpha1.FabricPeerTopologyKind, Object: &v1alpha1.FabricPeerTopology{}, List: &v1alpha1.FabricPeerTopologyList{},
		Engine: e, Waker: waker,
		Secrets: func(mg *v1alpha1.FabricPeerTopology) []string {
			return ownSecrets(mg.Name)
		},
	}.Controller(cache)
	kind.Finalize = e.finalize
	kind.Watches = append(kind.Watches,
		adapter.Watch{Object: &corev1.Pod{}, Map: toOtherPeers(cache)},
		adapter.Watch{Object: &corev1.ConfigMap{}, Map: toOtherPeers(cache)},
		adapter.Watch{Object: &policyv1.PodDisruptionBudget{}, Map: toCoveredPeers})
	return kind
}

func (e engine) Forget(key client.ObjectKey) {
	e.agents.Forget(key)
	e.calls.late.Delete(key)
}

func (e engine) Assess(ctx context.Context, mg *v1alpha1.FabricPeerTopology, c *topology.Cluster) (topology.Verdict, error) {
	// The identity is about to change, so nothing is decided on the old one.
	if underWay, err := e.calls.check(c.Key); underWay || err != nil {
		return topology.Verdict{Unsure: true}, err
	}
	p := &pass{engine: e, Cluster: c, mg: mg, listener: e.agents.Of(c.Key)}
	s, err := p.snapshot(ctx)
	if err != nil {
		return topology.Verdict{}, err
	}
	// The agent's answer, or its timeout, wakes the next pass.
	unsure := topology.Verdict{Unsure: true, Newest: s.newest()}
	if s.Peer.Unheard {
		return unsure, nil
	}
	d, err := p.decide(ctx, &s)
	if err != nil {
		return topology.Verdict{}, err
	}
	if d.Action.NeedsFreshReports && p.listener.askedFor != d.Name {
		p.listener.askAgain(d.Name, c.Pod(s.member().Name))
		if d.Action.Meanwhile == nil {
			unsure.Recheck = shortestPoll
			return unsure, nil
		}
		d = Decision{Wait: d.Action.Meanwhile, Recheck: shortestPoll}
	}

	mg.Status.AtProvider = s.observation()
	v := topology.Verdict{Recheck: cmp.Or(d.Recheck, s.recheck()), Newest: s.newest(), Unready: s.unready(), Risks: s.risks(), Refusals: s.refusals()}
	if r := s.Peer.Report; r != nil {
		v.Disks.Usage = map[string]volumestats.Usage{s.member().Name: r.Disk}
	}
	v.Waits.Add(d.Wait)
	v.Waits = append(v.Waits, s.waits()...)
	v.Step = d.Step(c, func(ctx context.Context, a Action) error { return p.act(ctx, s, a) })
	if d.Acts() && d.Action.NeedsLiveRead {
		v.Step = c.ConfirmFirst(v.Step)
	}
	return v, nil
}

// decide is Decide, with the other peers added to s if the decision depends on them.
func (p *pass) decide(ctx context.Context, s *Snapshot) (Decision, error) {
	d := Decide(*s)
	if d.Action.AskOthers {
		o, err := p.organisation(ctx)
		if err != nil || o.Unheard {
			return d, err
		}
		s.Organisation = o
		d = Decide(*s)
	} else {
		p.listener.others.Close()
	}
	if d.Name != p.listener.askedFor {
		// That step is done or no longer due. If it comes again, it needs newer reports.
		p.listener.askedFor = ""
	}
	return d, nil
}

// finalize needs neither the peer nor its CA. The turn and any Job go by their
// owner references.
func (e engine) finalize(ctx context.Context, c adapter.Clients, mg *v1alpha1.FabricPeerTopology) error {
	e.Forget(client.ObjectKeyFromObject(mg))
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
