package service

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// Replicated is the accepted spec of a database with one primary and its replicas.
type Replicated struct {
	Members *Members
	// Parameters go to the topology.
	Parameters managed.ReplicationParameters
	// TLSRequired says that clients must use it.
	TLSRequired bool

	spec v1alpha1.ReplicationSpec
}

// ResolveReplicated accepts or refuses the fields that such databases share.
func (c *Cluster) ResolveReplicated(spec v1alpha1.ReplicationSpec, member v1alpha1.MemberSpec) Replicated {
	return Replicated{
		spec: spec, TLSRequired: ptr.Deref(spec.TLS.Required, true),
		// 3 is the schema's default, for a composite that no API server has seen.
		Members: c.ResolvePool(Pool{Path: SpecPath, Replicas: cmp.Or(spec.Replicas, 3), Spec: member, LeastMemory: resource.MustParse("256Mi"), MovesWith: 3}),
		Parameters: managed.ReplicationParameters{
			MemberSecretName: c.MemberSecret(), PrimaryService: c.RoleService(""), ReadService: c.RoleService("read"),
			Durability: cmp.Or(spec.Durability, managed.DurabilityStrict), ManualFailover: !ptr.Deref(spec.Failover.Automatic, true),
		},
	}
}

// Describe returns the description of such a database, less its topology, accounts and status.
func (r Replicated) Describe(c *Cluster, pod Pod, ports Ports, replacement v1alpha1.ReplacementSpec, monitoring *v1alpha1.Monitoring) Description {
	d := Description{
		StatefulSets: []StatefulSet{{Members: r.Members, Pod: pod}},
		Replacement:  &replacement,
		Certificates: &Certificates{
			TLS:      r.spec.TLS,
			Services: []string{r.Parameters.PrimaryService.Name, r.Parameters.ReadService.Name},
			Others:   []managed.Certificate{c.MemberCertificate(wellknown.MemberName)},
		},
		Ports: ports,
	}
	if monitoring.On() {
		d.Monitor = &Monitor{Spec: *monitoring, Port: ports.Metrics[0]}
	}
	if r.spec.Replicas == 2 && r.Parameters.Durability == managed.DurabilityStrict {
		d.Weakness = "It has two members, so writes wait while the node of either is down."
	}
	return d
}

// A MemberLayout is what differs between the pods of such databases.
type MemberLayout struct {
	// Command is the agent's.
	Command           string
	VolumeDir, RunDir string
	Ports             Ports
}

// MemberPod returns a pod that runs the stock image under the agent, which an init container
// brings. The engine adds its user, its files and what restarts it.
func (c *Cluster) MemberPod(l MemberLayout, backups Backups) Pod {
	probed := l.Ports.Metrics[0].ContainerPort
	return Pod{
		GracePeriodSeconds: wellknown.GracePeriodSeconds,
		Unmeshed:           l.Ports.Internal,
		InitContainers:     c.InstallAgent(wellknown.BinDir),
		Container: corev1.Container{
			Command:        []string{wellknown.BinDir + "/agent", l.Command},
			Env:            []corev1.EnvVar{FieldEnv(wellknown.PodNameEnv, "metadata.name")},
			Ports:          l.Ports.All(),
			ReadinessProbe: &corev1.Probe{ProbeHandler: HTTPGet(probed, wellknown.ReadyPath), PeriodSeconds: 1, TimeoutSeconds: 3, FailureThreshold: 3},
			LivenessProbe:  Liveness(HTTPGet(probed, wellknown.LivePath)),
			VolumeMounts: append([]corev1.VolumeMount{
				{Name: DataVolume, MountPath: l.VolumeDir},
				{Name: "run", MountPath: l.RunDir},
				{Name: "tmp", MountPath: "/tmp"},
				{Name: "bin", MountPath: wellknown.BinDir, ReadOnly: true},
				{Name: "bin", MountPath: "/etc/passwd", SubPath: wellknown.PasswdFile, ReadOnly: true},
				{Name: "config", MountPath: wellknown.ConfigDir, ReadOnly: true},
				{Name: "server-tls", MountPath: wellknown.ServerTLSDir, ReadOnly: true},
				{Name: "member-tls", MountPath: wellknown.MemberTLSDir, ReadOnly: true},
			}, backups.Mounts...),
		},
		Volumes: append([]corev1.Volume{
			EmptyDir("run"),
			EmptyDir("tmp"),
			EmptyDir("bin"),
			FilesVolume("config"),
			SecretVolume("server-tls", c.ServerSecret()),
			SecretVolume("member-tls", c.MemberSecret()),
		}, backups.Volumes...),
	}
}

// DefaultDatabase is named after the service that first had the data, so that
// the connection Secret of a restored one opens what was restored.
func (c *Cluster) DefaultDatabase(from *v1alpha1.RestoreFrom) string {
	const key = "defaultDatabase"
	var name string
	if c.HasData() {
		name = Persisted[string](c, key)
	} else if from != nil {
		name = from.Name
	}
	if name == "" {
		return c.Name
	}
	c.Persist(key, name)
	return name
}
