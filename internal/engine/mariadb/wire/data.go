package wire

import (
	"fmt"
	"strings"
)

// DataFacts say what is amiss in a member's data, though the server runs.
type DataFacts struct {
	// Enforces says that the agent can hold its server to InnoDB. An older one cannot.
	Enforces bool `json:"enforces,omitempty"`
	// OtherEngines names the first tables that are not InnoDB.
	OtherEngines string `json:"otherEngines,omitempty"`
	// Lineage is the run of mariadbd that last found such tables after a crash, in
	// this data or in what it was cloned from.
	Lineage Process `json:"lineage,omitempty"`
	// ZonesError is why the time zone tables do not follow the image.
	ZonesError string `json:"zonesError,omitempty"`
	// HeldEvents names a primary's first events that wait to be enabled.
	HeldEvents string `json:"heldEvents,omitempty"`
	// UpkeepError is what the server refuses in the care of events and tables.
	UpkeepError string `json:"upkeepError,omitempty"`
	// RestoredDatabases are those that a restore brought and that still exist, one a line.
	RestoredDatabases string `json:"restoredDatabases,omitempty"`
}

// ShortList names the first few, for a condition's message.
func ShortList(names []string) string {
	const shown = 10
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
