// Package pod is the layout of a MariaDB pod, which the function renders
// and the agent and the provider rely on. It imports only names.
package pod

import "holdfast.dev/holdfast/apis/wellknown"

// Engine names the engine, and the container that runs it.
const Engine = "mariadb"

// UserID is the user and group "mysql" of the official image.
const UserID = 999

// Ports.
const (
	// SQLPort is mariadbd's.
	SQLPort = 3306
	// ReplicationPort is mariadbd's second, with connections of its own, so
	// that clients who wait for a replica cannot keep it from attaching.
	ReplicationPort = 3307
	// AgentPort serves the agent's API, to holders of the member certificate.
	AgentPort = 7306
	// MetricsPort serves ReadyPath, LivePath and MetricsPath, in plain HTTP.
	MetricsPort = 9104
)

// Probes.
const (
	ReadyPath = "/readyz"
	LivePath  = "/livez"
)

// The agent's metrics.
const (
	MetricsPath = "/metrics"
	// MetricLag is absent unless the member follows a primary and applies.
	MetricLag        = "holdfast_mariadb_replication_lag_seconds"
	MetricVolumeUsed = wellknown.MetricVolumeUsed
	MetricVolumeFree = wellknown.MetricVolumeFree
)

// Mounts.
const (
	// VolumeDir is the member's persistent volume.
	VolumeDir = "/var/lib/mysql"
	// RunDir is an emptyDir for the socket, where the stock client looks.
	RunDir = "/run/mysqld"
	// TempDir is an emptyDir for small files. Sorts and temporary tables go on the volume.
	TempDir = "/tmp"
	// PasswdFile, in BinDir, stands in for /etc/passwd. It names the pod's user
	// Superuser, whatever its id, for the server knows a local client by that name.
	PasswdFile = "passwd"
	// BinDir is an emptyDir into which "/agent install BinDir" copies the
	// agent. The engine's container then runs "BinDir/agent run".
	BinDir = "/holdfast/bin"
	// ConfigDir holds ConfigFile, the only option file that mariadbd reads.
	ConfigDir  = "/holdfast/config"
	ConfigFile = "my.cnf"
	// ServerTLSDir holds tls.crt, tls.key and ca.crt of what clients see.
	ServerTLSDir = "/holdfast/tls/server"
	// MemberTLSDir holds the same keys for the member certificate.
	MemberTLSDir = "/holdfast/tls/member"
)

// MemberName is the common name and the DNS name of the member certificate,
// which is for both server and client use. It always comes from the cluster's
// own CA, and is what admits a caller to the agent and a replica to the primary.
const MemberName = "holdfast-member"

// PodNameEnv is the variable that gives the agent its pod's name.
const PodNameEnv = "HOLDFAST_POD_NAME"

// GracePeriodSeconds leaves time for a switchover and then a clean shutdown.
const GracePeriodSeconds = 120

// Superuser is the agent's account: the system user's own, known by the socket's peer.
const Superuser = "mysql"

// SystemAccountPrefix starts the name of every account and role that Holdfast
// keeps for itself.
const SystemAccountPrefix = "holdfast_"
