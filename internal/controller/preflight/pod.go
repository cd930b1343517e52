package preflight

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/internal/controller/kube"
)

// newPod returns the pod that the StatefulSet controller would create.
func newPod(set *appsv1.StatefulSet, name string) *corev1.Pod {
	t := set.Spec.Template.DeepCopy()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: set.Namespace, Name: name, GenerateName: set.Name + "-", Annotations: t.Annotations},
		Spec:       t.Spec,
	}
	pod.Labels = kube.Merge(t.Labels, map[string]string{
		appsv1.StatefulSetPodNameLabel:  name,
		appsv1.PodIndexLabel:            strings.TrimPrefix(name, set.Name+"-"),
		appsv1.StatefulSetRevisionLabel: set.Name + "-next",
	})
	if set.UID != "" {
		// A policy may refuse a pod that no controller owns.
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "StatefulSet", Name: set.Name, UID: set.UID, Controller: new(true)}}
	}
	pod.Spec.Hostname, pod.Spec.Subdomain = name, set.Spec.ServiceName
	for _, claim := range set.Spec.VolumeClaimTemplates {
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + name},
		}})
	}
	requestLimits(pod.Spec.InitContainers)
	requestLimits(pod.Spec.Containers)
	return pod
}

// requestLimits makes a limit the request where there is none, as the API server does.
func requestLimits(containers []corev1.Container) {
	for i := range containers {
		r := &containers[i].Resources
		for name, limit := range r.Limits {
			if r.Requests == nil {
				r.Requests = corev1.ResourceList{}
			}
			if _, ok := r.Requests[name]; !ok {
				r.Requests[name] = limit
			}
		}
	}
}

// isOwnVolume reports whether a volume comes from a claim template.
func (r Request) isOwnVolume(v corev1.Volume) bool {
	return slices.ContainsFunc(r.Set.Spec.VolumeClaimTemplates, func(t corev1.PersistentVolumeClaim) bool { return t.Name == v.Name })
}
