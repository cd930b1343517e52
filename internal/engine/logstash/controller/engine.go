// Package controller is the LogstashTopology controller. It gathers the pipelines for
// the pods, reports what their agents say, and has a pod drained before it is
// removed. Start at Decide. It knows no other engine, and nothing of claims.
package controller

import (
	"context"
	"errors"
	"fmt"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

type resource = *v1alpha1.LogstashTopology

// Setup adds the LogstashTopology controller to mgr.
func Setup(mgr ctrl.Manager, o adapter.Options) error {
	hub, err := topology.NewHub(mgr, protocol.Listen)
	if err != nil {
		return err
	}
	k := kind(liveAgents{hub}, &hub.Waker).Controller(mgr.GetCache())
	secrets, err1 := secret.Watch(mgr, k.List, sources(func(p v1alpha1.LogstashPipeline) *v1alpha1.LogstashTextRef { return p.SecretKeyRef }))
	configMaps, err2 := secret.WatchConfigMaps(mgr, k.List, sources(func(p v1alpha1.LogstashPipeline) *v1alpha1.LogstashTextRef { return p.ConfigMapKeyRef }))
	if err := errors.Join(err1, err2); err != nil {
		return fmt.Errorf("cannot watch the pipelines: %w", err)
	}
	k.Sources = append(k.Sources, secrets, configMaps)
	return adapter.Setup(mgr, o, k)
}

func kind(a agents, waker *topology.Waker) topology.Kind[resource] {
	return topology.Kind[resource]{
		Name: v1alpha1.LogstashTopologyKind, Object: &v1alpha1.LogstashTopology{}, List: &v1alpha1.LogstashTopologyList{},
		Engine: engine{a}, Waker: waker,
		Secrets: func(mg resource) []string {
			return []string{mg.Spec.ForProvider.MemberSecretName, mg.Spec.ForProvider.PipelinesSecretName}
		},
	}
}

func sources(ref func(v1alpha1.LogstashPipeline) *v1alpha1.LogstashTextRef) func(resource) []string {
	return func(mg resource) []string {
		var names []string
		for _, p := range mg.Spec.ForProvider.Pipelines {
			if r := ref(p); r != nil {
				names = append(names, r.Name)
			}
		}
		return names
	}
}

type engine struct{ agents agents }

func (e engine) Forget(key client.ObjectKey) { e.agents.Forget(key) }

func (e engine) Assess(ctx context.Context, mg resource, c *topology.Cluster) (topology.Verdict, error) {
	b, err := readBundle(ctx, mg, c)
	if err != nil {
		return topology.Verdict{}, err
	}
	s, claims, err := e.snapshot(ctx, mg, c)
	if err != nil {
		return topology.Verdict{}, err
	}
	s.Pipelines, s.Absent, s.BundleDue = b.wanted.Pipelines, b.absent, b.due

	d := Decide(s)
	v := topology.Verdict{Unready: s.unready(), Risks: s.risks(), Refusals: b.refusals, Newest: s.newest(), CannotStart: s.cannotStart()}
	v.NodeRisk, v.SafetyFixes, v.Disks = s.nodeRisk, safetyFixes, s.disks(mg.Spec.ForProvider.Pipelines)
	v.Waits.Add(d.Wait)
	v.Waits = append(append(v.Waits, b.waits...), s.waits()...)
	// The old conditions may stand only if they describe this spec and these pipelines.
	v.Unsure = s.unheard() && !b.due && mg.GetCondition(xpv2.TypeReady).ObservedGeneration == mg.Generation
	if !v.Unsure {
		mg.Status.AtProvider = s.observation()
	}
	v.Step = d.Step(c, func(ctx context.Context, a Action) error {
		switch {
		case a.Order != nil:
			return c.Annotate(ctx, a.Order.Pod, logstashpod.DrainAnnotation, a.Order.Value)
		case a.Proof != nil:
			return writeProof(ctx, c, claims[a.Proof.Pod], a.Proof.Value)
		}
		return b.write(ctx, c)
	})
	if d.Acts() && !d.Action.WriteBundle {
		// The cache may show a mark that has been withdrawn, or hide one that is taken.
		v.Step = c.ConfirmFirst(v.Step)
	}
	return v, nil
}
