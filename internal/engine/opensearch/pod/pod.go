// Package pod is the layout of an OpenSearch pod, which the function
// renders and the agent and the provider rely on. It imports only the standard
// library.
//
// The init container runs the agent's image with PrepareArgs, and mounts BinDir
// and DataDir. The engine's container runs LaunchCommand in the official image,
// and mounts every directory that is named here.
package pod

// Engine names the engine, and the container that runs it.
const Engine = "opensearch"

// InitContainer names the container whose termination message is a Report.
const InitContainer = "prepare"

// UserID is the user and group "opensearch" of the official image.
const UserID = 1000

// Ports. Both speak only TLS.
const (
	HTTPPort      = 9200
	TransportPort = 9300
)

// Probes, by HTTPS on HTTPPort. They need no credentials and no quorum.
const (
	// ReadyPath answers once the node has loaded the cluster's users.
	ReadyPath = "/_plugins/_security/health"
	// LivePath answers whenever the node serves HTTP. Nothing listens while the
	// launcher waits, so a startup probe must hold the liveness probe back.
	LivePath = ReadyPath + "?mode=lenient"
)

// HomeDir is where the image has OpenSearch.
const HomeDir = "/usr/share/opensearch"

// Writable mounts. All but DataDir are emptyDirs.
const (
	// DataDir is the node's volume.
	DataDir = HomeDir + "/data"
	// LogsDir takes what the JVM and plugins write beside the console log.
	LogsDir = HomeDir + "/logs"
	TempDir = "/tmp"
	// BinDir is where the init container puts the agent.
	BinDir = "/holdfast/bin"
	// ConfigDir is the configuration directory, which the launcher fills.
	// It leaves alone what is mounted below it.
	ConfigDir = "/holdfast/config"
)

// Read-only mounts. None may use subPath, which would never be updated.
const (
	// SettingsDir is a ConfigMap with SettingsFile: one YAML mapping of dotted
	// names, with cluster.name, node.roles, discovery.seed_hosts and the owner's
	// settings. The launcher adds those about the pod and about security.
	SettingsDir  = "/holdfast/settings"
	SettingsFile = "opensearch.yml"
	// OrdersDir is a downward API volume whose OrdersFile is OrdersAnnotation.
	OrdersDir  = "/holdfast/orders"
	OrdersFile = "orders.json"
	// SecureSettingsDir is mounted only if the owner names a Secret. Each key
	// becomes an entry of the keystore when the node starts.
	SecureSettingsDir = "/holdfast/secure-settings"
	// ServerTLSDir holds tls.crt and tls.key of what clients see. OpenSearch may
	// read certificates only from below ConfigDir.
	ServerTLSDir = ConfigDir + "/tls/server"
	// MemberTLSDir holds tls.crt, tls.key and ca.crt of the member certificate.
	// That CA alone vouches for other nodes and for the admin certificate.
	MemberTLSDir = ConfigDir + "/tls/member"
)

// Common names, each the whole subject of a certificate from the cluster's own CA.
const (
	// MemberName is also the DNS name of the member certificate, which is for
	// both server and client use. It admits a node to the cluster.
	MemberName = "holdfast-member"
	// AdminName is that of the provider's client certificate, which may do anything.
	AdminName = "holdfast-admin"
)

// Variables of the engine's container.
const (
	// PodNameEnv is the pod's name, which becomes the node's.
	PodNameEnv = "HOLDFAST_POD_NAME"
	// PodUIDEnv is the pod's UID.
	PodUIDEnv = "HOLDFAST_POD_UID"
	// PodIPEnv is the pod's address, which the node publishes.
	PodIPEnv = "HOLDFAST_POD_IP"
	// HeapEnv holds -Xms and -Xmx.
	HeapEnv = "HOLDFAST_HEAP"
	// JavaOptionsEnv holds the owner's options for the JVM, which come last.
	JavaOptionsEnv = "OPENSEARCH_JAVA_OPTS"
	// ConfigDirEnv is ConfigDir, for the tools in the image.
	ConfigDirEnv = "OPENSEARCH_PATH_CONF"
)

// GracePeriodSeconds leaves time to close every shard.
const GracePeriodSeconds = 120

// PrepareArgs returns the init container's arguments to the agent's image.
func PrepareArgs() []string { return []string{"opensearch", "prepare"} }

// LaunchCommand returns the command of the engine's container. When OpenSearch
// refuses to start, the cause is the container's termination message. What fails
// before it has a logger needs the policy FallbackToLogsOnError.
func LaunchCommand() []string { return []string{BinDir + "/agent", "opensearch", "launch"} }
