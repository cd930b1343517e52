package agent

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/engine/mariadb/binlog/binlogtest"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

func TestOnlyArchivedLogsMayBePurged(t *testing.T) {
	t.Parallel()
	var logs []logFile
	for i, start := range []uint64{0, 10, 10, 25} {
		logs = append(logs, logFile{path: filepath.Join(t.TempDir(), strconv.Itoa(i))})
		must(t, os.WriteFile(logs[i].path, binlogtest.Log(wire.Position{Origin: 7, Seq: start}), 0o600))
	}
	for archived, want := range map[uint64]int{0: 0, 9: 0, 10: 2, 24: 2, 25: 3, 99: 3} {
		if got, err := oldestUnarchived(logs, archived); got != want || err != nil {
			t.Errorf("with %d archived: got %d and %v, want %d", archived, got, err, want)
		}
	}
}

func TestARestoreRunsOnceAndNeverOverData(t *testing.T) {
	t.Parallel()
	order := wire.Restore{ID: "r", Member: "m-0"}
	restored := func(m *member) { m.Restored.ID = order.ID }
	for reason, tc := range map[string]struct {
		member  func(*member)
		hasData bool
		setback setback
		want    bool
	}{
		"A new volume is restored.":                {member: func(*member) {}, hasData: true, want: true},
		"It died before it installed the data.":    {member: restored, want: true},
		"It died after it had.":                    {member: restored, hasData: true},
		"The request changed before any cluster.":  {member: func(m *member) { m.Restored.ID = "old" }, hasData: true, want: true},
		"The volume has held a cluster's data.":    {member: func(m *member) { m.Seeded = true }},
		"The volume has a plan.":                   {member: func(m *member) { m.Plan = &wire.Plan{} }},
		"The same orders have just failed.":        {member: func(*member) {}, setback: setback{order, time.Now(), time.Hour}},
		"Other orders have just failed.":           {member: func(*member) {}, setback: setback{wire.Restore{ID: "old"}, time.Now(), time.Hour}, want: true},
		"The pause after a failure has gone past.": {member: func(*member) {}, setback: setback{order, time.Now().Add(-time.Hour), time.Minute}, want: true},
	} {
		a, err := open(slog.New(slog.DiscardHandler), "m-0", t.TempDir())
		must(t, err)
		must(t, a.take(wire.Orders{Backup: wire.BackupOrders{Restore: &order}}.Sealed()))
		must(t, a.volume.change(tc.member))
		if a.setback = tc.setback; tc.hasData {
			must(t, os.Mkdir(a.volume.data(), 0o750))
		}
		if _, got := a.restoreOrdered(); got != tc.want {
			t.Errorf("%s Got %t.", reason, got)
		}
	}
}

func TestABackupWaitsForWhatItsMemberHasYetToApply(t *testing.T) {
	t.Parallel()
	over, cancel := context.WithCancel(t.Context())
	cancel()
	for _, tc := range []struct{ archived, received uint64 }{{9, 5}, {2, 9}} {
		a, err := open(slog.New(slog.DiscardHandler), "m-0", t.TempDir())
		must(t, err)
		a.update(func(s *wire.Status) { s.Applied.Seq, s.Received.Seq = 5, tc.received })
		if a.catchUp(over, tc.archived) == nil {
			t.Errorf("%+v: a backup starts at transaction 5", tc)
		}
		go a.update(func(s *wire.Status) { s.Applied.Seq = 9 })
		must(t, a.catchUp(t.Context(), tc.archived))
	}
}
