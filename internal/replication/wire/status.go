package wire

import (
	"fmt"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/agent/volumestats"
)

// Heartbeat is the longest that an agent's stream is silent.
const Heartbeat = 200 * time.Millisecond

// A State is what an agent is doing with its server.
type State string

// States.
const (
	// Starting covers initialisation, recovery and upgrade.
	Starting State = "Starting"
	// AwaitingRole holds a crashed primary, whose recovery is irreversible and
	// depends on whether it has been replaced.
	AwaitingRole State = "AwaitingRole"
	// AwaitingLog is a replica that cannot answer until a primary has sent it more of the log.
	AwaitingLog State = "AwaitingLog"
	// Cloning is replacing the data.
	Cloning State = "Cloning"
	// Restoring is making the data from backups.
	Restoring State = "Restoring"
	// Copying is making the data from the server that is to be followed.
	Copying State = "Copying"
	// Running answers SQL.
	Running State = "Running"
	// Down has no server, and Error says why.
	Down State = "Down"
)

// Status is an agent's report.
type Status struct {
	// Run and Tick order reports that arrive by different ways: Run is drawn
	// when the agent starts, and Tick rises with each report.
	Run  string `json:"run"`
	Tick uint64 `json:"tick"`

	// Plan is the one on the volume. A stream omits it while it is unchanged.
	Plan *Plan `json:"plan,omitempty"`

	// Applied is the last transaction in the data. On a primary it is the
	// last in the log, acknowledged or not.
	Applied Position `json:"applied,omitzero"`
	// Received is the furthest that the member has had, applied or not.
	Received Position `json:"received,omitzero"`
	// Idle says that Received has stood still for a while.
	Idle bool `json:"idle,omitempty"`
	// Archive and Followed are a primary's.
	Archive  *ArchiveReport `json:"archive,omitempty"`
	Followed Followed       `json:"followedTo,omitzero"`

	Facts
}

// Facts are the part of a status that does not change with every write. A
// change in them is worth a reconcile.
type Facts struct {
	Identity
	State   State  `json:"state"`
	Version string `json:"version,omitempty"`
	// Error is why the agent cannot do as it should, in the server's words.
	Error string `json:"error,omitempty"`

	// Seeded says that the volume has held the cluster's data.
	Seeded bool `json:"seeded,omitempty"`
	// DataMissing says that a seeded volume has lost its data directory.
	DataMissing bool `json:"dataless,omitempty"`
	// Cloned is the ID of the last clone that was completed.
	Cloned int64 `json:"cloned,omitempty"`
	// Kept is a directory with transactions that only this member had.
	Kept string `json:"kept,omitempty"`
	// DiskFull says that the volume has next to no room.
	DiskFull bool `json:"diskFull,omitempty"`
	// Disk is zero for an agent of the first release.
	Disk volumestats.Usage `json:"disk,omitzero"`
	// StoppedCleanly says that no crash lies behind the present state. It starts true, unless
	// the volume shows a primary that crashed. It turns false when the server fails, or becomes the primary.
	StoppedCleanly bool `json:"stoppedCleanly,omitempty"`
	// Terminating says that the pod is being stopped.
	Terminating bool `json:"terminating,omitempty"`

	// Orders is the digest of the last orders taken.
	Orders string `json:"orders,omitempty"`
	// AppliedSerial is the serial of the last plan that this process has carried
	// out. The positions were read after it had.
	AppliedSerial int64 `json:"obeyed,omitempty"`
	// Unresponsive says that the server has not answered for a moment.
	Unresponsive bool `json:"unresponsive,omitempty"`
	// Stalled says that the server, or its disk, has hung for so long that it is given up.
	Stalled bool `json:"stalled,omitempty"`
	// ServiceMoved, in an announced switchover, says that the primary's Service has been seen
	// to lead to the target, or that the primary cannot tell where it leads.
	ServiceMoved bool `json:"serviceMoved,omitempty"`
	// SettingsError is the server's answer to a setting that it refused.
	SettingsError string `json:"settingsError,omitempty"`

	// Consumers is how many outside readers of the log could go on from this member, as a primary.
	Consumers int `json:"consumers,omitempty"`

	// Timeline is the latest branch of the log that the member knows, if the engine numbers them.
	Timeline uint32 `json:"timeline,omitempty"`

	// Lineage changes when a crash may have changed data without a trace in the log. A
	// clone gets its donor's. So members of different lineages may hold different data.
	Lineage Process `json:"lineage,omitempty"`
	// KnowsLineage is false for an agent of the first release.
	KnowsLineage bool `json:"enforces,omitempty"`

	PrimaryFacts
	ReplicaFacts
	LeaseFacts
	BackupFacts
	UpgradeFacts
	FollowFacts
}

// PrimaryFacts are reported by a primary.
type PrimaryFacts struct {
	// Writable says that it has opened. In a read-only plan, that is only to the source's writes.
	Writable bool `json:"writable,omitempty"`
	// SteppedDown says that the server has shut down for a switchover. Applied is where its log ends.
	SteppedDown bool `json:"steppedDown,omitempty"`
	// HasReplica says that a replica is attached and can acknowledge.
	HasReplica bool `json:"followed,omitempty"`
	// CommitsBlocked says that commits have waited seconds for an acknowledgement.
	CommitsBlocked bool `json:"blocked,omitempty"`
	// Unacked is the last position of a commit that no replica confirmed, and whose client may
	// have been told of success all the same. A server does that when a waiting commit is cancelled.
	Unacked uint64 `json:"escaped,omitempty"`
	// Accounts is the digest of the accounts last applied.
	Accounts      string `json:"accounts,omitempty"`
	AccountsError string `json:"accountsError,omitempty"`
	// AckingReader is the user of a client that read the log and acknowledged commits. It
	// was lately disconnected.
	AckingReader string `json:"ackingReader,omitempty"`
	// AwaitedTables names the first tables that a grant is for, and that do not exist yet.
	AwaitedTables string `json:"awaitedTables,omitempty"`
}

// ReplicaFacts are reported by a replica.
type ReplicaFacts struct {
	// Connected says that the server is attached to the plan's primary.
	Connected bool `json:"connected,omitempty"`
	// NoHeartbeat says that it is not attached, or has missed several heartbeats.
	NoHeartbeat bool `json:"silent,omitempty"`
	// Detached says that it has not been attached for some seconds.
	Detached bool `json:"cut,omitempty"`
	// ApplierStopped says that the applier is stopped, and is not about to start again.
	ApplierStopped bool `json:"unapplying,omitempty"`
	// Lagging says that a switchover to it would keep clients waiting.
	Lagging bool `json:"lagging,omitempty"`
	// FarBehind says that reads here would be far out of date.
	FarBehind bool `json:"behind,omitempty"`
	// SlowToApply says that it has lately taken seconds to apply what it had received.
	SlowToApply bool `json:"slowToApply,omitempty"`
	// DroppingClients says that it lets no new client in, since the primary's Service may lead to it.
	DroppingClients bool `json:"shedding,omitempty"`
	// Irreplaceable says that it has diverged further back than its
	// logs go, so that keeping them would not keep all that only it has.
	Irreplaceable bool `json:"irreplaceable,omitempty"`
	// Broken is a replication error that only a clone mends.
	Broken string `json:"broken,omitempty"`
}

// ShortList names the first few, for a status or a condition's message.
func ShortList(names []string) string {
	const shown = 10
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
