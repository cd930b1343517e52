package backup

import (
	"fmt"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup/backupspec"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/record"
)

// Reasons of the condition BackupCurrent. An engine has more of its own.
const (
	ReasonCurrent       = "Current"
	ReasonNoneYet       = "NoBackupYet"
	ReasonFailed        = wellknown.ReasonBackupFailed
	ReasonLate          = "BackupLate"
	ReasonNotConfigured = "NotConfigured"
	ReasonStandby       = "Standby"
)

// A backup is late once lateAfter, and twice the time that the last one took,
// have passed since it was due. The first has firstLateAfter.
const (
	lateAfter      = 15 * time.Minute
	firstLateAfter = 6 * time.Hour
)

// Troubles returns why backups are not current, with the engine's own reasons
// after a failure and before lateness.
func (v View) Troubles(own ...condition.Finding) condition.Findings {
	if v.Policy == nil {
		return nil
	}
	var out condition.Findings

	b := v.Current()
	if b != nil && b.Failed != nil {
		out.Addf(ReasonFailed, "%s", failure(b.Failed))
	}
	if _, err := backupspec.ParseSchedule(v.Policy.Schedule, v.Policy.TimeZone); err != nil {
		out.Addf("ScheduleInvalid", "No backup is scheduled: %s.", err)
	}
	out = append(out, own...)
	switch {
	case b == nil, b.Last == nil && v.Now.Sub(b.Since) < firstLateAfter:
		out.Addf(ReasonNoneYet, "The first backup is not complete yet.")
	case b.Last == nil:
		out.Addf(ReasonLate, "The first backup was due at %s, and is not complete.", b.Since.Format(time.RFC3339))
	default:
		due := v.scheduledAfter(b.Last.Started)
		if !due.IsZero() && v.Now.Sub(due) > lateAfter+2*b.Last.Ended.Sub(b.Last.Started) {
			out.Addf(ReasonLate, "A backup was due at %s, and the last is still %s.", due.UTC().Format(time.RFC3339), b.Last.Name)
		}
		out.Add(v.drillTrouble(b))
	}
	return out
}

func failure(a *record.Attempt) string {
	return fmt.Sprintf("Backup %s failed, and is tried again: %s.", a.Name, a.Error)
}

// Announce makes an event when the first of the troubles is a new one, and when
// they end.
func (v View) Announce(troubles condition.Findings) *Change {
	b := v.Current()
	var first condition.Finding
	if len(troubles) > 0 {
		first = troubles[0]
	}
	if b == nil || first.Reason == b.Announced || first.Reason == ReasonNoneYet {
		return nil
	}
	c := v.change(first.Reason, func(b *record.Backup) { b.Announced = first.Reason })
	c.Event, c.Warning = first.Message, true
	if len(troubles) == 0 {
		c.Name, c.Event, c.Warning = wellknown.ConditionBackupCurrent, "Backups are current again.", false
	}
	return c
}

// A Window is what the engine knows can be restored.
type Window struct {
	// Backups are newest first.
	Backups     []v1alpha1.CompletedBackup
	From, Until time.Time
}

// Observation returns the status that follows last. With no window, as while the
// engine cannot say, the last one stays.
func (v View) Observation(last v1alpha1.BackupObservation, w *Window) v1alpha1.BackupObservation {
	const shown, calm = 20, 55 * time.Second
	var out v1alpha1.BackupObservation
	if r := v.Record.Restored; r != nil {
		out.Restored = &v1alpha1.RestoreStatus{History: r.History, Backup: r.Backup, Time: *stamp(r.Time)}
	}
	b := v.Current()
	if b == nil {
		return out
	}
	s := &v1alpha1.BackupStatus{History: b.History}
	if last.Backup != nil && last.Backup.History == b.History {
		s = last.Backup.DeepCopy()
	}
	out.Backup = s
	if b.Last != nil {
		s.LastSuccess = &v1alpha1.CompletedBackup{Name: b.Last.Name, Time: *stamp(b.Last.Ended)}
	}
	if d := b.Drills.Last; d != nil {
		s.LastDrill = &v1alpha1.CompletedDrill{Backup: d.Backup, Time: *stamp(d.Ended), Seconds: d.Seconds}
	}
	if w == nil {
		return out
	}
	listed := w.Backups[:min(len(w.Backups), shown)]
	if w.From.IsZero() || w.Until.Before(w.From) {
		// No backup leads to the present. Any can still be restored by name.
		s.Backups, s.RestorableFrom, s.RestorableUntil = listed, nil, nil
		return out
	}
	same := slices.EqualFunc(listed, s.Backups, func(a, b v1alpha1.CompletedBackup) bool { return a.Name == b.Name })
	// Each change spends the budget of Crossplane's circuit breaker.
	was := s.RestorableUntil
	barelyAdvanced := was != nil && !w.Until.Before(was.Time) && w.Until.Sub(was.Time) < calm
	if isLastWord := v.Spec.Stopped; !same || !barelyAdvanced || isLastWord {
		s.RestorableUntil = stamp(w.Until)
	}
	s.Backups, s.RestorableFrom = listed, stamp(w.From)
	return out
}

func stamp(t time.Time) *metav1.Time { return new(metav1.NewTime(t.UTC().Truncate(time.Second))) }

// Show sets the condition BackupCurrent on a topology of the given kind, and
// its metrics. One that has never had backups gets neither.
func (v View) Show(kind string, mg resource.Managed, status v1alpha1.BackupObservation, troubles condition.Findings) {
	key := subject{kind, mg.GetNamespace(), mg.GetName()}
	if v.StandsBy {
		condition.Set(mg, notCurrent(ReasonStandby, "This service follows another server. Its backups begin when it is promoted."))
		key.forget()
		return
	}
	if v.Policy == nil {
		if mg.GetCondition(wellknown.ConditionBackupCurrent).Reason != "" {
			condition.Set(mg, notCurrent(ReasonNotConfigured, "The spec has no backup."))
			key.forget()
		}
		return
	}
	condition.Set(mg, troubles.Condition(notCurrent, func() xpv2.Condition {
		c := notCurrent(ReasonCurrent, "")
		c.Status = corev1.ConditionTrue
		return c
	}))
	key.measure(len(troubles) == 0, status.Backup)
}

func notCurrent(reason, message string) xpv2.Condition {
	return xpv2.Condition{
		Type: wellknown.ConditionBackupCurrent, Status: corev1.ConditionFalse,
		Reason: xpv2.ConditionReason(reason), Message: message, LastTransitionTime: metav1.Now(),
	}
}
