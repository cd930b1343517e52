// Package wire is what the provider and a MariaDB agent say to each other: the
// plan that the provider has recorded, and the status that an agent reports.
// Both are stored and cross releases, so fields are only ever added. It knows
// neither Kubernetes nor SQL.
package wire

import (
	"fmt"
	"slices"
)

// A Process is one run of mariadbd, named by the random server_id that it was
// started with. Zero is none.
//
// A fresh id for each run tells a restarted replica from the one that
// acknowledged, and keeps a former primary from skipping its own truncated
// transactions when they come back to it.
type Process uint32

// A Position is a GTID in domain 0, the only one in use. The zero value is the
// position before the first transaction.
type Position struct {
	Origin Process `json:"origin,omitempty"`
	Seq    uint64  `json:"seq,omitempty"`
}

// ParsePosition reads a GTID position as the server prints it.
func ParsePosition(s string) (Position, error) {
	var p Position
	if s == "" {
		return p, nil
	}
	if _, err := fmt.Sscanf(s, "0-%d-%d", &p.Origin, &p.Seq); err != nil || p.String() != s {
		return Position{}, fmt.Errorf("GTID position %q is not a single one in domain 0", s)
	}
	return p, nil
}

// String prints the position as the server reads it.
func (p Position) String() string {
	if p.Seq == 0 {
		return ""
	}
	return fmt.Sprintf("0-%d-%d", p.Origin, p.Seq)
}

// Later returns whichever of p and q is further on.
func (p Position) Later(q Position) Position {
	if q.Seq > p.Seq {
		return q
	}
	return p
}

// A Reign is the time of one primary.
type Reign struct {
	Epoch   int64   `json:"epoch"`
	Process Process `json:"process"`
	// After is the sequence number at which it took over. It wrote those that
	// follow, up to the next reign's After.
	After uint64 `json:"after"`
	// Lossy says that a person accepted the loss of what came beyond After.
	Lossy bool `json:"lossy,omitempty"`
}

// History is the cluster's one line of transactions, oldest reign first.
type History []Reign

const (
	// maxReigns bounds the plan. A member that slept through more is cloned.
	maxReigns = 64
	// recentReigns are kept without a gap.
	recentReigns = 32
)

// Contains reports whether a member at p holds only the cluster's transactions.
func (h History) Contains(p Position) bool {
	if p.Seq == 0 {
		return true
	}
	for _, r := range slices.Backward(h) {
		if p.Seq > r.After {
			return p.Origin == r.Process
		}
	}
	return false
}

// Then returns the history in which r follows. What earlier reigns wrote
// beyond r.After is no longer part of it.
func (h History) Then(r Reign) History {
	out := append(slices.Clone(h), r)
	for i := range out {
		out[i].After = min(out[i].After, r.After)
	}
	if len(out) <= maxReigns {
		return out
	}
	// One that wrote nothing goes first, or an idle cluster would forget who
	// wrote its last transaction.
	for i, r := range out[:len(out)-recentReigns] {
		if r.After == out[i+1].After && !r.Lossy {
			return slices.Delete(out, i, i+1)
		}
	}
	return out[1:]
}
