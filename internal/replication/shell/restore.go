package shell

import (
	"context"
	"errors"
	"os"
	"time"

	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A failed restore is tried again after a pause that doubles between these, and
// at once when its orders change.
const (
	firstRestoreRetry = 5 * time.Second
	lastRestoreRetry  = 10 * time.Minute
)

// A failedRestore is the last restore that failed. Only the supervisor uses it.
type failedRestore struct {
	restore wire.Restore
	at      time.Time
	pause   time.Duration
}

// restoreOrdered returns the restore to do now. A volume that has been in a
// cluster is never restored over, whatever the orders say.
func (s *Shell[F, O]) restoreOrdered() (wire.Restore, bool) {
	orders, status := s.Current()
	r, m := orders.Backup.Restore, s.Volume.State()
	if r == nil || r.Member != status.Name {
		return wire.Restore{}, false
	}
	wasInCluster := m.Plan != nil || m.Seeded
	done := m.Restored.ID == r.ID && Exists(s.Volume.Data())
	if wasInCluster || done {
		return wire.Restore{}, false
	}
	return *r, *r != s.failedRestore.restore || time.Since(s.failedRestore.at) > s.failedRestore.pause
}

// restore reports its own failure. The member then runs empty, and no cluster
// is formed.
func (s *Shell[F, O]) restore(ctx context.Context, r wire.Restore) {
	s.Log.Info("Restoring", "from", r.From.Path)
	s.Update(func(st *wire.Status) { st.State, st.Restored = wire.Restoring, wire.Restored{} })
	ctx, cancel := s.While(ctx, func(o wire.Orders, st wire.Status) bool {
		return o.Backup.Restore != nil && o.Backup.Restore.ID == r.ID && !st.Terminating
	})
	defer cancel()

	err := s.restoreData(ctx, r)
	if err == nil {
		s.Log.Info("Restored", "backup", s.Volume.State().Restored.Backup)
		s.Update(func(st *wire.Status) { st.RestoreFailure = wire.Outcome{} })
		return
	}
	if ctx.Err() != nil {
		return
	}
	s.Log.Warn("Cannot restore", "error", err)
	if s.failedRestore.restore != r {
		s.failedRestore = failedRestore{restore: r}
	}
	s.failedRestore.at, s.failedRestore.pause = time.Now(), min(max(2*s.failedRestore.pause, firstRestoreRetry), lastRestoreRetry)
	s.Update(func(st *wire.Status) { st.RestoreFailure = outcome(r.ID, err) })
}

func (s *Shell[F, O]) restoreData(ctx context.Context, r wire.Restore) error {
	source, err := archive.Open(r.From, s.config.LogDir)
	if err != nil {
		return err
	}
	defer source.Store.Close()
	plan, err := source.Choose(ctx, r.Target)
	if err != nil {
		return err
	}
	if err := s.driver.CheckRestore(plan.Backup); err != nil {
		return err
	}

	if err := s.discardData(wire.Clone{}); err != nil {
		return err
	}
	position, err := s.driver.Restore(ctx, plan)
	if err != nil {
		return errors.Join(err, os.RemoveAll(s.Volume.Staging()))
	}
	// The state comes first. A crash then leaves it with no data directory, and the restore runs again.
	_, status := s.Current()
	if err := s.Volume.Change(func(m *State) {
		m.StartAt, m.Version, m.Upgraded = &position, status.Version, plan.Backup.Version
		m.Restored = wire.Restored{ID: r.ID, Target: wire.Target{History: plan.Name, Backup: plan.Backup.Name, Time: plan.Time.UTC()}}
	}); err != nil {
		return err
	}
	return s.Volume.Install()
}
