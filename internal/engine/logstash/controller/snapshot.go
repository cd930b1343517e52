package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/topology"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

// annotationDrained is on a member's volume claim while its queues are known to be
// empty. A volume that is left without it may hold events, however it got there.
const annotationDrained = "holdfast.dev/drained"

// claimPrefix starts the name of the claim that has a pod's queues.
const claimPrefix = "data-"

// A Snapshot is all that a decision rests on.
type Snapshot struct {
	topology.State

	// Pipelines are what the members are to run. BundleDue says that their
	// Secret has something else.
	Pipelines []logstashpod.Pipeline
	BundleDue bool
	// Absent are the ids of listed pipelines that have never had a text to run.
	Absent []string
	// Pods and Volumes are by the pod's name. A volume may have outlasted its member.
	Pods    map[string]Pod
	Volumes map[string]Volume
}

// A Pod is what Kubernetes and the agent say of one.
type Pod struct {
	// Status is the agent's last report, or nil if it does not answer.
	Status *logstashpod.Status
	// Tried says that the first attempt to reach the agent has ended.
	Tried bool
	Ready bool
	// Order is the drain that it has been told to do.
	Order string
	// Exit is why its container last ended, in the agent's words, until Logstash answers again.
	Exit string
}

// A Volume is a claim that has had storage bound to it.
type Volume struct {
	Drained *Proof
}

// A Proof says that a drain has left a volume's queues empty.
type Proof struct {
	Order           string `json:"order"`
	DeadLetterBytes int64  `json:"deadLetterBytes,omitempty"`
}

func (e engine) snapshot(ctx context.Context, mg resource, c *topology.Cluster) (Snapshot, map[string]*corev1.PersistentVolumeClaim, error) {
	s := Snapshot{State: c.State, Pods: map[string]Pod{}, Volumes: map[string]Volume{}}
	certificate, err := c.Secret(ctx, mg.Spec.ForProvider.MemberSecretName)
	if err != nil {
		return s, nil, err
	}
	contacts := e.agents.contacts(c.Key, c.Members, certificate)
	for _, m := range c.Members {
		if pod := c.Pod(m.Name); pod != nil {
			agent := contacts[m.Name]
			p := Pod{Status: agent.Status, Tried: agent.Tried(), Ready: topology.PodReady(pod) && !m.Terminating, Order: pod.Annotations[logstashpod.DrainAnnotation]}
			if p.Status == nil || p.Status.Version == "" {
				p.Exit = exit(pod)
			}
			s.Pods[m.Name] = p
		}
	}

	// A member with no volume is removed without a drain, so that must not be read from a stale cache.
	var reader client.Reader = c.Client
	if slices.ContainsFunc(c.Members, func(m topology.Member) bool { return m.Leaving }) {
		reader = c.Live
	}
	claims := map[string]*corev1.PersistentVolumeClaim{}
	for _, set := range c.Spec.StatefulSets {
		list := &corev1.PersistentVolumeClaimList{}
		if err := reader.List(ctx, list, client.InNamespace(c.Key.Namespace), client.MatchingLabels{wellknown.LabelStatefulSet: set.Name}); err != nil {
			return s, nil, fmt.Errorf("cannot list the volumes of %s: %w", set.Name, err)
		}
		for _, claim := range list.Items {
			if pod, ok := strings.CutPrefix(claim.Name, claimPrefix); ok && claim.Spec.VolumeName != "" {
				var v Volume
				if json.Unmarshal([]byte(claim.Annotations[annotationDrained]), &v.Drained) != nil {
					v.Drained = nil
				}
				claims[pod], s.Volumes[pod] = &claim, v
			}
		}
	}
	return s, claims, nil
}

// exit says why a pod's container last ended. It passes on only the agent's own
// message, because any other is the tail of a log and may hold secrets.
func exit(pod *corev1.Pod) string {
	for _, c := range pod.Status.ContainerStatuses {
		for _, end := range []*corev1.ContainerStateTerminated{c.State.Terminated, c.LastTerminationState.Terminated} {
			switch {
			case end == nil || c.Ready:
			case strings.HasPrefix(end.Message, logstashpod.ExitPrefix):
				return end.Message
			case end.Reason == "OOMKilled":
				return logstashpod.ExitPrefix + "it ran out of memory"
			}
		}
	}
	return ""
}

func writeProof(ctx context.Context, c *topology.Cluster, claim *corev1.PersistentVolumeClaim, proof *Proof) error {
	next := claim.DeepCopy()
	delete(next.Annotations, annotationDrained)
	if proof != nil {
		b, err := json.Marshal(proof)
		if err != nil {
			return err
		}
		next.Annotations = kube.Merge(next.Annotations, map[string]string{annotationDrained: string(b)})
	}
	if err := c.Client.Patch(ctx, next, client.MergeFromWithOptions(claim, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("cannot annotate claim %s: %w", claim.Name, err)
	}
	return nil
}
