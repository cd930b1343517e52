// Package pod is the layout of a Logstash pod, which the function renders
// and the agent and the provider rely on. It imports nothing.
package pod

// Engine names the engine, and the container that runs it.
const Engine = "logstash"

// UserID is the user and group "logstash" of the official image.
const UserID = 1000

// Ports. No input may use one of them.
const (
	// APIPort is Logstash's API, which the agent serves with TLS and a password.
	APIPort = 9600
	// LoopbackPort is where Logstash itself serves that API, to the pod alone.
	LoopbackPort = 9601
	// ProbePort serves ReadyPath, LivePath and MetricsPath, in plain HTTP.
	ProbePort = 9602
	// AgentPort serves the agent's status to holders of the member certificate.
	AgentPort = 9603
)

// Probes.
const (
	ReadyPath = "/readyz"
	LivePath  = "/livez"
)

// MetricsPath serves the agent's metrics.
const MetricsPath = "/metrics"

// These metrics are of each pipeline's queue, and of its dead-letter queue.
const (
	MetricQueueEvents     = "holdfast_logstash_queue_events"
	MetricDeadLetterBytes = "holdfast_logstash_dead_letter_bytes"
)

// HomeDir is where the image has Logstash.
const HomeDir = "/usr/share/logstash"

// Writable mounts. All but DataDir are emptyDirs.
const (
	// DataDir is the member's volume, with the queues.
	DataDir = HomeDir + "/data"
	TempDir = "/tmp"
	// BinDir is where the init container puts the agent.
	BinDir = "/holdfast/bin"
	// RunDir takes what the agent writes for Logstash.
	RunDir = "/holdfast/run"
)

// Read-only mounts. None may use subPath, which would never be updated.
const (
	// SettingsDir is a ConfigMap whose SettingsFile holds the owner's settings.
	SettingsDir  = "/holdfast/settings"
	SettingsFile = "settings.json"
	// PipelinesDir is the Secret in which the provider gathers the pipelines.
	PipelinesDir  = "/holdfast/pipelines"
	PipelinesFile = "pipelines.json"
	// OrdersDir is a downward API volume whose DrainFile is DrainAnnotation.
	OrdersDir = "/holdfast/orders"
	DrainFile = "drain"
	// VariablesDir has a directory for each Secret whose keys are variables.
	// They are laid over each other in the order of their names.
	VariablesDir = "/holdfast/variables"
	// OpenSearchDir, if mounted, holds the password and ca.crt for OpenSearch.
	OpenSearchDir = "/holdfast/opensearch"
	// AccountDir holds the username and the password of the API.
	AccountDir = "/holdfast/account"
	// ServerTLSDir and MemberTLSDir hold tls.crt, tls.key and ca.crt.
	ServerTLSDir = "/holdfast/tls/server"
	MemberTLSDir = "/holdfast/tls/member"
)

// MemberName is the DNS name of the member certificate.
const MemberName = "holdfast-member"

// DrainAnnotation orders a pod to stop its inputs and empty its queues. Its value
// tells one order from another.
const DrainAnnotation = "holdfast.dev/drain"

// Variables of the engine's container.
const (
	// HeapEnv holds -Xms and -Xmx.
	HeapEnv = "HOLDFAST_HEAP"
	// SecretNamesEnv lists, with commas, the variables that come from Secrets.
	SecretNamesEnv = "HOLDFAST_SECRET_VARIABLES"
	// JavaOptionsEnv holds the owner's options for the JVM, which come last.
	JavaOptionsEnv = "LS_JAVA_OPTS"
)

// Variables for the pipelines of a service that names an OpenSearch.
const (
	OpenSearchURLEnv      = "OPENSEARCH_URL"
	OpenSearchUsernameEnv = "OPENSEARCH_USERNAME"
	OpenSearchPasswordEnv = "OPENSEARCH_PASSWORD"
	OpenSearchCAFileEnv   = "OPENSEARCH_CA_FILE"
)

// GracePeriodSeconds leaves a minute to drain, and time to stop after it.
const GracePeriodSeconds = 120

// ExitPrefix starts a termination message that the agent has cleared of secrets.
const ExitPrefix = "Logstash cannot run: "
