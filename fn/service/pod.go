package service

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
)

// A Pod is the engine's part of a member's pod. Security, resources, scheduling
// and the owner's additions are filled in around it.
type Pod struct {
	// UserID is the user and the group of the image.
	UserID int64
	// FixedUser says that the image works for no other user.
	FixedUser bool
	// InitContainers run before Container. One that has no resources gets the member's.
	InitContainers []corev1.Container
	// Container runs the engine. It gets its name and its image here.
	Container corev1.Container
	// Volumes are all the pod's volumes except DataVolume.
	Volumes []corev1.Volume
	// Files go into a ConfigMap that is named after its content. FilesVolume shows them.
	Files map[string]string
	// Labels are added to the service's.
	Labels map[string]string
	// Spread, if set, selects the pods to keep apart, in place of the members.
	Spread map[string]string
	// SpreadWith lists pools whose members are spread over nodes as one group.
	SpreadWith []*Members
	// Unmeshed are the ports that a service mesh must leave alone: the agent's, and those
	// between members.
	Unmeshed []corev1.ContainerPort
	// MountsDir, if set, is a directory in which each of the owner's mounts appears a
	// second time, under its name.
	MountsDir string
	// GracePeriodSeconds is how long a member may take to stop.
	GracePeriodSeconds int64
	// Restarts holds the owner's values, in the engine's own fields, whose
	// change restarts the members.
	Restarts any
}

// admitExtras returns the owner's variables and mounts, but none that would
// shadow the engine's. The schema refuses those that it knows of.
func (c *Cluster) admitExtras(pod Pod) ([]v1alpha1.EnvVar, []v1alpha1.Mount) {
	// Variables are too large to store. A refused one was never accepted, so it is just dropped.
	env := slices.DeleteFunc(slices.Clone(c.spec.Env), func(e v1alpha1.EnvVar) bool {
		taken := slices.ContainsFunc(pod.Container.Env, func(own corev1.EnvVar) bool { return own.Name == e.Name })
		if taken {
			c.Refuse(field.Forbidden(SpecPath.Child("env").Key(e.Name), "Holdfast sets this variable: choose another name"))
		}
		return taken
	})
	mounts := admit(c, SpecPath.Child("mounts"), c.spec.Mounts, func(path *field.Path, want, _ []v1alpha1.Mount) field.ErrorList {
		var errs field.ErrorList
		for _, mount := range want {
			for _, own := range pod.Container.VolumeMounts {
				if a, b := mount.MountPath+"/", own.MountPath+"/"; strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
					errs = append(errs, field.Forbidden(path.Key(mount.Name), "the members use "+own.MountPath+": choose another mountPath, such as /mnt/files"))
				}
			}
		}
		return errs
	})
	return env, mounts
}

func (c *Cluster) podSpec(m *Members, pod Pod, env []v1alpha1.EnvVar, mounts []v1alpha1.Mount, selector map[string]string) corev1.PodSpec {
	main := *pod.Container.DeepCopy()
	main.Name, main.Image = c.Engine, c.Release.Image
	for _, e := range env {
		main.Env = append(main.Env, envVar(e))
	}
	volumes := slices.Clone(pod.Volumes)
	if m.emptyDir != nil {
		data := EmptyDir(DataVolume)
		data.EmptyDir.SizeLimit = m.emptyDir.SizeLimit
		volumes = append(volumes, data)
	}
	for _, mount := range mounts {
		name := "extra-" + mount.Name
		volume := ConfigMapVolume(name, string(mount.ConfigMapName))
		if mount.SecretName != "" {
			volume = SecretVolume(name, string(mount.SecretName))
		}
		volumes = append(volumes, volume)
		main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: mount.MountPath, ReadOnly: true})
		if pod.MountsDir != "" {
			main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: pod.MountsDir + "/" + mount.Name, ReadOnly: true})
		}
	}
	pod.Container, pod.Volumes = main, volumes
	spec := c.restrictedPod(pod, m.Resources)
	c.podIdentityFor(pod).setServiceAccount(&spec)
	schedule(&spec, m.spec.Scheduling, &metav1.LabelSelector{MatchLabels: selector}, pod)
	return spec
}

// restrictedPod passes the restricted Pod Security profile.
func (c *Cluster) restrictedPod(pod Pod, resources corev1.ResourceRequirements) corev1.PodSpec {
	spec := corev1.PodSpec{
		Containers:                    []corev1.Container{restrict(pod.Container, resources)},
		Volumes:                       pod.Volumes,
		TerminationGracePeriodSeconds: &pod.GracePeriodSeconds,
		AutomountServiceAccountToken:  new(false),
		EnableServiceLinks:            new(false),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:        new(true),
			FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
			SeccompProfile:      &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
	c.podIdentityFor(pod).runAs(spec.SecurityContext, pod.UserID)
	for _, init := range pod.InitContainers {
		spec.InitContainers = append(spec.InitContainers, restrict(init, ownOr(init.Resources, resources)))
	}
	for _, name := range c.Catalog.ImagePullSecrets {
		spec.ImagePullSecrets = append(spec.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	return spec
}

// ownOr gives an init container the member's resources, unless it has its own. That
// reserves nothing more, and satisfies a ResourceQuota and the Guaranteed class.
func ownOr(own, member corev1.ResourceRequirements) corev1.ResourceRequirements {
	if len(own.Requests) > 0 {
		return own
	}
	return member
}

// restrict applies the restricted profile to a container, and sets its resources.
func restrict(container corev1.Container, resources corev1.ResourceRequirements) corev1.Container {
	container.Resources = resources
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	container.SecurityContext = &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	return container
}

func envVar(e v1alpha1.EnvVar) corev1.EnvVar {
	out := corev1.EnvVar{Name: e.Name, Value: e.Value}
	if e.ValueFrom == nil {
		return out
	}
	out.ValueFrom = &corev1.EnvVarSource{}
	if ref := e.ValueFrom.SecretKeyRef; ref != nil {
		out.ValueFrom.SecretKeyRef = &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: string(ref.Name)}, Key: ref.Key}
	}
	if ref := e.ValueFrom.ConfigMapKeyRef; ref != nil {
		out.ValueFrom.ConfigMapKeyRef = &corev1.ConfigMapKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: string(ref.Name)}, Key: ref.Key}
	}
	return out
}
