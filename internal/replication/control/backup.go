package control

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/backup/backupspec"
	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/record"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// Places are the destinations of backups and of a restore, or why their Secrets cannot be read.
type Places struct {
	To, From           store.Location
	ToError, FromError error
	// NotEncrypted names a member for whose sake To has no keys.
	NotEncrypted string
	// Source is the server to follow.
	Source      wire.Source
	SourceError error
}

// takerAbsentAfter is how long the member that takes a backup may be out of
// reach before another is tried.
const takerAbsentAfter = 15 * time.Second

func (s Snapshot) backups() backup.View {
	v := backup.View{State: s.State, Policy: s.Want.Backups.Backup, StandsBy: s.defersBackups, Keys: s.keysDigest()}
	if s.Plan == nil {
		return v
	}
	// Once loss has been accepted, the old primary may still be archiving
	// transactions that the cluster no longer has. So a new history begins.
	if epoch := s.Plan.Terms.LastLossy(); epoch != 0 {
		v.Line = strconv.FormatInt(epoch, 10)
	}
	// No restore can cross from one series into another.
	if epoch := s.lastUpgrade().Epoch; epoch > s.Plan.Terms.LastLossy() {
		v.Line = strconv.FormatInt(epoch, 10)
	}
	// A standby archives nothing, so the last history ends short of its promotion.
	if epoch := s.site().Epoch; epoch > max(s.Plan.Terms.LastLossy(), s.lastUpgrade().Epoch) {
		v.Line = strconv.FormatInt(epoch, 10)
	}
	if r := s.Plan.Restored; r.ID != "" {
		v.Record.Restored = &record.Restored{History: r.History, Backup: r.Backup, Time: r.Time}
	}
	return v
}

func (s Snapshot) backupOrders() wire.BackupOrders {
	if s.Plan == nil {
		return s.foundingOrders()
	}
	if s.Want.Backups.Backup == nil {
		return wire.BackupOrders{}
	}
	want, b := &wire.Archive{}, s.backups().Current()
	if b == nil || s.Places.ToError != nil {
		return wire.BackupOrders{Archive: want}
	}
	want.To, want.Interval, want.Peers = s.Places.To.In(b.History), s.Want.ArchiveInterval, map[string]string{}
	// With none, which the schema does not allow, nothing expires.
	want.Retention, _ = backupspec.ParseRetention(s.Want.Backups.Backup.Retention)
	for _, m := range s.Members {
		want.Peers[m.Name] = m.IP
	}
	if s.Preparing() {
		want.Interval = time.Second
	}
	want.Since = s.promotedAt()
	if r := s.archive(); r != nil {
		want.Archived = r.Archived
	}
	if a := b.Running; a != nil {
		want.Job = wire.Job{Name: a.Name, Run: a.Run}
	}
	if a := cmp.Or(b.Failed, b.Last); a != nil {
		want.Ended = a.Name
	}
	return wire.BackupOrders{Archive: want}
}

// promotedAt returns where the last promotion left the log, if the present history began with it.
func (s Snapshot) promotedAt() *wire.Position {
	for _, t := range s.Plan.Terms {
		if t.Epoch == s.site().Epoch && strconv.FormatInt(t.Epoch, 10) == s.backups().Line {
			before, _ := s.Plan.Terms.At(t.After)
			return &wire.Position{Origin: before.Process, Seq: t.After}
		}
	}
	return nil
}

// archive returns the primary's report on the cluster's history, if it has one.
func (s Snapshot) archive() *wire.ArchiveReport {
	b := s.backups().Current()
	if b == nil || !s.primaryRuns() {
		return nil
	}
	if r := s.Primary().Archive; r != nil && r.Path == s.Places.To.In(b.History).Path {
		return r
	}
	return nil
}

// backUp returns the next step in taking backups.
func (s Snapshot) backUp() Decision {
	if s.Plan == nil {
		return Decision{}
	}
	if s.lacksOwnKey() {
		return Decision{Name: "MadeBackupKey", Action: Action{Task: MakeOwnKey}}
	}
	v := s.backups()
	if c := v.Open(); c != nil {
		return changing(c)
	}
	b, r := v.Current(), s.archive()
	switch {
	case b == nil:
		return Decision{}
	case r != nil && r.Forked && s.Now.Sub(b.Since) > time.Second:
		return changing(v.Reopen())
	case b.Running != nil:
		if c := s.endBackup(v, b.Running); c != nil {
			return changing(c)
		}
	}

	// No event tells of a changed Secret, or of a backup that is late.
	d := Decision{Recheck: time.Minute}
	archives := s.Places.ToError == nil && r != nil && r.Error == ""
	if b.Running != nil || !archives {
		d.Recheck = backup.SecretsFor
	}
	due, after := v.Due(s.lacksBackup(b))
	if m, ok := s.backupMember(); due && ok {
		return changing(v.Begin(m.Name, m.Run))
	}
	if after > 0 {
		d.Recheck = min(d.Recheck, after)
	}
	// A primary that has yet to report would make the troubles seem over.
	if troubles := s.backupTroubles(); len(troubles) > 0 || r != nil {
		if c := v.Announce(troubles); c != nil {
			return changing(c)
		}
	}
	return d
}

func changing(c *backup.Change) Decision {
	return Decision{Name: c.Name, Event: c.Event, Warning: c.Warning, Action: Action{Record: &c.Record}}
}

func (s Snapshot) endBackup(v backup.View, a *record.Attempt) *backup.Change {
	m := s.member(a.Member)
	switch {
	case m.Answers && m.Run != a.Run:
		return v.Fail(a.Member + " restarted while it took it")
	case m.Answers && m.Job.ID == a.Name && m.Job.Error == "":
		return v.Succeed()
	case m.Answers && m.Job.ID == a.Name:
		return v.Fail(fmt.Sprintf("on %s, %s", a.Member, m.Job.Error))
	case m.UID == "", m.unreachable() && m.unheardFor(s.Now) > takerAbsentAfter:
		return v.Fail(a.Member + " went away while it took it")
	}
	return nil
}

// lacksBackup reports whether the destination has no backup from which this
// cluster's present state could be restored.
func (s Snapshot) lacksBackup(b *record.Backup) bool {
	r := s.archive()
	if !hasArchived(r) || b.Last == nil {
		return false
	}
	if listedBeforeLast := r.Ended < b.Last.Name; listedBeforeLast {
		return false
	}
	return r.From.IsZero() || !s.sameSeries(r.Backups[0].Version, s.Primary().Version)
}

// hasArchived reports whether the primary has finished a round, before which its report says nothing.
func hasArchived(r *wire.ArchiveReport) bool { return r != nil && !r.Through.IsZero() }

// backupMember returns the member to take a backup now. A backup holds up commits
// for a moment, so a replica takes it where that is safe.
func (s Snapshot) backupMember() (Member, bool) {
	// The archive comes first, so that the backup leads into it.
	if r := s.archive(); !hasArchived(r) || r.Forked || s.Places.ToError != nil {
		return Member{}, false
	}
	// A switchover or a restart would only interrupt it.
	if s.Plan.Phase != wire.Serving || s.Record.Operation != nil || s.Plan.IsReadOnly() || s.Spec.Stopped {
		return Member{}, false
	}
	fit := s.membersWhere(func(m Member) bool {
		if s.IsPrimary(m) && !s.Plan.Mode.Async() && s.Driver.Acks == 1 {
			return false
		}
		// With more acks than one, a failover can discard what a single replica has applied.
		if !s.IsPrimary(m) && s.Driver.Acks > 1 {
			return false
		}
		return s.mayDonate(m) && !s.donatesTo(m, func(receiver Member) bool { return receiver.State == wire.Cloning })
	})
	if len(fit) == 0 {
		return Member{}, false
	}
	var failed string
	if a := s.backups().Current().Failed; a != nil {
		failed = a.Member
	}
	return slices.MinFunc(fit, func(a, b Member) int {
		return cmp.Or(prefer(!s.IsPrimary(a), !s.IsPrimary(b)), prefer(a.Name != failed, b.Name != failed), prefer(!a.Lagging, !b.Lagging), s.likelierToStay(a, b))
	}), true
}
