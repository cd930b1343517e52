package controller

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/backup/backupspec"
	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
	apirecord "holdfast.dev/holdfast/internal/record"
)

// Backups are the spec's part in backups and restores, with its Secrets read.
type Backups struct {
	v1alpha1.BackupParameters

	To, From           store.Location
	ToError, FromError error
}

// takerAbsentAfter is how long the member that takes a backup may be out of
// reach before another is tried.
const takerAbsentAfter = 15 * time.Second

func (s Snapshot) backups() backup.View {
	v := backup.View{State: s.State, Policy: s.Backups.Backup}
	if s.Plan == nil {
		return v
	}
	// Once loss has been accepted, the old primary may still be archiving
	// transactions that the cluster no longer has.
	for _, r := range s.Plan.History {
		if r.Lossy {
			v.Line = strconv.FormatInt(r.Epoch, 10)
		}
	}
	if r := s.Plan.Restored; r.ID != "" {
		v.Record.Restored = &apirecord.Restored{History: r.History, Backup: r.Backup, Time: r.Time}
	}
	return v
}

func (s Snapshot) binlogInterval() time.Duration {
	if d := s.Backups.Backup.BinlogInterval; d != nil {
		return max(d.Duration, time.Second)
	}
	return time.Minute
}

// backupOrders is called before s has its Orders.
func (s Snapshot) backupOrders() wire.BackupOrders {
	if s.Plan == nil {
		return s.foundingOrders()
	}
	if s.Backups.Backup == nil {
		return wire.BackupOrders{}
	}
	want, b := &wire.Archive{}, s.backups().Current()
	if b == nil || s.Backups.ToError != nil {
		return wire.BackupOrders{Archive: want}
	}
	want.To, want.Interval, want.Peers = s.Backups.To.In(b.History), s.binlogInterval(), map[string]string{}
	// With none, which the schema does not allow, nothing expires.
	want.Retention, _ = backupspec.ParseRetention(s.Backups.Backup.Retention)
	for _, m := range s.Members {
		want.Peers[m.Name] = m.IP
	}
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

// archive returns the primary's report on the cluster's history, if it has one.
func (s Snapshot) archive() *wire.ArchiveReport {
	b := s.backups().Current()
	if b == nil || !s.primaryLeads() {
		return nil
	}
	if r := s.primary().Archive; r != nil && r.Path == s.Backups.To.In(b.History).Path {
		return r
	}
	return nil
}

// backUp returns the next step in taking backups.
func (s Snapshot) backUp() Step {
	if s.Plan == nil {
		return Step{}
	}
	v := s.backups()
	if c := v.Open(); c != nil {
		return changing(c)
	}
	b, r := v.Current(), s.archive()
	switch {
	case b == nil:
		return Step{}
	case r != nil && r.Forked && s.Now.Sub(b.Since) > time.Second:
		return changing(v.Reopen())
	case b.Running != nil:
		if c := s.endBackup(v, b.Running); c != nil {
			return changing(c)
		}
	}

	// Secrets have no watch, and lateness no event.
	st := Step{Recheck: time.Minute}
	if b.Running != nil || s.Backups.ToError != nil || r == nil || r.Error != "" {
		st.Recheck = backup.SecretsFor
	}
	due, after := v.Due(s.lacksBackup(b))
	if m, ok := s.taker(); due && ok {
		return changing(v.Begin(m.Name, m.Run))
	}
	if after > 0 {
		st.Recheck = min(st.Recheck, after)
	}
	// A primary that has yet to report would make the troubles seem over.
	if troubles := s.backupTroubles(); len(troubles) > 0 || r != nil {
		if c := v.Announce(troubles); c != nil {
			return changing(c)
		}
	}
	return st
}

func changing(c *backup.Change) Step {
	return Step{Name: c.Name, Event: c.Event, Warning: c.Warning, Record: &c.Record}
}

func (s Snapshot) endBackup(v backup.View, a *apirecord.Attempt) *backup.Change {
	m := s.member(a.Member)
	switch {
	case m.Answers && m.Run != a.Run:
		return v.Fail(a.Member + " restarted while it took it")
	case m.Answers && m.Job.ID == a.Name && m.Job.Error == "":
		return v.Succeed()
	case m.Answers && m.Job.ID == a.Name:
		return v.Fail(fmt.Sprintf("on %s, %s", a.Member, m.Job.Error))
	case m.UID == "", !m.Answers && m.Contact.Failure != "" && m.unheardFor(s.Now) > takerAbsentAfter:
		return v.Fail(a.Member + " went away while it took it")
	}
	return nil
}

// lacksBackup reports whether the destination has no backup from which this
// cluster's present state could be restored.
func (s Snapshot) lacksBackup(b *apirecord.Backup) bool {
	r := s.archive()
	if r == nil || r.Through.IsZero() || b.Last == nil || r.Ended < b.Last.Name {
		return false
	}
	return r.From.IsZero() || series(r.Backups[0].Version) != series(s.primary().Version)
}

// taker returns the member to take a backup now. It is a replica, for a backup
// holds commits for a moment, unless the primary is alone.
func (s Snapshot) taker() (member, bool) {
	// The archive comes first, so that the backup leads into it. And a roll would
	// only interrupt it.
	r := s.archive()
	if r == nil || r.Through.IsZero() || r.Forked || s.Backups.ToError != nil || s.Plan.Phase != wire.Serving || s.Record.Operation != nil {
		return member{}, false
	}
	fit := s.membersWhere(func(m member) bool {
		donates := slices.ContainsFunc(s.Plan.Clones, func(c wire.Clone) bool { return c.Donor == m.Name && s.member(c.Name).State == wire.Cloning })
		return m.BacksUp && s.mayDonate(m) && !donates && (!s.isPrimary(m) || s.Plan.Alone)
	})
	if len(fit) == 0 {
		return member{}, false
	}
	var failed string
	if a := s.backups().Current().Failed; a != nil {
		failed = a.Member
	}
	return slices.MinFunc(fit, func(a, b member) int {
		return cmp.Or(order(!s.isPrimary(a), !s.isPrimary(b)), order(a.Name != failed, b.Name != failed), order(!a.Lagging, !b.Lagging), s.likelierToStay(a, b))
	}), true
}
