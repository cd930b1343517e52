// Package pod is the layout of a Fabric peer's pod, which the function
// renders, the agent runs in and the provider reads.
package pod

import (
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/agent/volumestats"
)

// Engine names the objects, and the peer's container.
const Engine = "fabric"

// Ports.
const (
	PeerPort       = 7051
	OperationsPort = 9443
	GRPCWebPort    = 7443
	// MetricsPort is the agent's. It has no TLS, and nothing secret.
	MetricsPort = 9102
)

// Paths on MetricsPort.
const (
	ReadyPath   = "/readyz"
	StatusPath  = "/status"
	MetricsPath = "/metrics"
)

// Directories and files of the peer's container.
const (
	// LedgerDir is the volume, where the official image keeps its ledger.
	LedgerDir = "/var/hyperledger/production"
	// StockConfig is the image's own core.yaml, which has its version's defaults.
	StockConfig = "/etc/hyperledger/fabric/core.yaml"
	BinDir      = "/holdfast/bin"
	ConfigDir   = "/holdfast/config"
	IdentityDir = "/holdfast/identity"
	// RunDir holds what the agent writes for the peer to read.
	RunDir  = "/holdfast/run"
	TempDir = "/tmp"

	// ConfigFile, in ConfigDir, holds a Config.
	ConfigFile = "peer.json"
	// IdentityFile, in IdentityDir, holds the whole identity. It is one file, so
	// that no peer can start on parts of two.
	IdentityFile = "identity.json"
	// PeersFile, in IdentityDir, has the addresses of the organisation's other peers, one to a line.
	PeersFile = "peers"
)

// SettingBootstrap lists the peers that a peer contacts as it starts.
const SettingBootstrap = "peer.gossip.bootstrap"

// VersionEnv holds the version of the image.
const VersionEnv = "HOLDFAST_FABRIC_VERSION"

// The agent's commands, which are the container's only argument.
const (
	CommandStart   = "start"
	CommandMigrate = "upgrade-dbs"
)

// The actions that a peer has, besides the restart.
const (
	// ActionReenroll has the certificates issued again, on the strength of the
	// present ones. With ArgumentKey set to NewKey, they get new keys.
	ActionReenroll wellknown.Action = "reenroll"
	// ActionEnroll has them issued for new keys, on the strength of the password.
	ActionEnroll wellknown.Action = "enroll"
	// ActionUpgradeDBs migrates the ledger's databases.
	ActionUpgradeDBs wellknown.Action = "upgrade-dbs"

	ArgumentKey = "key"
	NewKey      = "new"
	SameKey     = "same"
)

// IdentitySecret names the Secret in which a topology keeps the peer's identity.
func IdentitySecret(topology string) string { return topology + "-identity" }

// A Config is what the agent is told.
type Config struct {
	// Settings go over the image's core.yaml, by their dotted names.
	Settings map[string]any `json:"settings"`
	// Env is added to the peer's environment.
	Env     map[string]string `json:"env,omitempty"`
	GRPCWeb bool              `json:"grpcWeb,omitempty"`
}

// A Status is the agent's report on the peer. It is served at StatusPath and, when
// the peer has exited, is the container's termination message.
type Status struct {
	// Identity is the ID of the one that the peer was started with. It is empty
	// while the agent waits for one.
	Identity string `json:"identity,omitempty"`
	// Serving says that the peer is healthy and takes requests. If not, Why says why.
	Serving bool   `json:"serving,omitempty"`
	Why     string `json:"why,omitempty"`
	// Cause is set when the peer has exited for a cause that the provider can mend.
	Cause    Cause    `json:"cause,omitempty"`
	Version  string   `json:"version,omitempty"`
	Channels []string `json:"channels,omitempty"`
	// Disk is the ledger's. It is zero for an agent of the first release.
	Disk volumestats.Usage `json:"disk,omitzero"`
}

// A Cause is a reason for a peer to exit as it starts.
type Cause string

// The causes.
const (
	CauseIdentity  Cause = "Identity"
	CauseOldFormat Cause = "OldFormat"
)
