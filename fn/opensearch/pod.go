package opensearch

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/service"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

var (
	httpPort = corev1.ContainerPort{Name: "https", ContainerPort: opensearchpod.HTTPPort}
	ports    = service.Ports{
		Client:   []corev1.ContainerPort{httpPort},
		Internal: []corev1.ContainerPort{{Name: "transport", ContainerPort: opensearchpod.TransportPort}},
	}

	// servingLabels are on the pods behind the cluster's Service: all but
	// dedicated managers, whose heap is not sized for requests.
	servingLabels = map[string]string{"holdfast.dev/serves-clients": "true"}
)

// mountsDir shows the owner's mounts where OpenSearch may read them.
const mountsDir = opensearchpod.ConfigDir + "/mounts"

// shortDNSCache is needed because a new pod has a new address.
const shortDNSCache = " -Dopensearch.networkaddress.cache.ttl=2 -Dopensearch.networkaddress.cache.negative.ttl=1"

// pod runs the official image through the launcher, which an init container
// brings. keystore names the Secret of the secure settings, if there is one.
func pod(c *service.Cluster, p pool, pools []pool, keystore string, b backups) service.Pod {
	file := p.Settings.with(hostAttribute(pools)).with(settings{
		"cluster.name":         c.Name,
		"node.roles":           p.roleNames(),
		"discovery.seed_hosts": []string{c.MembersService()},
	}).file(c)
	data := corev1.VolumeMount{Name: service.DataVolume, MountPath: opensearchpod.DataDir}

	out := service.Pod{
		UserID:             opensearchpod.UserID,
		GracePeriodSeconds: opensearchpod.GracePeriodSeconds,
		FixedUser:          c.Catalog.IsUpstream(b.image),
		MountsDir:          mountsDir,
		SpreadWith:         spreadWith(p, pools),
		Restarts: struct {
			Roles    []string             `json:"roles"`
			Settings settings             `json:"settings,omitempty"`
			Keystore string               `json:"keystore,omitempty"`
			Places   opensearchpod.Places `json:"places,omitzero"`
		}{p.roleNames(), p.Settings, keystore, b.restarts()},
		Files: map[string]string{opensearchpod.SettingsFile: file},
		InitContainers: []corev1.Container{{
			Name:         opensearchpod.InitContainer,
			Image:        c.Catalog.AgentImage,
			Command:      append([]string{"/agent"}, opensearchpod.PrepareArgs()...),
			VolumeMounts: []corev1.VolumeMount{data, {Name: "bin", MountPath: opensearchpod.BinDir}},
		}},
		Container: corev1.Container{
			Command: opensearchpod.LaunchCommand(),
			Env: []corev1.EnvVar{
				service.FieldEnv(opensearchpod.PodNameEnv, "metadata.name"),
				service.FieldEnv(opensearchpod.PodIPEnv, "status.podIP"),
				service.FieldEnv(opensearchpod.PodUIDEnv, "metadata.uid"),
				service.FieldEnv(opensearchpod.HostEnv, "spec.nodeName"),
				{Name: opensearchpod.ConfigDirEnv, Value: opensearchpod.ConfigDir},
				{Name: opensearchpod.HeapEnv, Value: p.members.JavaHeap() + shortDNSCache},
			},
			Ports: ports.All(),
			// The launcher may wait for its orders for days.
			StartupProbe:   &corev1.Probe{ProbeHandler: listening(opensearchpod.HTTPPort), PeriodSeconds: 1, FailureThreshold: 1 << 30},
			ReadinessProbe: &corev1.Probe{ProbeHandler: get(opensearchpod.ReadyPath), PeriodSeconds: 1, TimeoutSeconds: 5, FailureThreshold: 3},
			LivenessProbe:  service.Liveness(get(opensearchpod.LivePath)),
			VolumeMounts: []corev1.VolumeMount{
				data,
				{Name: "logs", MountPath: opensearchpod.LogsDir},
				{Name: "tmp", MountPath: opensearchpod.TempDir},
				{Name: "config", MountPath: opensearchpod.ConfigDir},
				{Name: "bin", MountPath: opensearchpod.BinDir, ReadOnly: true},
				{Name: "settings", MountPath: opensearchpod.SettingsDir, ReadOnly: true},
				{Name: "orders", MountPath: opensearchpod.OrdersDir, ReadOnly: true},
				{Name: "server-tls", MountPath: opensearchpod.ServerTLSDir, ReadOnly: true},
				{Name: "member-tls", MountPath: opensearchpod.MemberTLSDir, ReadOnly: true},
			},
		},
		Volumes: []corev1.Volume{
			service.EmptyDir("logs"),
			service.EmptyDir("tmp"),
			service.EmptyDir("config"),
			service.EmptyDir("bin"),
			service.FilesVolume("settings"),
			service.AnnotationVolume("orders", opensearchpod.OrdersFile, opensearchpod.OrdersAnnotation),
			certificateVolume("server-tls", c.ServerSecret()),
			certificateVolume("member-tls", c.MemberSecret()),
		},
	}
	b.addTo(c, &out)
	if keystore != "" {
		out.Volumes = append(out.Volumes, service.SecretVolume("secure-settings", keystore))
		out.Container.VolumeMounts = append(out.Container.VolumeMounts, corev1.VolumeMount{Name: "secure-settings", MountPath: opensearchpod.SecureSettingsDir, ReadOnly: true})
	}
	if slices.Contains(p.Roles, v1alpha1.RoleData) || !slices.Contains(p.Roles, v1alpha1.RoleClusterManager) {
		out.Labels = servingLabels
	}
	return out
}

func certificateVolume(name, secret string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
		DefaultMode: service.SecretVolume(name, secret).Secret.DefaultMode,
		Sources: []corev1.VolumeProjection{
			{Secret: &corev1.SecretProjection{LocalObjectReference: corev1.LocalObjectReference{Name: secret}}},
			{DownwardAPI: &corev1.DownwardAPIProjection{Items: service.AnnotationFile(opensearchpod.ReloadFile, opensearchpod.ReloadAnnotation)}},
		},
	}}}
}

func get(path string) corev1.ProbeHandler {
	return corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Scheme: corev1.URISchemeHTTPS, Path: path, Port: intstr.FromInt32(opensearchpod.HTTPPort)}}
}

func listening(port int32) corev1.ProbeHandler {
	return corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}}
}
