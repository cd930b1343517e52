package wire

import (
	"time"

	"holdfast.dev/holdfast/internal/backup/store"
)

// BackupOrders are the part of the orders that is about backups. While they have
// Archive, no log beyond Archive.Archived is purged.
type BackupOrders struct {
	Archive *Archive `json:"archive,omitempty"`
	// Search and Restore come before the first plan.
	Search  *Search  `json:"search,omitempty"`
	Restore *Restore `json:"restore,omitempty"`
}

// Archive has the primary archive transactions and expire what is old.
type Archive struct {
	// To is the cluster's own history. It is zero while nothing may be written.
	To        store.Location `json:"to,omitzero"`
	Interval  time.Duration  `json:"interval,omitempty"`
	Retention time.Duration  `json:"retention,omitempty"`
	// Archived is the last sequence number that the primary has archived.
	Archived uint64 `json:"archived,omitempty"`
	// Since, if set, is where a new history starts. A site that follows the backups goes on from there.
	Since *Position `json:"since,omitempty"`
	// Peers are the members' addresses, by name.
	Peers map[string]string `json:"peers,omitempty"`

	// Job is the backup to take, and Ended the name of the last that is over,
	// for better or worse.
	Job   Job    `json:"job,omitzero"`
	Ended string `json:"ended,omitempty"`
}

// A Job has one run of one agent take a backup.
type Job struct {
	Name string `json:"name"`
	Run  string `json:"run"`
}

// Search has a member look for a predecessor's backups.
type Search struct {
	ID     string         `json:"id"`
	Member string         `json:"member"`
	In     store.Location `json:"in"`
}

// Restore has a member that has never had data take it from backups.
type Restore struct {
	// ID stands for the source and the target, but not the credentials.
	ID     string         `json:"id"`
	Member string         `json:"member"`
	From   store.Location `json:"from"`
	Target
}

// A Target says what to restore. The zero value is the latest.
type Target struct {
	History string    `json:"history,omitempty"`
	Backup  string    `json:"backup,omitempty"`
	Time    time.Time `json:"time,omitzero"`
}

// Restored answers a Restore, with every field of the target filled in.
type Restored struct {
	ID string `json:"id"`
	Target
}

// BackupFacts are reported by any member.
type BackupFacts struct {
	// Job is the last backup that this run has finished with.
	Job Outcome `json:"job,omitzero"`
	// Search is the last search, and Found the newest history that it found.
	Search Outcome `json:"search,omitzero"`
	Found  string  `json:"found,omitempty"`
	// Restored is what the volume's data came from, and RestoreFailure the last
	// attempt that failed.
	Restored       Restored `json:"restored,omitzero"`
	RestoreFailure Outcome  `json:"restoreFailure,omitzero"`
	// Databases are those in which the restored data has tables, one a line. They
	// are reported until there is a plan.
	Databases string `json:"databases,omitempty"`
	// Backlog says that logs beyond their room are kept for the archive.
	Backlog bool `json:"backlog,omitempty"`
	// KnowsKeys is false for an agent of the first release. It knows only S3 with static keys
	// and volumes, and would ignore an order to encrypt.
	KnowsKeys bool `json:"knowsKeys,omitempty"`
	// Reports rises with each ArchiveReport.
	Reports uint64 `json:"reports,omitempty"`
}

// An Outcome is how something that was ordered has ended.
type Outcome struct {
	ID    string `json:"id"`
	Error string `json:"error,omitempty"`
}

// An ArchiveReport is what the primary knows of the destination.
type ArchiveReport struct {
	// Path is that of the location that it is about.
	Path  string `json:"path"`
	Error string `json:"error,omitempty"`
	// Forked says that the history holds transactions that the cluster does not,
	// as after its volumes were put back from snapshots. Nothing is written.
	Forked bool `json:"forked,omitempty"`

	// Archived is the last sequence number at the destination.
	Archived uint64 `json:"archived,omitempty"`
	// Through is a time. Every write that was acknowledged earlier has been archived. It is
	// zero until the first round has ended, and then the fields below mean nothing.
	Through time.Time `json:"through,omitzero"`
	// Ended is the backup name that Archive.Ended had when Backups were last listed.
	Ended string `json:"ended,omitempty"`
	// Backups are the newest, newest first.
	Backups []StoredBackup `json:"backups,omitempty"`
	// From is since when any second up to Through can be restored. It is zero if
	// no backup leads into the archived transactions.
	From time.Time `json:"from,omitzero"`
}

// A StoredBackup is a complete one at the destination.
type StoredBackup struct {
	Name     string    `json:"name"`
	Finished time.Time `json:"finished"`
	Version  string    `json:"version"`
}

// NeedsNoConfirmation reports whether a primary may archive what it has logged without
// asking a replica. That is so while no failover can happen without a person's consent
// to loss. The plan must have been read after the position.
func (p *Plan) NeedsNoConfirmation(self Identity) bool { return p.isServedBy(self) && p.Mode.Async() }

// Confirms reports whether a replica's status proves two things to the primary self,
// which read the position at and then asked for that status. Traits.Acks replicas must confirm.
//
//   - Any successor will have the position, since a failover takes the furthest that a
//     synchronous replica has received.
//   - There was no successor yet, since a failover fences those replicas first.
func (p *Plan) Confirms(self Identity, replica Status, at Position) bool {
	if replica.Plan == nil || replica.Plan.Epoch != p.Epoch {
		return false
	}
	for _, plan := range []*Plan{p, replica.Plan} {
		if !plan.isServedBy(self) || !plan.IsSyncReplica(replica.Identity) {
			return false
		}
	}
	return replica.Received.Seq >= at.Seq && p.Terms.Contains(replica.Received)
}

func (p *Plan) isServedBy(id Identity) bool { return p.Phase == Serving && p.Primary == id }
