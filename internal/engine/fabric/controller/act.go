package controller

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
)

func (p *pass) act(ctx context.Context, s Snapshot, st Step) error {
	switch {
	case st.Order != nil:
		return p.placeOrder(ctx, *st.Vault, *st.Order)
	case st.Vault != nil:
		return p.saveVault(ctx, *st.Vault)
	case st.Memory != nil:
		return p.remember(ctx, s, st)
	case st.Move != nil:
		return p.move(ctx, s, *st.Move)
	}
	switch set := p.key(s.member().Set); st.Name {
	case stepCallCA:
		return p.callCA(ctx, s)
	case stepPublish:
		return p.write(ctx, p.unpublished(s)[0])
	case stepTakeTurn:
		return p.takeTurn(ctx)
	case stepReturnTurn:
		return kube.DeleteUnchanged(ctx, p.Client, p.turn)
	case stepHold:
		return disruption.HoldStopped(ctx, uncached{p.Client, p.Live}, set, migrationHold)
	case stepClearJobs:
		return p.deleteJobs(ctx)
	case stepLaunch:
		if err := p.Confirm(ctx); err != nil {
			return err
		}
		return p.launch(ctx, s)
	case stepResume:
		// A Job that failed stays, for its log.
		if m := s.Memory.Migration; m == nil || m.Result != failed {
			if err := p.deleteJobs(ctx); err != nil {
				return err
			}
		}
		return disruption.Resume(ctx, uncached{p.Client, p.Live}, set)
	}
	return fmt.Errorf("unknown step %q", st.Name)
}

func (p *pass) placeOrder(ctx context.Context, v Vault, o Order) (err error) {
	for _, key := range []*string{&o.SignKey, &o.TLSKey} {
		if *key != "" {
			continue
		}
		if *key, err = msp.NewKey(); err != nil {
			return fmt.Errorf("cannot make a key: %w", err)
		}
	}
	v.Order = &o
	return p.saveVault(ctx, v)
}

func (p *pass) remember(ctx context.Context, s Snapshot, st Step) error {
	if m := st.Memory.Migration; m != nil && m.Result == running && !s.migrating() {
		if err := p.Confirm(ctx); err != nil {
			return err
		}
	}
	return p.Remember(ctx, st.record(p.Record), st.Memory)
}

func (p *pass) move(ctx context.Context, s Snapshot, m topology.Move) error {
	if m.Kind == topology.Release || m.Kind == topology.Finish {
		if err := p.Confirm(ctx); err != nil {
			return err
		}
	}
	if m.Kind == topology.Release && s.member().Mark.State == disruption.Unmarked {
		// Only the identity is old, of which the StatefulSet knows nothing.
		return p.DeletePod(ctx, m.Operation.Pod)
	}
	return p.Apply(ctx, m)
}

// uncached keeps a write from being skipped because a cache says that it is needless.
type uncached struct {
	client.Client

	live client.Reader
}

func (c uncached) Get(ctx context.Context, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
	return c.live.Get(ctx, key, o, opts...)
}
