package logstash

import (
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

var apiPort = corev1.ContainerPort{Name: "api", ContainerPort: logstashpod.APIPort}

// restarts are the owner's values that Logstash reads only as it starts.
type restarts struct {
	Settings map[string]any            `json:"settings,omitempty"`
	Secrets  []v1alpha1.LogstashSecret `json:"secrets,omitempty"`
	Output   output                    `json:"output,omitzero"`
	// Volumes are mount paths, by name.
	Volumes map[string]string `json:"volumes,omitempty"`
}

// pod runs the stock image under the agent, which an init container brings. It has
// nothing of the pipelines or their ports, so that those restart nothing.
func pod(c *service.Cluster, members *service.Members, spec v1alpha1.LogstashSpec, vs volumes, to output) service.Pod {
	own := restarts{Output: to, Secrets: spec.Secrets, Volumes: map[string]string{}}
	own.Settings = c.AdmitSettings(service.SpecPath.Child("config"), spec.Config, service.SettingRules{Name: checkSetting})
	settings, err := json.Marshal(own.Settings)
	c.Fail(err)

	out := service.Pod{
		UserID:             logstashpod.UserID,
		GracePeriodSeconds: logstashpod.GracePeriodSeconds,
		Unmeshed:           []corev1.ContainerPort{{ContainerPort: logstashpod.AgentPort}},
		Files:              map[string]string{logstashpod.SettingsFile: string(settings)},
		InitContainers:     c.InstallAgent(logstashpod.BinDir),
		Container: corev1.Container{
			Command: []string{logstashpod.BinDir + "/agent", "logstash"},
			Env: []corev1.EnvVar{
				{Name: logstashpod.HeapEnv, Value: members.JavaHeap()},
				{Name: logstashpod.SecretNamesEnv, Value: secretNames(spec.Env)},
			},
			Ports:          []corev1.ContainerPort{apiPort},
			ReadinessProbe: &corev1.Probe{ProbeHandler: service.HTTPGet(logstashpod.ProbePort, logstashpod.ReadyPath), PeriodSeconds: 1, TimeoutSeconds: 3, FailureThreshold: 2},
			LivenessProbe:  service.Liveness(service.HTTPGet(logstashpod.ProbePort, logstashpod.LivePath)),
			VolumeMounts:   []corev1.VolumeMount{{Name: service.DataVolume, MountPath: logstashpod.DataDir}},
		},
	}
	mount := func(dir string, v corev1.Volume) {
		out.Volumes = append(out.Volumes, v)
		out.Container.VolumeMounts = append(out.Container.VolumeMounts, corev1.VolumeMount{Name: v.Name, MountPath: dir, ReadOnly: v.EmptyDir == nil || dir == logstashpod.BinDir})
	}
	mount(logstashpod.TempDir, service.EmptyDir("tmp"))
	mount(logstashpod.RunDir, service.EmptyDir("run"))
	mount(logstashpod.BinDir, service.EmptyDir("bin"))
	mount(logstashpod.SettingsDir, service.FilesVolume("settings"))
	mount(logstashpod.PipelinesDir, service.SecretVolume("pipelines", c.ObjectName(pipelinesPart)))
	mount(logstashpod.OrdersDir, service.AnnotationVolume("orders", logstashpod.DrainFile, logstashpod.DrainAnnotation))
	mount(logstashpod.AccountDir, service.SecretVolume("account", c.ObjectName()))
	mount(logstashpod.ServerTLSDir, service.SecretVolume("server-tls", c.ServerSecret()))
	mount(logstashpod.MemberTLSDir, service.SecretVolume("member-tls", c.MemberSecret()))
	for i, s := range spec.Secrets {
		mount(fmt.Sprintf("%s/%02d", logstashpod.VariablesDir, i), service.SecretVolume(fmt.Sprintf("variables-%d", i), string(s.Name)))
	}
	if spec.OpenSearchRef != nil {
		mount(logstashpod.OpenSearchDir, service.SecretVolume("opensearch", own.Output.secret))
		out.Container.Env = append(out.Container.Env,
			corev1.EnvVar{Name: logstashpod.OpenSearchURLEnv, Value: own.Output.URL},
			corev1.EnvVar{Name: logstashpod.OpenSearchUsernameEnv, Value: own.Output.username},
			corev1.EnvVar{Name: logstashpod.OpenSearchCAFileEnv, Value: logstashpod.OpenSearchDir + "/" + wellknown.KeyCA})
	}
	for _, v := range vs {
		own.Volumes[v.Name] = v.MountPath
		out.Container.VolumeMounts = append(out.Container.VolumeMounts, corev1.VolumeMount{Name: volumeName(v), MountPath: v.MountPath})
	}
	out.Restarts = own
	return out
}

func secretNames(env []v1alpha1.EnvVar) string {
	var names []string
	for _, e := range env {
		if e.ValueFrom != nil && e.ValueFrom.SecretKeyRef != nil {
			names = append(names, e.Name)
		}
	}
	return strings.Join(names, ",")
}
