package controller

import (
	"context"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/topology"
)

// WhileStopped renews the certificates. An expired one cannot vouch for its successor, and the password may be used up.
func (e engine) WhileStopped(ctx context.Context, mg *v1alpha1.FabricPeerTopology, c *topology.Cluster) (topology.Verdict, error) {
	e.agents.Forget(c.Key)
	if underWay, err := e.calls.check(c.Key); underWay || err != nil {
		return topology.Verdict{}, err
	}
	p := &pass{engine: e, Cluster: c, mg: mg}
	s, err := p.observeAll(ctx, p.observeOthers, p.observeSecrets)
	if err != nil {
		return topology.Verdict{}, err
	}
	mg.Status.AtProvider.Certificates = s.observation().Certificates
	d := decideWhileStopped(s)
	return topology.Verdict{Recheck: s.recheck(), Step: d.Step(c, func(ctx context.Context, a Action) error { return p.act(ctx, s, a) })}, nil
}

// decideWhileStopped takes a supplied identity, and leaves edits and tokens for the start, unless a renewal takes them along.
func decideWhileStopped(s Snapshot) Decision {
	if s.Spec.Paused || s.Vault.Current == nil {
		return Decision{}
	}
	if s.Params.Enrollment != nil && s.Now.Before(s.renewAt()) {
		return publish(s)
	}
	return firstDecided(s, updateIdentity, publish)
}
