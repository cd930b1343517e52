package backup

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/record"
)

const reasonDrillLate = "DrillLate"

// A drill is late once drillLateAfter, and twice the time that the last one took, have passed since it was due.
const drillLateAfter = 6 * time.Hour

// nextDrill returns when one is due, or zero for never.
func (v View) nextDrill(b *record.Backup) time.Time {
	switch d := b.Drills; {
	case b.Last == nil:
		return time.Time{}
	case d.Failed != nil && b.Last.Ended.After(d.Failed.Started):
		// A new backup may be the remedy.
		return b.Last.Ended
	case v.Policy.DrillSchedule == "":
		return time.Time{}
	case d.Failed == nil && d.Last == nil:
		return b.Last.Ended
	default:
		return v.next(v.Policy.DrillSchedule, cmp.Or(d.Failed, d.Last).Started)
	}
}

// DrillDue reports whether to begin a drill, and if not, when to ask again.
func (v View) DrillDue() (bool, time.Duration) {
	b := v.Current()
	if hasBackup := b != nil && b.Last != nil; !hasBackup {
		return false, 0
	}
	// A backup that is under way is the better one to try.
	if b.Running != nil || b.Drills.Running != nil {
		return false, 0
	}
	if _, asked := v.Pending(wellknown.ActionDrill); asked {
		return true, 0
	}
	at := v.nextDrill(b)
	return !at.IsZero() && !v.Now.Before(at), max(at.Sub(v.Now), 0)
}

// BeginDrill records a drill before its pod is made.
func (v View) BeginDrill() *Change {
	return v.change("BeganDrill", func(b *record.Backup) {
		b.Drills.Running = &record.Drill{Started: v.second()}
		if t, asked := v.Pending(wellknown.ActionDrill); asked {
			b.Drills.Running.Token = t.Value
		}
	})
}

// NoteDrillPod records that the running drill has a pod.
func (v View) NoteDrillPod() *Change {
	d := *v.Record.Backup.Drills.Running
	d.Launched = true
	return v.change("SawDrillPod", func(b *record.Backup) { b.Drills.Running = &d })
}

// DropDrill forgets the running drill, which is then due again.
func (v View) DropDrill() *Change {
	return v.change("DroppedDrill", func(b *record.Backup) { b.Drills.Running = nil })
}

// EndDrill ends the running drill. failure is empty if it succeeded.
func (v View) EndDrill(backup string, took time.Duration, failure string) *Change {
	d := *v.Record.Backup.Drills.Running
	d.Ended, d.Backup, d.Seconds, d.Error = v.second(), backup, int64(took.Seconds()), strings.TrimSuffix(failure, ".")
	c := v.change("DrillSucceeded", func(b *record.Backup) { b.Drills = record.Drills{Last: &d} })
	c.Event = fmt.Sprintf("A drill restored and checked backup %s and its logs, in %d s.", backup, d.Seconds)
	if failure != "" {
		c = v.change(wellknown.ReasonDrillFailed, func(b *record.Backup) {
			b.Drills.Running, b.Drills.Failed, b.Announced = nil, &d, wellknown.ReasonDrillFailed
		})
		c.Event, c.Warning = drillFailure(&d), true
	}
	if d.Token != "" {
		c.Record = topology.WithHandled(c.Record, map[wellknown.Action]string{wellknown.ActionDrill: d.Token})
	}
	return c
}

func drillFailure(d *record.Drill) string {
	return fmt.Sprintf("The drill of %s failed: %s.", d.Started.Format(time.RFC3339), d.Error)
}

func (v View) drillTrouble(b *record.Backup) *condition.Finding {
	if b.Drills.Failed != nil {
		return &condition.Finding{Reason: wellknown.ReasonDrillFailed, Message: drillFailure(b.Drills.Failed)}
	}
	patience := drillLateAfter
	if last := b.Drills.Last; last != nil {
		patience += 2 * time.Duration(last.Seconds) * time.Second
	}
	due := v.nextDrill(b)
	if running := b.Drills.Running; running != nil {
		due = running.Started
	}
	if !due.IsZero() && v.Now.Sub(due) > patience {
		return condition.Findingf(reasonDrillLate, "A drill was due at %s, and has not ended.", due.UTC().Format(time.RFC3339))
	}
	return nil
}
