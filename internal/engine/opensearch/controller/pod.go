package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/topology"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// observePod reads a pod, its Kubernetes node and its claim from the cache.
func observePod(ctx context.Context, c *topology.Cluster, pod *corev1.Pod, zoneLabel string) (Pod, error) {
	p := readPod(pod, c.Now)
	if pod.Spec.NodeName != "" {
		node := &corev1.Node{}
		err := c.Client.Get(ctx, client.ObjectKey{Name: pod.Spec.NodeName}, node)
		if client.IgnoreNotFound(err) != nil {
			return p, fmt.Errorf("cannot read node %s: %w", pod.Spec.NodeName, err)
		}
		p.Scheduled, p.Zone = err == nil, node.Labels[zoneLabel]
	}
	if source := dataVolume(pod).PersistentVolumeClaim; source != nil {
		claim := &corev1.PersistentVolumeClaim{}
		err := c.Client.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: source.ClaimName}, claim)
		if client.IgnoreNotFound(err) != nil {
			return p, fmt.Errorf("cannot read claim %s: %w", source.ClaimName, err)
		}
		startsEmpty := claim.Spec.DataSource == nil && claim.Spec.DataSourceRef == nil
		p.Unbound = err == nil && claim.Spec.VolumeName == "" && startsEmpty
	}
	return p, nil
}

func readPod(pod *corev1.Pod, now time.Time) Pod {
	p := Pod{Since: pod.CreationTimestamp.Time, Image: engineContainer(pod).Image, Ephemeral: dataVolume(pod).EmptyDir != nil}
	if text, given := pod.Annotations[opensearchpod.OrdersAnnotation]; given {
		p.Orders = &opensearchpod.Orders{}
		// Whatever it holds, the node may have started on it.
		_ = json.Unmarshal([]byte(text), p.Orders)
	}
	if end := status(pod.Status.InitContainerStatuses, opensearchpod.InitContainer).State.Terminated; end != nil && end.ExitCode == 0 {
		p.Report = &opensearchpod.Report{}
		if json.Unmarshal([]byte(end.Message), p.Report) != nil {
			p.Report.HasData = true
		}
	}
	for _, env := range engineContainer(pod).Env {
		if env.Name == opensearchpod.PlacesEnv {
			_ = json.Unmarshal([]byte(env.Value), &p.Places) // The launcher stops on any other value.
		}
	}
	p.Ready = topology.PodReady(pod)

	s := status(pod.Status.ContainerStatuses, opensearchpod.Engine)
	end := cmp.Or(s.State.Terminated, s.LastTerminationState.Terminated)
	p.Ran = s.State.Running != nil || end != nil
	if s.State.Running != nil {
		p.Since = s.State.Running.StartedAt.Time
		if run := p.Since.UTC().Format(time.RFC3339); ptr.Deref(s.Started, false) && pod.Annotations[opensearchpod.ReloadAnnotation] != run {
			p.Reload = run
		}
	}
	hasRunLong := s.State.Running != nil && now.Sub(p.Since) >= startPatience
	recovered := p.Ready || hasRunLong
	if end != nil && pod.DeletionTimestamp == nil && !recovered {
		p.Failure = failure(end)
	}
	return p
}

// failure says why a container ended, from the engine's own message or else from Kubernetes.
func failure(end *corev1.ContainerStateTerminated) string {
	const stopped, longest = 143, 400
	switch {
	case end.Reason == "OOMKilled":
		return "it ran out of memory"
	case end.ExitCode == 0, end.ExitCode == stopped, end.Reason == "Unknown", end.Reason == "ContainerStatusUnknown":
		// It was asked to stop, or its Kubernetes node restarted.
		return ""
	case end.ExitCode > 128:
		return fmt.Sprintf("it was killed (exit code %d)", end.ExitCode)
	}
	// The message may be the tail of the log, with a stack trace.
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(end.Message), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || line[0] == '\t' || line[0] == ' '
	})
	if len(lines) == 0 {
		return fmt.Sprintf("it exited with code %d (see its log)", end.ExitCode)
	}
	line := strings.Join(lines, "; ")
	if i := slices.IndexFunc(lines, func(l string) bool { return strings.Contains(l, "Exception") || strings.Contains(l, "Error") }); i >= 0 {
		line = lines[i]
	}
	text := []rune(line)
	return string(text[:min(len(text), longest)])
}

func status(all []corev1.ContainerStatus, name string) corev1.ContainerStatus {
	if i := slices.IndexFunc(all, func(s corev1.ContainerStatus) bool { return s.Name == name }); i >= 0 {
		return all[i]
	}
	return corev1.ContainerStatus{}
}

func engineContainer(pod *corev1.Pod) corev1.Container {
	if i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == opensearchpod.Engine }); i >= 0 {
		return pod.Spec.Containers[i]
	}
	return corev1.Container{}
}

func dataVolume(pod *corev1.Pod) corev1.Volume {
	for _, mount := range engineContainer(pod).VolumeMounts {
		i := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		if mount.MountPath == opensearchpod.DataDir && i >= 0 {
			return pod.Spec.Volumes[i]
		}
	}
	return corev1.Volume{}
}
