package control

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// backupTroubles are why backups are not current.
func (s Snapshot) backupTroubles() condition.Findings {
	v := s.backups()
	if v.Policy == nil {
		return nil
	}
	var own condition.Findings
	b, r := v.Current(), s.archive()
	switch {
	case s.Places.ToError != nil:
		own.Addf(wellknown.ReasonSecretMissing, "Nothing is backed up: %s.", s.Places.ToError)
	case b == nil || s.Plan == nil:
	case r != nil && r.Error != "":
		own.Addf("ArchiveFailed", "Transactions are not being archived: %s.", r.Error)
	case s.lacksBackup(b) && r.From.IsZero():
		own.Addf("BackupMissing", "The destination has lost files, or transactions were purged before they got there. The present state cannot be restored until a new backup is complete.")
	case s.Now.Sub(s.archivedThrough(b.Since)) > 2*s.Want.ArchiveInterval+time.Minute:
		own.Addf("ArchiveLate", "No transaction has been archived since %s.", s.archivedThrough(b.Since).UTC().Format(time.RFC3339))
	case b.Last != nil && hasArchived(r) && !canRestore(r):
		// Otherwise the condition would turn true before the status lists what can be restored.
		own.Addf(backup.ReasonNoneYet, "The first backup is not complete yet.")
	}
	own.Add(s.notEncrypted())
	return v.Troubles(own...)
}

func canRestore(r *wire.ArchiveReport) bool { return !r.From.IsZero() && !r.Through.Before(r.From) }

// archivedThrough gives a new primary, or a new history, time for its first round.
func (s Snapshot) archivedThrough(opened time.Time) time.Time {
	if r := s.archive(); hasArchived(r) {
		return r.Through
	}
	latest := opened
	for _, t := range []time.Time{s.Plan.Began, s.Primary().Contact.Since} {
		if t.After(latest) {
			latest = t
		}
	}
	return latest
}

// backlog warns while most of the volume is still free.
func (s Snapshot) backlog() *condition.Finding {
	m, ok := s.FirstMember(func(m Member) bool { return m.Backlog })
	// Under heavy writes a backlog comes and goes. It lasts if archiving fails, or if the
	// cluster is paused, since its members are then not told how far the archive has come.
	hasCause := len(s.backupTroubles()) > 0 || s.Spec.Paused
	if !ok || !hasCause {
		return nil
	}
	return &condition.Finding{Reason: s.Driver.ReasonUnarchived, Message: fmt.Sprintf(
		"The %ss of %s have outgrown a quarter of its volume, and are kept until they are archived, so it will fill. "+
			"Mend what %s names, end a pause, raise storage.size, or remove spec.backup.", s.Driver.Log, m.Name, wellknown.ConditionBackupCurrent)}
}

// window is what can be restored, or nil while the primary has not said.
func (s Snapshot) window() *backup.Window {
	r := s.archive()
	if !hasArchived(r) {
		return nil
	}
	w := &backup.Window{From: r.From, Until: r.Through}
	for _, b := range r.Backups {
		w.Backups = append(w.Backups, v1alpha1.CompletedBackup{Name: b.Name, Time: metav1.NewTime(b.Finished)})
	}
	return w
}
