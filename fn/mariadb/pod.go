package mariadb

import (
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/fn/service"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

var ports = service.Ports{
	Client:   []corev1.ContainerPort{{Name: "mysql", ContainerPort: mariadbpod.SQLPort}},
	Internal: []corev1.ContainerPort{{Name: "replication", ContainerPort: mariadbpod.ReplicationPort}, {Name: "agent", ContainerPort: mariadbpod.AgentPort}},
	Metrics:  []corev1.ContainerPort{{Name: "metrics", ContainerPort: mariadbpod.MetricsPort}},
}

// restarts are the owner's values whose change restarts the members.
type restarts struct {
	options
	Claims map[string]string `json:"claims,omitempty"`
}

// pod runs the stock image under the agent, which an init container brings.
func pod(c *service.Cluster, members *service.Members, own options, backups service.Backups) service.Pod {
	return service.Pod{
		UserID:             mariadbpod.UserID,
		GracePeriodSeconds: mariadbpod.GracePeriodSeconds,
		Unmeshed:           ports.Internal,
		Restarts:           restarts{own, backups.Claims},
		Files:              map[string]string{mariadbpod.ConfigFile: own.file(members.Resources.Requests.Memory().Value())},
		InitContainers:     c.InstallAgent(mariadbpod.BinDir),
		Container: corev1.Container{
			Command:        []string{mariadbpod.BinDir + "/agent", "run"},
			Env:            []corev1.EnvVar{service.FieldEnv(mariadbpod.PodNameEnv, "metadata.name")},
			Ports:          ports.All(),
			ReadinessProbe: &corev1.Probe{ProbeHandler: service.HTTPGet(mariadbpod.MetricsPort, mariadbpod.ReadyPath), PeriodSeconds: 1, TimeoutSeconds: 3, FailureThreshold: 3},
			LivenessProbe:  service.Liveness(service.HTTPGet(mariadbpod.MetricsPort, mariadbpod.LivePath)),
			VolumeMounts: append([]corev1.VolumeMount{
				{Name: service.DataVolume, MountPath: mariadbpod.VolumeDir},
				{Name: "run", MountPath: mariadbpod.RunDir},
				{Name: "tmp", MountPath: mariadbpod.TempDir},
				{Name: "bin", MountPath: mariadbpod.BinDir, ReadOnly: true},
				{Name: "bin", MountPath: "/etc/passwd", SubPath: mariadbpod.PasswdFile, ReadOnly: true},
				{Name: "config", MountPath: mariadbpod.ConfigDir, ReadOnly: true},
				{Name: "server-tls", MountPath: mariadbpod.ServerTLSDir, ReadOnly: true},
				{Name: "member-tls", MountPath: mariadbpod.MemberTLSDir, ReadOnly: true},
			}, backups.Mounts...),
		},
		Volumes: append([]corev1.Volume{
			service.EmptyDir("run"),
			service.EmptyDir("tmp"),
			service.EmptyDir("bin"),
			service.FilesVolume("config"),
			service.SecretVolume("server-tls", c.ServerSecret()),
			service.SecretVolume("member-tls", c.MemberSecret()),
		}, backups.Volumes...),
	}
}
