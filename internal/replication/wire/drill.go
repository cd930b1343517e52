package wire

import "holdfast.dev/holdfast/internal/backup/store"

// A drill's pod is a member's, with DrillFlag after its command and a Drill in DrillDir.
const (
	DrillFlag = "--drill"
	DrillDir  = "/holdfast/drill"
	DrillFile = "drill.json"
)

// A Drill has the latest state of a history restored and checked.
type Drill struct {
	From    store.Location `json:"from"`
	History string         `json:"history"`
}

// A DrillResult is the termination message of a drill's container.
type DrillResult struct {
	// Backup is the one that the restore started from.
	Backup string `json:"backup,omitempty"`
	Error  string `json:"error,omitempty"`
}
