package controller

import (
	"fmt"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/kube"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// migrationHold is the reason on a StatefulSet that a migration has stopped. A
// person's own hold has another, and is left alone.
const migrationHold = "the ledger is being migrated"

// The results of a migration.
const (
	running   = "Running"
	succeeded = "Succeeded"
	failed    = "Failed"
)

// A Migration is one run of upgrade-dbs. It is recorded before the peer is stopped.
type Migration struct {
	Job string `json:"job"`
	// Pod is the UID of the peer's pod as it began, and Token the one that asked, if any.
	Pod   string `json:"pod,omitempty"`
	Token string `json:"token,omitempty"`
	// Launched says that the Job has been seen, so that its absence means that it was deleted.
	Launched bool   `json:"launched,omitempty"`
	Result   string `json:"result"`
	Message  string `json:"message,omitempty"`
	// Revision is the one at which it ended.
	Revision string `json:"revision,omitempty"`
	// Stuck says that it failed and that the peer has not served since. It is then
	// not repeated unasked.
	Stuck bool `json:"stuck,omitempty"`
}

// A Job is what Kubernetes says of a migration's.
type Job struct {
	Exists bool
	// Others says that an earlier migration's is still there.
	Others bool
	// Busy says that a pod of any of them may have the ledger open.
	Busy bool
	// Ended says that it will start no pod, and Failure why it did not succeed.
	Ended   bool
	Failure string
	// Opened is the version of a container that has run.
	Opened string
}

func (s Snapshot) migrating() bool {
	return s.Memory.Migration != nil && s.Memory.Migration.Result == running
}

// hasOldLedger reports whether the peer asks for a migration that it has not just had.
func (s Snapshot) hasOldLedger() bool {
	last := s.Memory.Migration
	if !s.Peer.failedFor(fabricpod.CauseOldFormat) {
		return false
	}
	tried := last != nil && (last.Pod == s.member().UID || last.Stuck && last.Revision == s.revision())
	return !tried
}

func beginMigration(s Snapshot) Step {
	t, asked := s.Pending(fabricpod.ActionUpgradeDBs)
	m := s.member()
	switch {
	case !asked && !s.hasOldLedger(), s.Vault.Current == nil, !s.TemplateCurrent, m.Terminating, m.Mark.State >= disruption.Released:
		return Step{}
	case !s.Peer.down():
		b := disruption.Check(stopGuards, s)
		if st, ok := clearTheWay(s, b); ok {
			return st
		}
		if b != nil && s.Record.Operation != nil {
			// The operation is ended first, for other peers wait for that.
			return Step{}
		}
		if b != nil {
			return wait(b.Guard, "Waiting to migrate the ledger: %s", b.Why)
		}
	}
	memory, next, why := s.Memory, &Migration{Pod: m.UID, Result: running}, "its ledger has an old format"
	if asked {
		next.Token, why = t.Value, "a token asks for it"
	}
	next.Job, memory.Migration = s.Name+"-migrate-"+kube.Hash([]any{next, s.Memory.Migration})[:6], next
	return Step{Name: "BeganMigration", Memory: &memory, Event: "Stopping the peer to upgrade its databases: " + why + "."}
}

// migrate is all that is decided while a migration runs.
func migrate(s Snapshot) Step {
	switch m := *s.Memory.Migration; {
	case !s.Held:
		return Step{Name: stepHold}
	case s.Job.Exists && !m.Launched:
		memory := s.Memory
		m.Launched, memory.Migration = true, &m
		return Step{Name: "SawJob", Memory: &memory}
	case m.Launched && (s.Job.Busy || s.Job.Exists && !s.Job.Ended):
		return wait("Migrating", "Job %s is upgrading the ledger's databases. If this lasts, see its pod. Deleting it ends the migration.", m.Job)
	case m.Launched && s.Job.Exists:
		return endMigration(s, s.Job.Failure, true)
	case m.Launched:
		return endMigration(s, "it was deleted", false)
	case s.Job.Others:
		return Step{Name: stepClearJobs}
	case !s.Stopped || s.Peer.Exists || s.Job.Busy || !s.TemplateCurrent:
		return wait("Migrating", "Waiting for the peer to stop, for its ledger to be migrated.")
	}
	return Step{Name: stepLaunch}
}

// endMigration takes why it failed, if it did, and whether another would fare the same.
func endMigration(s Snapshot, failure string, stuck bool) Step {
	memory, m := s.Memory, new(*s.Memory.Migration)
	memory.Migration, m.Result, m.Revision, m.Message = m, succeeded, s.revision(), failure
	st := Step{Name: "Migrated", Memory: &memory, Event: "The ledger is migrated. The peer rebuilds its databases as it starts."}
	if failure != "" {
		m.Result, m.Stuck = failed, stuck
		st.Name, st.Warning, st.Event = "MigrationFailed", true, m.failure()
	}
	if m.Token != "" {
		st.Handled = map[wellknown.Action]string{fabricpod.ActionUpgradeDBs: m.Token}
	}
	return st
}

func (m *Migration) failure() string {
	return fmt.Sprintf("The migration's Job %s failed: %s.", m.Job, m.Message)
}

// resume starts the peer again once a migration is over, however it went.
func resume(s Snapshot) Step {
	switch {
	case !s.Held:
		return Step{}
	case s.Job.Busy:
		// The record was lost in the middle of one.
		return wait("Migrating", "Waiting for a migration's Job to end.")
	}
	return Step{Name: stepResume}
}
