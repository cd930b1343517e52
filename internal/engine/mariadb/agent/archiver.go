package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/engine/mariadb/binlog"
	"holdfast.dev/holdfast/internal/engine/mariadb/binlog/binlogarchive"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/shell"
	"holdfast.dev/holdfast/internal/replication/wire"
)

const (
	// surveyEvery is how often the destination is listed and expired, besides
	// after each backup and each failure.
	surveyEvery  = 10 * time.Minute
	archiveRetry = 3 * time.Second
	// gapPatience is how long a member that may have missing transactions is
	// waited for, while newer ones go unarchived.
	gapPatience = 2 * time.Minute
)

// An archiver copies the transactions of one run of mariadbd to the destination,
// while that is the primary. The destination is its only state.
type archiver struct {
	*Agent
	self wire.Identity

	to       store.Location
	store    store.Store
	catalog  *archive.Catalog
	surveyed time.Time
	// ended and keep are the orders' at the last round.
	ended string
	keep  time.Duration

	cursor   binlog.Cursor
	last     time.Time
	lastLog  string
	failures int
	gap      shell.Streak
	told     wire.ArchiveReport
}

func (a *Agent) archive(ctx context.Context, self wire.Identity) {
	r := &archiver{Agent: a, self: self}
	defer r.turnTo(store.Location{})
	for ; ctx.Err() == nil; shell.Pause(ctx, shell.CalmPoll) {
		o, _ := a.Current()
		want := o.Backup.Archive
		hasDestination := want != nil && want.To.Path != ""
		isPrimary := o.Plan != nil && o.Plan.IsPrimary(self)
		if !hasDestination || !isPrimary {
			r.turnTo(store.Location{})
			continue
		}
		r.turnTo(want.To)
		if o.Plan.Phase != wire.Serving || !r.due(want) {
			continue
		}
		// A round at a destination that hangs must not outlast its orders.
		round, cancel := a.While(ctx, func(o wire.Orders, _ wire.Status) bool {
			return o.Backup.Archive != nil && o.Backup.Archive.To == want.To && o.Plan.IsPrimary(self)
		})
		err := r.round(round, want)
		if round.Err() == nil {
			r.tell(err)
		}
		cancel()
	}
}

func (r *archiver) turnTo(to store.Location) {
	if to == r.to {
		return
	}
	if r.store != nil {
		r.store.Close()
	}
	*r = archiver{Agent: r.Agent, self: r.self, to: to, told: wire.ArchiveReport{Path: to.Path}}
	r.Update(func(s *wire.Status) { s.Archive = nil })
}

func (r *archiver) due(want *wire.Archive) bool {
	since := time.Since(r.last)
	if r.failures > 0 {
		return since > min(archiveRetry*time.Duration(r.failures), want.Interval)
	}
	if since > want.Interval || want.Ended != r.ended || want.Retention != r.keep {
		return true
	}
	// A new backup can be restored to a time only once the archive has passed it,
	// and logs that fill fast must not wait to be purged.
	behind := len(r.told.Backups) > 0 && r.told.Through.Before(r.told.Backups[0].Finished)
	if since <= time.Second {
		return false
	}
	return behind || r.newestLog() != r.lastLog
}

func (r *archiver) newestLog() string {
	if paths, _ := binlogPaths(r.Volume.Data()); len(paths) > 0 {
		return filepath.Base(paths[len(paths)-1])
	}
	return ""
}

func (r *archiver) round(ctx context.Context, want *wire.Archive) (err error) {
	ordersChanged := want.Ended != r.ended || want.Retention != r.keep
	survey := r.catalog == nil || ordersChanged || time.Since(r.surveyed) > surveyEvery
	r.last, r.lastLog, r.ended, r.keep = time.Now(), r.newestLog(), want.Ended, want.Retention
	defer func() {
		if err != nil {
			// An upload may have arrived although it failed.
			r.catalog = nil
		}
	}()
	if r.store == nil {
		if r.store, err = store.Open(r.to); err != nil {
			return err
		}
	}
	if survey {
		if r.catalog, err = binlogarchive.In(r.store).History("").Load(ctx); err != nil {
			return err
		}
		r.surveyed = time.Now()
	}
	confirmed, err := r.ConfirmPosition(ctx, r.self)
	if err != nil {
		return err
	}
	now, at := confirmed.Time, confirmed.Position
	r.told.Forked = !r.catalog.Within(confirmed.Plan.Terms)
	if r.told.Forked {
		return nil
	}

	err = r.extend(ctx, archive.Segment{After: at, Last: at, Through: now.UTC().Truncate(time.Second)}, want.Peers)
	// Also after a failure: the destination may be full.
	if survey && want.Retention > 0 {
		err = cmp.Or(err, r.catalog.Expire(ctx, want.Retention, now, want.Ended))
	}
	r.summarise(want.Ended)
	return err
}

// extend archives all up to s.Last. A new history starts there.
func (r *archiver) extend(ctx context.Context, s archive.Segment, peers map[string]string) error {
	head, ok := r.catalog.Head()
	if ok {
		s.After = head.Last
	}
	paths, err := binlogPaths(r.Volume.Data())
	if err != nil {
		return err
	}
	own, err := binlog.Start(paths[0])
	if err != nil {
		return err
	}
	// A member that was cloned not long ago lacks what came before.
	borrow := own.Seq > s.After.Seq
	err = binlogarchive.Append(ctx, r.catalog, s, func(w *binlog.Writer) error {
		if borrow {
			if err := r.borrow(ctx, w, own, peers); err != nil {
				return err
			}
		}
		return r.cursor.Copy(w, paths, s.Last)
	})
	lacking := errors.Is(err, errNoLender)
	if waited := r.gap.Lasts(lacking); !errors.Is(err, binlog.ErrPurged) && waited < gapPatience {
		return err
	}
	r.Log.Warn("No member has the binary logs that the archive needs, so it has a gap", "after", protocol.GTID(s.After), "upTo", protocol.GTID(own))
	s.After = own
	return binlogarchive.Append(ctx, r.catalog, s, func(w *binlog.Writer) error { return r.cursor.Copy(w, paths, s.Last) })
}

func (r *archiver) summarise(ended string) {
	const shown = 20
	head, _ := r.catalog.Head()
	first, _ := r.catalog.First()
	r.told.Archived, r.told.Through, r.told.From, r.told.Ended, r.told.Backups = head.Last.Seq, head.Through, first.Finished, ended, nil
	for _, b := range slices.Backward(r.catalog.Whole()) {
		if len(r.told.Backups) < shown {
			r.told.Backups = append(r.told.Backups, wire.StoredBackup{Name: b.Name, Finished: b.Finished, Version: b.Version})
		}
	}
}

// tell reports a failure only when it repeats, as a restart makes one.
func (r *archiver) tell(err error) {
	was := r.told.Error
	if err == nil {
		r.failures, r.told.Error = 0, ""
	} else {
		r.failures, r.last = r.failures+1, time.Now()
	}
	if r.failures > 1 {
		r.told.Error = fmt.Sprint(err)
	}
	if err != nil && err.Error() != was {
		r.Log.Warn("Cannot archive transactions", "error", err)
	}
	told := r.told
	r.Update(func(s *wire.Status) { s.Archive, s.Reports = &told, s.Reports+1 })
}
