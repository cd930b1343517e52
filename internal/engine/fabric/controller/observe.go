package controller

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// A pass holds the objects behind one snapshot, for the step that follows from it.
type pass struct {
	engine
	*topology.Cluster

	mg       *v1alpha1.FabricPeerTopology
	secrets  secret.ByName
	set      *appsv1.StatefulSet
	turn     *coordinationv1.Lease
	listener *listener
	// budget is the organisation's as it is stored, and nextBudget as it should be.
	budget, nextBudget *policyv1.PodDisruptionBudget
}

func (p *pass) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: p.Key.Namespace, Name: name}
}

func (p *pass) snapshot(ctx context.Context) (Snapshot, error) {
	return p.observeAll(ctx, p.observePeer, p.observeBudget, p.observeTurn, p.observeOthers, p.tryBudget, p.observeSecrets, p.observeSet, p.observeJob)
}

func (p *pass) observeAll(ctx context.Context, observers ...func(context.Context, *Snapshot) error) (Snapshot, error) {
	s := Snapshot{State: p.State, Name: p.Key.Name, Params: p.mg.Spec.ForProvider, Settle: p.settle}
	if err := p.Recall(&s.Recorded); err != nil {
		return s, err
	}
	for _, observe := range observers {
		if err := observe(ctx, &s); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (p *pass) observePeer(_ context.Context, s *Snapshot) error {
	s.Peer = hear(p.listener.own, p.Pod(s.member().Name))[s.member().Name]
	s.Peer.Terminating = s.member().Terminating
	return nil
}

// peerOf returns what Kubernetes says of a peer's pod.
func peerOf(pod *corev1.Pod) Peer {
	if pod == nil {
		return Peer{}
	}
	peer := Peer{Exists: true, Terminating: meta.WasDeleted(pod), Ready: topology.PodReady(pod)}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady {
			peer.ReadySince = c.LastTransitionTime.Time
		}
	}
	for _, c := range pod.Status.ContainerStatuses {
		if c.Name != fabricpod.Engine {
			continue
		}
		ended := c.State.Terminated
		if ended == nil {
			ended = c.LastTerminationState.Terminated
		}
		if ended != nil && ended.ExitCode != 0 {
			peer.Exit = exitOf(ended)
		}
		if ended != nil || c.State.Running != nil {
			peer.Opened = versionOf(pod.Spec)
		}
	}
	return peer
}

// exitOf reads the status that the agent left as its termination message. An agent that
// was killed has left none.
func exitOf(t *corev1.ContainerStateTerminated) *fabricpod.Status {
	s := &fabricpod.Status{}
	if json.Unmarshal([]byte(t.Message), s) != nil || s.Why == "" {
		return &fabricpod.Status{Why: fmt.Sprintf("%s, with the code %d", t.Reason, t.ExitCode)}
	}
	return s
}

func versionOf(pod corev1.PodSpec) string {
	for _, c := range pod.Containers {
		for _, e := range c.Env {
			if e.Name == fabricpod.VersionEnv {
				return e.Value
			}
		}
	}
	return ""
}

// observeSet reads past the cache: an old template would cost a second restart,
// and an old size would start a Job beside the peer.
func (p *pass) observeSet(ctx context.Context, s *Snapshot) error {
	key := p.key(s.member().Set)
	mr, err := kube.Find[v1alpha1.StatefulSet](ctx, p.Live, key)
	if err != nil || mr == nil {
		return err
	}
	s.StopRequested = mr.Annotations[wellknown.AnnotationHoldStopped] == migrationHold
	if p.set, err = kube.Find[appsv1.StatefulSet](ctx, p.Live, key); err != nil || p.set == nil {
		return err
	}
	s.Stopped = ptr.Deref(p.set.Spec.Replicas, 1) == 0
	// A template that Kubernetes rejects must not hold up a renewal.
	templateSettled := p.set.Spec.Template.Annotations[wellknown.AnnotationRevision] == s.revision() || condition.IsRefused(mr)
	s.TemplateCurrent = mr.Spec.ForProvider.Revision == s.revision() && templateSettled

	_, migrationAsked := s.Pending(fabricpod.ActionUpgradeDBs)
	stopIsDue := migrationAsked || s.runsOldIdentity()
	if stopIsDue && s.Peer.up() {
		s.WouldNotStart, err = p.WouldNotStart(ctx, s.member())
	}
	return err
}
