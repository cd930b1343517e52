package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup/backupspec"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/podstatus"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// annotationDrillFor, on a drill's pod, is when that drill began.
const annotationDrillFor = "holdfast.dev/drill-for"

// drillName is that of the pod, and of the Secret with its orders.
func drillName(c *topology.Cluster) string { return c.Key.Name + backupspec.DrillSuffix }

func (s *Snapshot) observeDrill(ctx context.Context, c *topology.Cluster) error {
	pod, err := c.OwnPod(ctx, drillName(c))
	if pod == nil {
		return err
	}
	d := &DrillPod{
		UID: string(pod.UID), Terminating: meta.WasDeleted(pod), Started: podstatus.Started(pod), Ended: podstatus.Ended(pod),
		Obstacle: cmp.Or(podstatus.Obstacle(pod), podstatus.Unschedulable(pod)),
	}
	d.For, _ = time.Parse(time.RFC3339, pod.Annotations[annotationDrillFor])
	d.Result.Error = "its pod ended early: " + cmp.Or(pod.Status.Message, "an init container failed")
	for _, container := range pod.Status.ContainerStatuses {
		if t := container.State.Terminated; t != nil && container.Name == pod.Spec.Containers[0].Name {
			// An injected sidecar may keep the pod itself from ending.
			d.Ended, d.Took, d.Result = true, t.FinishedAt.Sub(t.StartedAt.Time), drillResult(t)
		}
	}
	s.DrillPod = d
	return nil
}

// drillResult takes only the agent's word as a success. Any other message is the tail of a log, and may hold data.
func drillResult(t *corev1.ContainerStateTerminated) (r wire.DrillResult) {
	told := json.Unmarshal([]byte(t.Message), &r) == nil
	if succeeded := t.ExitCode == 0 && r.Backup != ""; told && (succeeded || r.Error != "") {
		return r
	}
	return wire.DrillResult{Error: fmt.Sprintf("its container ended with the code %d (%s)", t.ExitCode, t.Reason)}
}

// launchDrill makes the pod and its Secret. It ends in a conflict, so that the next pass sees the pod.
func (s Snapshot) launchDrill(ctx context.Context, c *topology.Cluster) error {
	b, name := s.backups().Current(), drillName(c)
	from, err := s.secrets.LocateForReading(ctx, c.Live, c.Key.Namespace, s.Want.Backups.Backup.Destination)
	if err != nil {
		return c.Save(ctx, s.backups().EndDrill("", 0, err.Error()).Record)
	}
	set, err := c.NativeSet(ctx, s.Spec.StatefulSets[0].Name)
	if err != nil {
		return err
	}
	pod := drillPod(set, name, b.Drills.Running.Started)
	orders, _ := json.Marshal(wire.Drill{From: from, History: b.History}) // Plain data.
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: name}, Data: map[string][]byte{wire.DrillFile: orders}}
	// Both go with the topology, if that goes first.
	pod.OwnerReferences = []metav1.OwnerReference{c.AsOwner()}
	secret.OwnerReferences = pod.OwnerReferences

	if known, err := kube.Find[corev1.Pod](ctx, c.Live, client.ObjectKeyFromObject(pod)); err != nil || known != nil && c.Owns(known) {
		return cmp.Or(err, error(errCacheBehind))
	}
	err = c.DeleteOwn(ctx, &corev1.Secret{}, name)
	if err == nil {
		err = c.CreateOwn(ctx, secret)
	}
	if err == nil {
		err = c.CreateOwn(ctx, pod)
	}
	// A quota, a policy or another's object would be in the way at every try.
	if _, rejected := kube.Rejection(err); rejected || kerrors.IsAlreadyExists(err) {
		return errors.Join(c.Save(ctx, s.backups().EndDrill("", 0, "its pod cannot be created: "+err.Error()).Record), c.DeleteOwn(ctx, &corev1.Secret{}, name))
	}
	return cmp.Or(err, error(errCacheBehind))
}

var errCacheBehind = kerrors.NewConflict(corev1.Resource("pods"), "drill", errors.New("the cache is behind"))

func (s Snapshot) deleteDrillPod(ctx context.Context, c *topology.Cluster) error {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: c.Key.Namespace, Name: drillName(c)}}
	if err := cmp.Or(c.DeleteOwn(ctx, &corev1.Secret{}, pod.Name), c.DiscardEphemeralVolume(ctx, pod.Name, types.UID(s.DrillPod.UID))); err != nil {
		return err
	}
	return cmp.Or(c.Client.Delete(ctx, pod, client.Preconditions{UID: new(types.UID(s.DrillPod.UID))}), error(errCacheBehind))
}

// drillPod is a member's pod that can reach no member's volume, and can only read a volume with backups.
func drillPod(set *appsv1.StatefulSet, name string, began time.Time) *corev1.Pod {
	t := set.Spec.Template
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: set.Namespace, Name: name}, Spec: t.Spec}
	engine := t.Labels[wellknown.LabelName]
	// Under another name, it is in no Service, budget or StatefulSet of the members'.
	pod.Labels = kube.Merge(t.Labels, map[string]string{wellknown.LabelName: engine + backupspec.DrillSuffix})
	delete(pod.Labels, wellknown.LabelStatefulSet)
	pod.Annotations = kube.Merge(t.Annotations, map[string]string{annotationDrillFor: began.UTC().Format(time.RFC3339)})

	spec := &pod.Spec
	spec.RestartPolicy, spec.TopologySpreadConstraints = corev1.RestartPolicyNever, nil
	spec.Containers = slices.DeleteFunc(spec.Containers, func(c corev1.Container) bool { return c.Name != engine })
	main := &spec.Containers[0]
	main.Command, main.Ports, main.ReadinessProbe, main.LivenessProbe = append(main.Command, wire.DrillFlag), nil, nil, nil
	main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: "drill", MountPath: wire.DrillDir, ReadOnly: true})

	spec.Affinity = &corev1.Affinity{NodeAffinity: cmp.Or(spec.Affinity, &corev1.Affinity{}).NodeAffinity}
	for _, v := range spec.Volumes {
		if v.PersistentVolumeClaim == nil {
			continue
		}
		v.PersistentVolumeClaim.ReadOnly = true
		// A volume that only one node can mount is on a member's.
		spec.Affinity.PodAffinity = &corev1.PodAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
			{Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{LabelSelector: set.Spec.Selector, TopologyKey: corev1.LabelHostname}},
		}}
	}
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: "drill", VolumeSource: corev1.VolumeSource{
		Secret: &corev1.SecretVolumeSource{SecretName: name, DefaultMode: new(int32(0o440))},
	}})
	for _, claim := range set.Spec.VolumeClaimTemplates {
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{
			Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: claim.Spec}},
		}})
	}
	return pod
}
