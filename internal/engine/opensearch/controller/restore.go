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

// An Opening is the restore of a new cluster. While there is one, no user is
// created and no backup is taken.
type Opening struct {
	// Round rises with every write, so that no errand is taken for an earlier one.
	Round int `json:"round"`
	// Doubtful says that the record was lost, and that the cluster may be in use.
	Doubtful bool `json:"doubtful,omitempty"`

	// Source is the restoreFrom that the rest is about.
	Source string `json:"source,omitempty"`
	// Chosen is recorded before anything of it is restored.
	Chosen *record.Restored `json:"chosen,omitempty"`
	// Own are the indices that the cluster had made for itself by then.
	Own []string `json:"own,omitempty"`
	// Littered says that what has been restored must go.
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

// opening returns what a cluster that is formed or found has yet to restore.
func (s Snapshot) opening(found bool) *Opening {
	if s.Memory.Opening != nil || s.RestoreFrom == nil || !s.isNew() {
		return s.Memory.Opening
	}
	return &Opening{Doubtful: found}
}

func (s Snapshot) reopen(name string, o Opening) Step {
	m := s.Memory
	o.Round++
	m.Opening = &o
	return remember(name, m)
}

func (s Snapshot) open(name string) Step {
	m := s.Memory
	m.Opening = nil
	return remember(name, m)
}

// restore takes the next step in filling a new cluster.
func (s Snapshot) restore() Step {
	if s.Memory.Opening == nil || s.View == nil || !s.View.hasUsers() || s.Memory.UUID == "" {
		return Step{}
	}
	o := *s.Memory.Opening
	source, _ := json.Marshal(s.RestoreFrom) // Plain data.
	switch {
	case o.Doubtful:
		return s.await(archive.Inspect{Round: o.Round}, func(r archive.Result) Step {
			o.Doubtful, o.Littered = false, r.Begun
			return s.reopen("ResumeRestore", o)
		})
	case o.Source != string(source):
		return s.reopen("BeginRestore", Opening{Round: o.Round, Source: string(source), Launch: o.Launch, Littered: o.Littered || o.Chosen != nil})
	case s.Now.Before(o.retryAt()) && !o.Littered:
		return Step{}
	case o.Littered:
		return s.await(archive.Wipe{Round: o.Round}, func(archive.Result) Step {
			o.Littered = false
			return s.reopen("WipedRestore", o)
		})
	case o.Ending:
		return s.endRestore(o)
	case s.RestoreFrom == nil:
		return s.giveUpRestore(o)
	case o.Chosen == nil:
		return s.choose(o)
	}
	e := archive.Restore{Repository: s.source(o.Chosen.History), Snapshot: o.Chosen.Backup, Own: strings.Join(o.Own, ","), Round: o.Round}
	return s.await(e, func(archive.Result) Step { return s.relaunch(o) })
}

// relaunch has every node restart. That loses nothing, for no client can write yet.
func (s Snapshot) relaunch(o Opening) Step {
	o.Ending, o.Launch = true, o.Launch+1
	return s.reopen("RelaunchNodes", o)
}

// launch is what a member's orders are to have as their Launch.
func (s Snapshot) launch(m member) string {
	o := s.Memory.Opening
	switch {
	case o != nil && !o.Doubtful:
		return strconv.Itoa(o.Launch)
	case o == nil && s.Memory.UUID != "", m.Orders == nil:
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
		return restartDue || s.counted(m) && !m.up()
	})
}

// endRestore lets clients in, once the nodes have restarted.
func (s Snapshot) endRestore(o Opening) Step {
	lost, red := s.View.red()
	if !s.allLaunched() || red && s.View.recovering() {
		return Step{}
	}
	if o.Chosen == nil {
		return s.await(archive.Unregister{Name: opensearchpod.RestoreRepository, After: fmt.Sprint(o.Round)}, func(archive.Result) Step {
			return s.open("GaveUpRestore").saying("restoreFrom has been removed, so the cluster starts empty.")
		})
	}
	if red {
		return s.failRestore(o, fmt.Sprintf("a shard of index %q did not outlast the restart of the nodes", lost.Index))
	}
	return s.await(archive.Admit{Round: o.Round}, func(archive.Result) Step {
		st, restored := s.open("Restored"), s.Record
		restored.Restored, st.Record = o.Chosen, &restored
		return st.saying("Restored snapshot %s of %s/%s. Users and role mappings that were made through the REST API are not restored: "+
			"make them again. Index management takes up new indices, and none of the restored ones.", o.Chosen.Backup, s.RestoreFrom.Path, o.Chosen.History)
	})
}

// retryAt doubles the pause, since an attempt may read the whole snapshot.
func (o Opening) retryAt() time.Time {
	return o.Failed.Add(min(15*time.Second<<min(o.Failures, 10), time.Hour))
}

func (s Snapshot) source(history string) archive.Repository {
	return archive.Repository{Name: opensearchpod.RestoreRepository, Place: s.located(podspec.Places(s.BackupParameters).Restore), History: history}
}

func (s Snapshot) choose(o Opening) Step {
	// A shard that no node takes at once fails the restore.
	want := podspec.Places(s.BackupParameters).Restore
	history, why := s.history()
	elsewhere := s.some(func(m member) bool { return s.counted(m) && m.Places.Restore != want })
	if why != nil || elsewhere || !s.allLaunched() {
		return Step{}
	}
	return s.await(archive.Choose{Repository: s.source(history), Snapshot: s.RestoreFrom.Backup, Round: o.Round}, func(r archive.Result) Step {
		o.Chosen, o.Own = &record.Restored{History: history, Backup: r.Snapshots[0].Name, Time: r.Snapshots[0].Started()}, r.Indices
		return s.reopen("ChoseSnapshot", o).saying("Restoring snapshot %s of %s/%s.", o.Chosen.Backup, s.RestoreFrom.Path, history)
	})
}

// giveUpRestore lets the cluster start empty once restoreFrom has been removed,
// on the terms of one that never had it.
func (s Snapshot) giveUpRestore(o Opening) Step {
	if why, look := s.awaitConsent(); why != nil {
		if look {
			why.Message += " Pods look as they start: to have them look again, set the annotation " + wellknown.TokenPrefix + string(wellknown.ActionRestart) + "."
		}
		return Step{Wait: why}
	}
	return s.relaunch(o)
}

// await runs an errand of the restore, and goes on from its success.
func (s Snapshot) await(e archive.Errand, then func(archive.Result) Step) Step {
	o := *s.Memory.Opening
	switch out, done := s.outcome(e); {
	case !done:
		return s.run(e)
	case out.InUse:
		return s.open("SkippedRestore").saying("The cluster is in use, so nothing is restored into it.")
	case out.Failure == "":
		return then(out.Result)
	case o.Littered && s.Now.Before(o.retryAt()):
		return Step{}
	default:
		return s.failRestore(o, out.Failure)
	}
}

// failRestore has what was restored deleted, and the restore tried again.
func (s Snapshot) failRestore(o Opening, cause string) Step {
	if o.Error = cause; o.Chosen != nil {
		o.Error = fmt.Sprintf("in snapshot %s, %s", o.Chosen.Backup, cause)
	}
	o.Ending = false
	o.Chosen, o.Littered, o.Failures, o.Failed = nil, o.Littered || o.Chosen != nil, o.Failures+1, s.Now.UTC().Truncate(time.Second)
	st := s.reopen(reasonRestoreFailed, o).saying("%s", o.failure().Message)
	st.Warning = true
	return st
}

func (o Opening) failure() *condition.Finding {
	return finding(reasonRestoreFailed, "The restore failed, and is tried again: %s. To restore another backup, name it in restoreFrom.", o.Error)
}

// unfilled says why a cluster has yet to get its first data, if it has.
func (s Snapshot) unfilled() *condition.Finding {
	o := s.Memory.Opening
	if s.Memory.UUID == "" && !s.some(func(m member) bool { return m.Report != nil && !m.blank() }) && s.some(func(m member) bool { return m.Report != nil }) {
		why, _ := s.unsettledOrigin()
		return why
	}
	switch {
	case o == nil || o.Doubtful || s.Memory.UUID == "":
		return nil
	case s.RestoreFrom == nil:
		return finding("Restoring", "The restore is being undone.")
	case o.Ending:
		return finding("Restoring", "The nodes restart, so that their plugins read what was restored.")
	case o.Error != "":
		return o.failure()
	case o.Chosen != nil:
		return finding("Restoring", "Restoring snapshot %s.", o.Chosen.Backup)
	}
	if _, why := s.history(); why != nil {
		return why
	}
	return finding("Restoring", "The restore starts when every node is up.")
}

// refusals tell an owner who adds restoreFrom too late.
func (s Snapshot) refusals() (fs condition.Findings) {
	if s.RestoreFrom != nil && s.Memory.UUID != "" && s.Memory.Opening == nil && s.Record.Restored == nil {
		fs.Add(finding("RestoreRefused", "restoreFrom has no effect on a cluster that already has data. Remove it, and restore into a service of another name."))
	}
	return fs
}
