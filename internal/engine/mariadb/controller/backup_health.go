package controller

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/controller/condition"
)

// backupTroubles are why backups are not current.
func (s Snapshot) backupTroubles() condition.Findings {
	v := s.backups()
	if v.Policy == nil {
		return nil
	}
	var own condition.Findings
	add := func(reason, format string, args ...any) {
		own = append(own, condition.Finding{Reason: reason, Message: fmt.Sprintf(format, args...)})
	}
	b, r := v.Current(), s.archive()
	old, hasOld := first(s.members(), func(m member) bool { return m.Answers && !m.BacksUp })
	switch {
	case s.Backups.ToError != nil:
		add(wellknown.ReasonSecretMissing, "Nothing is backed up: %s.", s.Backups.ToError)
	case hasOld:
		add("AgentOutdated", "The agent of %s is from before backups. Set the annotation %s%s to a new value.", old.Name, wellknown.TokenPrefix, wellknown.ActionRestart)
	case b == nil || s.Plan == nil:
	case r != nil && r.Error != "":
		add("ArchiveFailed", "Transactions are not being archived: %s.", r.Error)
	case s.lacksBackup(b) && r.From.IsZero():
		add("BackupMissing", "The destination has lost files, or transactions were purged before they got there. The present state cannot be restored until a new backup is complete.")
	case s.Now.Sub(s.archivedThrough(b.Since)) > 2*s.binlogInterval()+time.Minute:
		add("ArchiveLate", "No transaction has been archived since %s.", s.archivedThrough(b.Since).UTC().Format(time.RFC3339))
	case b.Last != nil && r != nil && !r.Through.IsZero() && (r.From.IsZero() || r.Through.Before(r.From)):
		// True would come a moment before the status lists what can be restored.
		add(backup.ReasonNoneYet, "The first backup is not complete yet.")
	}
	return v.Troubles(own...)
}

// archivedThrough gives a new primary, or a new history, time for its first round.
func (s Snapshot) archivedThrough(opened time.Time) time.Time {
	if r := s.archive(); r != nil && !r.Through.IsZero() {
		return r.Through
	}
	latest := opened
	for _, t := range []time.Time{s.Plan.Began, s.primary().Contact.Since} {
		if t.After(latest) {
			latest = t
		}
	}
	return latest
}

// backlog warns while most of the volume is still free.
func (s Snapshot) backlog() *condition.Finding {
	m, ok := first(s.members(), func(m member) bool { return m.Backlog })
	// Under heavy writes the archive is often a log behind. A paused cluster's
	// members are not told how far it has come.
	if !ok || len(s.backupTroubles()) == 0 && !s.Spec.Paused {
		return nil
	}
	return &condition.Finding{Reason: "BinlogsUnarchived", Message: fmt.Sprintf(
		"The binary logs of %s have outgrown a quarter of its volume, and are kept until they are archived, so it will fill. "+
			"Mend what %s names, end a pause, raise storage.size, or remove spec.backup.", m.Name, wellknown.ConditionBackupCurrent)}
}

// window is what can be restored, or nil while the primary has not said.
func (s Snapshot) window() *backup.Window {
	r := s.archive()
	if r == nil || r.Through.IsZero() {
		return nil
	}
	w := &backup.Window{From: r.From, Until: r.Through}
	for _, b := range r.Backups {
		w.Backups = append(w.Backups, v1alpha1.CompletedBackup{Name: b.Name, Time: metav1.NewTime(b.Finished)})
	}
	return w
}
