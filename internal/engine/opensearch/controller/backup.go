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
	"holdfast.dev/holdfast/internal/controller/disruption"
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
	// breather lets a marked member have its turn between two snapshots.
	breather = 30 * time.Second
)

func (s Snapshot) backups() backup.View { return backup.View{State: s.State, Policy: s.Backup} }

func change(c *backup.Change) Step {
	if c == nil {
		return Step{}
	}
	return Step{Name: c.Name, Event: c.Event, Warning: c.Warning, Record: &c.Record}
}

// backUp takes the next step in the backups. They hold nothing else up, so it
// never waits: what keeps them back shows in troubles.
func (s Snapshot) backUp() Step {
	v := s.backups()
	if s.Memory.UUID == "" || s.Memory.Opening != nil {
		return Step{}
	}
	return first(
		func() Step { return change(v.Open()) }, s.unregister, s.finishSnapshot, s.tidy, s.beginSnapshot,
		func() Step {
			// A provider that has just started has yet to learn of some troubles.
			if _, listed := s.listed(); !listed && len(s.troubles()) == 0 {
				return Step{}
			}
			return change(v.Announce(s.troubles()))
		},
	)
}

func (s Snapshot) unregister() Step {
	if s.Backup != nil || s.Record.Backup == nil {
		return Step{}
	}
	e := archive.Unregister{Name: opensearchpod.BackupRepository, After: lastAttempt(s.Record.Backup).Name}
	if o, done := s.outcome(e); done && (o.Failure == "" || s.Now.Before(o.again())) {
		return Step{}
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

func (s Snapshot) finishSnapshot() Step {
	v := s.backups()
	b := v.Current()
	if b == nil || b.Running == nil {
		return Step{}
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

// tidying returns the errand that is to follow the last snapshot.
func (s Snapshot) tidying(b *record.Backup) archive.Tidy {
	keep, _ := backupspec.ParseRetention(s.Backup.Retention) // The schema has the same pattern.
	return archive.Tidy{Repository: s.repository(b), Keep: keep, After: lastAttempt(b).Name}
}

func (s Snapshot) tidy() Step {
	b := s.backups().Current()
	if b == nil || b.Running != nil || lastAttempt(b).Name == "" || !s.reachable() {
		return Step{}
	}
	e := s.tidying(b)
	if o, done := s.outcome(e); done && s.Now.Before(o.again()) {
		return Step{}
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
	b, o := s.backups().Current(), s.Errands.Done[reflect.TypeFor[archive.Tidy]()]
	e, ok := o.Errand.(archive.Tidy)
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

func (s Snapshot) beginSnapshot() Step {
	v := s.backups()
	if due, _ := v.Due(s.lacksLast()); !due || !s.reachable() || !s.View.hasUsers() || s.Errands.Running != nil {
		return Step{}
	}
	// It would be partial, or would be what keeps a member from its turn.
	last := lastAttempt(v.Current())
	_, red := s.View.red()
	if s.some(func(m member) bool {
		onItsWay := m.holdsShards() && m.UID != "" && !s.failing(m) && (!m.Joined || m.Terminating || m.Mark.State >= disruption.Released)
		return onItsWay && (red || m.Joined) || m.Mark.Action != "" && s.Now.Sub(last.Ended) < breather
	}) || red && s.View.recovering() {
		return Step{}
	}
	return change(v.Begin("", ""))
}

// noSnapshotIsUnderWay gives way in the end: a restart may be the cure for one that hangs.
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
		own.Add(finding(wellknown.ReasonSecretMissing, "Backups cannot reach their bucket: %s.", s.BadSecret))
	}
	switch o, listed := s.listed(); {
	case !listed:
	case o.Failure != "":
		own.Add(finding("DestinationUnusable", "The snapshots cannot be listed or expired: %s.", o.Failure))
	case s.lacksLast():
		own.Add(finding("BackupMissing", "Snapshot %s cannot be read or is gone, and another is taken.", s.Record.Backup.Last.Name))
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
		if w.From = a.Started(); w.Until.IsZero() {
			w.Until = a.Started()
		}
	}
	return w
}

// nextBackupStep is when time alone could call for one.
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
