// Package backup is the provider's part in backups: when one is due, what the
// record says of them, and how that shows. It knows no engine, and never dials
// a destination.
package backup

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup/backupspec"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/record"
)

// nameLayout makes names, in UTC, that sort by age.
const nameLayout = "20060102-150405"

// A View is a cluster's backups at one moment. Its methods do no I/O.
type View struct {
	topology.State
	// Policy is nil for a cluster that has no backups.
	Policy *v1alpha1.BackupPolicy
	// StandsBy says that the cluster has a policy, which waits for its promotion.
	StandsBy bool
	// Line, if the engine sets it, changes when the data no longer follows from
	// what was backed up. A new history then begins.
	Line string
	// Keys is a digest of those that backups are now encrypted for, if they are.
	Keys string
}

// A Change is one write of the record, with the step's name and event.
type Change struct {
	Name    string
	Event   string
	Warning bool
	Record  record.Record
}

// Current returns the state of the history that the cluster may write in. It is
// nil until Open has been recorded, and until then nothing may be written.
func (v View) Current() *record.Backup {
	if b := v.Record.Backup; v.mayBackUp() && b != nil && b.Owner == v.owner() {
		return b
	}
	return nil
}

// mayBackUp is false for a restored record until its cluster has served.
func (v View) mayBackUp() bool { return v.Policy != nil && !v.Restored }

// owner is a hash of who writes a history, and where. It changes with the destination.
// It also differs for a copy of the record, as in a second Kubernetes cluster that was
// restored from a backup of the first.
func (v View) owner() string {
	parts := append([]string{v.Record.StoredIn, v.Line, v.Policy.Path}, v.Policy.Address()...)
	b, _ := json.Marshal(parts) // Plain data.
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:8])
}

// Open begins a history if the cluster needs one, and forgets a backup that was
// running when backups were turned off. Call it once the cluster has formed.
func (v View) Open() *Change {
	if b := v.Record.Backup; v.Policy == nil && b != nil && b.Running != nil {
		return v.change("StoppedBackup", func(b *record.Backup) { b.Running = nil })
	}
	if !v.mayBackUp() || v.Record.StoredIn == "" || v.Current() != nil {
		return nil
	}
	return v.Reopen()
}

// Reopen begins a new history, as for data that has been replaced.
func (v View) Reopen() *Change {
	now, owner := v.second(), v.owner()
	history := now.Format(nameLayout) + "-" + owner[:8]
	c := v.change("OpenedBackupHistory", func(b *record.Backup) { *b = record.Backup{History: history, Owner: owner, Since: now} })
	c.Event = fmt.Sprintf("Backups go to %s/%s.", v.Policy.Path, history)
	return c
}

// Due reports whether to begin a backup, and if not, when to ask again. The
// engine passes needed when the destination lacks one that it can restore from.
func (v View) Due(needed bool) (bool, time.Duration) {
	b := v.Current()
	if b == nil || b.Running != nil {
		return false, 0
	}
	if _, asked := v.Pending(wellknown.ActionBackup); asked {
		return true, 0
	}
	var at time.Time
	switch {
	case b.Failed != nil:
		at = b.Failed.Ended.Add(min(firstRetry<<min(max(b.Failures-1, 0), 10), lastRetry))
		if next := v.scheduledAfter(b.Failed.Ended); !next.IsZero() && next.Before(at) {
			at = next
		}
	case b.Last == nil, b.Last.Keys != v.Keys:
		return true, 0
	case needed:
		// The pause keeps a destination that loses every backup from getting them in a loop.
		at = b.Last.Ended.Add(firstRetry)
	default:
		// Times that were missed make one backup, not one each.
		at = v.scheduledAfter(b.Last.Started)
		if at.IsZero() {
			return false, 0
		}
	}
	return !v.Now.Before(at), max(at.Sub(v.Now), 0)
}

// A failed backup is tried again after a pause that doubles between these.
const (
	firstRetry = 30 * time.Second
	lastRetry  = time.Hour
)

// scheduledAfter is zero for a schedule that cannot be read.
func (v View) scheduledAfter(t time.Time) time.Time { return v.next(v.Policy.Schedule, t) }

func (v View) next(schedule string, t time.Time) time.Time {
	s, err := backupspec.ParseSchedule(schedule, v.Policy.TimeZone)
	if err != nil {
		return time.Time{}
	}
	return s.Next(t)
}

// Begin records a backup before it starts. An engine in which no one member
// takes it leaves member and run empty.
func (v View) Begin(member, run string) *Change {
	return v.change("BeganBackup", func(b *record.Backup) {
		// Names must rise, whatever the clocks of two providers say.
		at := v.second()
		for _, a := range []*record.Attempt{b.Last, b.Failed} {
			if a != nil && !at.After(a.Started) {
				at = a.Started.Add(time.Second)
			}
		}
		b.Running = &record.Attempt{Name: at.Format(nameLayout), Started: at, Member: member, Run: run, Keys: v.Keys}
		if t, asked := v.Pending(wellknown.ActionBackup); asked {
			b.Running.Token = t.Value
		}
	})
}

// Succeed ends the running backup.
func (v View) Succeed() *Change {
	c, a := v.end("BackedUp")
	b := c.Record.Backup
	b.Last, b.Failed, b.Failures = a, nil, 0
	c.Event = fmt.Sprintf("Backup %s is complete.", a.Name)
	return c
}

// Fail ends the running backup with a cause that a person can read.
func (v View) Fail(cause string) *Change {
	c, a := v.end(ReasonFailed)
	b := c.Record.Backup
	a.Error = strings.TrimSuffix(cause, ".")
	b.Failed, b.Failures, b.Announced = a, b.Failures+1, ReasonFailed
	c.Event, c.Warning = failure(a), true
	return c
}

func (v View) end(name string) (*Change, *record.Attempt) {
	a := *v.Record.Backup.Running
	a.Ended = v.second()
	c := v.change(name, func(b *record.Backup) { b.Running = nil })
	// A newer token stays pending: it asks for data that this backup may lack.
	if a.Token != "" {
		c.Record = topology.WithHandled(c.Record, map[wellknown.Action]string{wellknown.ActionBackup: a.Token})
	}
	return c, &a
}

func (v View) change(name string, edit func(*record.Backup)) *Change {
	var b record.Backup
	if v.Record.Backup != nil {
		b = *v.Record.Backup
	}
	edit(&b)
	c := &Change{Name: name, Record: v.Record}
	c.Record.Backup = &b
	return c
}

func (v View) second() time.Time { return v.Now.UTC().Truncate(time.Second) }
