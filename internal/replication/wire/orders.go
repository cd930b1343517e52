package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Orders are what the provider tells every engine's agent. Only the plan is stored.
type Orders struct {
	Plan *Plan `json:"plan"`
	// Settings are server variables to set without a restart.
	Settings map[string]string `json:"settings,omitempty"`
	// LeaseWaived lets the primary answer without a lease, while a replica's agent
	// is too old to grant one.
	LeaseWaived bool `json:"leaseWaived,omitempty"`
	// Service is the address of the primary's Service, during a switchover.
	Service string `json:"service,omitempty"`
	// DrainFirst, in the phase Fencing, says that no replica has applied enough to be promoted.
	// Each then applies what it has before it stops receiving, which keeps it free to restart its applier.
	DrainFirst bool `json:"drainFirst,omitempty"`
	// ReplicaServesReads says that the read Service leads to a replica, and not to the primary.
	ReplicaServesReads bool `json:"replicaServesReads,omitempty"`
	// Stopping says that all pods are about to go. The primary then waits for no switchover, and the replicas wait for it.
	Stopping bool `json:"stopping,omitempty"`
	// Only these may come before the first plan.
	Backup BackupOrders `json:"backup,omitzero"`
	Follow FollowOrders `json:"follow,omitzero"`

	// Digest and AccountsDigest come back in Status. The sender computes them,
	// so that they match also where an older agent drops a field.
	Digest         string `json:"digest"`
	AccountsDigest string `json:"accountsDigest,omitempty"`
}

// Digest returns a short hash of plain data.
func Digest[T any](v T) string {
	b, _ := json.Marshal(v) // Plain data.
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:12])
}
