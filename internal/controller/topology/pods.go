package topology

import (
	"context"
	"errors"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/egress"
	"holdfast.dev/holdfast/internal/controller/podstatus"
)

// Pod returns a member's pod, or nil if it has none. The caller must not change it.
func (c *Cluster) Pod(name string) *corev1.Pod { return c.pods[name] }

// Secret returns a Secret's data from the cache, which holds only those that
// Holdfast wrote. A Secret that does not exist has none.
func (c *Cluster) Secret(ctx context.Context, name string) (map[string][]byte, error) {
	secret := &corev1.Secret{}
	if err := c.cached(ctx, name, secret); err != nil {
		return nil, fmt.Errorf("cannot read Secret %s: %w", name, err)
	}
	return secret.Data, nil
}

// Confirm ends in a conflict unless the API server has every pod as the cache had it.
func (c *Cluster) Confirm(ctx context.Context) error {
	behind := kerrors.NewConflict(corev1.Resource("pods"), c.Key.Name, errors.New("the cache is behind"))
	seen := 0
	for _, set := range c.Spec.StatefulSets {
		pods := &corev1.PodList{}
		if err := c.Live.List(ctx, pods, client.InNamespace(c.Key.Namespace), client.MatchingLabels{wellknown.LabelStatefulSet: set.Name}); err != nil {
			return fmt.Errorf("cannot list the pods of %s: %w", set.Name, err)
		}
		for _, pod := range pods.Items {
			if known := c.pods[pod.Name]; known != nil {
				seen++
				if known.ResourceVersion != pod.ResourceVersion {
					return behind
				}
			} else if _, isMember := c.Member(pod.Name); isMember {
				return behind
			}
		}
	}
	if seen != len(c.pods) {
		return behind
	}
	return nil
}

// ConfirmFirst returns step, changed to call Confirm before it acts.
func (c *Cluster) ConfirmFirst(step *Step) *Step {
	confirmed := *step
	confirmed.Do = func(ctx context.Context) error {
		if err := c.Confirm(ctx); err != nil {
			return err
		}
		return step.Do(ctx)
	}
	return &confirmed
}

// patchPod changes a member's pod. It fails if the pod has been replaced.
func (c *Cluster) patchPod(ctx context.Context, name string, edit func(*corev1.Pod)) (*corev1.Pod, error) {
	before, pod := c.pods[name].DeepCopy(), c.pods[name].DeepCopy()
	edit(pod)
	// Naming the UID makes it a precondition.
	before.UID = ""
	if err := c.Client.Patch(ctx, pod, client.MergeFrom(before)); err != nil {
		return nil, err
	}
	// The answer may carry a newer mark than the one that was decided on.
	c.pods[name], c.member(name).Mark = pod, disruption.MarkOf(pod)
	return pod, nil
}

// SetRole sets a pod's role label for an epoch, or removes it. A member with a role has
// caught up, so its volume is no longer stale.
func (c *Cluster) SetRole(ctx context.Context, name, role string, epoch int64) error {
	if m, before := c.member(name), c.pods[name]; m.Role != role {
		if err := c.mayWriteFor(ctx, before, epoch); err != nil {
			return err
		}
		pod := before.DeepCopy()
		meta.AddAnnotations(pod, epochAnnotation(epoch))
		if pod.Labels[wellknown.LabelRole] = role; role == "" {
			delete(pod.Labels, wellknown.LabelRole)
		}
		if err := c.Client.Patch(ctx, pod, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
			return fmt.Errorf("cannot label pod %s: %w", name, err)
		}
		c.pods[name], m.Role = pod, role
	}
	if role == "" {
		return nil
	}
	return c.ClearStale(ctx, name)
}

// Annotate sets an annotation on a member's pod, and on no successor of it.
func (c *Cluster) Annotate(ctx context.Context, name, key, value string) error {
	pod, err := c.patchPod(ctx, name, func(pod *corev1.Pod) { meta.AddAnnotations(pod, map[string]string{key: value}) })
	if err != nil {
		return fmt.Errorf("cannot annotate pod %s: %w", name, err)
	}
	m := c.member(name)
	// The answer may be newer than what was decided on.
	m.IP, m.Terminating, m.Started, m.Obstacle = egress.PodIP(pod), meta.WasDeleted(pod), podstatus.Started(pod), podstatus.Obstacle(pod)
	return nil
}

// DeletePod deletes a member's pod with no handshake.
func (c *Cluster) DeletePod(ctx context.Context, name string) error {
	pod := c.pods[name]
	if err := c.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}); err != nil {
		return fmt.Errorf("cannot delete pod %s: %w", name, err)
	}
	c.member(name).Terminating = true
	return nil
}

// ClearStale clears the stale mark from the volumes of a member that has caught up.
func (c *Cluster) ClearStale(ctx context.Context, name string) error {
	for _, claim := range c.stale[name] {
		if err := disruption.ClearStale(ctx, c.Client, claim); err != nil {
			return err
		}
	}
	c.member(name).Stale = false
	return nil
}
