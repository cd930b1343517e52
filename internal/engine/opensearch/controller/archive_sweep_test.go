package controller

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/engine/opensearch/archive"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
	"holdfast.dev/holdfast/internal/record"
)

// The source's snapshots, oldest first.
const (
	olderSnapshot, newerSnapshot, partialSnapshot = "20010101-000000", "20010102-000000", "20010103-000000"
)

// A life is a cluster's restore and first backups, as Decide and the jobs
// bring them about in a stand-in.
type life struct {
	*standIn

	from    *v1alpha1.RestoreSource
	record  record.Record
	memory  ClusterRecord
	jobs    Jobs
	now     time.Time
	events  []string
	consent bool
	// launch is that of the orders, running that of the nodes, and read the index that
	// the plugin found when they started.
	launch, running, read string

	// The provider dies at half-write dieAt, where each write has a half before and a half after.
	halves, dieAt int
	onDeath       func(*life)
}

var errDied = errors.New("the provider died")

func newLife() *life {
	l := &life{launch: "0", running: "0", read: "own", from: restoreSource(), record: record.Record{StoredIn: "stored"}, memory: ClusterRecord{UUID: "uuid", Restore: &PendingRestore{}}, now: time.Unix(1e9, 0)}
	l.standIn = &standIn{
		write: l.write, registered: map[string]json.RawMessage{}, indices: map[string]string{securityIndex: "own", ".plugin": "own", ".plugin-history-1": "own"},
		closed: map[string]bool{}, access: map[string]string{},
		stored: map[string]map[string]storedSnapshot{
			opensearchpod.BackupRepository: {},
			opensearchpod.RestoreRepository: {
				olderSnapshot:   {state: "SUCCESS", indices: []string{securityIndex, ".plugin", "a"}},
				newerSnapshot:   {state: "SUCCESS", indices: []string{securityIndex, ".plugin", "a", "b"}},
				partialSnapshot: {state: "PARTIAL", indices: []string{"a"}},
			},
		},
	}
	return l
}

func (l *life) write(change func()) error {
	for _, half := range []func(){func() {}, change} {
		half()
		if l.halves++; l.halves == l.dieAt {
			return errDied
		}
	}
	return nil
}

// pass lets some minutes go by, and returns what the cluster then is.
func (l *life) pass(t *testing.T) string {
	t.Helper()
	for range 60 {
		l.now = l.now.Add(5 * time.Second)
		if l.running != "" && l.launch != "" && l.running != l.launch {
			l.running, l.read = l.launch, l.indices[".plugin"]
		}
		s := healthy(launchedAs(l.launch, l.running), func(s *Snapshot) {
			s.Now, s.View.At, s.Record, s.Recorded, s.Jobs = l.now, l.now, l.record, l.memory, l.jobs
			s.Backup, s.RestoreFrom = backupPolicy(), l.from
			if l.consent {
				s.Spec.Tokens = map[wellknown.Action]v1alpha1.Token{wellknown.ActionStartEmpty: {Value: "20010101-000000-a"}}
			}
		}, started, found(opensearchpod.History{Name: "20010101-000000-a"}))
		if err := l.take(t, Decide(s)); errors.Is(err, errDied) {
			if l.jobs = (Jobs{}); l.onDeath != nil {
				l.onDeath(l)
			}
		} else if err != nil {
			t.Fatal(err)
		}
		if l.memory.UUID != "" && l.memory.Restore == nil {
			l.users = []string{"app"}
		}
	}
	var indices []string
	for _, name := range slices.Sorted(maps.Keys(l.indices)) {
		indices = append(indices, name+"="+l.indices[name])
	}
	return fmt.Sprintf("%v templates=%s access=%v open=%t backups=%d", indices, l.globals, l.loaded, l.users != nil, len(l.stored[opensearchpod.BackupRepository]))
}

func (l *life) take(t *testing.T, st Decision) error {
	t.Helper()
	if st.Action.Job != nil {
		result, err := archive.Run(t.Context(), l.standIn, st.Action.Job)
		if err == nil {
			done := map[reflect.Type]Outcome{}
			maps.Copy(done, l.jobs.Done)
			done[reflect.TypeOf(st.Action.Job)], l.jobs.Done = Outcome{Result: result, Job: st.Action.Job, At: l.now}, done
		}
		return err
	}
	if st.Action.Orders != nil {
		return l.write(func() { l.launch = st.Action.Orders["m-0"].Launch })
	}
	if st.Action.Recorded == nil && st.Action.Record == nil {
		return nil
	}
	return l.write(func() {
		if l.events = append(l.events, st.Event); st.Action.Record != nil {
			l.record = *st.Action.Record
		}
		if st.Action.Recorded != nil {
			text, _ := json.Marshal(st.Action.Recorded)
			l.memory = ClusterRecord{}
			_ = json.Unmarshal(text, &l.memory)
		}
	})
}

func (l *life) damage(name string, edit func(*storedSnapshot)) {
	s := l.stored[opensearchpod.RestoreRepository][name]
	edit(&s)
	l.stored[opensearchpod.RestoreRepository][name] = s
}

const (
	ownSecurity = "[" + securityIndex + "=own"
	admitted    = ` access=map[roles:{"auditors":{}}] open=true backups=1`
	asNewer     = ownSecurity + " .plugin=" + newerSnapshot + " a=" + newerSnapshot + " b=" + newerSnapshot + "] templates=" + newerSnapshot + admitted
	asOlder     = ownSecurity + " .plugin=" + olderSnapshot + " a=" + olderSnapshot + "] templates=" + olderSnapshot + admitted
	ownIndices  = ownSecurity + " .plugin=own .plugin-history-1=own"
	closed      = "] templates= access=map[] open=false backups=0"
)

// sweep runs a life once for each moment at which the provider can die.
func sweep(t *testing.T, run func(*life)) {
	t.Helper()
	for dieAt := 1; ; dieAt++ {
		l := newLife()
		l.dieAt = dieAt
		if run(l); t.Failed() {
			t.Fatalf("that was with a death at half-write %d, and the events:\n%s", dieAt, strings.Join(l.events, "\n"))
		}
		if l.halves < dieAt {
			return
		}
	}
}

func (l *life) becomes(t *testing.T, want ...string) {
	t.Helper()
	if got := l.pass(t); !slices.Contains(want, got) {
		t.Errorf("the cluster is\n%s, want\n%s", got, want[0])
	}
}

func TestARestoreAndABackupSurviveACrashAtEveryWrite(t *testing.T) {
	sweep(t, func(l *life) {
		if l.becomes(t, asNewer); l.restored != 1 || l.created != 1 || l.record.Restored.Backup != newerSnapshot || l.record.Backup.Last == nil {
			t.Errorf("%d restores and %d snapshots gave the record %+v", l.restored, l.created, l.record)
		}
		if l.read != newerSnapshot || l.launch != "" || len(l.closed) > 0 {
			t.Errorf("the plugin has read the index from %q, the launch is %q, and %v are closed", l.read, l.launch, l.closed)
		}
	})
}

func TestAPluginsIndexIsReplacedThoughThePluginMakesItAnew(t *testing.T) {
	sweep(t, func(l *life) {
		l.damage(newerSnapshot, func(s *storedSnapshot) { s.otherShards = true })
		l.remade = 2
		if l.becomes(t, asNewer); l.restored != 1 {
			t.Errorf("the clients' indices were restored %d times", l.restored)
		}
	})
}

func TestAnIndexThatAPluginMakesDuringTheRestoreIsReplaced(t *testing.T) {
	l := newLife()
	l.memory.Restore = &PendingRestore{Source: sourceOf(l.from), Chosen: &record.Restored{Backup: newerSnapshot}}
	l.indices["b"] = "own"
	l.becomes(t, asNewer)
}

func sourceOf(from *v1alpha1.RestoreSource) string {
	text, _ := json.Marshal(from)
	return string(text)
}

func TestARestoreThatIsGivenUpLeavesNothingOfTheSnapshot(t *testing.T) {
	l := newLife()
	l.damage(newerSnapshot, func(s *storedSnapshot) { s.corrupt = ".plugin" })
	l.becomes(t, ownSecurity+closed)
	l.from, l.consent = nil, true
	if l.becomes(t, ownSecurity+"] templates= access=map[] open=true backups=1"); l.read != "" {
		t.Errorf("the plugin still goes by the index from %q", l.read)
	}
}

func TestARestoreSurvivesTheLossOfItsRecordAtEveryWrite(t *testing.T) {
	sweep(t, func(l *life) {
		l.onDeath = func(l *life) { l.record, l.memory = record.Record{StoredIn: "anew"}, ClusterRecord{} }
		l.indices["top_queries-2001.09.09-12345"] = "own"
		// Its backups may begin a new history, which the stand-in does not keep apart.
		if l.becomes(t, asNewer, strings.Replace(asNewer, "backups=1", "backups=2", 1)); l.read != newerSnapshot {
			t.Errorf("the plugin has read the index from %q", l.read)
		}
	})
}

func TestADamagedSnapshotIsUndoneAndNeverPassedOver(t *testing.T) {
	for words, damage := range map[string]func(*storedSnapshot){
		`in snapshot ` + newerSnapshot + `, a shard of index "b" was not restored: CorruptIndexException[checksum].`: func(s *storedSnapshot) { s.corrupt = "b" },
		"snapshot " + newerSnapshot + " cannot be read":                                                              func(s *storedSnapshot) { s.unreadable = true },
	} {
		sweep(t, func(l *life) {
			l.damage(newerSnapshot, damage)
			if l.becomes(t, ownSecurity+closed, ownIndices+closed); !strings.Contains(l.memory.Restore.failure().Message, words) {
				t.Errorf("the failure is %q, want %q", l.memory.Restore.Error, words)
			}
			l.from.Backup = partialSnapshot
			l.becomes(t, ownSecurity+closed, ownIndices+closed)
			l.from.Backup = olderSnapshot
			l.becomes(t, asOlder)
		})
	}
}

func TestRestoreFromCanChangeAtEveryWrite(t *testing.T) {
	sweep(t, func(l *life) {
		want := asNewer
		l.onDeath = func(l *life) {
			if l.from.Backup = olderSnapshot; l.memory.Restore != nil {
				want = asOlder
			}
		}
		l.pass(t)
		l.becomes(t, want)
	})
}

func TestAnOldCopyOfTheRecordRestoresOverNothing(t *testing.T) {
	for _, o := range []PendingRestore{{}, {Littered: true}, {Doubtful: true}, {Ending: true, Source: "another"}, {Chosen: &record.Restored{Backup: newerSnapshot}, Source: "another"}} {
		l := newLife()
		l.memory.Restore, l.users, l.indices["a"] = &o, []string{"app"}, "client"
		l.launch, l.running = "", ""
		l.becomes(t, ownIndices+" a=client] templates= access=map[] open=true backups=1")
	}
}

func TestOnlyExpiredAndFailedSnapshotsAreDeleted(t *testing.T) {
	const day = 24 * time.Hour
	l := newLife()
	l.from, l.memory.Restore = nil, nil
	l.stored[opensearchpod.BackupRepository] = map[string]storedSnapshot{
		"by-hand":         {state: "SUCCESS", age: 90 * day},
		"20010101-000000": {state: "SUCCESS", age: 30 * day, unreadable: true},
		"20010102-000000": {state: "SUCCESS", age: 20 * day},
		// It restores the start of the retention, since the next cannot be read.
		"20010103-000000": {state: "SUCCESS", age: 16 * day},
		"20010104-000000": {state: "SUCCESS", age: 15 * day, unreadable: true},
		"20010105-000000": {state: "PARTIAL", age: 2 * day},
		"20010106-000000": {state: "SUCCESS", age: day},
	}
	l.pass(t)
	want := []string{"20010103-000000", "20010104-000000", "20010106-000000", l.record.Backup.Last.Name, "by-hand"}
	if got := slices.Sorted(maps.Keys(l.stored[opensearchpod.BackupRepository])); !slices.Equal(got, want) {
		t.Errorf("the repository has %v, want %v", got, want)
	}
}
