// Package postgresql renders a replicated PostgreSQL: its pod, its parameters, its roles and
// its topology. Whatever other engines have too is in service.
package postgresql

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
	postgresqlpod "holdfast.dev/holdfast/internal/engine/postgresql/pod"
	"holdfast.dev/holdfast/internal/engine/postgresql/pod/descriptor"
)

// Engine renders PostgreSQLInstances and the composites of PostgreSQLClaims.
var Engine = service.Engine{
	Descriptor: descriptor.PostgreSQL,
	Catalog: catalog.Builtin{
		Repository: "docker.io/library/postgres",
		// ICU's collations follow the Debian release, and an index is sorted by them.
		TagSuffix:  "-trixie",
		TwoNumbers: true,
		Check:      checkVersion,
		Engine: catalog.Engine{
			DefaultVersion: "18",
			Versions:       []catalog.Release{{Version: "17.9"}, {Version: "17.10"}, {Version: "18.4"}, {Version: "18.6"}},
			StorageSize:    new(resource.MustParse("10Gi")),
			Resources:      catalog.Requests("100m", "512Mi"),
		},
	},
	HasWayBack:   true,
	AgentsBackUp: true,
	Render:       render,
}

func checkVersion(v catalog.Version) error {
	if v.Compare("17.6") < 0 {
		return errors.New("write 17.6 or later: earlier ones cannot keep a logical slot through a failover, or be upgraded with a limit on slots")
	}
	return nil
}

var ports = service.Ports{
	Client:   []corev1.ContainerPort{{Name: "postgresql", ContainerPort: postgresqlpod.SQLPort}},
	Internal: []corev1.ContainerPort{{Name: "agent", ContainerPort: postgresqlpod.AgentPort}},
	Metrics:  []corev1.ContainerPort{{Name: "metrics", ContainerPort: postgresqlpod.MetricsPort}},
}

func render(c *service.Cluster) service.Description {
	var xr v1alpha1.PostgreSQLInstance
	c.Decode(&xr)
	var observed managed.PostgreSQLTopology
	c.ReadTopology(&observed)
	spec, at := xr.Spec, observed.Status.AtProvider

	r := c.ResolveReplicated(spec.ReplicationSpec, spec.MemberSpec)
	backups := c.ResolveBackups(spec.BackupSpec)
	r.ResolveFollow(c, &backups)
	own := resolveParameters(c, spec.Config)
	p := managed.PostgreSQLTopologyParameters{
		BackupParameters: backups.Parameters, ReplicationParameters: r.Parameters, AllowPlaintext: !r.TLSRequired,
		Settings: own.live(r.Members, spec.AllowFollowers), Databases: resolveDatabases(c, spec),
	}
	d := r.Describe(c, pod(c, r.Members, own, backups), ports, spec.ReplacementSpec, spec.Monitoring)
	p.Accounts, d.Accounts = resolveAccounts(c, spec.Users, p)
	d.Topology = &managed.PostgreSQLTopology{Spec: managed.PostgreSQLTopologySpec{ForProvider: p}}
	d.Status = &v1alpha1.PostgreSQLStatus{Primary: at.Primary, Follow: at.Follow, BackupObservation: at.BackupObservation}
	return d
}

// restarts are the owner's values whose change restarts the members.
type restarts struct {
	Parameters parameters        `json:"parameters,omitempty"`
	Claims     map[string]string `json:"claims,omitempty"`
}

func pod(c *service.Cluster, members *service.Members, own parameters, backups service.Backups) service.Pod {
	p := c.MemberPod(service.MemberLayout{Command: postgresqlpod.Engine, VolumeDir: postgresqlpod.VolumeDir, RunDir: postgresqlpod.RunDir, Ports: ports}, backups)
	p.UserID, p.Restarts = postgresqlpod.UserID, restarts{own.needingRestart(), backups.Claims}
	p.Files = map[string]string{postgresqlpod.ConfigFile: own.file(members)}
	install := &p.InitContainers[0]
	install.Command = append(install.Command, "--user="+postgresqlpod.Superuser, "--home=/tmp")
	// They also make a plain psql work in the pod.
	p.Container.Env = append(p.Container.Env, corev1.EnvVar{Name: "PGHOST", Value: postgresqlpod.RunDir}, corev1.EnvVar{Name: "PGUSER", Value: postgresqlpod.Superuser})

	// Parallel queries need more than the 64 MiB that a container has there.
	shm := service.EmptyDir("shm")
	shm.EmptyDir.Medium = corev1.StorageMediumMemory
	p.Volumes = append(p.Volumes, shm)
	p.Container.VolumeMounts = append(p.Container.VolumeMounts, corev1.VolumeMount{Name: shm.Name, MountPath: "/dev/shm"})
	if c.Written.Version != "" && c.Written.Version.Major() != c.Release.Version.Major() {
		addEarlierPrograms(&p, c.Written)
	}
	return p
}

// addEarlierPrograms lets a pod of a new major version run the data as it is, and upgrade it.
func addEarlierPrograms(p *service.Pod, release catalog.Release) {
	earlier := corev1.VolumeMount{Name: "earlier", MountPath: postgresqlpod.EarlierDir}
	p.Volumes = append(p.Volumes, service.EmptyDir(earlier.Name))
	p.Container.VolumeMounts = append(p.Container.VolumeMounts, earlier)
	// They go where their own image has them, since not every build finds its files elsewhere.
	for _, parent := range []string{"usr/lib", "usr/share"} {
		dir := fmt.Sprint(parent, "/postgresql/", release.Version.Major())
		p.Container.VolumeMounts = append(p.Container.VolumeMounts, corev1.VolumeMount{Name: earlier.Name, MountPath: "/" + dir, SubPath: dir, ReadOnly: true})
	}
	p.InitContainers = append(p.InitContainers, corev1.Container{
		Name: "export-earlier", Image: release.Image, Command: []string{wellknown.BinDir + "/agent", "export-postgresql"},
		VolumeMounts: []corev1.VolumeMount{earlier, {Name: "bin", MountPath: wellknown.BinDir, ReadOnly: true}},
	})
}
