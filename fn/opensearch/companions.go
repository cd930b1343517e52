package opensearch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service"
	"holdfast.dev/holdfast/fn/service/catalog"
)

const (
	dashboardsPart    = "dashboards"
	dashboardsTLSPart = "dashboards-tls"
	dashboardsHome    = "/usr/share/opensearch-dashboards"
	dashboardsFile    = "opensearch_dashboards.yml"
	dashboardsPort    = 5601
	dashboardsUserID  = 1000
	// passwordEnv is not the image's OPENSEARCH_PASSWORD, which its entrypoint
	// would put on the command line.
	passwordEnv = "HOLDFAST_PASSWORD"

	metricsPart   = "metrics"
	metricsPort   = 9114
	metricsUserID = 65534

	caDir  = "/holdfast/ca"
	caFile = caDir + "/" + wellknown.KeyCA
	tlsDir = "/holdfast/tls"
)

// A cluster is what companions need to know of the one that runs.
type cluster struct {
	uuid string
	// version is the last that all nodes ran.
	version catalog.Version
}

// formed reports whether the cluster has formed. Until then a companion could only fail.
func (r cluster) formed() bool { return r.uuid != "" && r.version != "" }

func hasDashboards(spec v1alpha1.OpenSearchSpec) bool {
	return spec.Dashboards != nil && ptr.Deref(spec.Dashboards.Enabled, true)
}

func clusterURL(c *service.Cluster) string {
	return fmt.Sprintf("https://%s:%d", c.Host(c.ObjectName()), c.ClientPort())
}

// caVolume shows what the nodes are verified with, and not their key.
func caVolume(c *service.Cluster) corev1.Volume {
	v := service.SecretVolume("ca", c.ServerSecret())
	v.Secret.Items = []corev1.KeyToPath{{Key: wellknown.KeyCA, Path: wellknown.KeyCA}}
	return v
}

// dashboardsReserved has settings and groups of settings. Dashboards takes a
// group and its members for one tree, so the names above these count too.
var dashboardsReserved = []string{
	"server.host", "server.port", "server.ssl", "path", "pid",
	"opensearch.hosts", "opensearch.username", "opensearch.password", "opensearch.ssl", "elasticsearch",
	"opensearch_security.enabled", "opensearch_security.cookie.password",
}

func checkDashboardsSetting(name string) error {
	if slices.ContainsFunc(dashboardsReserved, func(r string) bool {
		return strings.HasPrefix(name+".", r+".") || strings.HasPrefix(r, name+".")
	}) {
		return errReserved
	}
	return nil
}

// companions returns none until the cluster has formed.
func companions(c *service.Cluster, spec v1alpha1.OpenSearchSpec, running cluster) (out []service.Companion) {
	if hasDashboards(spec) {
		// This also checks spec.dashboards, so that a mistake is refused from the start.
		out = append(out, dashboards(c, spec, running))
	}
	if spec.Monitoring.On() {
		out = append(out, exporter(c, spec, running))
	}
	if !running.formed() {
		return nil
	}
	return out
}

// dashboards takes the version that all nodes run, because Dashboards refuses older
// nodes. It restarts for a rebuilt cluster, in order to create its index there.
func dashboards(c *service.Cluster, spec v1alpha1.OpenSearchSpec, running cluster) service.Companion {
	path, d := service.SpecPath.Child("dashboards"), spec.Dashboards
	own := settings(c.AdmitSettings(path.Child("config"), d.Config, dashboardsRules))
	resources := c.CompanionResources(path.Child("resources"), d.Resources, catalog.Requests("100m", "512Mi"))
	file := settings{
		"opensearch_security.cookie.secure": true,
		// As in the image's own file, which this one hides.
		"opensearch.requestHeadersAllowlist":       []string{"authorization", "securitytenant"},
		"opensearch_security.multitenancy.enabled": true,
		"opensearch_security.readonly_mode.roles":  []string{"kibana_read_only"},
	}.with(own).with(settings{
		"server.host":                           c.WildcardAddress(),
		"server.port":                           dashboardsPort,
		"server.ssl.enabled":                    true,
		"server.ssl.certificate":                tlsDir + "/" + corev1.TLSCertKey,
		"server.ssl.key":                        tlsDir + "/" + corev1.TLSPrivateKeyKey,
		"opensearch.hosts":                      []string{clusterURL(c)},
		"opensearch.username":                   dashboardsRights.Username,
		"opensearch.password":                   "${" + passwordEnv + "}",
		"opensearch.ssl.certificateAuthorities": []string{caFile},
		// The default is public. This one needs 32 characters.
		"opensearch_security.cookie.password": "holdfast-cookie-${" + passwordEnv + "}",
	}).file(c)

	tls := c.ObjectName(dashboardsTLSPart)
	return service.Companion{
		CertificateSecrets: []string{tls},
		Part:               dashboardsPart, Replicas: cmp.Or(d.Replicas, 1), Resources: resources, Scheduling: spec.Scheduling,
		Pod: service.Pod{
			UserID: dashboardsUserID, FixedUser: c.Catalog.IsUpstream(c.Catalog.Images[dashboardsPart]),
			GracePeriodSeconds: corev1.DefaultTerminationGracePeriodSeconds, Restarts: running.uuid,
			Files: map[string]string{dashboardsFile: file},
			Container: corev1.Container{
				Image:          c.Catalog.Image(dashboardsPart, running.version),
				Env:            []corev1.EnvVar{service.SecretEnv(passwordEnv, c.ObjectName(dashboardsPart), wellknown.KeyPassword)},
				Ports:          []corev1.ContainerPort{{Name: "https", ContainerPort: dashboardsPort}},
				ReadinessProbe: &corev1.Probe{ProbeHandler: listening(dashboardsPort), PeriodSeconds: 2},
				VolumeMounts: []corev1.VolumeMount{
					{Name: "data", MountPath: dashboardsHome + "/data"},
					{Name: "tmp", MountPath: "/tmp"},
					{Name: "config", MountPath: dashboardsHome + "/config/" + dashboardsFile, SubPath: dashboardsFile, ReadOnly: true},
					{Name: "ca", MountPath: caDir, ReadOnly: true},
					{Name: "tls", MountPath: tlsDir, ReadOnly: true},
				},
			},
			Volumes: []corev1.Volume{
				service.EmptyDir("data"),
				service.EmptyDir("tmp"),
				service.FilesVolume("config"),
				caVolume(c),
				service.SecretVolume("tls", tls),
			},
		},
	}
}

var exporterPort = corev1.ContainerPort{Name: "metrics", ContainerPort: metricsPort}

// exporter serves the cluster's metrics, because the official image has no Prometheus endpoint.
func exporter(c *service.Cluster, spec v1alpha1.OpenSearchSpec, running cluster) service.Companion {
	secret := c.ObjectName(metricsPart)
	return service.Companion{
		Part: metricsPart, Replicas: 1, Scheduling: spec.Scheduling, Scraped: true,
		Resources: corev1.ResourceRequirements{Requests: catalog.Requests("10m", "64Mi").Requests.List()},
		Pod: service.Pod{
			UserID: metricsUserID, GracePeriodSeconds: corev1.DefaultTerminationGracePeriodSeconds,
			Container: corev1.Container{
				Image: c.Catalog.Image(metricsPart, running.version),
				Args:  []string{"--es.uri=" + clusterURL(c), "--es.ca=" + caFile, "--es.all"},
				Env: []corev1.EnvVar{
					service.SecretEnv("ES_USERNAME", secret, wellknown.KeyUsername),
					service.SecretEnv("ES_PASSWORD", secret, wellknown.KeyPassword),
				},
				Ports:          []corev1.ContainerPort{exporterPort},
				ReadinessProbe: &corev1.Probe{ProbeHandler: listening(metricsPort), PeriodSeconds: 2},
				VolumeMounts:   []corev1.VolumeMount{{Name: "ca", MountPath: caDir, ReadOnly: true}},
			},
			Volumes: []corev1.Volume{caVolume(c)},
		},
	}
}
