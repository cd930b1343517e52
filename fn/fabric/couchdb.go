package fabric

import (
	corev1 "k8s.io/api/core/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
)

const (
	// couchDB names the container, the image in the catalog and the Secret's part.
	couchDB     = "couchdb"
	couchDBUser = "peer"
	couchDBFile = "couchdb.ini"
	// Whoever can write to the state database can forge the peer's endorsements.
	couchDBConfig = "[chttpd]\nbind_address = 127.0.0.1\n\n[couchdb]\nsingle_node = true\n"
)

var couchDBSettings = map[string]any{
	"ledger.state.stateDatabase":                v1alpha1.CouchDB,
	"ledger.state.couchDBConfig.couchDBAddress": "127.0.0.1:5984",
	"ledger.state.couchDBConfig.username":       couchDBUser,
}

// A couchDBSidecar shares the ledger's volume, so that one snapshot has both: a
// peer refuses a state that is ahead of its blocks.
type couchDBSidecar struct {
	own       v1alpha1.Resources
	resources corev1.ResourceRequirements
}

func newCouchDB(c *service.Cluster, want v1alpha1.Resources) *couchDBSidecar {
	path, s := service.SpecPath.Child("ledger", "couchDBResources"), &couchDBSidecar{}
	accepted := c.Accepts(func() { s.resources = c.CompanionResources(path, want, catalog.Requests("100m", "512Mi")) })
	s.own = service.LastAccepted(c, path.Child("revision"), func(running v1alpha1.Resources) v1alpha1.Resources {
		if accepted {
			return want
		}
		return running
	})
	return s
}

// couchDBAccount is not a service.Account, because its password does not rotate.
func couchDBAccount(c *service.Cluster) service.Resource {
	return service.Resource{Part: couchDB, Essential: true, Object: &managed.Credentials{Spec: managed.CredentialsSpec{ForProvider: managed.CredentialsParameters{
		Username: couchDBUser, Labels: c.Labels(), Annotations: c.Annotations(), ReclaimPolicy: c.ReclaimPolicy,
	}}}}
}

func (s *couchDBSidecar) addTo(c *service.Cluster, pod *service.Pod) {
	secret := c.ObjectName(couchDB)
	pod.Container.Env = append(pod.Container.Env, service.SecretEnv("CORE_LEDGER_STATE_COUCHDBCONFIG_PASSWORD", secret, wellknown.KeyPassword))
	pod.Volumes = append(pod.Volumes, service.EmptyDir("couchdb-local"), service.EmptyDir("couchdb-tmp"))
	// A native sidecar stops after the peer, and does not keep a Job from completing.
	pod.InitContainers = append(pod.InitContainers, corev1.Container{
		Name: couchDB, Image: c.Catalog.Image(couchDB, c.Release.Version), RestartPolicy: new(corev1.ContainerRestartPolicyAlways),
		Resources: s.resources,
		Env: []corev1.EnvVar{
			{Name: "COUCHDB_USER", Value: couchDBUser},
			service.SecretEnv("COUCHDB_PASSWORD", secret, wellknown.KeyPassword),
			{Name: "HOME", Value: "/tmp"},
		},
		VolumeMounts: []corev1.VolumeMount{
			{Name: service.DataVolume, MountPath: "/opt/couchdb/data", SubPath: couchDB},
			{Name: "couchdb-local", MountPath: "/opt/couchdb/etc/local.d"},
			{Name: "couchdb-tmp", MountPath: "/tmp"},
			{Name: "config", MountPath: "/opt/couchdb/etc/default.d/90-holdfast.ini", SubPath: couchDBFile, ReadOnly: true},
		},
	})
}
