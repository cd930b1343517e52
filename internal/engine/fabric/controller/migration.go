package controller

import (
	"fmt"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/topology"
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

// A Job is what Kubernetes says of a migration's Job.
type Job struct {
	Exists bool
	// Others says that an earlier migration's Job is still there.
	Others bool
	// Busy says that a pod of any of them may have the ledger open.
	Busy bool
	// Ended says that it will start no pod, and Failure why it did not succeed.
	Ended   bool
	Failure string
	// Opened is the version of a container that has run.
	Opened string
}

func (m PeerRecord) migrating() bool { return m.Migration != nil && m.Migration.Result == running }

func (s Snapshot) migrating() bool { return s.Recorded.migrating() }

// hasOldLedger reports whether the peer asks for a migration that it has not just had.
func (s Snapshot) hasOldLedger() bool {
	last := s.Recorded.Migration
	if !s.Peer.failedFor(fabricpod.CauseOldFormat) {
		return false
	}
	if last == nil {
		return true
	}
	exitPredatesIt := last.Pod == s.member().UID
	wouldFailAgain := last.Stuck && last.Revision == s.revision()
	return !exitPredatesIt && !wouldFailAgain
}

func beginMigration(s Snapshot) Decision {
	t, asked := s.Pending(fabricpod.ActionUpgradeDBs)
	m := s.member()
	switch {
	case !asked && !s.hasOldLedger(), s.Vault.Current == nil, !s.TemplateCurrent, m.Terminating, m.Mark.State >= disruption.Released:
		return Decision{}
	case !s.Peer.down():
		b := disruption.Check(stopGuards, s)
		if d, ok := unblock(s, b); ok {
			return d
		}
		if b != nil && s.Record.Operation != nil {
			// The operation is ended first, for other peers wait for that.
			return Decision{}
		}
		if b != nil {
			return topology.Wait[Action](b.Guard, "Waiting to migrate the ledger: %s", b.Why)
		}
	}
	recorded, next, why := s.Recorded, &Migration{Pod: m.UID, Result: running}, "its ledger has an old format"
	if asked {
		next.Token, why = t.Value, "a token asks for it"
	}
	next.Job, recorded.Migration = s.Name+"-migrate-"+kube.Hash([]any{next, s.Recorded.Migration})[:6], next
	return Decision{Name: "BeganMigration", Event: "Stopping the peer to upgrade its databases: " + why + ".", Action: Action{
		Record: &recorded, NeedsLiveRead: true, NeedsFreshReports: true,
		Meanwhile: condition.Findingf("Migrating", "Waiting to migrate the ledger until the peers have been checked once more."),
	}}
}

// migrate takes a running migration to its end. It always acts or waits, so nothing else
// is decided meanwhile.
func migrate(s Snapshot) Decision {
	if !s.migrating() {
		return Decision{}
	}
	m := *s.Recorded.Migration
	jobMayStartPod := s.Job.Exists && !s.Job.Ended
	jobRuns := s.Job.Busy || jobMayStartPod
	ledgerIsFree := s.Stopped && !s.Peer.Exists && !s.Job.Busy
	switch {
	case !s.StopRequested:
		return task(stepHold)
	case s.Job.Exists && !m.Launched:
		recorded := s.Recorded
		m.Launched, recorded.Migration = true, &m
		return Decision{Name: "SawJob", Action: Action{Record: &recorded}}
	case m.Launched && jobRuns:
		return topology.Wait[Action]("Migrating", "Job %s is upgrading the ledger's databases. If this lasts, see its pod. Deleting it ends the migration.", m.Job)
	case m.Launched && s.Job.Exists:
		return endMigration(s, s.Job.Failure, true)
	case m.Launched:
		return endMigration(s, "it was deleted", false)
	case s.Job.Others:
		return task(stepClearJobs)
	case !ledgerIsFree || !s.TemplateCurrent:
		return topology.Wait[Action]("Migrating", "Waiting for the peer to stop, so that its ledger can be migrated.")
	}
	d := task(stepLaunch)
	d.Action.NeedsLiveRead = true
	return d
}

// endMigration records a migration's result. failure is empty if it succeeded, and stuck
// says that another attempt would fail in the same way.
func endMigration(s Snapshot, failure string, stuck bool) Decision {
	recorded, m := s.Recorded, new(*s.Recorded.Migration)
	recorded.Migration, m.Result, m.Revision, m.Message = m, succeeded, s.revision(), failure
	d := Decision{Name: "Migrated", Action: Action{Record: &recorded}, Event: "The ledger is migrated. The peer rebuilds its databases as it starts."}
	if failure != "" {
		m.Result, m.Stuck = failed, stuck
		d.Name, d.Warning, d.Event = "MigrationFailed", true, m.failure()
	}
	if m.Token != "" {
		d.Action.Handled = map[wellknown.Action]string{fabricpod.ActionUpgradeDBs: m.Token}
	}
	return d
}

func (m *Migration) failure() string {
	return fmt.Sprintf("The migration's Job %s failed: %s.", m.Job, m.Message)
}

// resume starts the peer again once a migration is over, however it went.
func resume(s Snapshot) Decision {
	switch {
	case !s.StopRequested:
		return Decision{}
	case s.Job.Busy:
		// The record was lost in the middle of one.
		return topology.Wait[Action]("Migrating", "Waiting for a migration's Job to end.")
	}
	return task(stepResume)
}
