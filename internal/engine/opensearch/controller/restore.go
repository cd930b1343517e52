package controller

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/engine/opensearch/archive"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/engine/opensearch/pod/podspec"
	"holdfast.dev/holdfast/internal/record"
)

const reasonRestoreFailed = "RestoreFailed"

// A PendingRestore is the restore of a new cluster. While there is one, no user is
// created and no backup is taken.
type PendingRestore struct {
	// Round rises with every write, so that no job is taken for an earlier one.
	Round int `json:"round"`
	// Doubtful says that the record was lost, and that the cluster may be in use.
	Doubtful bool `json:"doubtful,omitempty"`

	// Source is the restoreFrom that the rest is about.
	Source string `json:"source,omitempty"`
	// Chosen is recorded before anything of it is restored.
	Chosen *record.Restored `json:"chosen,omitempty"`
	// Own are the indices that the cluster had made for itself by then.
	Own []string `json:"own,omitempty"`
	// Littered says that a failed attempt has left indices, which must be deleted.
	Littered bool `json:"littered,omitempty"`

	// Ending says that the indices are as they will stay. Plugins keep what they have
	// read of theirs, such as a master key, so every node then restarts as the next Launch.
	Ending bool `json:"ending,omitempty"`
	Launch int  `json:"launch,omitempty"`

	// Error is why the last of Failures attempts failed, at Failed.
	Error    string    `json:"error,omitempty"`
	Failures int       `json:"failures,omitempty"`
	Failed   time.Time `json:"failed,omitzero"`
}

// pendingRestore returns what a cluster that is formed or found has yet to restore.
func (s Snapshot) pendingRestore(found bool) *PendingRestore {
	if s.Recorded.Restore != nil || s.RestoreFrom == nil || !s.isNew() {
		return s.Recorded.Restore
	}
	return &PendingRestore{Doubtful: found}
}

func (s Snapshot) updateRestore(name string, o PendingRestore) Decision {
	m := s.Recorded
	o.Round++
	m.Restore = &o
	return save(name, m)
}

func (s Snapshot) clearRestore(name string) Decision {
	m := s.Recorded
	m.Restore = nil
	return save(name, m)
}

// restore takes the next step in filling a new cluster.
func (s Snapshot) restore() Decision {
	formed := s.Recorded.UUID != "" && s.View != nil && s.View.hasUsers()
	if s.Recorded.Restore == nil || !formed {
		return Decision{}
	}
	o := *s.Recorded.Restore
	source, _ := json.Marshal(s.RestoreFrom) // Plain data.
	switch {
	case o.Doubtful:
		return s.await(archive.Inspect{Round: o.Round}, func(r archive.Result) Decision {
			o.Doubtful, o.Littered = false, r.Begun
			return s.updateRestore("ResumeRestore", o)
		})
	case o.Source != string(source):
		return s.updateRestore("BeginRestore", PendingRestore{Round: o.Round, Source: string(source), Launch: o.Launch, Littered: o.Littered || o.Chosen != nil})
	case s.Now.Before(o.retryAt()) && !o.Littered:
		return Decision{}
	case o.Littered:
		return s.await(archive.Wipe{Round: o.Round}, func(archive.Result) Decision {
			o.Littered = false
			return s.updateRestore("WipedRestore", o)
		})
	case o.Ending:
		return s.endRestore(o)
	case s.RestoreFrom == nil:
		return s.giveUpRestore(o)
	case o.Chosen == nil:
		return s.choose(o)
	}
	e := archive.Restore{Repository: s.source(o.Chosen.History), Snapshot: o.Chosen.Backup, Own: strings.Join(o.Own, ","), Round: o.Round}
	return s.await(e, func(archive.Result) Decision { return s.relaunch(o) })
}

// relaunch has every node restart. That loses nothing, for no client can write yet.
func (s Snapshot) relaunch(o PendingRestore) Decision {
	o.Ending, o.Launch = true, o.Launch+1
	return s.updateRestore("RelaunchNodes", o)
}

// launch is what a member's orders are to have as their Launch.
func (s Snapshot) launch(m member) string {
	o := s.Recorded.Restore
	switch {
	case o != nil && !o.Doubtful:
		return strconv.Itoa(o.Launch)
	case o == nil && s.Recorded.UUID != "", m.Orders == nil:
		return ""
	}
	// The record was lost, and it is not yet known whether a restore goes on.
	return m.Orders.Launch
}

// counted reports whether a restore waits for a member.
func (s Snapshot) counted(m member) bool { return !m.Leaving && !s.failing(m) }

// allLaunched reports whether the members are up, with no restart to come. A node
// that started with no launch has none.
func (s Snapshot) allLaunched() bool {
	return !s.some(func(m member) bool {
		launch := s.View.Nodes[m.ID].Attributes[opensearchpod.AttributeLaunch]
		restartDue := launch != "" && launch != s.launch(m)
		awaited := s.counted(m) && !m.up()
		return restartDue || awaited
	})
}

// endRestore lets clients in, once the nodes have restarted.
func (s Snapshot) endRestore(o PendingRestore) Decision {
	lost, red := s.View.red()
	if !s.allLaunched() || s.View.redButRecovering() {
		return Decision{}
	}
	if o.Chosen == nil {
		return s.await(archive.Unregister{Name: opensearchpod.RestoreRepository, After: fmt.Sprint(o.Round)}, func(archive.Result) Decision {
			return s.clearRestore("GaveUpRestore").WithEvent("restoreFrom has been removed, so the cluster starts empty.")
		})
	}
	if red {
		return s.failRestore(o, fmt.Sprintf("a shard of index %q did not outlast the restart of the nodes", lost.Index))
	}
	return s.await(archive.Admit{Round: o.Round}, func(archive.Result) Decision {
		d, restored := s.clearRestore("Restored"), s.Record
		restored.Restored, d.Action.Record = o.Chosen, &restored
		return d.WithEvent("Restored snapshot %s of %s/%s. Users and role mappings that were made through the REST API are not restored: "+
			"make them again. Index management takes up new indices, and none of the restored ones.", o.Chosen.Backup, s.RestoreFrom.Path, o.Chosen.History)
	})
}

// retryAt doubles the pause, since an attempt may read the whole snapshot.
func (o PendingRestore) retryAt() time.Time {
	return o.Failed.Add(min(15*time.Second<<min(o.Failures, 10), time.Hour))
}

func (s Snapshot) source(history string) archive.Repository {
	return archive.Repository{Name: opensearchpod.RestoreRepository, Place: s.located(podspec.Places(s.BackupParameters).Restore), History: history}
}

func (s Snapshot) choose(o PendingRestore) Decision {
	// A shard that no node takes at once fails the restore.
	want := podspec.Places(s.BackupParameters).Restore
	history, why := s.history()
	elsewhere := s.some(func(m member) bool { return s.counted(m) && m.Places.Restore != want })
	if why != nil || elsewhere || !s.allLaunched() {
		return Decision{}
	}
	return s.await(archive.Choose{Repository: s.source(history), Snapshot: s.RestoreFrom.Backup, Round: o.Round}, func(r archive.Result) Decision {
		o.Chosen, o.Own = &record.Restored{History: history, Backup: r.Snapshots[0].Name, Time: r.Snapshots[0].Started()}, r.Indices
		return s.updateRestore("ChoseSnapshot", o).WithEvent("Restoring snapshot %s of %s/%s.", o.Chosen.Backup, s.RestoreFrom.Path, history)
	})
}

// giveUpRestore lets the cluster start empty once restoreFrom has been removed,
// on the terms of one that never had it.
func (s Snapshot) giveUpRestore(o PendingRestore) Decision {
	if why, look := s.awaitConsent(); why != nil {
		if look {
			why.Message += " Pods look for backups only as they start. To have them look again, set the annotation " + wellknown.TokenPrefix + string(wellknown.ActionRestart) + "."
		}
		return Decision{Wait: why}
	}
	return s.relaunch(o)
}

// await runs a job of the restore, and goes on from its success.
func (s Snapshot) await(e archive.Job, then func(archive.Result) Decision) Decision {
	o := *s.Recorded.Restore
	switch out, done := s.outcome(e); {
	case !done:
		return s.run(e)
	case out.InUse:
		return s.clearRestore("SkippedRestore").WithEvent("The cluster is in use, so nothing is restored into it.")
	case out.Failure == "":
		return then(out.Result)
	case o.Littered && s.Now.Before(o.retryAt()):
		return Decision{}
	default:
		return s.failRestore(o, out.Failure)
	}
}

// failRestore has what was restored deleted, and the restore tried again.
func (s Snapshot) failRestore(o PendingRestore, cause string) Decision {
	o.Error = cause
	if o.Chosen != nil {
		o.Error = fmt.Sprintf("in snapshot %s, %s", o.Chosen.Backup, cause)
	}
	o.Ending = false
	o.Chosen, o.Littered, o.Failures, o.Failed = nil, o.Littered || o.Chosen != nil, o.Failures+1, s.Now.UTC().Truncate(time.Second)
	d := s.updateRestore(reasonRestoreFailed, o).WithEvent("%s", o.failure().Message)
	d.Warning = true
	return d
}

func (o PendingRestore) failure() *condition.Finding {
	return condition.Findingf(reasonRestoreFailed, "The restore failed, and is tried again: %s. To restore another backup, name it in restoreFrom.", o.Error)
}

// awaitingData says why a cluster has yet to get its first data, if it has.
func (s Snapshot) awaitingData() *condition.Finding {
	o := s.Recorded.Restore
	someReported := s.some(func(m member) bool { return m.Report != nil })
	someMayHaveData := s.some(func(m member) bool { return m.Report != nil && !m.knownEmpty() })
	if s.Recorded.UUID == "" && someReported && !someMayHaveData {
		why, _ := s.unsettledOrigin()
		return why
	}
	switch {
	case o == nil || o.Doubtful || s.Recorded.UUID == "":
		return nil
	case s.RestoreFrom == nil:
		return condition.Findingf("Restoring", "The restore is being undone.")
	case o.Ending:
		return condition.Findingf("Restoring", "The nodes restart, so that their plugins read what was restored.")
	case o.Error != "":
		return o.failure()
	case o.Chosen != nil:
		return condition.Findingf("Restoring", "Restoring snapshot %s.", o.Chosen.Backup)
	}
	if _, why := s.history(); why != nil {
		return why
	}
	return condition.Findingf("Restoring", "The restore starts when every node is up.")
}

// refusals tell an owner who adds restoreFrom too late.
func (s Snapshot) refusals() (fs condition.Findings) {
	startedEmpty := s.Recorded.UUID != "" && s.Recorded.Restore == nil && s.Record.Restored == nil
	if s.RestoreFrom != nil && startedEmpty {
		fs.Addf("RestoreRefused", "restoreFrom has no effect on a cluster that already has data. Remove it, and restore into a service of another name.")
	}
	return fs
}
