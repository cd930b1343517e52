package controller

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/backup/backupspec"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/opensearch/archive"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/pod/podspec"
	"holdfast.dev/holdfast/internal/record"
)

const (
	// The repository is listed after each snapshot, and besides this often.
	tidyEvery      = time.Hour
	tidyAgainAfter = 30 * time.Second
	// snapshotPatience is how long a snapshot holds a restart or a removal back.
	snapshotPatience = time.Hour
	// snapshotGap is the gap between two snapshots in which a marked member can be taken down.
	snapshotGap = 30 * time.Second
)

func (s Snapshot) backups() backup.View { return backup.View{State: s.State, Policy: s.Backup} }

func change(c *backup.Change) Decision {
	if c == nil {
		return Decision{}
	}
	return Decision{Name: c.Name, Event: c.Event, Warning: c.Warning, Action: Action{Record: &c.Record}}
}

// backUp takes the next step in the backups. They hold nothing else up, so it
// never waits: what keeps them back shows in troubles.
func (s Snapshot) backUp() Decision {
	v := s.backups()
	if s.Recorded.UUID == "" || s.Recorded.Restore != nil {
		return Decision{}
	}
	return topology.First(
		func() Decision { return change(v.Open()) }, s.unregister, s.finishSnapshot, s.tidy, s.beginSnapshot,
		func() Decision {
			// A provider that has just started has yet to learn of some troubles.
			if _, listed := s.listed(); !listed && len(s.troubles()) == 0 {
				return Decision{}
			}
			return change(v.Announce(s.troubles()))
		},
	)
}

func (s Snapshot) unregister() Decision {
	if s.Backup != nil || s.Record.Backup == nil {
		return Decision{}
	}
	e := archive.Unregister{Name: opensearchpod.BackupRepository, After: lastAttempt(s.Record.Backup).Name}
	o, done := s.outcome(e)
	retryDue := o.Failure != "" && !s.Now.Before(o.again())
	if done && !retryDue {
		return Decision{}
	}
	return s.run(e)
}

func (s Snapshot) repository(b *record.Backup) archive.Repository {
	return archive.Repository{Name: opensearchpod.BackupRepository, Place: s.located(podspec.Places(s.BackupParameters).Backup), History: b.History}
}

// reachable reports whether every node has started with what it needs to reach the destination.
func (s Snapshot) reachable() bool {
	want := podspec.Places(s.BackupParameters).Backup.Access
	return s.View != nil && !s.some(func(m member) bool { return m.Joined && m.Places.Backup.Access != want })
}

func (s Snapshot) finishSnapshot() Decision {
	v := s.backups()
	b := v.Current()
	if b == nil || b.Running == nil {
		return Decision{}
	}
	e := archive.Take{Repository: s.repository(b), Snapshot: b.Running.Name, Anew: b.Failed != nil}
	switch o, done := s.outcome(e); {
	case !done:
		return s.run(e)
	case o.Failure != "":
		return change(v.Fail(cmp.Or(s.BadSecret, o.Failure)))
	}
	return change(v.Succeed())
}

func lastAttempt(b *record.Backup) *record.Attempt {
	return cmp.Or(b.Failed, b.Last, &record.Attempt{})
}

// tidying returns the job that is to follow the last snapshot.
func (s Snapshot) tidying(b *record.Backup) archive.Tidy {
	keep, _ := backupspec.ParseRetention(s.Backup.Retention) // The schema has the same pattern.
	return archive.Tidy{Repository: s.repository(b), Keep: keep, After: lastAttempt(b).Name}
}

func (s Snapshot) tidy() Decision {
	b := s.backups().Current()
	attemptEnded := b != nil && b.Running == nil && lastAttempt(b).Name != ""
	if !attemptEnded || !s.reachable() {
		return Decision{}
	}
	e := s.tidying(b)
	if o, done := s.outcome(e); done && s.Now.Before(o.again()) {
		return Decision{}
	}
	return s.run(e)
}

func (o Outcome) again() time.Time {
	if o.Failure != "" {
		return o.At.Add(tidyAgainAfter)
	}
	return o.At.Add(tidyEvery)
}

// listed returns what was last seen in the repository, which may be from before
// the last snapshot.
func (s Snapshot) listed() (Outcome, bool) {
	b, o := s.backups().Current(), s.Jobs.Done[reflect.TypeFor[archive.Tidy]()]
	e, ok := o.Job.(archive.Tidy)
	return o, ok && b != nil && e.Repository == s.repository(b)
}

// lacksLast reports whether the repository was seen without the last success.
func (s Snapshot) lacksLast() bool {
	b := s.backups().Current()
	if b == nil || b.Last == nil {
		return false
	}
	o, done := s.outcome(s.tidying(b))
	return done && o.Failure == "" && !slices.ContainsFunc(o.Snapshots, func(a archive.Snapshot) bool { return a.Name == b.Last.Name })
}

func (s Snapshot) beginSnapshot() Decision {
	v := s.backups()
	due, _ := v.Due(s.lacksLast())
	canRun := s.reachable() && s.View.hasUsers() && s.Jobs.Running == nil
	if !due || !canRun || s.snapshotWouldBePartial() {
		return Decision{}
	}
	// Snapshots that follow each other closely would keep a marked member up for ever.
	memberWaits := s.some(func(m member) bool { return m.Mark.Action != "" })
	if memberWaits && s.Now.Sub(lastAttempt(v.Current()).Ended) < snapshotGap {
		return Decision{}
	}
	return change(v.Begin("", ""))
}

// snapshotWouldBePartial reports whether shards are about to go away, or are missing and
// about to come back.
func (s Snapshot) snapshotWouldBePartial() bool {
	if s.some(func(m member) bool { return m.holdsShards() && m.Joined && m.stopping() }) {
		return true
	}
	_, red := s.View.red()
	shardsAwaited := s.some(s.bringsShards) || s.View.recovering()
	return red && shardsAwaited
}

// noSnapshotIsUnderWay holds again after snapshotPatience, because a restart may be the
// cure for a snapshot that hangs.
func noSnapshotIsUnderWay(c candidate) (bool, string) {
	b := c.backups().Current()
	if b == nil || b.Running == nil || c.Now.Sub(b.Running.Started) > snapshotPatience {
		return true, ""
	}
	return false, fmt.Sprintf("snapshot %s is being taken, and would be partial.", b.Running.Name)
}

// troubles say why backups are not current.
func (s Snapshot) troubles() condition.Findings {
	var own condition.Findings
	if s.BadSecret != "" {
		own.Addf(wellknown.ReasonSecretMissing, "Backups cannot reach their bucket: %s.", s.BadSecret)
	}
	switch o, listed := s.listed(); {
	case !listed:
	case o.Failure != "":
		own.Addf("DestinationUnusable", "The snapshots cannot be listed or expired: %s.", o.Failure)
	case s.lacksLast():
		own.Addf("BackupMissing", "Snapshot %s cannot be read or is gone. Another is taken in its place.", s.Record.Backup.Last.Name)
	}
	return s.backups().Troubles(own...)
}

// window returns what can be restored, if that is known.
func (s Snapshot) window() *backup.Window {
	o, listed := s.listed()
	if !listed || o.Failure != "" {
		return nil
	}
	w := &backup.Window{}
	for _, a := range slices.Backward(o.Snapshots) {
		w.Backups = append(w.Backups, v1alpha1.CompletedBackup{Name: a.Name, Time: metav1.NewTime(a.Ended().Truncate(time.Second))})
		w.From = a.Started()
		if w.Until.IsZero() {
			w.Until = a.Started()
		}
	}
	return w
}

// nextBackupStep is how soon time alone could call for a step in the backups.
func (s Snapshot) nextBackupStep() time.Duration {
	if s.Backup == nil {
		return 0
	}
	due, pause := s.backups().Due(s.lacksLast())
	if due {
		return 2 * time.Second
	}
	return min(cmp.Or(pause, tidyAgainAfter), tidyAgainAfter)
}
