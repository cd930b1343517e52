// Package control is the provider's side of a database with one primary and its replicas.
// It decides from a snapshot with no I/O, records the plan, and only then hands the plan
// to the agents. An engine supplies a Driver. This package runs no SQL, and knows no engine
// and nothing of claims.
//
// Start at Decide. The proof that a failover loses nothing is in proof.go, and
// docs/replication.md explains it with the terms that are used here.
package control
