package service

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
)

// EmptyDir returns a volume that lasts as long as its pod.
func EmptyDir(name string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}
}

// SecretVolume returns a volume whose files only the pod's group can read.
func SecretVolume(name, secret string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret, DefaultMode: new(int32(0o440))}}}
}

// ConfigMapVolume returns a volume that shows a ConfigMap.
func ConfigMapVolume(name, configMap string) corev1.Volume {
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}}
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{ConfigMap: source}}
}

// FieldEnv returns a variable that holds a field of the pod.
func FieldEnv(name, path string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: path}}}
}

// SecretEnv returns a variable that holds a value of a Secret.
func SecretEnv(name, secret, key string) corev1.EnvVar {
	return envVar(v1alpha1.EnvVar{Name: name, ValueFrom: &v1alpha1.EnvSource{SecretKeyRef: &v1alpha1.KeyRef{Name: v1alpha1.ObjectName(secret), Key: key}}})
}

// AnnotationVolume returns a volume whose one file follows an annotation of the pod.
func AnnotationVolume(name, file, annotation string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{DownwardAPI: &corev1.DownwardAPIVolumeSource{Items: AnnotationFile(file, annotation)}}}
}

// AnnotationFile returns the items of such a volume, or of a projection.
func AnnotationFile(file, annotation string) []corev1.DownwardAPIVolumeFile {
	field := &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.annotations['" + annotation + "']"}
	return []corev1.DownwardAPIVolumeFile{{Path: file, FieldRef: field}}
}

// InstallAgent returns the init container that copies the agent into the volume
// "bin", which it mounts at dir.
func (c *Cluster) InstallAgent(dir string) []corev1.Container {
	return []corev1.Container{{
		Name:         "install-agent",
		Image:        c.Catalog.AgentImage,
		Command:      []string{"/agent", "install", dir},
		VolumeMounts: []corev1.VolumeMount{{Name: "bin", MountPath: dir}},
	}}
}

// HTTPGet returns a probe's request, over plain HTTP.
func HTTPGet(port int32, path string) corev1.ProbeHandler {
	return corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(port)}}
}

// Liveness returns a probe that tolerates two minutes of failures. Failover does not
// wait for it, and restarting a busy member costs more than waiting for a hung one.
func Liveness(h corev1.ProbeHandler) *corev1.Probe {
	return &corev1.Probe{ProbeHandler: h, PeriodSeconds: 10, TimeoutSeconds: 10, FailureThreshold: 12}
}

// JavaHeap returns the options that give the heap half of the memory request, up
// to the most that has compressed pointers. Buffers and mapped files need the rest.
func (m *Members) JavaHeap() string {
	const leastMiB, mostMiB = 256, 31 << 10
	return fmt.Sprintf("-Xms%dm -Xmx%[1]dm", min(max(m.Resources.Requests.Memory().Value()>>20/2, leastMiB), mostMiB))
}
