package topology

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/preflight"
)

const (
	// labelLeftBehind, on the volume of a member that was replaced, has its namespace.
	labelLeftBehind = "holdfast.dev/left-behind"
	// annotationRetainedBy names the topology that changed that volume's policy from Delete.
	annotationRetainedBy = "holdfast.dev/retained-by"
)

// handleLostMembers adds to a verdict what becomes of the members whose nodes are
// down, and returns the step that replaces one.
func (c *Cluster) handleLostMembers(ctx context.Context, v *Verdict) *Step {
	var step *Step
	var found condition.Findings
	for _, m := range c.Members {
		if m.Lost == nil {
			continue
		}
		o := c.planForLoss(m, v.Needed)
		switch {
		case c.abandoned(m) && o.expendable && !c.Spec.Paused:
			o.remedy, step = "Its volume claim has been deleted, so it is rebuilt on another node.", c.replacement(m)
		case o.replace:
			o.remedy = "It is being rebuilt on another node."
			if why := c.noSpareNode(ctx, m); why != "" {
				o.remedy = fmt.Sprintf("It is rebuilt once a node is spare, but %s. Add a node. To let the member share a node with another, delete its volume claim and its pod.", why)
			} else {
				step = c.replacement(m)
			}
		}
		v.Recheck = sooner(v.Recheck, o.recheck)
		found.Addf(wellknown.ReasonNodeLost, "%s %s", describeLoss(m), o.remedy)
	}
	// The node is the cause of whatever else the engine says of the member.
	v.Risks = slices.Concat(found, v.Risks)
	return step
}

// abandoned reports whether a member's pod and claims have been deleted, and only
// wait for its node to say that they have stopped. Its successor shares nothing with it.
func (c *Cluster) abandoned(m Member) bool {
	claims := c.claims[m.Name]
	return m.Terminating && len(claims) > 0 && !slices.ContainsFunc(claims, func(claim *corev1.PersistentVolumeClaim) bool { return !meta.WasDeleted(claim) })
}

func (c *Cluster) noSpareNode(ctx context.Context, m Member) string {
	mr, set := &v1alpha1.StatefulSet{}, &appsv1.StatefulSet{}
	if err := errors.Join(c.Client.Get(ctx, c.key(m.Set), set), c.cached(ctx, m.Set, mr)); err != nil {
		return "its StatefulSet cannot be read"
	}
	report := preflight.Checker{Client: c.Client, Live: c.Live}.Check(ctx, preflight.Request{
		// No claim has this name, so no volume ties the pod.
		Set: set, Name: m.Set + "-spare", Down: []*corev1.Pod{c.pods[m.Name]}, Now: true, Crowded: c.crowded(m),
		Skip: append([]v1alpha1.PreflightCheck{v1alpha1.CheckAdmission, v1alpha1.CheckReferences}, mr.Spec.ForProvider.SkipChecks...),
	})
	return strings.Replace(report.Causes(), m.Set+"-spare", "it", 1)
}

func (c *Cluster) replacement(m Member) *Step {
	event := fmt.Sprintf("%s It is rebuilt on another node.", describeLoss(m))
	for _, claim := range c.claims[m.Name] {
		if claim.Spec.VolumeName != "" {
			event += fmt.Sprintf(" Its PersistentVolume %s is kept: delete it when it is no longer wanted.", claim.Spec.VolumeName)
		}
	}
	return &Step{Name: "ReplaceMember", Event: event, Warning: true, Do: func(ctx context.Context) error { return c.replace(ctx, m) }}
}

// replace gives a member a new pod with new volumes. It needs no record, since the
// node may return after any write. Until the claims are deleted, the member then
// restarts with its data. After that, it restarts empty and is rebuilt.
func (c *Cluster) replace(ctx context.Context, m Member) error {
	if err := c.confirmLoss(ctx, m); err != nil {
		return err
	}
	for _, claim := range c.claims[m.Name] {
		if err := c.retain(ctx, claim); err != nil {
			return err
		}
	}
	// A pod with no node goes at once, and its successor would take the same claims.
	if !m.Terminating && !m.Lost.Tied {
		if err := c.DeletePod(ctx, m.Name); err != nil {
			return err
		}
	}
	for _, claim := range c.claims[m.Name] {
		if err := c.Client.Delete(ctx, claim, client.Preconditions{UID: &claim.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("cannot delete claim %s: %w", claim.Name, err)
		}
	}
	return c.removePod(ctx, m.Name)
}

func (c *Cluster) confirmLoss(ctx context.Context, m Member) error {
	if m.Lost.Node != "" {
		node, err := kube.Find[corev1.Node](ctx, c.Live, client.ObjectKey{Name: m.Lost.Node})
		if err != nil {
			return err
		}
		if node != nil && !m.Lost.Tied && downSince(node).IsZero() {
			return kerrors.NewConflict(corev1.Resource("nodes"), node.Name, errors.New("the node is back"))
		}
	}
	return c.Confirm(ctx)
}

// removePod does not wait for the node. If the node is only cut off, the process
// runs on, with a volume that no member uses any more.
func (c *Cluster) removePod(ctx context.Context, name string) error {
	pod := c.pods[name]
	if err := c.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}, client.GracePeriodSeconds(0)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("cannot remove pod %s: %w", name, err)
	}
	m := c.member(name)
	*m = Member{Name: m.Name, Set: m.Set, Leaving: m.Leaving}
	delete(c.pods, name)
	return nil
}

// retain keeps a volume from going with its claim. A former primary can hold writes
// whose loss a person has accepted, and nobody can look while its node is down.
func (c *Cluster) retain(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	volume, err := c.volumeOf(ctx, claim)
	if volume == nil {
		return err
	}
	return kube.Edit(ctx, c.Client, volume, func(v *corev1.PersistentVolume) {
		meta.AddLabels(v, map[string]string{labelLeftBehind: c.Key.Namespace})
		if v.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete {
			v.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRetain
			meta.AddAnnotations(v, map[string]string{annotationRetainedBy: c.owner.Kind + "/" + c.owner.Name})
		}
	})
}

// releaseLeftBehind lets the volumes that retain kept go with the rest of the data.
func (c *Cluster) releaseLeftBehind(ctx context.Context) error {
	volumes := &corev1.PersistentVolumeList{}
	if err := c.Live.List(ctx, volumes, client.MatchingLabels{labelLeftBehind: c.Key.Namespace}); err != nil {
		return fmt.Errorf("cannot list the volumes of replaced members: %w", err)
	}
	var errs []error
	for i := range volumes.Items {
		if v := &volumes.Items[i]; v.Annotations[annotationRetainedBy] == c.owner.Kind+"/"+c.owner.Name {
			errs = append(errs, kube.Edit(ctx, c.Client, v, func(v *corev1.PersistentVolume) {
				v.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
			}))
		}
	}
	return errors.Join(errs...)
}
