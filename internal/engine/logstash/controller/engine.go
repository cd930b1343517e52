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
	hub, err := topology.NewHub(mgr, listen)
	if err != nil {
		return err
	}
	k := kind(heard{hub}, &hub.Waker).Controller(mgr.GetCache())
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

// agents are what the pods' agents have last said.
type agents interface {
	// follow listens to these members and no others. It never blocks.
	follow(key client.ObjectKey, members []topology.Member, certificate map[string][]byte) map[string]contact
	forget(key client.ObjectKey)
}

type engine struct{ agents agents }

func (e engine) Forget(key client.ObjectKey) { e.agents.forget(key) }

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

	st := Decide(s)
	v := topology.Verdict{Unready: s.unready(), Risks: s.risks(), Refusals: b.refusals, Newest: s.newest(), CannotStart: s.cannotStart()}
	v.NodeRisk, v.SafetyFixes = s.nodeRisk, safetyFixes
	v.Waits.Add(st.Wait)
	v.Waits = append(append(v.Waits, b.waits...), s.waits()...)
	// Conditions that stay as they are must be about this spec and these pipelines.
	v.Unsure = s.unheard() && !b.due && mg.GetCondition(xpv2.TypeReady).ObservedGeneration == mg.Generation
	if !v.Unsure {
		mg.Status.AtProvider = s.observation()
	}
	if st.Name == "" {
		return v, nil
	}
	v.Step = &topology.Step{Name: st.Name, Event: st.Event, Do: func(ctx context.Context) error {
		if st.Bundle {
			return b.write(ctx, c)
		}
		// The cache may show a mark that has been withdrawn, or hide one that is taken.
		if err := c.Confirm(ctx); err != nil {
			return err
		}
		switch {
		case st.Order != nil:
			return c.Annotate(ctx, st.Order.Pod, logstashpod.DrainAnnotation, st.Order.Value)
		case st.Proof != nil:
			return writeProof(ctx, c, claims[st.Proof.Pod], st.Proof.Value)
		}
		return c.Apply(ctx, *st.Move)
	}}
	return v, nil
}
