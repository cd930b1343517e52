package preflight

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/podstatus"
)

// noProgram is in no image, so nothing of an image runs.
const noProgram = "/holdfast-only-pulls-this-image"

// PullPodName is the name of the provider's PullPod for a set.
func PullPodName(set string) string { return set + "-pull" }

// PullPod returns a pod that pulls the images which set needs and the running
// template does not prove, or nil if there are none. Only a kubelet can tell,
// for it has the node's credentials, mirrors, network and architecture.
func PullPod(set *appsv1.StatefulSet, running corev1.PodSpec) *corev1.Pod {
	t := set.Spec.Template.DeepCopy()
	var proven []string
	if slices.Equal(running.ImagePullSecrets, t.Spec.ImagePullSecrets) {
		for _, c := range slices.Concat(running.InitContainers, running.Containers) {
			proven = append(proven, c.Image)
		}
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: set.Namespace, Name: PullPodName(set.Name), Labels: unselected(set)},
		Spec: corev1.PodSpec{
			RestartPolicy:                 corev1.RestartPolicyNever,
			TerminationGracePeriodSeconds: new(int64(0)),
			AutomountServiceAccountToken:  new(false),
			EnableServiceLinks:            new(false),
			ServiceAccountName:            t.Spec.ServiceAccountName,
			ImagePullSecrets:              t.Spec.ImagePullSecrets,
			SecurityContext:               t.Spec.SecurityContext,
			Tolerations:                   t.Spec.Tolerations,
			NodeSelector:                  t.Spec.NodeSelector,
		},
	}
	if a := ptr.Deref(t.Spec.Affinity, corev1.Affinity{}).NodeAffinity; a != nil {
		pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: a}
	}
	for _, c := range slices.Concat(t.Spec.InitContainers, t.Spec.Containers) {
		if !slices.Contains(proven, c.Image) {
			proven = append(proven, c.Image)
			pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{
				Name: c.Name, Image: c.Image, ImagePullPolicy: c.ImagePullPolicy, Command: []string{noProgram},
				SecurityContext: c.SecurityContext, Resources: c.Resources,
			})
		}
	}
	if len(pod.Spec.Containers) == 0 {
		return nil
	}
	return pod
}

// unselected returns the template's labels, which a policy may ask for, without
// those that would make a pod a member.
func unselected(set *appsv1.StatefulSet) map[string]string {
	out := kube.Merge(set.Spec.Template.Labels)
	maps.DeleteFunc(out, func(key, _ string) bool {
		_, matched := set.Spec.Selector.MatchLabels[key]
		required := slices.ContainsFunc(set.Spec.Selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool { return r.Key == key })
		return matched || required || key == wellknown.LabelStatefulSet
	})
	return out
}

// StartPull creates a PullPod, on the given node if there is one, and updates pod.
// If the API server takes no such pod, as under a full quota, it says why.
func StartPull(ctx context.Context, c client.Writer, pod *corev1.Pod, node string) (refused string, err error) {
	if node != "" {
		pod.Spec.NodeName, pod.Spec.NodeSelector, pod.Spec.Affinity = node, nil, nil
	}
	small := pod.DeepCopy()
	least := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("32Mi")}
	for i := range small.Spec.Containers {
		small.Spec.Containers[i].Resources = corev1.ResourceRequirements{Requests: least, Limits: least}
	}
	// A LimitRange that refuses the small one takes the members' own size.
	for _, attempt := range []*corev1.Pod{small, pod.DeepCopy()} {
		err = c.Create(ctx, attempt)
		if err == nil {
			*pod = *attempt
			return "", nil
		}
		why, isRefusal := refusal(err)
		if !isRefusal {
			return "", fmt.Errorf("cannot create pod %s: %w", pod.Name, err)
		}
		refused = why
	}
	return refused, nil
}

// pullPatience is how long a PullPod may go without a verdict.
const pullPatience = 10 * time.Minute

// NotTried says why a PullPod shows nothing about its images, if that is so.
func NotTried(pod *corev1.Pod, now time.Time) string {
	failures, done := Pulled(pod)
	switch {
	case pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "":
		return fmt.Sprintf("node %s did not take pod %s (%s: %s)", pod.Spec.NodeName, pod.Name, pod.Status.Reason, pod.Status.Message)
	case done, len(failures) > 0, now.Sub(pod.CreationTimestamp.Time) < pullPatience:
		return ""
	}
	return fmt.Sprintf("pod %s has not finished in %s (see its events)", pod.Name, pullPatience)
}

// Pulled reads a PullPod. It returns a clause for each image that cannot be
// pulled, and whether the kubelet has nothing left to pull.
func Pulled(pod *corev1.Pod) (failures []string, done bool) {
	if pod.Status.Phase != "" && pod.Status.Phase != corev1.PodPending {
		return nil, true
	}
	done = len(pod.Status.ContainerStatuses) > 0
	for _, s := range pod.Status.ContainerStatuses {
		if why := podstatus.PullFailure(s); why != "" {
			failures = append(failures, why)
		}
		// A container is configured and created after its image has arrived.
		if w := s.State.Waiting; w != nil && !slices.Contains([]string{"CreateContainerConfigError", "CreateContainerError", "RunContainerError"}, w.Reason) {
			done = false
		}
	}
	return failures, done
}
